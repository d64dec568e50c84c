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

/* Gives a point that was computed to lie on an axial plane that coordinate exactly. */
static inline Vec3 plane_settle(Plane plane, Vec3 point) {
    int axis = plane_axis(plane);
    return vec3(axis == 0 ? plane.dist * plane.normal.x : point.x,
                axis == 1 ? plane.dist * plane.normal.y : point.y,
                axis == 2 ? plane.dist * plane.normal.z : point.z);
}

/* The distances of a body's points from a plane. */
typedef struct {
    double min, max;
} PlaneSpan;

static inline Side span_side(PlaneSpan span, double epsilon) {
    return (Side)((span.max > epsilon) * SIDE_FRONT | (span.min < -epsilon) * SIDE_BACK);
}

static inline PlaneSpan box_span(const Box *box, Plane plane) {
    Vec3 low = vec3_mul(plane.normal, box->min), high = vec3_mul(plane.normal, box->max);
    Vec3 min = vec3_min(low, high), max = vec3_max(low, high);
    return (PlaneSpan){min.x + min.y + min.z - plane.dist, max.x + max.y + max.z - plane.dist};
}

static inline Side plane_side_of_box(Plane plane, const Box *box, double epsilon) {
    return span_side(box_span(box, plane), epsilon);
}

/* In the order -X, +X, -Y, +Y, -Z, +Z, facing out. */
static inline Plane box_side(Box box, int side) {
    return (Plane){vec3_axis(side / 2, side % 2 ? 1 : -1),
                   side % 2 ? box.max.at[side / 2] : 0 - box.min.at[side / 2]};
}
