/* Lighting a map that is too large to be in memory as one scene. */
#pragma once
#include "rad.h"

typedef bool LightWhole(Arena *arena, const Context *context, const RadInput *input, RadOutput *output);

/* As `light`, which it calls for each piece; or once for all, where pieces would not give the same. The light
 * on a face must depend on nothing but what can be seen from it, and a luxel must be one byte of the lump. */
bool light_in_pieces(Arena *arena, const Context *context, const RadInput *input, LightWhole *light,
                     RadOutput *output);
