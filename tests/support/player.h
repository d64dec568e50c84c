/* Moving a point through a clip hull, with the margins that the engines use. */
#pragma once
#include "mapcore/bsp.h"

typedef struct {
    bool hit;
    Vec3 end, normal;
} Stop;

/* `from` must be in the open. */
Stop player_move(const Bsp *bsp, int model, int hull, Vec3 from, Vec3 to);
