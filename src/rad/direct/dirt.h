/* Ambient occlusion, which mappers call dirt: how closely a sample is hemmed in. */
#pragma once
#include "core/base/exact_math.h"
#include "rad/scene/samples.h"

/* Three rings within `angle_degrees` of the normal; if `scattered`, the same cone covered irregularly. */
DirtRays dirt_rays(double angle_degrees, double depth, bool scattered);

/* For each live sample, 1 less the mean length of the rays as a share of their depth. Sky is no obstacle. */
float *measure_occlusion(Arena *arena, const Scene *scene, const DirtRays *dirt, const Samples *samples);

/* The share of a light that is left. */
static inline float dirt_factor(const LightDirt *dirt, float occlusion) {
    if (dirt->gain != 1) occlusion = (float)exact_pow(occlusion, dirt->gain);
    return 1 - min_float(1, dirt->scale * occlusion);
}
