/* Highlights: patches so much brighter than their surroundings, such as the wall behind a torch, that the odd
 * ray that hit one from afar would leave a blotch. At a distance they shine as lights instead; close by,
 * where many rays hit them, they are gathered like any patch. */
#pragma once
#include "patches.h"

typedef struct {
    Lights lights;
    int32_t *light_of; /* by patch: one of its lights, or -1 */
} Highlights;

/* Both arrays are by patch. A patch's glare is the light that it reflects, over the square root of the light
 * on those that see it. The lights are in the scene's arena. */
Highlights highlights_find(Arena *arena, const Scene *scene, const Patches *patches,
                           const PatchLight *reflected, const float *glares, TintEffect tint_effect);

/* The share of a highlight that its light does not bring to `point`. */
static inline float highlight_near_share(const Light *light, Vec3 point) {
    return clamp_float(
        2 - 2 * (float)vec3_distance(point, vec3_of_floats(light->centre)) / light->outline_range, 0, 1);
}
