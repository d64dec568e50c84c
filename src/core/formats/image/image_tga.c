/* Truevision TGA: mapped, true-colour or grey, plain or in runs. */
#include "image_formats.h"

enum { TGA_MAPPED = 1, TGA_COLOUR, TGA_GREY, TGA_RUNS = 8, TGA_FROM_RIGHT = 16, TGA_FROM_TOP = 32 };

typedef struct {
    int kind, bits, first_entry, entry_count, entry_bits;
    Bytes entries;
} Tga;

static bool is_colour_depth(int bits) { return bits == 15 || bits == 16 || bits == 24 || bits == 32; }

static bool is_known(const Tga *tga) {
    if (tga->kind == TGA_COLOUR) return is_colour_depth(tga->bits);
    return (tga->bits == 8 || tga->bits == 16) &&
           (tga->kind == TGA_GREY || (tga->kind == TGA_MAPPED && is_colour_depth(tga->entry_bits)));
}

static bool read_pixel(Reader *in, const Tga *tga, uint8_t *pixel) {
    int bits = tga->bits;
    uint64_t value = read_unsigned(in, (size_t)(bits + 7) / 8);
    if (tga->kind == TGA_MAPPED) {
        value -= (uint64_t)tga->first_entry;
        if (value >= (uint64_t)tga->entry_count) return false;
        bits = tga->entry_bits;
        size_t size = (size_t)(bits + 7) / 8;
        value = read_unsigned(&(Reader){tga->entries, (size_t)value * size}, size);
    }
    for (int i = 0; i < 3; i++) {
        if (tga->kind == TGA_GREY)
            pixel[i] = (uint8_t)value;
        else
            pixel[i] = (uint8_t)(bits > 16 ? value >> (16 - 8 * i) : (value >> (10 - 5 * i) & 31) * 255 / 31);
    }
    bool has_alpha = bits == (tga->kind == TGA_GREY ? 16 : 32);
    pixel[3] = has_alpha ? (uint8_t)(value >> (bits - 8)) : 255;
    return true;
}

const char *image_decode_tga(Arena *arena, Bytes bytes, Image *image) {
    Reader in = {bytes};
    Tga tga;
    size_t comment_size = read_u8(&in);
    int has_map = read_u8(&in);
    int type = read_u8(&in);
    tga.kind = type & ~TGA_RUNS;
    tga.first_entry = read_u16(&in);
    tga.entry_count = read_u16(&in) * has_map;
    tga.entry_bits = read_u8(&in);
    read_u32(&in); /* its place on a screen */
    int width = read_u16(&in);
    int height = read_u16(&in);
    tga.bits = read_u8(&in);
    int flags = read_u8(&in);
    if (in.overrun || has_map > 1 || !is_known(&tga)) return "it is of no known kind";
    if (!image_size_is_sane(width, height)) return IMAGE_BAD_SIZE;
    read_bytes(&in, comment_size);
    tga.entries = read_bytes(&in, (size_t)tga.entry_count * (size_t)((tga.entry_bits + 7) / 8));
    if (in.overrun || (size_t)width * (size_t)height / 128 > bytes.size) return IMAGE_CUT_SHORT;

    *image = image_create(arena, width, height);
    uint8_t pixel[4] = {0};
    int left = 0;
    bool repeats = false;
    for (int i = 0; i < width * height && !in.overrun; i++, left--) {
        bool starts = type & TGA_RUNS && !left;
        if (starts) {
            int packet = read_u8(&in);
            left = packet % 128 + 1;
            repeats = packet >= 128;
        }
        if ((starts || !repeats) && !read_pixel(&in, &tga, pixel)) return "a pixel is outside its palette";
        int x = flags & TGA_FROM_RIGHT ? width - 1 - i % width : i % width;
        memcpy(image_pixel(*image, x, flags & TGA_FROM_TOP ? i / width : height - 1 - i / width), pixel, 4);
    }
    return in.overrun ? IMAGE_CUT_SHORT : NULL;
}
