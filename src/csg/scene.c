/* From the map's entities to models and brushes. The world, and classes like func_group that only organise
 * it, become model 0; each other entity that has brushes becomes a model of its own, stored about its origin.
 * What a texture's name or an entity's key means is the game's affair, and is asked of its CsgRules. */
#include "scene.h"
#include "core/base/each.h"
#include "core/formats/map/map_edit.h"
#include "csg/regions/regions.h"
#include "mapcore/file.h"

const char *scene_read_file(Scene *scene, const char *name) {
    const char *const folders[] = {path_folder(scene->arena, scene->map->path), ".",
                                   scene->options.program_folder};
    const char *path = NULL;
    for (size_t i = 0; i < COUNT_OF(folders) && !path; i++)
        path = file_find(scene->arena, path_join(scene->arena, folders[i], name));
    return file_read_text(scene->arena, path ? path : name, scene->diag);
}

void scene_warn_mixed(const Scene *scene, const Brush *brush, const BrushSide *chosen, const BrushSide *other,
                      Diag *diag) {
    const char *const *names = scene->map->textures.items;
    diag_warning(
        diag, brush->source->source, "mixed-contents",
        "the brush at " VEC3_FORMAT
        " has both %s and %s, which mean different contents; the first counts, so retexture the other",
        VEC3_ARGS(chosen->source->point), names[chosen->source->texture], names[other->source->texture]);
}

static bool same_keys(const Entity *a, const Entity *b) {
    bool same = a->pairs.count == b->pairs.count;
    for (int i = 0; same && i < a->pairs.count; i++)
        same = text_equals(a->pairs.items[i].value, entity_text(b, a->pairs.items[i].key));
    return same;
}

int scene_group(Scene *scene, Entity keys) {
    uint64_t hash = 0; /* a sum, as the order of keys means nothing */
    FOR_EACH (const KeyValue, pair, keys.pairs)
        hash += hash_mix(text_hash_nocase(pair->key), text_hash_nocase(pair->value));
    for (HashSearch search = hash_search(&scene->group_index, hash); hash_next(&search);)
        if (same_keys(&keys, &scene->groups.items[search.value])) return search.value;
    hash_index_add(scene->arena, &scene->group_index, hash, scene->groups.count);
    ARRAY_PUSH(scene->arena, &scene->groups, keys);
    return scene->groups.count - 1;
}

void scene_drop_discarded(Scene *scene) {
    MapEntities *entities = &scene->map->entities;
    int kept = 0;
    for (int i = 0; i < entities->count; i++)
        if (!entity_is(&entities->items[i].keys, DISCARDED)) entities->items[kept++] = entities->items[i];
    entities->count = kept;
}

static void transform_entity(const Scene *scene, MapEntity *entity, Transform transform) {
    for (int i = 0; i < entity->brushes.count; i++)
        map_brush_transform(scene->arena, &entity->brushes.items[i], &transform);
    for (int i = 0; i < entity->meshes.count; i++) map_mesh_transform(&entity->meshes.items[i], &transform);
}

static void scale_map(Scene *scene) {
    double scale = scene->options.scale;
    for (int i = 0; i < scene->map->entities.count; i++) {
        MapEntity *entity = &scene->map->entities.items[i];
        transform_entity(scene, entity, transform_make(vec3_splat(scale), vec3_splat(0), vec3_splat(0)));
        Vec3 origin = vec3_scale(entity_vector(&entity->keys, "origin"), scale);
        if (scene->rules->whole_number_origins)
            origin = vec3(round(origin.x), round(origin.y), round(origin.z));
        if (entity_has(&entity->keys, "origin"))
            entity_set_vector(scene->arena, &entity->keys, "origin", origin);
    }
}

static bool is_origin_brush(const Scene *scene, const MapBrush *brush) {
    for (int i = 0; i < brush->side_count; i++)
        if (scene->meanings[brush->sides[i].texture].marks_origin) return true;
    return false;
}

static void use_origin_brush(Scene *scene, Entity *keys, const MapBrush *brush, bool in_world) {
    Box box = map_brush_box(scene->scratch, brush);
    const char *fault = NULL;
    if (box_is_empty(box)) fault = "it encloses nothing; redraw it";
    if (!vec3_is_zero(entity_vector(keys, "origin")))
        fault = "the entity has an origin already; delete the key or the extra brush";
    if (in_world) fault = "it is part of the world; tie it to the entity that should turn about it";
    if (fault) {
        diag_warning(scene->diag, brush->source, "misplaced-brush", "this origin brush is ignored: %s",
                     fault);
        return;
    }
    Vec3 centre = box_centre(box);
    if (scene->rules->whole_number_origins) centre = vec3(trunc(centre.x), trunc(centre.y), trunc(centre.z));
    entity_set_vector(scene->arena, keys, "origin", centre);
}

/* Returns whether there was one. */
static bool take_origin_brushes(Scene *scene, MapEntity *entity, bool in_world) {
    if (!scene->has_origin_texture) return false;
    int count = entity->brushes.count;
    entity->brushes.count = 0;
    for (int i = 0; i < count; i++) {
        MapBrush brush = entity->brushes.items[i];
        if (is_origin_brush(scene, &brush))
            use_origin_brush(scene, &entity->keys, &brush, in_world);
        else
            entity->brushes.items[entity->brushes.count++] = brush;
    }
    return entity->brushes.count < count;
}

/* Brushes are stored about the entity's origin. */
static void centre_on_origin(const Scene *scene, MapEntity *entity) {
    Vec3 origin = entity_vector(&entity->keys, "origin");
    for (int i = 0; i < entity->meshes.count; i++) {
        Transform shift = transform_make(vec3_splat(1), vec3_splat(0), vec3_negate(origin));
        map_mesh_transform(&entity->meshes.items[i], &shift);
    }
    for (int i = 0; i < entity->brushes.count && !vec3_is_zero(origin); i++) {
        MapBrush *brush = &entity->brushes.items[i];
        for (MapSide *side = brush->sides; side < brush->sides + brush->side_count; side++) {
            side->point = vec3_sub(side->point, origin);
            if (!scene->options.lock_origin_textures) continue;
            Projection projection = side_projection(side);
            for (int axis = 0; axis < 2; axis++) {
                double *row = projection.axes[axis];
                row[3] += vec3_dot(origin, vec3(row[0], row[1], row[2]));
            }
            side_set_projection(scene->arena, side, projection);
        }
    }
}

/* Some brushes of one entity. */
typedef struct {
    const MapEntity *entity;
    const Brush *common;
    int first, count; /* among the entity's */
    int place;        /* among the scene's */
} BrushRun;

typedef struct {
    Scene *scene;
    ARRAY(BrushRun) runs;
} Reading;

static void add_brushes(Reading *reading, const MapEntity *entity, const Brush *common) {
    enum { BRUSHES_PER_RUN = 256 };
    Scene *scene = reading->scene;
    common = ARENA_COPY(scene->scratch, Brush, common, 1);
    for (int first = 0; first < entity->brushes.count; first += BRUSHES_PER_RUN)
        ARRAY_PUSH(scene->scratch, &reading->runs,
                   (BrushRun){entity, common, first, min_int(BRUSHES_PER_RUN, entity->brushes.count - first),
                              scene->brushes.count + first});
    scene->brushes.count += entity->brushes.count;
    scene->models.items[common->model].brush_count += entity->brushes.count;
}

static void read_brushes(void *context, int index, Worker *worker) {
    const Reading *reading = context;
    const Scene *scene = reading->scene;
    const BrushRun *run = &reading->runs.items[index];
    for (int i = 0; i < run->count; i++) {
        Brush *brush = &scene->brushes.items[run->place + i];
        *brush = *run->common;
        brush->source = &run->entity->brushes.items[run->first + i];
        brush->side_count = brush->source->side_count;
        brush->sides = ARENA_RAW(worker->keep, BrushSide, brush->side_count);
        for (int j = 0; j < brush->side_count; j++)
            brush->sides[j] = (BrushSide){.source = &brush->source->sides[j]};
        scene->rules->read_brush(scene, &run->entity->keys, brush, worker->diag);
        for (int j = 0; j < brush->side_count && scene->options.ignores_bevels; j++)
            brush->sides[j].traits &= ~(unsigned)SIDE_BEVEL;
    }
}

/* Classes that games refuse, or crash on, without a model. */
static bool needs_brushes(const Entity *entity) {
    static const char *const prefixes[] = {
        "func_wall",    "func_door",        "func_button",        "func_plat",        "func_train",
        "func_rot",     "func_breakable",   "func_pushable",      "func_illusionary", "func_water",
        "func_ladder",  "func_conveyor",    "trigger_once",       "trigger_multiple", "trigger_hurt",
        "trigger_push", "trigger_teleport", "trigger_changelevel"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_starts(entity_class(entity), prefixes[i])) return true;
    return false;
}

static void read_entity(Reading *reading, MapEntity *entity, bool in_world) {
    Scene *scene = reading->scene;
    bool had_origin_brush = take_origin_brushes(scene, entity, in_world);
    Brush common = {.model = in_world ? 0 : scene->models.count,
                    .group = -1,
                    .hulls = (1U << scene->game->hull_count) - 1,
                    .clip_type = scene->options.clip_type};
    if (!in_world && had_origin_brush && !entity_has_shapes(entity) &&
        !entity_has(&entity->keys, "zhlt_usemodel"))
        diag_warning(scene->diag, entity->keys.source, "empty-entity",
                     "this %s has only an origin brush; give it a brush to show, or delete it",
                     entity_class(&entity->keys));
    if (!had_origin_brush && !entity_has_shapes(entity) && needs_brushes(&entity->keys) &&
        !entity_has(&entity->keys, "model") && !entity_has(&entity->keys, "zhlt_usemodel"))
        diag_warning(diag_at(scene->diag, entity_vector(&entity->keys, "origin")), entity->keys.source,
                     "empty-entity",
                     "this %s, at " VEC3_FORMAT ", has no brushes; tie some to it, or delete it",
                     entity_class(&entity->keys), VEC3_ARGS(entity_vector(&entity->keys, "origin")));
    scene->rules->read_entity(scene, entity, &common);
    if (!in_world && entity_has_shapes(entity)) {
        centre_on_origin(scene, entity);
        entity_set(scene->arena, &entity->keys, "model", text_format(scene->arena, "*%d", common.model));
        ARRAY_PUSH(scene->arena, &scene->models,
                   (SceneModel){.entity = scene->entities.count, .first_brush = scene->brushes.count});
    } else if (!in_world && *entity_text(&entity->keys, "model") == '*') {
        diag_warning(scene->diag, entity_key_source(&entity->keys, "model"), "empty-entity",
                     "this %s names a brush model, but has no brushes, so the key is dropped; give it "
                     "brushes, or in GoldSrc borrow a model with zhlt_usemodel",
                     entity_class(&entity->keys));
        entity_remove(&entity->keys, "model");
    }
    if (entity->brushes.count) add_brushes(reading, entity, &common);
    if (!in_world || !scene->entities.count) ARRAY_PUSH(scene->arena, &scene->entities, entity->keys);
}

/* Once for each name. Editors write zeros that the mapper never chose. */
static void note_foreign_names(Scene *scene) {
    NameIndex noted = {0};
    for (int i = 0; i < scene->map->entities.count; i++) {
        const Entity *keys = &scene->map->entities.items[i].keys;
        for (int j = 0; j < keys->pairs.count; j++) {
            const KeyValue *pair = &keys->pairs.items[j];
            const char *name = text_equals(pair->key, "classname") ? pair->value : pair->key;
            const char *const *prefix = scene->rules->foreign_names;
            while (*prefix && (*name != **prefix || !text_starts(name, *prefix))) prefix++;
            if (!*prefix || !*pair->value || text_equals(pair->value, "0") ||
                name_index_find(&noted, name) >= 0)
                continue;
            name_index_add(scene->arena, &noted, name, 0);
            diag_note(scene->diag, entity_pair_source(keys, pair), "key-without-effect",
                      "%s has no effect: it is not for %s maps", name, scene->game->title);
        }
    }
}

bool scene_read(Scene *scene) {
    Map *map = scene->map;
    scene_drop_omitted_layers(scene, &map->entities);
    note_foreign_names(scene);
    if (!scene->rules->prepare(scene) || !scene_apply_regions(scene)) return false;
    if (scene->options.scale != 1) scale_map(scene);
    scene_mark_visclusters(scene);
    scene->named = map_index_names(scene->arena, map, true);
    scene->meanings = ARENA_RAW(scene->arena, TextureMeaning, map->textures.count);
    for (int i = 0; i < map->textures.count; i++) {
        scene->meanings[i] = scene->rules->texture_meaning(scene, map->textures.items[i]);
        scene->has_origin_texture |= scene->meanings[i].marks_origin;
    }

    Reading reading = {scene};
    bool *in_world = ARENA_RAW(scene->scratch, bool, map->entities.count);
    for (int i = 0; i < map->entities.count; i++)
        in_world[i] = entity_is(&map->entities.items[i].keys, "worldspawn") ||
                      scene->rules->joins_world(&map->entities.items[i].keys);
    ARRAY_PUSH(scene->arena, &scene->models, (SceneModel){0});
    ARRAY_RESERVE(scene->arena, &scene->entities, map->entities.count);
    for (int pass = 1; pass >= 0; pass--)
        for (int i = 0; i < map->entities.count; i++)
            if (in_world[i] == pass) read_entity(&reading, &map->entities.items[i], pass);
    scene->brushes.items = ARENA_RAW(scene->arena, Brush, scene->brushes.capacity = scene->brushes.count);
    pool_for(scene->pool, NULL, reading.runs.count, read_brushes, &reading);
    for (int i = 0; scene->rules->note_brush && i < scene->brushes.count; i++)
        scene->rules->note_brush(scene, &scene->brushes.items[i]);
    return !scene->diag->error_count;
}

/* Engines take any word that starts so for the end of the entity. A blank before it does not show, and names
 * that were equal stay so. */
static const char *without_brace(Scene *scene, const char *text) {
    return *text == '}' ? text_format(scene->arena, " %s", text) : text;
}

static void check_pair(Scene *scene, const Entity *entity, KeyValue pair) {
    /* \b is the light stage's. */
    for (const char *at = strchr(pair.value, '\\'); at; at = strchr(at + 1, '\\')) {
        if (at[1] == 'n' || at[1] == 'b' || *pair.key == '_') continue;
        diag_warning(scene->diag, entity_pair_source(entity, &pair), "backslash-in-value",
                     "the engine drops the character after the backslash in %s \"%.60s\"; write paths with /",
                     pair.key, pair.value);
        break;
    }
}

void scene_check_entities(Scene *scene) {
    for (Entity *entity = scene->entities.items; entity < scene->entities.items + scene->entities.count;
         entity++) {
        int kept = 0;
        for (int i = 0; i < entity->pairs.count; i++)
            if (!text_starts(entity->pairs.items[i].key, "_tb_") &&
                !text_equals(entity->pairs.items[i].key, "_generator"))
                entity->pairs.items[kept++] = entity->pairs.items[i];
        entity->pairs.count = kept;
        FOR_EACH (KeyValue, pair, entity->pairs) {
            pair->key = without_brace(scene, pair->key);
            pair->value = without_brace(scene, pair->value);
            check_pair(scene, entity, *pair);
        }
        if (!*entity_class(entity))
            diag_warning(scene->diag, entity->source, "no-classname",
                         "this entity has no classname; give it one, or delete it");
    }
}
