/* Bounce as Quake's mappers know it: each face shines what it gained in the last pass, from its middle. That
 * light changes slowly, so it is measured once per luxel however many samples a luxel has. */
#include "bake.h"

#define NEAREST_REFLECTOR 128 /* a face nearer than this is as bright as one at this distance */
#define BOUNCE_GATE 0.01f
#define NOISE_BYTES 1.5
#define FEW_REFLECTORS 256 /* so few are all traced */

void quake_note_gain(Worker *worker, Bake *bake, int surface, const Layers *gain) {
    FaceLight *face = &bake->faces[surface];
    face->gained = (Layers){.size = 1};
    for (int k = 0; k < gain->count && bake->rules[surface].reflects; k++) {
        const Layer *layer = &gain->items[k];
        if (layer->role != ROLE_ADD || (layer->style && !bake->options->bounce_styled)) continue;
        Rgb sum = {0, 0, 0};
        for (int i = 0; i < gain->size; i++) sum = rgb_add(sum, layer->values[i]);
        *layers_get(worker->keep, &face->gained, layer->style, ROLE_ADD) =
            rgb_scale(sum, 1 / (float)gain->size);
    }
}

static Light reflector_of(const Bake *bake, const Surface *surface, const Layer *gain) {
    const QuakeOptions *options = bake->options;
    Rgb albedo = rgb_grey(127);
    if (options->bounce_colour_scale > 0)
        albedo =
            rgb_mix(albedo, bake->texture_colours[surface->texture], (float)options->bounce_colour_scale);
    Light light = light_default();
    light.colour = rgb_scale(rgb_mul(gain->values[0], albedo), 1.0f / 255);
    light.colour = rgb_scale(light.colour, least_of(rgb_top(light.colour), 1) *
                                               (float)(surface->area * 0.5 * options->bounce_scale));
    light.style = gain->style;
    light.is_area = true;
    light.falloff = FALLOFF_SQUARE;
    light.distance_scale = (float)options->distance_scale;
    light.distance_least = NEAREST_REFLECTOR;
    light.axis_base = 0;
    light.axis_slope = 1;
    light_set_cone(&light, 0, 0);
    return light;
}

static LightSet gather_reflectors(Bake *bake) {
    const Scene *scene = &bake->scene;
    Arena *scratch = arena_create_child(scene->arena);
    float gate = bake->options->emissive_quality == EMISSIVE_HIGH ? 0 : BOUNCE_GATE;
    Lights lights = {0};
    ARRAY_RESERVE(scratch, &lights, scene->surface_count);
    for (int i = 0; i < scene->surface_count; i++) {
        for (int k = 0; k < bake->faces[i].gained.count; k++) {
            Light light = reflector_of(bake, &scene->surfaces[i], &bake->faces[i].gained.items[k]);
            if (rgb_top(light.colour) > gate * NEAREST_REFLECTOR * NEAREST_REFLECTOR)
                quake_add_face_emitters(scratch, &lights, bake, &scene->surfaces[i], light,
                                        bake->options->bounce_cell);
        }
    }
    double noise = lights.count > FEW_REFLECTORS ? NOISE_BYTES / sqrt(bake->options->extra) : 0;
    Tolerance tolerance = {(float)(noise / max_of(bake->options->range, 0.01)), 0};
    LightSet set = light_set_build(scene->arena, scene, &lights, gate, tolerance);
    arena_destroy(scratch);
    return set;
}

/* From a value per luxel to one per sample, with the dirt. */
static void spread_to_samples(const Bake *bake, int surface, const Rgb *luxels, Rgb *values) {
    const Lattice *lattice = &bake->scene.surfaces[surface].lattice;
    const FaceLight *face = &bake->faces[surface];
    int per_luxel = bake->options->extra;
    for (int y = 0, i = 0; y < lattice->height * per_luxel; y++) {
        for (int x = 0; x < lattice->width * per_luxel; x++, i++) {
            if (!face->live[i]) continue;
            values[i] = per_luxel == 1 ? luxels[i]
                                       : value_between(luxels, lattice->width, lattice->height,
                                                       ((float)x + 0.5f) / (float)per_luxel - 0.5f,
                                                       ((float)y + 0.5f) / (float)per_luxel - 0.5f);
            if (face->occlusion)
                values[i] = rgb_scale(values[i], dirt_factor(&bake->world_dirt, face->occlusion[i]));
        }
    }
}

static Layers bounce_on_luxels(const Bake *bake, int index, Worker *worker) {
    const Surface *surface = &bake->scene.surfaces[index];
    int bounce = bake->sets.count - 1;
    const LightSet *const sets[] = {&bake->sets.items[bounce], NULL};
    Recall recall = recall_start(&bake->scene, worker, RECALL_DIRECT + bounce, index, sets);
    Layers luxels = {.size = lattice_size(&surface->lattice)};
    Reader in;
    if (recall_find(&recall, &in)) return read_layers(worker->scratch, &in, luxels.size);
    Sampling sampling = quake_place_samples(worker->scratch, bake, surface, 1);
    sampling.recall = &recall;
    quake_shine_on(worker->scratch, bake, sets[0], &sampling, false, &luxels);
    for (int k = 0; k < luxels.count && bake->options->extra > 1; k++)
        fill_unknown(worker->scratch, luxels.items[k].values, sampling.samples.live, surface->lattice.width,
                     surface->lattice.height);
    if (!recall.is_awake) return luxels;
    Writer out = {.arena = worker->scratch};
    write_layers(&out, &luxels);
    recall_keep(&recall, bytes_of(&out.bytes));
    return luxels;
}

static void bounce_on_surface(void *context, int index, Worker *worker) {
    Bake *bake = context;
    const Surface *surface = &bake->scene.surfaces[index];
    if (!surface->lit || bake->rules[index].keys->ignores_lights) return;
    FaceLight *face = &bake->faces[index];
    Layers luxels = bounce_on_luxels(bake, index, worker), gain = {.size = face->samples.size};
    for (int k = 0; k < luxels.count; k++) {
        const Layer *layer = &luxels.items[k];
        Rgb *values = layers_get(worker->scratch, &gain, layer->style, ROLE_ADD);
        spread_to_samples(bake, index, layer->values, values);
        /* Floors come before bounce, so where there is one it is raised too. */
        Rgb *sum = layers_get(worker->keep, &face->samples, layer->style, ROLE_ADD),
            *floor = layers_find(&face->samples, layer->style, ROLE_FLOOR);
        for (int i = 0; i < gain.size; i++) sum[i] = rgb_add(sum[i], values[i]);
        for (int i = 0; i < gain.size && floor; i++) floor[i] = rgb_add(floor[i], values[i]);
    }
    quake_note_gain(worker, bake, index, &gain);
}

void quake_add_bounces(Bake *bake) {
    if (bake->options->bounce_colour_scale > 0) quake_measure_textures(bake);
    for (int pass = 0; pass < bake->options->bounces; pass++) {
        LightSet set = gather_reflectors(bake);
        if (light_set_is_empty(&set)) return;
        ARRAY_PUSH(bake->scene.arena, &bake->sets, set);
        scene_for_surfaces(&bake->scene, "bounce", bounce_on_surface, bake);
    }
}
