/* Quake's light keys are read loosely, as mappers write them: in any case, with or without the leading
 * underscore that hides a key from the game, and some under several names. */
#include "core/options/option_rows.h"
#include "quake.h"

/* Most keys differ in their first letter, and most have no second name. */
const char *key_text(const Entity *entity, const char *names) {
    bool several = strchr(names, '|') != NULL;
    for (int i = entity->pairs.count - 1; i >= 0; i--) {
        const char *key = entity->pairs.items[i].key;
        while (*key == '_') key++;
        if ((several || text_lower(*key) == *names) && option_is_named(names, key))
            return entity->pairs.items[i].value;
    }
    return "";
}

double key_number(const Entity *entity, const char *names, double fallback) {
    const char *text = key_text(entity, names);
    double number;
    return *text && text_scan_numbers(text, &number, 1) ? clamp_to(number, -1e9, 1e9) : fallback;
}

int key_int(const Entity *entity, const char *names, int fallback) {
    return (int)key_number(entity, names, fallback);
}

bool key_is_on(const Entity *entity, const char *names) {
    double value = *key_text(entity, names) ? key_number(entity, names, 1) : 0;
    return value != 0 && value != -1;
}

bool key_vector(const Entity *entity, const char *names, Vec3 *vector) {
    Vec3 read = vec3_splat(0);
    if (!text_scan_numbers(key_text(entity, names), read.at, 3)) return false;
    *vector = vec3_min(vec3_max(read, vec3_splat(-1e9)), vec3_splat(1e9));
    return true;
}

Rgb quake_colour_of(Vec3 colour) {
    double white = box_holds((Box){vec3_splat(0), vec3_splat(1)}, colour) ? 1 : 255;
    colour = vec3_min(vec3_max(colour, vec3_splat(-1e6)), vec3_splat(1e6));
    return (Rgb){(float)(colour.x / white), (float)(colour.y / white), (float)(colour.z / white)};
}

Rgb key_colour(const Entity *entity, const char *names, Rgb fallback) {
    Vec3 colour;
    return key_vector(entity, names, &colour) ? quake_colour_of(colour) : fallback;
}

const Entity *quake_find_target(const QuakeBake *bake, const char *name) {
    return entity_index_find(&bake->scene->named_in_any_case, name);
}
