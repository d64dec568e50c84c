/* Chooses the kernels for the processor. They are written once, in the .inc files, and compiled for each
 * instruction set. */
#include "kernels.h"

const Kernels *kernels_for(SimdLevel level) {
    switch (level) {
#if defined(SIMD_X86)
    case SIMD_AVX2: return &kernels_avx2;
    case SIMD_AVX512: return &kernels_avx512;
#elif defined(SIMD_ARM)
    case SIMD_NEON: return &kernels_neon;
#endif
    default: return &kernels_plain;
    }
}
