/* What the reader and the writer of .bsp files share. */
#pragma once
#include "mapcore/bsp.h"
#include "mapcore/pool.h"

typedef enum {
    LUMP_ENTITIES,
    LUMP_PLANES,
    LUMP_TEXTURES,
    LUMP_VERTICES,
    LUMP_VISIBILITY,
    LUMP_NODES,
    LUMP_TEXINFOS,
    LUMP_FACES,
    LUMP_LIGHTING,
    LUMP_CLIPNODES,
    LUMP_LEAVES,
    LUMP_MARKSURFACES,
    LUMP_EDGES,
    LUMP_SURFEDGES,
    LUMP_MODELS,
    LUMP_COUNT
} Lump;

typedef struct {
    uint32_t version;
    int index_size; /* bytes of the indices that BSP2 widened */
    bool float_boxes;
    int max_clipnodes; /* a 16-bit child from here up is a Contents */
} BspLayout;

static inline BspLayout bsp_layout(BspFormatId format) {
    static const BspLayout layouts[] = {
        [BSP_GOLDSRC] = {30, 2, false, 0x8000},      [BSP_29] = {29, 2, false, 0xfff0},
        [BSP_2] = {0x32505342, 4, true, INT32_MAX},  [BSP_2PSB] = {0x42535032, 4, false, INT32_MAX},
        [BSP_46] = {0x50534249, 4, true, INT32_MAX},
    };
    return layouts[format];
}

/* bsp_parse without bsp_find_damage, for the first .bsp, which has no tree. */
bool bsp_parse_unchecked(Arena *arena, Bytes bytes, const char *file, Bsp *bsp, Diag *diag);
/* What is wrong with the indices and numbers of a Bsp just read, or null. */
const char *bsp_find_damage(Arena *scratch, Pool *pool, const Bsp *bsp);
/* The same for what BSP_46 files into its leaves, which the first .bsp has too. */
const char *ibsp_find_damage(const Bsp *bsp);

/* The number follows the magic. */
enum { IBSP_VERSION = 46, IBSP_LUMP_COUNT = 17, IBSP_LUMP_PLANES = 2, IBSP_LUMP_POINTS = 10 };

/* As read_name, but with whatever follows the terminator in the field. */
static inline void read_whole_name(Reader *in, char *name, size_t field_size) {
    for (size_t i = 0; i < field_size; i++) name[i] = (char)read_u8(in);
    name[field_size] = 0;
}
