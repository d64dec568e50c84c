/* Filling the texture lump from the WADs. */
#include "textures.h"
#include "wads.h"

enum { FRAMES = 10, LONGEST_NAME = TEXTURE_NAME_SIZE - 1 };

/* A grey chequerboard. Quake's palette starts with sixteen greys; its skies are twice as wide as high. */
static Texture placeholder(Arena *arena, const char *name) {
    bool sky = text_starts_nocase(name, "sky");
    int width = sky ? 256 : 64, height = sky ? 128 : 64;
    uint8_t *pixels = ARENA_RAW(arena, uint8_t, width * height);
    for (int i = 0; i < width * height; i++) pixels[i] = (i % width / 16 + i / width / 16) % 2 ? 6 : 10;
    return texture_from_pixels(arena, name, width, height, pixels, NULL);
}

/* Full-bright colours are avoided, as they would glow. */
static void convert_to_quake_palette(Arena *arena, Texture *texture) {
    enum { FIRST_FULLBRIGHT = 224 };
    uint8_t nearest[256] = {0};
    for (int from = 0; from < 256; from++) {
        int least = INT32_MAX;
        for (int to = 0; to < FIRST_FULLBRIGHT; to++) {
            int error = 0;
            for (int channel = 0; channel < 3; channel++) {
                int gap = texture->palette[3 * from + channel] - quake_palette()[3 * to + channel];
                error += gap * gap;
            }
            if (error < least) nearest[from] = (uint8_t)to;
            least = min_int(least, error);
        }
    }
    if (texture->name[0] == '{') nearest[TEXTURE_CLEAR_INDEX] = TEXTURE_CLEAR_INDEX;
    for (int mip = 0; mip < TEXTURE_MIPS; mip++) {
        int size = (texture->width >> mip) * (texture->height >> mip);
        uint8_t *pixels = ARENA_RAW(arena, uint8_t, size);
        for (int i = 0; i < size; i++) pixels[i] = nearest[texture->mips[mip][i]];
        texture->mips[mip] = pixels;
    }
    texture->palette = NULL;
}

static bool is_used(const TextureTable *table, const char *name) {
    for (int i = 0; i < table->uses.count; i++)
        if (text_equals_nocase(table->uses.items[i].name, name)) return true;
    return false;
}

/* Engines stop at a gap in an animation, so every frame below the last one gets a slot. */
static void add_frames(TextureTable *table, WadList *wads, TextureUse use, char first_frame) {
    Arena *arena = table->scene->arena;
    bool needed = false;
    for (int frame = FRAMES - 1; frame >= 0; frame--) {
        const char *name = text_format(arena, "%c%c%s", use.name[0], first_frame + frame, use.name + 2);
        bool used = is_used(table, name);
        needed |= used || wads_find(wads, name, false);
        if (needed && !used) ARRAY_PUSH(arena, &table->uses, (TextureUse){name, use.first_use});
    }
}

static void add_animations(TextureTable *table, WadList *wads) {
    for (int i = 0, count = table->uses.count; i < count; i++) {
        TextureUse use = table->uses.items[i];
        if (use.name[0] != '+' && (use.name[0] != '-' || !table->scene->rules->has_random_tiles)) continue;
        char frame = text_lower(use.name[1]);
        if (!text_is_digit(frame) && (frame < 'a' || frame >= 'a' + FRAMES)) {
            diag_warning(
                table->scene->diag, use.first_use, "bad-animation",
                "the engine may refuse %s, as after %c it expects 0 to 9 or A to J; rename the texture",
                use.name, use.name[0]);
            continue;
        }
        wads_find(wads, use.name, true);
        add_frames(table, wads, use, '0');
        add_frames(table, wads, use, 'a');
    }
}

static bool load_texture(WadList *wads, TextureUse use, CsgResult *result, bool *missing) {
    Scene *scene = wads->scene;
    const char *name = wads_find(wads, use.name, false) || strlen(use.name) <= LONGEST_NAME
                           ? use.name
                           : text_copy(scene->arena, use.name, LONGEST_NAME);
    WadSource *source = wads_find(wads, name, true);
    Texture texture;
    if (source) {
        if (!wad_read_texture(scene->arena, &source->wad, wad_find(&source->wad, name), &texture,
                              scene->diag))
            return false;
        if (texture.width % 16 || texture.height % 16)
            diag_warning(scene->diag, use.first_use, "bad-texture-size",
                         "%s is %d by %d, and engines need multiples of 16; resize it in %s", name,
                         texture.width, texture.height, source->wad.path);
        if (texture.palette && !scene->target->textures_have_palettes)
            convert_to_quake_palette(scene->arena, &texture);
        source->used = true;
        if (!source->embedded) ARRAY_PUSH(scene->arena, &result->external_textures, texture);
    } else {
        diag_warning(scene->diag, use.first_use, "missing-texture",
                     "%s is in none of the WADs, so a placeholder stands in; add its WAD to the map's list, "
                     "or give its folder with -wadpath",
                     use.name);
        texture = placeholder(scene->arena, name);
        if (scene->options.empty_placeholders) texture.width = texture.height = 0;
        *missing = true;
    }
    if (!texture.width || (source && !source->embedded)) memset((void *)texture.mips, 0, sizeof texture.mips);
    ARRAY_PUSH(scene->arena, &result->stage.bsp.textures, texture);
    return true;
}

bool textures_load(TextureTable *table, CsgResult *result) {
    Scene *scene = table->scene;
    WadList wads;
    if (!wads_open(scene, &wads)) return false;
    add_animations(table, &wads);
    bool missing = false;
    for (int i = 0; i < table->uses.count; i++)
        if (!load_texture(&wads, table->uses.items[i], result, &missing)) return false;
    /* Hammer lists every WAD that it knows, so an absent one matters only if a texture is missing. */
    for (int i = 0; i < wads.not_found.count; i++) {
        if (missing)
            diag_warning(scene->diag, entity_key_source(scene->entities.items, "wad"), "missing-wad",
                         "%s was not found; put it beside the map, or give its folder with -wadpath",
                         wads.not_found.items[i]);
        else
            diag_detail(scene->diag, "%s was not found, and is not needed", wads.not_found.items[i]);
    }
    wads_write_key(&wads);
    return true;
}
