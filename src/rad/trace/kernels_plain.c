/* The kernels in plain C, whose bits all the others must match. */
#include "kernels.h"

#include "core/base/simd/lanes_plain.h"
#define KERNELS kernels_plain
#include "trace_kernel.inc"

#include "shade_kernel.inc"
