/* Where a map is seen from, and what an engine draws there. */
#pragma once
#include "mapcore/bsp.h"

typedef struct {
    Vec3 origin, angles; /* pitch (down), yaw and roll, in degrees */
} Viewpoint;
typedef ARRAY(Viewpoint) Viewpoints;

/* From "angles", or else "angle". */
Vec3 entity_angles(const Entity *entity);
/* Those of a single player come first. */
Viewpoints player_starts(Arena *arena, const Entities *entities);

typedef struct {
    int leaves, faces; /* of the world, in any direction */
} Sight;

Sight sight_from_leaf(Arena *scratch, const Bsp *bsp, int leaf);
