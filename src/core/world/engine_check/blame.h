/* The words of a message about a budget: what uses it, where that is, and what the mapper can do. */
#pragma once
#include "core/games/engines.h"

typedef struct {
    Source source;       /* an entity's, if one is to blame */
    const char *subject; /* "the map", or for a size what has the most */
    const char *advice;
} Blame;

Blame blame_budget(Arena *arena, const Engine *engine, const Bsp *bsp, Budget budget, const Usage *usage);
/* The middle of a face, with its model where the map puts that. */
Vec3 blame_face_place(Arena *arena, const Bsp *bsp, int face);
/* Such as "this monster_army at (0 0 24)". */
const char *blame_entity(Arena *arena, const Bsp *bsp, const Entity *entity);
