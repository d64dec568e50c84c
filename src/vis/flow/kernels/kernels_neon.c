/* The flow's kernels for Arm's NEON. */
#include "kernels.h"

#if defined(SIMD_ARM)
#include "core/base/simd/lanes_neon.h"
#define KERNELS vis_kernels_neon
#include "kernels.inc"
#endif
