/* zhlt_embedlightmap: a face gets a texture of its own with its light painted in, for the render modes that
 * ignore lightmaps. A picture that the engine moves would carry such light along, so water and conveyors are
 * tinted evenly instead, by the mean light on their entity. */
#include "baked_names.h"
#include "core/formats/image/palette.h"
#include "core/games/engines.h"
#include "goldsrc.h"
#include "mapcore/hash.h"

enum { FOG_COLOUR = 3, FOG_DENSITY = 4, COARSEST = 16, MAX_TEXELS = 1 << 28 };

#define NEUTRAL_BYTE 188 /* the light that leaves a texture as it is */
#define LIGHT_EXPONENT 1.05
#define MAX_CLEAR_COVER 0.4f

typedef struct {
    int surface;
    int step; /* texels of the original along each of its own */
    Texture texture;
    bool is_even;  /* then it serves all faces of the model that have the surface's texinfo */
    uint64_t hash; /* engines keep textures from map to map by name, so the name depends on the pixels */
} Painting;

typedef struct {
    const GoldsrcBake *bake;
    PowerTable brightness;
    ARRAY(Painting) paintings;
} Painter;

typedef struct {
    Rgb colour; /* times `cover` */
    float cover;
} Paint;

static int original_texinfo(const Bsp *bsp, int texinfo) {
    int original = baked_name_texinfo(bsp->textures.items[bsp->texinfos.items[texinfo].texture].name);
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
           baked_name_texinfo(bsp->textures.items[bsp->textures.count - 1].name) >= 0)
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

static const Rgb *plain_light(Arena *arena, const GoldsrcFace *face, int size) {
    Rgb *light = ARENA_NEW(arena, Rgb, size);
    const uint8_t *byte = face->bytes;
    for (int i = 0; i < size && face->style_count && !face->styles[0]; i++, byte += 3)
        light[i] = (Rgb){byte[0], byte[1], byte[2]};
    return light;
}

static Rgb lit_colour(PowerTable brightness, Rgb colour, Rgb light) {
    Rgb gain = {power_of(brightness, light.r), power_of(brightness, light.g), power_of(brightness, light.b)};
    colour = rgb_scale(rgb_mul(colour, gain), 1.0f / NEUTRAL_BYTE);
    return (Rgb){min_float(colour.r, 255), min_float(colour.g, 255), min_float(colour.b, 255)};
}

/* The picture repeats, so it may start anywhere; the face is put in its middle. */
static void paint_largest(Arena *scratch, const Painter *painter, const Painting *painting, Paint *paints) {
    const Scene *scene = painter->bake->scene;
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
        if (paints[i].cover <= MAX_CLEAR_COVER) continue;
        Rgb colour = rgb_add(rgb_scale(paints[i].colour, 1 / paints[i].cover), rgb_grey(0.5f));
        pixels[covered++] = (Pixel){{(uint8_t)colour.r, (uint8_t)colour.g, (uint8_t)colour.b}, i};
    }
    palette_fit(pixels, covered, PALETTE_SIZE / 3 - masked, palette, indices);
}

static bool moves(const Texture *texture) { return texture_is_water(texture) || texture_scrolls(texture); }

/* What lies on top counts, as the rest of a pool or a belt is mostly buried. */
static Rgb mean_light(Arena *scratch, const GoldsrcBake *bake, int model) {
    const Scene *scene = bake->scene;
    const BspModel *data = &scene->bsp->models.items[model];
    Rgb sum = rgb_grey(0);
    double total = 0;
    for (int i = data->first_face; i < data->first_face + data->face_count; i++) {
        const Surface *surface = &scene->surfaces[i];
        if (!surface->lit || !moves(&scene->textures[surface->texture])) continue;
        int size = luxel_grid_size(&surface->luxel_grid);
        const Rgb *light = plain_light(scratch, &bake->faces[i], size);
        double weight = max_of(surface->area, 1) * max_of(surface->plane.normal.z, 0.001);
        for (int k = 0; k < size; k++) sum = rgb_add_scaled(sum, light[k], (float)(weight / size));
        total += weight;
    }
    return rgb_scale(sum, (float)(1 / total));
}

static bool is_fog_entry(int index) { return index == FOG_COLOUR || index == FOG_DENSITY; }

static uint8_t nearest_free_colour(const Texture *texture, int index) {
    int nearest = 0;
    float min = INFINITY;
    for (int i = 0; i < PALETTE_SIZE / 3; i++) {
        Rgb gap = rgb_sub(texture_colour(texture, i), texture_colour(texture, index));
        float distance = rgb_mean(rgb_mul(gap, gap));
        if (!is_fog_entry(i) && distance < min) nearest = i, min = distance;
    }
    return (uint8_t)nearest;
}

static void paint_evenly(Worker *worker, const Painter *painter, Painting *painting) {
    const Surface *surface = &painter->bake->scene->surfaces[painting->surface];
    const Texture *original = &painter->bake->scene->textures[surface->texture];
    Rgb light = mean_light(worker->scratch, painter->bake, surface->model);
    uint8_t *palette = ARENA_RAW(worker->keep, uint8_t, PALETTE_SIZE), indices[PALETTE_SIZE / 3];
    for (int i = 0; i < PALETTE_SIZE / 3; i++) {
        bool is_fog = texture_is_water(original) && is_fog_entry(i);
        Rgb colour = texture_colour(original, i);
        if (!is_fog) colour = rgb_add(lit_colour(painter->brightness, colour, light), rgb_grey(0.5f));
        const uint8_t bytes[3] = {(uint8_t)colour.r, (uint8_t)colour.g, (uint8_t)colour.b};
        memcpy(palette + sizeof bytes * (size_t)i, bytes, sizeof bytes);
        indices[i] = is_fog ? nearest_free_colour(original, i) : (uint8_t)i;
    }
    for (int mip = 0; mip < TEXTURE_MIPS; mip++) {
        int size = (original->width >> mip) * (original->height >> mip);
        uint8_t *pixels = ARENA_RAW(worker->keep, uint8_t, size);
        for (int i = 0; i < size; i++) pixels[i] = indices[original->mips[mip][i]];
        painting->texture.mips[mip] = pixels;
    }
    painting->texture.palette = palette;
    painting->hash =
        hash_mix(hash_bytes(palette, PALETTE_SIZE),
                 hash_bytes(original->mips[0], (size_t)original->width * (size_t)original->height));
}

static void paint_texture(void *context, int index, Worker *worker) {
    const Painter *painter = context;
    Painting *painting = &painter->paintings.items[index];
    if (painting->is_even) {
        paint_evenly(worker, painter, painting);
        return;
    }
    const Surface *surface = &painter->bake->scene->surfaces[painting->surface];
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

    bool masked = texture_is_masked(&painter->bake->scene->textures[surface->texture]);
    uint8_t *data = ARENA_NEW(worker->keep, uint8_t, count + PALETTE_SIZE);
    choose_colours(worker->scratch, paints, count, masked, data + count, data);
    for (int mip = 0; mip < TEXTURE_MIPS; mip++) texture->mips[mip] = data + starts[mip];
    texture->palette = data + count;
    painting->hash = hash_bytes(data, (size_t)count + PALETTE_SIZE);
}

/* The engine finds the other frames by the rest of the name. */
static bool is_animated(const Scene *scene, const Texture *texture) {
    for (int i = 0; i < scene->bsp->textures.count && texture->name[0] == '+' && texture->name[1]; i++) {
        const char *other = scene->textures[i].name;
        if (other[0] == '+' && other[1] && other[1] != texture->name[1] &&
            text_equals_nocase(other + 2, texture->name + 2))
            return true;
    }
    return false;
}

static bool is_served(const Painter *painter, const Surface *surface) {
    for (int i = painter->paintings.count - 1; i >= 0; i--) {
        const Surface *other = &painter->bake->scene->surfaces[painter->paintings.items[i].surface];
        if (other->model != surface->model) return false;
        if (other->texinfo == surface->texinfo) return true;
    }
    return false;
}

static bool plan_model(Painter *painter, int model, int64_t *texels) {
    const Scene *scene = painter->bake->scene;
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
    const Texture *animated = NULL;
    for (int i = data->first_face; i < data->first_face + data->face_count; i++) {
        const Surface *surface = &scene->surfaces[i];
        const Texture *original = &scene->textures[surface->texture];
        if (!surface->lit || surface->model != model || !original->mips[0]) continue;
        if (is_animated(scene, original)) {
            animated = original;
            continue;
        }
        Painting painting = {i, 1, *original, moves(original)};
        if (painting.is_even && is_served(painter, surface)) continue;
        if (!painting.is_even)
            painting = (Painting){i,
                                  step,
                                  {.width = side_for(surface->luxel_grid.width, step),
                                   .height = side_for(surface->luxel_grid.height, step)}};
        ARRAY_PUSH(scene->arena, &painter->paintings, painting);
        *texels += (int64_t)painting.texture.width * painting.texture.height;
    }
    if (animated)
        diag_warning(scene->diag, entity_key_source(entity, "zhlt_embedlightmap"), "key-without-effect",
                     "zhlt_embedlightmap leaves %s as it is, since a painted copy would stop its animation",
                     animated->name);
    return true;
}

static bool is_name_taken(const Bsp *bsp, const char *name) {
    for (int i = 0; i < bsp->textures.count; i++)
        if (text_equals_nocase(bsp->textures.items[i].name, name)) return true;
    return false;
}

/* Three letters of the hash, then the painting's number; a long prefix leaves room for fewer. */
static void name_painting(const Scene *scene, Painting *painting, int number) {
    enum { HASHES = BAKED_NAME_LETTERS * BAKED_NAME_LETTERS * BAKED_NAME_LETTERS };
    const Surface *surface = &scene->surfaces[painting->surface];
    uint64_t tag = painting->hash % HASHES + (uint64_t)number * HASHES;
    for (int tries = 0; tries < BAKED_NAME_LETTERS; tries++) {
        baked_name(painting->texture.name, &scene->textures[surface->texture], surface->texinfo, tag++);
        if (!painting->is_even || !is_name_taken(scene->bsp, painting->texture.name)) return;
    }
}

static void hang_painting(Arena *arena, const Scene *scene, Bsp *bsp, const Painting *painting) {
    const Surface *surface = &scene->surfaces[painting->surface];
    BspTexinfo texinfo = bsp->texinfos.items[surface->texinfo];
    for (int i = 0; i < 2; i++) {
        for (int k = 0; k < 4; k++) texinfo.axes[i][k] /= (float)painting->step;
        texinfo.axes[i][3] += shift_for(painting->step);
    }
    texinfo.texture = bsp->textures.count;
    const BspModel *model = &bsp->models.items[surface->model];
    int end = painting->is_even ? model->first_face + model->face_count : painting->surface + 1;
    for (int i = painting->surface; i < end; i++)
        if (bsp->faces.items[i].texinfo == surface->texinfo)
            bsp->faces.items[i].texinfo = bsp->texinfos.count;
    ARRAY_PUSH(arena, &bsp->textures, painting->texture);
    ARRAY_PUSH(arena, &bsp->texinfos, texinfo);
}

bool goldsrc_embed_lightmaps(GoldsrcBake *bake) {
    const RadJob *job = bake->job;
    Bsp *bsp = job->bsp;
    Painter painter = {.bake = bake};
    int64_t texels = 0;
    for (int i = 0; i < bsp->models.count; i++)
        if (!plan_model(&painter, i, &texels)) return false;
    int count = painter.paintings.count;
    if (!count) return true;
    const Engine *engine = job->engine;
    if (texels > MAX_TEXELS ||
        bsp->textures.count + count > engine_limit(engine, bsp->format, BUDGET_TEXTURES) ||
        bsp->texinfos.count + count > engine_limit(engine, bsp->format, BUDGET_TEXINFOS))
        return diag_fail(job->diag, FAILURE_LIMIT, NO_SOURCE, "too-many-embedded-lightmaps",
                         "zhlt_embedlightmap needs %d more textures, of %d MB, which is too much for the "
                         "engine; set it on fewer faces, or raise zhlt_embedlightmapresolution",
                         count, (int)(texels * 4 / 3 >> 20));
    painter.brightness = power_table(job->arena, NEUTRAL_BYTE, LIGHT_EXPONENT);
    pool_for(job->pool, "embedding lightmaps", count, paint_texture, &painter);
    for (int i = 0; i < count; i++) {
        name_painting(bake->scene, &painter.paintings.items[i], i);
        hang_painting(job->result_arena, bake->scene, bsp, &painter.paintings.items[i]);
    }
    return true;
}
