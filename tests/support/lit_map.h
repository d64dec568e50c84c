/* Lighting a test's room in memory, and reading its luxels. */
#pragma once
#include "compile.h"
#include "rad/rad.h"
#include "rad/rgb.h"

typedef struct {
    bool succeeded;
    Bsp bsp;
    RadOutput files;
} LitMap;

/* What maprad makes of these flags and the map's keys. False if it refuses them. */
bool room_options(Test *t, const Bsp *bsp, const char *flags, RadOptions *options);
/* Runs maprad on a copy. */
LitMap room_light_with(Test *t, const Bsp *bsp, const char *flags, Pool *pool, SimdLevel simd);

typedef struct {
    Vec3 point, normal; /* a zero normal is up */
    int style, model;
} Probe;

/* Where in the lighting lump the luxel nearest to the probe is; -1 if its face lacks the style. */
int room_luxel_offset(Test *t, const Bsp *bsp, Probe probe);
/* Its colour, from the .lit if there is one. */
Rgb room_luxel(Test *t, const LitMap *map, Probe probe);
