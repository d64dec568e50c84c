/* The vocabulary that SIMD kernels are written in, in plain C. This file is its manual.
 *
 * A kernel is written once, in a .inc file, and compiled once per lanes_*.h header. Every header has
 * eight lanes, so that kernels share their data layouts and the order of their sums, and every
 * operation gives the same bits in all of them (but for the payload of a NaN). There is no fused
 * multiply-add and no approximate reciprocal. Pointers need no alignment beyond their type's.
 *
 * `Lanes` holds floats, `IntLanes` 32-bit words and `Mask` one truth value per lane. */
#pragma once
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { LANE_COUNT = 8 };

typedef struct {
    float v[LANE_COUNT];
} Lanes;
typedef struct {
    uint32_t v[LANE_COUNT];
} IntLanes;
typedef struct {
    int32_t v[LANE_COUNT]; /* 0 or -1 */
} Mask;

#define EACH_LANE(Type, expression)                                                                          \
    Type result;                                                                                             \
    for (int i = 0; i < LANE_COUNT; i++) result.v[i] = (expression);                                         \
    return result

/* Masks. In the form of bits, lane 0 is the lowest. */
static inline Mask mask_from_bits(unsigned bits) { EACH_LANE(Mask, -(int32_t)((bits & 1u << i) != 0)); }
static inline Mask mask_and(Mask a, Mask b) { EACH_LANE(Mask, a.v[i] & b.v[i]); }
static inline Mask mask_or(Mask a, Mask b) { EACH_LANE(Mask, a.v[i] | b.v[i]); }
static inline Mask mask_and_not(Mask a, Mask b) { EACH_LANE(Mask, a.v[i] & ~b.v[i]); } /* a, but not b */
static inline unsigned mask_bits(Mask a) {
    unsigned bits = 0;
    for (int i = 0; i < LANE_COUNT; i++) bits |= (unsigned)a.v[i] & 1u << i;
    return bits;
}

/* Floats. */
static inline Lanes lanes_splat(float x) { EACH_LANE(Lanes, x); }
static inline Lanes lanes_load(const float *from) { EACH_LANE(Lanes, from[i]); }
static inline void lanes_store(float *to, Lanes a) { memcpy(to, a.v, sizeof a.v); }
static inline Lanes lanes_add(Lanes a, Lanes b) { EACH_LANE(Lanes, a.v[i] + b.v[i]); }
static inline Lanes lanes_sub(Lanes a, Lanes b) { EACH_LANE(Lanes, a.v[i] - b.v[i]); }
static inline Lanes lanes_mul(Lanes a, Lanes b) { EACH_LANE(Lanes, a.v[i] * b.v[i]); }
static inline Lanes lanes_div(Lanes a, Lanes b) { EACH_LANE(Lanes, a.v[i] / b.v[i]); }
static inline Lanes lanes_sqrt(Lanes a) { EACH_LANE(Lanes, sqrtf(a.v[i])); }
static inline Lanes lanes_abs(Lanes a) { EACH_LANE(Lanes, fabsf(a.v[i])); }
static inline Lanes lanes_neg(Lanes a) { EACH_LANE(Lanes, -a.v[i]); }

/* These two give `b` when either is a NaN or both are zeros. */
static inline Lanes lanes_min(Lanes a, Lanes b) { EACH_LANE(Lanes, a.v[i] < b.v[i] ? a.v[i] : b.v[i]); }
static inline Lanes lanes_max(Lanes a, Lanes b) { EACH_LANE(Lanes, a.v[i] > b.v[i] ? a.v[i] : b.v[i]); }

/* Comparisons with a NaN are false. */
static inline Mask lanes_lt(Lanes a, Lanes b) { EACH_LANE(Mask, -(int32_t)(a.v[i] < b.v[i])); }
static inline Mask lanes_le(Lanes a, Lanes b) { EACH_LANE(Mask, -(int32_t)(a.v[i] <= b.v[i])); }

static inline Lanes lanes_select(Mask m, Lanes yes, Lanes no) {
    EACH_LANE(Lanes, m.v[i] ? yes.v[i] : no.v[i]);
}

/* Lane i takes lane `index[i] & 7` of `a`. */
static inline Lanes lanes_permute(Lanes a, IntLanes index) { EACH_LANE(Lanes, a.v[index.v[i] & 7]); }

/* Each lane trades places with the one 4, 2 or 1 away. */
static inline Lanes lanes_swap4(Lanes a) { EACH_LANE(Lanes, a.v[i ^ 4]); }
static inline Lanes lanes_swap2(Lanes a) { EACH_LANE(Lanes, a.v[i ^ 2]); }
static inline Lanes lanes_swap1(Lanes a) { EACH_LANE(Lanes, a.v[i ^ 1]); }
static inline float lanes_first(Lanes a) { return a.v[0]; }

/* Words. Arithmetic wraps; shifts are by 0 to 31 and fill with zeros. As they load from and store to
 * any type, they also serve as 256 bits of a bit set. */
static inline IntLanes ints_splat(uint32_t x) { EACH_LANE(IntLanes, x); }
static inline IntLanes ints_load(const void *from) {
    IntLanes result;
    memcpy(result.v, from, sizeof result.v);
    return result;
}
static inline void ints_store(void *to, IntLanes a) { memcpy(to, a.v, sizeof a.v); }
static inline IntLanes ints_add(IntLanes a, IntLanes b) { EACH_LANE(IntLanes, a.v[i] + b.v[i]); }
static inline IntLanes ints_mul(IntLanes a, IntLanes b) { EACH_LANE(IntLanes, a.v[i] * b.v[i]); }
static inline IntLanes ints_and(IntLanes a, IntLanes b) { EACH_LANE(IntLanes, a.v[i] & b.v[i]); }
static inline IntLanes ints_or(IntLanes a, IntLanes b) { EACH_LANE(IntLanes, a.v[i] | b.v[i]); }
static inline IntLanes ints_xor(IntLanes a, IntLanes b) { EACH_LANE(IntLanes, a.v[i] ^ b.v[i]); }
static inline IntLanes ints_and_not(IntLanes a, IntLanes b) { EACH_LANE(IntLanes, a.v[i] & ~b.v[i]); }
static inline IntLanes ints_shift_left(IntLanes a, int bits) { EACH_LANE(IntLanes, a.v[i] << bits); }
static inline IntLanes ints_shift_right(IntLanes a, int bits) { EACH_LANE(IntLanes, a.v[i] >> bits); }
static inline Mask ints_eq(IntLanes a, IntLanes b) { EACH_LANE(Mask, -(int32_t)(a.v[i] == b.v[i])); }
static inline Mask ints_lt(IntLanes a, IntLanes b) { /* as signed numbers */
    EACH_LANE(Mask, -(int32_t)((int32_t)a.v[i] < (int32_t)b.v[i]));
}

/* The same bits as the other type. */
/* Lane by lane: GCC 12 for Arm miscompiles a memcpy between the two structs at -O2. */
typedef union {
    float number;
    uint32_t word;
} LaneBits;
static inline IntLanes lanes_as_ints(Lanes a) { EACH_LANE(IntLanes, (LaneBits){.number = a.v[i]}.word); }
static inline Lanes ints_as_lanes(IntLanes a) { EACH_LANE(Lanes, (LaneBits){.word = a.v[i]}.number); }

/* The same signed number as the other type. A float is cut toward zero, and must fit. */

#undef EACH_LANE
#include "lanes_derived.h"
