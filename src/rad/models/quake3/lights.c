/* Lights from entities and from shaders, with q3map2's strengths. */
#include "core/base/each.h"
#include "quake3.h"
#include "rad/directions.h"

#define POINT_SCALE 7500
#define LINEAR_SCALE (POINT_SCALE / 8000.0)
#define AREA_SCALE 0.75
#define BACKSPLASH_SCALE 0.0025
#define NEAREST 16
#define SPOT_EDGE 16 /* a spot fades from this far inside its radius to this far outside */
#define USUAL_CELL 512
#define FAINT_AREA_LIGHT 0.004f
enum { FLAG_LINEAR = 1, FLAG_NO_ANGLE = 2, FLAG_NO_GRID = 16, FLAG_RAW_COLOUR = 32 };
enum { MAX_SAMPLES = 256, MAX_SKY_STEPS = 16, MAX_HALVINGS = 12, SURFACES_PER_TASK = 64 };

typedef struct {
    Quake3Bake *bake;
    Arena *arena;
    Lights lamps, grid_lamps; /* with the suns */
    Lights *areas;            /* by task */
} Finder;

static void add_lamp(Finder *finder, Light light, bool on_surfaces, bool on_grid) {
    if (on_surfaces) ARRAY_PUSH(finder->arena, &finder->lamps, light);
    if (on_grid) ARRAY_PUSH(finder->arena, &finder->grid_lamps, light);
}

static Light point_light(Vec3 origin, Rgb colour) {
    Light light = light_default();
    light_place(&light, origin);
    light.colour = colour;
    light.falloff = FALLOFF_SQUARE;
    light.distance_scale = 1;
    light.distance_min = NEAREST;
    return light;
}

static void add_suns(Finder *finder, Vec3 toward, Rgb colour, double spread_degrees, double samples) {
    int count = spread_degrees > 0 ? (int)clamp_to(samples, 1, MAX_SAMPLES) : 1;
    Light light = light_default();
    light.is_sun = true;
    light.colour =
        rgb_scale(colour, (float)(finder->bake->options->sky_scale * finder->bake->options->scale / count));
    for (int i = 0; i < count && rgb_top(light.colour) > 0; i++) {
        double height =
            count > 1 ? 1 - (1 - exact_cos_degrees(min_of(spread_degrees, 90))) * (i + 0.5) / count : 1;
        store_floats(light.axis, vec3_negate(about_axis(toward, spiral_direction(i, height))));
        add_lamp(finder, light, true, true);
    }
}

static Rgb hue_of(const ShaderMaterial *material) {
    return rgb_hue(vec3_is_zero(material->shader.light_colour) ? material->colour
                                                               : rgb_of(material->shader.light_colour));
}

/* Rings of suns, and one overhead if the dome reaches there. */
static void add_dome(Finder *finder, ShaderDome dome, Rgb hue) {
    int rings = (int)clamp_to(dome.steps, 2, MAX_SKY_STEPS) - 1, has_top = dome.elevations[1] == 90,
        count = 4 * rings * rings + has_top;
    Rgb share = rgb_scale(hue, (float)dome.strength / (float)count);
    for (int i = 0; i < count; i++) {
        int ring = i / (4 * rings);
        double elevation =
            dome.elevations[0] + (ring + 0.5) * (dome.elevations[1] - dome.elevations[0]) / (rings + has_top);
        add_suns(finder,
                 direction_of((i % (4 * rings) + (double)ring / rings) * 90 / rings,
                              ring < rings ? elevation : 90),
                 share, 0, 1);
    }
}

static void add_sky(Finder *finder, const ShaderMaterial *material) {
    const Shader *shader = &material->shader;
    if (entity_int(finder->bake->scene->bsp->entities.items, "_noshadersun", 0)) return;
    for (int i = 0; i < shader->suns.count; i++) {
        ShaderSun sun = shader->suns.items[i];
        add_suns(finder, direction_of(sun.azimuth, sun.elevation),
                 rgb_of(vec3_scale(vec3_unit(sun.colour), sun.strength)), sun.spread, sun.samples);
    }
    for (int i = 0; i < shader->domes.count; i++) add_dome(finder, shader->domes.items[i], hue_of(material));
}

static void aim_spot(Light *light, const Entity *entity, Vec3 way) {
    double radius = entity_number(entity, "radius", 0), depth = vec3_length(way);
    if (radius <= 0) radius = 64;
    double inner = max_of(radius - SPOT_EDGE, 0), outer = radius + SPOT_EDGE;
    store_floats(light->axis, vec3_unit(way));
    light_set_cone(light, depth / sqrt(depth * depth + inner * inner),
                   depth / sqrt(depth * depth + outer * outer));
}

static void shape_lamp(Light *light, const Entity *entity, int flags, double strength) {
    double angle_scale = flags & (FLAG_LINEAR | FLAG_NO_ANGLE) ? 0
                         : entity_number(entity, "_anglescale", 0) > 0
                             ? min_of(entity_number(entity, "_anglescale", 0), 1)
                             : 1;
    light->receiver_slope = (float)angle_scale;
    light->receiver_base = (float)(1 - angle_scale);
    if (!(flags & FLAG_LINEAR)) return;
    double fade = entity_number(entity, "fade", 0) > 0 ? entity_number(entity, "fade", 0) : 1;
    light->colour = rgb_scale(light->colour, (float)(LINEAR_SCALE / POINT_SCALE));
    light->falloff = FALLOFF_LINEAR;
    light->distance_scale = (float)clamp_to(fade / (LINEAR_SCALE * fabs(strength)), 1e-9, 1e9);
    light->distance_min = NEAREST * light->distance_scale;
}

static void add_entity_light(Finder *finder, const Entity *entity) {
    const Quake3Bake *bake = finder->bake;
    int flags = entity_int(entity, "spawnflags", 0);
    double strength = entity_number(entity, "_light", 0), scale = entity_number(entity, "scale", 0);
    if (strength == 0) strength = entity_number(entity, "light", 0);
    strength = clamp_to((strength != 0 ? strength : 300) * (scale != 0 ? scale : 1), -1e9, 1e9);
    Rgb colour = rgb_of(vec3_min(vec3_abs(entity_vector(entity, "_color")), vec3_splat(1e6)));
    if (!(flags & FLAG_RAW_COLOUR) || !entity_has(entity, "_color")) colour = rgb_hue(colour);
    Vec3 origin = entity_position(entity);
    const Entity *target = entity_index_find(&bake->scene->named_in_any_case, entity_text(entity, "target"));
    if (entity_has(entity, "target") && !target)
        diag_warning(diag_at(bake->scene->diag, origin), entity->source, "missing-target",
                     "the light at " VEC3_FORMAT
                     " has the target \"%s\", but nothing has that targetname, so it shines every way",
                     VEC3_ARGS(origin), entity_text(entity, "target"));
    Vec3 way = target ? vec3_sub(entity_position(target), origin) : vec3_splat(0);
    double spread =
        clamp_to(entity_number(entity, "_deviance",
                               entity_number(entity, "_deviation", entity_number(entity, "_jitter", 0))),
                 0, 1e4);
    double samples = clamp_to(entity_number(entity, "_samples", 1), 1, MAX_SAMPLES);
    if (!vec3_is_zero(way) && entity_int(entity, "_sun", 0)) {
        add_suns(finder, vec3_unit(vec3_negate(way)), rgb_scale(colour, (float)strength), spread, samples);
        return;
    }
    int count = spread > 0 ? (int)samples : 1;
    strength *= bake->options->point_scale * bake->options->scale / count;
    Light light = point_light(origin, rgb_scale(colour, (float)(POINT_SCALE * strength)));
    light.distance_min = (float)clamp_to(entity_number(entity, "_extradist", 0), NEAREST, 1e6);
    if (!vec3_is_zero(way)) aim_spot(&light, entity, way);
    shape_lamp(&light, entity, target ? 0 : flags, strength);
    LocalTree local_tree =
        local_tree_cut(finder->arena, bake->scene, box_grow((Box){origin, origin}, spread + 3));
    for (int i = 0; i < count; i++) {
        Vec3 place = vec3_along(
            origin, vec3(scatter(i, 0.8191725134), scatter(i, 0.6710436067), scatter(i, 0.5497004779)),
            spread);
        quake3_free_point(&local_tree, &place, 1);
        light_place(&light, place);
        add_lamp(finder, light, !entity_is(entity, "lightJunior"), !(flags & FLAG_NO_GRID));
    }
}

typedef struct {
    const Quake3Bake *bake;
    const DrawSurface *draw_surface;
    Worker *worker;
    Lights *lights;
    Rgb colour;
} Emitter;

static void add_cell(const Emitter *emitter, Winding outline, Vec3 normal) {
    const Shader *shader = &emitter->draw_surface->material->shader;
    Cell cell = cell_of(outline);
    LocalTree local_tree =
        local_tree_cut(emitter->worker->scratch, emitter->bake->scene, box_grow(winding_box(outline), 1));
    for (int side = 0;
         side <= (shader->traits & SHADER_TWO_SIDED || shader->contents & IBSP_FOG) && cell.area > 0.1;
         side++) {
        Light light = area_light_default(side ? vec3_negate(normal) : normal);
        light.colour = rgb_scale(emitter->colour, AREA_SCALE);
        if (area_light_fit(emitter->worker->keep, &light, &cell, &local_tree, true))
            ARRAY_PUSH(emitter->worker->keep, emitter->lights, light);
    }
}

/* Returns whether it had to be cut. */
static bool add_cells(const Emitter *emitter, Winding outline, Vec3 normal, int halvings) {
    double given = emitter->draw_surface->material->shader.light_cell;
    Box box = winding_box(outline);
    int axis = vec3_major_axis(box_size(box));
    if (box_size(box).at[axis] <= (given > 0 ? max_of(given, NEAREST) : USUAL_CELL) ||
        halvings == MAX_HALVINGS) {
        add_cell(emitter, outline, normal);
        return false;
    }
    WindingHalves halves = winding_split(emitter->worker->scratch, outline,
                                         (Plane){vec3_axis(axis, 1), box_centre(box).at[axis]}, 0.01);
    add_cells(emitter, halves.front, normal, halvings + 1);
    add_cells(emitter, halves.back, normal, halvings + 1);
    return true;
}

/* A point before each small lamp lights the lamp itself. */
static void add_surface_light(const Emitter *emitter) {
    const Shader *shader = &emitter->draw_surface->material->shader;
    Arena *keep = emitter->worker->keep;
    if (shader->traits & SHADER_SPRITE) {
        ARRAY_PUSH(
            keep, emitter->lights,
            point_light(box_centre(emitter->draw_surface->box), rgb_scale(emitter->colour, POINT_SCALE)));
        return;
    }
    Outlines outlines = draw_surface_outlines(emitter->worker->scratch, emitter->draw_surface);
    for (int i = 0; i < outlines.count; i++) {
        Vec3 area = winding_area_vector(outlines.items[i]), normal = vec3_unit(area),
             size = box_size(winding_box(outlines.items[i]));
        add_cells(emitter, outlines.items[i], normal, 0);
        if (shader->backsplash[0] <= 0 ||
            size.at[vec3_major_axis(size)] > (shader->light_cell > 0 ? shader->light_cell : 999))
            continue;
        ARRAY_PUSH(
            keep, emitter->lights,
            point_light(vec3_along(winding_centre(outlines.items[i]), normal, shader->backsplash[1] + 1),
                        rgb_scale(emitter->colour,
                                  (float)(BACKSPLASH_SCALE * shader->backsplash[0] * vec3_length(area)))));
    }
}

static void add_surface_lights(void *context, int task, Worker *worker) {
    const Finder *finder = context;
    const Quake3Bake *bake = finder->bake;
    for (int i = task * SURFACES_PER_TASK;
         i < min_int((task + 1) * SURFACES_PER_TASK, bake->scene->bsp->surfaces.count); i++) {
        const DrawSurface *draw_surface = &bake->draw_surfaces[i];
        double strength =
            draw_surface->material->shader.light * bake->options->area_scale * bake->options->scale;
        if (strength > 0 && draw_surface->mesh.index_count)
            add_surface_light(&(Emitter){bake, draw_surface, worker, &finder->areas[task],
                                         rgb_scale(hue_of(draw_surface->material), (float)strength)});
    }
}

/* Null if some sky is in no leaf of the world. */
static uint32_t *find_sky_row(const Quake3Bake *bake) {
    const Bsp *bsp = bake->scene->bsp;
    for (int i = 0; i < bsp->surfaces.count; i++)
        if (bake->draw_surfaces[i].model &&
            ibsp_shader_of(bsp, &bsp->surfaces.items[i])->surface_flags & SURF_SKY)
            return NULL;
    uint32_t *row = ARENA_NEW(bake->scene->arena, uint32_t, pvs_row_words(bsp));
    for (int i = 1; i < bsp->leaves.count; i++) {
        const BspLeaf *leaf = &bsp->leaves.items[i];
        for (int mark = leaf->first_marksurface; mark < leaf->first_marksurface + leaf->marksurface_count;
             mark++)
            if (ibsp_shader_of(bsp, &bsp->surfaces.items[bsp->marksurfaces.items[mark]])->surface_flags &
                SURF_SKY)
                pvs_row_mark(row, pvs_place_of(bsp, i));
    }
    return row;
}

#define GRAIN 0.5f /* of a byte; the grid, which shows only on what moves, has a coarser one */

static void add_set(Quake3Bake *bake, LightSets *sets, const Lights *lights, Tolerance tolerance) {
    if (!lights->count) return;
    Lights own = *lights;
    ARRAY_UNSHARE(bake->scene->arena, &own);
    LightSet set = light_set_build(bake->scene->arena, bake->scene, &own, tolerance);
    if (set.suns.count) set.sky_row = find_sky_row(bake);
    ARRAY_PUSH(bake->scene->arena, sets, set);
}

/* A point in the air has no cosine, and no horizon to cut a polygon by. */
void quake3_add_grid_lights(Quake3Bake *bake, const Lights *lights, float cutoff) {
    FOR_EACH (Light, light, *lights) {
        light->receiver_base = 1;
        light->receiver_slope = 0;
        if (light->outline) light->distance_min = sqrtf(1 / light->outline_gain);
        light->outline = NULL;
    }
    add_set(bake, &bake->grid_sets, lights, (Tolerance){.cutoff = cutoff, .grain = 4 * GRAIN});
}

void quake3_find_lights(Quake3Bake *bake) {
    const Bsp *bsp = bake->scene->bsp;
    int tasks = (bsp->surfaces.count + SURFACES_PER_TASK - 1) / SURFACES_PER_TASK;
    Finder finder = {bake, arena_create_child(bake->scene->arena)};
    finder.areas = ARENA_NEW(finder.arena, Lights, tasks);
    for (int i = 0; i < bsp->shaders.count; i++)
        if (bake->materials[i].is_used) add_sky(&finder, &bake->materials[i]);
    for (int i = 1; i < bsp->entities.count; i++)
        if (text_starts_nocase(entity_class(&bsp->entities.items[i]), "light"))
            add_entity_light(&finder, &bsp->entities.items[i]);
    pool_for(bake->scene->pool, NULL, tasks, add_surface_lights, &finder);
    Lights areas = {0};
    for (int i = 0; i < tasks; i++)
        for (int k = 0; k < finder.areas[i].count; k++)
            ARRAY_PUSH(finder.arena, &areas, finder.areas[i].items[k]);
    if (!finder.lamps.count && !areas.count && rgb_top(bake->ambient) <= 0)
        diag_warning(bake->scene->diag, NO_SOURCE, "no-lights",
                     "the map has no lights; add a light entity, or a shader that shines");
    diag_info(bake->scene->diag, "%d surfaces, %d lights", bsp->surfaces.count,
              finder.lamps.count + areas.count);

    float area_cutoff = bake->options->fast ? 1 : FAINT_AREA_LIGHT;
    add_set(bake, &bake->sets, &finder.lamps, (Tolerance){.cutoff = 1});
    add_set(bake, &bake->sets, &areas, (Tolerance){.cutoff = area_cutoff, .grain = GRAIN});
    quake3_add_grid_lights(bake, &finder.grid_lamps, 1);
    quake3_add_grid_lights(bake, &areas, area_cutoff);
    arena_destroy(finder.arena);
}
