#include "flow.h"
#include "steps.h"

static FlowMode flow_mode(const VisOptions *options) {
    if (options->fast) return FLOW_FAST;
    if (options->full) return FLOW_FULL;
    return options->level < VIS_TOP_LEVEL ? FLOW_LOOSE : FLOW_NORMAL;
}

bool vis_compute(Arena *arena, Pool *pool, Bsp *bsp, const PortalGraph *portals, const VisOptions *options,
                 Diag *diag) {
    diag_info(diag, "%d leaves in %d clusters, %d portals", portals->leaf_clusters.count,
              portals->cluster_count, portals->portals.count);
    BitMatrix seen = flow_visibility(arena, pool, bsp, portals, flow_mode(options), options->simd);
    if (options->max_distance > 0) distance_limit(arena, pool, &seen, portals, options->max_distance);
    overrides_apply(arena, &seen, bsp, portals, diag);
    return ambient_store(arena, bsp, &seen, portals, options, diag) &&
           rows_store(arena, pool, bsp, &seen, portals, diag);
}
