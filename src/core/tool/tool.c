#include "mapcore/tool.h"
#include "core/base/system.h"
#include "mapcore/budget.h"
#include "mapcore/file.h"
#include "mapcore/file_record.h"
#include "mapcore/stage.h"
#include "option_rows.h"
#include "tool_log.h"
#include "tool_report.h"
#include <stdlib.h>

typedef struct {
    int threads, simd, developer_level;
    bool help, reference, version, verbose, quiet, chart, log, append_log, progress, low_priority, strict;
    bool incremental;
    bool json;
    const char *log_path, *out_folder, *depfile, *report_path;
    TextArray budgets;
} CommonOptions;

static const char *const simd_choices[] = {"none", "avx2", "avx512", "neon", "auto", NULL};

#define FIELD(name) .offset = offsetof(CommonOptions, name)
static const Option common_rows[] = {
    {"help|h|?", "show this text", FIELD(help)},
    {"reference", "show the flags as the manual's tables", FIELD(reference)},
    {"version", "show the version", FIELD(version)},
    {"threads",
     "worker threads; the default, and 0, is every core that the process may use or that make has to spare",
     FIELD(threads), .kind = OPTION_INT, .min = -1, .max = 1024},
    {"simd", "force the kernels of one instruction set; the output is the same", FIELD(simd),
     .kind = OPTION_CHOICE, .choices = simd_choices},
    {"o", "write to this folder, and take the earlier stages' files from it", FIELD(out_folder),
     .kind = OPTION_TEXT, .placeholder = "DIR"},
    {"depfile", "write a rule for make or ninja that names the files read", FIELD(depfile),
     .kind = OPTION_TEXT, .placeholder = "FILE"},
    {"budget", "fail if the map uses more, as in clipnodes=90%, faces=20000 or all=95%; may be repeated",
     FIELD(budgets), .kind = OPTION_LIST, .placeholder = "NAME=AMOUNT"},
    {"reportfile", "how mapcompile learns of a run; scripts should use -json", FIELD(report_path),
     .kind = OPTION_TEXT, .placeholder = "FILE"},
    {"chart", "show how much of each engine limit the map uses", FIELD(chart)},
    {"verbose|v", "show details, and every repeat of a warning", FIELD(verbose)},
    {"strict", "fail if there is any warning", FIELD(strict)},
    {"incremental", "reuse what did not change since the last run, from NAME.cache; the output is the same",
     FIELD(incremental)},
    {"noincremental", "neither read nor write NAME.cache", FIELD(incremental), .kind = OPTION_OFF},
    {"json", "print one JSON document; messages go to standard error", FIELD(json)},
    {"dev", "above 0, the same as -verbose", FIELD(developer_level), .kind = OPTION_INT},
    {"quiet|noverbose|nostat|noinfo", "show only notes, warnings and errors", FIELD(quiet)},
    {"noprogress|nopercent|noestimate", "show no progress", FIELD(progress), .kind = OPTION_OFF},
    {"progress|estimate", "show progress (the default)", FIELD(progress)},
    {"nolog", "write no .log and no .err", FIELD(log), .kind = OPTION_OFF},
    {"log", "write them (the default)", FIELD(log)},
    {"logfile", "write the log here", FIELD(log_path), .kind = OPTION_TEXT, .placeholder = "FILE"},
    {"logappend|noresetlog", "mapcsg adds to the old log, as later stages do", FIELD(append_log)},
    {"low|lowpriority", "let other programs go first", FIELD(low_priority)},
    {"high", "the tools never raise their priority", .kind = OPTION_IGNORED},
    {"texdata|lightdata", "memory for textures and light grows as needed", .kind = OPTION_IGNORED,
     .arguments = 1},
    {"console", "the tools open no window of their own", .kind = OPTION_IGNORED, .arguments = 1},
    {"lang", "messages are in English only", .kind = OPTION_IGNORED, .arguments = 1},
    {"nocolor", "output is never coloured", .kind = OPTION_IGNORED},
};
static const OptionGroup common_group = {"Every tool", OPTION_ROWS(common_rows)};
static const OptionGroup *const common_groups[] = {&common_group};
static const OptionSet common_set = {common_groups, 1};

static void out_of_memory(void *owner, size_t wanted_bytes) {
    const Tool *tool = owner;
    printf("error: %s ran out of memory, asking for %zu more bytes; close other programs or use fewer "
           "-threads [out-of-memory]\n",
           tool->command->name, wanted_bytes);
    fflush(NULL);
    _Exit(FAILURE_SYSTEM);
}

static OptionSet joined(Arena *arena, OptionSet first, OptionSet second) {
    int count = first.count + second.count;
    const OptionGroup **groups = arena_alloc(arena, (size_t)count, sizeof(const OptionGroup *));
    for (int i = 0; i < count; i++)
        groups[i] = i < first.count ? first.groups[i] : second.groups[i - first.count];
    return (OptionSet){groups, count};
}

static OptionSet own_options(const Tool *tool) {
    return joined(tool->arena, tool->command->options, tool->command->modes);
}

static OptionSet all_options(const Tool *tool) { return joined(tool->arena, own_options(tool), common_set); }

static bool has_flag(OptionSet set, const char *name) {
    for (OptionRow row = {0}; option_next(set, &row);)
        if (option_is_named(row.option->name, name)) return true;
    return false;
}

/* A flag that compiles take too asks for a mode only if it is given a file's name. */
static bool asks_for_mode(const Tool *tool) {
    const Command *command = tool->command;
    for (int i = 0; command->modes.count && i < tool->arguments.flags.count; i++) {
        Flag flag = tool->arguments.flags.items[i];
        if (has_flag((OptionSet){command->modes.groups, 1}, flag.name) &&
            (!has_flag(command->options, flag.name) || (flag.value_count && strchr(flag.values[0], '.'))))
            return true;
    }
    return false;
}

/* The first stage's modes read a source, so they take the flags of a compile too. */
static void note_misplaced_flags(const Tool *tool) {
    const Command *command = tool->command;
    if (tool->in_mode && command->first_stage) return;
    OptionSet heeded = joined(tool->arena, tool->in_mode ? command->modes : command->options, common_set);
    for (int i = 0; i < tool->arguments.flags.count; i++)
        if (!has_flag(heeded, tool->arguments.flags.items[i].name))
            diag_note(tool->diag, NO_SOURCE, "flag-without-effect",
                      "-%s has no effect: it is %sfor compiling", tool->arguments.flags.items[i].name,
                      tool->in_mode ? "" : "not ");
}

static const char *usage(const Tool *tool) {
    return text_format(tool->arena, "%s [flags] NAME%s", tool->command->name,
                       tool->command->first_stage ? "[.map|.jmf|.rmf|.vmf] [OUTPUT.bsp]"
                                                  : "[.map|.bsp] [OUTPUT.bsp]");
}

static void print_information(const Tool *tool, const CommonOptions *common) {
    const Command *command = tool->command;
    Writer out = {.arena = tool->arena};
    if (common->help) {
        write_text(&out, text_format(tool->arena, "%s: %s\nusage: %s\n", command->name, command->summary,
                                     usage(tool)));
        options_write_help(&out, all_options(tool));
    } else if (common->reference) {
        write_text(&out, text_format(tool->arena, "\n## %s\n\n`%s`: %s.\n", command->name, usage(tool),
                                     command->summary));
        options_write_markdown(&out, command->first_stage ? all_options(tool) : own_options(tool));
    } else {
        write_text(&out, text_format(tool->arena, "%s (maptools) %s\n", command->name, MAPTOOLS_VERSION));
    }
    fputs(writer_text(&out), stdout);
}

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
static bool take_names(Tool *tool, const char *out_folder) {
    const TextArray *names = &tool->arguments.names;
    if (!names->count)
        return diag_fail(tool->diag, FAILURE_USAGE, NO_SOURCE, "usage",
                         "name a map: %s; -help lists the flags", usage(tool));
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

static bool choose_simd(Tool *tool, int choice) {
    tool->simd = choice == SIMD_LEVEL_COUNT ? simd_best() : (SimdLevel)choice;
    return simd_supported(tool->simd) || diag_fail(tool->diag, FAILURE_USAGE, NO_SOURCE, "bad-flag-value",
                                                   "this processor cannot run -simd %s; its best is %s",
                                                   simd_name(tool->simd), simd_name(simd_best()));
}

static void open_log(Tool *tool, const CommonOptions *common) {
    ToolLog *log = tool->log;
    if (common->quiet) log->least_shown = SEVERITY_NOTE;
    if (tool->verbose) log->least_shown = SEVERITY_DETAIL;
    log->show_progress = common->progress && !common->quiet;
    log->keeps_files = common->log;
    if (!common->log) return;
    const char *path = common->log_path ? common->log_path : tool_path(tool, ".log");
    if (tool_is_source_name(path) || text_ends_nocase(path, ".bsp"))
        path = text_format(tool->arena, "%s.log", path);
    log->file = system_open(path, tool->command->first_stage && !common->append_log ? "w" : "a");
    if (!log->file)
        diag_note(tool->diag, source_file(path), "unwritable-file",
                  "cannot write the log; going on without it");
}

/* NAME.err starts with the name of the stage that failed. That stage, or an earlier one, may run again.
 * A leak leaves a playable .bsp, which may still be lit. */
static bool earlier_stages_passed(Tool *tool) {
    static const char *const blocking_stages[] = {"mapcsg", "mapbsp"};
    const char *path = tool_path(tool, ".err");
    if (!file_exists(path)) return true;
    const char *text = file_read_text(tool->arena, path, diag_create(tool->arena));
    for (size_t i = 0;
         text && i < COUNT_OF(blocking_stages) && !text_equals(blocking_stages[i], tool->command->name);
         i++) {
        if (!text_starts(text, blocking_stages[i])) continue;
        tool->log->keeps_files = false;
        if (strstr(text, "[leak]")) {
            diag_warning(tool->diag, source_file(path), "earlier-leak",
                         "the map leaks, so its outside is drawn and nothing is hidden; follow the .pts or "
                         ".lin file, and close the gap");
            return true;
        }
        return diag_error(
            tool->diag, source_file(path), "earlier-failure",
            "%s failed on this map; mend what this file lists and run it again, or delete the file",
            blocking_stages[i]);
    }
    return true;
}

bool tool_start(Tool *tool, const Command *command, int argc, char **argv) {
    *tool = (Tool){.command = command};
    tool->arena = arena_create(out_of_memory, tool);
    file_record_start(tool->arena);
    tool->diag = diag_create(tool->arena);
    tool->log = tool_log_create(tool->diag);
    system_widen_arguments(tool->arena, &argc, &argv);
    tool->program_folder = path_folder(tool->arena, system_program_path(tool->arena, argc ? argv[0] : ""));
    system_ignore_write_signals();

    CommonOptions common = {.simd = SIMD_LEVEL_COUNT, .log = true, .progress = true};
    if (!options_split(tool->arena, all_options(tool), argc - 1, argv + 1, &tool->arguments, tool->diag))
        return false;
    /* Every game has the common flags, so any target will do. */
    if (!options_apply(tool->arena, common_set, &tool->arguments, target_for_game(GAME_GOLDSRC), &common,
                       tool->diag))
        return false;
    if (common.help || common.reference || common.version) {
        print_information(tool, &common);
        return false;
    }
    tool->json = common.json;
    if (tool->json) tool_log_use_stderr(tool->log);
    tool->in_mode = asks_for_mode(tool);
    if (tool->in_mode) common.log = common.progress = false;
    if (!take_names(tool, common.out_folder) ||
        !budget_rules_are_sound(tool->arena, &common.budgets, tool->diag) ||
        (common.depfile && !tool_may_write(common.depfile, tool->diag)) || !choose_simd(tool, common.simd))
        return false;
    tool->verbose = common.verbose || common.developer_level > 0;
    tool->chart = common.chart;
    tool->strict = common.strict;
    tool->budgets = common.budgets;
    tool->depfile = common.depfile;
    tool->incremental = common.incremental;
    if (common.low_priority) system_lower_priority();
    open_log(tool, &common);
    int threads = common.threads > 0 ? common.threads : pool_default_size();
    tool->pool = pool_create(tool->arena, threads, tool->diag);
    bool shares = common.threads <= 0 && pool_join_make(tool->pool);
    if (!tool->in_mode)
        diag_info(tool->diag, "%s %s: %s, %d thread%s%s", command->name, MAPTOOLS_VERSION, tool->input,
                  threads, threads == 1 ? "" : "s", shares ? " at most, as make has jobs to spare" : "");
    note_misplaced_flags(tool);
    return !common.log || earlier_stages_passed(tool);
}

bool tool_apply_options(Tool *tool, const Target *target, void *settings) {
    return options_apply(tool->arena, tool->command->options, &tool->arguments, target, settings, tool->diag);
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

bool tool_read_bsp(Tool *tool, const char *path, Bsp *bsp) {
    const char *waiting = text_format(tool->arena, "%s" STAGE_FIRST_BSP, tool_bare_name(tool->arena, path));
    if (file_is_there(tool->arena, waiting))
        return diag_error(tool->diag, source_file(path), "stale-bsp",
                          "mapcsg has run, but mapbsp has not finished since; run mapbsp, or delete %s to go "
                          "on with the old map",
                          waiting);
    return bsp_read_shared(tool->arena, tool->pool, path, bsp, tool->diag);
}

void tool_chart(const Tool *tool, const Bsp *bsp) {
    if (tool->chart)
        engine_chart(tool->arena, engine_for(target_for_format(bsp->format), -1), bsp, tool->diag);
}

static void update_error_file(Tool *tool, Failure failure) {
    const char *path = tool_path(tool, ".err");
    Diag *silent = diag_create(tool->arena); /* the run's own error matters more than one about this file */
    if (failure == FAILURE_NONE) {
        file_remove(path, silent);
        return;
    }
    Writer out = {.arena = tool->arena};
    write_text(&out, text_format(tool->arena, "%s failed:\n", tool->command->name));
    for (int i = 0; i < tool->diag->messages.count; i++) {
        const Message *message = &tool->diag->messages.items[i];
        if (message->severity == SEVERITY_ERROR)
            write_text(&out, text_format(tool->arena, "%s\n", message->text));
    }
    file_write(path, bytes_of(&out.bytes), silent);
}

int tool_finish(Tool *tool, bool succeeded) {
    if (succeeded && !tool->in_mode) tool_close_accounts(tool);
    if (tool->strict && succeeded && tool->diag->warning_count)
        diag_error(tool->diag, NO_SOURCE, "strict",
                   "there are warnings, and -strict is given; mend them, or drop the flag");
    Failure failure = tool->diag->failure;
    if (tool->pool) {
        if (!succeeded && failure == FAILURE_NONE) failure = FAILURE_INPUT;
        int warnings = tool->diag->warning_count;
        tool_log_summarise(tool->log);
        if (!tool->in_mode)
            diag_info(
                tool->diag, "%s %s in %.2f s%s", tool->command->name, failure ? "failed" : "finished",
                system_seconds() - tool->log->started_at,
                warnings ? text_format(tool->arena, ", with %d warning%s", warnings, warnings == 1 ? "" : "s")
                         : "");
        if (tool->log->keeps_files) update_error_file(tool, failure);
        pool_destroy(tool->pool);
    }
    if (tool->pool || failure) tool_report(tool, failure, system_seconds() - tool->log->started_at);
    if (tool->log->file) fclose(tool->log->file);
    arena_destroy(tool->arena);
    return (int)failure;
}
