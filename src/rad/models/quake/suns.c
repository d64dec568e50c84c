/* Suns, and the domes that are made of them. */
#include "quake.h"
#include "rad/directions.h"

static void add_ray_of_sun(QuakeBake *bake, Light sun, Vec3 direction, int index, int share) {
    sun.is_sun = true;
    sun.receiver_edge = -0.01f;
    sun.role = rgb_mean(sun.colour) < 0 ? ROLE_SUBTRACT : ROLE_ADD;
    sun.colour = rgb_scale(sun.colour, 1 / (float)share);
    store_floats(sun.axis, direction);
    sun.turn = (uint32_t)index;
    if (rgb_top(sun.colour) != 0 || rgb_bottom(sun.colour) != 0)
        ARRAY_PUSH(bake->scene->arena, &bake->lights, sun);
}

/* A penumbra is a square of yaws and pitches, covered by a Fibonacci luxel grid. */
static void add_sun(QuakeBake *bake, Light sun, double yaw, double pitch, double penumbra) {
    int count = penumbra > 0 ? bake->options->sun_samples : 1;
    for (int i = 0; i < count; i++) {
        double across = scatter(i, GOLDEN_ANGLE_DEGREES / 360), up = (2 * i + 1.0) / count - 1;
        add_ray_of_sun(bake, sun, direction_of(yaw + penumbra * across, pitch + penumbra * up), i, count);
    }
}

/* `down` is -1 for light from above. */
static void add_dome(QuakeBake *bake, Light sun, double down) {
    int quarter = (bake->options->sun_samples - 1) / 4, rings = max_int((int)(sqrt(quarter) + 0.5), 1),
        count = 4 * rings * rings + 1;
    for (int ring = 0; ring < rings; ring++) {
        double pitch = down * (ring + 0.5) * 90 / (rings + 1);
        for (int i = 0; i < 4 * rings; i++)
            add_ray_of_sun(bake, sun, direction_of((i + (double)ring / rings) * 90 / rings, pitch),
                           4 * rings * ring + i, count);
    }
    add_ray_of_sun(bake, sun, vec3(0, 0, down), count - 1, count);
}

static Light world_sun(const QuakeBake *bake, const SunOptions *options, int dirt) {
    Light sun = light_default();
    sun.colour = rgb_scale(quake_colour_of(options->colour), (float)options->light);
    sun.receiver_slope = (float)bake->options->angle_scale;
    sun.receiver_base = 1 - sun.receiver_slope;
    sun.dirt = bake->world_dirt;
    if (dirt != UNSET && dirt) sun.dirt.on = dirt > 0;
    return sun;
}

void quake_add_world_suns(QuakeBake *bake) {
    const QuakeOptions *options = bake->options;
    const SunOptions *suns[] = {&options->sun, &options->second_sun};
    for (size_t i = 0; i < COUNT_OF(suns); i++)
        add_sun(bake, world_sun(bake, suns[i], options->sun_dirt), suns[i]->mangle.x, suns[i]->mangle.y,
                options->penumbra);
    if (options->upper_dome.light > 0)
        add_dome(bake, world_sun(bake, &options->upper_dome, options->dome_dirt), -1);
    if (options->lower_dome.light > 0)
        add_dome(bake, world_sun(bake, &options->lower_dome, options->dome_dirt), 1);
}

static Vec3 sun_mangle(const QuakeBake *bake, const Entity *entity) {
    const Entity *target = quake_find_target(bake, entity_text(entity, "target"));
    Vec3 mangle, way = vec3_sub(target ? entity_position(target) : vec3_splat(0), entity_position(entity));
    if (!target && key_vector(entity, "mangle", &mangle)) return mangle;
    return vec3(exact_atan2(way.y, way.x) * 180 / PI,
                exact_atan2(way.z, sqrt(way.x * way.x + way.y * way.y)) * 180 / PI, 0);
}

static const char *read_sky_texture(const Scene *scene, const Entity *entity) {
    const char *name = key_text(entity, "suntexture");
    if (!*name) return NULL;
    for (int i = 0; i < scene->bsp->textures.count; i++)
        if (text_equals_nocase(scene->textures[i].name, name)) return name;
    diag_warning(diag_at(scene->diag, entity_position(entity)), entity_key_source(entity, "_suntexture"),
                 "missing-texture",
                 "the sun at " VEC3_FORMAT " gives no light, as no face has its _suntexture, %s; name one of "
                 "the sky textures, or delete the key",
                 VEC3_ARGS(entity_position(entity)), name);
    return name;
}

bool quake_add_entity_sun(QuakeBake *bake, const Entity *entity) {
    bool is_sun = key_is_on(entity, "sun"), above = key_is_on(entity, "sunlight2"),
         below = key_is_on(entity, "sunlight3");
    if (!is_sun && !above && !below) return false;
    Light sun = quake_read_common_keys(bake, entity);
    double strength = quake_lamp_strength(entity, &sun.colour);
    sun.colour = rgb_scale(sun.colour, (float)max_of(strength, 0));
    sun.sky_texture = read_sky_texture(bake->scene, entity);
    if (is_sun) {
        Vec3 mangle = sun_mangle(bake, entity);
        add_sun(bake, sun, mangle.x, mangle.y, key_number(entity, "deviance", 0));
    } else {
        add_dome(bake, sun, above ? -1 : 1);
    }
    return true;
}
