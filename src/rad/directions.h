/* Directions, and even sets of them. Random rays would clump and show as noise, so sets are spirals that
 * turn by the golden angle, as a sunflower's seeds do. */
#pragma once
#include "core/base/exact_math.h"
#include "mapcore/vector.h"

#define GOLDEN_ANGLE_DEGREES 137.50776405003785

/* Positive pitch points up. */
static inline Vec3 direction_of(double yaw, double pitch) {
    double level = exact_cos_degrees(pitch);
    return vec3(exact_cos_degrees(yaw) * level, exact_sin_degrees(yaw) * level, exact_sin_degrees(pitch));
}

/* Point `index` of a spiral that is even when `height` runs evenly over its range. */
static inline Vec3 spiral_direction(int index, double height) {
    Vec3 level = direction_of(index * GOLDEN_ANGLE_DEGREES, 0);
    return vec3_along(vec3(0, 0, height), level, sqrt(max_of(1 - height * height, 0)));
}

static inline Vec3 sphere_direction(int index, int count) {
    return spiral_direction(index, 1 - (2 * index + 1.0) / count);
}

/* Some unit vector at right angles to a unit vector. */
static inline Vec3 tangent_of(Vec3 axis) {
    return vec3_unit(vec3_cross(axis, vec3_axis((vec3_major_axis(axis) + 1) % 3, 1)));
}

/* `local` in a frame whose third axis is `axis`. */
static inline Vec3 about_axis(Vec3 axis, Vec3 local) {
    Vec3 tangent = tangent_of(axis);
    return vec3_along(vec3_along(vec3_scale(axis, local.z), tangent, local.x), vec3_cross(axis, tangent),
                      local.y);
}

/* From -1 to 1, and 0 for index 0. Unrelated irrational strides give the coordinates of an even scatter. */
static inline double scatter(int index, double stride) {
    double turns = index * stride + 0.5;
    return 2 * (turns - floor(turns)) - 1;
}
