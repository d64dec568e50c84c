#include "answer.h"
#include "cli/report.h"
#include "cli/tool_log.h"
#include "core/base/system/system.h"
#include "core/formats/map/source_write.h"
#include "mapcore/file.h"
#include <stdio.h>

Answer answer_start(Arena *arena, bool is_json) {
    Answer answer = {{.out.arena = arena, .indented_depth = 2}, is_json};
    if (is_json) {
        json_object(&answer.json, NULL);
        json_int(&answer.json, "version", JSON_REPORT_VERSION);
    }
    return answer;
}

bool answer_finish(Answer *answer, const Tool *tool, bool succeeded) {
    const Diag *diag = tool->diag;
    Json *json = &answer->json;
    if (answer->in_list) answer_end_list(answer);
    if (answer->is_json) {
        bool fails = !succeeded || (tool->strict && diag->warning_count);
        Report report = report_make(tool->arena, tool->command->name, diag,
                                    fails && !diag->failure ? FAILURE_INPUT : diag->failure,
                                    system_seconds() - tool->log->started_at);
        report_json_outcome(json, &report);
        json_end_object(json);
    }
    if (json->out.bytes.count) puts(writer_text(&json->out));
    return succeeded;
}

static void new_line(Writer *out) {
    if (out->bytes.count) write_8(out, '\n');
}

static Writer *start_field(Answer *answer, const char *key) {
    Writer *out = &answer->json.out;
    if (!answer->in_row) new_line(out);
    if (answer->in_row) write_text(out, answer->row_has_fields ? ", " : "  ");
    answer->row_has_fields = true;
    for (; *key; key++) write_8(out, *key == '_' ? ' ' : *key);
    if (!answer->in_row) write_8(out, ':');
    return out;
}

/* A map's text must not steer the terminal. */
static void add_word(Writer *out, const char *text) {
    write_8(out, ' ');
    for (; *text; text++) write_8(out, (uint8_t)*text < ' ' ? '?' : *text);
}

static void add_number(Writer *out, double value, int decimals) {
    write_8(out, ' ');
    write_decimal(out, value, decimals);
}

void answer_text(Answer *answer, const char *key, const char *text) {
    if (answer->is_json)
        json_text(&answer->json, key, text);
    else
        add_word(start_field(answer, key), text);
}

void answer_int(Answer *answer, const char *key, int64_t value) {
    answer_number(answer, key, (double)value, 0);
}

void answer_bool(Answer *answer, const char *key, bool value) {
    if (answer->is_json)
        json_bool(&answer->json, key, value);
    else
        answer_text(answer, key, value ? "yes" : "no");
}

void answer_number(Answer *answer, const char *key, double value, int decimals) {
    if (answer->is_json)
        json_number(&answer->json, key, value, decimals);
    else
        add_number(start_field(answer, key), value, decimals);
}

void answer_vector(Answer *answer, const char *key, Vec3 value, int decimals) {
    if (answer->is_json) {
        json_vector(&answer->json, key, value, decimals);
        return;
    }
    Writer *out = start_field(answer, key);
    for (int axis = 0; axis < 3; axis++) add_number(out, value.at[axis], decimals);
}

void answer_ints(Answer *answer, const char *key, const IntArray *values) {
    if (answer->is_json) {
        json_array(&answer->json, key);
        for (int i = 0; i < values->count; i++) json_int(&answer->json, NULL, values->items[i]);
        json_end_array(&answer->json);
        return;
    }
    Writer *out = start_field(answer, key);
    for (int i = 0; i < values->count; i++) add_number(out, values->items[i], 0);
    if (!values->count) add_word(out, "none");
}

void answer_texts(Answer *answer, const char *key, const TextArray *texts) {
    if (answer->is_json) {
        json_array(&answer->json, key);
        for (int i = 0; i < texts->count; i++) json_text(&answer->json, NULL, texts->items[i]);
        json_end_array(&answer->json);
        return;
    }
    Writer *out = start_field(answer, key);
    for (int i = 0; i < texts->count; i++) add_word(out, texts->items[i]);
    if (!texts->count) add_word(out, "none");
}

void answer_list(Answer *answer, const char *key) {
    if (answer->is_json)
        json_array(&answer->json, key);
    else
        start_field(answer, key);
    answer->in_list = true;
}

void answer_row(Answer *answer) {
    if (answer->is_json) {
        if (answer->in_row) json_end_object(&answer->json);
        json_object(&answer->json, NULL);
    } else {
        new_line(&answer->json.out);
    }
    answer->in_row = true;
    answer->row_has_fields = false;
}

void answer_end_list(Answer *answer) {
    if (answer->is_json) {
        if (answer->in_row) json_end_object(&answer->json);
        json_end_array(&answer->json);
    } else if (!answer->in_row) {
        add_word(&answer->json.out, "none");
    }
    answer->in_list = answer->in_row = false;
}

bool answer_may_replace(const char *path, bool overwrites, Diag *diag) {
    return overwrites || !file_exists(path) ||
           diag_fail(diag, FAILURE_USAGE, source_file(path), "file-exists",
                     "this file is there already; choose another name, or give -overwrite");
}

bool answer_file(Answer *answer, const char *key, const char *path, Bytes contents, Diag *diag) {
    if (!file_write(path, contents, diag)) return false;
    answer_text(answer, key, path);
    return true;
}

const char *tool_input_bsp(const Tool *tool) {
    const char *named = tool->arguments.names.items[0];
    return text_ends_nocase(named, ".bsp") && file_exists(named) ? named : tool_source_path(tool, ".bsp");
}

bool source_write(Arena *arena, Map *map, const char *path, Answer *answer, Diag *diag) {
    int brush_count;
    if (!answer_file(answer, "source", path, source_encode(arena, map, path, &brush_count, diag), diag))
        return false;
    answer_int(answer, "entities", map->entities.count);
    answer_int(answer, "brushes", brush_count);
    return true;
}
