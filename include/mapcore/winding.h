/* Convex polygons. Points run clockwise seen from the front. A winding is never changed once made, so
 * results may share their input's points. */
#pragma once
#include "mapcore/arena.h"
#include "mapcore/plane.h"

typedef struct {
    const Vec3 *points;
    int count; /* 0: empty */
} Winding;

typedef struct {
    Winding front, back;
} WindingHalves;

/* A quadrilateral on `plane` that covers its part inside `box`. */
Winding winding_from_plane(Arena *arena, Plane plane, Box box);
Winding winding_copy(Arena *arena, Winding winding);
Winding winding_reverse(Arena *arena, Winding winding);

static inline PlaneSpan winding_span(Winding winding, Plane plane) {
    PlaneSpan span = {INFINITY, -INFINITY};
    for (int i = 0; i < winding.count; i++) {
        double distance = plane_distance(plane, winding.points[i]);
        span = (PlaneSpan){min_of(span.min, distance), max_of(span.max, distance)};
    }
    return span;
}
/* Points within `epsilon` of `plane` count as on it. */
static inline Side winding_side(Winding winding, Plane plane, double epsilon) {
    return span_side(winding_span(winding, plane), epsilon);
}
/* Points on the plane go to both halves; a coplanar winding leaves both empty. An edge is cut at the same
 * bits in either direction and by either facing of the plane, so neighbours stay sealed. */
WindingHalves winding_split(Arena *arena, Winding winding, Plane plane, double epsilon);
/* The back half alone, except that a coplanar winding is kept. */
Winding winding_keep_back(Arena *arena, Winding winding, Plane plane, double epsilon);

/* Towards the front, and as long as the area. */
Vec3 winding_area_vector(Winding winding);
double winding_area(Winding winding);
/* The mean of the points. */
Vec3 winding_centre(Winding winding);
static inline Box winding_box(Winding winding) {
    Box box = box_empty();
    for (int i = 0; i < winding.count; i++) box = box_add(box, winding.points[i]);
    return box;
}
