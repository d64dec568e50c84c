/* A Hull (mapcore/trace.h) as a shape: its nodes, its convex cells, and the surface of its solid. */
#pragma once
#include "core/geometry/box_tree.h"
#include "mapcore/game.h"
#include "mapcore/polytope.h"
#include "mapcore/trace.h"

#define WALKABLE_NORMAL_Z 0.7

typedef struct {
    Plane plane;
    int children[2]; /* front, back; a negative one is a leaf */
} HullNode;

int hull_head(Hull hull);
HullNode hull_node(Hull hull, int index);
Contents hull_leaf_contents(Hull hull, int child);
Contents hull_contents_below(Hull hull, int node, Vec3 point);
const char *contents_name(Contents contents);
/* The box that moves through it. */
Box hull_box(Hull hull);

/* A bit for each Contents. */
typedef unsigned ContentsSet;
static inline ContentsSet contents_bit(Contents contents) {
    return contents < 0 && contents >= CONTENTS_TRANSLUCENT ? 1U << -contents : 1;
}
/* What ends the level: solid, and in hull 0 sky. */
ContentsSet hull_blockers(Hull hull);
bool hull_blocks(Hull hull, Vec3 point);

typedef struct {
    Winding winding;
    Plane plane;
    Contents contents; /* behind it */
} HullFace;
typedef ARRAY(HullFace) HullFaces;

HullFace hull_face_move(Arena *arena, HullFace face, Vec3 by);
/* Appends the parts of `face`, each with the contents that it lies in; on a node's plane, those behind it. */
void hull_split(Arena *arena, Hull hull, int node, HullFace face, HullFaces *parts);

typedef struct {
    HullFaces faces;
    BoxTree tree;
} HullSurface;

/* The boundary of the space whose contents are in `inside`, facing out. */
HullSurface hull_surface(Arena *arena, Hull hull, ContentsSet inside);
HullSurface hull_surface_of(Arena *arena, HullFaces faces);
/* Appends the parts of the surface that lie in `box`. */
void hull_surface_within(Arena *arena, const HullSurface *surface, Box box, HullFaces *parts);

typedef ARRAY(Polytope) Polytopes;
/* The leaves whose contents are in `inside`. */
Polytopes hull_cells(Arena *arena, Hull hull, ContentsSet inside);

/* Whether players collide with the entity's brushes when the map starts. */
bool entity_blocks_players(const Entity *entity);
