/* A move is cut 1/32 before each plane that it crosses, and the far side is then asked about that point.
 * So the plane reported depends on the tree, not only on the solid's shape. */
#include "player.h"

#define MARGIN (1.0 / 32)

static Contents contents_below(const Bsp *bsp, int node, Vec3 point) {
    while (node >= 0) {
        const BspClipnode *at = &bsp->clipnodes.items[node];
        node = at->children[plane_distance(bsp_plane(bsp, at->plane), point) < 0];
    }
    return (Contents)node;
}

static Stop move_below(const Bsp *bsp, int node, Vec3 from, Vec3 to) {
    if (node < 0) return (Stop){.end = to};
    const BspClipnode *at = &bsp->clipnodes.items[node];
    Plane plane = bsp_plane(bsp, at->plane);
    double start = plane_distance(plane, from), end = plane_distance(plane, to);
    bool behind = start < 0;
    if (behind == (end < 0)) return move_below(bsp, at->children[behind], from, to);
    Vec3 cut = vec3_lerp(from, to, clamp_to((start + (behind ? MARGIN : -MARGIN)) / (start - end), 0, 1));
    Stop near = move_below(bsp, at->children[behind], from, cut);
    if (near.hit) return near;
    if (contents_below(bsp, at->children[!behind], cut) != CONTENTS_SOLID)
        return move_below(bsp, at->children[!behind], cut, to);
    return (Stop){true, cut, behind ? vec3_negate(plane.normal) : plane.normal};
}

Stop player_move(const Bsp *bsp, int model, int hull, Vec3 from, Vec3 to) {
    return move_below(bsp, bsp->models.items[model].heads[hull], from, to);
}
