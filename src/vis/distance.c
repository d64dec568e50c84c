/* -maxdistance: hides clusters that are far apart, as where fog would hide them anyway. Two clusters are
 * nearest at their portals, so it measures between pairs of those, and their boxes settle most pairs first.
 */
#include "steps.h"

typedef struct {
    Winding winding;
    Box box;
} BoxedPortal;

typedef struct {
    ARRAY(BoxedPortal) portals;
    Box box; /* around them */
} Rim;

typedef struct {
    const BitMatrix *pvs;
    const Rim *rims; /* by cluster */
    double limit;
} Limit;

static double fraction_of(double part, double whole) { return whole > 0 ? clamp_to(part / whole, 0, 1) : 0; }

/* Ericson, "Real-Time Collision Detection", 5.1.9. */
static double segment_gap(Vec3 a, Vec3 a_end, Vec3 b, Vec3 b_end) {
    Vec3 u = vec3_sub(a_end, a), v = vec3_sub(b_end, b), w = vec3_sub(a, b);
    double uu = vec3_dot(u, u), uv = vec3_dot(u, v), vv = vec3_dot(v, v), uw = vec3_dot(u, w),
           vw = vec3_dot(v, w);
    double s = fraction_of(uv * vw - uw * vv, uu * vv - uv * uv);
    double t = fraction_of(uv * s + vw, vv);
    s = fraction_of(uv * t - uw, uu);
    return vec3_distance(vec3_along(a, u, s), vec3_along(b, v, t));
}

static bool lies_over(Vec3 point, Winding winding, Vec3 normal) {
    for (int i = 0; i < winding.count; i++) {
        Vec3 edge = vec3_sub(winding.points[(i + 1) % winding.count], winding.points[i]);
        if (vec3_dot(vec3_cross(vec3_sub(point, winding.points[i]), edge), normal) < 0) return false;
    }
    return !vec3_is_zero(normal);
}

static bool corner_within(Winding corners, Winding face, double limit) {
    Vec3 normal = vec3_unit(winding_area_vector(face));
    for (int i = 0; i < corners.count; i++)
        if (fabs(vec3_dot(vec3_sub(corners.points[i], face.points[0]), normal)) < limit &&
            lies_over(corners.points[i], face, normal))
            return true;
    return false;
}

/* Portals never pierce each other, so they are nearest edge to edge or corner to face. */
static bool portals_within(Winding a, Winding b, double limit) {
    for (int i = 0; i < a.count; i++)
        for (int j = 0; j < b.count; j++)
            if (segment_gap(a.points[i], a.points[(i + 1) % a.count], b.points[j],
                            b.points[(j + 1) % b.count]) < limit)
                return true;
    return corner_within(a, b, limit) || corner_within(b, a, limit);
}

static bool rims_within(const Rim *a, const Rim *b, double limit) {
    if (box_gap(a->box, b->box) >= limit) return false;
    for (int i = 0; i < a->portals.count; i++)
        for (int j = 0; j < b->portals.count; j++) {
            const BoxedPortal *from = &a->portals.items[i], *to = &b->portals.items[j];
            if (box_gap(from->box, to->box) < limit && portals_within(from->winding, to->winding, limit))
                return true;
        }
    return false;
}

/* Half of the row: matrix_keep_mutual does the rest. */
static void limit_row(void *context, int row, Worker *worker) {
    (void)worker;
    const Limit *limit = context;
    for (int column = row + 1; column < limit->pvs->size; column++)
        if (matrix_has(limit->pvs, row, column) &&
            !rims_within(&limit->rims[row], &limit->rims[column], limit->limit))
            matrix_clear(limit->pvs, row, column);
}

void distance_limit(Arena *arena, Pool *pool, const BitMatrix *pvs, const PortalGraph *portals,
                    double max_distance) {
    Rim *rims = ARENA_NEW(arena, Rim, pvs->size);
    for (int i = 0; i < pvs->size; i++) rims[i].box = box_empty();
    for (int i = 0; i < portals->portals.count; i++) {
        const Portal *portal = &portals->portals.items[i];
        BoxedPortal boxed = {portal->winding, winding_box(portal->winding)};
        for (int side = 0; side < 2; side++) {
            Rim *rim = &rims[portal->clusters[side]];
            ARRAY_PUSH(arena, &rim->portals, boxed);
            rim->box = box_union(rim->box, boxed.box);
        }
    }
    Limit limit = {pvs, rims, max_distance};
    pool_for(pool, "distance limit", pvs->size, limit_row, &limit);
    matrix_keep_mutual(pool, pvs);
}
