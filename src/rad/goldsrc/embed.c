/* zhlt_embedlightmap: a face gets a texture of its own with its light painted in, for the render modes that
 * ignore lightmaps. The name keeps the number of the face's real texinfo, so that a later run can undo this.
 */
#include "bake.h"
#include "mapcore/engine.h"
#include "mapcore/hash.h"
#include "mapcore/palette.h"

enum { PREFIX_LENGTH = 5, TEXINFO_DIGITS = 5, COARSEST = 16, MOST_TEXELS = 1 << 28 };

#define NEUTRAL_BYTE 188 /* the light that leaves a texture as it is */
#define LIGHT_EXPONENT 1.05
#define MOST_CLEAR_COVER 0.4f

typedef struct {
    int surface;
    int step; /* texels of the original along each of its own */
    Texture texture;
} Painting;

typedef struct {
    const Bake *bake;
    PowerTable brightness;
    ARRAY(Painting) paintings;
} Painter;

typedef struct {
    Rgb colour; /* times `cover` */
    float cover;
} Paint;

/* -1 for an ordinary texture. */
static int texinfo_in_name(const char *name) {
    if ((name[0] != '_' && name[0] != '{') || !text_starts_nocase(name + 1, "_rad")) return -1;
    int number = 0;
    for (int i = PREFIX_LENGTH; i < PREFIX_LENGTH + TEXINFO_DIGITS; i++) {
        if (!text_is_digit(name[i])) return -1;
        number = number * 10 + (name[i] - '0');
    }
    return number;
}

static int original_texinfo(const Bsp *bsp, int texinfo) {
    int original = texinfo_in_name(bsp->textures.items[bsp->texinfos.items[texinfo].texture].name);
    return original >= 0 && original < texinfo ? original : texinfo;
}

void goldsrc_undo_embedded_lightmaps(Bsp *bsp) {
    int texinfos_used = 0, textures_used = 0;
    for (int i = 0; i < bsp->faces.count; i++) {
        BspFace *face = &bsp->faces.items[i];
        face->texinfo = original_texinfo(bsp, face->texinfo);
        texinfos_used = max_int(texinfos_used, face->texinfo + 1);
    }
    while (bsp->texinfos.count > texinfos_used &&
           original_texinfo(bsp, bsp->texinfos.count - 1) != bsp->texinfos.count - 1)
        bsp->texinfos.count--;
    for (int i = 0; i < bsp->texinfos.count; i++)
        textures_used = max_int(textures_used, bsp->texinfos.items[i].texture + 1);
    while (bsp->textures.count > textures_used &&
           texinfo_in_name(bsp->textures.items[bsp->textures.count - 1].name) >= 0)
        bsp->textures.count--;
}

/* Room for the face and a margin for the engine's filter. */
static int side_for(int luxels, int step) {
    int side = 16;
    while (side * step < LUXEL_TEXELS * (luxels - 1) + max_int(LUXEL_TEXELS, 4 * step)) side *= 2;
    return side;
}

/* Half a coarse texel, so that one is centred on each luxel. */
static float shift_for(int step) { return step > 1 ? 0.5f : 0; }

static const Rgb *plain_light(Arena *arena, const FaceLight *face, int size) {
    Rgb *light = ARENA_NEW(arena, Rgb, size);
    const uint8_t *byte = face->bytes;
    for (int i = 0; i < size && face->style_count && !face->styles[0]; i++, byte += 3)
        light[i] = (Rgb){byte[0], byte[1], byte[2]};
    return light;
}

static Rgb lit_colour(PowerTable brightness, Rgb colour, Rgb light) {
    Rgb gain = {power_of(brightness, light.r), power_of(brightness, light.g), power_of(brightness, light.b)};
    colour = rgb_scale(rgb_mul(colour, gain), 1.0f / NEUTRAL_BYTE);
    return (Rgb){least_of(colour.r, 255), least_of(colour.g, 255), least_of(colour.b, 255)};
}

/* The picture repeats, so it may start anywhere; the face is put in its middle. */
static void paint_largest(Arena *scratch, const Painter *painter, const Painting *painting, Paint *paints) {
    const Scene *scene = &painter->bake->scene;
    const Texture *original = &scene->textures[scene->surfaces[painting->surface].texture];
    LuxelExtents extents = bsp_face_extents(scene->bsp, &scene->bsp->faces.items[painting->surface]);
    const Rgb *light =
        plain_light(scratch, &painter->bake->faces[painting->surface], extents.size[0] * extents.size[1]);
    const int step = painting->step, side[2] = {painting->texture.width, painting->texture.height};
    int margin[2];
    unsigned first[2];
    for (int i = 0; i < 2; i++) {
        margin[i] = (side[i] - LUXEL_TEXELS * (extents.size[i] - 1) / step) / 2;
        first[i] = (unsigned)extents.first[i] * (unsigned)(LUXEL_TEXELS / step) - (unsigned)margin[i];
    }
    float share = 1 / (float)(step * step), centre = 0.5f - shift_for(step) * (float)step;
    for (int y = 0; y < side[1] * step; y++) {
        for (int x = 0; x < side[0] * step; x++) {
            float s = (float)(x - margin[0] * step) + centre, t = (float)(y - margin[1] * step) + centre;
            int index = texture_index_at(original, s + (float)extents.first[0] * LUXEL_TEXELS,
                                         t + (float)extents.first[1] * LUXEL_TEXELS);
            if (index == TEXTURE_CLEAR_INDEX && texture_is_masked(original)) continue;
            Rgb here =
                value_between(light, extents.size[0], extents.size[1], s / LUXEL_TEXELS, t / LUXEL_TEXELS);
            unsigned column = (first[0] + (unsigned)(x / step)) % (unsigned)side[0],
                     row = (first[1] + (unsigned)(y / step)) % (unsigned)side[1];
            Paint *paint = &paints[row * (unsigned)side[0] + column];
            paint->colour = rgb_add_scaled(
                paint->colour, lit_colour(painter->brightness, texture_colour(original, index), here), share);
            paint->cover += share;
        }
    }
}

static void paint_halved(const Paint *from, int width, int height, Paint *to) {
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++, from++) {
            Paint *paint = &to[y / 2 * (width / 2) + x / 2];
            paint->colour = rgb_add_scaled(paint->colour, from->colour, 0.25f);
            paint->cover += from->cover / 4;
        }
    }
}

static void choose_colours(Arena *scratch, const Paint *paints, int count, bool masked, uint8_t *palette,
                           uint8_t *indices) {
    Pixel *pixels = ARENA_RAW(scratch, Pixel, count);
    int covered = 0;
    for (int i = 0; i < count; i++) {
        indices[i] = TEXTURE_CLEAR_INDEX;
        if (paints[i].cover <= MOST_CLEAR_COVER) continue;
        Rgb colour = rgb_add(rgb_scale(paints[i].colour, 1 / paints[i].cover), rgb_grey(0.5f));
        pixels[covered++] = (Pixel){{(uint8_t)colour.r, (uint8_t)colour.g, (uint8_t)colour.b}, i};
    }
    palette_fit(pixels, covered, PALETTE_SIZE / 3 - masked, palette, indices);
}

/* Engines keep textures from map to map by name, so the name depends on the pixels. */
static void name_texture(Texture *texture, bool masked, int texinfo, uint64_t hash, int number) {
    static const char letters[] = "0123456789abcdefghijklmnopqrstuvwxyz";
    enum { LETTERS = sizeof letters - 1, HASH_LETTERS = 3, NUMBER_LETTERS = 2 };
    char *next = texture->name + PREFIX_LENGTH + TEXINFO_DIGITS;
    memcpy(texture->name, masked ? "{_rad" : "__rad", PREFIX_LENGTH);
    for (int i = 1; i <= TEXINFO_DIGITS; i++, texinfo /= 10) next[-i] = letters[texinfo % 10];
    for (int i = 0; i < HASH_LETTERS; i++, hash /= LETTERS) *next++ = letters[hash % LETTERS];
    for (int i = 0; i < NUMBER_LETTERS; i++, number /= LETTERS) *next++ = letters[number % LETTERS];
}

static void paint_texture(void *context, int index, Worker *worker) {
    const Painter *painter = context;
    Painting *painting = &painter->paintings.items[index];
    const Surface *surface = &painter->bake->scene.surfaces[painting->surface];
    Texture *texture = &painting->texture;
    int starts[TEXTURE_MIPS + 1] = {0};
    for (int mip = 0; mip < TEXTURE_MIPS; mip++)
        starts[mip + 1] = starts[mip] + (texture->width * texture->height >> 2 * mip);
    int count = starts[TEXTURE_MIPS];
    Paint *paints = ARENA_NEW(worker->scratch, Paint, count);
    paint_largest(worker->scratch, painter, painting, paints);
    for (int mip = 0; mip + 1 < TEXTURE_MIPS; mip++)
        paint_halved(paints + starts[mip], texture->width >> mip, texture->height >> mip,
                     paints + starts[mip + 1]);

    bool masked = texture_is_masked(&painter->bake->scene.textures[surface->texture]);
    uint8_t *data = ARENA_NEW(worker->keep, uint8_t, count + PALETTE_SIZE);
    choose_colours(worker->scratch, paints, count, masked, data + count, data);
    for (int mip = 0; mip < TEXTURE_MIPS; mip++) texture->mips[mip] = data + starts[mip];
    texture->palette = data + count;
    name_texture(texture, masked, surface->texinfo, hash_bytes(data, (size_t)count + PALETTE_SIZE), index);
}

static bool plan_model(Painter *painter, int model, int64_t *texels) {
    const Scene *scene = &painter->bake->scene;
    const Entity *entity = scene->models[model].entity;
    if (!entity_int(entity, "zhlt_embedlightmap", 0)) return true;
    if (!model || !painter->bake->options->textures) {
        diag_warning(scene->diag, entity_key_source(entity, "zhlt_embedlightmap"), "key-without-effect",
                     "zhlt_embedlightmap works only on brush entities, and not under -notextures");
        return true;
    }
    int step = entity_int(entity, "zhlt_embedlightmapresolution", 1);
    if (step < 1 || step > COARSEST || step & (step - 1))
        return diag_error(scene->diag, entity_key_source(entity, "zhlt_embedlightmapresolution"),
                          "bad-key-value", "zhlt_embedlightmapresolution is 1, 2, 4, 8 or 16, not %d", step);
    const BspModel *data = &scene->bsp->models.items[model];
    for (int i = data->first_face; i < data->first_face + data->face_count; i++) {
        const Surface *surface = &scene->surfaces[i];
        if (!surface->lit || surface->model != model || !scene->textures[surface->texture].mips[0]) continue;
        Texture texture = {.width = side_for(surface->lattice.width, step),
                           .height = side_for(surface->lattice.height, step)};
        ARRAY_PUSH(scene->arena, &painter->paintings, (Painting){i, step, texture});
        *texels += (int64_t)texture.width * texture.height;
    }
    return true;
}

static void hang_painting(Arena *arena, Bsp *bsp, const Painting *painting) {
    BspFace *face = &bsp->faces.items[painting->surface];
    BspTexinfo texinfo = bsp->texinfos.items[face->texinfo];
    for (int i = 0; i < 2; i++) {
        for (int k = 0; k < 4; k++) texinfo.axes[i][k] /= (float)painting->step;
        texinfo.axes[i][3] += shift_for(painting->step);
    }
    texinfo.texture = bsp->textures.count;
    face->texinfo = bsp->texinfos.count;
    ARRAY_PUSH(arena, &bsp->textures, painting->texture);
    ARRAY_PUSH(arena, &bsp->texinfos, texinfo);
}

bool goldsrc_embed_lightmaps(Bake *bake) {
    const RadJob *job = bake->job;
    Bsp *bsp = job->bsp;
    Painter painter = {.bake = bake};
    int64_t texels = 0;
    for (int i = 0; i < bsp->models.count; i++)
        if (!plan_model(&painter, i, &texels)) return false;
    int count = painter.paintings.count;
    if (!count) return true;
    const Engine *engine = engine_for(target_for_format(bsp->format), -1);
    if (texels > MOST_TEXELS ||
        bsp->textures.count + count > engine_limit(engine, bsp->format, BUDGET_TEXTURES) ||
        bsp->texinfos.count + count > engine_limit(engine, bsp->format, BUDGET_TEXINFOS))
        return diag_fail(job->diag, FAILURE_LIMIT, NO_SOURCE, "too-many-embedded-lightmaps",
                         "zhlt_embedlightmap needs %d more textures, of %d MB, which is too much for the "
                         "engine; set it on fewer faces, or raise zhlt_embedlightmapresolution",
                         count, (int)(texels * 4 / 3 >> 20));
    painter.brightness = power_table(job->arena, NEUTRAL_BYTE, LIGHT_EXPONENT);
    pool_for(job->pool, "embedding lightmaps", count, paint_texture, &painter);
    for (int i = 0; i < count; i++) hang_painting(job->arena, bsp, &painter.paintings.items[i]);
    return true;
}
