/* The pixels start as one group. The group that varies most along some channel is cut at that channel's mean,
 * until there are enough groups; each then gives its mean colour. */
#include "palette.h"

typedef struct {
    Pixel *pixels;
    int count;
    double mean[3];
    double error; /* the sum of the squares along `widest` */
    int widest;
} Group;

static Group group_of(Pixel *pixels, int count) {
    Group group = {pixels, count};
    for (int c = 0; c < 3; c++) {
        int64_t sum = 0, squares = 0;
        for (int i = 0; i < count; i++) {
            sum += pixels[i].channel[c];
            squares += (int64_t)pixels[i].channel[c] * pixels[i].channel[c];
        }
        group.mean[c] = (double)sum / count;
        double error = (double)squares - group.mean[c] * (double)sum;
        if (error > group.error) group.error = error, group.widest = c;
    }
    return group;
}

/* Leaves the lower part in `group`, and returns the upper. */
static Group cut_group(Group *group) {
    Pixel *pixels = group->pixels;
    int lower = 0, count = group->count;
    for (int i = 0; i < count; i++) {
        Pixel pixel = pixels[i];
        pixels[i] = pixels[lower];
        pixels[lower] = pixel;
        lower += pixel.channel[group->widest] <= group->mean[group->widest];
    }
    *group = group_of(pixels, lower);
    return group_of(pixels + lower, count - lower);
}

void palette_fit(Pixel *pixels, int count, int max, uint8_t palette[PALETTE_SIZE], uint8_t *indices) {
    if (!count) return;
    Group groups[PALETTE_SIZE / 3];
    groups[0] = group_of(pixels, count);
    int used = 1;
    for (; used < max; used++) {
        Group *worst = groups;
        for (int i = 1; i < used; i++) worst = groups[i].error > worst->error ? &groups[i] : worst;
        if (worst->error < 0.25) break; /* two different pixels give at least a half */
        groups[used] = cut_group(worst);
    }
    for (int i = 0; i < used; i++) {
        for (int c = 0; c < 3; c++) palette[3 * i + c] = (uint8_t)(groups[i].mean[c] + 0.5);
        for (int k = 0; k < groups[i].count; k++) indices[groups[i].pixels[k].place] = (uint8_t)i;
    }
}
