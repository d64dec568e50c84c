/* Telling from a GoldSrc map's hulls how its brushes were grown. */
#pragma once
#include "core/world/hull.h"

/* As docs/cliptypes.md names them. */
typedef enum { GROWTH_BOX, GROWTH_SQUARE, GROWTH_FOOT, GROWTH_COUNT } Growth;

typedef struct {
    TextArray names;   /* the cliptypes that the hulls allow, the default first */
    Growth growth;     /* of the first */
    int slopes, edges; /* that bore witness */
} CliptypeGuess;

CliptypeGuess cliptype_guess(Arena *arena, const Bsp *bsp);
/* From a point of a side to where the origin of `box` is held off it. */
Vec3 growth_shift(Growth growth, Box box, Vec3 normal);
