/* Texture archives: WAD2 (Quake) and WAD3 (GoldSrc). Only the directory is read until a texture is asked for.
 */
#pragma once
#include "mapcore/entity.h"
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
/* Without pixels, and with the name of its own header, which is the one that GoldSrc goes by. */
Texture wad_read_header(Arena *arena, const Wad *wad, const WadEntry *entry);
Bytes wad_encode(Arena *arena, const Texture *textures, int count, bool with_palettes);

/* Finds a WAD that an editor named on another machine: `written` is tried as it is, then each shorter
 * tail of it under each of `folders`, in any case. Null if it is nowhere. */
const char *wad_locate(Arena *arena, const char *written, const TextArray *folders);

static inline bool texture_lacks_pixels(const Texture *texture) {
    return !texture->mips[0] && !texture->absent;
}
/* Gives pixels to those of a .bsp's textures that lack them, where it can: from `output`.wa_, then from the
 * WADs that `world` names, under `folders` or beside `map`. The two names may be null. False if a WAD is
 * damaged. */
bool wad_fill_textures(Arena *arena, Texture *textures, int count, const Entity *world, const char *map,
                       const char *output, const TextArray *folders, Diag *diag);
