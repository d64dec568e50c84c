/* Building trees: polygons choose the planes, and each leaf asks what fills it. */
#pragma once
#include "core/base/simd/simd.h"
#include "core/world/tree.h"

/* A polygon, or a part of one, that has not reached its node yet. */
typedef struct {
    Winding winding;
    float min[3], max[3], area;
    int plane; /* even */
    uint16_t level;
    uint8_t flags; /* PolygonFlags */
    uint8_t side;  /* of the latest splitter */
} SplitPolygon;

typedef ARRAY(SplitPolygon) SplitPolygons;

SplitPolygon split_polygon_make(Winding winding, int plane, int level, unsigned flags);

typedef enum {
    TREE_ROUGH, /* only to find the outside: any tree will do */
    TREE_CLIP,  /* few nodes */
    TREE_DRAWN, /* few leaves and few faces */
} TreeStyle;

/* Sets `is_clear` if the same holds all round the point, for farther than the tolerance. */
typedef LeafContents ContentsAt(const void *space, Vec3 point, Arena *scratch, bool *is_clear);

typedef struct {
    const Planes *planes;
    Box box;
    ContentsAt *contents_at;
    const void *space;
    TreeStyle style;
    double largest_cell; /* 0, or a size above which axial planes are preferred */
    SimdLevel simd;
} TreeInput;

/* `polygons` are in the order of their planes, and are used up. The tree lives in `arenas`, by worker. */
Tree tree_build(Arena **arenas, Worker *worker, const TreeInput *input, SplitPolygons polygons);

typedef struct {
    Plane plane;
    int plane_id; /* -1 for a plane between the polygons */
    int level;
} Splitter;

/* Near the root of a large tree, a pass over the polygons is shared out in parts of about this many. */
enum { POLYGONS_PER_PASS_TASK = 1 << 14 };

/* `polygons` are in the order of their planes. False if they are all suggestions. */
bool splitter_choose(Worker *worker, const TreeInput *input, const SplitPolygon *polygons, int count,
                     Splitter *splitter);
