/* Covering pieces of a mass with few convex solids, which may overlap. */
#pragma once
#include "fit.h"

typedef struct {
    Walls walls; /* each has area */
    Contents contents;
} Solid;
typedef ARRAY(Solid) Solids;

typedef struct {
    Pieces surface; /* as in Mass */
    double thickness;
    Vec3 margin;
    Pieces wanted;
    Solids given;     /* what these hold is wanted no more */
    double narrowest; /* a narrower piece is not worth a solid */
} CoverJob;

Solids cover(Arena *arena, const CoverJob *job);
/* Empty if they enclose nothing. Faces are labelled by wall. */
Polytope walls_polytope(Arena *arena, const Walls *walls);
/* Those of the walls that have area; none if it is thinner than a compiler can keep. */
Solid solid_of(Arena *arena, const Walls *walls, Contents contents);
double piece_width(const Piece *piece);
BoxTree pieces_tree(Arena *arena, const Pieces *pieces);
