/* A mip texture is a name, a size, and the picture at four sizes, each half the last. Each pixel is an index:
 * in GoldSrc into a palette that follows, in Quake into the game's. */
#include "mapcore/texture.h"

enum { LARGEST_SIDE = 16384 };

static int64_t mip_size(const Texture *texture, int mip) {
    return (int64_t)(texture->width >> mip) * (texture->height >> mip);
}

static const uint8_t *pick_mip(Arena *arena, const Texture *texture, int mip) {
    uint8_t *picked = ARENA_RAW(arena, uint8_t, mip_size(texture, mip)), *to = picked;
    for (int y = 0; y < texture->height >> mip; y++)
        for (int x = 0; x < texture->width >> mip; x++)
            *to++ = texture->mips[0][(y * texture->width + x) << mip];
    return picked;
}

/* The count of colours comes first. Returns where they end, or 0 if they are not all there. */
static int64_t find_palette(Arena *arena, Bytes bytes, int64_t at, Texture *texture) {
    Reader in = {.bytes = bytes};
    read_bytes(&in, (size_t)at);
    size_t size = 3 * (size_t)read_u16(&in), room = bytes.size - in.at;
    if (in.overrun) return 0;
    if (!size || size > PALETTE_SIZE) size = PALETTE_SIZE;
    if (room < size) return 0;
    texture->palette = bytes.data + in.at;
    if (size < PALETTE_SIZE)
        texture->palette = memcpy(ARENA_NEW(arena, uint8_t, PALETTE_SIZE), texture->palette, size);
    return (int64_t)(in.at + size);
}

/* Engines take the parts to follow the header in turn, so a wrong offset does not stop them. */
static TextureState find_pixels(Arena *arena, Bytes *bytes, const uint32_t *offsets, bool has_palette,
                                Texture *texture) {
    TextureState state = TEXTURE_WHOLE;
    int64_t next = TEXTURE_HEADER_SIZE, end = next;
    for (int mip = 0; mip < TEXTURE_MIPS; next += mip_size(texture, mip++)) {
        Bytes part;
        bool is_there = bytes_slice(*bytes, offsets[mip], mip_size(texture, mip), &part);
        if (is_there) next = offsets[mip];
        if (!is_there) state = TEXTURE_MENDED;
        is_there = is_there || bytes_slice(*bytes, next, mip_size(texture, mip), &part);
        if (!is_there && !mip) return TEXTURE_UNREADABLE;
        texture->mips[mip] = is_there ? part.data : pick_mip(arena, texture, mip);
        if (is_there && next + (int64_t)part.size > end) end = next + (int64_t)part.size;
    }
    int64_t palette_end = has_palette ? find_palette(arena, *bytes, next, texture) : end;
    bytes->size = (size_t)(palette_end > end ? palette_end : end);
    return palette_end ? state : TEXTURE_UNREADABLE;
}

TextureState texture_parse(Arena *arena, Bytes *bytes, bool has_palette, Texture *texture) {
    Reader in = {.bytes = *bytes};
    *texture = (Texture){0};
    read_name(&in, texture->name, TEXTURE_NAME_SIZE);
    texture->width = read_i32(&in);
    texture->height = read_i32(&in);
    uint32_t offsets[TEXTURE_MIPS];
    for (int mip = 0; mip < TEXTURE_MIPS; mip++) offsets[mip] = read_u32(&in);
    if ((unsigned)texture->width > LARGEST_SIDE || (unsigned)texture->height > LARGEST_SIDE || in.overrun) {
        texture->width = texture->height = 0;
        texture->absent = in.overrun;
        bytes->size = in.at;
        return TEXTURE_UNREADABLE;
    }
    bool has_pixels = offsets[0] && mip_size(texture, 0);
    TextureState state =
        has_pixels ? find_pixels(arena, bytes, offsets, has_palette, texture) : TEXTURE_WHOLE;
    if (has_pixels && state != TEXTURE_UNREADABLE) return state;
    memset(texture->mips, 0, sizeof texture->mips);
    bytes->size = TEXTURE_HEADER_SIZE;
    return state;
}

void texture_write(Writer *out, const Texture *texture, bool with_palette) {
    write_name(out, texture->name, TEXTURE_NAME_SIZE);
    write_32(out, texture->width);
    write_32(out, texture->height);
    int64_t offset = TEXTURE_HEADER_SIZE;
    for (int mip = 0; mip < TEXTURE_MIPS; offset += mip_size(texture, mip++))
        write_32(out, texture->mips[0] ? offset : 0);
    if (!texture->mips[0]) return;
    for (int mip = 0; mip < TEXTURE_MIPS; mip++)
        write_bytes(out, (Bytes){texture->mips[mip], (size_t)mip_size(texture, mip)});
    if (!with_palette) return;
    write_16(out, PALETTE_SIZE / 3);
    write_bytes(out, (Bytes){texture_palette(texture), PALETTE_SIZE});
    write_16(out, 0);
}

Texture texture_from_pixels(Arena *arena, const char *name, int width, int height, const uint8_t *pixels,
                            const uint8_t *palette) {
    Texture texture = {.width = width, .height = height, .mips = {pixels}, .palette = palette};
    for (int i = 0; i < TEXTURE_NAME_SIZE - 1 && name[i]; i++) texture.name[i] = name[i];
    for (int mip = 1; mip < TEXTURE_MIPS; mip++) texture.mips[mip] = pick_mip(arena, &texture, mip);
    return texture;
}

const uint8_t *texture_palette(const Texture *texture) {
    return texture->palette ? texture->palette : quake_palette();
}
