/* What a mode prints, as text or as JSON from the same calls. In text, a list has one line for each row. */
#pragma once
#include "cli/tool.h"
#include "core/formats/json.h"

typedef struct {
    Json json;
    bool is_json;
    bool in_list, in_row, row_has_fields;
} ModeOutput;

ModeOutput output_start(Arena *arena, bool is_json);
/* Prints it, and returns `succeeded`. JSON also gets the exit code and the diagnostics. */
bool output_finish(ModeOutput *output, const Tool *tool, bool succeeded);

void output_text(ModeOutput *output, const char *key, const char *text);
void output_int(ModeOutput *output, const char *key, int64_t value);
void output_bool(ModeOutput *output, const char *key, bool value);
void output_number(ModeOutput *output, const char *key, double value, int decimals);
void output_vector(ModeOutput *output, const char *key, Vec3 value, int decimals);
void output_ints(ModeOutput *output, const char *key, const IntArray *values);
void output_texts(ModeOutput *output, const char *key, const TextArray *texts);

/* Lists do not nest. Starting a row ends the one before. */
void output_list(ModeOutput *output, const char *key);
void output_row(ModeOutput *output);
void output_end_list(ModeOutput *output);

/* For a kind of file that people edit: a usage error if it is there, unless `overwrites`. */
bool output_may_replace(const char *path, bool overwrites, Diag *diag);
/* Writes a file, and says so. */
bool output_file(ModeOutput *output, const char *key, const char *path, Bytes contents, Diag *diag);
