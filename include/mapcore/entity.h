/* Entities: ordered keys and values, and their text form in a .bsp. */
#pragma once
#include "mapcore/diag.h"
#include "mapcore/vector.h"

typedef struct {
    const char *key, *value;
    int line;
} KeyValue;

typedef struct {
    ARRAY(KeyValue) pairs;
    Source source;
} Entity;

typedef ARRAY(Entity) Entities;

/* Keys are case-sensitive, and the last of a repeated one counts. An absent key reads as "", and as
 * `fallback` when a number is asked for; so does an empty one, since editors write those for keys that the
 * mapper never set. */
const char *entity_text(const Entity *entity, const char *key);
bool entity_has(const Entity *entity, const char *key);
double entity_number(const Entity *entity, const char *key, double fallback);
/* Truncated, and clamped to the range of int. */
int entity_int(const Entity *entity, const char *key, int fallback);
/* Numbers that are not there are 0. */
Vec3 entity_vector(const Entity *entity, const char *key);
const char *entity_class(const Entity *entity);
bool entity_is(const Entity *entity, const char *classname);
/* N for "model" "*N", 0 for worldspawn, otherwise -1. N is not checked against the file. */
int entity_model(const Entity *entity);
/* The entity's source, at the key's own line if it has one. */
Source entity_key_source(const Entity *entity, const char *key);
Source entity_pair_source(const Entity *entity, const KeyValue *pair);

/* Keeps the pointers, and the place of an existing key. */
void entity_set(Arena *arena, Entity *entity, const char *key, const char *value);
void entity_set_vector(Arena *arena, Entity *entity, const char *key, Vec3 value);
void entity_remove(Entity *entity, const char *key);

/* The first entity whose `key` is `value`, or null. */
const Entity *entities_find(const Entities *entities, const char *key, const char *value);
/* `file` names the text in messages, and becomes each entity's source. */
bool entities_parse(Arena *arena, const char *text, const char *file, Entities *entities, Diag *diag);
const char *entities_text(Arena *arena, const Entities *entities);
/* With its terminator. What has not changed since `stored`, the lump that was read, keeps its bytes. */
Bytes entities_lump(Arena *arena, const Entities *entities, Bytes stored);
