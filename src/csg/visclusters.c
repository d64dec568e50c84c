/* A func_viscluster is a volume that only mapvis reads. As a brush entity it would use up a model, so it
 * becomes a point entity whose keys list its planes. */
#include "core/formats/entities/entity_kinds.h"
#include "csg/regions/regions.h"

static const char *side_text(Arena *arena, int brush, const MapSide *side) {
    const double numbers[] = {brush, VEC3_ARGS(side->normal), vec3_dot(side->normal, side->point)};
    Writer out = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        if (i) write_8(&out, ' ');
        write_decimal(&out, numbers[i], 6);
    }
    return writer_text(&out);
}

void scene_mark_visclusters(Scene *scene) {
    MapEntities *entities = &scene->map->entities;
    for (MapEntity *entity = entities->items; entity < entities->items + entities->count; entity++) {
        if (!entity_is(&entity->keys, VISCLUSTER_CLASS)) continue;
        Entity keys = {.source = entity->keys.source};
        entity_set(scene->arena, &keys, "classname", "info_null");
        entity_set(scene->arena, &keys, VISCLUSTER_KEY, "1");
        for (int i = 0; i < entity->brushes.count; i++) {
            const MapBrush *brush = &entity->brushes.items[i];
            for (int k = 0; k < brush->side_count; k++)
                ARRAY_PUSH(
                    scene->arena, &keys.pairs,
                    (KeyValue){text_format(scene->arena, VISCLUSTER_SIDE_PREFIX "%d", keys.pairs.count - 2),
                               side_text(scene->arena, i, &brush->sides[k])});
        }
        *entity = (MapEntity){keys};
    }
}
