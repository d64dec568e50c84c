/* Sets of directions over a hemisphere, denser toward the pole as the cosine law has it. Each is a Fibonacci
 * spiral, put in an order in which one ray follows another closely and so takes nearly the same way down the
 * tree. */
#pragma once
#include "mapcore/arena.h"

enum { FAN_SIZES = 21 }; /* 8, 12, 16, 24 ... 8192 */

typedef struct {
    const float (*directions)[3];
    int count;
} Fan;

typedef struct {
    Fan fans[FAN_SIZES];
    int count;
} Fans;

Fans fans_create(Arena *arena, float max_rays);

/* The fan whose size is nearest. */
const Fan *fan_of_about(const Fans *fans, float rays);
