/* What follows the flow, in the order that vis_run calls it. */
#pragma once
#include "matrix.h"
#include "vis.h"

static inline double box_gap(Box a, Box b) {
    return vec3_length(vec3_max(vec3_max(vec3_sub(a.min, b.max), vec3_sub(b.min, a.max)), vec3_splat(0)));
}

/* Hides the clusters whose nearest portals are `max_distance` or more apart. */
void distance_limit(Arena *arena, Pool *pool, const BitMatrix *seen, const PortalGraph *portals,
                    double max_distance);

/* Adds what info_overview_point and info_portal ask for. */
void overrides_apply(Arena *arena, const BitMatrix *seen, const Bsp *bsp, const PortalGraph *portals,
                     Diag *diag);

/* Sets the ambient levels of the world's leaves. */
bool ambient_store(Arena *arena, Pool *pool, Bsp *bsp, const BitMatrix *seen, const PortalGraph *portals,
                   const VisOptions *options, Diag *diag);

/* For a target that has visibility by cluster: sets the lump and the leaves' clusters. */
bool cluster_rows_store(Arena *arena, Bsp *bsp, const BitMatrix *seen, const PortalGraph *portals,
                        Diag *diag);

/* Sets the visibility lump and the leaves' offsets into it. */
bool rows_store(Arena *arena, Pool *pool, Bsp *bsp, const BitMatrix *seen, const PortalGraph *portals,
                Diag *diag);
