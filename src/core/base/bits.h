/* Sets of bits in one word. */
#pragma once
#include <stdint.h>

/* The number of the lowest that is set; `bits` must not be 0. */
static inline int lowest_bit(uint64_t bits) {
#if defined(__GNUC__)
    return __builtin_ctzll(bits);
#else
    int bit = 0;
    while (!(bits >> bit & 1)) bit++;
    return bit;
#endif
}
