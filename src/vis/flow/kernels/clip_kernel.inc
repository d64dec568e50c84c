/* How a portal is clipped. A line that has passed a source portal and then a second one, the pass, can go on
 * only within the separating planes of the two: those through an edge of one and a point of the other that
 * have the source on one side and the pass on the other. `separators` finds them, and portal_clip cuts the
 * next portal by one. If nothing is left, that portal cannot be seen this way.
 *
 * A winding's eight points, or eight planes, fill the lanes of a vector. Include a lanes_*.h header first. */
#include "vis/flow/graph.h"
#include <float.h>

static inline Lanes3 portal_points(const PortalWinding *winding) {
    return lanes3_load(winding->at[0], winding->at[1], winding->at[2]);
}

static inline void portal_store(PortalWinding *winding, Lanes3 points) {
    lanes3_store(winding->at[0], winding->at[1], winding->at[2], points);
}

static inline Lanes3 portal_point(const PortalWinding *winding, int i) {
    return lanes3_splat(winding->at[0][i], winding->at[1][i], winding->at[2][i]);
}

static inline Lanes3 planes_normals(const PlaneLanes *planes) {
    return lanes3_load(planes->x, planes->y, planes->z);
}

static inline Lanes3 vectors_all(const Vectors *vectors) {
    return lanes3_load(vectors->x, vectors->y, vectors->z);
}

static inline Lanes3 vectors_one(const Vectors *vectors, int i) {
    return lanes3_splat(vectors->x[i], vectors->y[i], vectors->z[i]);
}

static inline Lanes3 plane_normal_lanes(FloatPlane plane) { return lanes3_splat(plane.x, plane.y, plane.z); }

static inline Lanes heights_over(Lanes3 points, FloatPlane plane) {
    return lanes_sub(lanes3_dot(points, plane_normal_lanes(plane)), lanes_splat(plane.dist));
}

static inline unsigned lanes_above(Lanes a, float limit) {
    return mask_bits(lanes_gt(a, lanes_splat(limit)));
}
static inline unsigned lanes_below(Lanes a, float limit) {
    return mask_bits(lanes_lt(a, lanes_splat(limit)));
}

/* Loops over points run to the first multiple of this at or after the count, which the padding allows:
 * a branch on the exact count is mispredicted too often. */
enum { POINT_RUN = 4 };

typedef struct {
    Lanes low, high;
} Range;

/* How far a winding reaches along eight directions. */
static inline Range portal_span(const PortalWinding *winding, Lanes3 directions) {
    Range span = {lanes_splat(FLT_MAX), lanes_splat(-FLT_MAX)};
    for (int run = 0; run < winding->count; run += POINT_RUN) {
        Lanes a = lanes3_dot(directions, portal_point(winding, run));
        Lanes b = lanes3_dot(directions, portal_point(winding, run + 1));
        Lanes c = lanes3_dot(directions, portal_point(winding, run + 2));
        Lanes d = lanes3_dot(directions, portal_point(winding, run + 3));
        span.low = lanes_min(span.low, lanes_min(lanes_min(a, b), lanes_min(c, d)));
        span.high = lanes_max(span.high, lanes_max(lanes_max(a, b), lanes_max(c, d)));
    }
    return span;
}

/* The same for frames, the rectangles round portals, as heights over planes. */
static inline Range frame_span(Lanes3 centre, Lanes3 half_u, Lanes3 half_v, Lanes3 normal, Lanes dist) {
    Lanes middle = lanes_sub(lanes3_dot(centre, normal), dist);
    Lanes reach = lanes_add(lanes_abs(lanes3_dot(half_u, normal)), lanes_abs(lanes3_dot(half_v, normal)));
    return (Range){lanes_sub(middle, reach), lanes_add(middle, reach)};
}

static inline Lanes cut_coordinate(Lanes old, IntLanes from, IntLanes to, Lanes fraction) {
    Lanes start = lanes_permute(old, from);
    return lanes_mul_add(lanes_sub(lanes_permute(old, to), start), fraction, start);
}

/* Keeps what is behind `plane`. A winding with no point further than `epsilon` behind it becomes empty. */
static inline void portal_clip(PortalWinding *winding, FloatPlane plane, const Shuffles *shuffles,
                               float epsilon) {
    Lanes3 points = portal_points(winding);
    Lanes depth = lanes_neg(heights_over(points, plane));
    unsigned all = (1u << winding->count) - 1;
    unsigned kept = lanes_above(depth, epsilon) & all;
    unsigned untouched = (unsigned)(kept != 0) & (unsigned)(lanes_below(depth, -epsilon) == 0);
    const Shuffle *cut = &shuffles->cuts[(all + 1) | kept | (all & -untouched)];

    IntLanes from = ints_load(cut->points), to = ints_shift_right(from, SHUFFLE_TOWARD_SHIFT);
    Lanes start = lanes_permute(depth, from);
    Lanes drop = lanes_max(lanes_sub(start, lanes_permute(depth, to)), lanes_splat(1e-10f));
    Lanes fraction = lanes_min(lanes_div(start, drop), lanes_splat(1));
    portal_store(winding, (Lanes3){cut_coordinate(points.x, from, to, fraction),
                                   cut_coordinate(points.y, from, to, fraction),
                                   cut_coordinate(points.z, from, to, fraction)});
    winding->count = shuffle_count(cut);
}

static inline Lanes lanes_of_next(Lanes a) { return lanes_permute(a, ints_add(ints_index(), ints_splat(1))); }

static inline Lanes3 portal_edges(Lanes3 points) {
    return lanes3_sub((Lanes3){lanes_of_next(points.x), lanes_of_next(points.y), lanes_of_next(points.z)},
                      points);
}

/* A separator steeper than this is all but the winding's own plane, and bounds nothing. */
#define STEEPEST_SEPARATOR 1e3f
/* The direction of a shorter edge is mostly rounding error. */
#define SHORTEST_EDGE_SQUARED 0.01f
/* A plane that touches two points of the other winding, to this precision, is also one of its separators. */
#define TWIN_ANGLE 2e-5f

/* For each edge of `own`, the plane through it that has `own` on one side and just has all of `other` on
 * the other side. `toward` is the plane of `own`, facing `other`. With `side` 1, `own` is the source and
 * the planes keep `other`; with -1 it is the pass, which they keep. Returns a bit per usable plane.
 *
 * Such a plane is `inward = slope * height`, where inward is measured from the edge into `own` and height
 * from `own` toward `other`; the slope is the greatest among the points of `other`. */
static inline unsigned separators(PlaneLanes *planes, const PortalWinding *own, FloatPlane toward,
                                  const PortalWinding *other, float side, float epsilon) {
    Lanes3 points = portal_points(own), edges = portal_edges(points), up = plane_normal_lanes(toward);
    Lanes length_squared = lanes3_dot(edges, edges);
    Lanes length = lanes_sqrt(lanes_max(length_squared, lanes_splat(SHORTEST_EDGE_SQUARED)));
    Lanes3 inward = lanes3_scale(lanes3_cross(up, edges), lanes_div(lanes_splat(own->turn * side), length));
    Lanes edge_dist = lanes3_dot(inward, points);

    /* A point in the plane of `own` voids the edges that it is clearly inside, and is nothing to the rest. */
    float slack[LANE_COUNT], per_height[LANE_COUNT];
    Lanes height = heights_over(portal_points(other), toward);
    Mask level = lanes_lt(height, lanes_splat(epsilon));
    Mask padding = ints_lt(ints_splat((uint32_t)other->count - 1), ints_index());
    lanes_store(slack, lanes_select(padding, lanes_splat(1e30f), lanes_keep(level, lanes_splat(epsilon))));
    lanes_store(per_height, lanes_div(lanes_splat(1), lanes_select(level, lanes_splat(1e-6f), height)));

    Lanes slope = lanes_splat(-STEEPEST_SEPARATOR), runner_up = lanes_splat(-FLT_MAX);
    for (int run = 0; run < other->count; run += POINT_RUN)
        for (int i = 0; i < POINT_RUN; i++) {
            Lanes inside = lanes_sub(lanes3_dot(inward, portal_point(other, run + i)),
                                     lanes_add(edge_dist, lanes_splat(slack[run + i])));
            Lanes own_slope = lanes_mul(inside, lanes_splat(per_height[run + i]));
            runner_up = lanes_max(runner_up, lanes_min(slope, own_slope));
            slope = lanes_max(slope, own_slope);
        }

    Lanes scale = lanes_div(lanes_splat(side), lanes_sqrt(lanes_mul_add(slope, slope, lanes_splat(1))));
    lanes3_store(planes->x, planes->y, planes->z,
                 lanes3_scale(lanes3_sub(inward, lanes3_scale(up, slope)), scale));
    lanes_store(planes->dist,
                lanes_mul(lanes_sub(edge_dist, lanes_mul(slope, lanes_splat(toward.dist))), scale));
    unsigned twins = side > 0 ? lanes_below(lanes_mul(lanes_sub(slope, runner_up), scale), TWIN_ANGLE) : 0;
    return lanes_above(length_squared, SHORTEST_EDGE_SQUARED) & lanes_below(slope, STEEPEST_SEPARATOR) &
           ~twins;
}

/* The portals of a block, as bits, by how a source lies to them. */
typedef struct {
    unsigned ahead;     /* lines from the source can pass it */
    unsigned straddled; /* but not from all of the source */
    unsigned parallel;  /* it sides as the source does */
} Facing;

static inline Facing portals_facing(const PortalBlock *block, const PortalWinding *source,
                                    FloatPlane source_plane, float epsilon) {
    Lanes3 normals = planes_normals(&block->planes);
    Lanes dist = lanes_load(block->planes.dist);
    Range span = portal_span(source, normals);
    unsigned behind = lanes_below(lanes_sub(span.low, dist), -epsilon);
    unsigned before = lanes_above(lanes_sub(span.high, dist), epsilon);
    unsigned parallel = lanes_above(lanes3_dot(normals, plane_normal_lanes(source_plane)), 0.99f);
    /* A parallel portal in the source's own plane is the far side of a cluster thinner than epsilon. */
    return (Facing){(behind | (parallel & ~before)) & block->used, behind & before, parallel};
}
