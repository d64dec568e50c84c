/* A run's report: the bytes in which a stage hands it to mapcompile, and the lists of files in it. */
#include "report.h"
#include "core/cache/cache.h"
#include "mapcore/file.h"

Report report_make(Arena *arena, const char *tool, const Diag *diag, Failure failure, double seconds) {
    Report report = {tool, failure, seconds, .files = file_record_uses(arena)};
    for (int i = 0; i < diag->messages.count; i++)
        if (diag->messages.items[i].name) ARRAY_PUSH(arena, &report.diagnostics, diag->messages.items[i]);
    return report;
}

static int read_below(Reader *in, int limit) {
    int value = read_u8(in);
    in->overrun |= value >= limit;
    return in->overrun ? 0 : value;
}

void report_write(Writer *out, const Report *report) {
    write_sized_text(out, report->tool);
    write_8(out, report->failure);
    write_f64(out, report->seconds);
    write_32(out, report->diagnostics.count);
    for (int i = 0; i < report->diagnostics.count; i++) {
        const Message *message = &report->diagnostics.items[i];
        write_8(out, message->severity - SEVERITY_NOTE);
        write_sized_text(out, message->name);
        write_sized_text(out, message->text);
    }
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
        Message message = {(Severity)(SEVERITY_NOTE + read_below(in, SEVERITY_ERROR - SEVERITY_NOTE + 1)),
                           report.failure};
        message.name = read_sized_text(in);
        message.text = read_sized_text(in);
        ARRAY_PUSH(arena, &report.diagnostics, message);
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

/* Passes over `before`, a number and one of the characters `after`; -1 if that is not what follows. */
static int take_number(const char **at, const char *before, const char *after) {
    double number;
    const char *end = text_starts(*at, before) ? text_scan_number(*at + strlen(before), &number) : NULL;
    if (!end || !*end || !strchr(after, *end) || end[1] != ' ') return -1;
    *at = end + 2;
    return (int)clamp_to(number, 0, 1e9);
}

MessageParts message_parts(Arena *arena, const Message *message) {
    static const char *const labels[] = {"detail", "info", "note", "warning", "error"};
    MessageParts parts = {.severity = labels[message->severity], .body = message->text};
    const char *label = text_format(arena, ": %s: ", parts.severity), *found = strstr(message->text, label);
    if (text_starts(message->text, label + 2)) {
        parts.body += strlen(label + 2);
    } else if (found) {
        char *file = text_copy(arena, message->text, (size_t)(found - message->text)),
             *colon = strrchr(file, ':');
        double line;
        if (colon && text_is_number(colon + 1, &line)) {
            parts.source.line = (int)clamp_to(line, 0, 1e9);
            *colon = 0;
        }
        parts.source.file = file;
        parts.body = found + strlen(label);
    }
    parts.source.entity_plus_one = take_number(&parts.body, "entity ", ",:") + 1;
    parts.source.brush_plus_one = take_number(&parts.body, "brush ", ":") + 1;
    const char *name = text_format(arena, " [%s]", message->name);
    if (text_ends_nocase(parts.body, name))
        parts.body = text_copy(arena, parts.body, strlen(parts.body) - strlen(name));
    return parts;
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
