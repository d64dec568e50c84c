/* Counting what a plane would put on each side. Weights are small whole numbers, so their sums are exact
 * and the same in every kernel. */
#pragma once
#include "core/base/simd/simd.h"

enum { SIDE_BLOCK_WIDTH = 8, SIDE_BLOCK_POINTS = 4 };

/* Eight things, each a box and four of its outermost points. */
typedef struct {
    float min[3][SIDE_BLOCK_WIDTH], max[3][SIDE_BLOCK_WIDTH];
    float size[SIDE_BLOCK_WIDTH];  /* added to each side that it reaches */
    float faces[SIDE_BLOCK_WIDTH]; /* added if it reaches both */
    float points[SIDE_BLOCK_POINTS][3][SIDE_BLOCK_WIDTH];
} SideBlock;

typedef struct {
    float normal[3], dist;
    int axis;                 /* or -1 */
    float front, back, split; /* the result */
} SideCounts;

typedef void SideCounter(const SideBlock *blocks, int block_count, float epsilon, SideCounts *candidates,
                         int count);
SideCounter count_sides_plain, count_sides_avx2;
