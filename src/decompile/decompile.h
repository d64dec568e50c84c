/* From a .bsp to a source that compiles to the same shape and textures. docs/decompiling.md tells how. */
#pragma once
#include "csg/map.h"
#include "mapcore/bsp.h"

/* `bsp` must have passed hull_check_trees. `wad`, if not null, is added to the map's list. */
Map decompile(Arena *arena, const Bsp *bsp, const char *wad);
