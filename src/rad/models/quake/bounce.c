/* Bounce as Quake's mappers know it: each face shines what it gained in the last pass, from its middle. That
 * light changes slowly, so it is measured once per luxel however many samples a luxel has. */
#include "quake.h"
#include "rad/bounce/virtual_lights.h"

#define NEAREST_LIGHT_UNITS 128 /* a face nearer than this is as bright as one at this distance */
#define BOUNCE_CUTOFF 0.01f
#define NOISE_BYTES 1.5
#define FEW_VIRTUAL_LIGHTS 256 /* so few are all traced */

static Light virtual_light_of(const QuakeBake *bake, const Surface *surface, const Layer *gain) {
    const QuakeOptions *options = bake->options;
    Rgb albedo = rgb_grey(127);
    if (options->bounce_colour_scale > 0)
        albedo =
            rgb_mix(albedo, bake->texture_colours[surface->texture], (float)options->bounce_colour_scale);
    Light light = light_default();
    light.colour = rgb_scale(rgb_mul(gain->values[0], albedo), 1.0f / 255);
    light.colour = rgb_scale(light.colour, min_float(rgb_top(light.colour), 1) *
                                               (float)(surface->area * 0.5 * options->bounce_scale));
    light.style = gain->style;
    light.is_area = true;
    light.falloff = FALLOFF_SQUARE;
    light.distance_scale = (float)options->distance_scale;
    light.distance_min = NEAREST_LIGHT_UNITS;
    light.axis_base = 0;
    light.axis_slope = 1;
    light_set_cone(&light, 0, 0);
    return light;
}

/* The share of a face's light that one block of its luxels has gained, and a place in the block that is lit.
 */
typedef struct {
    Rgb sum;
    Vec3 place;
    double min; /* the distance of that from the middle */
} Block;

static Rgb gain_of_luxel(const QuakeBake *bake, const LuxelGrid *luxel_grid, const Rgb *values, int x,
                         int y) {
    int per_luxel = bake->options->extra;
    return values[(y * per_luxel + per_luxel / 2) * luxel_grid->width * per_luxel + x * per_luxel +
                  per_luxel / 2];
}

static Block measure_block(const QuakeBake *bake, int index, const Rgb *values, int left, int top, int side) {
    const Surface *surface = &bake->scene->surfaces[index];
    const LuxelGrid *luxel_grid = &surface->luxel_grid;
    Block block = {.min = INFINITY};
    Vec3 middle = luxel_grid_point(luxel_grid, left + (side - 1) / 2.0, top + (side - 1) / 2.0);
    for (int pass = 0, count = 0; pass < 2; pass++) {
        for (int y = top; y < min_int(top + side, luxel_grid->height); y++) {
            Run run = surface_inner_run(surface, luxel_grid_point(luxel_grid, 0, y), luxel_grid->step[0],
                                        luxel_grid->width, -ON_OUTLINE_UNITS, 0);
            for (int x = max_int(left, run.first); x < min_int(left + side, run.end); x++) {
                if (!bake->faces[index].open[y * luxel_grid->width + x]) continue;
                Rgb gain = gain_of_luxel(bake, luxel_grid, values, x, y);
                Vec3 point = luxel_grid_point(luxel_grid, x, y);
                if (!pass) block.sum = rgb_add(block.sum, gain), count++;
                if (pass && 2 * rgb_top(gain) * (float)count >= rgb_top(block.sum) &&
                    vec3_distance(point, middle) < block.min)
                    block.min = vec3_distance(point, middle), block.place = surface_inset(surface, point, 1);
            }
        }
    }
    return block;
}

static int count_luxels_on(const Surface *surface) {
    const LuxelGrid *luxel_grid = &surface->luxel_grid;
    int count = 0;
    for (int y = 0; y < luxel_grid->height; y++) {
        Run run = surface_inner_run(surface, luxel_grid_point(luxel_grid, 0, y), luxel_grid->step[0],
                                    luxel_grid->width, -ON_OUTLINE_UNITS, 0);
        count += run.end - run.first;
    }
    return count;
}

/* The middle of a face that a wall stands on may be on its dark side, so it shines in blocks, from lit
 * places. */
static void add_gleams(Worker *worker, QuakeBake *bake, int index, const Layer *gain) {
    const Surface *surface = &bake->scene->surfaces[index];
    const LuxelGrid *luxel_grid = &surface->luxel_grid;
    int side =
        (int)clamp_to(NEAREST_LIGHT_UNITS / vec3_length(luxel_grid->step[0]), 1, luxel_grid_size(luxel_grid));
    float share = 1 / (float)max_int(count_luxels_on(surface), 1);
    for (int top = 0; top < luxel_grid->height; top += side) {
        for (int left = 0; left < luxel_grid->width; left += side) {
            Block block = measure_block(bake, index, gain->values, left, top, side);
            if (block.min < INFINITY && rgb_mean(block.sum) > 0)
                ARRAY_PUSH(worker->keep, &bake->faces[index].gleams,
                           (Gleam){block.place, rgb_scale(block.sum, share), gain->style});
        }
    }
}

void quake_note_gain(Worker *worker, QuakeBake *bake, int surface, const Layers *gain) {
    QuakeFace *face = &bake->faces[surface];
    face->gained = (Layers){.size = 1};
    face->gleams.count = 0;
    for (int k = 0; k < gain->count && bake->rules[surface].reflects; k++) {
        const Layer *layer = &gain->items[k];
        if (layer->role != ROLE_ADD || (layer->style && !bake->options->bounce_styled)) continue;
        if (face->open) {
            add_gleams(worker, bake, surface, layer);
            continue;
        }
        Rgb sum = {0, 0, 0};
        for (int i = 0; i < gain->size; i++) sum = rgb_add(sum, layer->values[i]);
        *layers_get(worker->keep, &face->gained, layer->style, ROLE_ADD) =
            rgb_scale(sum, 1 / (float)gain->size);
    }
}

/* Together they are as bright as the face would be from its middle. */
static void shine_gleams(Arena *arena, Lights *lights, const QuakeBake *bake, int index, float min) {
    const Surface *surface = &bake->scene->surfaces[index];
    const QuakeFace *face = &bake->faces[index];
    for (int first = 0, end = 0; first < face->gleams.count; first = end) {
        const Gleam *gleams = face->gleams.items;
        Rgb mean = rgb_grey(0);
        for (; end < face->gleams.count && gleams[end].style == gleams[first].style; end++)
            mean = rgb_add(mean, gleams[end].gain);
        const Light whole = virtual_light_of(bake, surface, &(Layer){gleams[first].style, ROLE_ADD, &mean});
        for (int i = first; i < end && rgb_top(whole.colour) > min; i++) {
            Light light = whole;
            light.colour = rgb_scale(whole.colour, rgb_mean(gleams[i].gain) / rgb_mean(mean));
            store_floats(light.axis, surface->plane.normal);
            light_place(&light, vec3_along(gleams[i].place, surface->plane.normal, QUAKE_SAMPLE_LIFT));
            ARRAY_PUSH(arena, lights, light);
        }
    }
}

/* The set outlasts the bounce, as the light grid and the models' minlight need it too. */
static LightSet make_virtual_lights(Arena *scratch, void *context) {
    QuakeBake *bake = context;
    const Scene *scene = bake->scene;
    float cutoff = bake->options->emissive_quality == EMISSIVE_HIGH ? 0 : BOUNCE_CUTOFF;
    Lights lights = {0};
    ARRAY_RESERVE(scratch, &lights, scene->surface_count);
    for (int i = 0; i < scene->surface_count; i++) {
        shine_gleams(scratch, &lights, bake, i, cutoff * NEAREST_LIGHT_UNITS * NEAREST_LIGHT_UNITS);
        for (int k = 0; k < bake->faces[i].gained.count; k++) {
            Light light = virtual_light_of(bake, &scene->surfaces[i], &bake->faces[i].gained.items[k]);
            if (rgb_top(light.colour) > cutoff * NEAREST_LIGHT_UNITS * NEAREST_LIGHT_UNITS)
                quake_add_face_emitters(scratch, &lights, bake, &scene->surfaces[i], light,
                                        bake->options->bounce_cell);
        }
    }
    double noise = lights.count > FEW_VIRTUAL_LIGHTS ? NOISE_BYTES / sqrt(bake->options->extra) : 0;
    Tolerance tolerance = {(float)(noise / max_of(bake->options->range, 0.01)), 0};
    LightSet set = light_set_build(scene->arena, scene, &lights, cutoff, tolerance);
    if (!light_set_is_empty(&set)) ARRAY_PUSH(scene->arena, &bake->sets, set);
    return set;
}

/* From a value per luxel to one per sample, with the dirt. */
static void spread_to_samples(const QuakeBake *bake, int surface, const Rgb *luxels, Rgb *values) {
    const LuxelGrid *luxel_grid = &bake->scene->surfaces[surface].luxel_grid;
    const QuakeFace *face = &bake->faces[surface];
    int per_luxel = bake->options->extra;
    for (int y = 0, i = 0; y < luxel_grid->height * per_luxel; y++) {
        for (int x = 0; x < luxel_grid->width * per_luxel; x++, i++) {
            if (!face->live[i]) continue;
            values[i] = per_luxel == 1 ? luxels[i]
                                       : value_between(luxels, luxel_grid->width, luxel_grid->height,
                                                       ((float)x + 0.5f) / (float)per_luxel - 0.5f,
                                                       ((float)y + 0.5f) / (float)per_luxel - 0.5f);
            if (face->occlusion)
                values[i] = rgb_scale(values[i], dirt_factor(&bake->world_dirt, face->occlusion[i]));
        }
    }
}

static void fill_luxels(Arena *scratch, const QuakeBake *bake, int index, const bool *live,
                        const Layers *luxels) {
    const LuxelGrid luxel_grid = luxel_grid_lifted(&bake->scene->surfaces[index], QUAKE_SAMPLE_LIFT);
    const bool *open = bake->faces[index].open;
    const Seals seals =
        open ? seals_find(scratch, scratch, bake->scene, &luxel_grid, open, false) : (Seals){0};
    for (int k = 0; k < luxels->count; k++) {
        fill_unknown(scratch, luxels->items[k].values, live, luxel_grid.width, luxel_grid.height);
        seals_apply(&seals, luxels->items[k].values);
    }
}

typedef struct {
    const QuakeBake *bake;
    LightCache *cache;
    const LightSet *lights;
    int surface, bounce;
} BounceInput;

static void code_bounce_input(CacheCodec *codec, const void *data) {
    const BounceInput *input = data;
    CACHE_PUT(codec, input->surface);
    CACHE_PUT(codec, input->bounce);
}

static void code_luxels(CacheCodec *codec, Worker *worker, const void *input, void *luxels) {
    (void)input;
    code_layers(codec, worker->scratch, luxels);
}

static bool light_luxels(Worker *worker, const void *data, void *luxels) {
    const BounceInput *input = data;
    const QuakeBake *bake = input->bake;
    QuakeSampling sampling =
        quake_place_samples(worker->scratch, bake, &bake->scene->surfaces[input->surface], 1);
    sampling.cache = input->cache;
    quake_shine_on(worker->scratch, bake, input->lights, &sampling, false, luxels);
    if (bake->options->extra > 1)
        fill_luxels(worker->scratch, bake, input->surface, sampling.samples.live, luxels);
    return true;
}

/* Here a luxel gets its bounce. */
static void receive_bounce(Worker *worker, void *context, int index, const LightSet *lights, int bounce) {
    static const Step step = {"bounce", code_bounce_input, code_luxels, light_luxels};
    QuakeBake *bake = context;
    const Surface *surface = &bake->scene->surfaces[index];
    if (!surface->lit || bake->rules[index].keys->ignores_lights) return;
    QuakeFace *face = &bake->faces[index];
    Layers luxels = {.size = luxel_grid_size(&surface->luxel_grid)}, gain = {.size = face->samples.size};
    const LightSet *const sets[] = {lights, NULL};
    LightCache cache = light_cache_start(bake->scene, worker, sets, NULL);
    light_cache_run(&cache, &step, &(BounceInput){bake, &cache, lights, index, bounce}, &luxels);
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

void quake_bounce(void *context) {
    QuakeBake *bake = context;
    if (bake->options->bounce_colour_scale > 0) quake_measure_textures(bake);
    const VirtualLightRules rules = {bake->options->bounces, make_virtual_lights, receive_bounce};
    bounce_by_virtual_lights(bake->scene, &rules, bake);
}
