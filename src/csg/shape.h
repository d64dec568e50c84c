/* Convex solids from numbered planes. */
#pragma once
#include "scene.h"

/* What lies behind all of `ids` (those of -1 aside), with faces labelled by their place among them. Where
 * the planes do not close, it ends at MAP_REACH in faces labelled -1. */
Polytope shape_from_planes(Arena *arena, const Planes *planes, const int *ids, int count);
/* Makes the polygons and bounds from the planes of the sides, or takes the brush out of every hull. */
void shape_brush(const Scene *scene, Brush *brush, Worker *worker);
