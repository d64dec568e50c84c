/* Planes. The front is where dot(normal, point) > dist. */
#pragma once
#include "mapcore/vector.h"

typedef struct {
    Vec3 normal;
    double dist;
} Plane;

/* Bits, so that the sides of several points combine with |. */
typedef enum { SIDE_ON = 0, SIDE_FRONT = 1, SIDE_BACK = 2, SIDE_BOTH = 3 } Side;

static inline double plane_distance(Plane plane, Vec3 point) {
    return vec3_dot(plane.normal, point) - plane.dist;
}
static inline Plane plane_flip(Plane plane) { return (Plane){vec3_negate(plane.normal), 0 - plane.dist}; }

/* 0, 1 or 2 for a normal exactly along that axis, either way; otherwise -1. */
static inline int plane_axis(Plane plane) {
    if (plane.normal.y == 0 && plane.normal.z == 0) return 0;
    if (plane.normal.x != 0) return -1;
    if (plane.normal.z == 0) return 1;
    return plane.normal.y == 0 ? 2 : -1;
}

static inline Side side_of_distance(double distance, double epsilon) {
    return (Side)((distance > epsilon) * SIDE_FRONT | (distance < -epsilon) * SIDE_BACK);
}

static inline Side plane_side_of_box(Plane plane, const Box *box, double epsilon) {
    double centre = plane_distance(plane, box_centre(*box));
    double reach = 0.5 * vec3_dot(vec3_abs(plane.normal), box_size(*box));
    return (Side)((centre + reach > epsilon) * SIDE_FRONT | (centre - reach < -epsilon) * SIDE_BACK);
}
