#include "mapcore/entity.h"

static KeyValue *find_pair(const Entity *entity, const char *key) {
    for (int i = 0; i < entity->pairs.count; i++) {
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

Source entity_key_source(const Entity *entity, const char *key) {
    const KeyValue *pair = find_pair(entity, key);
    Source source = entity->source;
    if (pair && pair->line) source.line = pair->line;
    return source;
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
    KeyValue *pair = find_pair(entity, key);
    if (!pair) return;
    entity->pairs.count--;
    memmove(pair, pair + 1, (size_t)(entity->pairs.items + entity->pairs.count - pair) * sizeof *pair);
}

const Entity *entities_find(const Entities *entities, const char *key, const char *value) {
    for (int i = 0; i < entities->count; i++)
        if (text_equals(entity_text(&entities->items[i], key), value)) return &entities->items[i];
    return NULL;
}

static const char *skip_blanks(const char *text) {
    for (;;) {
        while (*text && (unsigned char)*text <= ' ') text++;
        if (!text_starts(text, "//")) return text;
        text += strcspn(text, "\n");
    }
}

/* Some compilers leave an editor's \" in a value; it ends the string only at the end of a line. */
static const char *take_string(Arena *arena, const char **text, bool is_value) {
    if (**text != '"') return NULL;
    const char *start = *text + 1, *end = strchr(start, '"');
    while (is_value && end && end[-1] == '\\' && end[1 + strcspn(end + 1, "\"\n")] == '"')
        end = strchr(end + 1, '"');
    if (!end) return NULL;
    *text = skip_blanks(end + 1);
    return text_copy(arena, start, (size_t)(end - start));
}

bool entities_parse(Arena *arena, const char *text, const char *file, Entities *entities, Diag *diag) {
    *entities = (Entities){0};
    for (text = skip_blanks(text); *text; text = skip_blanks(text + 1)) {
        Entity entity = {.source = {.file = file, .entity_plus_one = entities->count + 1}};
        bool whole = *text == '{';
        for (text = skip_blanks(text + 1); whole && *text != '}';) {
            const char *key = take_string(arena, &text, false),
                       *value = key ? take_string(arena, &text, true) : NULL;
            whole = value != NULL;
            if (whole) entity_set(arena, &entity, key, value);
        }
        if (!whole)
            return diag_error(diag, entity.source, "damaged-bsp",
                              "the entity text is damaged here; compile the map again");
        ARRAY_PUSH(arena, entities, entity);
    }
    return true;
}

const char *entities_text(Arena *arena, const Entities *entities) {
    Writer out = {.arena = arena};
    for (int i = 0; i < entities->count; i++) {
        const Entity *entity = &entities->items[i];
        write_text(&out, "{\n");
        for (int j = 0; j < entity->pairs.count; j++) {
            const char *const parts[] = {"\"", entity->pairs.items[j].key, "\" \"",
                                         entity->pairs.items[j].value, "\"\n"};
            for (size_t k = 0; k < COUNT_OF(parts); k++) write_text(&out, parts[k]);
        }
        write_text(&out, "}\n");
    }
    return writer_text(&out);
}
