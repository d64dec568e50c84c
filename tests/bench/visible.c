/* usage: visible FILE.bsp
 * Prints the size of the visible sets: the pairs of leaves of which the first sees the second. */
#include "mapcore/bsp.h"
#include <stdio.h>

static long long count_pairs(Arena *arena, const Bsp *bsp) {
    int leaves = bsp->models.items[0].leaf_count;
    uint8_t *row = ARENA_RAW(arena, uint8_t, bsp_vis_row_size(bsp));
    long long pairs = 0;
    for (int leaf = 1; leaf <= leaves; leaf++) {
        if (bsp->leaves.items[leaf].contents == CONTENTS_SOLID) continue;
        bsp_vis_row(bsp, leaf, row);
        for (int i = 0; i < leaves; i++) pairs += row[i / 8] >> i % 8 & 1;
    }
    return pairs;
}

int main(int argc, char **argv) {
    Arena *arena = arena_create(NULL, NULL);
    Diag *diag = diag_create(arena);
    Bsp bsp;
    bool read = argc == 2 && bsp_read(arena, argv[1], &bsp, diag);
    if (read)
        printf("%lld\n", count_pairs(arena, &bsp));
    else
        fprintf(stderr, "%s\n", argc == 2 ? diag->messages.items[0].text : "usage: visible FILE.bsp");
    arena_destroy(arena);
    return !read;
}
