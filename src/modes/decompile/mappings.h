/* Which texture, and which alignment, each part of a model's surface has. */
#pragma once
#include "cover.h"

typedef struct {
    Pieces faces; /* the model's drawn ones */
    BoxTree tree;
} Mappings;

/* The planes as the mapper drew them, where that can be told: through points of the grid. */
const Plane *exact_planes(Arena *arena, const Bsp *bsp);
/* By texinfo: the first that paints a face the same. */
const int *number_mappings(Arena *arena, const Bsp *bsp);

Mappings mappings_of_model(Arena *arena, Hull hull, const int *numbers);
/* Appends `face`, cut where its mapping changes. */
void mappings_apply(Arena *arena, const Mappings *mappings, HullFace face, Pieces *pieces);
