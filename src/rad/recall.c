/* A face has three entries in the step cache. Its notes say where its tiles are, so that their candidates can
 * be found without placing a sample. The hash of those candidates is the key of its light. The third is its
 * shadow log. */
#include "recall.h"
#include "core/formats/bsp/surface_keys.h"

static uint64_t hash_texture(uint64_t hash, const Texture *texture) {
    hash = HASH_ADD_NUMBERS(hash_add_text(hash, texture->name), texture->width, texture->height);
    if (texture->palette) hash = hash_add_bytes(hash, texture->palette, PALETTE_SIZE);
    return hash_add_bytes(hash, texture->mips[0],
                          texture->mips[0] ? (size_t)texture->width * (size_t)texture->height : 0);
}

/* Without the old lighting, so that a map that is lit again counts as the same. */
static uint64_t hash_geometry(uint64_t hash, const Bsp *bsp) {
    hash = HASH_ADD_ITEMS(HASH_ADD_ITEMS(HASH_ADD_ITEMS(hash, bsp->planes), bsp->vertices), bsp->texinfos);
    hash =
        HASH_ADD_ITEMS(HASH_ADD_ITEMS(HASH_ADD_ITEMS(hash, bsp->edges), bsp->surfedges), bsp->marksurfaces);
    for (int i = 0; i < bsp->faces.count; i++)
        hash = hash_add_bytes(hash, &bsp->faces.items[i], offsetof(BspFace, styles));
    for (int k = 0; k < bsp->nodes.count; k++) {
        const BspNode *node = &bsp->nodes.items[k];
        hash = HASH_ADD_NUMBERS(HASH_ADD(hash, node->box), node->plane, node->children[0], node->children[1],
                                node->first_face, node->face_count);
    }
    for (int i = 0; i < bsp->leaves.count; i++) {
        const BspLeaf *leaf = &bsp->leaves.items[i];
        hash = HASH_ADD_NUMBERS(HASH_ADD(hash, leaf->box), leaf->contents, leaf->vis_offset,
                                leaf->first_marksurface, leaf->marksurface_count);
    }
    for (int i = 0; i < bsp->models.count; i++) {
        const BspModel *model = &bsp->models.items[i];
        hash = HASH_ADD_NUMBERS(HASH_ADD(hash, model->box), model->heads[0], model->leaf_count,
                                model->first_face, model->face_count);
    }
    Bytes keys = bsp_extra(bsp, SURFACE_KEYS_LUMP);
    return hash_add_bytes(hash_add_bytes(hash, keys.data, keys.size), bsp->visibility.data,
                          bsp->visibility.size);
}

/* The casters that are not faces. */
static uint64_t hash_extras(uint64_t hash, const Scene *scene) {
    for (int i = 0; i < scene->extras.count; i++)
        hash = hash_add_bytes(hash, &scene->extras.items[i], offsetof(TraceQuad, filtered));
    const Texture *last = NULL;
    for (int k = scene->surface_count; k < scene->casters.count; k++) {
        const Caster *caster = &scene->casters.items[k];
        hash = HASH_ADD_NUMBERS(HASH_ADD(hash, caster->texel_axes), caster->min_distance,
                                caster->texture == last, caster->shadows, caster->model, caster->channels,
                                caster->is_sky, caster->is_masked, caster->pane, caster->tint.r,
                                caster->tint.g, caster->tint.b, caster->texel_share);
        if (caster->texture && caster->texture != last) hash = hash_texture(hash, last = caster->texture);
    }
    return hash;
}

typedef struct {
    const Scene *scene;
    Arena *scratch;
    uint64_t settings;
} SceneKey;

static void hash_scene(CacheCodec *codec, const void *owner) {
    const SceneKey *context = owner;
    const Scene *scene = context->scene;
    uint64_t hash =
        hash_add_number(context->settings, rad_hash_scenery(context->scratch, &scene->bsp->entities));
    for (int i = 0; i < scene->bsp->textures.count; i++) hash = hash_texture(hash, &scene->textures[i]);
    hash = hash_extras(hash_geometry(hash, scene->bsp), scene);
    CACHE_PUT(codec, hash);
}

void recall_open(Scene *scene, const RadJob *job, uint64_t rules) {
    if (!job->cache) return;
    SceneKey context = {scene, arena_create_child(scene->arena), hash_add_number(job->cache->flags, rules)};
    scene->steps = step_cache_open(scene->arena, scene->pool, job->cache, "light", hash_scene,
                                   ARENA_COPY(scene->arena, SceneKey, &context, 1));
}

uint64_t light_hash(const Light *light) {
    const LightDirt *dirt = &light->dirt;
    uint64_t hash = HASH_ADD_NUMBERS(hash_add_bytes(0, light, offsetof(Light, is_sun)), light->has_axis,
                                     light->reaches_behind, light->is_area, light->role, light->style,
                                     light->outline_range, light->outline_gain, dirt->on, dirt->scale,
                                     dirt->gain, dirt->off_radius, dirt->on_radius, light->panes,
                                     light->channels, light->shadow_channels, light->gap_texels);
    if (light->outline)
        hash = hash_add_bytes(hash, light->outline, (size_t)light->corner_count * sizeof *light->outline);
    if (light->sky_texture) hash = hash_add_text(hash, light->sky_texture);
    const Projection *picture = light->projection;
    if (!picture) return hash;
    hash = HASH_ADD(HASH_ADD(HASH_ADD(hash, picture->forward), picture->right), picture->down);
    return hash_add_text(hash, picture->texture->name);
}

/* One call of add_direct_light. Its leaves follow, and then its tiles. */
typedef struct {
    Box box;
    int32_t set, only_sun;
    int32_t leaf_count; /* -1 if no view rules out a light */
    int32_t tile_count;
} Note;

/* All that find_candidates reads of a tile. */
typedef struct {
    float bounds[2][3], main_normal[3], normal_spread, floor;
} TileNote;

Recall recall_start(const Scene *scene, Worker *worker, int pass, int surface, const LightSet *const *sets) {
    return (Recall){scene,
                    worker,
                    sets,
                    recall_key(pass, surface),
                    step_cache_is_enabled(scene->steps, worker),
                    {.arena = worker->scratch},
                    {.written.arena = worker->scratch}};
}

void recall_place(Recall *recall, const View *view, const Samples *samples, bool is_shadowed) {
    if (!recall->is_enabled) return;
    recall->view = view;
    uint64_t key = HASH_ADD_NUMBERS(recall->key, view->sees_everything, samples->width, samples->height,
                                    samples->per_luxel, samples->model, samples->facing, is_shadowed);
    key = hash_add_bytes(key, view->words, (size_t)view->count * sizeof *view->words);
    for (int i = 0; i < samples_count(samples); i++)
        if (samples->live[i]) key = HASH_ADD(key + (uint64_t)i, samples->items[i]);
    recall->key = key;
}

void recall_note(Recall *recall, LightChoice *choice, const Nearby *nearby, Box box, const Samples *samples) {
    if (!recall || !recall->is_enabled) return;
    Note note = {box, 0, choice->only_sun, nearby ? nearby->leaves.count : -1};
    while (recall->sets[note.set] != choice->set) note.set++;
    int start = recall->notes.bytes.count;
    recall->log.call = (uint64_t)start;
    choice->log = &recall->log;
    write_raw(&recall->notes, &note, sizeof note);
    if (nearby) write_raw(&recall->notes, nearby->leaves.items, (size_t)note.leaf_count * sizeof(int));
    TileWalk walk;
    for (tile_walk_start(&walk, recall->scene, samples); tile_walk_next(&walk); note.tile_count++) {
        TileNote tile = {.normal_spread = walk.tile.normal_spread, .floor = walk.tile.floor};
        memcpy(tile.bounds, walk.tile.rays.beam.start, sizeof tile.bounds);
        memcpy(tile.main_normal, walk.tile.main_normal, sizeof tile.main_normal);
        write_raw(&recall->notes, &tile, sizeof tile);
    }
    memcpy(recall->notes.bytes.items + start, &note, sizeof note);
}

static View read_view(const Recall *recall, Reader *in, int leaf_count) {
    Arena *scratch = recall->worker->scratch;
    if (recall->view) return *recall->view;
    Nearby nearby = {0};
    for (int i = 0, leaf; i < leaf_count && !in->overrun; i++) {
        read_raw(in, &leaf, sizeof leaf);
        in->overrun |= leaf < 0 || leaf >= recall->scene->bsp->leaves.count;
        ARRAY_PUSH(scratch, &nearby.leaves, leaf);
    }
    return leaf_count < 0 || in->overrun ? (View){.sees_everything = true}
                                         : view_from(scratch, recall->scene, &nearby);
}

static uint64_t hash_suns(uint64_t hash, const LightSet *set, int only_sun) {
    if (only_sun < 0) return hash_add_number(hash, set->suns_hash);
    for (int i = 0; i < set->suns.count; i++)
        if (set->suns.items[i].entity == only_sun)
            hash = hash_add_number(hash, light_hash(&set->suns.items[i]));
    return hash;
}

static uint64_t hash_candidates(uint64_t hash, const Recall *recall, const LightSet *set, const View *view,
                                Note note, Reader *in) {
    Arena *scratch = recall->worker->scratch;
    LightChoice choice = light_set_choose(scratch, set, view, note.box);
    if (choice.sees_sky) hash = hash_suns(hash, set, note.only_sun);
    Candidate *candidates = ARENA_RAW(scratch, Candidate, choice.blocks.count * TRACE_WIDTH);
    Tile tile;
    for (int i = 0; i < note.tile_count && !in->overrun; i++) {
        TileNote noted;
        read_raw(in, &noted, sizeof noted);
        memcpy(tile.rays.beam.start, noted.bounds, sizeof noted.bounds);
        memcpy(tile.main_normal, noted.main_normal, sizeof noted.main_normal);
        tile.normal_spread = noted.normal_spread;
        tile.floor = noted.floor;
        int count = recall->scene->kernels->find_candidates(
            set->blocks, choice.blocks.items, choice.blocks.count, &tile, set->gate, candidates);
        /* The lights' hashes are well mixed, so a weighted sum tells both the set and its order. */
        uint64_t sum = 0;
        for (int k = 0; k < count; k++) sum += set->hashes[candidates[k].light] * (2 * (uint64_t)k + 1);
        hash = hash_add_number(hash, sum);
    }
    return hash;
}

/* Of each tile's candidates, or else of all that is in view. */
static uint64_t hash_lights(const Recall *recall, Bytes notes, bool by_tile) {
    uint64_t hash = hash_add_number(recall->key, notes.size);
    ArenaMark mark = arena_mark(recall->worker->scratch);
    for (Reader in = {notes}; in.at < notes.size && !in.overrun;) {
        Note note;
        read_raw(&in, &note, sizeof note);
        const LightSet *const *set = recall->sets;
        for (int i = 0; i < note.set && set[1]; i++) set++;
        View view = read_view(recall, &in, note.leaf_count);
        hash = HASH_ADD_NUMBERS(hash, (*set)->gate, (*set)->tolerance.absolute, (*set)->tolerance.relative);
        if (by_tile) {
            hash = hash_candidates(hash, recall, *set, &view, note, &in);
        } else {
            hash = hash_add_number(hash, light_set_hash_in_view(*set, &view));
            read_bytes(&in, (size_t)note.tile_count * sizeof(TileNote));
        }
    }
    arena_rewind(recall->worker->scratch, mark);
    return hash;
}

static void keep_notes(const Recall *recall, Bytes notes) {
    Writer out = {.arena = recall->worker->scratch};
    write_raw(&out, &recall->keys, sizeof recall->keys);
    write_bytes(&out, notes);
    step_cache_keep(recall->scene->steps, recall->worker, recall->key, bytes_of(&out.bytes));
}

static uint64_t key_of_log(const Recall *recall) { return ~recall->key; }

bool recall_find(Recall *recall, Reader *result) {
    StepCache *steps = recall->scene->steps;
    Reader in = {0};
    *result = (Reader){0};
    if (!recall->is_enabled || !step_cache_find(steps, recall->key, &in.bytes)) return false;
    read_raw(&in, &recall->keys, sizeof recall->keys);
    Bytes notes = read_bytes(&in, in.bytes.size - in.at), log = {0};
    uint64_t in_view = hash_lights(recall, notes, false);
    if (in_view != recall->keys.in_view) {
        recall->keys = (RecallKeys){in_view, hash_lights(recall, notes, true)};
        keep_notes(recall, notes);
    }
    recall->has_keys = true;
    step_cache_find(steps, key_of_log(recall), &log); /* which keeps it for a later edit, too */
    if (step_cache_find(steps, recall->keys.of_light, &result->bytes)) return true;
    recall->log = shadow_log_start(recall->worker->scratch, log);
    return false;
}

void recall_keep(Recall *recall, Bytes result) {
    StepCache *steps = recall->scene->steps;
    Bytes notes = bytes_of(&recall->notes.bytes);
    if (!recall->has_keys) {
        recall->keys = (RecallKeys){hash_lights(recall, notes, false), hash_lights(recall, notes, true)};
        keep_notes(recall, notes);
    }
    /* Later edits are served about as well by the first log as by this one. */
    if (!recall->log.old.size)
        step_cache_keep(steps, recall->worker, key_of_log(recall), bytes_of(&recall->log.written.bytes));
    step_cache_keep(steps, recall->worker, recall->keys.of_light, result);
}

void write_layers(Writer *out, const Layers *layers) {
    write_32(out, layers->count);
    for (int i = 0; i < layers->count; i++) {
        write_8(out, layers->items[i].style);
        write_8(out, layers->items[i].role);
        write_optional(out, layers->items[i].values, (size_t)layers->size * sizeof(Rgb));
    }
}

Layers read_layers(Arena *arena, Reader *in, int size) {
    int room = (int)(read_u32(in) % (STYLE_COUNT * (ROLE_DIRECTION + 1) + 1));
    Layers layers = {ARENA_RAW(arena, Layer, room), 0, room, size};
    while (layers.count < room) {
        Layer layer = {.style = read_u8(in)};
        layer.role = (LightRole)read_u8(in);
        layer.values = (Rgb *)read_optional(in, (size_t)size * sizeof(Rgb));
        if (!layer.values) break;
        layers.items[layers.count++] = layer;
    }
    return layers;
}

enum { ALIGNMENT = 8 };

void write_optional(Writer *out, const void *data, size_t size) {
    write_8(out, data != NULL);
    if (!data) return;
    write_padding(out, ALIGNMENT);
    write_raw(out, data, size);
}

const void *read_optional(Reader *in, size_t size) {
    if (!read_u8(in)) return NULL;
    read_bytes(in, (0 - in->at) % ALIGNMENT);
    return read_bytes(in, size).data;
}
