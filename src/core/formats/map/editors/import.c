/* An editor's own file holds more than its exported .map: hidden objects, groups and paths. These steps make
 * of them what the export would. */
#include "import.h"
#include "core/formats/entities/entity_kinds.h"
#include "core/formats/map/map_edit.h"

int import_entity(Import *import, int line) {
    MapEntities *entities = &import->map->entities;
    ARRAY_PUSH(import->arena, entities,
               (MapEntity){.keys.source = {import->map->path, line, entities->count + 1}});
    return entities->count - 1;
}

static bool make_plain(char *text) {
    bool changed = false;
    for (; (text = strpbrk(text, "\"\r\n")); changed = true) *text = *text == '"' ? '\'' : ' ';
    return changed;
}

void import_key(Import *import, Entity *keys, char *key, char *value, int line) {
    if (make_plain(key) + make_plain(value))
        diag_warning(
            import->diag, source_line(import->map->path, line), "quote-in-value",
            "%.60s \"%.60s\" held a double quote or a line break, which engines cannot read; it is replaced",
            key, value);
    if (*key) ARRAY_PUSH(import->arena, &keys->pairs, (KeyValue){key, value, line});
}

static void set_class(Import *import, Entity *keys, char *classname) {
    Entity ordered = {.source = keys->source};
    make_plain(classname);
    entity_set(import->arena, &ordered, "classname", classname);
    for (int i = 0; i < keys->pairs.count; i++)
        if (!text_equals(keys->pairs.items[i].key, "classname"))
            ARRAY_PUSH(import->arena, &ordered.pairs, keys->pairs.items[i]);
    *keys = ordered;
}

static bool was_emptied(const Import *import, int entity) {
    return import->emptied.count && import->emptied.items[import->emptied.count - 1] == entity;
}

void import_fields(Import *import, int entity, char *classname, int spawnflags, Vec3 origin) {
    Entity *keys = import_keys(import, entity);
    map_merge_repeated_keys(import->arena, keys);
    set_class(import, keys, classname);
    if (spawnflags && !entity_has(keys, "spawnflags"))
        entity_set(import->arena, keys, "spawnflags", text_format(import->arena, "%d", spawnflags));
    /* Every brush entity is stored at 0 0 0, even one that has lost its brushes. */
    if (entity && !import->map->entities.items[entity].brushes.count && !was_emptied(import, entity) &&
        !(vec3_is_zero(origin) && entity_is_brush_class(keys)))
        entity_set_vector(import->arena, keys, "origin", origin);
}

bool import_hides(Import *import, bool is_hidden) {
    import->hidden_count += is_hidden;
    return is_hidden && import->drops_hidden;
}

void import_drop_entity(Import *import, int entity) {
    import->map->entities.items[entity].brushes.count = 0;
    ARRAY_PUSH(import->arena, &import->emptied, entity);
}

void import_brush(Import *import, int entity, bool is_hidden, int line) {
    MapEntity *owner = &import->map->entities.items[entity];
    if (!import_hides(import, is_hidden))
        ARRAY_PUSH(import->arena, &owner->brushes,
                   (MapBrush){ARENA_COPY(import->arena, MapSide, import->sides.items, import->sides.count),
                              import->sides.count,
                              {import->map->path, line, entity + 1, owner->brushes.count + 1}});
    else if (entity)
        ARRAY_PUSH(import->arena, &import->emptied, entity);
    import->sides.count = 0;
}

static const PathNode *stop_at(const Path *path, int stop) {
    return &path->nodes.items[stop < path->nodes.count ? stop : 2 * (path->nodes.count - 1) - stop];
}

/* A node that is passed again cannot have its own name twice. */
static char *name_of_stop(Arena *arena, const Path *path, int stop) {
    if (stop < path->nodes.count && *stop_at(path, stop)->name) return stop_at(path, stop)->name;
    return stop ? text_format(arena, "%s%02d", path->name, stop) : path->name;
}

void import_path(Import *import, const Path *path) {
    Arena *arena = import->arena;
    int stops = path->nodes.count + (path->direction == 2 ? max_int(path->nodes.count - 2, 0) : 0);
    for (int stop = 0; stop < stops; stop++) {
        const PathNode *node = stop_at(path, stop);
        int entity = import_entity(import, 0);
        Entity *keys = import_keys(import, entity);
        for (int i = 0; i < node->keys.pairs.count; i++)
            ARRAY_PUSH(arena, &keys->pairs, node->keys.pairs.items[i]);
        import_key(import, keys, text_format(arena, "targetname"), name_of_stop(arena, path, stop), 0);
        if (stop + 1 < stops || path->direction)
            import_key(import, keys, text_format(arena, "target"),
                       name_of_stop(arena, path, (stop + 1) % stops), 0);
        import_fields(import, entity, path->classname, 0, node->origin);
    }
}

bool import_finish(Import *import) {
    MapEntities *entities = &import->map->entities;
    Source file = source_file(import->map->path);
    if (!entity_is(import_keys(import, 0), "worldspawn"))
        return diag_error(import->diag, file, "no-worldspawn",
                          "this file has no world; save it again from the editor");
    entity_set(import->arena, import_keys(import, 0), "mapversion", "220");
    bool *lost = ARENA_NEW(import->arena, bool, entities->count);
    for (int i = 0; i < import->emptied.count; i++) lost[import->emptied.items[i]] = true;
    int kept = 1;
    for (int i = 1; i < entities->count; i++)
        if (!lost[i] || entities->items[i].brushes.count) entities->items[kept++] = entities->items[i];
    entities->count = kept;
    if (import->hidden_count)
        diag_note(import->diag, file, "hidden-objects", "%d hidden brushes and entities are %s",
                  import->hidden_count,
                  import->drops_hidden ? "left out; -hidden keep compiles them"
                                       : "compiled; -hidden drop leaves them out");
    return map_settle_numbers(import->arena, NULL, &import->commas, entities, import->diag);
}

int import_count(Reader *in, size_t min_item_size) {
    uint32_t count = read_u32(in);
    in->overrun |= count > (in->bytes.size - in->at) / min_item_size;
    return in->overrun ? 0 : (int)count;
}

double import_float(Reader *in) {
    double value = read_f32(in);
    in->overrun |= !(fabs(value) <= 16 * MAP_REACH);
    return in->overrun ? 0 : value;
}

Vec3 import_vector(Reader *in) {
    Vec3 vector;
    for (int axis = 0; axis < 3; axis++) vector.at[axis] = import_float(in);
    return vector;
}

char *import_text(Import *import, Reader *in, size_t size) {
    Bytes field = read_bytes(in, size);
    const uint8_t *zero = field.size ? memchr(field.data, 0, field.size) : NULL;
    return text_copy(import->arena, field.size ? (const char *)field.data : "",
                     zero ? (size_t)(zero - field.data) : field.size);
}

bool import_damaged(const Import *import, const Reader *in) {
    return diag_error(
        import->diag, source_file(import->map->path), "damaged-source",
        "the file is damaged or cut short, near byte %zu of %zu; save it again from the editor, or "
        "use its backup",
        in->at, in->bytes.size);
}
