/* Which faces join smoothly, and the normals that make them look curved. */
#pragma once
#include "scene.h"

typedef enum {
    /* Each end of a smooth edge has a normal, from the faces round that vertex; so has its middle. Inside,
     * the face is a fan about its centre, where it is flat. */
    SMOOTH_BY_EDGES,
    /* Each corner has a normal, from the faces that share its vertex. Inside, the face is a fan from the
     * first corner, and the blend is not brought back to unit length. */
    SMOOTH_BY_VERTICES,
} Smoothing;

/* Sets every edge's `across` and `smooth`, and the `normals` of the surfaces that need them. */
void smooth_surfaces(Scene *scene, Smoothing smoothing);

/* The shading normal at a point of the surface. */
Vec3 surface_normal_at(const Surface *surface, Vec3 point, Smoothing smoothing);
