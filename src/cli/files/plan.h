/* Plan, then act: the files that a run will read and write, listed before it touches any, so that a clash is
 * refused while nothing is lost. Files are compared by their places (file_place), not by their names. */
#pragma once
#include "mapcore/diag.h"

typedef struct {
    Arena *arena;
    Diag *diag;
    ARRAY(struct PlannedFile) files;
    bool has_clash;
} Plan;

void plan_input(Plan *plan, const char *path);
/* The files of `kinds` (MapFileKind) at `stem`, as made from `source`; `line` says who asked for them. */
void plan_map(Plan *plan, const char *stem, unsigned kinds, const char *source, Source line);
/* A .bsp that is named after another, as when a shell expands *.bsp, may only replace a copy of that one.
 * `recompiles`: or a map of the source that goes with the first name. */
void plan_second_name(Plan *plan, const char *first, const char *stem, bool recompiles);

typedef enum { REPORT_LOG, REPORT_DEPFILE, REPORT_JUNIT, REPORT_OF_STAGE } ReportKind;
/* A flag whose value is forgotten takes the next word, so a report only replaces a file of its own kind.
 * `path` may be null. */
void plan_report(Plan *plan, const char *path, ReportKind kind);

/* False, with a usage error, if anything clashes. */
bool plan_is_sound(Plan *plan);
