/* A step has three entries in the step cache. Under the hash of its input lie its notes, which say where
 * its tiles are. The hash of those tiles' candidates is the key of the second, its result. The third is
 * its shadow log, which spares most of the rays when only some of the candidates have changed. */
#include "light_cache.h"
#include <assert.h>

uint64_t light_hash(const Light *light) {
    Light plain = *light;
    plain.outline = NULL;
    plain.sky_texture = NULL;
    plain.projection = NULL;
    plain.entity = 0; /* adding another entity renumbers it, but changes no light */
    uint64_t hash = HASH_ADD(0, plain);
    if (light->outline)
        hash = hash_add_bytes(hash, light->outline, (size_t)light->corner_count * sizeof *light->outline);
    if (light->sky_texture) hash = hash_add_text(hash, light->sky_texture);
    if (!light->projection) return hash;
    Projection projection = *light->projection;
    projection.texture = NULL; /* its pixels are in the scene's key */
    return hash_add_text(HASH_ADD(hash, projection), light->projection->texture->name);
}

/* One call of add_direct_light. Its leaves follow, and then its tiles. */
typedef struct {
    Box box;
    int32_t set, only_sun;
    int32_t leaf_count; /* -1 if no PVS rules out a light */
    int32_t tile_count;
} Note;

LightCache light_cache_start(const Scene *scene, Worker *worker, const LightSet *const *sets,
                             const PvsRow *pvs) {
    return (LightCache){.scene = scene,
                        .worker = worker,
                        .sets = sets,
                        .pvs = pvs,
                        .is_enabled = step_cache_is_enabled(scene->steps, worker),
                        .notes.arena = worker->scratch,
                        .log.written.arena = worker->scratch};
}

ShadowLog *light_cache_note(const Site *site, const LightSet *set) {
    LightCache *cache = site->cache;
    if (!cache || !cache->is_enabled) return NULL;
    const LocalTree *local_tree = site->local_tree;
    Note note = {.box = site->box,
                 .only_sun = site->only_sun,
                 .leaf_count = local_tree ? local_tree->leaves.count : -1};
    while (cache->sets[note.set] && cache->sets[note.set] != set) note.set++;
    assert(cache->sets[note.set]);
    cache->log.call = (uint64_t)cache->notes.bytes.count;
    write_raw(&cache->notes, &note, sizeof note);
    if (local_tree) write_raw(&cache->notes, local_tree->leaves.items, (size_t)note.leaf_count * sizeof(int));
    return step_cache_is_for_edits(cache->scene->steps) ? &cache->log : NULL;
}

void light_cache_note_tile(LightCache *cache, const SampleBounds *bounds) {
    if (!cache || !cache->is_enabled) return;
    write_raw(&cache->notes, bounds, sizeof *bounds);
    Note note;
    memcpy(&note, cache->notes.bytes.items + cache->log.call, sizeof note);
    note.tile_count++;
    memcpy(cache->notes.bytes.items + cache->log.call, &note, sizeof note);
}

static PvsRow read_pvs(const LightCache *cache, Reader *in, int leaf_count) {
    Arena *scratch = cache->worker->scratch;
    if (cache->pvs) return *cache->pvs;
    LocalTree local_tree = {0};
    for (int i = 0, leaf; i < leaf_count && !in->overrun; i++) {
        read_raw(in, &leaf, sizeof leaf);
        in->overrun |= leaf < 0 || leaf >= cache->scene->bsp->leaves.count;
        ARRAY_PUSH(scratch, &local_tree.leaves, leaf);
    }
    return leaf_count < 0 || in->overrun ? (PvsRow){.sees_everything = true}
                                         : pvs_from(scratch, cache->scene, &local_tree);
}

static uint64_t hash_suns(uint64_t hash, const LightSet *set, int only_sun) {
    if (only_sun < 0) return hash_add_number(hash, set->suns_hash);
    for (int i = 0; i < set->suns.count; i++)
        if (set->suns.items[i].entity == only_sun)
            hash = hash_add_number(hash, light_hash(&set->suns.items[i]));
    return hash;
}

static uint64_t hash_candidates(uint64_t hash, const LightCache *cache, const LightSet *set,
                                const PvsRow *pvs, Note note, Reader *in) {
    Arena *scratch = cache->worker->scratch;
    LightChoice choice = light_set_choose(scratch, set, pvs, note.box);
    if (choice.sees_sky) hash = hash_suns(hash, set, note.only_sun);
    Candidate *candidates = ARENA_RAW(scratch, Candidate, choice.blocks.count * TRACE_WIDTH);
    for (int i = 0; i < note.tile_count && !in->overrun; i++) {
        SampleBounds bounds;
        read_raw(in, &bounds, sizeof bounds);
        int count = cache->scene->kernels->find_candidates(set->blocks, choice.blocks.items,
                                                           choice.blocks.count, &bounds, candidates);
        /* The lights' hashes are well mixed, so a weighted sum tells both the set and its order. */
        uint64_t sum = 0;
        for (int k = 0; k < count; k++) sum += set->hashes[candidates[k].light] * (2 * (uint64_t)k + 1);
        hash = hash_add_number(hash, sum);
    }
    return hash;
}

/* Of each tile's candidates, or else of all that is in view. */
static uint64_t hash_lights(const LightCache *cache, uint64_t key, Bytes notes, bool by_tile) {
    uint64_t hash = hash_add_number(key, notes.size);
    ArenaMark mark = arena_mark(cache->worker->scratch);
    for (Reader in = {notes}; in.at < notes.size && !in.overrun;) {
        Note note;
        read_raw(&in, &note, sizeof note);
        const LightSet *const *set = cache->sets;
        for (int i = 0; i < note.set && set[1]; i++) set++;
        PvsRow pvs = read_pvs(cache, &in, note.leaf_count);
        hash = HASH_ADD(hash, (*set)->tolerance);
        if (by_tile) {
            hash = hash_candidates(hash, cache, *set, &pvs, note, &in);
        } else {
            hash = hash_add_number(hash, light_set_hash_in_pvs(*set, &pvs));
            read_bytes(&in, (size_t)note.tile_count * sizeof(SampleBounds));
        }
    }
    arena_rewind(cache->worker->scratch, mark);
    return hash;
}

/* `in_pvs` hashes the lights in the lightmap's PVS, and is cheap. Only if it changes do we find and hash
 * those that reach each tile. */
typedef struct {
    uint64_t in_pvs, of_result;
} LightKeys;

static LightKeys keep_notes(const LightCache *cache, uint64_t key, Bytes notes, uint64_t in_pvs) {
    LightKeys keys = {in_pvs, hash_lights(cache, key, notes, true)};
    Writer out = {.arena = cache->worker->scratch};
    write_raw(&out, &keys, sizeof keys);
    write_bytes(&out, notes);
    step_cache_keep(cache->scene->steps, cache->worker, key, bytes_of(&out.bytes));
    return keys;
}

void light_cache_run(LightCache *cache, const Step *step, const void *input, void *result) {
    StepCache *steps = cache->scene->steps;
    Worker *worker = cache->worker;
    if (!cache->is_enabled) {
        step->run(worker, input, result);
        return;
    }
    const uint64_t key = step_key(step, input), key_of_log = ~key;
    LightKeys keys = {0};
    Reader in = {0};
    bool has_notes = step_cache_find(steps, key, &in.bytes);
    if (has_notes) {
        read_raw(&in, &keys, sizeof keys);
        Bytes notes = read_bytes(&in, in.bytes.size - in.at), log = {0};
        uint64_t in_pvs = hash_lights(cache, key, notes, false);
        if (in_pvs != keys.in_pvs) keys = keep_notes(cache, key, notes, in_pvs);
        step_cache_find(steps, key_of_log, &log); /* which keeps it for a later edit, too */
        if (step_find_result(steps, worker, step, keys.of_result, input, result)) return;
        cache->log = shadow_log_start(worker->scratch, log);
    }

    step->run(worker, input, result);
    Bytes notes = bytes_of(&cache->notes.bytes);
    if (!has_notes) keys = keep_notes(cache, key, notes, hash_lights(cache, key, notes, false));
    /* Later edits are served about as well by the first log as by this one. */
    if (!cache->log.old.size && step_cache_is_for_edits(steps))
        step_cache_keep(steps, worker, key_of_log, bytes_of(&cache->log.written.bytes));
    step_keep_result(steps, worker, step, keys.of_result, input, result);
}

void code_layers(CacheCodec *codec, Arena *arena, Layers *layers) {
    CACHE_CODE(codec, layers->count);
    if (codec->mode == CACHE_READ) {
        layers->capacity = layers->count =
            min_int(max_int(layers->count, 0), STYLE_COUNT * (ROLE_DIRECTION + 1));
        layers->items = ARENA_NEW(arena, Layer, layers->count);
    }
    for (int i = 0; i < layers->count; i++) {
        Layer *layer = &layers->items[i];
        CACHE_CODE(codec, layer->style);
        CACHE_CODE(codec, layer->role);
        layer->values = (Rgb *)cache_code_span(codec, layer->values, (size_t)layers->size * sizeof(Rgb));
        if (!layer->values) layers->count = i;
    }
}
