/* A place and an orientation, possibly scaled. */
#pragma once
#include "core/base/exact_math.h"
#include "mapcore/vector.h"

typedef struct {
    Vec3 origin, axis[3];
} Frame;

static inline Vec3 frame_direction(const Frame *frame, Vec3 local) {
    return vec3_along(vec3_along(vec3_scale(frame->axis[0], local.x), frame->axis[1], local.y),
                      frame->axis[2], local.z);
}

static inline Vec3 frame_point(const Frame *frame, Vec3 local) {
    return vec3_add(frame->origin, frame_direction(frame, local));
}

/* Turned about x, then about y, then about z. */
static inline Frame frame_turned(Vec3 origin, Vec3 degrees) {
    Frame frame = {origin, {vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1)}};
    for (int about = 0; about < 3; about++) {
        double sine = exact_sin_degrees(degrees.at[about]), cosine = exact_cos_degrees(degrees.at[about]);
        for (int i = 0; i < 3; i++) {
            double *u = &frame.axis[i].at[(about + 1) % 3], *v = &frame.axis[i].at[(about + 2) % 3],
                   old_u = *u;
            *u = old_u * cosine - *v * sine;
            *v = old_u * sine + *v * cosine;
        }
    }
    return frame;
}

static inline Frame frame_within(const Frame *parent, Frame child) {
    child.origin = frame_point(parent, child.origin);
    for (int i = 0; i < 3; i++) child.axis[i] = frame_direction(parent, child.axis[i]);
    return child;
}
