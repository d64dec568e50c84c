/* The side counter for AVX2. It serves AVX-512 too, as a block is eight lanes wide. */
#include "core/base/simd/simd.h"
#ifdef SIMD_X86
#include "core/base/simd/lanes_avx2.h"
#define COUNT_SIDES count_sides_avx2
#include "side_counts.inc"
#endif
