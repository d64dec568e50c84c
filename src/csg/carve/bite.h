/* What one brush does to a side of another. */
#pragma once
#include "carve.h"

/* Far below mapbsp's tolerance: a gap or an overlap that survives here is closed there. */
#define CARVE_EPSILON 0.001

typedef enum {
    EFFECT_UNKNOWN,
    EFFECT_NONE,
    EFFECT_REMOVE,
    EFFECT_HIDE,  /* not drawn, but still divides space */
    EFFECT_FRONT, /* has this brush's fill in front */
    EFFECT_PATCH, /* becomes a face of its own */
} Effect;

/* A side, or a part of one. */
typedef struct {
    StagePolygon polygon;
    Box box;
} Piece;

/* The part of a side that lies behind all of `planes`, and what becomes of it. */
typedef struct {
    const Solid *solid;
    Box box;
    float weight; /* of two bites of one size, the heavier is taken first */
    Effect effect;
    const int *planes;
    int plane_count;
} Bite;

/* Sets the box and the weight. */
Bite bite_start(const SolidSet *set, const Solid *own, const Solid *other);
/* Sets the effect and the planes. */
void bite_examine(Arena *arena, const SolidSet *set, const Solid *own, const Piece *side, Bite *bite);

static inline PlaneSpan piece_span(const Piece *piece, Plane plane) {
    return plane_axis(plane) >= 0 ? box_span(&piece->box, plane)
                                  : winding_span(piece->polygon.winding, plane);
}
