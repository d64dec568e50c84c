/* A piece of a face as a source of light. */
#pragma once
#include "light.h"
#include "rad/scene/local_tree.h"

#define SAMPLE_LIFT 0.5 /* how far off a face its light is measured, and its shadow rays end */
#define SAMPLE_CLEARANCE 0.12

/* A light that obeys the cosine law. Its colour is what a sample would get if surrounded by such faces. */
Light area_light_default(Vec3 normal);

/* Gives that light the place and size of a cell, less what is buried; false if all is. With `exact_when_near`
 * it keeps the cell's outline in `arena`. */
bool area_light_fit(Arena *arena, Light *light, const Cell *cell, const LocalTree *local_tree,
                    bool exact_when_near);
