/* An entity's keys. There are few, so they are a list, searched from the end. */
#include "mapcore/entity.h"

/* A game is given every pair in turn, so the last of a repeated key stands. */
static KeyValue *find_pair(const Entity *entity, const char *key) {
    for (int i = entity->pairs.count - 1; i >= 0; i--) {
        KeyValue *pair = &entity->pairs.items[i];
        if (*pair->key == *key && text_equals(pair->key, key)) return pair;
    }
    return NULL;
}

const char *entity_text(const Entity *entity, const char *key) {
    const KeyValue *pair = find_pair(entity, key);
    return pair ? pair->value : "";
}

bool entity_has(const Entity *entity, const char *key) { return *entity_text(entity, key) != 0; }

double entity_number(const Entity *entity, const char *key, double fallback) {
    text_scan_numbers(entity_text(entity, key), &fallback, 1);
    return fallback;
}

int entity_int(const Entity *entity, const char *key, int fallback) {
    return (int)clamp_to(entity_number(entity, key, fallback), INT32_MIN, INT32_MAX);
}

Vec3 entity_vector(const Entity *entity, const char *key) {
    Vec3 vector = vec3_splat(0);
    text_scan_numbers(entity_text(entity, key), vector.at, 3);
    return vector;
}

const char *entity_class(const Entity *entity) { return entity_text(entity, "classname"); }

bool entity_is(const Entity *entity, const char *classname) {
    return text_equals(entity_class(entity), classname);
}

int entity_model(const Entity *entity) {
    if (entity_is(entity, "worldspawn")) return 0;
    const char *model = entity_text(entity, "model");
    double number;
    return *model == '*' && text_is_number(model + 1, &number) ? (int)clamp_to(number, -1, INT32_MAX) : -1;
}

Source entity_pair_source(const Entity *entity, const KeyValue *pair) {
    Source source = entity->source;
    if (pair && pair->line) source.line = pair->line;
    return source;
}

Source entity_key_source(const Entity *entity, const char *key) {
    return entity_pair_source(entity, find_pair(entity, key));
}

void entity_set(Arena *arena, Entity *entity, const char *key, const char *value) {
    KeyValue *pair = find_pair(entity, key);
    if (pair)
        pair->value = value;
    else
        ARRAY_PUSH(arena, &entity->pairs, (KeyValue){key, value, 0});
}

void entity_set_vector(Arena *arena, Entity *entity, const char *key, Vec3 value) {
    Writer out = {.arena = arena};
    for (int axis = 0; axis < 3; axis++) {
        if (axis) write_text(&out, " ");
        write_decimal(&out, value.at[axis], 6);
    }
    entity_set(arena, entity, key, writer_text(&out));
}

void entity_remove(Entity *entity, const char *key) {
    int kept = 0;
    for (int i = 0; i < entity->pairs.count; i++)
        if (!text_equals(entity->pairs.items[i].key, key))
            entity->pairs.items[kept++] = entity->pairs.items[i];
    entity->pairs.count = kept;
}

const Entity *entities_find(const Entities *entities, const char *key, const char *value) {
    for (int i = 0; i < entities->count; i++)
        if (text_equals(entity_text(&entities->items[i], key), value)) return &entities->items[i];
    return NULL;
}
