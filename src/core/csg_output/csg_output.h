/* What mapcsg hands to mapbsp: for each hull and model, the brushes and their visible polygons. */
#pragma once
#include "core/formats/bsp/surface_keys.h"
#include "core/geometry/plane_set.h"
#include "mapcore/pool.h"

/* What fills a brush. */
typedef enum {
    BRUSH_NOTHING, /* hints, and brushes that are only drawn */
    BRUSH_SOLID,
    BRUSH_SKY,
    BRUSH_WALL,  /* solid, but hides no other face */
    BRUSH_FENCE, /* solid, and can be seen into */
    BRUSH_VISBLOCKER,
    BRUSH_WATER,
    BRUSH_SLIME,
    BRUSH_LAVA,
    BRUSH_CURRENT_0,
    BRUSH_CURRENT_90,
    BRUSH_CURRENT_180,
    BRUSH_CURRENT_270,
    BRUSH_CURRENT_UP,
    BRUSH_CURRENT_DOWN,
    BRUSH_TRANSLUCENT,
    BRUSH_ILLUSIONARY,
    BRUSH_COUNT
} BrushContents;

/* Where brushes overlap, the greater strength gives the contents. */
int contents_priority(const Game *game, BrushContents fill);
Contents contents_in_file(BrushContents fill);
static inline bool contents_are_liquid(BrushContents fill) {
    return fill >= BRUSH_WATER && fill <= BRUSH_TRANSLUCENT;
}
static inline bool contents_seal(BrushContents fill) { return fill == BRUSH_SOLID || fill == BRUSH_SKY; }

typedef struct {
    Box box;
    const int *planes; /* facing out */
    int plane_count;
    BrushContents fill;
    bool structural;                           /* seals the map and blocks sight, if its fill does */
    int line, entity_plus_one, brush_plus_one; /* in the map; zero for a brush of another file */
} StageBrush;

typedef enum {
    POLYGON_CUTS = 1,       /* must end up on a node */
    POLYGON_DRAWN = 2,      /* becomes faces */
    POLYGON_HINT = 4,       /* a cut that stays even between equal contents */
    POLYGON_SUGGESTION = 8, /* a cut that the tree may use or leave */
    POLYGON_UNMARKED = 16,  /* drawn by no leaf */
    POLYGON_INWARD = 32,    /* the back of a two-sided face */
    POLYGON_BLINDS = 64,    /* no portal lies on it */
} PolygonFlag;

typedef struct {
    Winding winding;
    int plane;
    unsigned flags;
    int level;           /* of detail: 0 is structural, and lower levels split space first */
    int texinfo;         /* if drawn */
    BrushContents front; /* the liquid in front of it, if any */
    int patch;           /* faces of different patches are never merged */
} StagePolygon;

typedef struct {
    ARRAY(StageBrush) brushes;
    ARRAY(StagePolygon) polygons;
} StageShape;

typedef struct {
    const Game *game;
    const char *map_path;
    Box hull_boxes[MAX_HULLS];
    Planes planes;                 /* numbered as in a PlaneSet */
    StageShape *shapes[MAX_HULLS]; /* by model */
    ARRAY(Box) models;             /* the bounds that the engine is told */
    ARRAY(BspTexinfo) texinfos;
    SurfaceKeys surface_keys;
    /* The format, entities, textures and BSPX lumps; no tree. BSP_46 also has what is filed whole: brushes,
     * fogs, curves and meshes. A texinfo then names a shader, and a surface's `page` is its group of keys. */
    Bsp bsp;
} CsgOutput;

/* Stage.bsp waits in this file, so that the last playable .bsp stays until mapbsp has a new one. mapbsp then
 * removes it, and a second run takes what it held from the .bsp. */
#define STAGE_FIRST_BSP ".bs_"

/* NAME.hsz, NAME.p0 to .p3, NAME.b0 to .b3 and NAME.bs_. Each carries the hash of the others,
 * so a set that is incomplete, damaged or mixed from two runs is refused. */
bool stage_write(Pool *pool, const CsgOutput *stage, const char *name, Diag *diag);
bool stage_read(Arena *arena, Pool *pool, const char *name, CsgOutput *stage, Diag *diag);
