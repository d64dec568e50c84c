/* A misc_external_map stands for the brushes of another file, which may hold more of them. Each file is read
 * once and made into one list of brushes; each entity that names it gets a moved copy. */
#include "core/base/each.h"
#include "core/base/name_index.h"
#include "core/formats/entities/entity_kinds.h"
#include "core/formats/map/map_edit.h"
#include "mapcore/file.h"
#include "quake.h"

/* A few small files that name each other several times would otherwise fill any memory. */
enum { MAX_DEPTH = 16, MAX_FILES = 4096, MAX_SIDES = 4000000 };

typedef struct {
    Scene *scene;
    NameIndex by_path;
    MapEntities files;                     /* only their brushes count */
    const char *open_paths[MAX_DEPTH + 1]; /* the map's, and those being read */
    int depth, sides;
} Prefabs;

const char *quake_locate_map(Scene *scene, const char *name, const char *named_in) {
    const char *const folders[] = {path_folder(scene->arena, named_in),
                                   path_folder(scene->arena, scene->map->path)};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *path = file_find(scene->arena, path_join(scene->arena, folders[i], name));
        if (path) return path;
    }
    return file_find(scene->arena, name);
}

static bool is_prefab(const Entity *keys) {
    return text_equals_nocase(entity_class(keys), "misc_external_map");
}

static bool refuse(const Prefabs *prefabs, const Entity *keys, const char *key, const char *text) {
    return diag_error(prefabs->scene->diag, entity_key_source(keys, key), "bad-external-map", "%s", text);
}

static bool place(Prefabs *prefabs, MapEntity *entity);

/* A start is there only to try the prefab out. */
static void note_point_entities(Diag *diag, const MapEntities *entities) {
    for (int i = 1; i < entities->count; i++) {
        const Entity *keys = &entities->items[i].keys;
        if (!entity_has(keys, "origin") || entities->items[i].brushes.count || entity_is_start(keys) ||
            is_prefab(keys))
            continue;
        diag_note(diag, keys->source, "bad-external-map",
                  "only a prefab's brushes come into the map, so this %s and any other point entity are left "
                  "out; put them in the map itself",
                  entity_class(keys));
        return;
    }
}

static bool read_file(Prefabs *prefabs, const char *path, MapEntity *whole) {
    Scene *scene = prefabs->scene;
    MapEntities entities;
    if (!map_import(scene->arena, scene->map, path, &entities, scene->diag)) return false;
    scene_drop_omitted_layers(scene, &entities);
    note_point_entities(scene->diag, &entities);
    prefabs->open_paths[++prefabs->depth] = path;
    FOR_EACH (MapEntity, entity, entities) {
        if (entity_int(&entity->keys, "_omitbrushes", 0)) continue;
        if (is_prefab(&entity->keys) && !place(prefabs, entity)) return false;
        FOR_EACH (const MapBrush, brush, entity->brushes) ARRAY_PUSH(scene->arena, &whole->brushes, *brush);
    }
    prefabs->depth--;
    return true;
}

/* Null on an error. The pointer is good until the next call. */
static const MapEntity *provide_file(Prefabs *prefabs, const Entity *keys) {
    Arena *arena = prefabs->scene->arena;
    const char *name = entity_text(keys, "_external_map"), *fault = NULL,
               *path = *name ? quake_locate_map(prefabs->scene, name, keys->source.file) : NULL;
    int known = path ? name_index_find(&prefabs->by_path, path) : -1;
    if (known >= 0) return &prefabs->files.items[known];
    if (prefabs->files.count >= MAX_FILES)
        fault = text_format(arena, "the map has more than %d prefab files; join some", MAX_FILES);
    if (prefabs->depth == MAX_DEPTH)
        fault =
            text_format(arena, "prefabs lie more than %d deep here; see that none holds itself", MAX_DEPTH);
    for (int i = 0; path && i <= prefabs->depth; i++)
        if (text_equals(path, prefabs->open_paths[i]))
            fault = text_format(arena, "this brings %s into itself; delete it, or name another file", name);
    if (!path)
        fault = text_format(
            arena, "there is no file \"%s\"; set _external_map to a .map, from this one's folder", name);
    MapEntity whole = {0};
    if (!(fault ? refuse(prefabs, keys, "_external_map", fault) : read_file(prefabs, path, &whole)))
        return NULL;
    name_index_add(arena, &prefabs->by_path, path, prefabs->files.count);
    ARRAY_PUSH(arena, &prefabs->files, whole);
    return &prefabs->files.items[prefabs->files.count - 1];
}

static bool read_transform(const Prefabs *prefabs, const Entity *keys, Transform *transform) {
    Vec3 scale = vec3_splat(1), angles = entity_vector(keys, "_external_map_angles");
    if (text_scan_numbers(entity_text(keys, "_external_map_scale"), scale.at, 3) == 1)
        scale = vec3_splat(scale.x);
    if (vec3_is_zero(angles)) angles.y = entity_number(keys, "_external_map_angle", 0);
    if (!(fabs(scale.x * scale.y * scale.z) > 1e-9) || !vec3_near(scale, vec3_splat(0), 1e4))
        return refuse(prefabs, keys, "_external_map_scale",
                      "this scale leaves no usable brushes; set it nearer to 1");
    *transform = transform_make(scale, angles, entity_vector(keys, "origin"));
    return true;
}

static bool place(Prefabs *prefabs, MapEntity *entity) {
    Arena *arena = prefabs->scene->arena;
    Entity *keys = &entity->keys;
    Transform transform;
    const MapEntity *file = read_transform(prefabs, keys, &transform) ? provide_file(prefabs, keys) : NULL;
    if (!file) return false;
    FOR_EACH (const MapBrush, brush, file->brushes) {
        if ((prefabs->sides += max_int(brush->side_count, 1)) > MAX_SIDES)
            return refuse(
                prefabs, keys, "_external_map",
                text_format(arena, "the prefabs come to more than %d sides; place fewer", MAX_SIDES));
        MapBrush copy = *brush;
        copy.sides = ARENA_COPY(arena, MapSide, brush->sides, brush->side_count);
        map_brush_transform(arena, &copy, &transform);
        ARRAY_PUSH(arena, &entity->brushes, copy);
    }
    return true;
}

bool quake_place_prefabs(Scene *scene) {
    Prefabs prefabs = {scene, .open_paths = {scene->map->path}};
    bool sound = true;
    FOR_EACH (MapEntity, entity, scene->map->entities) {
        Entity *keys = &entity->keys;
        if (!is_prefab(keys)) continue;
        if (!entity_has(keys, "_external_map_classname"))
            sound = refuse(
                &prefabs, keys, "classname",
                "a misc_external_map needs _external_map_classname; set it to a class such as func_detail");
        else if (!place(&prefabs, entity))
            return false;
        entity_set(scene->arena, keys, "classname", entity_text(keys, "_external_map_classname"));
        entity_set(scene->arena, keys, "origin", "0 0 0");
        entity_remove(keys, "_external_map"); /* one of the author's paths */
    }
    return sound;
}
