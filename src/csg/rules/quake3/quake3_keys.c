/* q3map2's conventions for entities: its spellings, the keys that copy or measure brushes, and what is not
 * done here. */
#include "core/base/each.h"
#include "core/base/name_index.h"
#include "core/formats/map/map_edit.h"
#include "quake3.h"

/* q3map2 and the game read these in any case. The later stages look for the first spelling of a row. */
static const char *const key_spellings[][5] = {
    {KEY_LUXEL_SCALE, "lightmapscale", "_ls"},
    {KEY_LUXEL_UNITS, "_samplesize", "_ss"},
    {KEY_SHADE_ANGLE, "_smoothnormals", "_sn", "_sa", "_smooth"},
    {KEY_CASTS, "_cs"},
    {KEY_RECEIVES, "_rs"},
    {"_blocksize", "blocksize", "chopsize"},
    {"_clone", "_ins", "_instance"},
};
static const char *const plain_keys[] = {
    "_ambient",        "_anglescale",    "_clipdepth", "_clonename", "_color",        "_deviance",
    "_extradist",      "_frame",         "_light",     "_maxlight",  "_mingridlight", "_minlight",
    "_minvertexlight", "_noshadersun",   "_samples",   "_skin",      "_sun",          "_target",
    "_targetname",     "ambient",        "angle",      "angles",     "classname",     "fade",
    "frame",           "gridsize",       "light",      "max",        "min",           "model",
    "modelscale",      "modelscale_vec", "origin",     "radius",     "scale",         "skin",
    "spawnflags",      "target",         "targetname"};
static const char *const classes[] = {"func_group", "misc_model", "lightJunior", "_decal", "_skybox"};

static const char *spelled_as_in(const char *const *names, size_t count, const char *name) {
    for (size_t i = 0; i < count && names[i]; i++)
        if (text_lower(*name) == text_lower(*names[i]) && text_equals_nocase(name, names[i])) return names[i];
    return NULL;
}

static const char *usual_spelling(const char *key) {
    const char *plain = spelled_as_in(plain_keys, COUNT_OF(plain_keys), key);
    for (size_t i = 0; i < COUNT_OF(key_spellings) && !plain; i++)
        if (spelled_as_in(key_spellings[i], COUNT_OF(key_spellings[i]), key)) return key_spellings[i][0];
    return plain ? plain : key;
}

static const struct {
    const char *keys[4], *reason;
} unbuilt_keys[] = {
    {{"_celshader"}, "give the surfaces a q3map_cloneShader that has q3map_invert and q3map_offset instead"},
    {{"_indexmap", "alphamap"}, "terrain is not textured from an index map"},
    {{"_floodlight"}, "use _ambient with maprad's -dirty instead"},
    {{"_farplanedist", "fogclip", "distancecull", "_foghull"}, "all that can be seen is drawn"},
    {{"_fog"}, "Quake 3's engine has no fog for a whole map; use a fog brush"},
    {{"_flare", "_flareshader"}, "no flares are made"},
    {{"_style"}, "there are no light styles"},
    {{"_filterradius", "_filteradius", "_filter"}, "soften the light with _deviance, or maprad's -filter"},
    {{"_patchMeta", "patchMeta"}, "patches stay curves"},
    {{"_ignoreleaks", "ignoreleaks"}, "seal the map, or give mapbsp -nofill"},
    {{"_keepModels"}, "a misc_model always becomes part of the map"},
};

/* Each is noted once. */
static void note_unbuilt(Scene *scene, const Entity *keys, KeyValue pair, bool *noted) {
    for (size_t i = 0; i < COUNT_OF(unbuilt_keys) && *pair.value && !text_equals(pair.value, "0"); i++) {
        if (noted[i] || !spelled_as_in(unbuilt_keys[i].keys, COUNT_OF(unbuilt_keys[i].keys), pair.key))
            continue;
        noted[i] = true;
        diag_note(scene->diag, entity_key_source(keys, pair.key), "key-without-effect",
                  "%s has no effect: %s", pair.key, unbuilt_keys[i].reason);
    }
}

static void discard_unbuilt(Scene *scene, Entity *keys) {
    if (!entity_is(keys, "_decal") && !entity_is(keys, "_skybox")) return;
    diag_note(scene->diag, keys->source, "key-without-effect", "%s has no effect, and is left out: %s",
              entity_class(keys),
              entity_is(keys, "_decal") ? "lay a patch with a polygonOffset shader on the wall instead"
                                        : "build the scenery in the level, or use the shader's skyParms");
    entity_set(scene->arena, keys, "classname", DISCARDED);
}

void quake3_read_keys(Scene *scene) {
    bool noted[COUNT_OF(unbuilt_keys)] = {false};
    FOR_EACH (MapEntity, entity, scene->map->entities) {
        FOR_EACH (KeyValue, pair, entity->keys.pairs) {
            note_unbuilt(scene, &entity->keys, *pair, noted);
            if (*pair->value) pair->key = usual_spelling(pair->key);
        }
        const char *class = spelled_as_in(classes, COUNT_OF(classes), entity_class(&entity->keys));
        if (class) entity_set(scene->arena, &entity->keys, "classname", class);
        if (entity != scene->map->entities.items) discard_unbuilt(scene, &entity->keys);
    }
    scene_drop_discarded(scene);
}

int quake3_group_for(Scene *scene, const Entity *keys) {
    Entity group = {0};
    static const char *const surface_keys[] = {KEY_LUXEL_SCALE, KEY_LUXEL_UNITS, KEY_SHADE_ANGLE, KEY_CASTS,
                                               KEY_RECEIVES};
    for (size_t i = 0; i < COUNT_OF(surface_keys); i++)
        if (entity_has(keys, surface_keys[i]))
            entity_set(scene->arena, &group, surface_keys[i], entity_text(keys, surface_keys[i]));
    const char *ambient = entity_text(keys, entity_has(keys, "_ambient") ? "_ambient" : "ambient");
    if (*ambient && !entity_is(keys, "worldspawn")) {
        entity_set(scene->arena, &group, "_ambient", ambient);
        entity_set(scene->arena, &group, "_color", entity_text(keys, "_color"));
    }
    return group.pairs.count ? scene_group(scene, group) : -1;
}

static bool is_origin_brush(const Scene *scene, const MapBrush *brush) {
    for (int i = 0; i < brush->side_count; i++)
        if (skin_of(scene, brush->sides[i].texture)->shader.contents & IBSP_ORIGIN) return true;
    return false;
}

static Vec3 origin_of(const Scene *scene, const MapEntity *entity) {
    Vec3 origin = entity_vector(&entity->keys, "origin");
    FOR_EACH (const MapBrush, brush, entity->brushes) {
        if (!vec3_is_zero(origin) || !is_origin_brush(scene, brush)) continue;
        Box box = map_brush_box(scene->scratch, brush);
        for (int axis = 0; axis < 3 && !box_is_empty(box); axis++)
            origin.at[axis] = trunc(box_centre(box).at[axis]);
    }
    return origin;
}

/* Copies, rather than a shared model, are each lit where they stand. */
static void copy_shapes(Scene *scene, const MapEntity *parent, MapEntity *clone) {
    Arena *arena = scene->arena;
    Vec3 origin = origin_of(scene, clone);
    Transform shift =
        transform_make(vec3_splat(1), vec3_splat(0), vec3_sub(origin, origin_of(scene, parent)));
    entity_set_vector(arena, &clone->keys, "origin", origin);
    clone->brushes.count = clone->meshes.count = 0;
    for (int i = 0; i < parent->brushes.count; i++) {
        MapBrush brush = parent->brushes.items[i];
        if (is_origin_brush(scene, &brush)) continue;
        brush.sides = ARENA_COPY(arena, MapSide, brush.sides, brush.side_count);
        map_brush_transform(arena, &brush, &shift);
        ARRAY_PUSH(arena, &clone->brushes, brush);
    }
    for (int i = 0; i < parent->meshes.count; i++) {
        MapMesh mesh = parent->meshes.items[i];
        mesh.points = ARENA_COPY(arena, BspPoint, mesh.points, mesh.count);
        map_mesh_transform(&mesh, &shift);
        ARRAY_PUSH(arena, &clone->meshes, mesh);
    }
}

void quake3_make_clones(Scene *scene) {
    const MapEntities *entities = &scene->map->entities;
    NameIndex parents = {.ignores_case = true};
    for (int i = 1; i < entities->count; i++) {
        const MapEntity *entity = &entities->items[i];
        if (entity_has(&entity->keys, "_clonename") && !entity_has(&entity->keys, "_clone") &&
            entity_has_shapes(entity))
            name_index_add(scene->scratch, &parents, entity_text(&entity->keys, "_clonename"), i);
    }
    for (int i = 1; i < entities->count; i++) {
        MapEntity *clone = &entities->items[i];
        const char *name = entity_text(&clone->keys, "_clone");
        if (!*name) continue;
        int parent = name_index_find(&parents, name);
        if (parent >= 0)
            copy_shapes(scene, &entities->items[parent], clone);
        else
            diag_warning(scene->diag, entity_key_source(&clone->keys, "_clone"), "no-such-entity",
                         "no entity with brushes has the _clonename \"%s\", so this one keeps its own; name "
                         "one that does",
                         name);
    }
}

void quake3_override_bounds(Scene *scene) {
    for (int i = 1; i < scene->models.count; i++) {
        const Entity *keys = &scene->entities.items[scene->models.items[i].entity];
        Box *box = &scene->models.items[i].box;
        double v[3];
        if (text_scan_numbers(entity_text(keys, "min"), v, 3) == 3) box->min = vec3(v[0], v[1], v[2]);
        if (text_scan_numbers(entity_text(keys, "max"), v, 3) == 3) box->max = vec3(v[0], v[1], v[2]);
    }
}
