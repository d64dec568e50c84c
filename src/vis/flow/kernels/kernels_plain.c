/* The flow's kernels in plain C, whose bits the others must match. */
#include "core/base/simd/lanes_plain.h"
#define KERNELS vis_kernels_plain
#include "kernels.inc"
