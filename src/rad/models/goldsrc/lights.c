/* light, light_spot and light_environment. */
#include "goldsrc.h"
#include "rad/directions.h"

enum { SUN_DIRECTIONS = 96, SKY_DIRECTIONS = 258, BALL_POINTS = 24 };

static Lights *lights_for(GoldsrcBake *bake, const Entity *entity) {
    return bake->options->fast || entity_int(entity, "_fast", 0) == 1 ? &bake->patch_lights
                                                                      : &bake->sample_lights;
}

static Vec3 aim_of(const GoldsrcBake *bake, const Entity *entity) {
    const Entity *target = goldsrc_find_named(bake, entity_text(entity, "target"));
    if (target) return vec3_unit(vec3_sub(entity_position(target), entity_position(entity)));
    Vec3 angles = entity_vector(entity, "angles");
    double yaw = entity_number(entity, "angle", 0), pitch = entity_number(entity, "pitch", 0);
    Vec3 aim = direction_of(yaw != 0 ? yaw : angles.y, pitch != 0 ? pitch : angles.x);
    return yaw == -1 || yaw == -2 ? vec3(0, 0, aim.z) : aim;
}

/* As far toward `offset` as the way from the light is open, so that no part of it ends up beyond a wall. */
static Vec3 reach_toward(const LocalTree *local_tree, Vec3 centre, Vec3 offset) {
    int steps = (int)vec3_length(offset) + 1, taken = 0;
    while (taken < steps &&
           local_tree_is_clear(local_tree, vec3_along(centre, offset, (taken + 1.0) / steps), 0.6))
        taken++;
    return vec3_along(centre, offset, (double)taken / steps);
}

/* The copies differ only in where their shadow rays end, so the light keeps its brightness. */
static void add_ball(GoldsrcBake *bake, Lights *lights, Light light, double radius) {
    Vec3 centre = vec3_of_floats(light.centre);
    LocalTree local_tree =
        local_tree_cut(bake->scene->arena, bake->scene, box_grow((Box){centre, centre}, radius + 1));
    light.colour = rgb_scale(light.colour, 1.0f / BALL_POINTS);
    for (int i = 0; i < BALL_POINTS; i++) {
        store_floats(light.origin,
                     reach_toward(&local_tree, centre, vec3_scale(sphere_direction(i, BALL_POINTS), radius)));
        ARRAY_PUSH(bake->scene->arena, lights, light);
    }
}

static void add_point_or_spot(GoldsrcBake *bake, const Entity *entity, Light light, bool is_spot) {
    double fade = entity_number(entity, "_fade", 0);
    fade = clamp_to(fade > 0 ? fade : bake->options->fade, 1e-6, 1e9);
    float top = rgb_top(light.colour);
    light.colour = rgb_scale(light.colour, (float)((double)top * top / 10 / fade));
    light.falloff = FALLOFF_SQUARE;
    light.distance_scale = light.distance_min = 1;
    if (is_spot) {
        double inner = entity_number(entity, "_cone", 0) != 0 ? entity_number(entity, "_cone", 0) : 10;
        store_floats(light.axis, aim_of(bake, entity));
        light.axis_base = 0;
        light.axis_slope = 1;
        light_set_cone(&light, exact_cos_degrees(inner),
                       exact_cos_degrees(max_of(entity_number(entity, "_cone2", 0), inner)));
    }
    double radius = clamp_to(entity_number(entity, "_softradius", bake->options->light_radius), 0, 1024);
    if (radius > 0)
        add_ball(bake, lights_for(bake, entity), light, radius);
    else
        ARRAY_PUSH(bake->scene->arena, lights_for(bake, entity), light);
}

/* A direction's weight is its cosine less that of the rim; here they are spaced so that all weigh the same. A
 * cone narrower than 15 degrees is that one, squeezed. */
static Vec3 direction_in_sun(int index, int count, double spread) {
    double rim = exact_cos_degrees(max_of(spread, 15));
    Vec3 local = spiral_direction(index, rim + (1 - rim) * sqrt((index + 0.5) / count));
    return spread < 15 ? vec3_unit(vec3(local.x * spread / 15, local.y * spread / 15, local.z)) : local;
}

static void add_sky(GoldsrcBake *bake, const Entity *entity, Light sun, Vec3 axis) {
    Rgb toward_sun = sun.colour, opposite;
    goldsrc_parse_light_colour(entity_text(entity, "_diffuse_light"), &toward_sun);
    if (!goldsrc_parse_light_colour(entity_text(entity, "_diffuse_light2"), &opposite)) opposite = toward_sun;
    float scale = (float)bake->options->sky / 16;
    SkyPart part = {rgb_scale(rgb_add(opposite, toward_sun), scale),
                    rgb_scale(rgb_sub(opposite, toward_sun), scale), axis, sun.style,
                    bake->options->sky_fix ? 0 : bake->environments.count};
    if (rgb_top(part.mean) == 0 && rgb_bottom(part.mean) == 0) return;
    if (bake->options->soft_sky || bake->options->fast) {
        ARRAY_PUSH(bake->scene->arena, &bake->sky_parts, part);
        return;
    }
    for (int i = 0; i < SKY_DIRECTIONS; i++) {
        Vec3 toward = sphere_direction(i, SKY_DIRECTIONS);
        store_floats(sun.axis, vec3_negate(toward));
        sun.colour = rgb_scale(rgb_add_scaled(part.mean, part.slope, (float)vec3_dot(axis, toward)),
                               4.0f / SKY_DIRECTIONS);
        ARRAY_PUSH(bake->scene->arena, &bake->sample_lights, sun);
    }
}

static bool add_environment(GoldsrcBake *bake, const Entity *entity, Light sun) {
    double spread = bake->options->spread ? entity_number(entity, "_spread", 0) : 0;
    if (spread < 0 || spread > 180)
        return diag_error(bake->scene->diag, entity_key_source(entity, "_spread"), "bad-key-value",
                          "the _spread of a light_environment is from 0 to 180 degrees, not %g", spread);
    Vec3 axis = aim_of(bake, entity);
    sun.is_sun = true;
    add_sky(bake, entity, sun, axis);
    ARRAY_PUSH(bake->scene->arena, &bake->environments,
               (Environment){sun.entity, leaf_of_light(bake->scene, entity_position(entity))});
    int count =
        spread > 0 ? (int)clamp_to(SUN_DIRECTIONS * spread / 8, SUN_DIRECTIONS / 4.0, SUN_DIRECTIONS) : 1;
    sun.colour = rgb_scale(sun.colour, (float)(vec3_length(axis) / count));
    for (int i = 0; i < count && !vec3_is_zero(axis); i++) {
        store_floats(sun.axis, about_axis(vec3_unit(axis), direction_in_sun(i, count, spread)));
        ARRAY_PUSH(bake->scene->arena, lights_for(bake, entity), sun);
    }
    return true;
}

static bool is_lamp(const Entity *entity) {
    const char *name = goldsrc_original_class(entity);
    return text_starts(name, "light") && !text_equals(name, "light_surface") &&
           !text_equals(name, "light_shadow") && !text_equals(name, "light_bounce") &&
           !*entity_text(entity, "_tex") && !entity_int(entity, "_fake", 0);
}

static bool add_lamp(GoldsrcBake *bake, int index) {
    const Entity *entity = &bake->scene->bsp->entities.items[index];
    Light light = light_default();
    light.entity = index;
    light_place(&light, entity_position(entity));
    if (!goldsrc_read_style(entity, &light.style, bake->scene->diag)) return false;
    if (light.style && *entity_text(entity, "zhlt_stylecoring"))
        bake->coring[light.style] = (float)clamp_to(entity_number(entity, "zhlt_stylecoring", 0), 0, 1e9);
    if (!goldsrc_parse_light_colour(entity_text(entity, "_light"), &light.colour)) {
        diag_warning(diag_at(bake->scene->diag, entity_position(entity)), entity_key_source(entity, "_light"),
                     "dark-light",
                     "the %s at " VEC3_FORMAT
                     " gives no light; set its _light to red, green, blue and brightness",
                     entity_class(entity), VEC3_ARGS(entity_position(entity)));
        light.colour = rgb_grey(0);
    }
    bake->has_negative_lights |= rgb_bottom(light.colour) < 0;
    bool is_spot = entity_is(entity, "light_spot") || *entity_text(entity, "target");
    if (entity_is(entity, "light_environment") || (is_spot && entity_number(entity, "_sky", 0) != 0))
        return add_environment(bake, entity, light);
    add_point_or_spot(bake, entity, light, is_spot);
    return true;
}

/* Old editors' definitions still offer this key, often on every light, so it is mentioned once. */
static void note_old_falloff(const Entities *entities, Diag *diag) {
    for (const Entity *entity = entities->items; entity < entities->items + entities->count; entity++) {
        if (!entity_int(entity, "_falloff", 0) || !is_lamp(entity)) continue;
        diag_note(diag, entity_key_source(entity, "_falloff"), "key-without-effect",
                  "_falloff has no effect: light always fades with the square of the distance; use _fade");
        return;
    }
}

bool goldsrc_add_entity_lights(GoldsrcBake *bake) {
    const Entities *entities = &bake->scene->bsp->entities;
    note_old_falloff(entities, bake->scene->diag);
    for (int i = 1; i < entities->count; i++)
        if (is_lamp(&entities->items[i]) && !add_lamp(bake, i)) return false;
    return true;
}
