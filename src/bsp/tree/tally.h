/* Counting what a plane would put on each side. Weights are small whole numbers, so their sums are exact
 * and the same in every kernel. */
#pragma once
#include "core/base/simd/simd.h"

enum { TALLY_WIDTH = 8, TALLY_POINTS = 4 };

/* Eight things, each a box and four of its outermost points. */
typedef struct {
    float min[3][TALLY_WIDTH], max[3][TALLY_WIDTH];
    float size[TALLY_WIDTH];  /* added to each side that it reaches */
    float faces[TALLY_WIDTH]; /* added if it reaches both */
    float points[TALLY_POINTS][3][TALLY_WIDTH];
} TallyBlock;

typedef struct {
    float normal[3], dist;
    int axis;                 /* or -1 */
    float front, back, split; /* the result */
} Tally;

typedef void TallyKernel(const TallyBlock *blocks, int block_count, float epsilon, Tally *tallies, int count);
TallyKernel tally_plain, tally_avx2;
