/* The files that a map needs beside its .bsp, and that players do not have. */
#pragma once
#include "mapcore/bsp.h"
#include "pack.h"

typedef struct {
    const char *name; /* within the game's folder */
    const char *path; /* where it is now */
} Resource;

typedef ARRAY(Resource) Resources;

Resources resources_find(Arena *arena, const Build *build, const Bsp *bsp, Diag *diag);
