/* A Quake room to light in memory: 512 wide about the origin, and 256 high. */
#pragma once
#include "compile.h"
#include "rad/rad.h"
#include "rad/rgb.h"

/* Keys are "key=value;key=value", and any field may be null. The floor's texture is "floor". Textures are
 * grey, but "red" is red, "{grate" is clear where s is 0 to 32 of 64, and "slide" is red there, else white.
 */
typedef struct {
    const char *world;
    const char *light;  /* the keys of a light at 0 0 129, which is 128 above the floor's samples */
    const char *second; /* and of another there, named or not */
    const char *flags;
    const char *ceiling;                         /* its texture */
    const char *slab, *slab_keys, *slab_texture; /* the class of a brush from -40 -40 57 to 40 40 65 */
} Room;

typedef struct {
    bool succeeded;
    Bsp bsp;
    RadFiles files;
} LitMap;

/* With `entities` added, if not null. Not lit yet. */
Bsp room_compile(Test *t, const Room *room, const char *entities);
/* Runs maprad on a copy. */
LitMap room_light_with(Test *t, const Bsp *bsp, const char *flags, Pool *pool, SimdLevel simd);
/* Both steps; the result is validated. */
LitMap room_light(Test *t, const Room *room);

typedef struct {
    Vec3 point, normal; /* a zero normal is up */
    int style, model;
} Probe;

/* Where in the lighting lump the luxel nearest to the probe is; -1 if its face lacks the style. */
int room_luxel_offset(Test *t, const Bsp *bsp, Probe probe);
/* Its colour, from the .lit if there is one. */
Rgb room_luxel(Test *t, const LitMap *map, Probe probe);
