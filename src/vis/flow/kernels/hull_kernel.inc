/* Convex hulls of windings in one plane, in flat coordinates. */
#include "vis/flow/graph.h"

/* Each edge of a winding as a line. A point is `a * u + b * v - c` outside it, in units of its length. */
typedef struct {
    Lanes a, b, c, length;
} EdgeLines;

static inline EdgeLines edge_lines(const PortalWinding *winding) {
    Lanes u = lanes_load(winding->at[winding->u]), v = lanes_load(winding->at[winding->v]);
    Lanes a = lanes_sub(lanes_of_next(v), v), b = lanes_sub(u, lanes_of_next(u));
    return (EdgeLines){a, b, lanes_mul_add(a, u, lanes_mul(b, v)), lanes_max(lanes_abs(a), lanes_abs(b))};
}

static inline Lanes outside_by(Lanes a, Lanes b, Lanes c, Lanes u, Lanes v) {
    return lanes_sub(lanes_mul_add(a, u, lanes_mul(b, v)), c);
}

/* A bit for each point of `inner` that is more than `margin` outside an edge of `outer`. */
static inline unsigned points_outside(const PortalWinding *outer, const PortalWinding *inner, float margin) {
    float a[LANE_COUNT], b[LANE_COUNT], c[LANE_COUNT];
    EdgeLines lines = edge_lines(outer);
    lanes_store(a, lines.a);
    lanes_store(b, lines.b);
    lanes_store(c, lanes_mul_add(lines.length, lanes_splat(margin), lines.c));
    Lanes u = lanes_load(inner->at[outer->u]), v = lanes_load(inner->at[outer->v]), max = lanes_zero();
    for (int run = 0; run < outer->count; run += POINT_RUN) {
#define OUTSIDE(i)                                                                                           \
    outside_by(lanes_splat(a[run + (i)]), lanes_splat(b[run + (i)]), lanes_splat(c[run + (i)]), u, v)
        max = lanes_max(max, lanes_max(lanes_max(OUTSIDE(0), OUTSIDE(1)), lanes_max(OUTSIDE(2), OUTSIDE(3))));
#undef OUTSIDE
    }
    return lanes_above(max, 0) & ((1U << inner->count) - 1);
}

/* Replaces the edges that a point of `other` is outside, or in line with, by two that meet at it.
 * False, with `hull` emptied, if that makes too many or those edges do not follow each other. */
static inline bool hull_add_point(PortalWinding *hull, const PortalWinding *other, int point,
                                  const FlowGraph *graph) {
    EdgeLines lines = edge_lines(hull);
    Lanes outside = outside_by(lines.a, lines.b, lines.c, lanes_splat(other->at[hull->u][point]),
                               lanes_splat(other->at[hull->v][point]));
    Lanes margin = lanes_mul(lines.length, lanes_splat(graph->epsilon));
    if (!mask_any(lanes_gt(outside, margin))) return true;

    unsigned lost_edges = mask_bits(lanes_gt(outside, lanes_neg(margin)));
    const Shuffle *addition = &graph->shuffles.additions[1U << hull->count | lost_edges];
    IntLanes from = ints_load(addition->points), flag = ints_splat(SHUFFLE_NEW_POINT);
    Mask is_new = ints_eq(ints_and(from, flag), flag);
    Lanes3 old = portal_points(hull), added = portal_point(other, point);
    portal_store(hull, (Lanes3){lanes_select(is_new, added.x, lanes_permute(old.x, from)),
                                lanes_select(is_new, added.y, lanes_permute(old.y, from)),
                                lanes_select(is_new, added.z, lanes_permute(old.z, from))});
    hull->count = shuffle_count(addition);
    return hull->count != 0;
}

/* False if the hull does not fit a winding. The direction of a very short edge is mostly rounding error and
 * can lead the steps astray, so the result is checked against both windings. */
static bool portal_hull(PortalWinding *hull, const PortalWinding *a, const PortalWinding *b,
                        const FlowGraph *graph) {
    *hull = *a;
    unsigned outside = points_outside(a, b, graph->epsilon);
    if (!outside) return true;
    for (; outside; outside &= outside - 1)
        if (!hull_add_point(hull, b, lowest_lane(outside), graph)) return false;
    return !(points_outside(hull, a, 2 * graph->epsilon) | points_outside(hull, b, 2 * graph->epsilon));
}
