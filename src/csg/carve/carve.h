/* Constructive solid geometry: what is left of each side where brushes overlap. */
#pragma once
#include "core/geometry/box_tree.h"
#include "csg/scene.h"

typedef ARRAY(StagePolygon) Polygons;

/* A brush as it is in one hull. */
typedef struct {
    Brush *brush;
    Standing standing;
    Box box;
    int side_count;
    int *planes;
    Winding *windings;
    BrushSide **sides; /* null in the clip hulls */
    Polygons polygons; /* the result; `texinfo` holds the side's index until textures are numbered */
} Solid;

/* One model in one hull. */
typedef struct {
    const Scene *scene;
    const Planes *planes;
    Solid *solids;
    int count;
    BoxTree tree;
} SolidSet;

/* The solid's list of polygons goes to `arena`, and their points to the worker's `keep`. */
void carve_solid(Arena *arena, const SolidSet *set, int index, Worker *worker);
/* Warns of each pair of solids that share more than `percent` of the smaller one. */
void carve_report_overlaps(const SolidSet *set, int index, double percent, Worker *worker);
