#include "outline.h"
#include <float.h>

static Vec3 bound_direction(const Outline *outline, int i) {
    return plane_of_floats(planes_at(&outline->bounds, i)).normal;
}

/* The box stands upright, as most doorways and the shadows of most walls do. */
static Planes empty_bounds(Vec3 normal) {
    Vec3 up = vec3_axis(fabs(normal.z) > 0.9 ? 0 : 2, 1);
    Vec3 u = vec3_unit(vec3_along(up, normal, -vec3_dot(up, normal))), v = vec3_cross(normal, u);
    const Vec3 directions[] = {u, v, vec3_unit(vec3_add(u, v)), vec3_unit(vec3_sub(u, v))};
    Planes bounds;
    for (int i = 0; i < WINDOW_POINTS; i++) {
        Vec3 d = i % 2 ? vec3_negate(directions[i / 2]) : directions[i / 2];
        planes_set(&bounds, i, (FloatPlane){(float)d.x, (float)d.y, (float)d.z, -FLT_MAX});
    }
    return bounds;
}

Outline outline_from_points(const Vec3 *points, int count, Vec3 normal) {
    Outline outline = {.window = {.count = count, .turn = 1}, .bounds = empty_bounds(normal)};
    for (int i = 0; i < WINDOW_POINTS; i++) {
        Vec3 point = points[i < count ? i : 0];
        outline.window.x[i] = (float)point.x;
        outline.window.y[i] = (float)point.y;
        outline.window.z[i] = (float)point.z;
    }
    Vec3 centre = winding_centre((Winding){points, count});
    for (int axis = 0; axis < 3; axis++) outline.centre[axis] = (float)centre.at[axis];
    outline_widen(&outline, &outline.window);
    return outline;
}

void outline_widen(Outline *outline, const Window *window) {
    Planes *bounds = &outline->bounds;
    for (int point = 0; point < window->count; point++) {
        float x = window->x[point], y = window->y[point], z = window->z[point];
        for (int i = 0; i < WINDOW_POINTS; i++) {
            float reach = bounds->x[i] * x + bounds->y[i] * y + bounds->z[i] * z;
            bounds->dist[i] = reach > bounds->dist[i] ? reach : bounds->dist[i];
        }
    }
}

Rect3 outline_rectangle(const Outline *outline, Plane plane) {
    const float *reach = outline->bounds.dist;
    Vec3 u = bound_direction(outline, 0), v = bound_direction(outline, 2);
    Vec3 centre = vec3_scale(plane.normal, plane.dist);
    centre = vec3_along(centre, u, 0.5 * ((double)reach[0] - reach[1]));
    centre = vec3_along(centre, v, 0.5 * ((double)reach[2] - reach[3]));
    return (Rect3){centre, vec3_scale(u, 0.5 * ((double)reach[0] + reach[1])),
                   vec3_scale(v, 0.5 * ((double)reach[2] + reach[3]))};
}

Outline outline_from_rectangle(Rect3 rectangle, Vec3 normal) {
    Vec3 left = vec3_sub(rectangle.centre, rectangle.half_u),
         right = vec3_add(rectangle.centre, rectangle.half_u);
    const Vec3 corners[] = {vec3_sub(left, rectangle.half_v), vec3_sub(right, rectangle.half_v),
                            vec3_add(right, rectangle.half_v), vec3_add(left, rectangle.half_v)};
    return outline_from_points(corners, 4, normal);
}
