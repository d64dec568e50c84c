/* Colours and amounts of light. */
#pragma once

typedef struct {
    float r, g, b;
} Rgb;

static inline float least_of(float a, float b) { return a < b ? a : b; }
static inline float greatest_of(float a, float b) { return a > b ? a : b; }
static inline float clamp_float(float x, float low, float high) {
    return least_of(greatest_of(x, low), high);
}

static inline Rgb rgb_grey(float v) { return (Rgb){v, v, v}; }
static inline Rgb rgb_add(Rgb a, Rgb b) { return (Rgb){a.r + b.r, a.g + b.g, a.b + b.b}; }
static inline Rgb rgb_sub(Rgb a, Rgb b) { return (Rgb){a.r - b.r, a.g - b.g, a.b - b.b}; }
static inline Rgb rgb_mul(Rgb a, Rgb b) { return (Rgb){a.r * b.r, a.g * b.g, a.b * b.b}; }
static inline Rgb rgb_scale(Rgb a, float k) { return (Rgb){a.r * k, a.g * k, a.b * k}; }
static inline Rgb rgb_add_scaled(Rgb a, Rgb b, float k) { return rgb_add(a, rgb_scale(b, k)); }
static inline Rgb rgb_mix(Rgb a, Rgb b, float share_of_b) {
    return rgb_add_scaled(a, rgb_sub(b, a), share_of_b);
}
static inline float rgb_top(Rgb a) { return greatest_of(greatest_of(a.r, a.g), a.b); }
static inline float rgb_bottom(Rgb a) { return least_of(least_of(a.r, a.g), a.b); }
static inline float rgb_mean(Rgb a) { return (a.r + a.g + a.b) / 3; }

static inline Rgb rgb_max(Rgb a, Rgb b) {
    return (Rgb){greatest_of(a.r, b.r), greatest_of(a.g, b.g), greatest_of(a.b, b.b)};
}

static inline Rgb rgb_min(Rgb a, Rgb b) {
    return (Rgb){least_of(a.r, b.r), least_of(a.g, b.g), least_of(a.b, b.b)};
}

/* Dims a colour until no channel is above `ceiling`, which keeps its hue. */
static inline Rgb rgb_limit(Rgb a, float ceiling) {
    float top = rgb_top(a);
    return top > ceiling ? (Rgb){a.r / top * ceiling, a.g / top * ceiling, a.b / top * ceiling} : a;
}
