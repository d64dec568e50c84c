/* The files between mapcsg and mapbsp. Each starts with an 8-byte magic, a u32 version and the u64 hash
 * of the rest; numbers are little-endian, and geometry is in doubles. NAME.hsz lists the hashes of the
 * other files, and is written last. */
#pragma once
#include "mapcore/stage.h"

#define STAGE_MAGIC "maptools"
enum { STAGE_VERSION = 1, STAGE_HEADER_SIZE = 20 };

/* Ties the stage files to a .bsp by what neither mapbsp nor -onlyents changes: its format and textures.
 * Lighting may add textures after the first `texture_count`. */
static inline uint64_t stage_bsp_hash(const Bsp *bsp, int texture_count) {
    uint64_t hash = hash_mix(0, (uint64_t)target_for_format(bsp->format)->game);
    for (int i = 0; i < texture_count && i < bsp->textures.count; i++)
        hash = hash_mix(hash, text_hash_nocase(bsp->textures.items[i].name));
    return hash;
}
