#include "mapcore/tool.h"
#include "core/base/system.h"
#include "mapcore/budget.h"
#include "mapcore/file.h"
#include "mapcore/file_record.h"
#include "mapcore/stage.h"
#include "tool_log.h"
#include "tool_steps.h"
#include <stdlib.h>

static void out_of_memory(void *owner, size_t wanted_bytes) {
    const Tool *tool = owner;
    printf("error: %s ran out of memory, asking for %zu more bytes; close other programs or use fewer "
           "-threads [out-of-memory]\n",
           tool->command->name, wanted_bytes);
    fflush(NULL);
    _Exit(FAILURE_SYSTEM);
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

bool tool_start(Tool *tool, const Command *command, int argc, char **argv) {
    *tool = (Tool){.command = command};
    tool->arena = arena_create(out_of_memory, tool);
    file_record_start(tool->arena);
    tool->diag = diag_create(tool->arena);
    tool->log = tool_log_create(tool->diag);
    system_widen_arguments(tool->arena, &argc, &argv);
    tool->program_folder = path_folder(tool->arena, system_program_path(tool->arena, argc ? argv[0] : ""));
    system_ignore_write_signals();

    CommonOptions common;
    if (!tool_read_flags(tool, argc, argv, &common)) return false;
    tool->json = common.json;
    if (tool->json) tool_log_use_stderr(tool->log);
    tool->in_mode = tool_asks_for_mode(tool);
    if (tool->in_mode) common.log = common.progress = false;
    if (!tool_take_names(tool, common.out_folder) ||
        !budget_rules_are_sound(tool->arena, &common.budgets, tool->diag) ||
        (common.depfile && !tool_may_write(common.depfile, tool->diag)) || !choose_simd(tool, common.simd))
        return false;
    tool->verbose = common.verbose || common.developer_level > 0;
    tool->chart = common.chart;
    tool->strict = common.strict;
    tool->budgets = common.budgets;
    tool->engine_flags = common.engine;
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
    tool_note_misplaced_flags(tool);
    return !common.log || tool_earlier_stages_passed(tool);
}

bool tool_apply_options(Tool *tool, const Target *target, void *settings) {
    return options_apply(tool->arena, tool->command->options, &tool->arguments, target, settings, tool->diag);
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
        if (tool->log->keeps_files) tool_update_error_file(tool, failure);
        pool_destroy(tool->pool);
    }
    if (tool->pool || failure) tool_report(tool, failure, system_seconds() - tool->log->started_at);
    if (tool->log->file) fclose(tool->log->file);
    arena_destroy(tool->arena);
    return (int)failure;
}
