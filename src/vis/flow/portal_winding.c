/* Making windings and the rectangles round them, in doubles, before the flow. Clipping them is in
 * kernels/clip_kernel.inc. */
#include "portal_winding.h"
#include <assert.h>

/* The weights keep rounding from deciding for walls at 45 degrees. */
int portal_axis(Vec3 normal) { return vec3_major_axis(vec3_mul(normal, vec3(1, 0.99, 0.98))); }

PortalWinding portal_from_points(const Vec3 *points, int count, int axis) {
    assert(count >= 3 && count <= PORTAL_POINTS);
    PortalWinding winding = {.count = count, .turn = 1, .u = (axis + 1) % 3, .v = (axis + 2) % 3};
    for (int i = 0; i < PORTAL_POINTS; i++)
        for (int k = 0; k < 3; k++) winding.at[k][i] = (float)points[i < count ? i : 0].at[k];
    return winding;
}

Box portal_box(const PortalWinding *winding) {
    Box box = box_empty();
    for (int i = 0; i < winding->count; i++) box = box_add(box, portal_vertex(winding, i));
    return box;
}

/* Moves `point` along `axis` onto the plane. */
static Vec3 lift(Vec3 point, Plane plane, int axis) {
    point.at[axis] -= plane_distance(plane, point) / plane.normal.at[axis];
    return point;
}

Frame frame_around(Box box, Plane plane, int axis) {
    int u = (axis + 1) % 3, v = (axis + 2) % 3;
    Vec3 half = vec3_scale(box_size(box), 0.5);
    Plane through_origin = {plane.normal, 0};
    return (Frame){lift(box_centre(box), plane, axis), lift(vec3_axis(u, half.at[u]), through_origin, axis),
                   lift(vec3_axis(v, half.at[v]), through_origin, axis)};
}

PortalWinding portal_from_frame(Frame frame, int axis) {
    Vec3 left = vec3_sub(frame.centre, frame.half_u), right = vec3_add(frame.centre, frame.half_u);
    const Vec3 corners[] = {vec3_sub(left, frame.half_v), vec3_sub(right, frame.half_v),
                            vec3_add(right, frame.half_v), vec3_add(left, frame.half_v)};
    return portal_from_points(corners, 4, axis);
}
