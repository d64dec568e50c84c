/* Small convex polygons and sets of planes, laid out so that each fills one vector per coordinate. */
#pragma once
#include "mapcore/plane.h"
#include <stdint.h>

enum { PORTAL_POINTS = 8 };

/* The part of a portal that sight lines pass. The places from `count` on repeat the first point. */
typedef struct {
    float at[3][PORTAL_POINTS];
    int count;    /* 0: empty */
    float turn;   /* 1 if the points run clockwise for one who looks along the sight lines, else -1 */
    int32_t u, v; /* the axes that serve as flat coordinates; in them the points run anticlockwise */
} PortalWinding;

/* A parallelogram that is a rectangle in flat coordinates. */
typedef struct {
    Vec3 centre, half_u, half_v;
} Frame;

typedef struct {
    float x, y, z, dist;
} FloatPlane;

/* As a bound, a plane keeps what is behind it. */
typedef struct {
    float x[PORTAL_POINTS], y[PORTAL_POINTS], z[PORTAL_POINTS], dist[PORTAL_POINTS];
} PlaneLanes;

/* The axis that flat coordinates leave out. */
int portal_axis(Vec3 normal);
/* `points` run clockwise for one who looks along `axis`. */
PortalWinding portal_from_points(const Vec3 *points, int count, int axis);
Box portal_box(const PortalWinding *winding);
/* The part of `plane` that has the flat coordinates of `box`. */
Frame frame_around(Box box, Plane plane, int axis);
PortalWinding portal_from_frame(Frame frame, int axis);

static inline int portal_own_axis(const PortalWinding *winding) { return 3 - winding->u - winding->v; }

static inline Vec3 portal_vertex(const PortalWinding *winding, int i) {
    return vec3(winding->at[0][i], winding->at[1][i], winding->at[2][i]);
}

static inline FloatPlane planes_at(const PlaneLanes *planes, unsigned i) {
    return (FloatPlane){planes->x[i], planes->y[i], planes->z[i], planes->dist[i]};
}

static inline void planes_set(PlaneLanes *planes, int i, FloatPlane plane) {
    planes->x[i] = plane.x;
    planes->y[i] = plane.y;
    planes->z[i] = plane.z;
    planes->dist[i] = plane.dist;
}

static inline FloatPlane float_plane_times(FloatPlane plane, float sign) {
    return (FloatPlane){plane.x * sign, plane.y * sign, plane.z * sign, plane.dist * sign};
}

static inline FloatPlane floats_of_plane(Plane plane) {
    return (FloatPlane){(float)plane.normal.x, (float)plane.normal.y, (float)plane.normal.z,
                        (float)plane.dist};
}

static inline Plane plane_of_floats(FloatPlane plane) {
    return (Plane){vec3(plane.x, plane.y, plane.z), plane.dist};
}
