/* Says how far each entity of a GoldSrc or Quake map stands above the floor. usage: drop NAME.bsp */
#include <mapcore/bsp.h>
#include <stdio.h>

/* Whether the line meets the solid below `node`; if so, `hit` is where it first does. */
static bool trace(const Bsp *bsp, int node, Vec3 from, Vec3 to, Vec3 *hit) {
    if (node < 0) {
        *hit = from;
        return bsp->leaves.items[-1 - node].contents == CONTENTS_SOLID;
    }
    const int32_t *children = bsp->nodes.items[node].children;
    Plane plane = bsp_plane(bsp, bsp->nodes.items[node].plane);
    double start = plane_distance(plane, from), end = plane_distance(plane, to);
    if ((start < 0) == (end < 0)) return trace(bsp, children[start < 0], from, to, hit);
    Vec3 middle = vec3_lerp(from, to, start / (start - end));
    return trace(bsp, children[start < 0], from, middle, hit) ||
           trace(bsp, children[end < 0], middle, to, hit);
}

int main(int argc, char **argv) {
    Arena *arena = arena_create(NULL, NULL);
    Diag *diag = diag_create(arena);
    Bsp bsp;
    bool read = argc == 2 && bsp_read(arena, argv[1], &bsp, diag);
    if (!read) puts(argc == 2 ? diag->messages.items[0].text : "usage: drop NAME.bsp");
    for (int i = 0; read && i < bsp.entities.count; i++) {
        const Entity *entity = &bsp.entities.items[i];
        Vec3 origin = entity_vector(entity, "origin"), floor;
        if (entity_has(entity, "origin") &&
            trace(&bsp, bsp.models.items[0].heads[0], origin, vec3_add(origin, vec3(0, 0, -8192)), &floor))
            printf("%s: %g\n", entity_class(entity), origin.z - floor.z);
    }
    arena_destroy(arena);
    return !read;
}
