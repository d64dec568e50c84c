/* Constructive solid geometry: what is left of each side where brushes overlap. */
#pragma once
#include "core/geometry/box_tree.h"
#include "csg/scene.h"

typedef ARRAY(CsgPolygon) Polygons;

/* A brush as it is in one hull. */
typedef struct {
    Brush *brush;
    ChopRules chop;
    Box box;
    int side_count;
    int *planes;
    Winding *windings;
    BrushSide **sides; /* null in the clip hulls */
    Polygons polygons; /* the result; `texinfo` holds the side's index until textures are numbered */
} HullBrush;

/* One model in one hull. */
typedef struct {
    const Scene *scene;
    const Planes *planes;
    HullBrush *hull_brushes;
    int count;
    BoxTree tree;
} HullModel;

/* The brush's list of polygons goes to `arena`, and their points to the worker's `keep`. */
void carve_hull_brush(Arena *arena, const HullModel *set, int index, Worker *worker);
/* Fills stage->shapes, and numbers the alignments that are drawn in `textures`. */
void hulls_build(Scene *scene, Pool *pool, struct TextureTable *textures, CsgOutput *output);
/* The BSPX lump BRUSHLIST, with which newer engines collide boxes of any size. */
Bytes brush_list_encode(const Scene *scene);
