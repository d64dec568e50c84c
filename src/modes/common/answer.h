/* What a mode prints, as text or as JSON from the same calls. In text, a list has one line for each row. */
#pragma once
#include "cli/tool.h"
#include "core/formats/json.h"
#include "mapcore/map.h"

typedef struct {
    Json json;
    bool is_json;
    bool in_list, in_row, row_has_fields;
} Answer;

Answer answer_start(Arena *arena, bool is_json);
/* Prints it, and returns `succeeded`. JSON also gets the exit code and the diagnostics. */
bool answer_finish(Answer *answer, const Tool *tool, bool succeeded);

void answer_text(Answer *answer, const char *key, const char *text);
void answer_int(Answer *answer, const char *key, int64_t value);
void answer_bool(Answer *answer, const char *key, bool value);
void answer_number(Answer *answer, const char *key, double value, int decimals);
void answer_vector(Answer *answer, const char *key, Vec3 value, int decimals);
void answer_ints(Answer *answer, const char *key, const IntArray *values);
void answer_texts(Answer *answer, const char *key, const TextArray *texts);

/* Lists do not nest. Starting a row ends the one before. */
void answer_list(Answer *answer, const char *key);
void answer_row(Answer *answer);
void answer_end_list(Answer *answer);

/* For a kind of file that people edit: a usage error if it is there, unless `overwrites`. */
bool answer_may_replace(const char *path, bool overwrites, Diag *diag);
/* Writes a file, and says so. */
bool answer_file(Answer *answer, const char *key, const char *path, Bytes contents, Diag *diag);

/* The .bsp that a mode reads. */
const char *tool_input_bsp(const Tool *tool);
/* Writes `map` as source_encode does, and says what it holds. */
bool source_write(Arena *arena, Map *map, const char *path, Answer *answer, Diag *diag);
