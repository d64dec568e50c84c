/* Which corners of a model's faces are one vertex. */
#pragma once
#include "faces.h"

/* Coordinates that are all but whole become so. */
static inline Vec3 weld_snap(Vec3 point) {
    for (int axis = 0; axis < 3; axis++) {
        double whole = (double)(int64_t)(point.at[axis] + (point.at[axis] < 0 ? -0.5 : 0.5));
        if (fabs(point.at[axis] - whole) < 0.001) point.at[axis] = whole;
    }
    return point;
}

/* Corners are counted through the faces in order. Gives each the number of the one that leads its group. */
IntArray weld_find_leaders(Arena *arena, Worker *worker, const Faces *faces);
