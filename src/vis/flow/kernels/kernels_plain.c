#include "core/base/simd/lanes_plain.h"
#define KERNELS vis_kernels_plain
#include "kernels.inc"
