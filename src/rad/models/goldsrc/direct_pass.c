/* The light that reaches a face straight from the lights: on its samples, then on its patches. */
#include "rad/direct/direct.h"
#include "rad/recall.h"
#include "sampling.h"

/* Where a face is, as the lights see it. */
typedef struct {
    Arena *scratch;
    const Bake *bake;
    const Reflector *reflector;
    View view;
    Box box;
    int only_sun;
    Recall *recall;       /* may be null */
    const Nearby *nearby; /* where the view is from; null if it holds everything */
} Site;

static Layers light_front(const Site *site, const LightSet *set, const Samples *samples) {
    Layers layers = {.size = samples_count(samples)};
    LightChoice choice = light_set_choose(site->scratch, set, &site->view, site->box);
    choice.only_sun = site->only_sun;
    recall_note(site->recall, &choice, site->nearby, site->box, samples);
    add_direct_light(site->scratch, &site->bake->scene, &choice, samples, false, &layers);
    return layers;
}

static Samples samples_behind(const Site *site, const Samples *front) {
    Samples back = *front;
    back.items = ARENA_RAW(site->scratch, Sample, samples_count(front));
    for (int i = 0; i < samples_count(front); i++) {
        if (!front->live[i]) continue;
        Vec3 normal = vec3_negate(vec3_of_floats(front->items[i].normal));
        samples_set(&back, i,
                    vec3_along(vec3_of_floats(front->items[i].point), normal,
                               site->bake->options->depth + 2 * SAMPLE_LIFT),
                    normal);
    }
    return back;
}

static void mix_in_back(const Site *site, const LightSet *set, const Samples *samples, Layers *layers) {
    Rgb share = site->reflector->translucency;
    Site behind = *site;
    behind.view = (View){.sees_everything = true};
    behind.nearby = NULL;
    Samples back_samples = samples_behind(site, samples);
    Layers back = light_front(&behind, set, &back_samples);
    for (int k = 0; k < layers->count; k++)
        for (int i = 0; i < layers->size; i++)
            layers->items[k].values[i] = rgb_mul(layers->items[k].values[i], rgb_sub(rgb_grey(1), share));
    for (int k = 0; k < back.count; k++) {
        Rgb *values = layers_get(site->scratch, layers, back.items[k].style, ROLE_ADD);
        for (int i = 0; i < layers->size; i++)
            values[i] = rgb_add(values[i], rgb_mul(back.items[k].values[i], share));
    }
}

/* Blackens the samples that are under their style's threshold, and drops the layers that this empties. */
static void core_layers(const Bake *bake, Layers *layers) {
    int kept = 0;
    for (int k = 0; k < layers->count; k++) {
        Layer layer = layers->items[k];
        bool any = !layer.style;
        for (int i = 0; i < layers->size && (layer.style || bake->has_negative_lights); i++) {
            if (rgb_top(layer.values[i]) > 0.1f * bake->coring[layer.style])
                any = true;
            else
                layer.values[i] = rgb_grey(0);
        }
        if (any) layers->items[kept++] = layer;
    }
    layers->count = kept;
}

static Layers light_samples(const Site *site, const LightSet *set, const Samples *samples) {
    Layers layers = light_front(site, set, samples);
    if (rgb_top(site->reflector->translucency) > 0) mix_in_back(site, set, samples, &layers);
    core_layers(site->bake, &layers);
    return layers;
}

static const Rgb *measure_openness(Worker *worker, const Bake *bake, const Sampling *sampling) {
    const float *occlusion =
        measure_occlusion(worker->scratch, &bake->scene, &bake->dirt, &sampling->samples);
    const LightDirt dirt = {.scale = (float)bake->options->occlusion_scale, .gain = 1};
    Layers layers = {.size = samples_count(&sampling->samples)};
    Rgb *values = layers_get(worker->scratch, &layers, 0, ROLE_ADD);
    for (int i = 0; i < layers.size; i++) values[i] = rgb_grey(dirt_factor(&dirt, occlusion[i]));
    return goldsrc_filter_samples(worker->keep, worker->scratch, sampling, &layers).items[0].values;
}

/* Which light_environment is the first in view, or -1. */
static int first_environment(const Bake *bake, const View *view) {
    for (int i = 0; i < bake->environments.count; i++) {
        Vec3 origin = entity_position(&bake->scene.bsp->entities.items[bake->environments.items[i]]);
        if (view_holds(view, leaf_of_light(&bake->scene, origin))) return i;
    }
    return -1;
}

static void light_face(Bake *bake, int index, Recall *recall, Worker *worker) {
    const Scene *scene = &bake->scene;
    Sampling sampling = goldsrc_place_samples(worker->scratch, bake, &scene->surfaces[index]);
    Site site = {worker->scratch,
                 bake,
                 &bake->reflectors[index],
                 view_from(worker->scratch, scene, &sampling.nearby),
                 sampling.box,
                 -1,
                 recall,
                 &sampling.nearby};
    if (!bake->options->sky_fix) {
        int sky = bake->reflectors[index].sky = first_environment(bake, &site.view);
        site.only_sun = sky < 0 ? 0 : bake->environments.items[sky];
    }
    FaceLight *face = &bake->faces[index];
    Layers light = light_samples(&site, &bake->sample_set, &sampling.samples);
    face->direct = goldsrc_filter_samples(worker->keep, worker->scratch, &sampling, &light);
    face->normals = goldsrc_luxel_normals(worker->keep, &sampling);
    if (bake->options->occlusion) face->openness = measure_openness(worker, bake, &sampling);

    if (sampling.open)
        patches_place_by_sides(worker, &bake->patches, scene, index, &sampling.nearby, sampling.open,
                               goldsrc_open_points(worker->scratch, &sampling));
    else
        patches_place(worker->scratch, &bake->patches, scene, index, &sampling.nearby, &sampling.samples);
    patches_set_direct(worker->scratch, &bake->patches, scene, index, &face->direct);
    if (light_set_is_empty(&bake->patch_set)) return;
    Samples points = patches_as_samples(worker->scratch, &bake->patches, scene, index);
    light = light_samples(&site, &bake->patch_set, &points);
    patches_add_own(&bake->patches, index, &light);
}

/* All that light_face sets, but for what is quick to work out from the rest. */
static void write_face(Writer *out, const Bake *bake, int index) {
    const FaceLight *face = &bake->faces[index];
    const PatchGrid *grid = &bake->patches.grids[index];
    write_32(out, bake->reflectors[index].sky);
    write_layers(out, &face->direct);
    write_optional(out, face->normals, (size_t)face->direct.size * sizeof(Vec3));
    write_optional(out, face->openness, (size_t)face->direct.size * sizeof(Rgb));
    write_optional(out, grid->of_luxel, (size_t)face->direct.size * sizeof(int));
    write_32(out, grid->count);
    for (int i = 0; i < grid->count; i++) {
        const Patch *patch = &grid->items[i];
        write_raw(out, patch, offsetof(Patch, direct));
        write_raw(out, &patch->own, offsetof(PatchLight, styled) + patch->own.count * sizeof(Rgb));
    }
}

static void read_face(Worker *worker, Reader *in, Bake *bake, int index) {
    FaceLight *face = &bake->faces[index];
    PatchGrid *grid = &bake->patches.grids[index];
    bake->reflectors[index].sky = read_i32(in);
    face->direct = read_layers(worker->keep, in, lattice_size(&bake->scene.surfaces[index].lattice));
    face->normals = read_optional(in, (size_t)face->direct.size * sizeof(Vec3));
    face->openness = read_optional(in, (size_t)face->direct.size * sizeof(Rgb));
    grid->of_luxel = read_optional(in, (size_t)face->direct.size * sizeof(int));
    int count = read_i32(in);
    if (grid->of_luxel) grid->items = ARENA_RAW(worker->keep, Patch, grid->count = count);
    for (int i = 0; i < grid->count; i++) {
        Patch *patch = &grid->items[i];
        *patch = (Patch){0};
        read_raw(in, patch, offsetof(Patch, direct));
        read_raw(in, &patch->own, offsetof(PatchLight, styled));
        read_raw(in, patch->own.styled, (size_t)min_int(patch->own.count, PATCH_STYLES) * sizeof(Rgb));
    }
    patches_set_direct(worker->scratch, &bake->patches, &bake->scene, index, &face->direct);
}

void goldsrc_light_surface_directly(void *context, int index, Worker *worker) {
    Bake *bake = context;
    if (!bake->scene.surfaces[index].lit) return;
    const LightSet *const sets[] = {&bake->sample_set, &bake->patch_set, NULL};
    Recall recall = recall_start(&bake->scene, worker, RECALL_DIRECT, index, sets);
    Reader in;
    if (recall_find(&recall, &in)) {
        read_face(worker, &in, bake, index);
        return;
    }
    light_face(bake, index, &recall, worker);
    if (!recall.is_enabled) return;
    Writer out = {.arena = worker->scratch};
    write_face(&out, bake, index);
    recall_keep(&recall, bytes_of(&out.bytes));
}

void goldsrc_add_highlights(void *context, int index, Worker *worker) {
    Bake *bake = context;
    const Scene *scene = &bake->scene;
    if (!scene->surfaces[index].lit) return;
    Samples points = patches_as_samples(worker->scratch, &bake->patches, scene, index);
    Box box = samples_box(&points);
    Nearby nearby = nearby_space(worker->scratch, scene, box);
    Site site = {
        worker->scratch, bake, &bake->reflectors[index], view_from(worker->scratch, scene, &nearby), box, -1};
    Layers light = light_samples(&site, &bake->highlight_set, &points);
    patches_add_own(&bake->patches, index, &light);
}
