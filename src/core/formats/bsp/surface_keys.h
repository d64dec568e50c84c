/* Keys of the brush entities that melt into the world (Quake's func_group and func_detail kinds), kept
 * by texinfo for the later stages. They travel in the BSPX lump SURFACEKEYS, so they cannot go stale. */
#pragma once
#include "mapcore/bsp.h"

#define SURFACE_KEYS_LUMP "SURFACEKEYS"

typedef struct {
    Entities groups;     /* each has its classname and the keys that later stages read */
    IntArray of_texinfo; /* a group or -1; may be shorter than the texinfos */
} SurfaceKeys;

/* Empty if the map has none. */
bool surface_keys_read(Arena *arena, const Bsp *bsp, SurfaceKeys *keys, Diag *diag);
void surface_keys_store(Arena *arena, Bsp *bsp, const SurfaceKeys *keys);
/* Gives a map from ericw-tools 2 the keys that its qbsp left in `path`, NAME.texinfo.json. Does nothing if
 * there is no such file, or the map is from another compiler. */
bool surface_keys_adopt(Arena *arena, Bsp *bsp, const char *path, Diag *diag);
/* Null where the face's own model entity (or worldspawn) is all there is. */
const Entity *surface_keys_of(const SurfaceKeys *keys, int texinfo);
