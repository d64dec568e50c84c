/* Pictures to textures and back. A texture has a palette of 256 colours and four mip levels, so a picture is
 * averaged down and its colours are fitted. */
#include "pictures.h"
#include "core/base/each.h"
#include "core/formats/image/palette.h"
#include "mapcore/file.h"
#include "mapcore/hash.h"
#include "output.h"

enum { FIRST_GLOWING_COLOUR = 224, CACHE_SIZE = 4096 };

typedef struct {
    const uint8_t *colours;
    int count, ordinary; /* those from `ordinary` on serve only where they match exactly */
    bool is_masked;
    struct {
        int colour_plus_one, index;
    } cache[CACHE_SIZE];
} Matcher;

static uint8_t nearest_index(Matcher *matcher, const uint8_t *pixel) {
    if (matcher->is_masked && pixel[3] < 128) return TEXTURE_CLEAR_INDEX;
    int colour = 1 + (pixel[0] | pixel[1] << 8 | pixel[2] << 16), min = INT32_MAX;
    size_t slot = hash_mix(0, (uint64_t)colour) % CACHE_SIZE;
    for (int i = 0; matcher->cache[slot].colour_plus_one != colour && i < matcher->count && min; i++) {
        int error = 0;
        for (int c = 0; c < 3; c++)
            error += (pixel[c] - matcher->colours[3 * i + c]) * (pixel[c] - matcher->colours[3 * i + c]);
        if (error >= min || (error && i >= matcher->ordinary)) continue;
        min = error;
        matcher->cache[slot].index = i;
    }
    matcher->cache[slot].colour_plus_one = colour;
    return (uint8_t)matcher->cache[slot].index;
}

static const uint8_t *fit_palette(Arena *arena, Image image, bool is_masked) {
    uint8_t *palette = ARENA_NEW(arena, uint8_t, PALETTE_SIZE);
    Arena *scratch = arena_create_child(arena);
    int size = image.width * image.height, count = 0;
    Pixel *pixels = ARENA_RAW(scratch, Pixel, size);
    for (int i = 0; i < size; i++) {
        const uint8_t *pixel = image.pixels + 4 * (size_t)i;
        if (!is_masked || pixel[3] >= 128) pixels[count++] = (Pixel){{pixel[0], pixel[1], pixel[2]}, i};
    }
    palette_fit(pixels, count, 256 - is_masked, palette, ARENA_RAW(scratch, uint8_t, size));
    if (is_masked) palette[PALETTE_SIZE - 1] = 255; /* editors expect pure blue */
    arena_destroy(scratch);
    return palette;
}

/* The mean of a square of pixels, leaving out the clear ones; clear if most are. */
static void average(Image image, int left, int top, int side, bool is_masked, uint8_t mean[4]) {
    int sums[3] = {0}, count = 0;
    for (int i = 0; i < side * side; i++) {
        const uint8_t *pixel = image_pixel(image, left + i % side, top + i / side);
        if (is_masked && pixel[3] < 128) continue;
        for (int c = 0; c < 3; c++) sums[c] += pixel[c];
        count++;
    }
    for (int c = 0; c < 3; c++) mean[c] = (uint8_t)((sums[c] + count / 2) / max_int(count, 1));
    mean[3] = 2 * count >= side * side ? 255 : 0;
}

static Texture convert(Arena *arena, const char *name, Image image, const Game *game, bool glows) {
    bool is_masked = *name == '{';
    /* Pure blue is the older way to mark what is clear. */
    for (size_t at = 0; is_masked && at < 4 * (size_t)image.width * (size_t)image.height; at += 4)
        if (memcmp(image.pixels + at, "\0\0\xff", 3) == 0) image.pixels[at + 3] = 0;
    Texture texture = {.width = image.width, .height = image.height};
    for (int i = 0; i < TEXTURE_NAME_SIZE - 1 && name[i]; i++) texture.name[i] = name[i];
    if (game->textures_have_palettes) texture.palette = fit_palette(arena, image, is_masked);
    Matcher matcher = {texture_palette(&texture), 256 - is_masked,
                       texture.palette || glows ? 256 : FIRST_GLOWING_COLOUR, is_masked};
    for (int mip = 0; mip < TEXTURE_MIPS; mip++) {
        int width = image.width >> mip, size = width * (image.height >> mip);
        uint8_t *indices = ARENA_RAW(arena, uint8_t, size), mean[4];
        for (int i = 0; i < size; i++) {
            average(image, i % width << mip, i / width << mip, 1 << mip, is_masked, mean);
            indices[i] = nearest_index(&matcher, mean);
        }
        texture.mips[mip] = indices;
    }
    return texture;
}

Texture picture_to_texture(Arena *arena, const char *name, Image image, const Game *game) {
    return convert(arena, name, image, game, false);
}

/* How qpakman spells a Quake texture's first character, and marks one that may take glowing colours. */
static const struct {
    const char *prefix;
    char character;
} spelled_starts[] = {{"star_", '*'}, {"plus_", '+'}, {"minu_", '-'}, {"divd_", '/'}};
#define GLOW_SUFFIX "_fbr"
enum { SPELLED_START_LENGTH = 5 };

/* 0 if it has no such prefix. */
static char spelled_start(const char *name) {
    for (size_t i = 0; i < COUNT_OF(spelled_starts); i++)
        if (text_starts_nocase(name, spelled_starts[i].prefix)) return spelled_starts[i].character;
    return 0;
}

static const char hex_digits[] = "0123456789abcdef";

static const char *name_of_file(Arena *arena, const char *file, const Game *game, bool *glows) {
    Writer name = {.arena = arena};
    const char *at = file, *end = strrchr(file, '.');
    bool shares_palette = !game->textures_have_palettes;
    *glows = shares_palette && text_ends_nocase(text_copy(arena, file, (size_t)(end - file)), GLOW_SUFFIX);
    if (*glows) end -= strlen(GLOW_SUFFIX);
    if (shares_palette && spelled_start(file)) {
        write_8(&name, spelled_start(file));
        at += SPELLED_START_LENGTH;
    }
    for (; at < end; at++) {
        const char *high = *at == '%' && at + 2 < end ? strchr(hex_digits, text_lower(at[1])) : NULL,
                   *low = high ? strchr(hex_digits, text_lower(at[2])) : NULL;
        if (low)
            write_8(&name, 16 * (high - hex_digits) + (low - hex_digits));
        else
            write_8(&name, at == file && *at == '#' ? '*' : *at); /* as other Quake tools spell it */
        if (low) at += 2;
    }
    return writer_text(&name);
}

int textures_find(const Textures *textures, const char *name) {
    for (int i = 0; i < textures->count; i++)
        if (text_equals_nocase(textures->items[i].name, name)) return i;
    return -1;
}

static void read_picture(Arena *arena, const char *path, const Game *game, Textures *textures, Diag *diag) {
    bool glows;
    const char *name = name_of_file(arena, path_name(path), game, &glows);
    if (!*name || strlen(name) >= TEXTURE_NAME_SIZE || textures_find(textures, name) >= 0) {
        diag_error(diag, source_file(path), "bad-texture-name",
                   "a texture's name has 1 to 15 characters, and is used once; rename the file");
        return;
    }
    Arena *scratch = arena_create_child(arena);
    Image image;
    if (image_read(scratch, path, &image, diag) &&
        (image.width % 16 + image.height % 16 == 0 ||
         diag_error(diag, source_file(path), "bad-texture-size", "it is %d by %d; make both multiples of 16",
                    image.width, image.height))) {
        if (*name != '{' && !image_is_opaque(image))
            diag_warning(diag, source_file(path), "bad-texture-name",
                         "its transparency is lost; start the name with { to keep it");
        ARRAY_PUSH(arena, textures, convert(arena, name, image, game, glows));
    }
    arena_destroy(scratch);
}

bool pictures_read(Arena *arena, const char *folder, const Game *game, Textures *textures, Diag *diag) {
    TextArray files = file_list(arena, folder, "");
    for (int i = 0; i < files.count; i++)
        if (text_ends_nocase(files.items[i], ".png") || text_ends_nocase(files.items[i], ".tga"))
            read_picture(arena, path_join(arena, folder, files.items[i]), game, textures, diag);
    return !diag->error_count &&
           (textures->count || diag_error(diag, source_file(folder), "missing-file",
                                          "this is not a folder with .png or .tga files"));
}

bool pictures_write(Arena *arena, const char *folder, const Textures *textures, bool overwrites, Diag *diag) {
    if (!folder_provide_all(folder, diag)) return false;
    FOR_EACH (const Texture, texture, *textures) {
        Writer file = {.arena = arena};
        bool looks_spelled = !texture->palette &&
                             (spelled_start(texture->name) || text_ends_nocase(texture->name, GLOW_SUFFIX));
        for (const char *at = texture->name; *at; at++) {
            bool is_plain =
                *at > ' ' && *at <= '~' && !strchr("\"#%*./:<>?\\|", *at) && !(looks_spelled && *at == '_');
            write_text(&file, text_format(arena, is_plain ? "%c" : "%%%02X", (uint8_t)*at));
        }
        write_text(&file, ".png");
        const char *path = path_join(arena, folder, writer_text(&file));
        if (!output_may_replace(path, overwrites, diag) ||
            !file_write(path, image_encode_png(arena, image_from_texture(arena, texture)), diag))
            return false;
    }
    return true;
}
