/* Growing brushes for the clip hulls, so that a moving box can be traced as a point. */
#pragma once
#include "scene.h"

/* The planes that will bound `brush`, whose `body` is labelled by side, under its cliptype. */
void grow_find_bounds(Arena *arena, Arena *scratch, const Planes *planes, Polytope body, Brush *brush);

typedef ARRAY(Bound) Bounds;

/* Replaces `grown` by the bounds of `brush` in `hull`, moved out. The first six are the axial ones. */
void grow_brush(Arena *arena, const Scene *scene, const Brush *brush, int hull, Bounds *grown);
