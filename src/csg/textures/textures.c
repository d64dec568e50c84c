/* Filling the texture lump from the WADs. Editors match a texture's name in any case and engines do not, so
 * names are respelled where the case has a meaning. GoldSrc reads what is not embedded from the player's
 * WADs, name and all, so whatever would come out differently there is embedded. */
#include "textures.h"
#include "core/base/each.h"
#include "wads.h"

enum { LONGEST_NAME = TEXTURE_NAME_SIZE - 1, NO_WAD = -1 };

/* One place in the texture lump. */
typedef struct {
    const char *name;    /* as the map, or its animation, has it */
    const char *picture; /* the name to look for; another only where it fills a gap in an animation */
    Source first_use;
    Texture texture;
    int wad;
    char spelling[TEXTURE_NAME_SIZE + 1]; /* in the header that the WAD has for it */
} Slot;

typedef struct {
    Scene *scene;
    const Engine *engine; /* the game's usual one, which is the strictest about names */
    WadList wads;
    ARRAY(Slot) slots;
    HashIndex by_name;
} Loader;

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
        int min = INT32_MAX;
        for (int to = 0; to < FIRST_FULLBRIGHT; to++) {
            int error = 0;
            for (int channel = 0; channel < 3; channel++) {
                int gap = texture->palette[3 * from + channel] - quake_palette()[3 * to + channel];
                error += gap * gap;
            }
            if (error < min) nearest[from] = (uint8_t)to;
            min = min_int(min, error);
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

static void add_slot(Loader *loader, const char *name, const char *picture, Source first_use) {
    Arena *arena = loader->scene->arena;
    hash_index_add(arena, &loader->by_name, text_hash_nocase(name), loader->slots.count);
    ARRAY_PUSH(arena, &loader->slots, (Slot){name, picture, first_use, .wad = NO_WAD});
}

static Slot *find_slot(const Loader *loader, const char *name) {
    for (HashSearch search = hash_search(&loader->by_name, text_hash_nocase(name)); hash_next(&search);)
        if (text_equals_nocase(loader->slots.items[search.value].name, name))
            return &loader->slots.items[search.value];
    return NULL;
}

static const char *frame_name(Arena *arena, const char *name, int frame) {
    return text_format(arena, "%c%c%s", name[0], "0123456789abcdefghij"[frame], name + 2);
}

static bool is_frame(const Loader *loader, const char *name) {
    return engine_animates(loader->engine, name) && texture_frame(name) >= 0;
}

/* Engines stop at a gap in a run of frames. The frame before it, or else the one after, is shown for longer.
 */
static void add_run(Loader *loader, Slot used, int first_frame) {
    Scene *scene = loader->scene;
    const char *names[RUN_FRAMES], *picture = NULL;
    bool exists[RUN_FRAMES];
    int count = 0;
    for (int i = RUN_FRAMES - 1; i >= 0; i--) {
        names[i] = frame_name(scene->arena, used.name, first_frame + i);
        exists[i] = find_slot(loader, names[i]) || wads_find(&loader->wads, names[i], false);
        if (!exists[i]) continue;
        picture = names[i];
        count = max_int(count, i + 1);
    }
    for (int i = 0; i < count; i++) {
        if (exists[i]) picture = names[i];
        if (find_slot(loader, names[i])) continue;
        add_slot(loader, names[i], picture, used.first_use);
        if (!exists[i])
            diag_warning(
                scene->diag, used.first_use, "missing-frame",
                "the animation of %s lacks %s, so %s is shown in its place; add that frame to the WAD",
                used.name, names[i], picture);
    }
}

static void list_slots(Loader *loader, const TextureTable *table) {
    FOR_EACH (const TextureUse, use, table->uses) {
        bool is_cut = strlen(use->name) > LONGEST_NAME && !wads_find(&loader->wads, use->name, false);
        const char *name = is_cut ? text_copy(loader->scene->arena, use->name, LONGEST_NAME) : use->name;
        add_slot(loader, name, name, use->first_use);
    }
    for (int i = 0; i < table->uses.count; i++) {
        Slot used = loader->slots.items[i];
        if (!is_frame(loader, used.name)) continue;
        wads_find(&loader->wads, used.name, true);
        add_run(loader, used, 0);
        add_run(loader, used, RUN_FRAMES);
    }
}

static bool is_never_shown(const Scene *scene, const char *name) {
    const char *const *unseen = scene->rules->unseen_textures;
    while (*unseen && !text_equals_nocase(name, *unseen)) unseen++;
    return *unseen;
}

void textures_report_missing(const CsgOptions *options, Diag *diag, Source source, const char *text) {
    if (options->placeholders || options->empty_placeholders)
        diag_warning(diag, source, "missing-texture", "%s. A placeholder stands in", text);
    else
        diag_error(diag, source, "missing-texture", "%s. With -placeholders, one would stand in", text);
}

/* Returns whether the map is the worse for it. */
static bool make_placeholder(Scene *scene, Slot *slot) {
    slot->texture = placeholder(scene->arena, slot->name);
    if (scene->options.empty_placeholders) {
        slot->texture.width = slot->texture.height = 0;
        memset((void *)slot->texture.mips, 0, sizeof slot->texture.mips);
    }
    if (slot->picture != slot->name || is_never_shown(scene, slot->name)) return false;
    textures_report_missing(
        &scene->options, scene->diag, slot->first_use,
        text_format(
            scene->arena,
            "%s is in none of the WADs; add its WAD to the map's list, or give its folder with -wadpath",
            slot->name));
    return true;
}

static void read_slot(void *context, int index, Worker *worker) {
    const Loader *loader = context;
    Slot *slot = &loader->slots.items[index];
    if (slot->wad == NO_WAD) return;
    const Wad *wad = &loader->wads.sources.items[slot->wad].wad;
    const WadEntry *entry = wad_find(wad, slot->picture);
    Texture *texture = &slot->texture;
    if (!wad_read_texture(worker->keep, wad, entry, texture, worker->diag)) return;
    if (slot->picture != slot->name) texture->name[1] = slot->name[1];
    if (texture->palette && !loader->scene->game->textures_have_palettes)
        convert_to_quake_palette(worker->keep, texture);
    if (loader->engine->family->reads_wads)
        memcpy(slot->spelling, wad_read_header(worker->scratch, wad, entry).name, sizeof slot->spelling);
}

/* All frames of an animation take the spelling of the first that it has. */
static void respell(const Loader *loader, Slot *slot) {
    char *name = slot->texture.name;
    for (const char *const *prefix = loader->engine->family->lower_case_prefixes; *prefix; prefix++)
        if (text_starts_nocase(name, *prefix) && !text_starts(name, *prefix))
            for (char *at = name; *at; at++) *at = text_lower(*at);
    for (int frame = 0; is_frame(loader, name) && frame < 2 * RUN_FRAMES; frame++) {
        const Slot *first = find_slot(loader, frame_name(loader->scene->scratch, slot->name, frame));
        if (!first) continue;
        memmove(name + 2, first->texture.name + 2, TEXTURE_NAME_SIZE - 2);
        return;
    }
}

/* Why the engine would not get this very texture from the player's WADs; null if it would. */
static const char *reason_to_embed(const Loader *loader, const Slot *slot) {
    const Texture *texture = &slot->texture;
    if (!loader->engine->family->reads_wads) return NULL;
    if (!text_equals(slot->spelling, texture->name) || slot->picture != slot->name)
        return "its WAD spells it otherwise";
    if (strlen(texture->name) > LONGEST_NAME) return "its name is too long to be looked up";
    if ((int64_t)texture->width * texture->height > loader->engine->limits[BUDGET_WAD_TEXTURE_PIXELS])
        return "it is too large to be read from a WAD";
    return wads_disagree(&loader->wads, slot->wad, slot->name) ? "another of the WADs has a different one"
                                                               : NULL;
}

static void store_slots(Loader *loader, CsgResult *result) {
    Scene *scene = loader->scene;
    FOR_EACH (Slot, slot, loader->slots) {
        WadSource *source = slot->wad == NO_WAD ? NULL : &loader->wads.sources.items[slot->wad];
        const char *reason = source && !source->embedded ? reason_to_embed(loader, slot) : NULL;
        if (reason) diag_info(scene->diag, "  embedded %s, as %s", slot->texture.name, reason);
        if (source && !source->embedded && !reason) {
            source->needed = true;
            ARRAY_PUSH(scene->arena, &result->external_textures, slot->texture);
            memset((void *)slot->texture.mips, 0, sizeof slot->texture.mips);
        }
        ARRAY_PUSH(scene->arena, &result->output.bsp.textures, slot->texture);
    }
}

bool textures_load(TextureTable *table, CsgResult *result) {
    Scene *scene = table->scene;
    Loader loader = {scene, engine_for(scene->game, -1)};
    if (!wads_open(scene, &loader.wads)) return false;
    list_slots(&loader, table);
    bool missing = false;
    FOR_EACH (Slot, slot, loader.slots) {
        WadSource *source = wads_find(&loader.wads, slot->picture, true);
        if (!source) {
            missing |= make_placeholder(scene, slot);
            continue;
        }
        slot->wad = (int)(source - loader.wads.sources.items);
        source->used = true;
    }
    int errors = scene->diag->error_count;
    pool_for(scene->pool, NULL, loader.slots.count, read_slot, &loader);
    if (scene->diag->error_count > errors) return false;
    /* Hammer lists every WAD that it knows, so an absent one matters only if a texture is missing. */
    for (int i = 0; i < loader.wads.not_found.count; i++) {
        if (missing)
            diag_warning(scene->diag, entity_key_source(scene->entities.items, "wad"), "missing-wad",
                         "%s was not found; put it beside the map, or give its folder with -wadpath",
                         loader.wads.not_found.items[i]);
        else
            diag_detail(scene->diag, "%s was not found, and is not needed", loader.wads.not_found.items[i]);
    }
    FOR_EACH (Slot, slot, loader.slots) respell(&loader, slot);
    if (loader.engine->family->reads_wads) wads_embed_unreachable(&loader.wads, loader.engine);
    store_slots(&loader, result);
    wads_write_key(&loader.wads);
    return !scene->diag->error_count;
}
