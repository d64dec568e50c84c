/* Light that comes straight from a source. */
#pragma once
#include "layers.h"
#include "light_set.h"
#include "rad/scene/samples.h"

/* Adds the chosen lights to `layers`, which has a value for each sample and grows in `arena`. With
 * `with_directions`, each style also gets a layer of ROLE_DIRECTION. */
void add_direct_light(Arena *arena, const Scene *scene, const LightChoice *choice, const Samples *samples,
                      bool with_directions, Layers *layers);
