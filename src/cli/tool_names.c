/* From the names on the command line to those of files. */
#include "cli/files/plan.h"
#include "tool_steps.h"

const char *tool_bare_name(Arena *arena, const char *name) {
    return is_map_name(name) ? text_copy(arena, name, strlen(name) - 4) : name;
}

bool tool_is_saved_later(const char *path, const char *other) {
    enum { TOGETHER_SECONDS = 10 };
    return system_status(path).written_at_seconds >
           system_status(other).written_at_seconds + TOGETHER_SECONDS;
}

const char *tool_find_source(Arena *arena, const char *named) {
    const char *bare = tool_bare_name(arena, named), *found = NULL;
    if (is_source_name(named)) {
        found = file_find(arena, named);
        return found ? found : named;
    }
    for (int i = 0; source_extensions[i]; i++) {
        const char *path = file_find(arena, map_file(arena, bare, source_extensions[i]));
        if (path && (!found || tool_is_saved_later(path, found))) found = path;
    }
    return found ? found : map_file(arena, bare, ".map");
}

/* Later stages take IN.map OUT.bsp too, so that one line of a profile serves every stage. */
bool tool_take_names(Tool *tool, const CommonOptions *common) {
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
    Arena *arena = tool->arena;
    tool->home = tool->input = tool_bare_name(arena, names->items[0]);
    tool->destination = tool_bare_name(arena, last);
    if (common->out_folder && *common->out_folder) {
        /* An editor exports a copy of the source to the output folder, and names the real one second. */
        if (file_is_same(arena, path_folder(arena, tool->input), common->out_folder) &&
            text_equals(path_name(tool->input), path_name(tool->destination)) &&
            file_exists(map_file(arena, tool->destination, ".map")))
            tool->home = tool->destination;
        tool->destination = path_join(arena, common->out_folder, path_name(tool->destination));
    }
    tool->output = tool->is_aside ? map_work_stem(arena, tool->destination) : tool->destination;
    tool->earlier = tool->passed = tool->output;
    return true;
}

const char *tool_log_path(const Tool *tool, const CommonOptions *common) {
    const char *path = common->log_path;
    if (!path) return map_file(tool->arena, tool->destination, ".log");
    /* Profiles give -logfile the map's name. */
    return is_source_name(path) || text_ends_nocase(path, ".bsp") ? map_file(tool->arena, path, ".log")
                                                                  : path;
}

bool tool_plan_is_sound(Tool *tool, const CommonOptions *common) {
    Plan plan = {tool->arena, tool->diag};
    if (!tool->mode && !tool->is_aside && !common->only_checks)
        plan_map(&plan, tool->output, MAP_FILE_ANY, tool->input, NO_SOURCE);
    const char *installed = map_install_stem(tool->arena, tool->output, common->install_folder);
    if (installed) plan_map(&plan, installed, MAP_FILE_BSP | MAP_FILE_LIGHT, tool->input, NO_SOURCE);
    if (common->log_path || (common->log && !common->only_checks))
        plan_report(&plan, tool_log_path(tool, common), REPORT_LOG);
    plan_report(&plan, common->depfile, REPORT_DEPFILE);
    plan_report(&plan, common->report_path, REPORT_OF_STAGE);
    return plan_is_sound(&plan) && map_can_be_installed(common->install_folder, tool->diag);
}

const char *tool_path(const Tool *tool, const char *extension) {
    return map_file(tool->arena, tool->output, extension);
}

const char *tool_source_path(const Tool *tool, const char *extension) {
    return map_file(tool->arena, tool->earlier, extension);
}
