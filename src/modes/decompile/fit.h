/* Fitting one convex solid round some pieces of a mass, without leaving the mass. */
#pragma once
#include "core/world/hull.h"

/* What lies this near a plane is on it. Engines keep a gap of three times as much. */
#define FIT_SLACK 0.01

/* A texture mapping is a texinfo, of which equal ones have one number, or one of these. */
enum { MAPPING_ANY = -1, MAPPING_UNDRAWN = -2 };

/* A part of a mass's surface, or, with a `cell`, of its volume. */
typedef struct {
    HullFace face;
    int mapping;
    Polytope cell;
} Piece;
typedef ARRAY(Piece) Pieces;

typedef struct {
    Plane plane; /* facing out */
    int mapping;
} Wall;
typedef ARRAY(Wall) Walls;

typedef struct {
    Pieces surface; /* all of it: a solid may touch it, where the mappings agree, but not pass it */
    BoxTree tree;
    double thickness; /* that a solid has behind a face, where there is room */
    Vec3 margin;      /* by which it reaches beyond its pieces, likewise */
} Mass;

/* The pieces that a solid must hold. It may be copied, to take back what is added later. */
typedef struct {
    Pieces pieces;
    ARRAY(Vec3) points;
    Walls faces;
    Box box, reach;
    Vec3 heart_sum;
} Draft;

typedef enum {
    FIT_STRICT,
    FIT_ANY_MAPPINGS, /* a side may show where another texture should */
    FIT_FORCED,       /* a thin plate, which cannot fail, and may pass the surface at sharp edges */
} Rigour;

/* False if that rules out a convex solid with one mapping on each side. `draft` is unchanged then. */
bool draft_add(Arena *arena, Draft *draft, const Mass *mass, const Piece *piece);
/* `hints` are planes worth trying. Returns null, or the part of the surface that is in the way. */
const Piece *draft_fit(Arena *arena, const Draft *draft, const Mass *mass, const Walls *hints, Rigour rigour,
                       Walls *walls);

typedef struct {
    Winding part; /* empty if the face at most touches an edge */
    int wall;     /* that it lies on; -1 if it is inside */
} Contact;

Contact walls_contact(Arena *arena, const Walls *walls, const HullFace *face);
Box piece_box(const Piece *piece);
PlaneSpan piece_span(const Piece *piece, Plane plane);
/* The plane through an edge that is parallel to `along`. With the face's normal it faces away from the face.
 */
Plane plane_through_edge(Winding winding, int edge, Vec3 along);
