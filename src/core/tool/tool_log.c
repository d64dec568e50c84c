#include "tool_log.h"
#include "core/base/system.h"

enum { REPEATS_SHOWN = 10, BAR_WIDTH = 30 };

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

/* Everything goes to standard output, as editors' log windows expect, and at once. */
static void print_message(void *owner, const Message *message) {
    ToolLog *log = owner;
    bool verbose = log->least_shown == SEVERITY_DETAIL;
    if (log->file && (verbose || message->severity > SEVERITY_DETAIL)) {
        fprintf(log->file, "%s\n", message->text);
        fflush(log->file);
    }
    if (message->severity < log->least_shown) return;
    if (message->severity >= SEVERITY_WARNING && !verbose && tally(log, message->name) > REPEATS_SHOWN)
        return;
    clear_bar(log);
    show(log, "%s\n", message->text);
}

static void print_progress(void *owner, const char *label, int done, int total) {
    ToolLog *log = owner;
    double now = system_seconds();
    if (!done) log->phase_started_at = log->progress_shown_at = now;
    if (done == total) diag_info(log->diag, "  %s: %.2f s", label, now - log->phase_started_at);
    if (done == total || !log->show_progress || now - log->progress_shown_at < (log->terminal ? 0.1 : 2.0))
        return;
    log->progress_shown_at = now;
    double share = (double)done / total;
    if (log->terminal) {
        show(log, "\r  %.36s [%-*.*s] %3.0f%%", label, BAR_WIDTH, (int)(share * BAR_WIDTH),
             "##############################", 100 * share);
        log->bar_visible = true;
    } else {
        show(log, "  %s: %.0f%%\n", label, 100 * share);
    }
}

ToolLog *tool_log_create(Diag *diag) {
    ToolLog *log = ARENA_NEW(diag->arena, ToolLog, 1);
    *log = (ToolLog){.diag = diag,
                     .console = stdout,
                     .least_shown = SEVERITY_INFO,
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
