/* Convex solids from numbered planes. */
#pragma once
#include "scene.h"

/* What lies behind all of `ids` (those of -1 aside), with faces labelled by their place among them. Where
 * the planes do not close, it ends at MAP_REACH in faces labelled -1. */
Polytope shape_from_planes(Arena *arena, const Planes *planes, const int *ids, int count);
