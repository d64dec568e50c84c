/* The sum of many dim lights changes slowly, except close to what hides them. So it is measured on a lattice
 * of every other luxel. A luxel between them takes their mean if they agree, and is measured too if they do
 * not, which keeps the edges of shadows and stops light from passing through walls. That second round tries
 * only the lights that reached some sample in the first, and traces only those that did not reach all. The
 * idea is that of Ward, Rubinstein and Clear, "A Ray Tracing Solution for Diffuse Interreflection" (1988). */
#include "smooth.h"

#define RELATIVE_CONTRAST 0.25f /* this share of the darkest is allowed on top of the tolerance */

/* The samples of the lattice round another: 2 or 4 of them, or none if one is dead or missing. */
typedef struct {
    int count, at[4];
} Corners;

static Corners corners_of(const Samples *samples, const int parity[2], int x, int y) {
    const int across = (x + parity[0]) & 1, down = (y + parity[1]) & 1;
    Corners corners = {0};
    if (!(across | down) || x < across || x + across >= samples->width || y < down ||
        y + down >= samples->height)
        return corners;
    for (int row = y - down; row <= y + down; row += 2) {
        for (int at = row * samples->width + x - across; at <= row * samples->width + x + across; at += 2) {
            if (!samples->live[at]) return (Corners){0};
            corners.at[corners.count++] = at;
        }
    }
    return corners;
}

static bool agree(const Layers *layers, const Corners *corners, float contrast) {
    for (int k = 0; k < layers->count; k++) {
        const Rgb *values = layers->items[k].values;
        Rgb low = values[corners->at[0]], high = low;
        for (int i = 1; i < corners->count; i++) {
            low = rgb_min(low, values[corners->at[i]]);
            high = rgb_max(high, values[corners->at[i]]);
        }
        if (rgb_top(rgb_sub(high, low)) > contrast + RELATIVE_CONTRAST * rgb_top(low)) return false;
    }
    return true;
}

static void take_mean(const Layers *layers, const Corners *corners, int sample) {
    for (int k = 0; k < layers->count; k++) {
        Rgb *values = layers->items[k].values, sum = rgb_grey(0);
        for (int i = 0; i < corners->count; i++) sum = rgb_add(sum, values[corners->at[i]]);
        values[sample] = rgb_scale(sum, 1 / (float)corners->count);
    }
}

void add_smooth_light(Arena *arena, const Scene *scene, const LightSet *set, const Site *site,
                      const Samples *samples, const int parity[2], Layers *layers) {
    if (set->tolerance.contrast <= 0) {
        add_direct_light(arena, scene, set, site, samples, false, layers);
        return;
    }
    const int count = samples_count(samples);
    Corners *corners = ARENA_RAW(arena, Corners, count);
    Samples some = *samples;
    some.live = ARENA_RAW(arena, bool, count);
    some.is_sparse = true;
    for (int y = 0, i = 0; y < samples->height; y++) {
        for (int x = 0; x < samples->width; x++, i++) {
            corners[i] = samples->live[i] ? corners_of(samples, parity, x, y) : (Corners){0};
            some.live[i] = samples->live[i] && !corners[i].count;
        }
    }
    LightChoice choice = light_set_choose(arena, set, &site->pvs, site->box);
    add_chosen_light(arena, scene, &choice, site, &some, false, layers);

    bool any = false;
    for (int i = 0; i < count; i++) {
        any |= some.live[i] = corners[i].count && !agree(layers, &corners[i], set->tolerance.contrast);
        if (corners[i].count && !some.live[i]) take_mean(layers, &corners[i], i);
    }
    /* This round follows from the first, so the cache needs no note of it. */
    Site again = *site;
    again.cache = NULL;
    if (any) add_chosen_light(arena, scene, &choice, &again, &some, false, layers);
}
