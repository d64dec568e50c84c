/* Small convex polygons and sets of planes, laid out so that each fills one vector per coordinate. */
#pragma once
#include <stdint.h>

enum { WINDOW_POINTS = 8 };

/* The part of a portal that sight lines pass. The places from `count` on repeat the first point. */
typedef struct {
    float x[WINDOW_POINTS], y[WINDOW_POINTS], z[WINDOW_POINTS];
    int count;  /* 0: empty */
    float turn; /* 1 if the points run clockwise for one who looks along the sight lines, else -1 */
} Window;

typedef struct {
    float x, y, z, dist;
} FloatPlane;

/* As a bound, a plane keeps what is behind it. */
typedef struct {
    float x[WINDOW_POINTS], y[WINDOW_POINTS], z[WINDOW_POINTS], dist[WINDOW_POINTS];
} Planes;

static inline FloatPlane planes_at(const Planes *planes, int i) {
    return (FloatPlane){planes->x[i], planes->y[i], planes->z[i], planes->dist[i]};
}

static inline void planes_set(Planes *planes, int i, FloatPlane plane) {
    planes->x[i] = plane.x;
    planes->y[i] = plane.y;
    planes->z[i] = plane.z;
    planes->dist[i] = plane.dist;
}

static inline FloatPlane float_plane_times(FloatPlane plane, float sign) {
    return (FloatPlane){plane.x * sign, plane.y * sign, plane.z * sign, plane.dist * sign};
}

/* How to cut a window without a branch. Each point of the result lies on the way from one old point to
 * another (or the same), which bits 0-2 and 3-5 of its word name. */
typedef struct {
    uint32_t points[WINDOW_POINTS];
} Cut;

enum { CUT_TO_SHIFT = 3, CUT_COUNT_SHIFT = 8 }; /* the first word also holds the new count */

/* Indexed by `1 << count | kept`, where `kept` has a bit for each point that stays. */
typedef struct {
    Cut cuts[2 << WINDOW_POINTS];
} CutTable;

void cut_table_fill(CutTable *table);
