/* A region brush limits a test compile to what touches it; an antiregion removes the entities in it. */
#include "quake.h"

#define WALL_THICKNESS 16

typedef ARRAY(Box) Boxes;

static bool is_covered_in(const Scene *scene, const MapBrush *brush, const char *suffix) {
    for (int i = 0; i < brush->side_count; i++)
        if (!text_ends_nocase(scene->map->textures.items[brush->sides[i].texture], suffix)) return false;
    return brush->side_count > 0;
}

/* Removes the world's brushes of this texture, and returns their boxes. */
static Boxes take_boxes(Scene *scene, const char *suffix) {
    Boxes boxes = {0};
    bool is_used = false;
    for (int i = 0; i < scene->map->textures.count; i++)
        is_used |= text_ends_nocase(scene->map->textures.items[i], suffix);
    if (!is_used) return boxes;
    MapEntities *entities = &scene->map->entities;
    for (MapEntity *entity = entities->items; entity < entities->items + entities->count; entity++) {
        if (entity > entities->items && !scene->rules->melts(&entity->keys)) continue;
        int kept = 0;
        for (int i = 0; i < entity->brushes.count; i++) {
            const MapBrush *brush = &entity->brushes.items[i];
            Box box =
                is_covered_in(scene, brush, suffix) ? map_brush_box(scene->scratch, brush) : box_empty();
            if (box_is_empty(box))
                entity->brushes.items[kept++] = *brush;
            else
                ARRAY_PUSH(scene->arena, &boxes, box);
        }
        entity->brushes.count = kept;
    }
    return boxes;
}

static void discard_by_origin(Scene *scene, Box box, bool inside) {
    for (int i = 1; i < scene->map->entities.count; i++) {
        Entity *keys = &scene->map->entities.items[i].keys;
        Vec3 origin = entity_vector(keys, "origin");
        if (!vec3_is_zero(origin) && box_holds(box, origin) == inside)
            entity_set(scene->arena, keys, "classname", DISCARDED);
    }
}

static void discard_brushes_outside(Scene *scene, Box region) {
    for (int i = 0; i < scene->map->entities.count; i++) {
        MapEntity *entity = &scene->map->entities.items[i];
        int kept = 0;
        for (int j = 0; j < entity->brushes.count; j++) {
            Box box = map_brush_box(scene->scratch, &entity->brushes.items[j]);
            if (box_overlaps(&box, &region)) entity->brushes.items[kept++] = entity->brushes.items[j];
        }
        if (i && entity->brushes.count && !kept)
            entity_set(scene->arena, &entity->keys, "classname", DISCARDED);
        entity->brushes.count = kept;
    }
}

static void add_wall(Scene *scene, Box box) {
    MapEntity *world = scene->map->entities.items;
    MapBrush brush = {ARENA_RAW(scene->arena, MapSide, 6), 6, world->keys.source};
    for (int i = 0; i < 6; i++)
        brush.sides[i] = (MapSide){.normal = vec3_axis(i / 2, i % 2 ? 1 : -1),
                                   .point = i % 2 ? box.max : box.min,
                                   .texture = map_texture(scene->arena, scene->map, "skip", 4)};
    ARRAY_PUSH(scene->arena, &world->brushes, brush);
}

static void keep_region(Scene *scene, Box region) {
    diag_note(scene->diag, source_file(scene->map->path), "region",
              "only the region from " VEC3_FORMAT " to " VEC3_FORMAT
              " is compiled; delete its brush to compile the whole map",
              VEC3_ARGS(region.min), VEC3_ARGS(region.max));
    discard_by_origin(scene, region, false);
    discard_brushes_outside(scene, region);
    for (int side = 0; side < 6; side++) {
        Box wall = box_grow(region, WALL_THICKNESS);
        if (side % 2)
            wall.min.at[side / 2] = region.max.at[side / 2];
        else
            wall.max.at[side / 2] = region.min.at[side / 2];
        add_wall(scene, wall);
    }
}

void quake_apply_regions(Scene *scene) {
    Boxes antiregions = take_boxes(scene, "antiregion"), regions = take_boxes(scene, "region");
    for (int i = 0; i < antiregions.count; i++) discard_by_origin(scene, antiregions.items[i], true);
    Box region = box_empty();
    for (int i = 0; i < regions.count; i++) region = box_union(region, regions.items[i]);
    if (regions.count) keep_region(scene, region);
    scene_drop_discarded(scene);
}
