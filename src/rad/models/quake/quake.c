/* Quake's light model, as ericw-tools defines it. Each light chooses its own falloff, a least level of
 * light can be set, corners can be dirty, and bounce is by virtual lights (bounce/virtual_lights.c). A
 * luxel is one grey byte, and colour goes into a .lit file beside the map. The steps stand here in the
 * order in which rad.c calls them. */
#include "quake.h"
#include "rad/models/light_model.h"
#include "rad/scene/smoothing.h"

enum { MAX_LUXELS = 2048 }; /* along a side; far beyond any engine's */

#define GRAIN_BYTES 0.4f
#define FAINT_BYTES 3.5f

static MapReadiness prepare_map(const RadJob *job) {
    if (!quake_assign_styles(job)) return MAP_IS_REFUSED;
    return job->options->quake.only_entities ? MAP_NEEDS_NO_LIGHT : MAP_IS_READY;
}

static void *read_scene(const RadJob *job, Scene *scene) {
    const QuakeOptions *options = &job->options->quake;
    QuakeBake *bake = ARENA_NEW(job->arena, QuakeBake, 1);
    *bake = (QuakeBake){.job = job,
                        .options = options,
                        .scene = scene,
                        .wants_directions = options->lux || options->bspx_lux};
    if (options->gamma != 1) bake->gamma = power_table(job->arena, 255, 1 / max_of(options->gamma, 0.01));
    if (!scene_find_textures(scene, job)) return NULL;
    if (!scene_add_surfaces(scene, MAX_LUXELS) || !quake_assign_materials(bake)) return NULL;
    scene->liquids_block_sight = liquids_block_sight(scene);
    smooth_surfaces(scene, SMOOTH_BY_VERTICES);
    if (options->bounces > 0 && !scene->is_exhaustive) shadows_find_skin(scene);
    shadows_build(scene);
    bake->faces =
        pool_alloc_zeroed(scene->pool, scene->arena, (size_t)scene->surface_count, sizeof(QuakeFace));
    return bake;
}

float quake_light_per_byte(const QuakeOptions *options) {
    const double dim = 32.0 / 255, gamma = clamp_to(options->gamma, 1, 3);
    return (float)(gamma * exact_pow(dim, gamma - 1) / max_of(options->range, 0.01));
}

static bool read_lights(void *context) {
    QuakeBake *bake = context;
    const QuakeOptions *options = bake->options;
    bake->world_dirt = (LightDirt){
        .on = options->dirt > 0, .scale = (float)options->dirt_scale, .gain = options->dirt_gain > 0 ? 1 : 0};
    bake->minlight_dirt = bake->world_dirt;
    if (options->minlight_dirt != UNSET && options->minlight_dirt)
        bake->minlight_dirt.on = options->minlight_dirt > 0;
    if (options->any_lights) quake_add_world_suns(bake);
    if (options->any_lights && options->entity_lights) {
        quake_add_entity_lights(bake);
        if (!quake_add_surface_lights(bake)) return false;
    }
    bake->uses_dirt = bake->world_dirt.on || bake->minlight_dirt.on;
    for (int i = 0; i < bake->lights.count; i++)
        bake->uses_dirt |= bake->lights.items[i].dirt.on && !bake->lights.items[i].is_area;
    bake->uses_dirt &= !options->never_dirt;
    bake->dirt = dirt_rays(options->dirt_angle, options->dirt_depth, options->dirt_mode);
    if (bake->uses_dirt && quake_shared_dirt_gain(options) != 1)
        bake->dirt_gain = power_table(bake->scene->arena, 1, quake_shared_dirt_gain(options));
    if (options->bounces > 0 && options->bounce_colour_scale > 0) quake_measure_textures(bake);
    const float byte = quake_light_per_byte(options);
    const Tolerance tolerance = {
        .cutoff = (float)options->cutoff, .grain = GRAIN_BYTES * byte, .faint = FAINT_BYTES * byte};
    ARRAY_PUSH(bake->scene->arena, &bake->sets,
               light_set_build(bake->scene->arena, bake->scene, &bake->lights, tolerance));
    diag_info(bake->scene->diag, "%d faces, %d lights", bake->scene->surface_count, bake->lights.count);
    return true;
}

static void code_rules(CacheCodec *codec, const void *bake) {
    CACHE_PUT(codec, ((const QuakeBake *)bake)->uses_dirt);
}

static Box lightmap_box(const void *bake, int surface) {
    return ((const QuakeBake *)bake)->scene->surfaces[surface].box;
}

static bool has_bounce(const void *bake) { return ((const QuakeBake *)bake)->options->bounces > 0; }

static void show_samples(const QuakeBake *bake, const Samples *samples, Rgb *values) {
    for (int i = 0; i < samples_count(samples); i++) {
        const float *normal = samples->items[i].normal;
        if (bake->options->debug_view == SHOW_DEAD_SAMPLES)
            values[i] = samples->live[i] ? (Rgb){0, 255, 0} : (Rgb){255, 0, 0};
        else if (!samples->live[i])
            continue;
        else if (bake->options->debug_view == SHOW_NORMALS)
            values[i] = rgb_scale((Rgb){fabsf(normal[0]), fabsf(normal[1]), fabsf(normal[2])}, 255);
        else
            values[i] = rgb_grey(
                255 * (samples->occlusion ? dirt_factor(&bake->world_dirt, samples->occlusion[i]) : 1));
    }
}

/* The input of two steps. Dirt does not depend on the lights, so it is cached apart from what does. */
typedef struct {
    const QuakeBake *bake;
    LightCache *cache;
    int surface, sample_count;
    bool ignores_lights;
    const float *occlusion;  /* the first step's result */
    QuakeSampling *sampling; /* placed by the first step that runs; neither may have to */
} DirectInput;

typedef struct {
    const bool *live;
    Layers layers;
} DirectLight;

static void code_direct_input(CacheCodec *codec, const void *data) {
    const DirectInput *input = data;
    CACHE_PUT(codec, input->surface);
    CACHE_PUT(codec, input->ignores_lights);
}

static Samples *samples_of(Worker *worker, const DirectInput *input) {
    const QuakeBake *bake = input->bake;
    if (!input->sampling->samples.items)
        *input->sampling = quake_place_samples(worker->scratch, bake, &bake->scene->surfaces[input->surface],
                                               bake->options->extra);
    return &input->sampling->samples;
}

static bool measure_dirt(Worker *worker, const void *data, void *result) {
    const DirectInput *input = data;
    const Samples *samples = samples_of(worker, input);
    float *occlusion = measure_occlusion(worker->scratch, input->bake->scene, &input->bake->dirt, samples);
    for (int i = 0; i < input->sample_count && input->bake->dirt_gain.values; i++)
        occlusion[i] = power_of(input->bake->dirt_gain, occlusion[i]);
    /* Where a model sinks into the world, its minlight must not rim the dirt with a bright edge. */
    bool any_live = memchr(samples->live, true, (size_t)input->sample_count);
    for (int i = 0; i < input->sample_count && any_live; i++)
        if (!samples->live[i]) occlusion[i] = 1;
    *(const float **)result = occlusion;
    return true;
}

static void code_dirt(CacheCodec *codec, Worker *worker, const void *input, void *result) {
    (void)worker;
    const float **occlusion = result;
    *occlusion = cache_code_span(codec, *occlusion,
                                 (size_t)((const DirectInput *)input)->sample_count * sizeof(float));
}

static bool light_samples(Worker *worker, const void *data, void *result) {
    const DirectInput *input = data;
    const QuakeBake *bake = input->bake;
    Samples *samples = samples_of(worker, input);
    samples->occlusion = input->occlusion;
    input->sampling->cache = input->cache;
    DirectLight *light = result;
    *light = (DirectLight){samples->live, {.size = input->sample_count}};
    if (bake->options->debug_view != SHOW_LIGHT && bake->options->debug_view != SHOW_BOUNCE)
        show_samples(bake, samples, layers_get(worker->scratch, &light->layers, 0, ROLE_ADD));
    else if (!input->ignores_lights)
        quake_shine_on(worker->scratch, bake, &bake->sets.items[0], input->sampling, bake->wants_directions,
                       &light->layers);
    return true;
}

static void code_direct_light(CacheCodec *codec, Worker *worker, const void *input, void *result) {
    DirectLight *light = result;
    light->layers.size = ((const DirectInput *)input)->sample_count;
    light->live = cache_code_span(codec, light->live, (size_t)light->layers.size * sizeof(bool));
    code_layers(codec, worker->scratch, &light->layers);
    if (codec->mode == CACHE_READ)
        light->layers = layers_copy(worker->scratch, &light->layers); /* encoding changes them */
}

static void light_directly(void *context, int index, Worker *worker) {
    static const Step dirt_step = {"dirt", code_direct_input, code_dirt, measure_dirt},
                      light_step = {"direct light", code_direct_input, code_direct_light, light_samples};
    QuakeBake *bake = context;
    const Surface *surface = &bake->scene->surfaces[index];
    if (!surface->lit) return;
    QuakeFace *face = &bake->faces[index];
    const LightSet *const sets[] = {&bake->sets.items[0], NULL};
    LightCache cache = light_cache_start(bake->scene, worker, sets, NULL);
    const int count = luxel_grid_size(&surface->luxel_grid) * bake->options->extra * bake->options->extra;
    DirectInput input = {.bake = bake,
                         .cache = &cache,
                         .surface = index,
                         .sample_count = count,
                         .ignores_lights = bake->rules[index].keys->ignores_lights,
                         .sampling = &(QuakeSampling){.cache = NULL}};
    if (bake->uses_dirt && surface->material.takes_dirt)
        cache_run(cache.is_enabled ? bake->scene->steps : NULL, worker, &dirt_step, &input, &face->occlusion);
    input.occlusion = face->occlusion;
    DirectLight light = {0};
    light_cache_run(&cache, &light_step, &input, &light);
    face->live = light.live;
    face->samples = light.layers;
    quake_find_walls(worker, bake, surface, face);
    if (has_bounce(bake)) quake_wait_for_bounce(worker, bake, index);
}

static void start_encoding(void *context) {
    QuakeBake *bake = context;
    quake_measure_model_light(bake);
    if (!bake->bounce_arena || bake->options->grid) return;
    bake->sets.count--;
    arena_destroy(bake->bounce_arena);
}

static void encode(void *context, int index, Worker *worker) {
    QuakeBake *bake = context;
    if (!bake->scene->surfaces[index].lit) return;
    if (has_bounce(bake)) quake_end_wait(worker->scratch, bake, index);
    quake_encode_surface(worker, bake, index, &bake->faces[index].samples);
}

static bool store(void *context, RadOutput *output) {
    QuakeBake *bake = context;
    if (bake->options->debug_view == SHOW_LIGHT) quake_take_loans(bake);
    return quake_store_lightmaps(bake, output);
}

static LightSetList direct_sets(Arena *arena, const void *bake) {
    LightSetList sets = {0};
    ARRAY_PUSH(arena, &sets, ((const QuakeBake *)bake)->sets.items);
    return sets;
}

/* Which surface lights stand for which others depends on them all, in sight or not. */
static bool suits_pieces(Arena *arena, const RadInput *input) {
    if (quake_may_have_surface_lights(arena, input)) return false;
    const QuakeOptions *options = &input->options->quake;
    for (int i = 0; i < input->bsp->entities.count; i++)
        if (*key_text(&input->bsp->entities.items[i], "autominlight_target")) return false;
    return !options->bounces && !options->lit_only && !options->only_entities &&
           options->debug_view == SHOW_LIGHT;
}

const LightModel quake_light_model = {
    .prepare_map = prepare_map,
    .read_scene = read_scene,
    .read_lights = read_lights,
    .direct_sets = direct_sets,
    .code_rules = code_rules,
    .lightmap_box = lightmap_box,
    .has_bounce = has_bounce,
    .light_directly = light_directly,
    .bounce = quake_bounce,
    .start_encoding = start_encoding,
    .encode = encode,
    .store = store,
    .suits_pieces = suits_pieces,
};
