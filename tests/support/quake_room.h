/* A Quake room to light in memory: 512 wide about the origin, and 256 high. */
#pragma once
#include "lit_map.h"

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

/* With `entities` added, if not null. Not lit yet. */
Bsp room_compile(Test *t, const Room *room, const char *entities);
/* Both steps; the result is validated. */
LitMap room_light(Test *t, const Room *room);
