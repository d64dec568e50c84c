#include "mapcore/winding.h"

Winding winding_from_plane(Arena *arena, Plane plane, Box box) {
    int axis = vec3_major_axis(plane.normal), u = (axis + 1) % 3, v = (axis + 2) % 3;
    if (plane.normal.at[axis] < 0) {
        v = u;
        u = (axis + 2) % 3;
    }
    Vec3 *points = ARENA_RAW(arena, Vec3, 4);
    for (int i = 0; i < 4; i++) {
        Vec3 point = vec3_splat(0);
        point.at[u] = i < 2 ? box.min.at[u] : box.max.at[u];
        point.at[v] = i == 1 || i == 2 ? box.max.at[v] : box.min.at[v];
        point.at[axis] = (plane.dist - vec3_dot(plane.normal, point)) / plane.normal.at[axis];
        points[i] = point;
    }
    return (Winding){points, 4};
}

Winding winding_copy(Arena *arena, Winding winding) {
    return (Winding){ARENA_COPY(arena, Vec3, winding.points, winding.count), winding.count};
}

Winding winding_reverse(Arena *arena, Winding winding) {
    Vec3 *points = ARENA_RAW(arena, Vec3, winding.count);
    for (int i = 0; i < winding.count; i++) points[i] = winding.points[winding.count - 1 - i];
    return (Winding){points, winding.count};
}

Side winding_side(Winding winding, Plane plane, double epsilon) {
    double least = 0, most = 0;
    for (int i = 0; i < winding.count; i++) {
        double distance = plane_distance(plane, winding.points[i]);
        least = min_of(least, distance);
        most = max_of(most, distance);
    }
    return (Side)(side_of_distance(least, epsilon) | side_of_distance(most, epsilon));
}

static bool comes_first(Vec3 a, Vec3 b) {
    if (a.x != b.x) return a.x < b.x;
    return a.y != b.y ? a.y < b.y : a.z < b.z;
}

static Vec3 crossing(Vec3 a, double a_distance, Vec3 b, double b_distance, Plane plane) {
    Vec3 point = comes_first(a, b) ? vec3_lerp(a, b, a_distance / (a_distance - b_distance))
                                   : vec3_lerp(b, a, b_distance / (b_distance - a_distance));
    int axis = plane_axis(plane);
    if (axis >= 0) point.at[axis] = plane.dist * plane.normal.at[axis];
    return point;
}

/* A winding that rounding has made slightly concave may cross the plane many times. */
static int count_crossings(Winding winding, Plane plane, double epsilon, int counts[3]) {
    Side previous = side_of_distance(plane_distance(plane, winding.points[winding.count - 1]), epsilon);
    int crossings = 0;
    for (int i = 0; i < winding.count; i++) {
        Side side = side_of_distance(plane_distance(plane, winding.points[i]), epsilon);
        counts[side]++;
        crossings += (side | previous) == SIDE_BOTH;
        previous = side;
    }
    return crossings;
}

/* `front` may be null. */
static void cut(Winding winding, Plane plane, double epsilon, Vec3 *front, Vec3 *back) {
    Vec3 from = winding.points[0];
    double from_distance = plane_distance(plane, from);
    for (int i = 1; i <= winding.count; i++) {
        Vec3 to = winding.points[i == winding.count ? 0 : i];
        double to_distance = plane_distance(plane, to);
        Side side = side_of_distance(from_distance, epsilon);
        if (front && side != SIDE_BACK) *front++ = from;
        if (side != SIDE_FRONT) *back++ = from;
        if ((side | side_of_distance(to_distance, epsilon)) == SIDE_BOTH) {
            *back = crossing(from, from_distance, to, to_distance, plane);
            if (front) *front++ = *back;
            back++;
        }
        from = to;
        from_distance = to_distance;
    }
}

WindingHalves winding_split(Arena *arena, Winding winding, Plane plane, double epsilon) {
    WindingHalves halves = {0};
    if (!winding.count) return halves;
    int counts[3] = {0}, shared = count_crossings(winding, plane, epsilon, counts);
    shared += counts[SIDE_ON];
    if (counts[SIDE_FRONT] && counts[SIDE_BACK]) {
        int front_count = counts[SIDE_FRONT] + shared, back_count = counts[SIDE_BACK] + shared;
        Vec3 *points = ARENA_RAW(arena, Vec3, front_count + back_count);
        cut(winding, plane, epsilon, points, points + front_count);
        return (WindingHalves){{points, front_count}, {points + front_count, back_count}};
    }
    if (counts[SIDE_FRONT]) halves.front = winding;
    if (counts[SIDE_BACK]) halves.back = winding;
    return halves;
}

Winding winding_keep_back(Arena *arena, Winding winding, Plane plane, double epsilon) {
    if (!winding.count) return winding;
    int counts[3] = {0}, count = count_crossings(winding, plane, epsilon, counts);
    if (!counts[SIDE_FRONT]) return winding;
    if (!counts[SIDE_BACK]) return (Winding){0};
    count += counts[SIDE_ON] + counts[SIDE_BACK];
    Vec3 *points = ARENA_RAW(arena, Vec3, count);
    cut(winding, plane, epsilon, NULL, points);
    return (Winding){points, count};
}

Vec3 winding_area_vector(Winding winding) {
    Vec3 sum = vec3_splat(0);
    for (int i = 2; i < winding.count; i++)
        sum = vec3_add(sum, vec3_cross(vec3_sub(winding.points[i], winding.points[0]),
                                       vec3_sub(winding.points[i - 1], winding.points[0])));
    return vec3_scale(sum, 0.5);
}

double winding_area(Winding winding) { return vec3_length(winding_area_vector(winding)); }

Vec3 winding_centre(Winding winding) {
    Vec3 sum = vec3_splat(0);
    for (int i = 0; i < winding.count; i++) sum = vec3_add(sum, winding.points[i]);
    return winding.count ? vec3_scale(sum, 1.0 / winding.count) : sum;
}

Box winding_box(Winding winding) {
    Box box = box_empty();
    for (int i = 0; i < winding.count; i++) box = box_add(box, winding.points[i]);
    return box;
}
