/* The flow's kernels for AVX2. */
#include "kernels.h"

#if defined(SIMD_X86)
#include "core/base/simd/lanes_avx2.h"
#define KERNELS vis_kernels_avx2
#include "kernels.inc"
#endif
