/* The lump of textures: a count, that many offsets, and the textures. One that was read and not changed is
 * written as it was stored, with whatever is odd or wrong in it. */
#include "bsp_storage.h"

enum { ABSENT = -1, MAX_UNLISTED = 1 << 16 };

static int compare_offsets(const void *a, const void *b, const void *context) {
    const int *offsets = context, first = offsets[*(const int *)a], second = offsets[*(const int *)b];
    return (first > second) - (first < second);
}

/* Each texture's bytes run on at least to the next one's header. */
static void note_spans(Arena *arena, const int *offsets, BspStorage *storage) {
    int count = storage->textures.count, *order = ARENA_RAW(arena, int, count);
    for (int i = 0; i < count; i++) order[i] = i;
    array_sort(arena, order, count, sizeof *order, compare_offsets, offsets);
    size_t end = storage->texture_lump.size;
    for (int i = count - 1; i >= 0; i--) {
        Bytes *bytes = &storage->textures.items[order[i]].bytes;
        if (storage->textures.items[order[i]].as_read.absent) continue;
        size_t start = (size_t)offsets[order[i]];
        if (end - start > bytes->size) bytes->size = end - start;
        end = start;
    }
}

static StoredTexture read_texture(Arena *arena, const BspStorage *storage, int offset, TextureState *state) {
    StoredTexture stored = {{.absent = true}};
    Bytes lump = storage->texture_lump;
    *state = offset == ABSENT ? TEXTURE_WHOLE : TEXTURE_UNREADABLE;
    if (!bytes_slice(lump, offset, (int64_t)lump.size - offset, &stored.bytes)) return stored;
    *state = texture_parse(arena, &stored.bytes, bsp_format(storage->format)->has_palettes, &stored.as_read);
    return stored;
}

/* Engines draw a face whose texture is beyond the list as they do one whose slot is empty. */
static void add_unlisted(Arena *arena, const char *path, BspStorage *storage, const Bsp *bsp, Diag *diag) {
    int listed = storage->textures.count;
    for (int i = 0; i < bsp->texinfos.count; i++) {
        int texture = bsp->texinfos.items[i].texture;
        while (texture >= storage->textures.count && texture < MAX_UNLISTED)
            ARRAY_PUSH(arena, &storage->textures, (StoredTexture){{.absent = true}});
    }
    if (storage->textures.count > listed)
        diag_warning(
            diag, source_file(path), "damaged-bsp",
            "it lists %d textures and uses %d, so the others count as missing; compile the map again", listed,
            storage->textures.count);
}

bool bsp_read_textures(Arena *arena, Bytes lump, const char *path, BspStorage *storage, Bsp *bsp,
                       Diag *diag) {
    Reader in = {.bytes = storage->texture_lump = lump};
    uint32_t count = lump.size ? read_u32(&in) : 0;
    if (in.overrun || count > (lump.size - in.at) / 4) return false;
    int *offsets = ARENA_RAW(arena, int, count);
    for (uint32_t i = 0; i < count; i++) {
        TextureState state;
        offsets[i] = read_i32(&in);
        ARRAY_PUSH(arena, &storage->textures, read_texture(arena, storage, offsets[i], &state));
        if (state != TEXTURE_WHOLE)
            diag_warning(
                diag, source_file(path), "damaged-bsp",
                "texture %u, \"%s\", reaches outside its lump, so %s; replace it with mapbsp -import", i,
                storage->textures.items[i].as_read.name,
                state == TEXTURE_MENDED ? "only its largest picture can be relied on"
                                        : "it counts as missing");
    }
    note_spans(arena, offsets, storage);
    add_unlisted(arena, path, storage, bsp, diag);
    for (int i = 0; i < storage->textures.count; i++)
        ARRAY_PUSH(arena, &bsp->textures, storage->textures.items[i].as_read);
    return true;
}

static bool is_as_read(const Bsp *bsp, const BspStorage *storage, int index) {
    if (index >= storage->textures.count) return false;
    const Texture *now = &bsp->textures.items[index], *then = &storage->textures.items[index].as_read;
    return text_equals(now->name, then->name) && now->width == then->width && now->height == then->height &&
           !memcmp(now->mips, then->mips, sizeof now->mips) && now->palette == then->palette &&
           now->absent == then->absent;
}

Bytes bsp_encode_textures(Arena *arena, const Bsp *bsp, const BspStorage *storage) {
    int count = bsp->textures.count, unchanged = 0;
    size_t size = 4;
    for (int i = 0; i < count; i++) {
        const Texture *texture = &bsp->textures.items[i];
        size += 1024 + (texture->mips[0] ? (size_t)texture->width * (size_t)texture->height * 4 / 3 : 0);
        unchanged += is_as_read(bsp, storage, i);
    }
    if (storage == bsp->storage && unchanged == count && count == storage->textures.count)
        return storage->texture_lump;
    Writer out = {.arena = arena};
    ARRAY_RESERVE(arena, &out.bytes, size);
    write_32(&out, count);
    for (int i = 0; i < count; i++) write_32(&out, ABSENT);
    for (int i = 0; i < count; i++) {
        if (bsp->textures.items[i].absent) continue;
        write_32_at(&out, 4 + 4 * i, out.bytes.count);
        if (is_as_read(bsp, storage, i))
            write_bytes(&out, storage->textures.items[i].bytes);
        else
            texture_write(&out, &bsp->textures.items[i], bsp_format(bsp->format)->has_palettes);
        write_padding(&out, 4);
    }
    return bytes_of(&out.bytes);
}
