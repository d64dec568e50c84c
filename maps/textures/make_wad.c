/* Paints the textures of a sample map. usage: make_wad goldsrc|quake FILE.wad, or make_wad quake3 FOLDER */
#include "core/formats/image/image.h"
#include "mapcore/file.h"
#include "mapcore/game.h"
#include "mapcore/wad.h"
#include "patterns.h"
#include <stdio.h>

enum { COLOURS = PALETTE_SIZE / 3, QUAKE_LIT_COLOURS = 224 /* those from here on ignore the lightmap */ };

typedef enum { PLAIN, GLOWING, SKY, PIERCED } Finish;

typedef struct {
    const char *name;
    Pattern *pattern;
    uint32_t colours[2]; /* 0xRRGGBB, at tones 0 and 1 */
    Finish finish;
} Material;

static const Material goldsrc_materials[] = {
    {"stone", pattern_blocks, {0x8f8068, 0xbfb094}, PLAIN},
    {"brick", pattern_bricks, {0x7a4030, 0xb0704c}, PLAIN},
    {"plaster", pattern_plaster, {0xb08858, 0xd0b488}, PLAIN},
    {"marble", pattern_marble, {0x9c9484, 0xd4ccb8}, PLAIN},
    {"paving", pattern_cobbles, {0x787064, 0xac9c84}, PLAIN},
    {"tile", pattern_tiles, {0x245c84, 0x5ca4b4}, PLAIN},
    {"wood", pattern_planks, {0x402814, 0x845830}, PLAIN},
    {"shutter", pattern_planks, {0x204848, 0x447c74}, PLAIN},
    {"metal", pattern_plates, {0x383838, 0x64605c}, PLAIN},
    {"hedge", pattern_leaves, {0x1c3814, 0x608830}, PLAIN},
    {"~lamp", pattern_lamp, {0xf0a048, 0xfff8d8}, GLOWING},
    {"!water", pattern_water, {0x14506c, 0x68b8c4}, PLAIN},
    {"sky", pattern_clouds, {0x3c68a8, 0xa0acbc}, SKY},
    {0},
};

/* Near the ramps of Quake's palette. */
static const Material quake_materials[] = {
    {"stone", pattern_blocks, {0x53432f, 0x97796b}, PLAIN},
    {"brick", pattern_bricks, {0x47301b, 0x7f533f}, PLAIN},
    {"marble", pattern_marble, {0x6b5747, 0xa3877b}, PLAIN},
    {"paving", pattern_cobbles, {0x434343, 0x6f6f6f}, PLAIN},
    {"tile", pattern_tiles, {0x2f4337, 0x677b6f}, PLAIN},
    {"wood", pattern_planks, {0x2f2313, 0x634b1f}, PLAIN},
    {"metal", pattern_plates, {0x27273a, 0x4f4f68}, PLAIN},
    {"lamp", pattern_lamp, {0xcf632b, 0xfff7c7}, GLOWING},
    {"*water", pattern_water, {0x273b2f, 0x7f978f}, PLAIN},
    {"sky", pattern_clouds, {0x2f2f4f, 0x9773a3}, SKY},
    {0},
};

static const Material quake3_materials[] = {
    {"stone", pattern_blocks, {0x8f8068, 0xbfb094}, PLAIN},
    {"brick", pattern_bricks, {0x6a4438, 0xa07058}, PLAIN},
    {"plaster", pattern_plaster, {0x8c8878, 0xb8b09c}, PLAIN},
    {"marble", pattern_marble, {0x9c9484, 0xd4ccb8}, PLAIN},
    {"paving", pattern_cobbles, {0x68645c, 0x9c9080}, PLAIN},
    {"tile", pattern_tiles, {0x485858, 0x88a09c}, PLAIN},
    {"wood", pattern_planks, {0x503820, 0x946840}, PLAIN},
    {"metal", pattern_plates, {0x484848, 0x74706c}, PLAIN},
    {"grating", pattern_plates, {0x484848, 0x74706c}, PIERCED},
    {"lamp", pattern_lamp, {0xf0a048, 0xfff8d8}, GLOWING},
    {"sky", pattern_clouds, {0x5078b0, 0xc0c8d4}, PLAIN},
    {0},
};

typedef struct {
    Vec3 *texels;
    int width, height;
} Painting;

static Vec3 colour_of(uint32_t rgb) { return vec3(rgb >> 16, rgb >> 8 & 255, rgb & 255); }

/* The relief is lit from the upper left. */
static Vec3 paint_texel(const Material *material, int x, int y) {
    Grain grain = material->pattern(x, y);
    double slope = material->pattern((x + 1) % PATTERN_SIZE, (y + 1) % PATTERN_SIZE).height - grain.height;
    Vec3 colour = vec3_lerp(colour_of(material->colours[0]), colour_of(material->colours[1]),
                            clamp_to(grain.tone, 0, 1));
    return vec3_min(vec3_scale(colour, grain.shade * clamp_to(1 + 0.3 * slope, 0.5, 1.5)), vec3_splat(255));
}

/* A sky is two layers side by side: the near one, where black lets the far one through, then the far. */
static Painting paint(Arena *arena, const Material *material) {
    Painting image = {.width = (material->finish == SKY ? 2 : 1) * PATTERN_SIZE, .height = PATTERN_SIZE};
    image.texels = ARENA_NEW(arena, Vec3, image.width * image.height);
    for (int y = 0; y < image.height; y++) {
        for (int x = 0; x < image.width; x++) {
            bool is_gap = material->finish == SKY && x < PATTERN_SIZE && material->pattern(x, y).tone < 0.7;
            if (!is_gap) image.texels[y * image.width + x] = paint_texel(material, x % PATTERN_SIZE, y);
        }
    }
    return image;
}

static Painting halve(Arena *arena, Painting whole) {
    Painting half = {ARENA_NEW(arena, Vec3, whole.width * whole.height / 4), whole.width / 2,
                     whole.height / 2};
    for (int i = 0; i < whole.width * whole.height; i++) {
        Vec3 *texel = &half.texels[i / whole.width / 2 * half.width + i % whole.width / 2];
        *texel = vec3_along(*texel, whole.texels[i], 0.25);
    }
    return half;
}

static double colour_error(const uint8_t *rgb, Vec3 colour) {
    Vec3 difference = vec3_sub(vec3(rgb[0], rgb[1], rgb[2]), colour);
    return vec3_dot(difference, difference);
}

/* Each colour is that of the texel which the colours before it match worst. */
static const uint8_t *choose_palette(Arena *arena, Painting image) {
    int count = image.width * image.height, worst = 0;
    uint8_t *palette = ARENA_NEW(arena, uint8_t, PALETTE_SIZE);
    double *errors = ARENA_NEW(arena, double, count);
    for (int colour = 0; colour < COLOURS; colour++) {
        uint8_t *rgb = palette + 3 * colour;
        for (int channel = 0; channel < 3; channel++)
            rgb[channel] = (uint8_t)(image.texels[worst].at[channel] + 0.5);
        worst = 0;
        for (int i = 0; i < count; i++) {
            double error = colour_error(rgb, image.texels[i]);
            errors[i] = colour ? min_of(errors[i], error) : error;
            if (errors[i] > errors[worst]) worst = i;
        }
    }
    return palette;
}

static const uint8_t *quantise(Arena *arena, Painting image, const uint8_t *palette, int colours) {
    uint8_t *pixels = ARENA_NEW(arena, uint8_t, image.width * image.height);
    for (int i = 0; i < image.width * image.height; i++) {
        double min = INFINITY;
        for (int colour = 0; colour < colours; colour++) {
            double error = colour_error(palette + 3 * colour, image.texels[i]);
            if (error < min) pixels[i] = (uint8_t)colour;
            min = min_of(min, error);
        }
    }
    return pixels;
}

static Texture make_texture(Arena *arena, const Material *material, const Game *game) {
    Painting image = paint(arena, material);
    Texture texture = {.width = image.width, .height = image.height};
    snprintf(texture.name, sizeof texture.name, "%s", material->name);
    if (game->textures_have_palettes) texture.palette = choose_palette(arena, image);
    int colours = texture.palette || material->finish == GLOWING ? TEXTURE_CLEAR_INDEX : QUAKE_LIT_COLOURS;
    for (int mip = 0; mip < TEXTURE_MIPS; mip++, image = halve(arena, image))
        texture.mips[mip] = quantise(arena, image, texture_palette(&texture), colours);
    return texture;
}

static bool write_wad(Arena *arena, const Game *game, const char *path, Diag *diag) {
    static const Material *const materials[FAMILY_COUNT] = {
        [FAMILY_GOLDSRC] = goldsrc_materials, [FAMILY_QUAKE] = quake_materials};
    ARRAY(Texture) textures = {0};
    for (const Material *material = materials[game->family]; material->name; material++)
        ARRAY_PUSH(arena, &textures, make_texture(arena, material, game));
    return file_write(path, wad_encode(arena, textures.items, textures.count, game->textures_have_palettes),
                      diag);
}

static bool write_pictures(Arena *arena, const char *folder, Diag *diag) {
    enum { HOLE_SPACING = 64, BAR_WIDTH = 20 };
    for (const Material *material = quake3_materials; material->name; material++) {
        Image image = image_create(arena, PATTERN_SIZE, PATTERN_SIZE);
        for (int i = 0; i < PATTERN_SIZE * PATTERN_SIZE; i++) {
            int x = i % PATTERN_SIZE, y = i / PATTERN_SIZE;
            Vec3 colour = paint_texel(material, x, y);
            uint8_t *pixel = image_pixel(image, x, y);
            for (int channel = 0; channel < 3; channel++)
                pixel[channel] = (uint8_t)(colour.at[channel] + 0.5);
            pixel[3] = material->finish == PIERCED && min_int(x % HOLE_SPACING, y % HOLE_SPACING) >= BAR_WIDTH
                           ? 0
                           : 255;
        }
        if (!file_write(text_format(arena, "%s/%s.png", folder, material->name),
                        image_encode_png(arena, image), diag))
            return false;
    }
    return true;
}

int main(int argc, char **argv) {
    const Game *game = NULL;
    for (GameId game_id = 0; argc == 3 && game_id < GAME_COUNT; game_id++)
        if (text_equals(argv[1], game_names[game_id])) game = game_of(game_id);
    if (!game) {
        puts("usage: make_wad goldsrc|quake FILE.wad, or make_wad quake3 FOLDER");
        return FAILURE_USAGE;
    }
    Arena *arena = arena_create(NULL, NULL);
    Diag *diag = diag_create(arena);
    if (!(game->id == GAME_QUAKE3 ? write_pictures(arena, argv[2], diag)
                                  : write_wad(arena, game, argv[2], diag)))
        puts(diag->messages.items[0].text);
    Failure failure = diag->failure;
    arena_destroy(arena);
    return (int)failure;
}
