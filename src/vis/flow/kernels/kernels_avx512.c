/* The flow's kernels for AVX-512. */
#include "kernels.h"

#if defined(SIMD_X86)
#include "core/base/simd/lanes_avx512.h"
#define KERNELS vis_kernels_avx512
#include "kernels.inc"
#endif
