/* What a .bsp that was read holds beyond the fields of a Bsp, so that writing it again changes only what a
 * tool meant to change. */
#pragma once
#include "bsp_layout.h"

/* Xash3D's lumps have a directory of their own, straight after the usual one. Here they count on from it. */
enum { XASH_START = 4 + 8 * LUMP_COUNT, XASH_MAGIC = 0x48534158, XASH_VERSION = 4 };
enum { IBSP_LUMP_POINTS = 10, MAX_LUMPS = LUMP_COUNT + XASH_LUMP_COUNT };

/* A number in a lump that no engine minds but our arithmetic would, and what stands in for it in memory. */
typedef struct {
    int lump;
    size_t offset;
    uint32_t stored_bits;
    float safe;
} Mend;

typedef struct {
    Texture as_read;
    Bytes bytes; /* from its header up to the next one */
} StoredTexture;

typedef struct BspStorage {
    BspFormatId format;
    bool planes_first;   /* Blue Shift's directory swaps them with the entities */
    bool wide_clipnodes; /* Xash3D's, as in BSP2 */
    bool has_added_leaf; /* BSP_46: leaf 0 is not in the file */
    int lump_count;
    int order[MAX_LUMPS];  /* the lumps, as they lie in the file */
    Bytes gaps[MAX_LUMPS]; /* by lump: what lies before it and is in no directory */
    Bytes tail;            /* and what lies after all lumps */
    Bytes texture_lump;
    ARRAY(StoredTexture) textures;
    ARRAY(Mend) mends;
} BspStorage;

static inline int bsp_index_bytes(const BspStorage *storage, int lump) {
    return lump == LUMP_CLIPNODES && storage->wide_clipnodes ? 4 : bsp_format(storage->format)->index_bytes;
}

/* That of a new file. */
BspStorage bsp_usual_storage(BspFormatId format);
/* Where the offset and size of a lump are in the header; and where the header ends. */
int bsp_entry_offset(const BspStorage *storage, int lump);
int bsp_header_size(const BspStorage *storage);

/* Finds the lumps of a file whose format is in `storage`, and notes there how they lie. Keeps the BSPX and
 * Xash3D lumps in `bsp`. False if a lump that every map has lies beyond the end. */
bool bsp_find_lumps(Arena *arena, Bytes file, const char *path, BspStorage *storage, Bytes lumps[MAX_LUMPS],
                    Bsp *bsp, Diag *diag);

/* bsp_textures.c. False if the lump's own directory is cut short. */
/* The textures point into `lump`. */
bool bsp_read_textures(Arena *arena, Bytes lump, const char *path, BspStorage *storage, Bsp *bsp, Diag *diag);
Bytes bsp_encode_textures(Arena *arena, const Bsp *bsp, const BspStorage *storage);

/* bsp_damage.c. These mend the numbers that cannot matter to an engine; the second returns how many. */
void ibsp_mend_points(Arena *arena, Bsp *bsp, BspStorage *storage);
int bsp_mend_unused(Arena *arena, Bsp *bsp, BspStorage *storage);
