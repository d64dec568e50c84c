#include "tool_log.h"
#include "core/base/system.h"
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

/* Past the Diag, whose messages a run that reuses this one repeats. */
static void print_time(ToolLog *log, const char *label, double seconds) {
    print_message(log, &(Message){SEVERITY_INFO,
                                  .text = text_format(log->diag->arena, "  %s: %.2f s", label, seconds)});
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
