/* Colours and amounts of light. */
#pragma once
#include "mapcore/vector.h"
#include <stdint.h>
#include <string.h>

typedef struct {
    float r, g, b;
} Rgb;

static inline float clamp_float(float x, float low, float high) { return min_float(max_float(x, low), high); }

static inline float dot_floats(const float a[3], const float b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline uint32_t float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* The whole part of a positive number's logarithm to base 2. */
static inline int float_octave(float value) { return (int)(float_bits(value) >> 23 & 255) - 127; }

static inline Rgb rgb_grey(float v) { return (Rgb){v, v, v}; }
static inline Rgb rgb_add(Rgb a, Rgb b) { return (Rgb){a.r + b.r, a.g + b.g, a.b + b.b}; }
static inline Rgb rgb_sub(Rgb a, Rgb b) { return (Rgb){a.r - b.r, a.g - b.g, a.b - b.b}; }
static inline Rgb rgb_mul(Rgb a, Rgb b) { return (Rgb){a.r * b.r, a.g * b.g, a.b * b.b}; }
static inline Rgb rgb_scale(Rgb a, float k) { return (Rgb){a.r * k, a.g * k, a.b * k}; }
static inline Rgb rgb_add_scaled(Rgb a, Rgb b, float k) { return rgb_add(a, rgb_scale(b, k)); }
static inline Rgb rgb_mix(Rgb a, Rgb b, float share_of_b) {
    return rgb_add_scaled(a, rgb_sub(b, a), share_of_b);
}
static inline float rgb_top(Rgb a) { return max_float(max_float(a.r, a.g), a.b); }
static inline float rgb_bottom(Rgb a) { return min_float(min_float(a.r, a.g), a.b); }
static inline float rgb_mean(Rgb a) { return (a.r + a.g + a.b) / 3; }

static inline Rgb rgb_max(Rgb a, Rgb b) {
    return (Rgb){max_float(a.r, b.r), max_float(a.g, b.g), max_float(a.b, b.b)};
}

static inline Rgb rgb_min(Rgb a, Rgb b) {
    return (Rgb){min_float(a.r, b.r), min_float(a.g, b.g), min_float(a.b, b.b)};
}

/* Dims a colour until no channel is above `ceiling`, which keeps its hue. */
static inline Rgb rgb_limit(Rgb a, float ceiling) {
    float top = rgb_top(a);
    return top > ceiling ? (Rgb){a.r / top * ceiling, a.g / top * ceiling, a.b / top * ceiling} : a;
}
