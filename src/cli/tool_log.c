/* Showing messages and progress. The log has every message; the console has ten of each kind, and a bar with
 * an estimate of the time that is left. */
#include "tool_log.h"
#include "core/base/system/system.h"
#include <errno.h>
#include <math.h>

enum { REPEATS_SHOWN = 10, BAR_WIDTH = 20 };

PRINTF_LIKE(2, 3) static void show(const ToolLog *log, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    system_show(log->console, text_vformat(log->diag->arena, format, arguments));
    va_end(arguments);
}

static void clear_bar(ToolLog *log) {
    if (log->bar_visible) show(log, "\r%79s\r", "");
    log->bar_visible = false;
}

static int tally(ToolLog *log, const char *name) {
    for (int i = 0; i < log->tallies.count; i++)
        if (text_equals(log->tallies.items[i].name, name)) return ++log->tallies.items[i].count;
    ARRAY_PUSH(log->diag->arena, &log->tallies, (MessageTally){name, 1});
    return 1;
}

static const char *text_as_shown(const ToolLog *log, const char *text) {
    const char *shown = "";
    for (const char *at; (at = strstr(text, log->hidden_stem)); text = at + strlen(log->hidden_stem))
        shown = text_format(log->diag->arena, "%s%.*s%s", shown, (int)(at - text), text, log->shown_stem);
    return *shown ? text_format(log->diag->arena, "%s%s", shown, text) : text;
}

Message tool_log_as_shown(const ToolLog *log, Message message) {
    if (!log->hidden_stem) return message;
    if (message.source.file) message.source.file = text_as_shown(log, message.source.file);
    message.body = text_as_shown(log, message.body);
    return message_compose(log->diag->arena, message);
}

/* Everything goes to standard output, as editors' log windows expect, and at once. */
static void print_message(void *owner, const Message *message) {
    ToolLog *log = owner;
    bool verbose = log->min_shown == SEVERITY_DETAIL;
    const char *text = tool_log_as_shown(log, *message).text;
    if (log->file && (verbose || message->severity > SEVERITY_DETAIL) &&
        (fprintf(log->file, "%s\n", text) < 0 || fflush(log->file) != 0))
        log->error = errno;
    if (message->severity < log->min_shown) return;
    if (message->severity >= SEVERITY_WARNING && !verbose && tally(log, message->name) > REPEATS_SHOWN)
        return;
    clear_bar(log);
    show(log, "%s\n", text);
}

/* Past the Diag, whose messages a run that reuses this one repeats. */
static void print_time(ToolLog *log, const char *label, double seconds) {
    const char *line = text_format(log->diag->arena, "  %s: %.2f s", label, seconds);
    print_message(log, &(Message){SEVERITY_INFO, .body = line, .text = line});
}

/* By the pace of late, as the longest tasks come first, and those of a resumed run take no time. */
static const char *time_left(ToolLog *log, double now, int done, int total) {
    if (now - log->marks[1].at >= (now - log->phase_started_at) / 8) {
        log->marks[0] = log->marks[1];
        log->marks[1] = (ProgressMark){now, done};
    }
    if (now - log->phase_started_at < 0.5 || done <= log->marks[0].done) return "";
    double spent = now - log->phase_started_at, pace = (now - log->marks[0].at) / (done - log->marks[0].done);
    double power =
        fmax(pace * done / spent, 0.3); /* below 1, the tasks are getting shorter, and will go on so */
    double seconds = ceil(power < 1 ? spent * (pow((double)total / done, power) - 1) : (total - done) * pace);
    return seconds < 100 ? text_format(log->diag->arena, ", about %.0f s left", seconds)
                         : text_format(log->diag->arena, ", about %.0f min left", seconds / 60);
}

static void print_progress(void *owner, const char *label, int done, int total) {
    ToolLog *log = owner;
    double now = system_seconds();
    if (!done) log->phase_started_at = log->progress_shown_at = now;
    if (!done) log->marks[0] = log->marks[1] = (ProgressMark){now, 0};
    if (done == total) print_time(log, label, now - log->phase_started_at);
    if (done == total || !log->show_progress || now - log->progress_shown_at < (log->terminal ? 0.1 : 2.0))
        return;
    log->progress_shown_at = now;
    double share = (double)done / total;
    const char *left = time_left(log, now, done, total);
    if (log->terminal) {
        show(log, "\r  %.26s [%-*.*s] %3.0f%%%-22s", label, BAR_WIDTH, (int)(share * BAR_WIDTH),
             "####################", 100 * share, left);
        log->bar_visible = true;
    } else {
        show(log, "  %s: %.0f%%%s\n", label, 100 * share, left);
    }
}

ToolLog *tool_log_create(Diag *diag) {
    ToolLog *log = ARENA_NEW(diag->arena, ToolLog, 1);
    *log = (ToolLog){.diag = diag,
                     .console = stdout,
                     .min_shown = SEVERITY_INFO,
                     .terminal = system_is_terminal(stdout),
                     .started_at = system_seconds()};
    diag->sink = print_message;
    diag->progress = print_progress;
    diag->owner = log;
    return log;
}

void tool_log_use_stderr(ToolLog *log) {
    log->console = stderr;
    log->terminal = system_is_terminal(stderr);
}

void tool_log_summarise(ToolLog *log) {
    clear_bar(log);
    for (int i = 0; i < log->tallies.count; i++) {
        MessageTally repeats = log->tallies.items[i];
        if (repeats.count > REPEATS_SHOWN)
            show(log, "%d more of [%s]; %s\n", repeats.count - REPEATS_SHOWN, repeats.name,
                 log->file ? "the log has them all" : "-verbose shows them");
    }
}

void tool_log_open(ToolLog *log, const char *path, bool appends) {
    log->path = path;
    log->file = system_open(path, appends ? "a" : "w");
    if (!log->file) log->error = errno;
}

void tool_log_close(ToolLog *log) {
    if (log->file && fclose(log->file) != 0) log->error = errno;
    log->file = NULL;
    tool_log_check_writes(log);
}

void tool_log_check_writes(ToolLog *log) {
    if (fflush(stdout) != 0 || ferror(stdout)) {
        clearerr(stdout);
        tool_log_use_stderr(log);
        diag_fail(
            log->diag, FAILURE_SYSTEM, NO_SOURCE, "unwritable-file",
            "standard output could not be written in full; check that it has room, and is read to its end");
    }
    const char *path = log->error ? log->path : NULL;
    if (!path) return;
    log->path = NULL;
    diag_fail(log->diag, FAILURE_SYSTEM, source_file(path), "unwritable-file",
              "cannot write the log (%s); check that its folder is writable and has room, or give -nolog",
              strerror(log->error));
}
