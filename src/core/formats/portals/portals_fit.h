/* How a portal graph lies in a map's tree. */
#pragma once
#include "mapcore/pool.h"
#include "mapcore/portals.h"

/* The first portal that has an open leaf of another cluster on one of its sides, or -1. */
int portals_find_misfit(Arena *arena, Pool *pool, const PortalGraph *graph, const Bsp *bsp);

/* Sets `leaf_clusters` from where the portals lie, for files that do not give it. Leaves of a cluster
 * without portals may join the one beside them, which can only add to what is seen, or make a new one. */
void portals_place_leaves(Arena *arena, PortalGraph *graph, const Bsp *bsp);
