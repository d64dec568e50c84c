/* Lists places in a Quake 3 map to drop a player at: KIND X Y Z YAW, and the height of the curve below, or of
 * the start. usage: drop_spots FILE.bsp */
#include "core/formats/bsp/ibsp.h"
#include <stdio.h>

enum { MAX_OF_A_KIND = 4, DROP = 40 };

static bool has_room(const Bsp *bsp, Vec3 feet) {
    Box body = {vec3_add(feet, vec3(-20, -20, 2)), vec3_add(feet, vec3(20, 20, 64 + DROP))};
    for (int i = 0; i < bsp->models.items[0].brush_count; i++) {
        Box box = ibsp_brush_box(bsp, &bsp->brushes.items[i]);
        if (bsp->shaders.items[bsp->brushes.items[i].shader].contents & (IBSP_SOLID | IBSP_PLAYERCLIP) &&
            box_overlaps(&box, &body))
            return false;
    }
    return bsp->leaves.items[bsp_leaf_at(bsp, 0, box_centre(body))].cluster >= 0;
}

static void list_spots(const Bsp *bsp) {
    for (int i = 0, count = 0; i < bsp->entities.count && count < MAX_OF_A_KIND; i++) {
        const Entity *entity = &bsp->entities.items[i];
        if (!entity_is(entity, "info_player_deathmatch") && !entity_is(entity, "info_player_start")) continue;
        Vec3 origin = entity_vector(entity, "origin");
        printf("start %.0f %.0f %.0f %.0f %.0f\n", origin.x, origin.y, origin.z + 9,
               entity_number(entity, "angle", 0), origin.z);
        count++;
    }
    for (int i = 0, count = 0; i < bsp->models.items[0].surface_count && count < MAX_OF_A_KIND; i++) {
        const BspSurface *surface = &bsp->surfaces.items[i];
        if (surface->kind != SURFACE_CURVE || !(ibsp_shader_of(bsp, surface)->contents & IBSP_SOLID))
            continue;
        BspPoint middle =
            curve_point(&bsp->points.items[surface->first_point], surface->width, surface->height, 0.5, 0.5);
        Vec3 at = vec3_of_floats(middle.at);
        if (middle.normal[2] < 0.9 || !has_room(bsp, at)) continue;
        printf("curve %.0f %.0f %.0f 0 %.0f\n", at.x, at.y, at.z + 24 + DROP, at.z);
        count++;
    }
}

int main(int argc, char **argv) {
    Arena *arena = arena_create(NULL, NULL);
    Bsp bsp;
    bool is_read = argc == 2 && bsp_read(arena, argv[1], &bsp, diag_create(arena));
    if (is_read)
        list_spots(&bsp);
    else
        puts("usage: drop_spots FILE.bsp");
    arena_destroy(arena);
    return is_read ? 0 : FAILURE_USAGE;
}
