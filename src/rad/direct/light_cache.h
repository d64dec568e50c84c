/* The light cache: a lightmap's light from an earlier run.
 *
 * If all the lights were in a step's key, moving one lamp would relight the map. So the key has only the
 * lights that can reach the lightmap. Which those are is learnt by running the step: each call of
 * add_direct_light notes where its tiles lie, and the next run finds their candidates from those notes,
 * without placing a sample.
 *
 *     LightCache cache = light_cache_start(...);
 *     light_cache_run(&cache, &step, &input, &result);  where the step gives `cache` to add_direct_light */
#pragma once
#include "core/cache/step_cache.h"
#include "direct.h"
#include "shadow_log.h"

typedef struct LightCache {
    const Scene *scene;
    Worker *worker;
    const LightSet *const *sets; /* those that the step may use; ends in null */
    const PvsRow *pvs;           /* if the step's input holds its PVS; else null, and the leaves are noted */
    bool is_enabled;             /* if not, nothing is found or kept */
    Writer notes;
    ShadowLog log;
} LightCache;

LightCache light_cache_start(const Scene *scene, Worker *worker, const LightSet *const *sets,
                             const PvsRow *pvs);
/* cache_run, with the lights that reach the samples added to the key. */
void light_cache_run(LightCache *cache, const Step *step, const void *input, void *result);
/* For add_direct_light: notes the call in the site's cache, and returns its log. Null if none is kept. */
ShadowLog *light_cache_note(const Site *site, const LightSet *set);
/* Notes a tile of that call. `cache` may be null. */
void light_cache_note_tile(LightCache *cache, const SampleBounds *bounds);

uint64_t light_hash(const Light *light);
/* Their size must be set. The values are read in place (see cache_code_span), and the list is put in `arena`.
 */
void code_layers(CacheCodec *codec, Arena *arena, Layers *layers);
