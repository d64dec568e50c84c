/* The vocabulary of lanes_plain.h in AVX2. */
#pragma once
#include "lanes_x86.h"

typedef __m256 Mask;

static inline Mask ints_eq(IntLanes a, IntLanes b) { return ints_as_lanes(_mm256_cmpeq_epi32(a, b)); }
static inline Mask ints_lt(IntLanes a, IntLanes b) { return ints_as_lanes(_mm256_cmpgt_epi32(b, a)); }
static inline Mask lanes_lt(Lanes a, Lanes b) { return _mm256_cmp_ps(a, b, _CMP_LT_OQ); }
static inline Mask lanes_le(Lanes a, Lanes b) { return _mm256_cmp_ps(a, b, _CMP_LE_OQ); }
static inline Lanes lanes_select(Mask m, Lanes yes, Lanes no) { return _mm256_blendv_ps(no, yes, m); }

static inline Mask mask_from_bits(unsigned bits) {
    IntLanes own_bit = _mm256_setr_epi32(1, 2, 4, 8, 16, 32, 64, 128);
    return ints_eq(ints_and(ints_splat(bits), own_bit), own_bit);
}
static inline Mask mask_and(Mask a, Mask b) { return _mm256_and_ps(a, b); }
static inline Mask mask_or(Mask a, Mask b) { return _mm256_or_ps(a, b); }
static inline Mask mask_and_not(Mask a, Mask b) { return _mm256_andnot_ps(b, a); }
static inline unsigned mask_bits(Mask a) { return (unsigned)_mm256_movemask_ps(a); }

#include "lanes_derived.h"
