/* Direct light: a sample gets a light if a ray between the two meets nothing. That is samples times lights
 * rays, and most of maprad's time.
 *
 * So samples are lit a tile at a time: up to 256 that lie close together. The lights whose range, cone and
 * facing let them reach the tile are its candidates. For each, the tile is shaded as if there were no
 * shadows, and the rays that carry any light are traced as one bundle. Where there are many dim
 * candidates, only some are traced (light_sampling.c). Start reading at add_direct_light, at the end. */
#include "direct.h"
#include "dirt.h"
#include "light_cache.h"
#include "light_sampling.h"
#include <assert.h>

enum { FEW_LIGHTS = 16 }; /* this many are all traced */

typedef struct {
    int style;
    LightRole role;
    bool used; /* by the current tile; if not, the colours are stale */
    TileColours *colours;
} TileLayer;

typedef struct {
    TileWalk walk;
    Arena *arena;
    const Scene *scene;
    const LightSet *set;
    ShadowLog *log;
    bool with_directions;
    ARRAY(TileLayer) layers;
    LightDirt dirt; /* that which `dirt_factor` holds */
    float dirt_factor[BUNDLE_RAYS];
} Lighter;

static TileColours *colours_for(Lighter *lighter, int style, LightRole role) {
    int at = 0;
    while (at < lighter->layers.count &&
           (lighter->layers.items[at].style != style || lighter->layers.items[at].role != role))
        at++;
    if (at == lighter->layers.count)
        ARRAY_PUSH(lighter->arena, &lighter->layers,
                   (TileLayer){style, role, false, ARENA_RAW(lighter->arena, TileColours, 1)});
    TileLayer *layer = &lighter->layers.items[at];
    for (int channel = 0; channel < 3 && !layer->used; channel++)
        memset(layer->colours->channel[channel], 0,
               sizeof(float) * TRACE_WIDTH * (size_t)lighter->walk.tile.rays.packet_count);
    layer->used = true;
    return layer->colours;
}

/* Null if corners do not darken this light. */
static const float *dirt_factors(Lighter *lighter, const Light *light) {
    const float *occlusion = lighter->walk.samples->occlusion;
    const LightDirt *dirt = &light->dirt;
    if (!dirt->on || !occlusion) return NULL;
    bool ramps = dirt->off_radius != dirt->on_radius && !light->is_sun;
    if (!ramps && lighter->dirt.on && lighter->dirt.scale == dirt->scale && lighter->dirt.gain == dirt->gain)
        return lighter->dirt_factor;
    const Tile *tile = &lighter->walk.tile;
    for (int ray = 0; ray < tile->rays.packet_count * TRACE_WIDTH; ray++) {
        float factor = ray < tile->count ? dirt_factor(dirt, occlusion[lighter->walk.sample[ray]]) : 0;
        if (ramps) {
            float distance = (float)vec3_length(ray_direction(&tile->rays, ray));
            factor = 1 - (1 - factor) *
                             clamp_float((distance - dirt->off_radius) / (dirt->on_radius - dirt->off_radius),
                                         0, 1);
        }
        lighter->dirt_factor[ray] = factor;
    }
    lighter->dirt = *dirt;
    lighter->dirt.on = !ramps;
    return lighter->dirt_factor;
}

/* Twice the picture's colour, so that mid grey leaves the light as it is. */
static Rgb projected_colour(const Projection *projection, Vec3 from_light) {
    const Texture *texture = projection->texture;
    double depth = vec3_dot(from_light, vec3_of_floats(projection->forward));
    if (depth < 16) return rgb_grey(0);
    double s = vec3_dot(from_light, vec3_of_floats(projection->right)) / depth + texture->width / 2.0;
    double t = vec3_dot(from_light, vec3_of_floats(projection->down)) / depth + texture->height / 2.0;
    if (s < 0 || t < 0 || s > texture->width || t > texture->height) return rgb_grey(0);
    float x = (float)clamp_to(s - 0.5, 0, texture->width - 1),
          y = (float)clamp_to(t - 0.5, 0, texture->height - 1);
    Rgb texels[4];
    for (int i = 0; i < 4; i++)
        texels[i] =
            texture_colour(texture, texture_index_at(texture, x + (float)(i & 1), y + (float)(i >> 1)));
    return rgb_scale(value_between(texels, 2, 2, x - floorf(x), y - floorf(y)), 2.0f / 255);
}

static void put_colour(TileColours *colours, int ray, Rgb colour, LightRole role) {
    Rgb old = {colours->channel[0][ray], colours->channel[1][ray], colours->channel[2][ray]};
    colour = role == ROLE_FLOOR ? rgb_max(old, colour) : rgb_add(old, colour);
    colours->channel[0][ray] = colour.r;
    colours->channel[1][ray] = colour.g;
    colours->channel[2][ray] = colour.b;
}

/* The slow way, for whatever the kernel cannot add. */
static void add_one_ray(Lighter *lighter, const Light *light, int ray, Rgb colour) {
    const Passage *passage = &lighter->walk.passage;
    Vec3 toward = ray_direction(&lighter->walk.tile.rays, ray);
    int style = light->style;
    if (ray_bit(passage->noted, ray)) {
        colour = rgb_mul(colour, tint_share(light->tint_effect, passage->notes[ray].tint));
        if (passage->notes[ray].style && !light->is_area) style = passage->notes[ray].style;
    }
    if (light->projection) colour = rgb_mul(colour, projected_colour(light->projection, vec3_negate(toward)));
    put_colour(colours_for(lighter, style, light->role), ray, colour, light->role);
    if (!lighter->with_directions || light->role != ROLE_ADD || light->is_area) return;
    toward = vec3_scale(vec3_unit(toward), rgb_top(colour));
    put_colour(colours_for(lighter, style, ROLE_DIRECTION), ray,
               (Rgb){(float)toward.x, (float)toward.y, (float)toward.z}, ROLE_DIRECTION);
}

static void add_live_rays(Lighter *lighter, const Light *light, Rgb colour) {
    Tile *tile = &lighter->walk.tile;
    const Passage *passage = &lighter->walk.passage;
    const float *factor = dirt_factors(lighter, light);
    bool all_slow = light->projection || light->role == ROLE_FLOOR || lighter->with_directions;
    for (int ray = 0; (all_slow || passage->any_noted) && ray < tile->count; ray++) {
        if (!ray_bit(tile->rays.live, ray) || !(all_slow || ray_bit(passage->noted, ray))) continue;
        add_one_ray(lighter, light, ray, rgb_scale(colour, tile->weight[ray] * (factor ? factor[ray] : 1)));
        clear_ray_bit(tile->rays.live, ray);
    }
    if (!all_slow)
        lighter->scene->kernels->add_light(colours_for(lighter, light->style, light->role), tile, factor,
                                           colour);
}

static void clear_gap(Lighter *lighter, const Light *light) {
    const LuxelGrid *luxel_grid = lighter->walk.samples->luxel_grid;
    Tile *tile = &lighter->walk.tile;
    Vec3 axis = vec3_of_floats(light->axis),
         lift = vec3_sub(vec3_of_floats(light->origin), vec3_of_floats(light->centre));
    double gap = light->gap_texels / LUXEL_TEXELS *
                 (fabs(vec3_dot(axis, luxel_grid->step[0])) + fabs(vec3_dot(axis, luxel_grid->step[1])));
    for (int ray = 0; ray < tile->count; ray++)
        if (vec3_dot(axis, vec3_sub(lift, ray_direction(&tile->rays, ray))) < gap)
            clear_ray_bit(tile->rays.live, ray);
}

/* Leaves live the rays that arrive, and says whether there are any. */
static bool trace_rays(Lighter *lighter, const Light *light) {
    const Scene *scene = lighter->scene;
    Tile *tile = &lighter->walk.tile;
    if (!light->is_sun) return scene->kernels->trace_shadows(&scene->shadows, &tile->rays);
    scene->kernels->trace_nearest(&scene->sky, &tile->rays);
    if (!scene->kernels->keep_hits(&tile->rays)) return false;
    for (int ray = 0; light->sky_texture && ray < tile->count; ray++) {
        const Texture *texture =
            ray_bit(tile->rays.live, ray) ? scene->occluders.items[tile->rays.hit[ray]].texture : NULL;
        if (!texture || !text_equals_nocase(texture->name, light->sky_texture))
            clear_ray_bit(tile->rays.live, ray);
    }
    return scene->kernels->trace_shadows(&scene->shadows, &tile->rays);
}

/* Rays that were tinted or switched on the way are not logged. */
static bool rays_arrive(Lighter *lighter, const Light *light) {
    if (!lighter->log) return trace_rays(lighter, light);
    Bundle *rays = &lighter->walk.tile.rays;
    uint8_t aimed[BUNDLE_PACKETS];
    memcpy(aimed, rays->live, (size_t)rays->packet_count);
    uint64_t key = shadow_log_key(lighter->log, &lighter->walk, light);
    bool any;
    if (!shadow_log_find(lighter->log, key, rays, &any)) any = trace_rays(lighter, light);
    if (!any || !lighter->walk.passage.any_noted) shadow_log_add(lighter->log, key, aimed, rays, any);
    return any;
}

static void shine_point(Lighter *lighter, const Light *light, float strength) {
    const Kernels *kernels = lighter->scene->kernels;
    Tile *tile = &lighter->walk.tile;
    if (!(light->channels & lighter->walk.samples->channels) || !kernels->shade_point(light, tile)) return;
    if (light->gap_texels > 0 && lighter->walk.samples->luxel_grid) clear_gap(lighter, light);
    passage_begin(&lighter->walk.passage, &tile->rays, light->style, light->shadow_channels);
    if (rays_arrive(lighter, light)) add_live_rays(lighter, light, rgb_scale(light->colour, strength));
}

static void shine_sun(Lighter *lighter, const Light *light) {
    Tile *tile = &lighter->walk.tile;
    if (!(light->channels & lighter->walk.samples->channels) ||
        !lighter->scene->kernels->shade_sun(light, tile))
        return;
    passage_begin(&lighter->walk.passage, &tile->rays, light->style, 1);
    if (rays_arrive(lighter, light)) add_live_rays(lighter, light, light->colour);
}

static void shine_points(Lighter *lighter, const Candidate *candidates, int count, LightSampler *sampler) {
    const Light *lights = lighter->set->points.items;
    Tile *tile = &lighter->walk.tile;
    if (count <= FEW_LIGHTS) {
        for (int i = 0; i < count; i++) shine_point(lighter, &lights[candidates[i].light], 1);
        return;
    }
    for (light_sampler_start(sampler, tile, candidates, count); light_sampler_has_more(sampler);) {
        float darkest = lighter->scene->kernels->darkest(colours_for(lighter, 0, ROLE_ADD), tile);
        for (int i = 0, chosen = sample_lights(sampler, darkest); i < chosen; i++)
            shine_point(lighter, &lights[sampler->chosen[i].light], sampler->chosen[i].weight);
    }
}

static void flush_tile(Lighter *lighter, Layers *layers) {
    for (int i = 0; i < lighter->layers.count; i++) {
        TileLayer *layer = &lighter->layers.items[i];
        if (!layer->used) continue;
        Rgb *values = layers_get(lighter->arena, layers, layer->style, layer->role);
        const TileColours *colours = layer->colours;
        for (int ray = 0; ray < lighter->walk.tile.count; ray++) {
            Rgb *value = &values[lighter->walk.sample[ray]];
            *value = rgb_add(
                *value, (Rgb){colours->channel[0][ray], colours->channel[1][ray], colours->channel[2][ray]});
        }
        layer->used = false;
    }
}

void add_direct_light(Arena *arena, const Scene *scene, const LightSet *set, const Site *site,
                      const Samples *samples, bool with_directions, Layers *layers) {
    assert(layers->size == samples_count(samples));
    ShadowLog *log = light_cache_note(site, set, samples);
    const LightChoice choice = light_set_choose(arena, set, &site->pvs, site->box);
    int sun_count = choice.sees_sky ? set->suns.count : 0, room = choice.blocks.count * TRACE_WIDTH;
    if (!sun_count && !room) return;
    Lighter lighter; /* too large to clear for every face */
    lighter.arena = arena;
    lighter.scene = scene;
    lighter.set = set;
    lighter.log = log;
    lighter.with_directions = with_directions;
    memset(&lighter.layers, 0, sizeof lighter.layers);
    Candidate *candidates = ARENA_RAW(arena, Candidate, room);
    LightSampler sampler = light_sampler_create(arena, set, room);
    for (tile_walk_start(&lighter.walk, scene, samples); tile_walk_next(&lighter.walk);) {
        lighter.dirt.on = false;
        for (int i = 0; i < sun_count; i++)
            if (site->only_sun == EVERY_SUN || site->only_sun == set->suns.items[i].entity)
                shine_sun(&lighter, &set->suns.items[i]);
        int count = scene->kernels->find_candidates(set->blocks, choice.blocks.items, choice.blocks.count,
                                                    &lighter.walk.tile, set->cutoff, candidates);
        shine_points(&lighter, candidates, count, &sampler);
        flush_tile(&lighter, layers);
    }
}
