/* Sets of directions over a hemisphere, denser toward the pole as the cosine law has it. Each is a Fibonacci
 * spiral, put in an order in which one ray follows another closely and so takes nearly the same way down the
 * tree. */
#pragma once
#include "mapcore/arena.h"

enum { HEMISPHERE_SIZES = 21 }; /* 8, 12, 16, 24 ... 8192 */

typedef struct {
    const float (*directions)[3];
    int count;
} HemisphereRays;

typedef struct {
    HemisphereRays hemispheres[HEMISPHERE_SIZES];
    int count;
} Hemispheres;

Hemispheres hemispheres_create(Arena *arena, float max_rays);

/* The hemisphere whose size is nearest. */
const HemisphereRays *hemisphere_of_about(const Hemispheres *hemispheres, float rays);
