/* x to a fixed power, quickly: a table over the exponent and leading bits of a float, read with linear
 * interpolation. It is good to a few parts in a million for the gammas that maps use. */
#pragma once
#include "mapcore/arena.h"
#include "rad/rgb.h"
#include <stdint.h>
#include <string.h>

enum {
    POWER_FINE_BITS = 16,                               /* of the mantissa, between two entries */
    POWER_FIRST = (127 - 24) << (23 - POWER_FINE_BITS), /* the entry for 2 to the -24 */
    POWER_ENTRIES = 40 << (23 - POWER_FINE_BITS),
};

typedef struct {
    const float *values;
} PowerTable;

/* The table of unit * (x / unit) ^ exponent. */
PowerTable power_table(Arena *arena, double unit, double exponent);

/* 0 for the tiniest x, and level beyond 65,000. */
static inline float power_of(PowerTable table, float x) {
    if (!(x >= 0x1p-24f)) return 0;
    x = min_float(x, 65000);
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    const float *entry = &table.values[(bits >> POWER_FINE_BITS) - POWER_FIRST];
    return entry[0] +
           (entry[1] - entry[0]) * ((float)(bits & ((1 << POWER_FINE_BITS) - 1)) / (1 << POWER_FINE_BITS));
}
