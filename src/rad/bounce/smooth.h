/* Light that changes slowly, such as bounce, measured only where it has to be. */
#pragma once
#include "rad/direct/direct.h"

/* add_direct_light, for one sample to a luxel. The lattice is of the samples whose x and y, plus their
 * `parity`, are even. It should follow from the position in the world, so that neighbours share it. */
void add_smooth_light(Arena *arena, const Scene *scene, const LightSet *set, const Site *site,
                      const Samples *samples, const int parity[2], Layers *layers);
