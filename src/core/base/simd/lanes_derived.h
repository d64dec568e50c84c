/* The part of the vocabulary that is built from the rest. Each lanes_*.h header ends by including it. */
#pragma once
#include "core/base/bits.h"

static inline bool mask_any(Mask a) { return mask_bits(a) != 0; }

static inline Lanes lanes_zero(void) { return lanes_splat(0); }
static inline Mask lanes_gt(Lanes a, Lanes b) { return lanes_lt(b, a); }
static inline Mask lanes_ge(Lanes a, Lanes b) { return lanes_le(b, a); }
static inline Lanes lanes_keep(Mask m, Lanes a) { return lanes_select(m, a, lanes_zero()); }
static inline Lanes lanes_clamp(Lanes a, Lanes low, Lanes high) { return lanes_min(lanes_max(a, low), high); }

/* a * b + c, rounded twice. */
static inline Lanes lanes_mul_add(Lanes a, Lanes b, Lanes c) { return lanes_add(lanes_mul(a, b), c); }

static inline IntLanes ints_select(Mask m, IntLanes yes, IntLanes no) {
    return lanes_as_ints(lanes_select(m, ints_as_lanes(yes), ints_as_lanes(no)));
}

/* 0, 1, ... 7. */
static inline IntLanes ints_index(void) {
    static const uint32_t index[LANE_COUNT] = {0, 1, 2, 3, 4, 5, 6, 7};
    return ints_load(index);
}

/* Across the lanes, always paired in the same order. */
static inline float lanes_sum(Lanes a) {
    a = lanes_add(a, lanes_swap4(a));
    a = lanes_add(a, lanes_swap2(a));
    return lanes_first(lanes_add(a, lanes_swap1(a)));
}

static inline float lanes_least(Lanes a) {
    a = lanes_min(a, lanes_swap4(a));
    a = lanes_min(a, lanes_swap2(a));
    return lanes_first(lanes_min(a, lanes_swap1(a)));
}

static inline float lanes_greatest(Lanes a) {
    a = lanes_max(a, lanes_swap4(a));
    a = lanes_max(a, lanes_swap2(a));
    return lanes_first(lanes_max(a, lanes_swap1(a)));
}

/* The lowest lane among `bits`, which must not be 0. */
static inline int lowest_lane(unsigned bits) { return lowest_bit(bits); }

/* Eight vectors. */
typedef struct {
    Lanes x, y, z;
} Lanes3;

static inline Lanes3 lanes3_splat(float x, float y, float z) {
    return (Lanes3){lanes_splat(x), lanes_splat(y), lanes_splat(z)};
}

static inline Lanes3 lanes3_load(const float *x, const float *y, const float *z) {
    return (Lanes3){lanes_load(x), lanes_load(y), lanes_load(z)};
}

static inline void lanes3_store(float *x, float *y, float *z, Lanes3 a) {
    lanes_store(x, a.x);
    lanes_store(y, a.y);
    lanes_store(z, a.z);
}

static inline Lanes3 lanes3_add(Lanes3 a, Lanes3 b) {
    return (Lanes3){lanes_add(a.x, b.x), lanes_add(a.y, b.y), lanes_add(a.z, b.z)};
}

static inline Lanes3 lanes3_sub(Lanes3 a, Lanes3 b) {
    return (Lanes3){lanes_sub(a.x, b.x), lanes_sub(a.y, b.y), lanes_sub(a.z, b.z)};
}

static inline Lanes3 lanes3_scale(Lanes3 a, Lanes factor) {
    return (Lanes3){lanes_mul(a.x, factor), lanes_mul(a.y, factor), lanes_mul(a.z, factor)};
}

static inline Lanes3 lanes3_abs(Lanes3 a) { return (Lanes3){lanes_abs(a.x), lanes_abs(a.y), lanes_abs(a.z)}; }

static inline Lanes lanes3_dot(Lanes3 a, Lanes3 b) {
    return lanes_add(lanes_add(lanes_mul(a.x, b.x), lanes_mul(a.y, b.y)), lanes_mul(a.z, b.z));
}

static inline Lanes3 lanes3_cross(Lanes3 a, Lanes3 b) {
    return (Lanes3){lanes_sub(lanes_mul(a.y, b.z), lanes_mul(a.z, b.y)),
                    lanes_sub(lanes_mul(a.z, b.x), lanes_mul(a.x, b.z)),
                    lanes_sub(lanes_mul(a.x, b.y), lanes_mul(a.y, b.x))};
}
