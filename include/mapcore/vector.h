/* Points, directions and boxes, in world units. */
#pragma once
#include <math.h>
#include <stdbool.h>

typedef union {
    struct {
        double x, y, z;
    };
    double at[3];
} Vec3;

/* Unlike fmin and fmax, these compile to one instruction. */
static inline double min_of(double a, double b) { return a < b ? a : b; }
static inline double max_of(double a, double b) { return a > b ? a : b; }
static inline float min_float(float a, float b) { return a < b ? a : b; }
static inline float max_float(float a, float b) { return a > b ? a : b; }
static inline double clamp_to(double x, double low, double high) { return min_of(max_of(x, low), high); }
static inline int min_int(int a, int b) { return a < b ? a : b; }
static inline int max_int(int a, int b) { return a > b ? a : b; }

static inline Vec3 vec3(double x, double y, double z) { return (Vec3){{x, y, z}}; }
static inline Vec3 vec3_splat(double value) { return vec3(value, value, value); }
static inline Vec3 vec3_of_floats(const float at[3]) { return vec3(at[0], at[1], at[2]); }
static inline void store_floats(float to[3], Vec3 from) {
    for (int axis = 0; axis < 3; axis++) to[axis] = (float)from.at[axis];
}
static inline Vec3 vec3_axis(int axis, double length) {
    return vec3(axis == 0 ? length : 0, axis == 1 ? length : 0, axis == 2 ? length : 0);
}
static inline Vec3 vec3_add(Vec3 a, Vec3 b) { return vec3(a.x + b.x, a.y + b.y, a.z + b.z); }
static inline Vec3 vec3_sub(Vec3 a, Vec3 b) { return vec3(a.x - b.x, a.y - b.y, a.z - b.z); }
static inline Vec3 vec3_mul(Vec3 a, Vec3 b) { return vec3(a.x * b.x, a.y * b.y, a.z * b.z); }
static inline Vec3 vec3_scale(Vec3 a, double k) { return vec3(a.x * k, a.y * k, a.z * k); }
/* Never gives a negative zero. */
static inline Vec3 vec3_negate(Vec3 a) { return vec3(0 - a.x, 0 - a.y, 0 - a.z); }
/* from + direction * k */
static inline Vec3 vec3_along(Vec3 from, Vec3 direction, double k) {
    return vec3_add(from, vec3_scale(direction, k));
}
static inline Vec3 vec3_lerp(Vec3 a, Vec3 b, double t) { return vec3_along(a, vec3_sub(b, a), t); }
static inline Vec3 vec3_min(Vec3 a, Vec3 b) {
    return vec3(min_of(a.x, b.x), min_of(a.y, b.y), min_of(a.z, b.z));
}
static inline Vec3 vec3_max(Vec3 a, Vec3 b) {
    return vec3(max_of(a.x, b.x), max_of(a.y, b.y), max_of(a.z, b.z));
}
static inline Vec3 vec3_abs(Vec3 a) { return vec3(fabs(a.x), fabs(a.y), fabs(a.z)); }
static inline double vec3_dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline Vec3 vec3_cross(Vec3 a, Vec3 b) {
    return vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}
static inline double vec3_length(Vec3 a) { return sqrt(vec3_dot(a, a)); }
static inline double vec3_distance(Vec3 a, Vec3 b) { return vec3_length(vec3_sub(a, b)); }
/* Zero stays zero. */
static inline Vec3 vec3_unit(Vec3 a) {
    double length = vec3_length(a);
    return length > 0 ? vec3(a.x / length, a.y / length, a.z / length) : a;
}
static inline bool vec3_is_zero(Vec3 a) { return a.x == 0 && a.y == 0 && a.z == 0; }
static inline bool vec3_near(Vec3 a, Vec3 b, double epsilon) {
    return fabs(a.x - b.x) <= epsilon && fabs(a.y - b.y) <= epsilon && fabs(a.z - b.z) <= epsilon;
}
/* The axis of the largest magnitude; ties go to the earlier. */
static inline int vec3_major_axis(Vec3 a) {
    a = vec3_abs(a);
    if (a.x >= a.y && a.x >= a.z) return 0;
    return a.y >= a.z ? 1 : 2;
}

/* For printf. */
#define VEC3_FORMAT "(%.0f %.0f %.0f)"
#define VEC3_ARGS(v) (v).x, (v).y, (v).z

typedef struct {
    Vec3 min, max;
} Box;

static inline Box box_empty(void) { return (Box){vec3_splat(1e30), vec3_splat(-1e30)}; }
static inline bool box_is_empty(Box box) { return box.min.x > box.max.x; }
static inline Box box_add(Box box, Vec3 point) {
    return (Box){vec3_min(box.min, point), vec3_max(box.max, point)};
}
static inline Box box_union(Box a, Box b) { return (Box){vec3_min(a.min, b.min), vec3_max(a.max, b.max)}; }
static inline Box box_grow(Box box, double margin) {
    return (Box){vec3_sub(box.min, vec3_splat(margin)), vec3_add(box.max, vec3_splat(margin))};
}
static inline Box box_move(Box box, Vec3 by) { return (Box){vec3_add(box.min, by), vec3_add(box.max, by)}; }
static inline Vec3 box_centre(Box box) { return vec3_scale(vec3_add(box.min, box.max), 0.5); }
static inline Vec3 box_size(Box box) { return vec3_sub(box.max, box.min); }
/* Touching counts. */
static inline bool box_overlaps(const Box *a, const Box *b) {
    return a->min.x <= b->max.x && b->min.x <= a->max.x && a->min.y <= b->max.y && b->min.y <= a->max.y &&
           a->min.z <= b->max.z && b->min.z <= a->max.z;
}
static inline bool box_holds(Box box, Vec3 point) { return box_overlaps(&box, &(Box){point, point}); }
