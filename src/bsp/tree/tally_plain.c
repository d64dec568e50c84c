#include "core/base/simd/lanes_plain.h"
#define TALLY_NAME tally_plain
#include "tally.inc"
