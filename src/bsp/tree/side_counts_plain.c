/* The side counter in plain C, for every other processor. */
#include "core/base/simd/lanes_plain.h"
#define COUNT_SIDES count_sides_plain
#include "side_counts.inc"
