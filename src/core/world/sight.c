/* Where players start, and how much the engine draws from a leaf: the faces of the leaves in its PVS. */
#include "sight.h"
#include "core/base/each.h"

Vec3 entity_angles(const Entity *entity) {
    return entity_has(entity, "angles") ? entity_vector(entity, "angles")
                                        : vec3(0, entity_number(entity, "angle", 0), 0);
}

Viewpoints player_starts(Arena *arena, const Entities *entities) {
    Viewpoints starts = {0};
    for (int pass = 0; pass < 2; pass++) {
        FOR_EACH (const Entity, entity, *entities) {
            bool is_start = text_starts(entity_class(entity), "info_player_") &&
                            !entity_is(entity, "info_player_intermission");
            if (is_start && entity_is(entity, "info_player_start") == !pass)
                ARRAY_PUSH(arena, &starts,
                           (Viewpoint){entity_vector(entity, "origin"), entity_angles(entity)});
        }
    }
    return starts;
}

Sight sight_from_leaf(Arena *scratch, const Bsp *bsp, int leaf) {
    ArenaMark mark = arena_mark(scratch);
    uint8_t *row = ARENA_RAW(scratch, uint8_t, bsp_vis_row_size(bsp));
    bool *drawn = ARENA_NEW(scratch, bool, bsp->faces.count + bsp->surfaces.count);
    Sight sight = {0};
    bsp_vis_row(bsp, leaf, row);
    for (int i = 0; i < bsp->models.items[0].leaf_count; i++) {
        if (!(row[i / 8] >> i % 8 & 1)) continue;
        const BspLeaf *seen = &bsp->leaves.items[i + 1];
        sight.leaves++;
        for (int j = seen->first_marksurface; j < seen->first_marksurface + seen->marksurface_count; j++) {
            sight.faces += !drawn[bsp->marksurfaces.items[j]];
            drawn[bsp->marksurfaces.items[j]] = true;
        }
    }
    arena_rewind(scratch, mark);
    return sight;
}
