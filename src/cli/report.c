/* A run's report in each of its forms: the bytes in which a stage hands it to mapcompile, JSON, the .err
 * file, and a rule for make. */
#include "report.h"
#include "core/base/sha256.h"
#include "core/base/version.h"
#include "core/cache/cache.h"
#include "mapcore/file.h"
#include <stdio.h>

Report report_make(Arena *arena, const char *tool, const Diag *diag, Failure failure, double seconds) {
    Report report = {tool, failure, seconds, .files = file_record_uses(arena)};
    for (int i = 0; i < diag->messages.count; i++)
        if (diag->messages.items[i].name) ARRAY_PUSH(arena, &report.diagnostics, diag->messages.items[i]);
    return report;
}

void report_write(Writer *out, const Report *report) {
    write_sized_text(out, report->tool);
    write_8(out, report->failure);
    write_f64(out, report->seconds);
    write_32(out, report->diagnostics.count);
    for (int i = 0; i < report->diagnostics.count; i++) write_message(out, &report->diagnostics.items[i]);
    write_32(out, report->files.count);
    for (int i = 0; i < report->files.count; i++) {
        const FileUse *use = &report->files.items[i];
        write_8(out, use->kind);
        write_sized_text(out, use->path);
        write_sized_text(out, use->detail);
        write_unsigned(out, use->stamp, 8);
    }
}

Report report_read(Arena *arena, Reader *in) {
    Report report = {.tool = read_sized_text(in)};
    report.failure = (Failure)read_below(in, FAILURE_SYSTEM + 1);
    report.seconds = read_f64(in);
    for (uint32_t count = read_u32(in); count && !in->overrun; count--) {
        Message message = read_message(arena, in);
        in->overrun |= !message.name;
        if (message.name) ARRAY_PUSH(arena, &report.diagnostics, message);
    }
    for (uint32_t count = read_u32(in); count && !in->overrun; count--) {
        FileUse use = {(FileUseKind)read_below(in, FILE_USE_KINDS)};
        use.path = read_sized_text(in);
        use.detail = read_sized_text(in);
        use.stamp = read_unsigned(in, 8);
        ARRAY_PUSH(arena, &report.files, use);
    }
    return report;
}

bool files_change(const FileUses *uses, const char *path) {
    for (int i = 0; i < uses->count; i++)
        if ((uses->items[i].kind == FILE_WRITTEN || uses->items[i].kind == FILE_REMOVED) &&
            text_equals(uses->items[i].path, path))
            return true;
    return false;
}

static TextArray paths_of_kind(Arena *arena, const FileUses *uses, FileUseKind kind) {
    TextArray all = {0}, chosen = {0};
    for (int i = 0; i < uses->count; i++)
        if (uses->items[i].kind == kind) ARRAY_PUSH(arena, &all, uses->items[i].path);
    texts_sort(arena, &all);
    for (int i = 0; i < all.count; i++)
        if ((!i || !text_equals(all.items[i], all.items[i - 1])) && file_exists(all.items[i]) &&
            (kind == FILE_WRITTEN || !files_change(uses, all.items[i])))
            ARRAY_PUSH(arena, &chosen, all.items[i]);
    return chosen;
}

TextArray files_read(Arena *arena, const FileUses *uses) { return paths_of_kind(arena, uses, FILE_READ); }
TextArray files_written(Arena *arena, const FileUses *uses) {
    return paths_of_kind(arena, uses, FILE_WRITTEN);
}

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
        const Message *message = &report->diagnostics.items[i];
        const Source *source = &message->source;
        json_object(json, NULL);
        json_text(json, "severity", severity_name(message->severity));
        json_text(json, "name", message->name);
        if (source->file) json_text(json, "file", source->file);
        if (source->line) json_int(json, "line", source->line);
        if (source->entity_plus_one) json_int(json, "entity", source->entity_plus_one - 1);
        if (source->brush_plus_one) json_int(json, "brush", source->brush_plus_one - 1);
        if (message->has_place) json_vector(json, "place", message->place, 2);
        json_text(json, "message", message->body);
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
