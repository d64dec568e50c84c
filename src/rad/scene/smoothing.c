/* A pillar of flat faces looks round if it is lit as though it were. So where faces meet at a shallow
 * angle, their corners get a normal that is a mean of the faces round them, and a sample's normal is
 * blended from the corners' (Phong, "Illumination for Computer Generated Pictures", 1975). GoldSrc's and
 * Quake's compilers blend differently, and maps were made to look right by theirs, so both ways are here. */
#include "smoothing.h"
#include "core/base/exact_math.h"

#define COPLANAR_COSINE 0.99999
#define COSINE_SLACK 1e-5 /* a limit of 45 degrees takes in faces at 45 degrees */

enum { MAX_ROUND_A_VERTEX = 64 };

typedef struct {
    Scene *scene;
    Smoothing smoothing;
    CornerIndex corners;
} Smoother;

static int corner_after(const Surface *surface, int corner) {
    return corner + 1 == surface->edge_count ? 0 : corner + 1;
}
static int corner_before(const Surface *surface, int corner) {
    return (corner ? corner : surface->edge_count) - 1;
}

static double cosine_limit(const Surface *a, const Surface *b) {
    const Material *own = &a->material, *other = &b->material;
    bool concave = plane_distance(a->plane, b->centre) > 0.1;
    double limit = concave ? max_of(own->concave_cosine, other->concave_cosine)
                           : max_of(own->smooth_cosine, other->smooth_cosine);
    if (own->smooth_group != other->smooth_group) return 2;
    return (a->texture == b->texture ? limit : max_of(limit, own->other_texture_cosine)) - COSINE_SLACK;
}

static bool join_smoothly(const Surface *a, const Surface *b) {
    double cosine = vec3_dot(a->plane.normal, b->plane.normal);
    return a->material.join_class == b->material.join_class &&
           (cosine > COPLANAR_COSINE || cosine >= cosine_limit(a, b));
}

/* Where more than two faces meet at an edge, as at a shore, the neighbour is the one most like this face. */
static void find_neighbours(void *context, int index, Worker *worker) {
    (void)worker;
    const Smoother *smoother = context;
    Surface *surfaces = smoother->scene->surfaces, *surface = &surfaces[index];
    for (int i = 0; surface->lit && i < surface->edge_count; i++) {
        Edge *edge = &surface->edges[i];
        int end = surface->edges[corner_after(surface, i)].vertex;
        double best = -0.999;
        for (int use = smoother->corners.first_use[end]; use < smoother->corners.first_use[end + 1]; use++) {
            const Surface *other = &surfaces[smoother->corners.uses[use].surface];
            if (other == surface || !other->lit || other->model != surface->model) continue;
            if (other->edges[corner_after(other, smoother->corners.uses[use].corner)].vertex != edge->vertex)
                continue;
            double cosine = vec3_dot(surface->plane.normal, other->plane.normal);
            if (cosine <= best) continue;
            best = cosine;
            edge->across = smoother->corners.uses[use].surface;
        }
        edge->smooth = edge->across != NO_SURFACE && join_smoothly(surface, &surfaces[edge->across]);
    }
}

static double corner_angle(const Surface *surface, int corner) {
    Vec3 at = surface->edges[corner].start;
    Vec3 back = vec3_sub(surface->edges[corner_before(surface, corner)].start, at),
         on = vec3_sub(edge_end(surface, corner), at);
    return exact_atan2(vec3_length(vec3_cross(back, on)), vec3_dot(back, on));
}

typedef struct {
    CornerUse corners[MAX_ROUND_A_VERTEX];
    int count;
} Wheel;

/* Weighted by the angles of the corners, and by the faces' areas too if `by_area`. */
static Vec3 wheel_normal(const Surface *surfaces, const Wheel *wheel, bool by_area) {
    Vec3 first = surfaces[wheel->corners[0].surface].plane.normal, sum = vec3_splat(0);
    int flat = 1;
    while (flat < wheel->count &&
           vec3_dot(first, surfaces[wheel->corners[flat].surface].plane.normal) > COPLANAR_COSINE)
        flat++;
    if (flat == wheel->count) return first;
    for (int i = 0; i < wheel->count; i++) {
        const Surface *surface = &surfaces[wheel->corners[i].surface];
        sum = vec3_along(sum, surface->plane.normal,
                         corner_angle(surface, wheel->corners[i].corner) * (by_area ? surface->area : 1));
    }
    return vec3_is_zero(sum) ? first : vec3_unit(sum);
}

static Vec3 shared_vertex_normal(const Smoother *smoother, int index, int corner) {
    const Surface *surfaces = smoother->scene->surfaces, *surface = &surfaces[index];
    int vertex = surface->edges[corner].vertex;
    Wheel wheel;
    wheel.corners[0] = (CornerUse){index, corner};
    wheel.count = 1;
    for (int use = smoother->corners.first_use[vertex];
         use < smoother->corners.first_use[vertex + 1] && wheel.count < MAX_ROUND_A_VERTEX; use++) {
        const Surface *other = &surfaces[smoother->corners.uses[use].surface];
        if (other != surface && other->lit && other->model == surface->model &&
            vec3_dot(surface->plane.normal, other->plane.normal) >= cosine_limit(surface, other))
            wheel.corners[wheel.count++] = smoother->corners.uses[use];
    }
    return wheel_normal(surfaces, &wheel, true);
}

static int corner_at(const Surface *surface, int vertex) {
    int corner = 0;
    while (corner + 1 < surface->edge_count && surface->edges[corner].vertex != vertex) corner++;
    return corner;
}

static bool wheel_holds(const Wheel *wheel, int surface) {
    for (int i = 0; i < wheel->count; i++)
        if (wheel->corners[i].surface == surface) return true;
    return false;
}

/* The wheel starts with the two faces of an edge; this adds those that follow face `from` round the vertex.
 */
static void extend_wheel(const Surface *surfaces, Wheel *wheel, int from, bool forward, Vec3 edge_normal) {
    const Surface *first = &surfaces[wheel->corners[0].surface],
                  *second = &surfaces[wheel->corners[1].surface];
    for (CornerUse at = wheel->corners[from]; wheel->count < MAX_ROUND_A_VERTEX;
         wheel->corners[wheel->count++] = at) {
        const Surface *surface = &surfaces[at.surface];
        int next = surface->edges[forward ? at.corner : corner_before(surface, at.corner)].across;
        if (next == NO_SURFACE || wheel_holds(wheel, next)) return;
        Vec3 normal = surfaces[next].plane.normal;
        double limit = min_of(cosine_limit(surface, &surfaces[next]), COPLANAR_COSINE);
        if (vec3_dot(normal, edge_normal) < limit && !join_smoothly(surface, &surfaces[next])) return;
        if (vec3_dot(normal, edge_normal) <
            min_of(surface->material.smooth_cosine, COPLANAR_COSINE) - COSINE_SLACK)
            return;
        if (vec3_dot(normal, first->plane.normal) < 1e-4 || vec3_dot(normal, second->plane.normal) < 1e-4)
            return;
        at = (CornerUse){next, corner_at(&surfaces[next], surface->edges[at.corner].vertex)};
    }
}

/* At the start of a smooth edge of surface `leaving`, which is the end of the same edge of `arriving`. */
static Vec3 edge_end_normal(const Surface *surfaces, int leaving, int arriving, int vertex,
                            Vec3 edge_normal) {
    Wheel wheel;
    wheel.corners[0] = (CornerUse){leaving, corner_at(&surfaces[leaving], vertex)};
    wheel.corners[1] = (CornerUse){arriving, corner_at(&surfaces[arriving], vertex)};
    wheel.count = 2;
    extend_wheel(surfaces, &wheel, 0, false, edge_normal);
    extend_wheel(surfaces, &wheel, 1, true, edge_normal);
    return wheel_normal(surfaces, &wheel, false);
}

static void normals_by_edges(const Surface *surfaces, int index, EdgeNormals *normals) {
    const Surface *surface = &surfaces[index];
    Vec3 flat = surface->plane.normal;
    for (int i = 0; i < surface->edge_count; i++) {
        const Edge *edge = &surface->edges[i];
        normals[i] = (EdgeNormals){flat, flat, flat};
        if (!edge->smooth) continue;
        Vec3 middle = normals[i].middle = vec3_unit(vec3_add(flat, surfaces[edge->across].plane.normal));
        normals[i].start = edge_end_normal(surfaces, index, edge->across, edge->vertex, middle);
        normals[i].end = edge_end_normal(surfaces, edge->across, index,
                                         surface->edges[corner_after(surface, i)].vertex, middle);
    }
    for (int i = 0; i < surface->edge_count; i++) {
        int before = corner_before(surface, i), after = corner_after(surface, i);
        if (surface->edges[i].smooth) continue;
        if (surface->edges[before].smooth) normals[i].start = normals[before].end;
        if (surface->edges[after].smooth) normals[i].end = normals[after].start;
    }
}

static void find_normals(void *context, int index, Worker *worker) {
    const Smoother *smoother = context;
    Surface *surface = &smoother->scene->surfaces[index];
    if (!surface->lit || surface->material.smooth_cosine > 1) return;
    EdgeNormals *normals = ARENA_RAW(worker->scratch, EdgeNormals, surface->edge_count);
    if (smoother->smoothing == SMOOTH_BY_EDGES) {
        normals_by_edges(smoother->scene->surfaces, index, normals);
    } else {
        for (int i = 0; i < surface->edge_count; i++) {
            Vec3 normal = shared_vertex_normal(smoother, index, i);
            normals[i] = (EdgeNormals){normal, normal, normal};
        }
    }
    double min = 1;
    for (int i = 0; i < surface->edge_count; i++) {
        min = min_of(min, vec3_dot(normals[i].start, surface->plane.normal));
        min = min_of(min, min_of(vec3_dot(normals[i].middle, surface->plane.normal),
                                 vec3_dot(normals[i].end, surface->plane.normal)));
    }
    if (min < COPLANAR_COSINE)
        surface->normals = ARENA_COPY(worker->keep, EdgeNormals, normals, surface->edge_count);
}

void smooth_surfaces(Scene *scene, Smoothing smoothing) {
    Smoother smoother = {scene, smoothing, scene->corners};
    scene_for_surfaces(scene, NULL, find_neighbours, &smoother);
    scene_for_surfaces(scene, NULL, find_normals, &smoother);
    arena_destroy(scene->corners.arena);
    scene->corners = (CornerIndex){0};
}

/* The weights of the ends of a and b that give `offset`, in the plane with this normal. False if they are in
 * line. */
static bool resolve(Vec3 offset, Vec3 a, Vec3 b, Vec3 normal, double weights[2]) {
    double whole = vec3_dot(vec3_cross(a, b), normal);
    if (fabs(whole) < 1e-3) return false;
    Vec3 side = vec3_scale(vec3_cross(normal, offset), 1 / whole);
    weights[0] = vec3_dot(side, b);
    weights[1] = -vec3_dot(side, a);
    return true;
}

static Vec3 blend(Vec3 apex, Vec3 a, Vec3 b, const double weights[2]) {
    return vec3_along(vec3_along(apex, vec3_sub(a, apex), weights[0]), vec3_sub(b, apex), weights[1]);
}

static Vec3 normal_in_centre_fan(const Surface *surface, Vec3 point) {
    Vec3 flat = surface->plane.normal, offset = vec3_sub(point, surface->centre);
    for (int i = 0; i < surface->edge_count; i++) {
        Vec3 a = vec3_sub(surface->edges[i].start, surface->centre),
             b = vec3_sub(edge_end(surface, i), surface->centre);
        double w[2];
        if (!resolve(offset, a, b, flat, w) || w[0] < -1e-6 || w[1] < -1e-6) continue;
        const EdgeNormals *normals = &surface->normals[i];
        const double in_half[2] = {fabs(w[0] - w[1]), 2 * min_of(w[0], w[1])};
        return vec3_unit(blend(flat, w[0] > w[1] ? normals->start : normals->end, normals->middle, in_half));
    }
    return flat;
}

static Vec3 normal_in_corner_fan(const Surface *surface, Vec3 point) {
    Vec3 apex = surface->edges[0].start, normal = surface->plane.normal;
    double best = -INFINITY;
    for (int i = 2; i < surface->edge_count && best < 0; i++) {
        double w[2];
        if (!resolve(vec3_sub(point, apex), vec3_sub(surface->edges[i - 1].start, apex),
                     vec3_sub(surface->edges[i].start, apex), surface->plane.normal, w))
            continue;
        double inside = min_of(min_of(w[0], w[1]), 1 - w[0] - w[1]);
        if (inside <= best) continue;
        best = inside;
        normal =
            blend(surface->normals[0].start, surface->normals[i - 1].start, surface->normals[i].start, w);
    }
    return normal;
}

Vec3 surface_normal_at(const Surface *surface, Vec3 point, Smoothing smoothing) {
    if (!surface->normals) return surface->plane.normal;
    return smoothing == SMOOTH_BY_EDGES ? normal_in_centre_fan(surface, point)
                                        : normal_in_corner_fan(surface, point);
}
