/* Reading the values that several kinds of entity have. */
#include "goldsrc.h"
#include <stdlib.h>

bool goldsrc_parse_light_colour(const char *text, Rgb *colour) {
    double v[4] = {0, 0, 0, 255};
    int count = text_scan_numbers(text, v, 4);
    if (count == 0 || count == 2) return false;
    if (count == 1) v[1] = v[2] = v[0];
    for (int i = 0; i < 3; i++) v[i] = clamp_to(v[i] * (v[3] / 255), -1e9, 1e9);
    *colour = (Rgb){(float)v[0], (float)v[1], (float)v[2]};
    return true;
}

bool goldsrc_read_style(const Entity *entity, int *style, Diag *diag) {
    *style = abs(entity_int(entity, "style", 0) % 256);
    return *style < GOLDSRC_STYLES ||
           diag_error(diag_at(diag, entity_position(entity)), entity_key_source(entity, "style"),
                      "bad-light-style",
                      "the %s at " VEC3_FORMAT " has style %d, and the engine's last is %d; choose another",
                      entity_class(entity), VEC3_ARGS(entity_position(entity)), *style, GOLDSRC_STYLES - 1);
}

const char *goldsrc_original_class(const Entity *entity) {
    return *entity_text(entity, "convertfrom") ? entity_text(entity, "convertfrom") : entity_class(entity);
}

const Entity *goldsrc_find_named(const GoldsrcBake *bake, const char *name) {
    return entity_index_find(&bake->scene->named, name);
}

IntArray goldsrc_entities_of_class(const GoldsrcBake *bake, const char *classname) {
    const Entities *entities = &bake->scene->bsp->entities;
    IntArray found = {0};
    for (int i = 0; i < entities->count; i++)
        if (text_equals(goldsrc_original_class(&entities->items[i]), classname))
            ARRAY_PUSH(bake->scene->arena, &found, i);
    return found;
}

const char **goldsrc_read_table(const GoldsrcBake *bake, const char *classname, bool last_wins) {
    const Scene *scene = bake->scene;
    const char **values = ARENA_RAW(scene->arena, const char *, scene->bsp->textures.count);
    for (int i = 0; i < scene->bsp->textures.count; i++) values[i] = "";
    IntArray tables = goldsrc_entities_of_class(bake, classname);
    for (int i = 0; i < tables.count; i++) {
        const Entity *table = &scene->bsp->entities.items[tables.items[last_wins ? i : tables.count - 1 - i]];
        for (int pair = table->pairs.count - 1; pair >= 0; pair--) {
            const char *key = table->pairs.items[pair].key;
            if (text_equals_nocase(key, "origin") || text_equals_nocase(key, "classname")) continue;
            IntArray textures = name_lists_find(&scene->textures_by_name, key);
            for (int k = 0; k < textures.count; k++)
                values[textures.items[k]] = table->pairs.items[pair].value;
        }
    }
    return values;
}

Rgb goldsrc_reflectivity_of_colour(const GoldsrcOptions *options, Vec3 colour) {
    float channel[3];
    for (int i = 0; i < 3; i++)
        channel[i] = (float)(options->reflect_scale *
                             exact_pow(clamp_to(colour.at[i], 0, 255) / 255, options->reflect_gamma));
    return (Rgb){channel[0], channel[1], channel[2]};
}
