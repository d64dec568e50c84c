/* A gamma curve is applied to every luxel, and exact_pow is too slow for that. So it is sampled once, at
 * floats that are evenly spaced in their bits, which is densest near black, where the curve bends most. */
#include "power_table.h"
#include "core/base/exact_math.h"
#include "mapcore/vector.h"

PowerTable power_table(Arena *arena, double unit, double exponent) {
    float *values = ARENA_RAW(arena, float, POWER_ENTRIES + 1);
    for (uint32_t i = 0; i <= POWER_ENTRIES; i++) {
        uint32_t bits = (POWER_FIRST + i) << POWER_FINE_BITS;
        float x;
        memcpy(&x, &bits, sizeof x);
        values[i] = (float)min_of(unit * exact_pow(x / unit, exponent), 1e30);
    }
    return (PowerTable){values};
}
