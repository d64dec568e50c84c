/* Recompiling after an edit that moved no brush. The source is read every time and the entities are made
 * anew, but the polygons, brushes and textures of an earlier run will do for as long as all that they were
 * made from hashes the same. The few things that the last steps need from the skipped ones are kept as notes.
 */
#include "core/base/system/system.h"
#include "core/cache/cache.h"
#include "scene.h"

static uint64_t hash_brush(uint64_t hash, const Scene *scene, const Brush *brush) {
    const ChopRules *chop = &brush->chop;
    hash = hash_add_number(hash_add_source(hash, brush->source->source), (uint64_t)chop->precedence);
    hash = HASH_ADD_NUMBERS(hash, brush->side_count, brush->model, brush->group, brush->hulls,
                            brush->invisible, brush->passable, chop->contents, chop->level, chop->chop_up,
                            chop->chop_down, chop->keeps_faces, chop->splits_faces, brush->clip_contents,
                            brush->clip_level, brush->clip_type);
    for (int hull = 0; hull < scene->game->hull_count; hull++)
        hash = hash_add_number(hash, brush->hull_shapes[hull]
                                         ? (uint64_t)(brush->hull_shapes[hull] - scene->hull_shapes.items) + 1
                                         : 0);
    for (int i = 0; i < brush->side_count; i++) {
        const BrushSide *side = &brush->sides[i];
        const MapSide *drawn = side->source;
        Projection projection = side_projection(drawn);
        hash = HASH_ADD(HASH_ADD(hash, drawn->normal), drawn->point);
        hash = hash_add_bytes(hash, &projection, sizeof projection);
        hash = hash_add_number(hash, (uint64_t)drawn->texture << 32 | (uint32_t)drawn->line);
        hash = hash_add_number(hash, (uint64_t)side->traits << 32 | (uint32_t)side->plane);
    }
    return hash;
}

static uint64_t hash_settings(uint64_t hash, const Scene *scene) {
    const char *wad_root = system_variable(scene->arena, "WADROOT");
    hash = HASH_ADD(hash_add_text(hash_add_text(hash, scene->map->path), wad_root ? wad_root : ""),
                    scene->hull_reach);
    const Entity *world = scene->entities.items;
    hash = hash_add_source(
        hash_add_text(hash_add_text(hash, entity_text(world, "wad")), entity_text(world, "_wad")),
        entity_key_source(world, "wad"));
    for (const Entity *entity = world; entity < world + scene->entities.count; entity++)
        if (entity_is(entity, "info_compile_parameters")) hash = hash_add_entity(hash, entity);
    for (int i = 0; i < scene->hull_shapes.count; i++) {
        const HullShape *shape = &scene->hull_shapes.items[i];
        hash = hash_add_bytes(hash, shape->body.corners, (size_t)shape->body.count * sizeof(Corner));
    }
    return hash;
}

uint64_t scene_hash(const Scene *scene) {
    uint64_t hash = hash_settings(HASH_ADD_NUMBERS(0, scene->game->id, scene->models.count), scene);
    for (int i = 0; i < scene->map->textures.count; i++)
        hash = hash_add_text(hash, scene->map->textures.items[i]);
    for (int i = 0; i < scene->groups.count; i++) hash = hash_add_entity(hash, &scene->groups.items[i]);
    for (int i = 0; i < scene->brushes.count; i++) hash = hash_brush(hash, scene, &scene->brushes.items[i]);
    return hash;
}

/* The world's own brushes are of no more use once it has its box. */
Bytes scene_write_notes(const Scene *scene, int texture_count) {
    Writer notes = {.arena = scene->arena}, *out = &notes;
    write_32(out, texture_count);
    write_8(out, entity_has(scene->entities.items, "_wad"));
    write_sized_text(out, entity_text(scene->entities.items, "wad"));
    for (int i = 0; i < scene->models.count; i++) write_raw(out, &scene->models.items[i].box, sizeof(Box));
    for (int i = scene->models.items[0].brush_count; i < scene->brushes.count; i++) {
        write_8(out, scene->brushes.items[i].hulls);
        write_raw(out, &scene->brushes.items[i].box, sizeof(Box));
    }
    return bytes_of(&notes.bytes);
}

void scene_read_notes(Scene *scene, Bytes notes, int *texture_count) {
    Reader *in = &(Reader){notes};
    Entity *world = scene->entities.items;
    *texture_count = read_i32(in);
    if (!read_u8(in)) entity_remove(world, "_wad");
    const char *wads = read_sized_text(in);
    if (*wads)
        entity_set(scene->arena, world, "wad", wads);
    else
        entity_remove(world, "wad");
    for (int i = 0; i < scene->models.count; i++) read_raw(in, &scene->models.items[i].box, sizeof(Box));
    for (int i = scene->models.items[0].brush_count; i < scene->brushes.count; i++) {
        scene->brushes.items[i].hulls = read_u8(in);
        read_raw(in, &scene->brushes.items[i].box, sizeof(Box));
    }
}
