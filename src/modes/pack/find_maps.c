/* From names, folders and lists to the maps of a pack. */
#include "cli/tool.h"
#include "core/options/option_rows.h"
#include "mapcore/file.h"
#include "pack.h"

typedef struct {
    Source source;
    Arguments arguments;
} Line;

typedef ARRAY(Line) Lines;

/* Errors in flags know no file, so they are given the line's. */
static bool blame_line(Pack *pack, Source source, const Diag *faults) {
    const Message *fault = faults->messages.items;
    return diag_fail(pack->diag, FAILURE_USAGE, source, fault->name, "%s", fault->body);
}

static bool read_line(Pack *pack, const char *text, Line *line) {
    Words words = words_of_line(pack->arena, text, path_folder(pack->arena, line->source.file));
    Diag *faults = diag_create(pack->arena);
    return (settings_split(pack->arena, compile_map_options, words.count, words.items, &line->arguments,
                           faults) &&
            settings_apply(pack->arena, compile_map_options, &line->arguments, &(Settings){0}, faults)) ||
           blame_line(pack, line->source, faults);
}

static bool read_lines(Pack *pack, const char *path, Lines *lines) {
    const char *text = file_read_text(pack->arena, path, pack->diag);
    bool sound = text;
    for (int number = 1; text && *text; number++) {
        size_t length = strcspn(text, "\n");
        Line line = {source_line(path, number)};
        sound &= read_line(pack, text_copy(pack->arena, text, length), &line);
        if (line.arguments.names.count || line.arguments.flags.count) ARRAY_PUSH(pack->arena, lines, line);
        text += length + (text[length] != 0);
    }
    return sound;
}

static void apply_layer(Pack *pack, const Arguments *arguments, Settings *sum, Settings *layer) {
    settings_apply(pack->arena, compile_map_options, arguments, sum, pack->diag);
    settings_apply(pack->arena, compile_map_options, arguments, layer, pack->diag);
}

/* NAME.flags goes with its map, so a folder that the working folder lacks is sought beside that. */
static void find_folders_beside(Arena *arena, const char *path, const Arguments *arguments) {
    for (int i = 0; i < arguments->flags.count; i++) {
        Flag *flag = &arguments->flags.items[i];
        if (!option_is_named("wadpath|gamedir|content|stock", flag->name) || folder_exists(flag->values[0]))
            continue;
        char *beside = text_format(arena, "%s", path_join(arena, path_folder(arena, path), flag->values[0]));
        if (folder_exists(beside)) flag->values = arena_copy(arena, &beside, 1, sizeof beside);
    }
}

/* NAME.flags, then the command line, then the list's line; the later wins. */
static bool gather_settings(Pack *pack, const Line *line, Build *build) {
    Arena *arena = pack->arena;
    const char *path = text_format(arena, "%s.flags", tool_bare_name(arena, build->source));
    Lines own = {0};
    if (file_is_there(arena, path) && !read_lines(pack, path, &own)) return false;
    Settings settings = {0}, layers[3] = {0};
    for (int i = 0; i < own.count; i++) {
        const Arguments *arguments = &own.items[i].arguments;
        if (arguments->names.count)
            return diag_fail(pack->diag, FAILURE_USAGE, own.items[i].source, "usage",
                             "\"%s\" is no flag; put quotes round a value with spaces",
                             arguments->names.items[0]);
        find_folders_beside(arena, path, arguments);
        apply_layer(pack, arguments, &settings, &layers[0]);
    }
    apply_layer(pack, pack->arguments, &settings, &layers[1]);
    apply_layer(pack, &line->arguments, &settings, &layers[2]);
    build->settings = settings.map;
    for (size_t i = 0; i < COUNT_OF(layers); i++) ARRAY_PUSH(arena, &build->settings.layers, layers[i].map);
    return true;
}

static bool add_map(Pack *pack, const Line *line, const char *name, const char *output) {
    Arena *arena = pack->arena;
    Build build = {
        .arena = arena_create_child(arena), .source = tool_find_source(arena, name), .line = line->source};
    file_record_start(build.arena);
    if (pack->is_many) name = build.source;
    ARRAY_PUSH(arena, &build.names, name);
    if (output) ARRAY_PUSH(arena, &build.names, output);
    if (!gather_settings(pack, line, &build)) return false;
    build.output = tool_bare_name(arena, output ? output : name);
    if (build.settings.out_folder && *build.settings.out_folder)
        build.output = path_join(arena, build.settings.out_folder, path_name(build.output));
    ARRAY_PUSH(arena, &pack->builds, build);
    return true;
}

/* Of dock.map and dock.jmf, the one that a bare name means. */
static bool add_folder(Pack *pack, const Line *line, const char *folder) {
    Arena *arena = pack->arena;
    bool sound = true;
    int found = 0;
    for (int kind = 0; source_extensions[kind]; kind++) {
        TextArray names = file_list(arena, folder, source_extensions[kind]);
        for (int i = 0; i < names.count; i++) {
            const char *path = path_join(arena, folder, names.items[i]);
            if (*names.items[i] == '.' || !file_exists(path) ||
                !text_ends_nocase(tool_find_source(arena, tool_bare_name(arena, path)),
                                  source_extensions[kind]))
                continue;
            sound &= add_map(pack, line, path, NULL);
            found++;
        }
    }
    return found ? sound
                 : diag_error(
                       pack->diag, source_file(folder), "missing-file",
                       "this folder holds no .map, .jmf, .rmf or .vmf; folders within it must be named too");
}

static bool is_no_map(Arena *arena, const char *name) { return !file_exists(tool_find_source(arena, name)); }
static bool is_folder(Arena *arena, const char *name) {
    return folder_exists(name) && is_no_map(arena, name);
}
static bool is_list(Arena *arena, const char *name) {
    return text_ends_nocase(name, ".txt") && is_no_map(arena, name);
}
static bool names_output(const TextArray *names) {
    return names->count == 2 && text_ends_nocase(names->items[1], ".bsp");
}

static bool add_line(Pack *pack, const Line *line) {
    Arena *arena = pack->arena;
    const TextArray *names = &line->arguments.names;
    if (names->count != 1 && !names_output(names))
        return diag_fail(pack->diag, FAILURE_USAGE, line->source, "usage",
                         "a line is one map or folder, perhaps an output name that ends in .bsp, and flags; "
                         "put quotes round a name with spaces");
    const char *folder = path_folder(arena, line->source.file),
               *name = path_join(arena, folder, names->items[0]);
    if (names->count == 1 && is_folder(arena, name)) return add_folder(pack, line, name);
    return add_map(pack, line, name, names->count == 2 ? path_join(arena, folder, names->items[1]) : NULL);
}

static bool add_list(Pack *pack, const char *path) {
    Lines lines = {0};
    if (!read_lines(pack, path, &lines)) return false;
    bool sound = lines.count || diag_error(pack->diag, source_file(path), "missing-file",
                                           "this list names no map; give it one on each line");
    for (int i = 0; i < lines.count; i++) sound &= add_line(pack, &lines.items[i]);
    return sound;
}

bool pack_keep_shard(Pack *pack, const char *text) {
    TextArray parts = text_split(pack->arena, text, "/");
    double index = 0, count = 0;
    if (parts.count != 2 || !text_is_number(parts.items[0], &index) ||
        !text_is_number(parts.items[1], &count) || index < 1 || index > count || count > 1e6 ||
        index != floor(index) || count != floor(count))
        return diag_fail(pack->diag, FAILURE_USAGE, NO_SOURCE, "bad-flag-value",
                         "-shard takes I/N, from 1/N to N/N, not \"%s\"", text);
    int kept = 0;
    for (int i = (int)index - 1; i < pack->builds.count; i += (int)count)
        pack->builds.items[kept++] = pack->builds.items[i];
    pack->builds.count = kept;
    return true;
}

bool pack_find_maps(Pack *pack) {
    Arena *arena = pack->arena;
    const TextArray *names = &pack->arguments->names;
    const Line no_line = {0};
    if (!names->count)
        return diag_fail(pack->diag, FAILURE_USAGE, NO_SOURCE, "usage",
                         "name a map: mapcompile [flags] NAME; -help lists the flags");
    bool renames = names_output(names), sound = true;
    pack->is_many = !renames && (names->count > 1 || is_folder(arena, names->items[0]) ||
                                 is_list(arena, names->items[0]));
    for (int i = 0; i < (renames ? 1 : names->count); i++) {
        const char *name = names->items[i];
        if (pack->is_many && is_folder(arena, name))
            sound &= add_folder(pack, &no_line, name);
        else if (pack->is_many && is_list(arena, name))
            sound &= add_list(pack, name);
        else if (pack->is_many && is_no_map(arena, name))
            sound = diag_fail(pack->diag, FAILURE_USAGE, source_file(name), "usage",
                              "there is no such map, folder or list; put quotes round a name with spaces, "
                              "and end an output name in .bsp");
        else
            sound &= add_map(pack, &no_line, name, renames ? names->items[1] : NULL);
    }
    return sound;
}
