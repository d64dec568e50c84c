/* A lightmap has 256 levels, and the engine brightens the dark ones, so a slow fade there shows as bands. A
 * small shift before each luxel is rounded trades them for a fine grain. The shifts follow an additive
 * recurrence in the luxel's position, so they are even over any few luxels, and faces that share a luxel
 * shift it alike. */
#pragma once
#include "rad/rgb.h"

/* Light that is quite even has no bands to hide. */
static inline bool is_even_at(const Rgb *values, int width, int height, int index) {
    const int x = index % width, y = index / width;
    const int beside[4] = {x > 0 ? -1 : 0, x + 1 < width, y > 0 ? -width : 0, y + 1 < height ? width : 0};
    for (int i = 0; i < 4; i++) {
        const Rgb step = rgb_sub(values[index + beside[i]], values[index]);
        if (rgb_top(step) != 0 || rgb_bottom(step) != 0) return false;
    }
    return true;
}

/* Less than half a level either way, for a luxel at `point` whose brightest channel is `level`. It fades out
 * where one level is too small a share to see. */
static inline float dither_shift(Vec3 point, float level) {
    const double turns = vec3_dot(point, vec3(0.8191725134, 0.6710436067, 0.5497004779)) / 16 + 0.37;
    return 0.98f * (float)(turns - floor(turns) - 0.5) * clamp_float((96 - level) / 32, 0, 1);
}
