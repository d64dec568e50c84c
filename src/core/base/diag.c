#include "mapcore/diag.h"

Diag *diag_create(Arena *arena) {
    Arena *own = arena_create_child(arena);
    Diag *diag = ARENA_NEW(own, Diag, 1);
    diag->arena = own;
    return diag;
}

void diag_add(Diag *diag, Message message) {
    diag->warning_count += message.severity == SEVERITY_WARNING;
    if (message.severity == SEVERITY_ERROR && !diag->error_count++) diag->failure = message.failure;
    ARRAY_PUSH(diag->arena, &diag->messages, message);
    if (diag->sink) diag->sink(diag->owner, &message);
}

static const char *decorate(Arena *arena, Message message, Source source) {
    static const char *const labels[] = {
        [SEVERITY_NOTE] = "note: ", [SEVERITY_WARNING] = "warning: ", [SEVERITY_ERROR] = "error: "};
    Writer out = {.arena = arena};
    if (source.file && source.line) write_text(&out, text_format(arena, "%s:%d: ", source.file, source.line));
    if (source.file && !source.line) write_text(&out, text_format(arena, "%s: ", source.file));
    write_text(&out, labels[message.severity]);
    if (source.entity_plus_one) {
        write_text(&out, text_format(arena, "entity %d", source.entity_plus_one - 1));
        if (source.brush_plus_one)
            write_text(&out, text_format(arena, ", brush %d", source.brush_plus_one - 1));
        write_text(&out, ": ");
    }
    write_text(&out, text_format(arena, "%s [%s]", message.text, message.name));
    return writer_text(&out);
}

PRINTF_LIKE(4, 0)
static void report(Diag *diag, Message message, Source source, const char *format, va_list arguments) {
    char *text = text_vformat(diag->arena, format, arguments);
    /* Messages quote the user's files, which must not be able to steer a terminal. */
    for (char *at = text; *at; at++)
        if ((unsigned char)*at < ' ' && *at != '\n' && *at != '\t') *at = '?';
    message.text = text;
    if (message.name) message.text = decorate(diag->arena, message, source);
    diag_add(diag, message);
}

#define REPORT(source, ...)                                                                                  \
    do {                                                                                                     \
        va_list arguments;                                                                                   \
        va_start(arguments, format);                                                                         \
        report(diag, (Message){__VA_ARGS__}, source, format, arguments);                                     \
        va_end(arguments);                                                                                   \
    } while (0)

void diag_detail(Diag *diag, const char *format, ...) { REPORT(NO_SOURCE, .severity = SEVERITY_DETAIL); }

void diag_info(Diag *diag, const char *format, ...) { REPORT(NO_SOURCE, .severity = SEVERITY_INFO); }

void diag_note(Diag *diag, Source source, const char *name, const char *format, ...) {
    REPORT(source, .severity = SEVERITY_NOTE, .name = name);
}

void diag_warning(Diag *diag, Source source, const char *name, const char *format, ...) {
    REPORT(source, .severity = SEVERITY_WARNING, .name = name);
}

void diag_report_failure(Diag *diag, Failure failure, Source source, const char *name, const char *format,
                         ...) {
    REPORT(source, .severity = SEVERITY_ERROR, .failure = failure, .name = name);
}

const Message *diag_find(const Diag *diag, const char *name) {
    for (int i = 0; i < diag->messages.count; i++) {
        const Message *message = &diag->messages.items[i];
        if (message->name && text_equals(message->name, name)) return message;
    }
    return NULL;
}
