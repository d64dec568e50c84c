#include "mapcore/texture.h"

enum { LARGEST_SIDE = 16384 };

static int64_t mip_size(const Texture *texture, int mip) {
    return (int64_t)(texture->width >> mip) * (texture->height >> mip);
}

bool texture_parse(Bytes bytes, bool has_palette, Texture *texture) {
    Reader in = {.bytes = bytes};
    *texture = (Texture){0};
    read_name(&in, texture->name, TEXTURE_NAME_SIZE);
    texture->width = read_i32(&in);
    texture->height = read_i32(&in);
    uint32_t offsets[TEXTURE_MIPS];
    for (int mip = 0; mip < TEXTURE_MIPS; mip++) offsets[mip] = read_u32(&in);
    if (in.overrun || (unsigned)texture->width > LARGEST_SIDE || (unsigned)texture->height > LARGEST_SIDE)
        return false;
    if (!offsets[0] || !mip_size(texture, 0)) return true;

    Bytes part;
    for (int mip = 0; mip < TEXTURE_MIPS; mip++) {
        if (!bytes_slice(bytes, offsets[mip], mip_size(texture, mip), &part)) return false;
        texture->mips[mip] = part.data;
    }
    if (!has_palette) return true;
    int last = TEXTURE_MIPS - 1;
    if (!bytes_slice(bytes, offsets[last] + mip_size(texture, last) + 2, PALETTE_SIZE, &part)) return false;
    texture->palette = part.data;
    return true;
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
    for (int mip = 1; mip < TEXTURE_MIPS; mip++) {
        uint8_t *to = ARENA_RAW(arena, uint8_t, mip_size(&texture, mip));
        texture.mips[mip] = to;
        for (int y = 0; y < height >> mip; y++)
            for (int x = 0; x < width >> mip; x++) *to++ = pixels[(y * width + x) << mip];
    }
    return texture;
}

const uint8_t *texture_palette(const Texture *texture) {
    return texture->palette ? texture->palette : quake_palette();
}
