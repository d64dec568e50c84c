/* A winding is a convex polygon. Nearly all the geometry of a map compiler is one step, repeated: split a
 * winding by a plane (Sutherland and Hodgman, "Reentrant Polygon Clipping", 1974). */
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

static bool comes_first(Vec3 a, Vec3 b) {
    if (a.x != b.x) return a.x < b.x;
    return a.y != b.y ? a.y < b.y : a.z < b.z;
}

static inline Vec3 crossing(const Vec3 *a, double a_distance, const Vec3 *b, double b_distance,
                            const Plane *plane) {
    Vec3 point = comes_first(*a, *b) ? vec3_lerp(*a, *b, a_distance / (a_distance - b_distance))
                                     : vec3_lerp(*b, *a, b_distance / (b_distance - a_distance));
    return plane_settle(*plane, point);
}

enum { ON_STACK = 32 };

typedef struct {
    double distance;
    Side side;
} Height;

/* Where the points lie against a plane. */
typedef struct {
    Height *heights, few[ON_STACK];
    int front, back; /* points that are off the plane */
    int crossings;   /* a winding that rounding has made slightly concave may have many */
} Survey;

static inline void survey(Arena *arena, Winding winding, const Plane *plane, double epsilon, Survey *found) {
    Height *heights = winding.count <= ON_STACK ? found->few : ARENA_RAW(arena, Height, winding.count);
    int front = 0, back = 0, crossings = 0;
    Side first = SIDE_ON, previous = SIDE_ON;
    for (int i = 0; i < winding.count; i++) {
        double distance = plane_distance(*plane, winding.points[i]);
        Side side = side_of_distance(distance, epsilon);
        heights[i] = (Height){distance, side};
        front += side == SIDE_FRONT;
        back += side == SIDE_BACK;
        crossings += (side | previous) == SIDE_BOTH;
        first = i ? first : side;
        previous = side;
    }
    found->heights = heights;
    found->front = front;
    found->back = back;
    found->crossings = crossings + ((previous | first) == SIDE_BOTH);
}

/* Each point is stored in both halves and kept by those that it belongs to, which spares the processor a
 * guess; so each half needs room for one more. */
static WindingHalves cut(Arena *arena, Winding winding, const Plane *plane, const Survey *found) {
    int front_count = winding.count - found->back + found->crossings,
        back_count = winding.count - found->front + found->crossings;
    Vec3 *front = ARENA_RAW(arena, Vec3, front_count + back_count + 2), *back = front + front_count + 1;
    WindingHalves halves = {{front, front_count}, {back, back_count}};
    for (int i = 0; i < winding.count; i++) {
        int next = i + 1 == winding.count ? 0 : i + 1;
        Height from = found->heights[i], to = found->heights[next];
        *front = *back = winding.points[i];
        front += from.side != SIDE_BACK;
        back += from.side != SIDE_FRONT;
        /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): survey sets every height */
        if ((from.side | to.side) == SIDE_BOTH)
            *front++ = *back++ =
                crossing(&winding.points[i], from.distance, &winding.points[next], to.distance, plane);
    }
    return halves;
}

WindingHalves winding_split(Arena *arena, Winding winding, Plane plane, double epsilon) {
    Survey found;
    survey(arena, winding, &plane, epsilon, &found);
    if (found.front && found.back) return cut(arena, winding, &plane, &found);
    return (WindingHalves){found.front ? winding : (Winding){0}, found.back ? winding : (Winding){0}};
}

Winding winding_keep_back(Arena *arena, Winding winding, Plane plane, double epsilon) {
    Survey found;
    survey(arena, winding, &plane, epsilon, &found);
    if (!found.front) return winding;
    return found.back ? cut(arena, winding, &plane, &found).back : (Winding){0};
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
