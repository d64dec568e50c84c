/* Texture archives: WAD2 (Quake) and WAD3 (GoldSrc). Only the directory is read until a texture is asked for.
 */
#pragma once
#include "mapcore/diag.h"
#include "mapcore/hash.h"
#include "mapcore/texture.h"

typedef struct {
    char name[TEXTURE_NAME_SIZE + 1];
    uint32_t offset, size;
    bool compressed;
} WadEntry;

typedef struct {
    const char *path;
    bool has_palettes; /* WAD3 */
    ARRAY(WadEntry) entries;
    HashIndex by_name;
} Wad;

bool wad_open(Arena *arena, const char *path, Wad *wad, Diag *diag);
/* In any case; of two with one name, the first. Null if absent. */
const WadEntry *wad_find(const Wad *wad, const char *name);
bool wad_read_texture(Arena *arena, const Wad *wad, const WadEntry *entry, Texture *texture, Diag *diag);
Bytes wad_encode(Arena *arena, const Texture *textures, int count, bool with_palettes);

/* Finds a WAD that an editor named on another machine: `written` is tried as it is, then each shorter
 * tail of it under each of `folders`, in any case. Null if it is nowhere. */
const char *wad_locate(Arena *arena, const char *written, const TextArray *folders);
