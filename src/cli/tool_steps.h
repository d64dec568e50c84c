/* The steps of tool_start and tool_finish. */
#pragma once
#include "cli/files/map_files.h"
#include "cli/files/provenance.h"
#include "tool.h"

typedef struct {
    int threads, simd, developer_level;
    bool help, reference, diagnostics, version, verbose, quiet, chart, log, append_log, progress,
        low_priority, strict;
    bool incremental, json, is_aside, only_checks, allows_stale;
    const char *log_path, *out_folder, *install_folder, *depfile, *report_path;
    TextArray budgets;
    EngineFlags engine;
} CommonOptions;

/* tool_flags.c. False after -help or -version; and on a usage error, with what arguments could be read. */
bool tool_read_flags(Tool *tool, int argc, char **argv, CommonOptions *common);
/* The first that the flags ask for, or null. */
const Mode *tool_choose_mode(const Tool *tool);
void tool_note_misplaced_flags(const Tool *tool);
const char *tool_usage(const Tool *tool);

/* -checkflags. */
bool tool_check_flags(Tool *tool, const CommonOptions *common);

/* tool_names.c */
bool tool_take_names(Tool *tool, const CommonOptions *common);
const char *tool_log_path(const Tool *tool, const CommonOptions *common);
bool tool_plan_is_sound(Tool *tool, const CommonOptions *common);

/* tool_files.c: what a stage holds, and knows of its map, from its start to its finish. */
typedef struct ToolFiles {
    MapLock locks[2];
    const char *installed; /* the stem that -install copies to, or null */
    Provenance provenance; /* of the input */
} ToolFiles;

/* Waits for the map, and finds where its files are. */
bool tool_open_files(Tool *tool, const CommonOptions *common);
/* Whether it reads a .bsp, and not a source or mapcsg's files; and whether that is the one it writes. */
bool tool_changes_bsp(const Tool *tool);
bool tool_works_in_place(const Tool *tool);
void tool_install(Tool *tool);
void tool_close_files(Tool *tool);

/* tool_provenance.c. Refuses input that is not from the present source, and notes that the stage has begun.
 */
bool tool_begin_stage(Tool *tool);
/* Notes how far it came; that may still fail the run. */
void tool_end_stage(Tool *tool);
/* For a stage that could not even begin: the later ones must not take the last compile for this one. */
void tool_note_false_start(Tool *tool);

/* tool_load.c. For -chart: the run's work and its longest chain; with -verbose, what that is made of. */
void tool_chart_load(Tool *tool);

/* tool_report.c. The first may still fail the run. */
void tool_close_accounts(Tool *tool);
void tool_report(Tool *tool, Failure failure, double seconds);
