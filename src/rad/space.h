/* What the map's own trees say about a small part of it: where it is solid, and what can be seen from there.
 */
#pragma once
#include "scene.h"

typedef struct {
    Plane plane;
    int children[2];
} NearbyNode;

/* The trees of the world and the solid models, cut down to the planes that matter inside one box. */
typedef struct {
    ARRAY(NearbyNode) nodes;
    IntArray roots;  /* none if the whole box is open */
    IntArray leaves; /* the world's open leaves that touch the box */
} Nearby;

Nearby nearby_space(Arena *arena, const Scene *scene, Box box);

/* Whether a point is at least `margin` from solid and sky. The box must hold it with that margin. */
bool nearby_is_clear(const Nearby *nearby, Vec3 point, double margin);

typedef struct {
    int at;       /* the leaves from 8 * at + 1 on */
    uint8_t bits; /* not 0 */
} ViewByte;

/* The leaves that may be visible from somewhere: the bytes of a row of the visibility data that are not 0. */
typedef struct {
    bool sees_everything;
    const ViewByte *bytes;
    int count;
} View;

View view_from(Arena *arena, const Scene *scene, const Nearby *nearby);
bool view_holds(const View *view, int leaf);

/* The leaf that a view must hold for light from `point` to matter, or 0 if it may matter to any. */
int leaf_of_light(const Scene *scene, Vec3 point);

/* Whether the map was compiled so that nothing is visible through the surface of a liquid. */
bool liquids_block_sight(const Scene *scene);
