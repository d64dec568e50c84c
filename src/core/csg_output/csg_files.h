/* The files between mapcsg and mapbsp. Each has an 8-byte magic, a u32 version, and then blocks, which
 * threads can write and read apart: a u32 size, the u64 hash of the contents, and the contents. Numbers are
 * little-endian. Geometry is in doubles, or in floats where those hold it exactly. NAME.hsz has one block,
 * which starts with what the entities decide, their lines and their models' bounds, and ends with a hash of
 * each other file's hashes; it is written last. */
#pragma once
#include "csg_output.h"

#define CSG_FILE_MAGIC "maptools"
enum { CSG_FILE_VERSION = 4, STORED_BOX_SIZE = 48, BLOCK_HEADER_SIZE = 12, RECORDS_PER_BLOCK = 1024 };
/* Among a polygon's flags. */
enum { STORED_AS_FLOATS = 128 };

/* Each hull has a file of polygons and one of brushes, with the records of all its models in a row. */
typedef struct {
    int hull;
    bool has_brushes;
} HullFile;

static inline HullFile hull_file(int index) { return (HullFile){index / 2, index % 2}; }

static inline const char *hull_file_path(Arena *arena, const char *name, HullFile file) {
    return text_format(arena, "%s.%c%d", name, file.has_brushes ? 'b' : 'p', file.hull);
}

static inline int records_in_model(const CsgOutput *csg, HullFile file, int model) {
    const CsgShape *shape = &csg->shapes[file.hull][model];
    return file.has_brushes ? shape->brushes.count : shape->polygons.count;
}

static inline int64_t records_in_file(const CsgOutput *csg, HullFile file) {
    int64_t count = 0;
    for (int model = 0; model < csg->models.count; model++) count += records_in_model(csg, file, model);
    return count;
}

static inline int blocks_for_records(int64_t records) {
    return (int)((records + RECORDS_PER_BLOCK - 1) / RECORDS_PER_BLOCK);
}

static inline void skip_entity_sources(Reader *in) { read_bytes(in, (size_t)8 * read_u32(in)); }

/* Ties the stage files to a .bsp by what neither mapbsp nor -onlyents changes: its format and textures.
 * Lighting may add textures after the first `texture_count`. */
static inline uint64_t first_bsp_hash(const Bsp *bsp, int texture_count) {
    uint64_t hash = hash_mix(0, (uint64_t)game_of_format(bsp->format)->family);
    for (int i = 0; i < texture_count && i < bsp->textures.count; i++)
        hash = hash_mix(hash, text_hash_nocase(bsp->textures.items[i].name));
    return hash;
}
