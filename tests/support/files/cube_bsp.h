/* A small, valid Bsp that no stage had a hand in, for tests of what reads or checks one. */
#pragma once
#include "mapcore/bsp.h"

enum { CUBE_RADIUS = 64 };

/* The inside of a cube about the origin, lit and with visibility. Plane, node, clipnode and face i are
 * its wall i, in the order -x, +x, -y, +y, -z, +z; leaf 1 is the room. Every hull is the same. */
Bsp cube_bsp(Arena *arena, BspFormatId format);
