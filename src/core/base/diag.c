/* Collecting messages. A message is its parts; its line of text is made of them here, and is never parsed. */
#include "mapcore/diag.h"

Diag *diag_create(Arena *arena) {
    Arena *own = arena_create_child(arena);
    Diag *diag = ARENA_NEW(own, Diag, 1);
    diag->arena = own;
    return diag;
}

const char *severity_name(Severity severity) {
    static const char *const names[] = {"detail", "info", "note", "warning", "error"};
    return names[severity];
}

static const char *line_of(Arena *arena, const Message *message) {
    const Source *source = &message->source;
    Writer out = {.arena = arena};
    if (source->file) write_text(&out, source->file);
    if (source->file) write_text(&out, source->line ? text_format(arena, ":%d: ", source->line) : ": ");
    write_text(&out, text_format(arena, "%s: ", severity_name(message->severity)));
    if (source->entity_plus_one) {
        write_text(&out, text_format(arena, "entity %d", source->entity_plus_one - 1));
        if (source->brush_plus_one)
            write_text(&out, text_format(arena, ", brush %d", source->brush_plus_one - 1));
        write_text(&out, ": ");
    }
    write_text(&out, text_format(arena, "%s [%s]", message->body, message->name));
    return writer_text(&out);
}

Message message_compose(Arena *arena, Message parts) {
    char *body = text_copy(arena, parts.body, strlen(parts.body));
    /* Messages quote the user's files, which must not be able to steer a terminal. */
    for (char *at = body; *at; at++)
        if ((unsigned char)*at < ' ' && *at != '\n' && *at != '\t') *at = '?';
    parts.body = body;
    Source *source = &parts.source;
    if (source->file) source->file = text_copy(arena, source->file, strlen(source->file));
    if (!source->file) source->line = 0;
    if (!source->entity_plus_one) source->brush_plus_one = 0;
    parts.text = parts.name ? line_of(arena, &parts) : body;
    return parts;
}

void diag_add(Diag *diag, Message parts) {
    const Message message = message_compose(diag->arena, parts);
    diag->warning_count += message.severity == SEVERITY_WARNING;
    if (message.severity == SEVERITY_ERROR && !diag->error_count++) diag->failure = message.failure;
    ARRAY_PUSH(diag->arena, &diag->messages, message);
    if (diag->sink) diag->sink(diag->owner, &message);
}

Diag *diag_at(Diag *diag, Vec3 place) {
    diag->has_place = true;
    diag->place = place;
    return diag;
}

PRINTF_LIKE(4, 0)
static void report(Diag *diag, Message message, Source source, const char *format, va_list arguments) {
    message.source = source;
    message.has_place = diag->has_place;
    if (diag->has_place) message.place = diag->place;
    diag->has_place = false;
    message.body = text_vformat(diag->arena, format, arguments);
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
