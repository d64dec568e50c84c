/* JPEG (ITU T.81) with Huffman coding and 8 bits a sample, baseline or progressive. Every scan adds to the
 * blocks' coefficients, and the picture is made from those at the end. */
#include "core/base/exact_math.h"
#include "image_formats.h"
#include "mapcore/vector.h"

enum { BLOCK = 64, MAX_COMPONENTS = 3, QUICK_BITS = 9, MAX_SCANS = 256 };
enum {
    MARKER_BASELINE = 0xc0,
    MARKER_PROGRESSIVE = 0xc2,
    MARKER_HUFFMAN = 0xc4,
    MARKER_RESTART = 0xd0,
    MARKER_END = 0xd9,
    MARKER_SCAN = 0xda,
    MARKER_QUANTISATION = 0xdb,
    MARKER_INTERVAL = 0xdd,
    MARKER_ADOBE = 0xee,
};
#define DAMAGED "it is damaged"

typedef struct {
    uint16_t quick[1 << QUICK_BITS]; /* length << 8 | symbol, or 0 for a longer code */
    int ends[17], shifts[17];        /* by length: the first code that is too large; from code to symbol */
    uint8_t symbols[256];
} Huffman;

typedef struct {
    int id, across, down, table; /* blocks in each unit of the picture */
    int columns;                 /* of blocks */
    int16_t *blocks;             /* each in zigzag order */
    const Huffman *dc, *ac;
    int last_dc;
} Component;

typedef struct {
    Arena *arena;
    Reader in;
    int width, height, component_count, max_across, max_down, unit_columns, unit_rows;
    int kept; /* coefficients of each block: all, or only the mean */
    bool progressive, is_rgb, means_only;
    Component components[MAX_COMPONENTS];
    uint16_t steps[4][BLOCK];
    Huffman tables[2][4];
    int interval;

    int first, last, high_bit, low_bit, empty_blocks; /* of the scan */
    uint64_t bits;
    int bit_count;
} Jpeg;

static int read_big_16(Reader *in) {
    int high = read_u8(in);
    return high << 8 | read_u8(in);
}

/* Stops before a marker, and gives zeros from there on. */
static void fill_bits(Jpeg *jpeg) {
    for (Reader *in = &jpeg->in; jpeg->bit_count <= 56; jpeg->bit_count += 8) {
        if (in->at + 1 >= in->bytes.size) continue;
        const uint8_t *at = in->bytes.data + in->at;
        if (at[0] == 0xff && at[1]) continue;
        jpeg->bits |= (uint64_t)at[0] << (56 - jpeg->bit_count);
        in->at += at[0] == 0xff ? 2 : 1;
    }
}

static inline int take_bits(Jpeg *jpeg, int count) {
    if (jpeg->bit_count < count) fill_bits(jpeg);
    int value = (int)(jpeg->bits >> 32 >> (32 - count));
    jpeg->bits <<= count;
    jpeg->bit_count -= count;
    return value;
}

static inline int take_signed(Jpeg *jpeg, int count) {
    int value = take_bits(jpeg, count);
    return 2 * value < 1 << count ? value - (1 << count) + 1 : value;
}

static inline int take_symbol(Jpeg *jpeg, const Huffman *table) {
    if (jpeg->bit_count < 16) fill_bits(jpeg);
    int quick = table->quick[jpeg->bits >> (64 - QUICK_BITS)];
    if (quick) {
        take_bits(jpeg, quick >> 8);
        return quick & 255;
    }
    for (int length = QUICK_BITS + 1; length <= 16; length++)
        if ((int)(jpeg->bits >> (64 - length)) < table->ends[length])
            return table->symbols[(take_bits(jpeg, length) + table->shifts[length]) & 255];
    jpeg->in.overrun = true;
    return 0;
}

static bool read_huffman(Jpeg *jpeg, Reader *in) {
    int kind = read_u8(in), code = 0, total = 0;
    Huffman *table = &jpeg->tables[kind >> 4 & 1][kind & 3];
    Bytes counts = read_bytes(in, 16);
    memset(table, 0, sizeof *table);
    for (int length = 1; length <= (int)counts.size; length++, code *= 2) {
        table->shifts[length] = total - code;
        for (int i = 0; i < counts.data[length - 1]; i++, code++, total++) {
            if (total == 256 || code >> length) return false;
            table->symbols[total] = read_u8(in);
            for (int rest = 0; length <= QUICK_BITS && rest < 1 << (QUICK_BITS - length); rest++)
                table->quick[code << (QUICK_BITS - length) | rest] =
                    (uint16_t)(length << 8 | table->symbols[total]);
        }
        table->ends[length] = code;
    }
    return true;
}

static void read_steps(Jpeg *jpeg, Reader *in) {
    int kind = read_u8(in);
    for (int i = 0; i < BLOCK; i++)
        jpeg->steps[kind & 3][i] = (uint16_t)(kind >> 4 ? read_big_16(in) : read_u8(in));
}

static int divide_up(int whole, int part) { return (whole + part - 1) / part; }

static const char *read_frame(Jpeg *jpeg, Reader *in) {
    if (jpeg->component_count) return DAMAGED;
    int depth = read_u8(in);
    jpeg->height = read_big_16(in);
    jpeg->width = read_big_16(in);
    int count = read_u8(in);
    if (depth != 8 || (count != 1 && count != MAX_COMPONENTS)) return "it is not grey or RGB in 8 bits";
    if (!image_size_is_sane(jpeg->width, jpeg->height)) return IMAGE_BAD_SIZE;
    /* A block takes a bit at least. */
    if ((size_t)jpeg->width * (size_t)jpeg->height / BLOCK / 8 > jpeg->in.bytes.size) return IMAGE_CUT_SHORT;
    jpeg->component_count = count;
    for (Component *part = jpeg->components; part < jpeg->components + count; part++) {
        part->id = read_u8(in);
        int sampling = read_u8(in);
        part->across = count == 1 ? 1 : sampling >> 4;
        part->down = count == 1 ? 1 : sampling & 15;
        part->table = read_u8(in) & 3;
        if (part->across < 1 || part->across > 4 || part->down < 1 || part->down > 4) return DAMAGED;
        jpeg->max_across = max_int(jpeg->max_across, part->across);
        jpeg->max_down = max_int(jpeg->max_down, part->down);
    }
    jpeg->is_rgb |= jpeg->components->id == 'R';
    jpeg->unit_columns = divide_up(jpeg->width, 8 * jpeg->max_across);
    jpeg->unit_rows = divide_up(jpeg->height, 8 * jpeg->max_down);
    jpeg->kept = jpeg->means_only ? 1 : BLOCK;
    for (Component *part = jpeg->components; part < jpeg->components + count; part++) {
        part->columns = jpeg->unit_columns * part->across;
        part->blocks = ARENA_NEW(jpeg->arena, int16_t,
                                 (size_t)part->columns * (size_t)(jpeg->unit_rows * part->down * jpeg->kept));
    }
    return NULL;
}

static void read_first_ac(Jpeg *jpeg, const Huffman *table, int16_t *block) {
    for (int at = max_int(jpeg->first, 1); at <= jpeg->last && !jpeg->empty_blocks; at++) {
        int symbol = take_symbol(jpeg, table), zeros = symbol >> 4, size = symbol & 15;
        if (!size && zeros < 15) jpeg->empty_blocks = (1 << zeros) + take_bits(jpeg, zeros);
        at += zeros;
        int value = take_signed(jpeg, size);
        if (size && at < jpeg->kept) block[at] = (int16_t)(value * (1 << jpeg->low_bit));
    }
    jpeg->empty_blocks -= jpeg->empty_blocks > 0;
}

/* Each coefficient that is not zero yet gets one more bit, as it is passed. */
static void refine_ac(Jpeg *jpeg, const Huffman *table, int16_t *block) {
    int bit = 1 << jpeg->low_bit;
    for (int at = jpeg->first; at <= jpeg->last; at++) {
        int zeros = BLOCK, value = 0;
        if (!jpeg->empty_blocks) {
            int symbol = take_symbol(jpeg, table);
            zeros = symbol >> 4;
            if (symbol & 15)
                value = take_bits(jpeg, 1) ? bit : -bit;
            else if (zeros < 15)
                jpeg->empty_blocks = (1 << zeros) + take_bits(jpeg, zeros), zeros = BLOCK;
        }
        for (; at <= jpeg->last && (block[at] || zeros--); at++)
            if (block[at] && take_bits(jpeg, 1) && !(block[at] & bit))
                block[at] = (int16_t)(block[at] + (block[at] > 0 ? bit : -bit));
        if (at <= jpeg->last) block[at] = (int16_t)value;
    }
    jpeg->empty_blocks -= jpeg->empty_blocks > 0;
}

static int16_t *block_at(const Jpeg *jpeg, const Component *part, int x, int y) {
    return part->blocks + ((size_t)y * (size_t)part->columns + (size_t)x) * (size_t)jpeg->kept;
}

static void read_block(Jpeg *jpeg, Component *part, int x, int y) {
    int16_t *block = block_at(jpeg, part, x, y);
    if (!jpeg->first && jpeg->high_bit) {
        block[0] = (int16_t)(block[0] | take_bits(jpeg, 1) << jpeg->low_bit);
    } else if (!jpeg->first) {
        part->last_dc = (int16_t)(part->last_dc + take_signed(jpeg, take_symbol(jpeg, part->dc) & 15));
        block[0] = (int16_t)(part->last_dc * (1 << jpeg->low_bit));
    }
    if (jpeg->last) (jpeg->high_bit ? refine_ac : read_first_ac)(jpeg, part->ac, block);
}

/* 0 at the end of the file. */
static int next_marker(Reader *in) {
    for (int last = 0, byte; in->at < in->bytes.size; last = byte)
        if ((byte = read_u8(in)) && byte != 0xff && last == 0xff) return byte;
    return 0;
}

static void restart(Jpeg *jpeg) {
    jpeg->bits = 0;
    jpeg->bit_count = jpeg->empty_blocks = 0;
    for (int i = 0; i < MAX_COMPONENTS; i++) jpeg->components[i].last_dc = 0;
}

/* A scan of one component goes block by block, and leaves out those that only pad a unit. */
static void read_units(Jpeg *jpeg, Component *const *parts, int count) {
    bool alone = count == 1;
    int columns =
            alone ? divide_up(jpeg->width * parts[0]->across, 8 * jpeg->max_across) : jpeg->unit_columns,
        rows = alone ? divide_up(jpeg->height * parts[0]->down, 8 * jpeg->max_down) : jpeg->unit_rows;
    restart(jpeg);
    for (int unit = 0; unit < columns * rows && !jpeg->in.overrun; unit++) {
        if (unit && jpeg->interval && unit % jpeg->interval == 0) {
            jpeg->in.overrun |= (next_marker(&jpeg->in) & ~7) != MARKER_RESTART;
            restart(jpeg);
        }
        for (int i = 0; i < count; i++) {
            int across = alone ? 1 : parts[i]->across, down = alone ? 1 : parts[i]->down;
            for (int k = 0; k < across * down; k++)
                read_block(jpeg, parts[i], unit % columns * across + k % across,
                           unit / columns * down + k / across);
        }
    }
}

static bool read_scan(Jpeg *jpeg, Reader *in) {
    Component *parts[MAX_COMPONENTS];
    int count = read_u8(in);
    if (count < 1 || count > jpeg->component_count) return false;
    for (int i = 0; i < count; i++) {
        int id = read_u8(in), tables = read_u8(in), at = i;
        while (at < jpeg->component_count && jpeg->components[at].id != id) at++;
        if (at == jpeg->component_count) return false;
        parts[i] = &jpeg->components[at];
        parts[i]->dc = &jpeg->tables[0][tables >> 4 & 3];
        parts[i]->ac = &jpeg->tables[1][tables & 3];
    }
    int first = read_u8(in), last = read_u8(in), bits = read_u8(in);
    if (!jpeg->progressive)
        first = bits = 0, last = BLOCK - 1;
    else if (first > last || last >= BLOCK || (!first && last) || (bits & 15) > 13)
        return false;
    jpeg->first = first;
    jpeg->last = last;
    jpeg->high_bit = bits >> 4;
    jpeg->low_bit = bits & 15;
    if (!first || !jpeg->means_only) read_units(jpeg, parts, count);
    return true;
}

static bool is_frame(int marker) {
    return (marker & 0xf0) == MARKER_BASELINE && marker != MARKER_HUFFMAN && marker != 0xcc;
}

/* Returns the marker, or 0 where the picture ends. */
static int next_segment(Reader *in, Reader *segment) {
    int marker = next_marker(in);
    while (marker >= MARKER_RESTART && marker < MARKER_END) marker = next_marker(in);
    if (!marker || marker == MARKER_END) return 0;
    *segment = (Reader){.bytes = read_bytes(in, (size_t)max_int(read_big_16(in) - 2, 0))};
    return in->overrun ? 0 : marker;
}

static const char *read_segments(Jpeg *jpeg) {
    int scans = 0;
    Reader in;
    for (int marker; (marker = next_segment(&jpeg->in, &in));) {
        bool sound = true;
        if (is_frame(marker)) {
            if (marker > MARKER_PROGRESSIVE) return "it is a lossless or arithmetic JPEG";
            jpeg->progressive = marker == MARKER_PROGRESSIVE;
            const char *fault = read_frame(jpeg, &in);
            if (fault) return fault;
        }
        while (marker == MARKER_HUFFMAN && sound && !in.overrun && in.at < in.bytes.size)
            sound = read_huffman(jpeg, &in);
        while (marker == MARKER_QUANTISATION && !in.overrun && in.at < in.bytes.size) read_steps(jpeg, &in);
        if (marker == MARKER_INTERVAL) jpeg->interval = read_big_16(&in);
        if (marker == MARKER_ADOBE && in.bytes.size >= 12) jpeg->is_rgb = !in.bytes.data[11];
        if (marker == MARKER_SCAN) sound = scans++ < MAX_SCANS && read_scan(jpeg, &in);
        if (!sound || in.overrun || jpeg->in.overrun) return DAMAGED;
    }
    const uint8_t *end = jpeg->in.bytes.data + jpeg->in.at;
    return scans && !jpeg->in.overrun && end[-1] == MARKER_END ? NULL : IMAGE_CUT_SHORT;
}

typedef struct {
    float waves[8][8];     /* by frequency and place */
    uint8_t places[BLOCK]; /* of each step of the zigzag */
} Basis;

static Basis make_basis(void) {
    Basis basis;
    for (int i = 0; i < BLOCK; i++) {
        int frequency = i / 8;
        basis.waves[frequency][i % 8] =
            (float)(frequency ? exact_cos_degrees((2 * (i % 8) + 1) * frequency * 11.25) / 2 : sqrt(0.125));
    }
    for (int diagonal = 0, step = 0; diagonal < 15; diagonal++)
        for (int i = max_int(diagonal - 7, 0); i <= min_int(diagonal, 7); i++)
            basis.places[step++] = (uint8_t)(diagonal % 2 ? 8 * i + diagonal - i : 8 * (diagonal - i) + i);
    return basis;
}

static uint8_t to_byte(double value) { return (uint8_t)clamp_to(value + 0.5, 0, 255); }

static void draw_block(const Basis *basis, const int16_t *block, const uint16_t *steps, uint8_t *to,
                       size_t stride) {
    float rows[8][8] = {{0}};
    for (int i = 0; i < BLOCK; i++)
        for (int x = 0; block[i] && x < 8; x++)
            rows[basis->places[i] / 8][x] +=
                (float)block[i] * (float)steps[i] * basis->waves[basis->places[i] % 8][x];
    for (int y = 0; y < 8; y++, to += stride) {
        float row[8] = {0};
        for (int frequency = 0; frequency < 8; frequency++)
            for (int x = 0; x < 8; x++) row[x] += rows[frequency][x] * basis->waves[frequency][y];
        for (int x = 0; x < 8; x++) to[x] = to_byte(row[x] + 128);
    }
}

/* Into one channel of the image. A block is `side` pixels wide there, or more if its component is coarse. */
static void draw_component(const Jpeg *jpeg, int channel, int side, Image image) {
    const Component *part = &jpeg->components[channel];
    const uint16_t *steps = jpeg->steps[part->table];
    const Basis basis = make_basis();
    size_t stride = (size_t)part->columns * (size_t)side;
    int rows = jpeg->unit_rows * part->down;
    uint8_t *plane = ARENA_RAW(jpeg->arena, uint8_t, stride * (size_t)rows * (size_t)side);
    for (int i = 0; i < rows * part->columns; i++) {
        int x = i % part->columns, y = i / part->columns;
        const int16_t *block = block_at(jpeg, part, x, y);
        uint8_t *to = plane + ((size_t)y * stride + (size_t)x) * (size_t)side;
        if (jpeg->means_only)
            *to = to_byte(block[0] / 8.0 * steps[0] + 128);
        else
            draw_block(&basis, block, steps, to, stride);
    }
    for (int y = 0; y < image.height; y++) {
        const uint8_t *row = plane + (size_t)(y * part->down / jpeg->max_down) * stride;
        for (int x = 0; x < image.width; x++)
            image_pixel(image, x, y)[channel] = row[x * part->across / jpeg->max_across];
    }
}

static const char *decode(Arena *arena, Bytes bytes, bool means_only, Image *image) {
    Jpeg jpeg = {.arena = arena_create_child(arena), .in.bytes = bytes, .means_only = means_only};
    const char *fault = read_segments(&jpeg);
    int side = means_only ? 1 : 8;
    if (!fault)
        *image = image_create(arena, divide_up(jpeg.width * side, 8), divide_up(jpeg.height * side, 8));
    for (int i = 0; !fault && i < jpeg.component_count; i++) draw_component(&jpeg, i, side, *image);
    for (int i = 0; !fault && i < image->width * image->height; i++) {
        uint8_t *pixel = image->pixels + 4 * (size_t)i;
        bool grey = jpeg.component_count == 1;
        double luma = pixel[0], blue = grey ? 0 : pixel[1] - 128, red = grey ? 0 : pixel[2] - 128;
        pixel[3] = 255;
        if (jpeg.is_rgb && !grey) continue;
        pixel[0] = to_byte(luma + 1.402 * red);
        pixel[1] = to_byte(luma - 0.344136 * blue - 0.714136 * red);
        pixel[2] = to_byte(luma + 1.772 * blue);
    }
    arena_destroy(jpeg.arena);
    return fault;
}

const char *image_decode_jpeg(Arena *arena, Bytes bytes, Image *image) {
    return decode(arena, bytes, false, image);
}

const char *image_decode_jpeg_means(Arena *arena, Bytes bytes, Image *image) {
    return decode(arena, bytes, true, image);
}

void image_measure_jpeg(Reader *in, int64_t size[2]) {
    Reader segment = {0};
    int marker = next_segment(in, &segment);
    while (marker && !is_frame(marker)) marker = next_segment(in, &segment);
    read_u8(&segment);
    size[1] = read_big_16(&segment);
    size[0] = marker ? read_big_16(&segment) : 0;
}
