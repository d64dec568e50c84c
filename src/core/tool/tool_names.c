/* From the names on the command line to those of files. */
#include "mapcore/file.h"
#include "tool_steps.h"

const char *const tool_source_extensions[] = {".map", ".jmf", ".rmf", ".vmf", NULL};

bool tool_is_source_name(const char *name) {
    for (int i = 0; tool_source_extensions[i]; i++)
        if (text_ends_nocase(name, tool_source_extensions[i])) return true;
    return false;
}

const char *tool_bare_name(Arena *arena, const char *name) {
    bool known =
        tool_is_source_name(name) || text_ends_nocase(name, ".bsp") || text_ends_nocase(name, ".prt");
    return known ? text_copy(arena, name, strlen(name) - 4) : name;
}

const char *tool_find_source(Arena *arena, const char *named) {
    const char *bare = tool_bare_name(arena, named), *found = NULL;
    if (tool_is_source_name(named)) {
        found = file_find(arena, named);
        return found ? found : named;
    }
    for (int i = 0; tool_source_extensions[i] && !found; i++)
        found = file_find(arena, text_format(arena, "%s%s", bare, tool_source_extensions[i]));
    return found ? found : text_format(arena, "%s.map", bare);
}

bool tool_may_write(const char *path, Diag *diag) {
    return !(tool_is_source_name(path) || text_ends_nocase(path, ".bsp") || text_ends_nocase(path, ".wad")) ||
           diag_fail(diag, FAILURE_USAGE, source_file(path), "bad-flag-value",
                     "a report would overwrite this file; give it a name of its own");
}

/* Later stages take IN.map OUT.bsp too, so that one line of a profile serves every stage. */
bool tool_take_names(Tool *tool, const char *out_folder) {
    const TextArray *names = &tool->arguments.names;
    if (!names->count)
        return diag_fail(tool->diag, FAILURE_USAGE, NO_SOURCE, "usage",
                         "name a map: %s; -help lists the flags", tool_usage(tool));
    const char *last = names->items[names->count - 1];
    if (names->count > 2 || (names->count == 2 && !text_ends_nocase(last, ".bsp")))
        return diag_fail(tool->diag, FAILURE_USAGE, NO_SOURCE, "usage",
                         "both \"%s\" and \"%s\" look like map names; put quotes round a name with spaces, "
                         "and end an output name in .bsp",
                         names->items[0], names->items[1]);
    tool->input = tool_bare_name(tool->arena, names->items[0]);
    tool->output = tool->home = tool_bare_name(tool->arena, last);
    if (!out_folder || !*out_folder) return true;
    tool->output = path_join(tool->arena, out_folder, path_name(tool->home));
    return folder_provide_all(out_folder, tool->diag);
}

const char *tool_path(const Tool *tool, const char *extension) {
    return text_format(tool->arena, "%s%s", tool->output, extension);
}

const char *tool_source_path(const Tool *tool, const char *extension) {
    /* A script with -o may go on calling the map NAME.bsp, though it is in the other folder. */
    const char *named = tool->arguments.names.items[0];
    bool from_input = text_ends_nocase(named, ".bsp") && (tool->output == tool->home || file_exists(named));
    return text_format(tool->arena, "%s%s", from_input ? tool->input : tool->output, extension);
}
