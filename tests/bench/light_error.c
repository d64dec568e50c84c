/* usage: light_error A.bsp A.lit B.bsp B.lit
 * Compares two lightings of one Quake map, luxel by luxel with all styles on. Prints the mean and the 99th
 * percentile of the difference, which is the mean over the three channels, of 255. */
#include "mapcore/bsp.h"
#include "mapcore/file.h"
#include <stdio.h>
#include <stdlib.h>

enum { LIT_HEADER_BYTES = 8, MAX_DIFFERENCE = 3 * 255 * FACE_STYLES };

typedef struct {
    Bsp bsp;
    Bytes lit;
} Lighting;

static bool read_lighting(Arena *arena, char **paths, Lighting *lighting, Diag *diag) {
    return bsp_read(arena, paths[0], &lighting->bsp, diag) &&
           file_read(arena, paths[1], &lighting->lit, diag);
}

static int level_at(const Lighting *lighting, int face_number, size_t size, size_t at) {
    const BspFace *face = &lighting->bsp.faces.items[face_number];
    int level = 0;
    for (size_t slot = 0; slot < FACE_STYLES && face->light_offset >= 0 && face->styles[slot] != NO_STYLE;
         slot++) {
        const size_t byte = LIT_HEADER_BYTES + 3 * ((size_t)face->light_offset + slot * size) + at;
        if (byte < lighting->lit.size) level += lighting->lit.data[byte];
    }
    return level;
}

static void compare(const Lighting *a, const Lighting *b) {
    double counts[MAX_DIFFERENCE + 1] = {0}, luxels = 0, sum = 0;
    for (int i = 0; i < a->bsp.faces.count; i++) {
        if (a->bsp.faces.items[i].light_offset < 0 && b->bsp.faces.items[i].light_offset < 0) continue;
        const LuxelExtents extents = bsp_face_extents(&a->bsp, &a->bsp.faces.items[i]);
        const size_t size = (size_t)extents.size[0] * (size_t)extents.size[1];
        for (size_t luxel = 0; luxel < size; luxel++) {
            int difference = 0;
            for (size_t at = 3 * luxel; at < 3 * luxel + 3; at++)
                difference += abs(level_at(a, i, size, at) - level_at(b, i, size, at));
            counts[difference]++;
            luxels++;
            sum += difference;
        }
    }
    int percentile = 0;
    for (double below = counts[0]; below < 0.99 * luxels;) below += counts[++percentile];
    printf("%.2f %.1f\n", luxels > 0 ? sum / luxels / 3 : 0, percentile / 3.0);
}

int main(int argc, char **argv) {
    Arena *arena = arena_create(NULL, NULL);
    Diag *diag = diag_create(arena);
    Lighting a, b;
    const bool fit = argc == 5 && read_lighting(arena, argv + 1, &a, diag) &&
                     read_lighting(arena, argv + 3, &b, diag) && a.bsp.faces.count == b.bsp.faces.count;
    if (fit)
        compare(&a, &b);
    else
        fprintf(stderr, "%s\n",
                diag->messages.count ? diag->messages.items[0].text
                                     : "usage: light_error A.bsp A.lit B.bsp B.lit, of one map");
    arena_destroy(arena);
    return !fit;
}
