/* Reports as JSON, and as rules for make. */
#include "core/base/sha256.h"
#include "mapcore/file.h"
#include "report.h"
#include "tool.h"
#include <stdio.h>

void report_json_start(Json *json, const char *tool) {
    json_object(json, NULL);
    json_int(json, "version", JSON_REPORT_VERSION);
    json_text(json, "tool", tool);
    json_text(json, "release", MAPTOOLS_VERSION);
}

void report_json_outcome(Json *json, const Report *report) {
    json_int(json, "exit_code", report->failure);
    json_number(json, "seconds", report->seconds, 3);
    json_array(json, "diagnostics");
    for (int i = 0; i < report->diagnostics.count; i++) {
        MessageParts parts = message_parts(json->out.arena, &report->diagnostics.items[i]);
        json_object(json, NULL);
        json_text(json, "severity", parts.severity);
        json_text(json, "name", report->diagnostics.items[i].name);
        if (parts.source.file) json_text(json, "file", parts.source.file);
        if (parts.source.line) json_int(json, "line", parts.source.line);
        if (parts.source.entity_plus_one) json_int(json, "entity", parts.source.entity_plus_one - 1);
        if (parts.source.brush_plus_one) json_int(json, "brush", parts.source.brush_plus_one - 1);
        json_text(json, "message", parts.body);
        json_end_object(json);
    }
    json_end_array(json);
}

void report_json_files(Json *json, const TextArray *inputs, const TextArray *outputs) {
    json_array(json, "inputs");
    for (int i = 0; i < inputs->count; i++) json_text(json, NULL, inputs->items[i]);
    json_end_array(json);
    json_array(json, "outputs");
    for (int i = 0; i < outputs->count; i++) {
        Arena *scratch = arena_create_child(json->out.arena);
        Bytes contents;
        if (file_load(scratch, outputs->items[i], &contents)) {
            json_object(json, NULL);
            json_text(json, "path", outputs->items[i]);
            json_int(json, "bytes", (int64_t)contents.size);
            json_text(json, "sha256", sha256_text(scratch, contents));
            json_end_object(json);
        }
        arena_destroy(scratch);
    }
    json_end_array(json);
}

void report_json_print(Json *json) {
    json_end_object(json);
    puts(writer_text(&json->out));
}

Bytes report_error_file(Arena *arena, const char *tool, const Message *messages, int count) {
    Writer out = {.arena = arena};
    write_text(&out, text_format(arena, "%s failed:\n", tool));
    for (int i = 0; i < count; i++)
        if (messages[i].severity == SEVERITY_ERROR)
            write_text(&out, text_format(arena, "%s\n", messages[i].text));
    return bytes_of(&out.bytes);
}

/* What make would take for syntax, and has no escape for, becomes a wildcard. */
static void write_escaped(Writer *out, const char *path) {
    for (const char *at = path; *at; at++) {
        bool is_drive = at == path + 1 && path_is_absolute(path);
        if (*at == '$') write_8(out, '$');
        if (strchr(" #*?[", *at) || (*at == ':' && !is_drive)) write_8(out, '\\');
        write_8(out, *at == '\\' ? '/' : strchr("\n\r\t;=|%", *at) ? '?' : *at);
    }
}

/* Each input gets an empty rule, so that deleting it does not stop the build. */
void depfile_write_rule(Writer *out, const char *target, const TextArray *inputs) {
    write_escaped(out, target);
    write_8(out, ':');
    for (int i = 0; i < inputs->count; i++) {
        write_text(out, " \\\n  ");
        write_escaped(out, inputs->items[i]);
    }
    write_8(out, '\n');
    for (int i = 0; i < inputs->count; i++) {
        write_escaped(out, inputs->items[i]);
        write_text(out, ":\n");
    }
}
