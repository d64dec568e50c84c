/* PNG (ISO/IEC 15948). Every colour type, depth and interlacing is read; 16 bits become 8. */
#include "core/formats/archive/deflate.h"
#include "image_formats.h"
#include "mapcore/hash.h"
#include <stdlib.h>

enum { PNG_PALETTE = 1, PNG_COLOUR = 2, PNG_ALPHA = 4, PNG_INDEXED = PNG_PALETTE | PNG_COLOUR };
enum { FILTER_NONE, FILTER_LEFT, FILTER_UP, FILTER_MEAN, FILTER_PAETH };

typedef struct {
    int width, height, depth, type, channels;
    bool interlaced;
    Bytes palette, transparency;
    Writer packed;
} Png;

typedef struct {
    int x, y, step_x, step_y;
} Pass;

static uint32_t read_big_endian(Reader *in, int size) {
    uint32_t value = 0;
    for (int i = 0; i < size; i++) value = value << 8 | read_u8(in);
    return value;
}

static void write_big_endian(Writer *out, uint32_t value) {
    for (int shift = 24; shift >= 0; shift -= 8) write_8(out, value >> shift);
}

/* What a filter expects at `at` in `row`. `above` is null in the first row. */
static int predict(int filter, const uint8_t *row, const uint8_t *above, size_t at, size_t pixel_size) {
    int left = at >= pixel_size ? row[at - pixel_size] : 0, up = above ? above[at] : 0;
    switch (filter) {
    case FILTER_NONE: return 0;
    case FILTER_LEFT: return left;
    case FILTER_UP: return up;
    case FILTER_MEAN: return (left + up) / 2;
    default: break;
    }
    int corner = above && at >= pixel_size ? above[at - pixel_size] : 0;
    int to_left = abs(up - corner), to_up = abs(left - corner), to_corner = abs(left + up - 2 * corner);
    if (to_left <= to_up && to_left <= to_corner) return left;
    return to_up <= to_corner ? up : corner;
}

static const char *read_header(Bytes chunk, Png *png) {
    static const uint8_t channels[] = {1, 0, 3, 1, 2, 0, 4};
    Reader in = {chunk};
    uint32_t width = read_big_endian(&in, 4);
    uint32_t height = read_big_endian(&in, 4);
    if (!image_size_is_sane(width, height)) return IMAGE_BAD_SIZE;
    png->width = (int)width;
    png->height = (int)height;
    int depth = png->depth = read_u8(&in);
    png->type = read_u8(&in);
    png->channels = png->type < (int)sizeof channels ? channels[png->type] : 0;
    uint32_t methods = read_big_endian(&in, 3);
    png->interlaced = methods;
    bool known = !in.overrun && png->channels && methods <= 1 && depth && !(depth & (depth - 1)) &&
                 depth <= (png->type == PNG_INDEXED ? 8 : 16) && (depth >= 8 || png->channels == 1);
    return known ? NULL : "its header is of no known kind";
}

static const char *read_chunks(Bytes bytes, Png *png) {
    for (Reader in = {bytes, sizeof PNG_SIGNATURE - 1};;) {
        size_t size = read_big_endian(&in, 4);
        Bytes named = read_bytes(&in, size < bytes.size ? size + 4 : size);
        uint32_t crc = read_big_endian(&in, 4);
        if (in.overrun) return IMAGE_CUT_SHORT;
        if (memcmp(named.data, "IEND", 4) == 0) return png->channels ? NULL : "it has no header";
        Bytes chunk = {named.data + 4, size};
        if (memcmp(named.data, "IDAT", 4) == 0) {
            write_bytes(&png->packed, chunk); /* has a checksum of its own */
        } else if (memcmp(named.data, "tRNS", 4) == 0) {
            png->transparency = chunk;
        } else if (memcmp(named.data, "PLTE", 4) == 0) {
            if (crc != crc32_of(named)) return "its palette is damaged";
            png->palette = chunk;
        } else if (memcmp(named.data, "IHDR", 4) == 0) {
            const char *fault = read_header(chunk, png);
            if (fault) return fault;
        }
    }
}

static unsigned sample_at(const Png *png, const uint8_t *row, size_t index) {
    if (png->depth == 16) return row[2 * index] * 256U + row[2 * index + 1];
    size_t bit = index * (size_t)png->depth;
    return (unsigned)row[bit / 8] >> (8 - png->depth - (int)(bit % 8)) & ((1U << png->depth) - 1);
}

static bool expand_pixel(const Png *png, const uint8_t *row, size_t x, uint8_t *pixel) {
    if (png->type == PNG_INDEXED) {
        size_t index = sample_at(png, row, x);
        if (index >= png->palette.size / 3) return false;
        memcpy(pixel, png->palette.data + 3 * index, 3);
        pixel[3] = index < png->transparency.size ? png->transparency.data[index] : 255;
        return true;
    }
    Reader key = {png->transparency};
    uint8_t values[4] = {0};
    bool is_key = true;
    for (int i = 0; i < png->channels; i++) {
        unsigned sample = sample_at(png, row, x * (size_t)png->channels + (size_t)i);
        values[i] =
            (uint8_t)(png->depth >= 8 ? sample >> (png->depth - 8) : sample * 255 / ((1U << png->depth) - 1));
        is_key = is_key && sample == read_big_endian(&key, 2) && !key.overrun;
    }
    for (int i = 0; i < 3; i++) pixel[i] = values[png->type & PNG_COLOUR ? i : 0];
    pixel[3] = png->type & PNG_ALPHA ? values[png->channels - 1] : (uint8_t)(255 * !is_key);
    return true;
}

/* With the byte that names its filter; 0 if the pass has no pixels. */
static size_t row_size(const Png *png, Pass pass) {
    int bits = (png->width - pass.x + pass.step_x - 1) / pass.step_x * png->channels * png->depth;
    return bits ? 1 + (size_t)(bits + 7) / 8 : 0;
}

static bool read_pass(Arena *arena, const Png *png, Pass pass, Reader *in, Image image) {
    size_t size = row_size(png, pass), pixel_size = (size_t)(png->channels * png->depth + 7) / 8;
    uint8_t *rows = ARENA_NEW(arena, uint8_t, 2 * size), *row = rows, *above = rows + size;
    for (int y = pass.y; size && y < png->height; y += pass.step_y) {
        const uint8_t *filtered = read_bytes(in, size).data;
        if (filtered[0] > FILTER_PAETH) return false;
        for (size_t at = 0; at + 1 < size; at++)
            row[at] = (uint8_t)(filtered[at + 1] + predict(filtered[0], row, above, at, pixel_size));
        for (int x = pass.x; x < png->width; x += pass.step_x)
            if (!expand_pixel(png, row, (size_t)(x / pass.step_x), image_pixel(image, x, y))) return false;
        above = row;
        row = row == rows ? rows + size : rows;
    }
    return true;
}

const char *image_decode_png(Arena *arena, Bytes bytes, Image *image) {
    static const Pass passes[] = {{0, 0, 1, 1}, {0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8},
                                  {2, 0, 4, 4}, {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}};
    Png png = {.packed.arena = arena};
    const char *fault = read_chunks(bytes, &png);
    if (fault) return fault;
    const Pass *first = passes + png.interlaced, *end = passes + (png.interlaced ? COUNT_OF(passes) : 1);
    size_t size = 0;
    for (const Pass *pass = first; pass < end; pass++)
        size += row_size(&png, *pass) * (size_t)((png.height - pass->y + pass->step_y - 1) / pass->step_y);
    Reader in = {0};
    bool whole = zlib_unpack(arena, bytes_of(&png.packed.bytes), size, &in.bytes);
    if (whole) *image = image_create(arena, png.width, png.height);
    for (const Pass *pass = first; whole && pass < end; pass++)
        whole = read_pass(arena, &png, *pass, &in, *image);
    return whole ? NULL : "its pixels are damaged";
}

static void write_chunk(Writer *out, const char *name, Bytes data) {
    write_big_endian(out, (uint32_t)data.size);
    int start = out->bytes.count;
    write_text(out, name);
    write_bytes(out, data);
    write_big_endian(out, crc32_of((Bytes){out->bytes.items + start, data.size + 4}));
}

/* False if there are more than 256 colours. */
static bool index_rows(Image image, Writer *rows, Writer *palette, Writer *alphas) {
    HashIndex known = {0};
    uint32_t colours[256];
    for (int y = 0; y < image.height; y++) {
        write_8(rows, FILTER_NONE);
        for (int x = 0; x < image.width; x++) {
            const uint8_t *pixel = image_pixel(image, x, y);
            uint32_t colour = read_u32(&(Reader){{pixel, 4}});
            int index = known.count;
            for (HashSearch search = hash_search(&known, colour); hash_next(&search);)
                if (colours[search.value] == colour) index = search.value;
            if (index == 256) return false;
            write_8(rows, index);
            if (index < known.count) continue;
            colours[index] = colour;
            hash_index_add(rows->arena, &known, colour, index);
            write_bytes(palette, (Bytes){pixel, 3});
            write_8(alphas, pixel[3]);
        }
    }
    return true;
}

static void filter_rows(Image image, size_t channels, Writer *rows) {
    for (int y = 0; y < image.height; y++) {
        const uint8_t *row = image_pixel(image, 0, y), *above = y ? image_pixel(image, 0, y - 1) : NULL;
        write_8(rows, FILTER_PAETH);
        for (size_t at = 0; at < 4 * (size_t)image.width; at++)
            if (at % 4 < channels) write_8(rows, row[at] - predict(FILTER_PAETH, row, above, at, 4));
    }
}

Bytes image_encode_png(Arena *arena, Image image) {
    Arena *scratch = arena_create_child(arena);
    Writer rows = {.arena = scratch}, palette = rows, alphas = rows, header = rows, out = {.arena = arena};
    bool opaque = image_is_opaque(image), indexed = index_rows(image, &rows, &palette, &alphas);
    if (!indexed) {
        rows.bytes.count = 0;
        filter_rows(image, opaque ? 3 : 4, &rows);
    }
    write_big_endian(&header, (uint32_t)image.width);
    write_big_endian(&header, (uint32_t)image.height);
    write_8(&header, 8);
    write_unsigned(&header, indexed ? PNG_INDEXED : PNG_COLOUR + PNG_ALPHA * !opaque, 4);
    write_text(&out, PNG_SIGNATURE);
    write_chunk(&out, "IHDR", bytes_of(&header.bytes));
    if (indexed) write_chunk(&out, "PLTE", bytes_of(&palette.bytes));
    if (indexed && !opaque) write_chunk(&out, "tRNS", bytes_of(&alphas.bytes));
    write_chunk(&out, "IDAT", zlib_pack(scratch, bytes_of(&rows.bytes)));
    write_chunk(&out, "IEND", (Bytes){0});
    arena_destroy(scratch);
    return bytes_of(&out.bytes);
}
