/* What a run came to, for other programs: mapcompile, make, and whatever reads JSON. */
#pragma once
#include "core/base/system/file_record.h"
#include "core/formats/json.h"
#include "mapcore/diag.h"

typedef ARRAY(Message) Diagnostics; /* notes, warnings and errors */

typedef struct {
    const char *tool;
    Failure failure;
    double seconds;
    Diagnostics diagnostics;
    FileUses files;
} Report;

/* Of the diagnostics in `diag`, and the files in its arena's record. */
Report report_make(Arena *arena, const char *tool, const Diag *diag, Failure failure, double seconds);
void report_write(Writer *out, const Report *report);
/* Its texts lie in the reader's bytes. */
Report report_read(Arena *arena, Reader *in);

/* Each path once. Outputs are those that were written and are still there; inputs were read, and neither
 * written nor removed. */
TextArray files_read(Arena *arena, const FileUses *uses);
TextArray files_written(Arena *arena, const FileUses *uses);
bool files_change(const FileUses *uses, const char *path);

/* Opens the document, and gives its "version", "tool" and "release". */
void report_json_start(Json *json, const char *tool);
/* The fields "exit_code", "seconds" and "diagnostics". */
void report_json_outcome(Json *json, const Report *report);
/* The fields "inputs", and "outputs" with their sizes and hashes. */
void report_json_files(Json *json, const TextArray *inputs, const TextArray *outputs);
/* Closes the document, and prints it. */
void report_json_print(Json *json);

/* NAME.err, by which zhlt's front ends know of a failure. */
Bytes report_error_file(Arena *arena, const char *tool, const Message *messages, int count);
/* A rule for make and ninja. */
void depfile_write_rule(Writer *out, const char *target, const TextArray *inputs);
