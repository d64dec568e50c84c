/* Planes are hashed by one number that moves little when the plane does, so a search looks in the few
 * buckets that the tolerances can reach. */
#include "mapcore/plane_set.h"

#define BUCKET_WIDTH 2.0
#define SPREAD vec3(1009, 1733, 2311) /* keeps different normals at one distance apart */

static uint64_t bucket_of(double key) { return (uint64_t)(int64_t)floor(key / BUCKET_WIDTH + 0.25); }

static double key_of(Plane plane) { return plane.dist + vec3_dot(plane.normal, SPREAD); }

static Vec3 snap(Vec3 normal, int major, double epsilon) {
    Vec3 axis = vec3_axis(major, normal.at[major] > 0 ? 1 : -1);
    return vec3_near(normal, axis, epsilon) ? axis : normal;
}

static int find(const PlaneSet *set, Plane plane, Vec3 point) {
    double key = key_of(plane), least = set->dist_epsilon, reach = least;
    if (plane_axis(plane) < 0)
        reach += set->normal_epsilon * vec3_dot(vec3_splat(1), vec3_add(vec3_abs(point), SPREAD));
    int nearest = -1;
    for (uint64_t bucket = bucket_of(key - reach), end = bucket_of(key + reach) + 1; bucket != end;
         bucket++) {
        for (HashSearch search = hash_search(&set->index, bucket); hash_next(&search);) {
            Plane known = set->planes.items[search.value];
            double gap = fabs(plane_distance(known, point));
            if (gap >= least || !vec3_near(known.normal, plane.normal, set->normal_epsilon)) continue;
            least = gap;
            nearest = search.value;
        }
    }
    return nearest;
}

int plane_set_add(Arena *arena, PlaneSet *set, Vec3 normal, Vec3 point) {
    int major = vec3_major_axis(normal);
    normal = snap(normal, major, set->normal_epsilon);
    bool flipped = normal.at[major] < 0;
    /* Adding zero turns a negative zero positive. */
    normal = flipped ? vec3_negate(normal) : vec3_add(normal, vec3_splat(0));
    Plane plane = {normal, vec3_dot(normal, point) + 0};
    int id = find(set, plane, point);
    /* Where two components nearly tie, a neighbour may have been turned the other way. */
    double most_negative = min_of(normal.x, min_of(normal.y, normal.z));
    if (id < 0 && normal.at[major] + most_negative <= 2 * set->normal_epsilon) {
        id = find(set, plane_flip(plane), point);
        if (id >= 0) id ^= 1;
    }
    if (id < 0) {
        id = set->planes.count;
        ARRAY_PUSH(arena, &set->planes, plane);
        ARRAY_PUSH(arena, &set->planes, plane_flip(plane));
        hash_index_add(arena, &set->index, bucket_of(key_of(plane)), id);
    }
    return id ^ flipped;
}
