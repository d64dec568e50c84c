/* The corners of faces, by their vertices. */
#pragma once
#include "mapcore/bsp.h"

typedef struct {
    int surface, corner;
} CornerUse;

typedef struct {
    Arena *arena;
    const int *first_use; /* by vertex, into `uses`; one more ends the last */
    const CornerUse *uses;
} CornerIndex;

CornerIndex corners_index(Arena *arena, const Bsp *bsp);
