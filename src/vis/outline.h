/* Outlines: polygons with the octagons that beams are merged in. */
#pragma once
#include "mapcore/winding.h"
#include "window.h"

/* A polygon and the octagon around it. The bounds come in opposite pairs; the first two pairs are a box. */
typedef struct {
    Window window;
    Planes bounds;
    float centre[3];
} Outline;

typedef struct {
    Vec3 centre, half_u, half_v;
} Rect3;

static inline Plane plane_of_floats(FloatPlane plane) {
    return (Plane){vec3(plane.x, plane.y, plane.z), plane.dist};
}

static inline Vec3 window_vertex(const Window *window, int i) {
    return vec3(window->x[i], window->y[i], window->z[i]);
}

/* `points` run clockwise for one who looks along `normal`, and fit a window. */
Outline outline_from_points(const Vec3 *points, int count, Vec3 normal);
/* Moves the bounds out until they hold `window` too. The polygon stays as it is. */
void outline_widen(Outline *outline, const Window *window);
/* The box among its bounds. */
Rect3 outline_rectangle(const Outline *outline, Plane plane);
Outline outline_from_rectangle(Rect3 rectangle, Vec3 normal);
