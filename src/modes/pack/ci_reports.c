/* What CI services read: JUnit's XML, and the workflow commands of GitHub Actions. */
#include "mapcore/file.h"
#include "pack.h"
#include <stdio.h>

/* Bytes that are not UTF-8 are read as Latin-1. XML has no way to hold control characters. */
static void write_xml(Writer *out, const char *text) {
    for (const uint8_t *at = (const uint8_t *)text; *at; at++) {
        int length = at[0] == 0xef && at[1] == 0xbf && at[2] >= 0xbe
                         ? 0
                         : text_utf8_length(at); /* nor U+FFFE and U+FFFF */
        if (length) {
            write_bytes(out, (Bytes){at, (size_t)length});
            at += length - 1;
        } else if (*at > '~' || strchr("<>&\"", *at)) {
            write_text(out, text_format(out->arena, "&#%d;", *at));
        } else {
            write_8(out, *at < ' ' && *at != '\n' ? '?' : *at);
        }
    }
}

static void write_attribute(Writer *out, const char *name, const char *value) {
    write_text(out, text_format(out->arena, " %s=\"", name));
    write_xml(out, value);
    write_8(out, '"');
}

static void write_lines(Writer *out, const Diagnostics *messages, bool errors) {
    for (int i = 0; i < messages->count; i++)
        if ((messages->items[i].severity == SEVERITY_ERROR) == errors)
            write_xml(out, text_format(out->arena, "%s\n", messages->items[i].text));
}

static void write_case(Writer *out, const Build *build) {
    const Report *failed = build_failed_report(build);
    Diagnostics messages = build_diagnostics(build);
    write_text(out, "  <testcase classname=\"maps\"");
    write_attribute(out, "name", build->output);
    write_attribute(out, "file", build->source);
    write_text(out, text_format(out->arena, " time=\"%.3f\">\n", build->seconds));
    if (failed) {
        write_text(out, text_format(out->arena, "    <failure message=\"%s ended with %d\">", failed->tool,
                                    (int)failed->failure));
        write_lines(out, &messages, true);
        write_text(out, "</failure>\n");
    }
    write_text(out, "    <system-out>");
    write_lines(out, &messages, false);
    write_text(out, "</system-out>\n  </testcase>\n");
}

void pack_write_junit(const Pack *pack, const char *path) {
    Writer out = {.arena = pack->arena};
    int failures = 0;
    for (int i = 0; i < pack->builds.count; i++) failures += pack->builds.items[i].failure != FAILURE_NONE;
    write_text(&out, text_format(pack->arena,
                                 "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuite name=\"mapcompile\" "
                                 "tests=\"%d\" failures=\"%d\" errors=\"0\" time=\"%.3f\">\n",
                                 pack->builds.count, failures, pack->seconds));
    for (int i = 0; i < pack->builds.count; i++) write_case(&out, &pack->builds.items[i]);
    write_text(&out, "</testsuite>\n");
    file_write(path, bytes_of(&out.bytes), pack->diag);
}

static const char *escaped(Arena *arena, const char *text, const char *special) {
    Writer out = {.arena = arena};
    for (; *text; text++) {
        if (strchr(special, *text))
            write_text(&out, text_format(arena, "%%%02X", *text));
        else
            write_8(&out, *text);
    }
    return writer_text(&out);
}

/* A message about a compiled file, which is not in the repository, goes to the source. */
static void annotate(const Pack *pack, const Message *message, const char *source) {
    Arena *arena = pack->arena;
    if (message->severity < SEVERITY_WARNING) return;
    const char *file = message->source.line || !source ? message->source.file : source;
    fprintf(pack->settings->json ? stderr : stdout, "::%s title=%s%s%s%s::%s\n",
            severity_name(message->severity), message->name, file ? ",file=" : "",
            escaped(arena, file ? file : "", "%\r\n:,"),
            message->source.line ? text_format(arena, ",line=%d", message->source.line) : "",
            escaped(arena, message->body, "%\r\n"));
}

void pack_annotate(const Pack *pack) {
    for (int i = 0; i < pack->diag->messages.count; i++) annotate(pack, &pack->diag->messages.items[i], NULL);
    for (int i = 0; i < pack->builds.count; i++) {
        Diagnostics messages = build_diagnostics(&pack->builds.items[i]);
        for (int j = 0; j < messages.count; j++)
            annotate(pack, &messages.items[j], pack->builds.items[i].source);
    }
}
