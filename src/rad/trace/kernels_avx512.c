/* The kernels, compiled for AVX-512. */
#include "kernels.h"

#ifdef SIMD_X86
#include "core/base/simd/lanes_avx512.h"
#define KERNELS kernels_avx512
#include "trace_kernel.inc"

#include "shade_kernel.inc"
#endif
