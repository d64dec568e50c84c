/* What mapcsg hands to mapbsp: for each hull and model, the brushes and their visible polygons. */
#pragma once
#include "core/formats/bsp/surface_keys.h"
#include "core/geometry/plane_set.h"
#include "core/world/brush_contents.h"
#include "mapcore/pool.h"

typedef struct {
    Box box;
    const int *planes; /* facing out */
    int plane_count;
    BrushContents contents;
    bool structural;                           /* seals the map and blocks sight, if its contents do */
    int line, entity_plus_one, brush_plus_one; /* in the map; zero for a brush of another file */
} CsgBrush;

typedef enum {
    POLYGON_CUTS = 1,        /* must end up on a node */
    POLYGON_DRAWN = 2,       /* becomes faces */
    POLYGON_HINT = 4,        /* a cut that stays even between equal contents */
    POLYGON_SUGGESTION = 8,  /* a cut that the tree may use or leave */
    POLYGON_UNMARKED = 16,   /* drawn by no leaf */
    POLYGON_INWARD = 32,     /* the back of a two-sided face */
    POLYGON_ANTIPORTAL = 64, /* no portal lies on it */
} PolygonFlag;

typedef struct {
    Winding winding;
    int plane;
    unsigned flags;
    int level;           /* of detail: 0 is structural, and lower levels split space first */
    int texinfo;         /* if drawn */
    BrushContents front; /* the liquid in front of it, if any */
    int merge_group;     /* faces of different groups are never merged */
} CsgPolygon;

typedef struct {
    ARRAY(CsgBrush) brushes;
    ARRAY(CsgPolygon) polygons;
} CsgShape;

typedef struct {
    const Game *game;
    const char *map_path;
    Box hull_boxes[MAX_HULLS];
    Planes planes;               /* numbered as in a PlaneSet */
    CsgShape *shapes[MAX_HULLS]; /* by model */
    ARRAY(Box) models;           /* the bounds that the engine is told */
    ARRAY(BspTexinfo) texinfos;
    SurfaceKeys surface_keys;
    /* The format, entities, textures and BSPX lumps; no tree. BSP_46 also has what the leaves list whole:
     * brushes, fogs, patches and meshes. A texinfo then names a shader, and a surface's `page` is its group
     * of keys. */
    Bsp bsp;
} CsgOutput;

/* CsgOutput.bsp waits in this file, so that the last playable .bsp stays until mapbsp has a new one. mapbsp
 * then removes it, and a second run takes what it held from the .bsp. */
#define FIRST_BSP_ENDING ".bs_"

/* NAME.hsz, NAME.bs_, and for each hull N, NAME.pN and NAME.bN. Each carries the hash of the others,
 * so a set that is incomplete, damaged or mixed from two runs is refused. */
bool csg_output_write(Pool *pool, const CsgOutput *csg, const char *name, Diag *diag);
bool csg_output_read(Arena *arena, Pool *pool, const char *name, CsgOutput *csg, Diag *diag);
/* As csg_output_read, but without the brushes and polygons. `hash` stands for all but the entities. */
bool csg_output_read_tables(Arena *arena, const char *name, CsgOutput *csg, uint64_t *hash, Diag *diag);
/* The file `old` with the lines of the entities of `csg`, and the bounds that they give its models. */
Bytes csg_tables_for_entities(Arena *arena, Bytes old, const CsgOutput *csg);
