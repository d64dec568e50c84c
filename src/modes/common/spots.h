/* Places on a hull that are worth a look: snags, and differences between two compiles. */
#pragma once
#include "core/world/hull.h"

typedef struct {
    const char *kind;
    int model, hull;
    Vec3 position, normal; /* where the size is greatest; the position is that of the player's origin */
    double size, area;
    HullFaces faces; /* in the world's space */
} Spot;
typedef ARRAY(Spot) Spots;

enum { EVERY_HULL = -1, LARGEST_SPOT_SIZE = 256 };

/* A "wall" or "ledge" holds the player off everything visible, by its size. A "step" of that height or width
 * stands out of a slope that the player has sunk into. The largest come first. */
Spots spots_of_snags(Arena *arena, const Bsp *bsp, int hull);
/* "solid-here" or "solid-there", by that depth. Models are paired by their numbers. */
Spots spots_of_differences(Arena *arena, const Bsp *here, const Bsp *there, int hull);
/* The outlines, as a point file for an editor. */
Bytes spots_encode_points(Arena *arena, const Spots *spots);

/* For the finders. Samples are spots of one small face. */
void spots_chop(Arena *arena, HullFace face, HullFaces *pieces);
Spot spot_sample(Arena *arena, Hull hull, HullFace piece, Vec3 origin, const char *kind, double size);
/* Appends the groups of samples that are of one kind, and touch. */
void spots_join(Arena *arena, const Spots *samples, Spots *spots);
void spots_sort(Arena *scratch, Spots *spots);
