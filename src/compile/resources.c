#include "resources.h"
#include "mapcore/file.h"

typedef struct {
    Arena *arena;
    Diag *diag;
    const Build *build;
    TextArray own_folders, read_by_stages;
    Entity seen; /* as a set of names */
    Resources found;
} Search;

static const char *find_in(Arena *arena, const TextArray *folders, const char *name) {
    const char *path = NULL;
    for (int i = 0; i < folders->count && !path; i++)
        path = file_find(arena, path_join(arena, folders->items[i], name));
    return path;
}

static bool is_stock(const Search *search, const char *name) {
    static const char *const wads[] = {"halflife.wad",   "liquids.wad", "xeno.wad", "decals.wad",
                                       "spraypaint.wad", "cached.wad",  "gfx.wad",  "cstrike.wad",
                                       "tfc.wad",        "tfc2.wad",    "opfor.wad"};
    for (size_t i = 0; i < COUNT_OF(wads); i++)
        if (text_equals_nocase(name, wads[i])) return true;
    return find_in(search->arena, &search->build->settings.stock_folders, name);
}

static const char *find_own(const Search *search, const char *name) {
    const char *path = find_in(search->arena, &search->own_folders, name);
    for (int i = 0; i < search->read_by_stages.count && !path && text_ends_nocase(name, ".wad"); i++)
        if (text_equals_nocase(path_name(search->read_by_stages.items[i]), name))
            path = search->read_by_stages.items[i];
    return path;
}

static void report_absent(const Search *search, const char *name) {
    Source source = source_file(search->build->source);
    if (search->build->settings.stock_folders.count)
        diag_warning(
            search->diag, source, "missing-file",
            "%s is in no -content or -stock folder, so players will lack it; add it, or mend its name", name);
    else
        diag_note(search->diag, source, "missing-file",
                  "%s is in no -content folder, and is taken to come with the game; -stock checks that",
                  name);
}

/* Returns its path if it was added. */
static const char *add(Search *search, const char *written, bool is_needed) {
    Arena *arena = search->arena;
    char *name = text_format(arena, "%s", written), *key = text_format(arena, "%s", written);
    for (size_t i = 0; name[i]; i++) key[i] = text_lower(name[i] = (char)(name[i] == '\\' ? '/' : name[i]));
    if (entity_has(&search->seen, key)) return NULL;
    entity_set(arena, &search->seen, key, "1");
    if (*name == '/' || strpbrk(name, ":\"") || strstr(name, "..")) {
        diag_warning(search->diag, source_file(search->build->source), "bad-key-value",
                     "%s is not a path within the game's folder, so no server sends it; mend the key", name);
        return NULL;
    }
    if (is_stock(search, name)) return NULL;
    const char *path = find_own(search, name);
    if (path) ARRAY_PUSH(arena, &search->found, (Resource){name, path});
    if (!path && is_needed) report_absent(search, name);
    return path;
}

/* A model may keep its textures and its animations in other files. */
static void add_model(Search *search, const char *name) {
    if (!add(search, name, true)) return;
    const char *stem = text_copy(search->arena, name, strlen(name) - 4);
    add(search, text_format(search->arena, "%sT.mdl", stem), false);
    for (int number = 1; add(search, text_format(search->arena, "%s%02d.mdl", stem, number), false);)
        number++;
}

static void add_value(Search *search, const char *value) {
    if (text_ends_nocase(value, ".mdl")) add_model(search, value);
    if (text_ends_nocase(value, ".spr") || text_ends_nocase(value, ".mp3")) add(search, value, true);
    if (text_ends_nocase(value, ".wav"))
        add(search, text_format(search->arena, "sound/%s", value + (*value == '*')), true);
}

static void add_world(Search *search, const Entity *world, bool embeds_textures) {
    static const char *const sides[] = {"up", "dn", "lf", "rt", "ft", "bk"};
    TextArray wads = text_split(search->arena, embeds_textures ? "" : entity_text(world, "wad"), ";");
    for (int i = 0; i < wads.count; i++) add(search, path_name(wads.items[i]), true);
    const char *sky = entity_text(world, entity_has(world, "skyname") ? "skyname" : "sky");
    for (size_t i = 0; i < COUNT_OF(sides) && *sky; i++)
        add(search, text_format(search->arena, "gfx/env/%s%s.tga", sky, sides[i]), true);
}

/* Each line of the detail file is a texture, its detail image and two scales. */
static void add_optional(Search *search, const char *map) {
    static const char *const around[][2] = {
        {"maps/", ".txt"}, {"overviews/", ".txt"}, {"overviews/", ".bmp"}, {"overviews/", ".tga"}};
    Arena *arena = search->arena;
    for (size_t i = 0; i < COUNT_OF(around); i++)
        add(search, text_format(arena, "%s%s%s", around[i][0], map, around[i][1]), false);
    const char *path = add(search, text_format(arena, "maps/%s_detail.txt", map), false),
               *text = path ? file_read_text(arena, path, search->diag) : NULL;
    TextArray lines = text_lines(arena, text ? text : "");
    for (int i = 0; i < lines.count; i++) {
        TextArray words = text_split(arena, lines.items[i], " \t");
        if (words.count > 1) add(search, text_format(arena, "gfx/%s.tga", words.items[1]), true);
    }
}

Resources resources_find(Arena *arena, const Build *build, const Bsp *bsp, Diag *diag) {
    FileUses uses = build_files(build);
    Search search = {arena, diag, build, .read_by_stages = files_read(arena, &uses)};
    for (int i = 0; i < build->settings.content_folders.count; i++)
        ARRAY_PUSH(arena, &search.own_folders, build->settings.content_folders.items[i]);
    ARRAY_PUSH(arena, &search.own_folders, path_folder(arena, build->source));
    add_world(&search, bsp->entities.items, !target_for_format(bsp->format)->textures_have_palettes);
    for (int i = 0; i < bsp->entities.count; i++)
        for (int j = 0; j < bsp->entities.items[i].pairs.count; j++)
            add_value(&search, bsp->entities.items[i].pairs.items[j].value);
    add_optional(&search, path_name(build->output));
    return search.found;
}
