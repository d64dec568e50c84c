/* The pixels of a map's textures. */
#include "mapcore/file.h"
#include "mapcore/wad.h"
#include "scene.h"

static bool lacks_pixels(const Texture *texture) { return !texture->mips[0] && !texture->absent; }

static bool any_lacks_pixels(const Scene *scene) {
    for (int i = 0; i < scene->bsp->textures.count; i++)
        if (lacks_pixels(&scene->textures[i])) return true;
    return false;
}

static bool take_from_wad(Scene *scene, const char *path) {
    Wad wad;
    if (!wad_open(scene->arena, path, &wad, scene->diag)) return false;
    for (int i = 0; i < scene->bsp->textures.count; i++) {
        Texture *texture = &scene->textures[i];
        const WadEntry *entry = lacks_pixels(texture) ? wad_find(&wad, texture->name) : NULL;
        Texture found;
        if (!entry) continue;
        if (!wad_read_texture(scene->arena, &wad, entry, &found, scene->diag)) return false;
        memcpy(found.name, texture->name, sizeof found.name);
        *texture = found;
    }
    return true;
}

static void warn_of_missing(const Scene *scene) {
    const Bsp *bsp = scene->bsp;
    bool *warned = ARENA_NEW(scene->arena, bool, bsp->textures.count);
    for (int i = 0; i < bsp->faces.count; i++) {
        const BspTexinfo *texinfo = &bsp->texinfos.items[bsp->faces.items[i].texinfo];
        const Texture *texture = &scene->textures[texinfo->texture];
        if (texinfo->flags & TEXINFO_SPECIAL || !lacks_pixels(texture) || warned[texinfo->texture]) continue;
        warned[texinfo->texture] = true;
        diag_warning(scene->diag, NO_SOURCE, "missing-texture",
                     "%s is in no WAD, so it is lit as plain grey; name the WADs' folder with -wadpath",
                     texture->name);
    }
}

bool scene_find_textures(Scene *scene, const RadJob *job) {
    Arena *arena = scene->arena;
    TextArray folders = {0};
    for (int i = 0; i < job->options->wad_folders.count; i++)
        ARRAY_PUSH(arena, &folders, job->options->wad_folders.items[i]);
    if (job->map_path) {
        ARRAY_PUSH(arena, &folders, path_folder(arena, job->map_path));
        const char *copies =
            text_format(arena, "%s.wa_", job->output_path ? job->output_path : job->map_path);
        if (any_lacks_pixels(scene) && file_is_there(arena, copies) && !take_from_wad(scene, copies))
            return false;
    }
    const Entity *world = scene->models[0].entity;
    TextArray wads = text_split(arena, entity_text(world, entity_has(world, "_wad") ? "_wad" : "wad"), ";");
    for (int i = 0; i < wads.count && any_lacks_pixels(scene); i++) {
        const char *path = wad_locate(arena, wads.items[i], &folders);
        if (path && !take_from_wad(scene, path)) return false;
    }
    warn_of_missing(scene);
    return true;
}

Rgb texture_mean(const Texture *texture, const float levels[256], bool count_clear) {
    if (!texture->mips[0]) return rgb_grey(levels[128]);
    /* Runs of one colour would make each count wait for the last, so there are four tallies. */
    uint32_t tallies[4][256] = {{0}};
    size_t size = (size_t)texture->width * (size_t)texture->height;
    for (size_t i = 0; i < size; i++) tallies[i % 4][texture->mips[0][i]]++;
    const uint8_t *palette = texture_palette(texture);
    double sum[3] = {0, 0, 0}, total = 0;
    for (int index = 0; index < 256; index++) {
        double count = (double)tallies[0][index] + tallies[1][index] + tallies[2][index] + tallies[3][index];
        bool clear = index == TEXTURE_CLEAR_INDEX && texture_is_masked(texture);
        total += !clear || count_clear ? count : 0;
        for (int channel = 0; channel < 3 && !clear; channel++)
            sum[channel] += count * levels[palette[3 * index + channel]];
    }
    total = max_of(total, 1);
    return (Rgb){(float)(sum[0] / total), (float)(sum[1] / total), (float)(sum[2] / total)};
}

static int wrap(float texel, int size) {
    int at = (int)floorf(clamp_float(texel, -1e9f, 1e9f)) % size;
    return at < 0 ? at + size : at;
}

int texture_index_at(const Texture *texture, float s, float t) {
    if (!texture->mips[0] || !texture->width || !texture->height) return 0;
    return texture->mips[0][(size_t)wrap(t, texture->height) * (size_t)texture->width +
                            (size_t)wrap(s, texture->width)];
}

Rgb texture_colour(const Texture *texture, int index) {
    if (!texture->mips[0]) return rgb_grey(128);
    const uint8_t *colour = texture_palette(texture) + 3 * (size_t)index;
    return (Rgb){colour[0], colour[1], colour[2]};
}
