#include "bake.h"
#include "quake.h"
#include "rad/scene/smoothing.h"

enum { MAX_LUXELS = 2048 }; /* along a side; far beyond any engine's */

static bool build_scene(Bake *bake) {
    Scene *scene = &bake->scene;
    if (!scene_start(scene, bake->job) || !scene_find_textures(scene, bake->job)) return false;
    if (!scene_add_surfaces(scene, MAX_LUXELS) || !quake_assign_materials(bake)) return false;
    scene->liquids_block_sight = liquids_block_sight(scene);
    smooth_surfaces(scene, SMOOTH_BY_VERTICES);
    shadows_build(scene);
    return true;
}

static bool find_lights(Bake *bake) {
    const QuakeOptions *options = bake->options;
    bake->world_dirt = (LightDirt){
        .on = options->dirt > 0, .scale = (float)options->dirt_scale, .gain = (float)options->dirt_gain};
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
    Tolerance tolerance = {(float)(0.75 / max_of(options->range, 0.01) / options->extra), 0.02f};
    ARRAY_PUSH(
        bake->scene.arena, &bake->sets,
        light_set_build(bake->scene.arena, &bake->scene, &bake->lights, (float)options->gate, tolerance));
    return true;
}

static void show_samples(const Bake *bake, const Samples *samples, Rgb *values) {
    for (int i = 0; i < samples_count(samples); i++) {
        const float *normal = samples->items[i].normal;
        if (bake->options->view == SHOW_DEAD_SAMPLES)
            values[i] = samples->live[i] ? (Rgb){0, 255, 0} : (Rgb){255, 0, 0};
        else if (!samples->live[i])
            continue;
        else if (bake->options->view == SHOW_NORMALS)
            values[i] = rgb_scale((Rgb){fabsf(normal[0]), fabsf(normal[1]), fabsf(normal[2])}, 255);
        else
            values[i] = rgb_grey(
                255 * (samples->occlusion ? dirt_factor(&bake->world_dirt, samples->occlusion[i]) : 1));
    }
}

/* Where a model sinks into the world, its minlight must not rim the dirt with a bright edge. */
static const float *occlusion_of(Arena *arena, const Bake *bake, const Samples *samples) {
    float *occlusion = measure_occlusion(arena, &bake->scene, &bake->dirt, samples);
    if (!memchr(samples->live, true, (size_t)samples_count(samples))) return occlusion;
    for (int i = 0; i < samples_count(samples); i++)
        if (!samples->live[i]) occlusion[i] = 1;
    return occlusion;
}

/* It does not depend on the lights, so it is kept apart from what does. */
static const float *recall_occlusion(const Recall *recall, int surface, int count) {
    Reader in = {0};
    if (!recall->is_enabled ||
        !step_cache_find(recall->scene->steps, recall_key(RECALL_DIRT, surface), &in.bytes))
        return NULL;
    return read_optional(&in, (size_t)count * sizeof(float));
}

static const float *find_occlusion(const Bake *bake, const Recall *recall, int surface,
                                   const Samples *samples) {
    Arena *scratch = recall->worker->scratch;
    const float *occlusion = occlusion_of(scratch, bake, samples);
    if (!recall->is_enabled) return occlusion;
    Writer out = {.arena = scratch};
    write_optional(&out, occlusion, (size_t)samples_count(samples) * sizeof(float));
    step_cache_keep(bake->scene.steps, recall->worker, recall_key(RECALL_DIRT, surface),
                    bytes_of(&out.bytes));
    return occlusion;
}

/* Also sets the face's `live` and `occlusion`. Nothing need outlast the task. */
static Layers light_samples(Bake *bake, int index, Worker *worker) {
    const Surface *surface = &bake->scene.surfaces[index];
    FaceLight *face = &bake->faces[index];
    const LightSet *const sets[] = {&bake->sets.items[0], NULL};
    Recall recall = recall_start(&bake->scene, worker, RECALL_DIRECT, index, sets);
    Layers layers = {.size = lattice_size(&surface->lattice) * bake->options->extra * bake->options->extra};
    bool takes_dirt = bake->uses_dirt && surface->material.takes_dirt;
    if (takes_dirt) face->occlusion = recall_occlusion(&recall, index, layers.size);
    Reader in;
    if (recall_find(&recall, &in) && (!takes_dirt || face->occlusion)) {
        face->live = read_optional(&in, (size_t)layers.size * sizeof(bool));
        layers = read_layers(worker->scratch, &in, layers.size);
        return layers_copy(worker->scratch, &layers);
    }
    Sampling sampling = quake_place_samples(worker->scratch, bake, surface, bake->options->extra);
    sampling.recall = &recall;
    Samples *samples = &sampling.samples;
    if (takes_dirt && !face->occlusion) face->occlusion = find_occlusion(bake, &recall, index, samples);
    samples->occlusion = face->occlusion;
    face->live = samples->live;
    if (bake->options->view != SHOW_LIGHT && bake->options->view != SHOW_BOUNCE)
        show_samples(bake, samples, layers_get(worker->scratch, &layers, 0, ROLE_ADD));
    else if (!bake->rules[index].keys->ignores_lights)
        quake_shine_on(worker->scratch, bake, sets[0], &sampling, bake->wants_directions, &layers);
    if (!recall.is_enabled) return layers;
    Writer out = {.arena = worker->scratch};
    write_optional(&out, face->live, (size_t)layers.size * sizeof(bool));
    write_layers(&out, &layers);
    recall_keep(&recall, bytes_of(&out.bytes));
    return layers;
}

/* With bounce, a face cannot be finished before all the others are lit, so its samples are kept. */
static void light_surface(void *context, int index, Worker *worker) {
    Bake *bake = context;
    FaceLight *face = &bake->faces[index];
    *face = (FaceLight){0};
    if (!bake->scene.surfaces[index].lit) return;
    Layers layers = light_samples(bake, index, worker);
    quake_find_walls(worker, bake, &bake->scene.surfaces[index], face);
    if (bake->options->bounces <= 0) {
        quake_finish_surface(worker, bake, index, &layers);
        return;
    }
    face->live = ARENA_COPY(worker->keep, bool, face->live, layers.size);
    if (face->occlusion) face->occlusion = ARENA_COPY(worker->keep, float, face->occlusion, layers.size);
    quake_note_gain(worker, bake, index, &layers);
    face->samples = bake->options->view == SHOW_BOUNCE ? (Layers){.size = layers.size}
                                                       : layers_copy(worker->keep, &layers);
}

static void finish_kept_surface(void *context, int index, Worker *worker) {
    Bake *bake = context;
    if (bake->scene.surfaces[index].lit)
        quake_finish_surface(worker, bake, index, &bake->faces[index].samples);
}

bool quake_bake(const RadJob *job, RadFiles *files) {
    const QuakeOptions *options = &job->options->quake;
    if (!quake_assign_styles(job)) return false;
    if (options->only_entities) return true;
    /* Writing the files can use the bake's memory again. */
    RadJob temporary = *job;
    temporary.arena = arena_create_child(job->arena);
    Bake bake = {
        .job = &temporary, .options = options, .wants_directions = options->lux || options->bspx_lux};
    if (options->gamma != 1) bake.gamma = power_table(temporary.arena, 255, 1 / max_of(options->gamma, 0.01));
    if (!build_scene(&bake) || !find_lights(&bake)) return false;
    diag_info(job->diag, "%d faces, %d lights", bake.scene.surface_count, bake.lights.count);

    bake.faces = ARENA_RAW(temporary.arena, FaceLight, bake.scene.surface_count);
    if (options->bounces <= 0) quake_measure_model_light(&bake);
    recall_open(&bake.scene, job, bake.uses_dirt);
    scene_for_surfaces(&bake.scene, "direct light", light_surface, &bake);
    if (options->bounces > 0) {
        quake_add_bounces(&bake);
        quake_measure_model_light(&bake);
        scene_for_surfaces(&bake.scene, NULL, finish_kept_surface, &bake);
    }
    if (options->view == SHOW_LIGHT) quake_take_loans(&bake);
    step_cache_close(bake.scene.steps, true, job->diag);
    bool stored = quake_store_lightmaps(job->arena, &bake, files);
    arena_destroy(temporary.arena);
    return stored;
}
