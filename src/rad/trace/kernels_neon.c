/* The kernels, compiled for Arm's NEON. */
#include "kernels.h"

#ifdef SIMD_ARM
#include "core/base/simd/lanes_neon.h"
#define KERNELS kernels_neon
#include "trace_kernel.inc"

#include "shade_kernel.inc"
#endif
