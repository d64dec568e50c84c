/* Trees with their portals, carved from a box without any stage, for tests of visibility. */
#pragma once
#include "mapcore/portals.h"
#include "test.h"

enum { TILE_SIZE = 64 };

typedef struct {
    Bsp bsp; /* can be written, but its faces are not where its leaves are */
    PortalGraph portals;
    Box box;
} World;

/* A cube for each character of `plan`, whose rows are equally long and each end in a newline. `#` is solid
 * and `:` is a cluster of two leaves; any other is one open leaf. */
World world_from_plan(Arena *arena, BspFormatId format, const char *plan);
/* The centre of the first tile of `plan` that is `letter`. */
Vec3 plan_point(const char *plan, char letter);

typedef struct {
    Box box;
    int depth;
    double solid_share, slanted_share, detail_share; /* of the leaves, the planes and the clusters */
    double grid;                                     /* where upright planes may lie; 0 for anywhere */
} WorldRecipe;

World world_at_random(Test *t, WorldRecipe recipe);
Vec3 random_point_in(Test *t, Box box);

/* By the visibility lump. Solid space neither sees nor is seen. */
bool world_sees(Arena *arena, const Bsp *bsp, Vec3 from, Vec3 to);
