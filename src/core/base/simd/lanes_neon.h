/* The vocabulary of lanes_plain.h in 64-bit NEON, as pairs of registers. */
#pragma once
#include <arm_neon.h>
#include <stdbool.h>
#include <stdint.h>

enum { LANE_COUNT = 8 };

typedef struct {
    float32x4_t low, high;
} Lanes;
typedef struct {
    uint32x4_t low, high;
} IntLanes;
typedef IntLanes Mask;

#define HALVES1(Type, operation, a) ((Type){operation((a).low), operation((a).high)})
#define HALVES2(Type, operation, a, b) ((Type){operation((a).low, (b).low), operation((a).high, (b).high)})

static inline IntLanes ints_splat(uint32_t x) { return (IntLanes){vdupq_n_u32(x), vdupq_n_u32(x)}; }
static inline IntLanes ints_load(const void *from) {
    const uint8_t *bytes = from;
    return (IntLanes){vreinterpretq_u32_u8(vld1q_u8(bytes)), vreinterpretq_u32_u8(vld1q_u8(bytes + 16))};
}
static inline void ints_store(void *to, IntLanes a) {
    uint8_t *bytes = to;
    vst1q_u8(bytes, vreinterpretq_u8_u32(a.low));
    vst1q_u8(bytes + 16, vreinterpretq_u8_u32(a.high));
}
static inline IntLanes ints_add(IntLanes a, IntLanes b) { return HALVES2(IntLanes, vaddq_u32, a, b); }
static inline IntLanes ints_mul(IntLanes a, IntLanes b) { return HALVES2(IntLanes, vmulq_u32, a, b); }
static inline IntLanes ints_and(IntLanes a, IntLanes b) { return HALVES2(IntLanes, vandq_u32, a, b); }
static inline IntLanes ints_or(IntLanes a, IntLanes b) { return HALVES2(IntLanes, vorrq_u32, a, b); }
static inline IntLanes ints_xor(IntLanes a, IntLanes b) { return HALVES2(IntLanes, veorq_u32, a, b); }
static inline IntLanes ints_and_not(IntLanes a, IntLanes b) { return HALVES2(IntLanes, vbicq_u32, a, b); }
static inline IntLanes ints_shift_left(IntLanes a, int bits) {
    return (IntLanes){vshlq_u32(a.low, vdupq_n_s32(bits)), vshlq_u32(a.high, vdupq_n_s32(bits))};
}
static inline IntLanes ints_shift_right(IntLanes a, int bits) { return ints_shift_left(a, -bits); }
static inline Mask ints_eq(IntLanes a, IntLanes b) { return HALVES2(Mask, vceqq_u32, a, b); }
static inline Mask ints_lt(IntLanes a, IntLanes b) {
    return (Mask){vcltq_s32(vreinterpretq_s32_u32(a.low), vreinterpretq_s32_u32(b.low)),
                  vcltq_s32(vreinterpretq_s32_u32(a.high), vreinterpretq_s32_u32(b.high))};
}

static inline IntLanes lanes_as_ints(Lanes a) { return HALVES1(IntLanes, vreinterpretq_u32_f32, a); }
static inline Lanes ints_as_lanes(IntLanes a) { return HALVES1(Lanes, vreinterpretq_f32_u32, a); }

static inline IntLanes ints_own_bit(void) {
    static const uint32_t bits[LANE_COUNT] = {1, 2, 4, 8, 16, 32, 64, 128};
    return ints_load(bits);
}
static inline Mask mask_from_bits(unsigned bits) {
    IntLanes all = ints_splat(bits), own_bit = ints_own_bit();
    return HALVES2(Mask, vtstq_u32, all, own_bit);
}
static inline Mask mask_and(Mask a, Mask b) { return ints_and(a, b); }
static inline Mask mask_or(Mask a, Mask b) { return ints_or(a, b); }
static inline Mask mask_and_not(Mask a, Mask b) { return ints_and_not(a, b); }
static inline unsigned mask_bits(Mask a) {
    IntLanes bits = ints_and(a, ints_own_bit());
    return vaddvq_u32(vorrq_u32(bits.low, bits.high));
}

static inline Lanes lanes_splat(float x) { return (Lanes){vdupq_n_f32(x), vdupq_n_f32(x)}; }
static inline Lanes lanes_load(const float *from) { return (Lanes){vld1q_f32(from), vld1q_f32(from + 4)}; }
static inline void lanes_store(float *to, Lanes a) {
    vst1q_f32(to, a.low);
    vst1q_f32(to + 4, a.high);
}
static inline Lanes lanes_add(Lanes a, Lanes b) { return HALVES2(Lanes, vaddq_f32, a, b); }
static inline Lanes lanes_sub(Lanes a, Lanes b) { return HALVES2(Lanes, vsubq_f32, a, b); }
static inline Lanes lanes_mul(Lanes a, Lanes b) { return HALVES2(Lanes, vmulq_f32, a, b); }
static inline Lanes lanes_div(Lanes a, Lanes b) { return HALVES2(Lanes, vdivq_f32, a, b); }
static inline Lanes lanes_sqrt(Lanes a) { return HALVES1(Lanes, vsqrtq_f32, a); }
static inline Lanes lanes_abs(Lanes a) { return HALVES1(Lanes, vabsq_f32, a); }
static inline Lanes lanes_neg(Lanes a) { return HALVES1(Lanes, vnegq_f32, a); }
static inline Mask lanes_lt(Lanes a, Lanes b) { return HALVES2(Mask, vcltq_f32, a, b); }
static inline Mask lanes_le(Lanes a, Lanes b) { return HALVES2(Mask, vcleq_f32, a, b); }
static inline Lanes lanes_select(Mask m, Lanes yes, Lanes no) {
    return (Lanes){vbslq_f32(m.low, yes.low, no.low), vbslq_f32(m.high, yes.high, no.high)};
}

/* NEON's own minimum and maximum treat NaNs and zeros otherwise. */
static inline Lanes lanes_min(Lanes a, Lanes b) { return lanes_select(lanes_lt(a, b), a, b); }
static inline Lanes lanes_max(Lanes a, Lanes b) { return lanes_select(lanes_lt(b, a), a, b); }

static inline Lanes lanes_permute(Lanes a, IntLanes index) {
    uint8x16x2_t table = {{vreinterpretq_u8_f32(a.low), vreinterpretq_u8_f32(a.high)}};
    IntLanes first_bytes = ints_mul(ints_and(index, ints_splat(7)), ints_splat(0x04040404));
    IntLanes bytes = ints_add(first_bytes, ints_splat(0x03020100));
    return (Lanes){vreinterpretq_f32_u8(vqtbl2q_u8(table, vreinterpretq_u8_u32(bytes.low))),
                   vreinterpretq_f32_u8(vqtbl2q_u8(table, vreinterpretq_u8_u32(bytes.high)))};
}
static inline Lanes lanes_swap4(Lanes a) { return (Lanes){a.high, a.low}; }
static inline Lanes lanes_swap2(Lanes a) {
    return (Lanes){vextq_f32(a.low, a.low, 2), vextq_f32(a.high, a.high, 2)};
}
static inline Lanes lanes_swap1(Lanes a) { return HALVES1(Lanes, vrev64q_f32, a); }
static inline float lanes_first(Lanes a) { return vgetq_lane_f32(a.low, 0); }

#undef HALVES1
#undef HALVES2
#include "lanes_derived.h"
