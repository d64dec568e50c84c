/* The rough answer: a side sees every cluster that can be reached through portals that lie partly in front of
 * it and that it lies partly behind. Lines need not be straight, so too much is seen. */
#include "kernels.h"

static inline unsigned portals_in_view(const PortalBlock *block, const CoplanarPortals *side, float epsilon) {
    Facing facing = portals_facing(block, &side->winding, side->plane, epsilon);
    Range span =
        frame_span(vectors_all(&block->centre), vectors_all(&block->half_u), vectors_all(&block->half_v),
                   plane_normal_lanes(side->plane), lanes_splat(side->plane.dist));
    return facing.ahead & (lanes_above(span.high, epsilon) | facing.parallel);
}

/* Lists the cluster behind a portal unless it is listed; returns the new count. */
static inline int reach(const MightSee *flood, int count, int portal) {
    int cluster = directed_target(flood->graph, portal), is_new = !flood->reached[cluster];
    flood->clusters[count] = cluster;
    flood->reached[cluster] = true;
    return count + is_new;
}

static void flood_from_side(const MightSee *flood, const CoplanarPortals *side) {
    const FlowGraph *graph = flood->graph;
    int count = 0;
    for (int i = 0; i < side->portal_count; i++) count = reach(flood, count, side->portals[i]);
    for (int i = 0; i < count; i++) {
        int cluster = flood->clusters[i];
        for (int index = graph->first_block[cluster]; index < graph->first_block[cluster + 1]; index++) {
            const PortalBlock *block = &graph->blocks[index];
            for (unsigned portals = portals_in_view(block, side, graph->epsilon); portals;
                 portals &= portals - 1)
                count = reach(flood, count, block->portals[lowest_lane(portals)]);
        }
    }
    for (int i = 0; i < count; i++) {
        matrix_set(flood->pvs, side->cluster, flood->clusters[i]);
        flood->reached[flood->clusters[i]] = false;
    }
}
