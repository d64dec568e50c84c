/* Which vector instructions this processor has. */
#include "simd.h"

bool simd_supported(SimdLevel level) {
#if defined(SIMD_X86)
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
    if (level == SIMD_AVX2) return avx2;
    if (level == SIMD_AVX512)
        return avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
               __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq");
#elif defined(SIMD_ARM)
    if (level == SIMD_NEON) return true;
#endif
    return level == SIMD_NONE;
}

SimdLevel simd_best(void) {
    int level = SIMD_LEVEL_COUNT - 1;
    while (!simd_supported((SimdLevel)level)) level--;
    return (SimdLevel)level;
}

const char *simd_name(SimdLevel level) {
    static const char *const names[SIMD_LEVEL_COUNT] = {"none", "avx2", "avx512", "neon"};
    return names[level];
}
