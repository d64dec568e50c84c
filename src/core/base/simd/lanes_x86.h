/* What lanes_avx2.h and lanes_avx512.h have in common: all but the masks. */
#pragma once
#include <immintrin.h>
#include <stdbool.h>
#include <stdint.h>

enum { LANE_COUNT = 8 };

typedef __m256 Lanes;
typedef __m256i IntLanes;

static inline Lanes lanes_splat(float x) { return _mm256_set1_ps(x); }
static inline Lanes lanes_load(const float *from) { return _mm256_loadu_ps(from); }
static inline void lanes_store(float *to, Lanes a) { _mm256_storeu_ps(to, a); }
static inline Lanes lanes_add(Lanes a, Lanes b) { return _mm256_add_ps(a, b); }
static inline Lanes lanes_sub(Lanes a, Lanes b) { return _mm256_sub_ps(a, b); }
static inline Lanes lanes_mul(Lanes a, Lanes b) { return _mm256_mul_ps(a, b); }
static inline Lanes lanes_div(Lanes a, Lanes b) { return _mm256_div_ps(a, b); }
static inline Lanes lanes_sqrt(Lanes a) { return _mm256_sqrt_ps(a); }
static inline Lanes lanes_abs(Lanes a) { return _mm256_andnot_ps(_mm256_set1_ps(-0.0f), a); }
static inline Lanes lanes_neg(Lanes a) { return _mm256_xor_ps(_mm256_set1_ps(-0.0f), a); }
static inline Lanes lanes_min(Lanes a, Lanes b) { return _mm256_min_ps(a, b); }
static inline Lanes lanes_max(Lanes a, Lanes b) { return _mm256_max_ps(a, b); }
static inline Lanes lanes_permute(Lanes a, IntLanes index) { return _mm256_permutevar8x32_ps(a, index); }
static inline Lanes lanes_swap4(Lanes a) { return _mm256_permute2f128_ps(a, a, 1); }
static inline Lanes lanes_swap2(Lanes a) { return _mm256_permute_ps(a, 0x4e); }
static inline Lanes lanes_swap1(Lanes a) { return _mm256_permute_ps(a, 0xb1); }
static inline float lanes_first(Lanes a) { return _mm256_cvtss_f32(a); }

static inline IntLanes ints_splat(uint32_t x) { return _mm256_set1_epi32((int)x); }
static inline IntLanes ints_load(const void *from) { return _mm256_loadu_si256(from); }
static inline void ints_store(void *to, IntLanes a) { _mm256_storeu_si256(to, a); }
static inline IntLanes ints_add(IntLanes a, IntLanes b) { return _mm256_add_epi32(a, b); }
static inline IntLanes ints_mul(IntLanes a, IntLanes b) { return _mm256_mullo_epi32(a, b); }
static inline IntLanes ints_and(IntLanes a, IntLanes b) { return _mm256_and_si256(a, b); }
static inline IntLanes ints_or(IntLanes a, IntLanes b) { return _mm256_or_si256(a, b); }
static inline IntLanes ints_xor(IntLanes a, IntLanes b) { return _mm256_xor_si256(a, b); }
static inline IntLanes ints_and_not(IntLanes a, IntLanes b) { return _mm256_andnot_si256(b, a); }
static inline IntLanes ints_shift_left(IntLanes a, int bits) { return _mm256_slli_epi32(a, bits); }
static inline IntLanes ints_shift_right(IntLanes a, int bits) { return _mm256_srli_epi32(a, bits); }

static inline IntLanes lanes_as_ints(Lanes a) { return _mm256_castps_si256(a); }
static inline Lanes ints_as_lanes(IntLanes a) { return _mm256_castsi256_ps(a); }
