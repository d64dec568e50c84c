/* One run of maprad, as its steps see it. */
#pragma once
#include "rad.h"

typedef struct {
    Arena *arena;        /* goes when the run ends */
    Arena *result_arena; /* for whatever is put into `bsp` or the files */
    Pool *pool;
    Diag *diag;
    SimdLevel simd;
    const RadOptions *options;
    const Engine *engine;
    const char *map_path, *program_folder, *output_path; /* as in RadInput */

    Bsp *bsp;                     /* the output, with only the entities that entities_for_lighting shows */
    const Entities *all_entities; /* for checks; no light may depend on them */
} RadJob;

/* Gives an array a copy of its items, which may then be changed. */
#define OWN_ITEMS(arena, Type, array)                                                                        \
    ((array).items = ARENA_COPY(arena, Type, (array).items, (array).count), (array).capacity = (array).count)
