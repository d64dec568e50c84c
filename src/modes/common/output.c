/* A mode names each of its values once. Here that becomes a field of JSON, or a line of text with spaces for
 * the underscores of its key. */
#include "output.h"
#include "cli/report.h"
#include "cli/tool_log.h"
#include "core/base/system/system.h"
#include "mapcore/file.h"
#include <stdio.h>

ModeOutput output_start(Arena *arena, bool is_json) {
    ModeOutput output = {{.out.arena = arena, .indented_depth = 2}, is_json};
    if (is_json) {
        json_object(&output.json, NULL);
        json_int(&output.json, "version", JSON_REPORT_VERSION);
    }
    return output;
}

bool output_finish(ModeOutput *output, const Tool *tool, bool succeeded) {
    const Diag *diag = tool->diag;
    Json *json = &output->json;
    if (output->in_list) output_end_list(output);
    if (output->is_json) {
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

static Writer *start_field(ModeOutput *output, const char *key) {
    Writer *out = &output->json.out;
    if (!output->in_row) new_line(out);
    if (output->in_row) write_text(out, output->row_has_fields ? ", " : "  ");
    output->row_has_fields = true;
    for (; *key; key++) write_8(out, *key == '_' ? ' ' : *key);
    if (!output->in_row) write_8(out, ':');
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

void output_text(ModeOutput *output, const char *key, const char *text) {
    if (output->is_json)
        json_text(&output->json, key, text);
    else
        add_word(start_field(output, key), text);
}

void output_int(ModeOutput *output, const char *key, int64_t value) {
    output_number(output, key, (double)value, 0);
}

void output_bool(ModeOutput *output, const char *key, bool value) {
    if (output->is_json)
        json_bool(&output->json, key, value);
    else
        output_text(output, key, value ? "yes" : "no");
}

void output_number(ModeOutput *output, const char *key, double value, int decimals) {
    if (output->is_json)
        json_number(&output->json, key, value, decimals);
    else
        add_number(start_field(output, key), value, decimals);
}

void output_vector(ModeOutput *output, const char *key, Vec3 value, int decimals) {
    if (output->is_json) {
        json_vector(&output->json, key, value, decimals);
        return;
    }
    Writer *out = start_field(output, key);
    for (int axis = 0; axis < 3; axis++) add_number(out, value.at[axis], decimals);
}

void output_ints(ModeOutput *output, const char *key, const IntArray *values) {
    if (output->is_json) {
        json_array(&output->json, key);
        for (int i = 0; i < values->count; i++) json_int(&output->json, NULL, values->items[i]);
        json_end_array(&output->json);
        return;
    }
    Writer *out = start_field(output, key);
    for (int i = 0; i < values->count; i++) add_number(out, values->items[i], 0);
    if (!values->count) add_word(out, "none");
}

void output_texts(ModeOutput *output, const char *key, const TextArray *texts) {
    if (output->is_json) {
        json_array(&output->json, key);
        for (int i = 0; i < texts->count; i++) json_text(&output->json, NULL, texts->items[i]);
        json_end_array(&output->json);
        return;
    }
    Writer *out = start_field(output, key);
    for (int i = 0; i < texts->count; i++) add_word(out, texts->items[i]);
    if (!texts->count) add_word(out, "none");
}

void output_list(ModeOutput *output, const char *key) {
    if (output->is_json)
        json_array(&output->json, key);
    else
        start_field(output, key);
    output->in_list = true;
}

void output_row(ModeOutput *output) {
    if (output->is_json) {
        if (output->in_row) json_end_object(&output->json);
        json_object(&output->json, NULL);
    } else {
        new_line(&output->json.out);
    }
    output->in_row = true;
    output->row_has_fields = false;
}

void output_end_list(ModeOutput *output) {
    if (output->is_json) {
        if (output->in_row) json_end_object(&output->json);
        json_end_array(&output->json);
    } else if (!output->in_row) {
        add_word(&output->json.out, "none");
    }
    output->in_list = output->in_row = false;
}

bool output_may_replace(const char *path, bool overwrites, Diag *diag) {
    return overwrites || !file_exists(path) ||
           diag_fail(diag, FAILURE_USAGE, source_file(path), "file-exists",
                     "this file is there already; choose another name, or give -overwrite");
}

bool output_file(ModeOutput *output, const char *key, const char *path, Bytes contents, Diag *diag) {
    if (!file_write(path, contents, diag)) return false;
    output_text(output, key, path);
    return true;
}
