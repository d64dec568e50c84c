/* Faces that shine: which they are, and their division into small area lights. */
#include "goldsrc.h"
#include "mapcore/file.h"
#include "rad/models/rad_file.h"

enum { MAX_CELLS = 64 };

/* How a face shines. */
typedef struct {
    Rgb light;
    int style, entity;
    double scale, inner_cone, outer_cone, chop, gap;
    int speed; /* the key _fast */
} Emission;

typedef struct {
    GoldsrcBake *bake;
    Emission *emissions; /* by surface */
    Lights *lights;
} Emitters;

static const char *find_beside(const RadJob *job, const char *name) {
    const char *folders[] = {job->map_path ? path_folder(job->arena, job->map_path) : NULL,
                             job->program_folder, job->map_path ? "." : NULL};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *path = folders[i] ? file_find(job->arena, path_join(job->arena, folders[i], name)) : NULL;
        if (path) return path;
    }
    return NULL;
}

static const char *find_named_file(const RadJob *job, const char *name) {
    const char *longer = text_format(job->arena, "%s.rad", name), *path = file_find(job->arena, name);
    if (!path) path = file_find(job->arena, longer);
    if (!path) path = find_beside(job, name);
    if (!path) path = find_beside(job, longer);
    if (!path)
        diag_error(job->diag, source_file(name), "missing-file",
                   "there is no such file of texture lights; check the name after -lights");
    return path;
}

static bool read_rad_files(const RadJob *job, RadLines *lines) {
    const char *named = job->options->goldsrc.lights_file;
    const char *paths[3] = {find_beside(job, "lights.rad")};
    if (job->map_path) paths[1] = file_find(job->arena, text_format(job->arena, "%s.rad", job->map_path));
    if (named && !(paths[2] = find_named_file(job, named))) return false;
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (paths[i] && !rad_file_read(job->arena, paths[i], lines, job->diag)) return false;
    return true;
}

static Rgb *light_of_textures(const GoldsrcBake *bake, const RadLines *lines) {
    const char **values = goldsrc_read_table(bake, "info_texlights", false);
    for (int line = 0; line < lines->count; line++) {
        IntArray textures = name_lists_find(&bake->scene->textures_by_name, lines->items[line].texture);
        for (int i = 0; i < textures.count; i++) values[textures.items[i]] = lines->items[line].value;
    }
    Rgb *lights = ARENA_NEW(bake->scene->arena, Rgb, bake->scene->bsp->textures.count);
    for (int i = 0; i < bake->scene->bsp->textures.count; i++)
        goldsrc_parse_light_colour(values[i], &lights[i]);
    return lights;
}

static bool passes_filter(const Entity *selector, const char *key, const char *value) {
    return !*entity_text(selector, key) || text_equals(entity_text(selector, key), value);
}

static bool selects(const GoldsrcBake *bake, const Entity *selector, const Surface *surface) {
    const Entity *owner = bake->scene->models[surface->model].entity;
    Vec3 origin = entity_position(selector);
    return vec3_distance(origin, surface->centre) <= entity_number(selector, "_frange", INFINITY) &&
           fabs(plane_distance(surface->plane, origin)) <= entity_number(selector, "_fdist", INFINITY) &&
           passes_filter(selector, "_fclass", entity_class(owner)) &&
           passes_filter(selector, "_fname", entity_text(owner, "targetname"));
}

/* By texture, the light_surface entities that name it. */
static IntArray *list_selectors(const GoldsrcBake *bake) {
    const Bsp *bsp = bake->scene->bsp;
    IntArray *lists = ARENA_NEW(bake->scene->arena, IntArray, bsp->textures.count);
    for (int i = 0; i < bsp->entities.count; i++) {
        const char *name = entity_text(&bsp->entities.items[i], "_tex");
        if (!*name || !text_starts(entity_class(&bsp->entities.items[i]), "light")) continue;
        IntArray textures = name_lists_find(&bake->scene->textures_by_name, name);
        for (int k = 0; k < textures.count; k++) ARRAY_PUSH(bake->scene->arena, &lists[textures.items[k]], i);
        if (!textures.count)
            diag_warning(
                bake->scene->diag, entity_key_source(&bsp->entities.items[i], "_tex"), "key-without-effect",
                "no face has the texture %s, so its light_surface does nothing; check its _tex", name);
    }
    return lists;
}

static int nearest_selector(const GoldsrcBake *bake, const IntArray *selectors, const Surface *surface) {
    int nearest = -1;
    double min = INFINITY;
    for (int i = 0; i < selectors->count; i++) {
        const Entity *selector = &bake->scene->bsp->entities.items[selectors->items[i]];
        double distance = vec3_distance(entity_position(selector), surface->centre);
        if (distance < min && selects(bake, selector, surface)) min = distance, nearest = selectors->items[i];
    }
    return nearest;
}

static void read_selector(GoldsrcBake *bake, int surface, const Entity *selector, Emission *emission) {
    emission->light = rgb_grey(0);
    goldsrc_parse_light_colour(entity_text(selector, "_light"), &emission->light);
    emission->scale = min_of(entity_number(selector, "_scale", 1), 1e6);
    emission->inner_cone = clamp_to(entity_number(selector, "_cone", 90), 0, 90);
    emission->outer_cone = clamp_to(entity_number(selector, "_cone2", 90), emission->inner_cone, 90);
    emission->chop = *entity_text(selector, "_chop") ? max_of(entity_number(selector, "_chop", 1), 1) : 0;
    emission->gap = clamp_to(entity_number(selector, "_texlightgap", emission->gap), 0, 1e6);
    emission->speed = entity_int(selector, "_fast", 0);
    if (!*entity_text(selector, "_texcolor")) return;
    bake->rules[surface].albedo =
        goldsrc_reflectivity_of_colour(bake->options, entity_vector(selector, "_texcolor"));
    bake->reflectors[surface].reflectivity =
        rgb_scale(bake->rules[surface].albedo, bake->rules[surface].reflected_share);
}

static bool find_emission(GoldsrcBake *bake, int index, Rgb texture_light, const IntArray *selectors,
                          Emission *emission) {
    const Surface *surface = &bake->scene->surfaces[index];
    *emission = (Emission){.light = texture_light,
                           .scale = 1,
                           .inner_cone = 90,
                           .outer_cone = 90,
                           .gap = bake->options->texlight_gap};
    emission->entity = nearest_selector(bake, selectors, surface);
    const Entity *styled = bake->scene->models[surface->model].entity;
    if (emission->entity >= 0) {
        styled = &bake->scene->bsp->entities.items[emission->entity];
        read_selector(bake, index, styled, emission);
    }
    emission->light = rgb_max(emission->light, rgb_grey(0));
    if (rgb_top(emission->light) > 0 && !goldsrc_read_style(styled, &emission->style, bake->scene->diag))
        return false;
    bake->rules[index].glow = emission->light;
    bake->rules[index].glow_style = emission->style;
    return true;
}

static Rgb radiance_of(const GoldsrcBake *bake, int surface, const Emission *emission) {
    return rgb_scale(rgb_mul(emission->light, bake->rules[surface].albedo),
                     (float)max_of(emission->scale, 0));
}

static bool is_strong(const GoldsrcBake *bake, int surface, const Emission *emission) {
    if (emission->speed == 1 || emission->speed == 2) return emission->speed == 2;
    return rgb_mean(radiance_of(bake, surface, emission)) >= bake->options->strong_texlight;
}

static Light pattern_of(const GoldsrcBake *bake, int surface, const Emission *emission) {
    Light light = area_light_default(bake->scene->surfaces[surface].plane.normal);
    light.colour = radiance_of(bake, surface, emission);
    light.style = emission->style;
    light.entity = emission->entity;
    light.gap_texels = (float)emission->gap;
    light_set_cone(&light, exact_cos_degrees(emission->inner_cone), exact_cos_degrees(emission->outer_cone));
    return light;
}

/* As in vhlt, the back fades out where the front would be integrated over its outline. */
static Light turned_round(Light light) {
    Vec3 axis = vec3_of_floats(light.axis);
    store_floats(light.origin, vec3_along(vec3_of_floats(light.origin), axis, -2 * SAMPLE_LIFT));
    store_floats(light.axis, vec3_negate(axis));
    light.outline_gain = 0;
    return light;
}

static void divide_surface(void *context, int index, Worker *worker) {
    const Emitters *emitters = context;
    const GoldsrcBake *bake = emitters->bake;
    const Surface *surface = &bake->scene->surfaces[index];
    const Emission *emission = &emitters->emissions[index];
    if (rgb_top(radiance_of(bake, index, emission)) <= 0) return;
    double chop = is_strong(bake, index, emission) ? bake->options->texture_chop : bake->options->chop;
    CellGrid grid = surface_cell_grid(
        surface, emission->chop > 0 ? emission->chop : max_of(chop * bake->rules[index].chop_scale, 1),
        MAX_CELLS);
    const Cell *cells = surface_cells(worker->scratch, surface, &grid);
    LocalTree local_tree = local_tree_cut(worker->scratch, bake->scene, box_grow(surface->box, 1));
    Light pattern = pattern_of(bake, index, emission);
    /* The engine draws an entity's liquid from both sides, though it has only one face. */
    bool both_ways = surface->model && surface_texture_name(bake->scene, surface)[0] == '!';
    ARRAY_RESERVE(worker->keep, &emitters->lights[index], grid.columns * grid.rows);
    for (const Cell *cell = cells; cell < cells + (ptrdiff_t)grid.columns * grid.rows; cell++) {
        Light light = pattern;
        if (!area_light_fit(worker->keep, &light, cell, &local_tree, bake->options->emitter_range)) continue;
        ARRAY_PUSH(worker->keep, &emitters->lights[index], light);
        if (both_ways) ARRAY_PUSH(worker->keep, &emitters->lights[index], turned_round(light));
    }
}

bool goldsrc_add_texture_lights(GoldsrcBake *bake) {
    const Scene *scene = bake->scene;
    RadLines lines = {0};
    if (!read_rad_files(bake->job, &lines)) return false;
    const Rgb *texture_lights = light_of_textures(bake, &lines);
    const IntArray *selectors = list_selectors(bake);
    Emitters emitters = {bake, ARENA_NEW(scene->arena, Emission, scene->surface_count),
                         ARENA_NEW(scene->arena, Lights, scene->surface_count)};
    for (int i = 0; i < scene->surface_count; i++) {
        int texture = scene->surfaces[i].texture;
        if (scene->surfaces[i].lit &&
            !find_emission(bake, i, texture_lights[texture], &selectors[texture], &emitters.emissions[i]))
            return false;
    }
    scene_for_surfaces(scene, NULL, divide_surface, &emitters);
    for (int i = 0; i < scene->surface_count; i++) {
        if (!emitters.lights[i].count) continue;
        Lights *lights = !bake->options->fast && is_strong(bake, i, &emitters.emissions[i])
                             ? &bake->sample_lights
                             : &bake->patch_lights;
        for (int k = 0; k < emitters.lights[i].count; k++)
            ARRAY_PUSH(scene->arena, lights, emitters.lights[i].items[k]);
    }
    return true;
}
