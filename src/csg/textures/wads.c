/* Finding the WADs. A map names them by paths on the mapper's own machine, a config file may stand in for
 * that list, and flags add folders. So each name is sought in several places, and the order settles which WAD
 * has a texture. */
#include "wads.h"
#include "core/base/each.h"
#include "core/base/system/system.h"
#include "mapcore/file.h"
#include <stdlib.h>

static TextArray search_folders(Arena *arena, const Map *map, const CsgOptions *options) {
    TextArray folders = {0};
    for (int i = 0; i < options->wad_folders.count; i++)
        ARRAY_PUSH(arena, &folders, options->wad_folders.items[i]);
    for (int i = 0; i < options->external_wad_folders.count; i++)
        ARRAY_PUSH(arena, &folders, options->external_wad_folders.items[i]);
    const char *const usual[] = {path_folder(arena, map->path), ".", system_variable(arena, "WADROOT"),
                                 options->program_folder};
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        if (usual[i]) ARRAY_PUSH(arena, &folders, usual[i]);
    return folders;
}

static TextArray names_in_map(Arena *arena, const Map *map) {
    const Entity *world = &map->entities.items[0].keys;
    return text_split(arena, entity_text(world, entity_has(world, "_wad") ? "_wad" : "wad"), ";");
}

const char *wads_first_path(Arena *arena, const Map *map, const CsgOptions *options) {
    TextArray names = names_in_map(arena, map), folders = search_folders(arena, map, options);
    const char *path = NULL;
    for (int i = 0; i < names.count && !path; i++) path = wad_locate(arena, names.items[i], &folders);
    for (int i = 0; i < options->wad_folders.count && !names.count && !path; i++) {
        TextArray found = file_list(arena, options->wad_folders.items[i], ".wad");
        if (found.count) path = path_join(arena, options->wad_folders.items[i], found.items[0]);
    }
    return path;
}

/* Braces and words, with quotes round those that hold spaces. */
static TextArray config_words(Arena *arena, const char *text) {
    TextArray lines = text_lines(arena, text), words = {0};
    for (int i = 0; i < lines.count; i++) {
        for (const char *at = lines.items[i]; *at; at += strspn(at, " \t")) {
            bool quoted = *at == '"';
            size_t length = *at == '{' || *at == '}' ? 1 : strcspn(at + quoted, quoted ? "\"" : " \t{}");
            ARRAY_PUSH(arena, &words, text_copy(arena, at + quoted, length));
            at += quoted + length;
            at += quoted && *at;
        }
    }
    return words;
}

/* Where the paths end that start at `first`: at a brace, or with the words. */
static int end_of_paths(const TextArray *words, int first) {
    while (first < words->count && !text_equals(words->items[first], "{") &&
           !text_equals(words->items[first], "}"))
        first++;
    return first;
}

/* A file of paths, or of blocks `NAME { paths }`. The word "include" stays in the list, before its path. */
static bool names_in_config(Scene *scene, TextArray *names) {
    const char *block = scene->options.wad_config,
               *file = scene->options.wad_config_file ? scene->options.wad_config_file : "wad.cfg";
    const char *text = scene_read_file(scene, file);
    if (!text) return false;
    *names = config_words(scene->arena, text);
    if (!block)
        return (names->count && end_of_paths(names, 0) == names->count) ||
               diag_error(scene->diag, source_file(file), "bad-wad-config",
                          "this is no plain list of WADs; write a path on each line, or choose a block with "
                          "-wadconfig");
    for (int i = 0; i + 1 < names->count; i++) {
        if (!text_equals_nocase(names->items[i], block) || !text_equals(names->items[i + 1], "{")) continue;
        int end = end_of_paths(names, i + 2);
        if (end == names->count || !text_equals(names->items[end], "}"))
            return diag_error(scene->diag, source_file(file), "bad-wad-config",
                              "the block \"%s\" is not closed; end it with }", block);
        *names = (TextArray){names->items + i + 2, end - i - 2, end - i - 2};
        return true;
    }
    return diag_error(scene->diag, source_file(file), "bad-wad-config",
                      "there is no block \"%s { ... }\"; add one, or change -wadconfig", block);
}

static bool is_embedded(const Scene *scene, const char *written, const char *path) {
    const CsgOptions *options = &scene->options;
    bool embedded = scene->rules->embeds_textures || options->embed_all || options->format == FORMAT_BSP30;
    embedded &= !options->embed_none;
    for (int i = 0; i < options->external_wad_folders.count; i++)
        embedded &= !text_starts(path, options->external_wad_folders.items[i]);
    for (int i = 0; i < options->included_wads.count; i++)
        embedded |= text_contains_nocase(written, options->included_wads.items[i]);
    /* Players do not have the compilers' own WADs. */
    return embedded || text_ends_nocase(written, "sdhlt.wad") || text_ends_nocase(written, "zhlt.wad") ||
           text_starts_nocase(path_name(path), "maptools-");
}

static bool add_wad(WadList *list, const char *path, bool embedded, bool listed, Diag *diag) {
    WadSource source = {.embedded = embedded, .listed = listed};
    if (!wad_open(list->scene->arena, path, &source.wad, diag)) return false;
    /* The engine could not read the other game's WAD. */
    source.embedded |= source.wad.has_palettes != list->scene->game->textures_have_palettes;
    source.is_preferred = source.embedded;
    /* Nor can it have two of one name, as the key holds no folders. */
    FOR_EACH (const WadSource, other, list->sources)
        source.embedded |= !other->embedded &&
                           text_equals_nocase(path_name(other->wad.path), path_name(path)) &&
                           !file_is_same(list->scene->arena, other->wad.path, path);
    ARRAY_PUSH(list->scene->arena, &list->sources, source);
    return true;
}

bool wads_open(Scene *scene, WadList *list) {
    *list = (WadList){.scene = scene};
    TextArray names = names_in_map(scene->arena, scene->map),
              folders = search_folders(scene->arena, scene->map, &scene->options);
    if ((scene->options.wad_config || scene->options.wad_config_file) && !names_in_config(scene, &names))
        return false;
    for (int i = 0; i < names.count; i++) {
        bool included = text_equals_nocase(names.items[i], "include") && i + 1 < names.count;
        const char *name = names.items[i += included], *path = wad_locate(scene->arena, name, &folders);
        if (!path)
            ARRAY_PUSH(scene->arena, &list->not_found, name);
        else if (!add_wad(list, path, included || is_embedded(scene, name, path), true, scene->diag))
            return false;
    }
    const char *map = scene->map->path, *dot = strrchr(map, '.');
    const char *own =
        list->sources.count || !dot
            ? NULL
            : file_find(scene->arena, text_format(scene->arena, "%.*s.wad", (int)(dot - map), map));
    return !own || add_wad(list, own, is_embedded(scene, own, own), true, scene->diag);
}

static void add_folder_wads(WadList *list) {
    Scene *scene = list->scene;
    const TextArray *const lists[] = {&scene->options.wad_folders, &scene->options.external_wad_folders};
    list->searched_folders = true;
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (int j = 0; j < lists[i]->count; j++) {
            TextArray names = file_list(scene->arena, lists[i]->items[j], ".wad");
            for (int k = 0; k < names.count; k++) {
                const char *path = path_join(scene->arena, lists[i]->items[j], names.items[k]);
                /* The map did not ask for these, so one that is not a WAD is no fault of its. */
                add_wad(list, path, is_embedded(scene, path, path), false, diag_create(scene->arena));
            }
        }
    }
}

/* -1 if no WAD has it. */
static int best_source(const WadList *list, const char *name) {
    const WadSource *sources = list->sources.items;
    int best = -1;
    for (int i = 0; i < list->sources.count; i++) {
        if (!wad_find(&sources[i].wad, name)) continue;
        if (best < 0 || (sources[i].listed && (list->scene->rules->later_wad_wins ||
                                               sources[i].is_preferred > sources[best].is_preferred)))
            best = i;
    }
    return best;
}

WadSource *wads_find(WadList *list, const char *name, bool widely) {
    if (widely && !list->searched_folders && best_source(list, name) < 0) add_folder_wads(list);
    int best = best_source(list, name);
    return best < 0 ? NULL : &list->sources.items[best];
}

static bool may_be_in_key(const WadList *list, const WadSource *source) {
    return !source->embedded && (source->used || (source->listed && !list->scene->options.drop_unused_wads));
}

/* The key holds bare names, so of two WADs with one name the engine finds only one. */
static bool repeats_name(const WadList *list, const WadSource *source) {
    for (const WadSource *other = list->sources.items; other < source; other++)
        if (may_be_in_key(list, other) && !text_equals(other->wad.path, source->wad.path) &&
            text_equals_nocase(path_name(other->wad.path), path_name(source->wad.path)))
            return true;
    return false;
}

void wads_embed_unreachable(WadList *list, const Engine *engine) {
    int64_t room = engine->limits[BUDGET_VALUE_BYTES];
    FOR_EACH (WadSource, source, list->sources) {
        if (!may_be_in_key(list, source)) continue;
        const char *name = path_name(source->wad.path);
        int64_t size = (int64_t)strlen(name) + 1;
        source->embedded = !engine_opens_wad(name) || size > room || repeats_name(list, source);
        if (!source->embedded)
            room -= size;
        else if (source->used)
            diag_info(list->scene->diag, "  embedded the textures of %s, as the engine could not open it",
                      name);
    }
}

static Bytes lump_of(Arena *arena, const Wad *wad, const char *name) {
    const WadEntry *entry = wad_find(wad, name);
    return file_read_range(arena, wad->path, entry->offset, entry->size);
}

bool wads_disagree(const WadList *list, int source, const char *name) {
    Arena *scratch = list->scene->scratch;
    ArenaMark mark = arena_mark(scratch);
    const WadSource *chosen = &list->sources.items[source];
    bool differs = false;
    FOR_EACH (const WadSource, other, list->sources) {
        if (other == chosen || !may_be_in_key(list, other) || !wad_find(&other->wad, name)) continue;
        Bytes first = lump_of(scratch, &chosen->wad, name), second = lump_of(scratch, &other->wad, name);
        differs |= !bytes_equal(first, second);
    }
    arena_rewind(scratch, mark);
    return differs;
}

void wads_write_key(WadList *list) {
    Scene *scene = list->scene;
    Writer names = {.arena = scene->arena};
    FOR_EACH (const WadSource, source, list->sources)
        if (source->needed || (may_be_in_key(list, source) && !scene->options.drop_unused_wads))
            write_text(&names, text_format(scene->arena, "%s;", path_name(source->wad.path)));
    Entity *world = scene->entities.items;
    entity_remove(world, "_wad");
    if (names.bytes.count)
        entity_set(scene->arena, world, "wad", writer_text(&names));
    else
        entity_remove(world, "wad");
}
