/* The kernels, compiled for AVX2. */
#include "kernels.h"

#ifdef SIMD_X86
#include "core/base/simd/lanes_avx2.h"
#define KERNELS kernels_avx2
#include "trace_kernel.inc"

#include "shade_kernel.inc"
#endif
