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
    Severity min_shown;
    bool show_progress, terminal, bar_visible;
    bool keeps_error_file;
    const char *path;                     /* of the file, until its fault is reported */
    int error;                            /* that writing it gave */
    const char *hidden_stem, *shown_stem; /* a stage that works aside speaks of the map's own files */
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
/* A log that cannot be written does not stop the work, but fails the run at its end. */
void tool_log_open(ToolLog *log, const char *path, bool appends);
void tool_log_close(ToolLog *log);
/* Gives an error, once, if something could not be written to the log or to standard output. */
void tool_log_check_writes(ToolLog *log);
/* With `shown_stem` in place of `hidden_stem`. */
Message tool_log_as_shown(const ToolLog *log, Message message);
