/* The flags that every tool has, and -help. */
#include "core/base/message_kinds.h"
#include "core/options/game_options.h"
#include "core/options/option_rows.h"
#include "tool_log.h"
#include "tool_steps.h"
#include <stdio.h>

static const char *const simd_choices[] = {"none", "avx2", "avx512", "neon", "auto", NULL};

#define FIELD(name) .offset = offsetof(CommonOptions, name)
static const Option common_rows[] = {
    {"help|h|?", "show this text", FIELD(help)},
    {"reference", "show the flags as the manual's tables", FIELD(reference)},
    {"diagnostics", "show what each name of a message means, as the manual's tables", FIELD(diagnostics)},
    {"version", "show the version", FIELD(version)},
    {"threads",
     "worker threads; the default, and 0, is every core that the process may use or that make has to spare",
     FIELD(threads), .kind = OPTION_INT, .min = -1, .max = 1024},
    {"simd", "force the kernels of one instruction set; the output is the same", FIELD(simd),
     .kind = OPTION_CHOICE, .choices = simd_choices},
    {"o", "write to this folder, and take the earlier stages' files from it", FIELD(out_folder),
     .kind = OPTION_TEXT, .placeholder = "DIR"},
    {"install", "copy the .bsp that is written, with its light, to this folder or to the maps folder in it",
     FIELD(install_folder), .kind = OPTION_TEXT, .placeholder = "DIR"},
    {"depfile", "write a rule for make or ninja that names the files read", FIELD(depfile),
     .kind = OPTION_TEXT, .placeholder = "FILE"},
    {"budget", "fail if the map uses more, as in clipnodes=90%, faces=20000 or all=95%; may be repeated",
     FIELD(budgets), .kind = OPTION_LIST, .placeholder = "NAME=AMOUNT"},
    {"reportfile", "how mapcompile learns of a run; scripts should use -json", FIELD(report_path),
     .kind = OPTION_TEXT, .placeholder = "FILE"},
    {"aside", "how mapcompile has a stage work in NAME.cache, and end when it does", FIELD(is_aside)},
    {"checkflags", "only check the flags, as mapcompile has each stage do first", FIELD(only_checks)},
    {"allowstale", "go on with the old map, though its source has changed or an earlier stage has failed",
     FIELD(allows_stale)},
    {"chart", "show how much of each engine limit the map uses, and what more cores would gain",
     FIELD(chart)},
    {"verbose|v", "show details, and every repeat of a warning", FIELD(verbose)},
    {"strict", "fail if there is any warning", FIELD(strict)},
    {"incremental", "reuse what did not change since the last run, from NAME.cache; the output is the same",
     FIELD(incremental)},
    {"noincremental", "neither use nor keep results in NAME.cache", FIELD(incremental), .kind = OPTION_OFF},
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
static const OptionGroup engine_group = {"Every tool that writes or checks a .bsp",
                                         OPTION_ROWS(engine_options), FIELD(engine)};
static const OptionGroup *const common_groups[] = {&common_group, &engine_group};
static const OptionSet common_set = {common_groups, COUNT_OF(common_groups)};

static OptionSet joined(Arena *arena, OptionSet first, OptionSet second) {
    int count = first.count + second.count;
    const OptionGroup **groups = arena_alloc(arena, (size_t)count, sizeof(const OptionGroup *));
    for (int i = 0; i < count; i++)
        groups[i] = i < first.count ? first.groups[i] : second.groups[i - first.count];
    return (OptionSet){groups, count};
}

/* The flags that ask for modes, and those that modes take. */
static OptionSet mode_options(const Tool *tool) {
    const Command *command = tool->command;
    Option *rows = ARENA_RAW(tool->arena, Option, command->mode_count);
    for (int i = 0; i < command->mode_count; i++) rows[i] = command->modes[i].flag;
    const OptionGroup *group = ARENA_COPY(
        tool->arena, OptionGroup, (&(OptionGroup){command->modes_title, rows, command->mode_count}), 1);
    return joined(tool->arena, (OptionSet){&group, 1}, command->mode_options);
}

static OptionSet own_options(const Tool *tool) {
    return joined(tool->arena, tool->command->options, mode_options(tool));
}

static OptionSet all_options(const Tool *tool) { return joined(tool->arena, own_options(tool), common_set); }

/* A flag that compiles take too asks for a mode only if it is given a file's name. */
const Mode *tool_choose_mode(const Tool *tool) {
    const Command *command = tool->command;
    for (int i = 0; i < command->mode_count; i++) {
        const char *name = command->modes[i].flag.name, *value = options_value(&tool->arguments, name);
        if (options_position(&tool->arguments, name) &&
            (!options_have(command->options, name) || (value && strchr(value, '.'))))
            return &command->modes[i];
    }
    return NULL;
}

/* The first stage's modes read a source, so they take the flags of a compile too. */
void tool_note_misplaced_flags(const Tool *tool) {
    const Command *command = tool->command;
    if (tool->mode && (tool->depfile || tool->budgets.count))
        diag_note(tool->diag, NO_SOURCE, "flag-without-effect", "-%s has no effect: it is for compiling",
                  tool->depfile ? "depfile" : "budget");
    if (tool->mode && command->stage == STAGE_CSG) return;
    OptionSet heeded = joined(tool->arena, tool->mode ? mode_options(tool) : command->options, common_set);
    for (int i = 0; i < tool->arguments.flags.count; i++)
        if (!options_have(heeded, tool->arguments.flags.items[i].name))
            diag_note(tool->diag, NO_SOURCE, "flag-without-effect",
                      "-%s has no effect: it is %sfor compiling", tool->arguments.flags.items[i].name,
                      tool->mode ? "" : "not ");
}

const char *tool_usage(const Tool *tool) {
    return text_format(tool->arena, "%s [flags] NAME%s", tool->command->name,
                       tool->command->stage == STAGE_CSG ? "[.map|.jmf|.rmf|.vmf] [OUTPUT.bsp]"
                                                         : "[.map|.bsp] [OUTPUT.bsp]");
}

static bool asks_for_information(const CommonOptions *common) {
    return common->help || common->reference || common->diagnostics || common->version;
}

static void print_information(const Tool *tool, const CommonOptions *common) {
    const Command *command = tool->command;
    Writer out = {.arena = tool->arena};
    if (common->help) {
        write_text(&out, text_format(tool->arena, "%s: %s\nusage: %s\n", command->name, command->summary,
                                     tool_usage(tool)));
        options_write_help(&out, all_options(tool));
    } else if (common->reference) {
        write_text(&out, text_format(tool->arena, "\n## %s\n\n`%s`: %s.\n", command->name, tool_usage(tool),
                                     command->summary));
        options_write_markdown(&out, command->stage == STAGE_CSG ? all_options(tool) : own_options(tool));
    } else if (common->diagnostics) {
        message_kinds_write_markdown(&out);
    } else {
        write_text(&out, text_format(tool->arena, "%s (maptools) %s\n", command->name, MAPTOOLS_VERSION));
    }
    fputs(writer_text(&out), stdout);
}

bool tool_read_flags(Tool *tool, int argc, char **argv, CommonOptions *common) {
    *common = (CommonOptions){.simd = SIMD_LEVEL_COUNT, .log = true, .progress = true, .engine.id = -1};
    Diag *faults = diag_create(tool->arena);
    bool is_split =
        options_split(tool->arena, all_options(tool), argc - 1, argv + 1, &tool->arguments, faults);
    if (!is_split) tool->arguments = options_salvage(tool->arena, all_options(tool), argc - 1, argv + 1);
    /* These two say where messages go, so they are heeded before any is given. */
    tool->json = options_switch_is_on(&tool->arguments, "json");
    if (tool->json) tool_log_use_stderr(tool->log);
    if (options_position(&tool->arguments, "checkflags")) tool->log->min_shown = SEVERITY_ERROR;
    if (!is_split) diag_add(tool->diag, faults->messages.items[0]);
    if (!is_split) return false;
    /* Every game has the common flags, so any target will do. */
    if (!options_apply(tool->arena, common_set, &tool->arguments, game_of(GAME_GOLDSRC), common, tool->diag))
        return false;
    if (!common->only_checks && asks_for_information(common)) {
        print_information(tool, common);
        return false;
    }
    return true;
}

bool tool_check_flags(Tool *tool, const CommonOptions *common) {
    const Arguments *arguments = &tool->arguments;
    if (arguments->names.count > 1)
        return diag_fail(tool->diag, FAILURE_USAGE, NO_SOURCE, "usage",
                         "\"%s\" is no flag of %s; put quotes round a value with spaces",
                         arguments->names.items[1], tool->command->name);
    if (tool->mode || asks_for_information(common) || common->out_folder || common->install_folder ||
        common->report_path || common->is_aside)
        return diag_fail(
            tool->diag, FAILURE_USAGE, NO_SOURCE, "usage",
            "these flags would keep %s from its part of a compile; run it alone for -help or a mode, "
            "and give -o and -install to mapcompile itself",
            tool->command->name);
    return options_check(tool->arena, tool->command->options, arguments, tool->diag);
}
