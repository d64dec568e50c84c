/* The steps of tool_start and tool_finish. */
#pragma once
#include "mapcore/tool.h"

typedef struct {
    int threads, simd, developer_level;
    bool help, reference, version, verbose, quiet, chart, log, append_log, progress, low_priority, strict;
    bool incremental, json;
    const char *log_path, *out_folder, *depfile, *report_path;
    TextArray budgets;
    EngineFlags engine;
} CommonOptions;

/* tool_flags.c. False on a usage error, and after -help or -version. */
bool tool_read_flags(Tool *tool, int argc, char **argv, CommonOptions *common);
bool tool_asks_for_mode(const Tool *tool);
void tool_note_misplaced_flags(const Tool *tool);
const char *tool_usage(const Tool *tool);

/* tool_names.c */
bool tool_take_names(Tool *tool, const char *out_folder);

/* tool_error_file.c */
bool tool_earlier_stages_passed(Tool *tool);
void tool_update_error_file(Tool *tool, Failure failure);

/* tool_report.c. The first may still fail the run. */
void tool_close_accounts(Tool *tool);
void tool_report(Tool *tool, Failure failure, double seconds);
