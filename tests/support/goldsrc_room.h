/* A GoldSrc room to light in memory: 512 wide about the origin, and 256 high. */
#pragma once
#include "lit_map.h"

/* Keys are "key=value;key=value", and any field may be null. Textures are grey 128, but "white" and "red" are
 * that, and "{grate" is clear where s is 0 to 32 of 64 and white elsewhere. */
typedef struct {
    const char *light; /* the keys of a light of 200 at 0 0 128.5, which is 128 above the floor's samples */
    const char *entities; /* "class:keys|class:keys"; they stand where the light does unless they say */
    const char *flags;
    const char *world;
    const char *floor, *walls, *ceiling; /* textures; each is named so by default */
    const char *slab, *slab_texture;     /* the keys of a func_wall from -40 -40 40 to 40 40 48 */
} GoldsrcRoom;

/* With `brushes` added to the world, if not null. Not lit yet. */
Bsp goldsrc_room_compile(Test *t, const GoldsrcRoom *room, const char *brushes);
/* Without blur or bounce, unless the flags ask for them. The result is validated. */
LitMap goldsrc_room_light(Test *t, const GoldsrcRoom *room, const char *brushes);

/* The byte for an amount of light under the default tone curve. */
double goldsrc_byte(double linear);
/* Checks a luxel against amounts of light, to within `slack` bytes more than rounding needs. */
void expect_light(Test *t, const LitMap *map, Probe probe, Rgb linear, double slack);
