/* NAME.err, by which a failure stops the stages that follow. */
#include "mapcore/file.h"
#include "tool_log.h"
#include "tool_steps.h"

/* NAME.err starts with the name of the stage that failed. That stage, or an earlier one, may run again.
 * A leak leaves a playable .bsp, which may still be lit. */
bool tool_earlier_stages_passed(Tool *tool) {
    static const char *const blocking_stages[] = {"mapcsg", "mapbsp"};
    const char *path = tool_path(tool, ".err");
    if (!file_exists(path)) return true;
    const char *text = file_read_text(tool->arena, path, diag_create(tool->arena));
    for (size_t i = 0;
         text && i < COUNT_OF(blocking_stages) && !text_equals(blocking_stages[i], tool->command->name);
         i++) {
        if (!text_starts(text, blocking_stages[i])) continue;
        tool->log->keeps_files = false;
        if (strstr(text, "[leak]")) {
            diag_warning(tool->diag, source_file(path), "earlier-leak",
                         "the map leaks, so its outside is drawn and nothing is hidden; follow the .pts or "
                         ".lin file, and close the gap");
            return true;
        }
        return diag_error(
            tool->diag, source_file(path), "earlier-failure",
            "%s failed on this map; mend what this file lists and run it again, or delete the file",
            blocking_stages[i]);
    }
    return true;
}

void tool_update_error_file(Tool *tool, Failure failure) {
    const char *path = tool_path(tool, ".err");
    Diag *silent = diag_create(tool->arena); /* the run's own error matters more than one about this file */
    if (failure == FAILURE_NONE) {
        file_remove(path, silent);
        return;
    }
    Writer out = {.arena = tool->arena};
    write_text(&out, text_format(tool->arena, "%s failed:\n", tool->command->name));
    for (int i = 0; i < tool->diag->messages.count; i++) {
        const Message *message = &tool->diag->messages.items[i];
        if (message->severity == SEVERITY_ERROR)
            write_text(&out, text_format(tool->arena, "%s\n", message->text));
    }
    file_write(path, bytes_of(&out.bytes), silent);
}
