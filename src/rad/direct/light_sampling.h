/* Choosing which of a tile's many lights to trace. */
#pragma once
#include "light_set.h"

enum { BRIGHTNESS_CLASSES = 24 };

typedef struct {
    int32_t light; /* among the set's `points` */
    float weight;  /* above 1 if it also stands for lights that are passed over */
} SampledLight;

typedef struct {
    const LightSet *set;
    SampledLight *chosen; /* by the last call of sample_lights */

    /* The candidates, by class. Within one they keep their order, which is that of the map's tree, so a
     * sampled light is near those that it stands for. */
    Candidate *sorted;
    int first[BRIGHTNESS_CLASSES + 2];
    float rest[BRIGHTNESS_CLASSES + 1]; /* the sum of the bounds from this class on */
    int next_class;
    float owed; /* the sum of the chances so far, less the lights that were chosen */
} LightSampler;

/* For tiles with up to `room` candidates. */
LightSampler light_sampler_create(Arena *arena, const LightSet *set, int room);
void light_sampler_start(LightSampler *sampler, const Tile *tile, const Candidate *candidates, int count);
bool light_sampler_has_more(LightSampler *sampler);
/* Chooses among the brightest class that is left, and returns how many are in `chosen`. `darkest` is the
 * light that the tile's darkest sample has so far: the more that is, the less noise shows. */
int sample_lights(LightSampler *sampler, float darkest);
