/* The vocabulary of lanes_plain.h in AVX-512 (F and VL). It keeps to eight lanes, and gains the mask
 * registers and twice as many vector registers. */
#pragma once
#include "lanes_x86.h"

typedef __mmask8 Mask;

static inline Mask ints_eq(IntLanes a, IntLanes b) { return _mm256_cmpeq_epi32_mask(a, b); }
static inline Mask ints_lt(IntLanes a, IntLanes b) { return _mm256_cmplt_epi32_mask(a, b); }
static inline Mask lanes_lt(Lanes a, Lanes b) { return _mm256_cmp_ps_mask(a, b, _CMP_LT_OQ); }
static inline Mask lanes_le(Lanes a, Lanes b) { return _mm256_cmp_ps_mask(a, b, _CMP_LE_OQ); }
static inline Lanes lanes_select(Mask m, Lanes yes, Lanes no) { return _mm256_mask_blend_ps(m, no, yes); }

static inline Mask mask_from_bits(unsigned bits) { return (Mask)bits; }
static inline Mask mask_and(Mask a, Mask b) { return (Mask)(a & b); }
static inline Mask mask_or(Mask a, Mask b) { return (Mask)(a | b); }
static inline Mask mask_and_not(Mask a, Mask b) { return (Mask)(a & ~b); }
static inline unsigned mask_bits(Mask a) { return a; }

#include "lanes_derived.h"
