/* The pixels of a map's textures, which give bounced light its colour and grates their holes. A GoldSrc
 * map often only names its textures, so they are looked for in its WADs. */
#include "mapcore/wad.h"
#include "scene.h"

/* Where each texture has its own palette, its colours are those of the light that it gives and reflects. */
static bool report_missing(const Scene *scene, const RadJob *job) {
    const Bsp *bsp = scene->bsp;
    bool stops =
        job->map_path && !job->options->placeholders && game_of_format(bsp->format)->textures_have_palettes;
    bool *warned = ARENA_NEW(scene->arena, bool, bsp->textures.count);
    for (int i = 0; i < bsp->faces.count; i++) {
        const BspTexinfo *texinfo = &bsp->texinfos.items[bsp->faces.items[i].texinfo];
        const Texture *texture = &scene->textures[texinfo->texture];
        if (texinfo->flags & TEXINFO_SPECIAL || !texture_lacks_pixels(texture) || warned[texinfo->texture])
            continue;
        warned[texinfo->texture] = true;
        if (stops)
            return diag_error(
                scene->diag, NO_SOURCE, "missing-texture",
                "%s is in no WAD; name the WADs' folder with -wadpath. With -placeholders, it would be "
                "lit as plain grey",
                texture->name);
        diag_warning(scene->diag, NO_SOURCE, "missing-texture",
                     "%s is in no WAD, so it is lit as plain grey; name the WADs' folder with -wadpath",
                     texture->name);
    }
    return true;
}

bool scene_find_textures(Scene *scene, const RadJob *job) {
    if (!wad_fill_textures(scene->arena, scene->textures, scene->bsp->textures.count, scene->models[0].entity,
                           job->map_path, job->output_path ? job->output_path : job->map_path,
                           &job->options->wad_folders, scene->diag))
        return false;
    return report_missing(scene, job);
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
