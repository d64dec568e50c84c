#include "core/base/simd/simd.h"
#ifdef SIMD_X86
#include "core/base/simd/lanes_avx2.h"
#define TALLY_NAME tally_avx2
#include "tally.inc"
#endif
