/* Instruction sets. A stage keeps a table of kernels for each, and picks one at start-up. */
#pragma once
#include <stdbool.h>

typedef enum { SIMD_NONE, SIMD_AVX2, SIMD_AVX512, SIMD_NEON, SIMD_LEVEL_COUNT } SimdLevel;

/* Which kernels a build can hold. */
#if defined(__x86_64__) && defined(__GNUC__)
#define SIMD_X86 1
#elif defined(__aarch64__) && defined(__GNUC__)
#define SIMD_ARM 1
#endif

/* Whether this processor and system can run it. SIMD_AVX512 implies SIMD_AVX2. */
bool simd_supported(SimdLevel level);
SimdLevel simd_best(void);
const char *simd_name(SimdLevel level);
