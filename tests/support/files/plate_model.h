/* A small .mdl. */
#pragma once
#include "mapcore/bytes.h"

/* A level plate from 0 -16 to 64 16, on a bone 8 above the origin. Its texture is clear up to x = 32. */
Bytes plate_model(Arena *arena, int texture_flags);
