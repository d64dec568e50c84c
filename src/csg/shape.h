/* Convex solids from numbered planes. */
#pragma once
#include "scene.h"

/* Makes the polygons and bounds from the planes of the sides, or takes the brush out of every hull. */
void shape_brush(const Scene *scene, Brush *brush, Worker *worker);
