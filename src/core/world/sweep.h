/* Moving a point through hulls as the engines do, in single precision. */
#pragma once
#include "hull.h"

/* Where sweeps list the nodes that they pass, in order. */
typedef struct {
    Arena *arena;
    IntArray nodes;
} SweepPath;

/* The point 1/32 before one plane may lie behind another. The move then retreats in steps of this share. */
#define SERVER_RETREAT 0.1
#define PLAYER_RETREAT 0.05 /* in GoldSrc */

/* hull_trace, which also lists its nodes if `path` is not null. */
Sweep sweep_hull(Hull hull, Vec3 from, Vec3 to, SweepPath *path);

typedef struct {
    int model;
    Vec3 origin;
} Obstacle;

/* The world, and the brush entities that block players, where the map puts them. */
typedef struct {
    const Bsp *bsp;
    ARRAY(Obstacle) obstacles;
    double retreat;
} Level;

/* With the server's retreat. */
Level level_of(Arena *arena, const Bsp *bsp);
/* The earliest hit among the obstacles. `path` gets the nodes of the model that is hit, or else the world's.
 */
Sweep sweep_level(const Level *level, int hull, Vec3 from, Vec3 to, SweepPath *path);

static inline Vec3 vec3_in_floats(Vec3 v) { return vec3((float)v.x, (float)v.y, (float)v.z); }
