/* Where a tool's messages and progress go: the console, and NAME.log. */
#pragma once
#include "mapcore/diag.h"
#include <stdio.h>

typedef struct {
    const char *name;
    int count;
} MessageTally;

typedef struct {
    double at;
    int done;
} ProgressMark;

typedef struct ToolLog {
    Diag *diag;
    FILE *console, *file;
    Severity least_shown;
    bool show_progress, terminal, bar_visible;
    bool keeps_files; /* NAME.log and NAME.err */
    double started_at, phase_started_at, progress_shown_at;
    ProgressMark marks[2]; /* the older first */
    ARRAY(MessageTally) tallies;
} ToolLog;

/* Becomes the sink of `diag`. */
ToolLog *tool_log_create(Diag *diag);
/* Leaves standard output free for a document. */
void tool_log_use_stderr(ToolLog *log);
/* Says how many repeats were left out. */
void tool_log_summarise(ToolLog *log);
