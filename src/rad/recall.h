/* Recalling a face's light from an earlier run. It holds for as long as the scene is the same, and each of
 * the face's tiles has the same lights as candidates.
 *
 *     Recall recall = recall_start(...);
 *     if (recall_find(&recall, &in)) read the result;
 *     else work it out, with a recall_note before each add_direct_light, and recall_keep it. */
#pragma once
#include "core/cache/step_cache.h"
#include "rad/direct/layers.h"
#include "rad/direct/light_set.h"
#include "rad/direct/shadow_log.h"

/* Sets the scene's `step cache`, once its shadows are built. `rules` is the hash of all else that its game
 * has derived from the lights, and that changes how a face takes them. */
void recall_open(Scene *scene, const RadJob *job, uint64_t rules);
uint64_t light_hash(const Light *light);

typedef enum { RECALL_DIRT, RECALL_LINKS, RECALL_EDGES, RECALL_DIRECT /* and then each bounce */ } RecallPass;

static inline uint64_t recall_key(int pass, int index) {
    return hash_add_number(hash_add_number(0, (uint64_t)pass), (uint64_t)index);
}

/* While the lights in view are the same, the candidates need not be found. */
typedef struct {
    uint64_t in_view, of_light;
} RecallKeys;

typedef struct {
    const Scene *scene;
    Worker *worker;
    const LightSet *const *sets; /* those that the pass may use; ends in null */
    uint64_t key;
    bool is_enabled; /* if not, nothing is found or kept */
    Writer notes;
    ShadowLog log;
    RecallKeys keys;
    bool has_keys;
    const View *view; /* set by recall_place */
} Recall;

Recall recall_start(const Scene *scene, Worker *worker, int pass, int surface, const LightSet *const *sets);
/* For samples that do not follow from the scene alone. They are lit by `view`, so give recall_note no
 * `nearby`. */
void recall_place(Recall *recall, const View *view, const Samples *samples, bool is_shadowed);
bool recall_find(Recall *recall, Reader *result);
/* The lights were chosen by the view from `nearby`, or by none if that is null. It gives `choice` the log.
 * `recall` may be null. */
void recall_note(Recall *recall, LightChoice *choice, const Nearby *nearby, Box box, const Samples *samples);
void recall_keep(Recall *recall, Bytes result);

/* Results are read in place, so they last until the step cache is closed, and must not be changed. */
void write_layers(Writer *out, const Layers *layers);
Layers read_layers(Arena *arena, Reader *in, int size);
/* `size` bytes that may be missing, and are then null. They start at a multiple of 8. */
void write_optional(Writer *out, const void *data, size_t size);
const void *read_optional(Reader *in, size_t size);
