/* Which entities can change the light. The rules err toward too many, which costs only time; whoever makes
 * this stage read another kind of entity must see that they cover it. */
#include "core/base/running_hash.h"
#include "mapcore/hash.h"
#include "rad.h"

static bool starts_with_any(const char *text, const char *const *prefixes) {
    while (*prefixes && !text_starts_nocase(text, *prefixes)) prefixes++;
    return *prefixes;
}

/* One that does nothing but shine. */
static bool is_plain_lamp(const Entity *entity) {
    return text_starts(entity_class(entity), "light") && entity_model(entity) < 0 &&
           !entity_has(entity, "convertfrom") && !entity_is(entity, "light_shadow") &&
           !entity_is(entity, "light_bounce");
}

bool rad_entity_may_change_light(const Entity *entity) {
    static const char *const classes[] = {"light", "info_", "env_static", "misc_model", NULL};
    static const char *const places[] = {"info_player_",      "info_node",     "info_teleport",
                                         "info_null",         "info_notnull",  "info_target",
                                         "info_intermission", "info_landmark", NULL};
    static const char *const keys[] = {"_", "zhlt_", "light", "convertfrom", NULL};
    const char *class = entity_class(entity);
    if (entity_model(entity) >= 0 || (starts_with_any(class, classes) && !starts_with_any(class, places)))
        return true;
    for (int i = 0; i < entity->pairs.count; i++) {
        const KeyValue *pair = &entity->pairs.items[i];
        if (starts_with_any(pair->key, keys) && !text_equals(pair->value, "0")) return true;
    }
    return false;
}

/* What mappers tune most on doors, triggers and the world. */
static bool is_for_the_game_alone(const Entity *entity, const char *key) {
    static const char *const keys[] = {"angle",  "angles",  "count",      "delay",  "dmg",
                                       "health", "height",  "killtarget", "lip",    "map",
                                       "master", "message", "movesnd",    "sounds", "spawnflags",
                                       "speed",  "stopsnd", "target",     "wait"};
    if (entity_model(entity) < 0 || text_starts(entity_class(entity), "light") ||
        entity_has(entity, "convertfrom"))
        return false;
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (text_equals(key, keys[i])) return true;
    return false;
}

/* An entity also counts if one that counts may name it, as what a spotlight aims at. */
static uint64_t hash_entities(Arena *scratch, const Entities *entities, bool with_lamps) {
    uint64_t hash = 0;
    HashIndex named = {0};
    for (int i = 0; i < entities->count; i++) {
        const Entity *entity = &entities->items[i];
        if (i && (!rad_entity_may_change_light(entity) || (!with_lamps && is_plain_lamp(entity)))) continue;
        hash = hash_add_number(hash, with_lamps ? (uint64_t)i : 0); /* messages give the number */
        for (int k = 0; k < entity->pairs.count; k++) {
            const KeyValue *pair = &entity->pairs.items[k];
            if (is_for_the_game_alone(entity, pair->key)) continue;
            hash = hash_add_text(hash_add_text(hash, pair->key), pair->value);
            HashSearch search = hash_search(&named, text_hash_nocase(pair->value));
            if (!text_equals(pair->key, "targetname") && !hash_next(&search))
                hash_index_add(scratch, &named, text_hash_nocase(pair->value), 0);
        }
    }
    for (int j = 0; j < entities->count; j++) {
        const Entity *entity = &entities->items[j];
        const char *name = entity_text(entity, "targetname");
        HashSearch search = hash_search(&named, text_hash_nocase(name));
        if (*name && hash_next(&search))
            hash = hash_add_text(hash_add_text(hash, name), entity_text(entity, "origin"));
    }
    return hash;
}

uint64_t rad_hash_entities(Arena *scratch, const Entities *entities) {
    return hash_entities(scratch, entities, true);
}

uint64_t rad_hash_scenery(Arena *scratch, const Entities *entities) {
    return hash_entities(scratch, entities, false);
}
