/* Light that comes straight from a source. */
#pragma once
#include "layers.h"
#include "light_set.h"
#include "rad/scene/samples.h"

enum { EVERY_SUN = -1 };

/* Where some samples are, as far as the choice of their lights goes. */
typedef struct {
    PvsRow pvs;
    Box box;
    int only_sun;             /* the entity whose suns shine there, or EVERY_SUN */
    struct LightCache *cache; /* may be null */
    const LocalTree
        *local_tree; /* for that cache: the leaves that `pvs` is from; null if it is not from any */
} Site;

/* Adds the set's lights to `layers`, which has a value for each sample and grows in `arena`. With
 * `with_directions`, each style also gets a layer of ROLE_DIRECTION. */
void add_direct_light(Arena *arena, const Scene *scene, const LightSet *set, const Site *site,
                      const Samples *samples, bool with_directions, Layers *layers);
/* The same from what light_set_choose gave. It leaves chosen only the suns, and the lights that arrived, and
 * marks those as clear that nothing hindered. Such are not traced. */
void add_chosen_light(Arena *arena, const Scene *scene, LightChoice *choice, const Site *site,
                      const Samples *samples, bool with_directions, Layers *layers);
