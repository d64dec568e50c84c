#include "compile.h"
#include "core/base/system.h"
#include "core/tool/tool_log.h"
#include "mapcore/file.h"
#include "mapcore/tool.h"
#include "pack.h"
#include <stdlib.h>

#define SUMMARY "runs the four stages on a map, or on a pack of maps"
#define USAGE "mapcompile [flags] NAME[.map|.jmf|.rmf|.vmf] [OUTPUT.bsp] | {MAP|FOLDER|LIST.txt}..."
#define POLL_SECONDS 0.2

static void out_of_memory(void *owner, size_t wanted_bytes) {
    (void)owner;
    printf("error: mapcompile ran out of memory, asking for %zu more bytes; close other programs "
           "[out-of-memory]\n",
           wanted_bytes);
    exit(FAILURE_SYSTEM);
}

static bool print_information(Arena *arena, const Settings *settings) {
    Writer out = {.arena = arena};
    if (settings->help) {
        write_text(&out, "mapcompile: " SUMMARY "\nusage: " USAGE "\n");
        options_write_help(&out, compile_options);
    } else if (settings->reference) {
        write_text(&out, "\n## mapcompile\n\n`" USAGE "`: " SUMMARY ".\n");
        options_write_markdown(&out, compile_options);
    } else if (settings->version) {
        write_text(&out, "mapcompile (maptools) " MAPTOOLS_VERSION "\n");
    }
    fputs(writer_text(&out), stdout);
    return out.bytes.count;
}

static bool can_start(const Pack *pack) {
    for (StageId stage = 0; stage < STAGE_COUNT; stage++)
        if (!file_exists(pack_tool(pack, pack->arena, stage)))
            return diag_fail(pack->diag, FAILURE_SYSTEM, NO_SOURCE, "missing-tool",
                             "%s is not in %s; keep mapcompile in one folder with the four tools",
                             stage_tools[stage], pack->tools_folder);
    const Settings *settings = pack->settings;
    return (!settings->junit_path || tool_may_write(settings->junit_path, pack->diag)) &&
           (!settings->depfile || tool_may_write(settings->depfile, pack->diag));
}

static Diag *create_console(Arena *arena, const Settings *settings) {
    Diag *diag = diag_create(arena);
    ToolLog *log = tool_log_create(diag);
    if (settings->json) tool_log_use_stderr(log);
    if (settings->quiet) log->least_shown = SEVERITY_NOTE;
    return diag;
}

static bool is_unchanged(const Pack *pack, const FileUses *own_state) {
    Arena *scratch = arena_create_child(pack->arena);
    bool same = state_update(scratch, own_state);
    for (int i = 0; i < pack->builds.count; i++) same &= state_update(scratch, &pack->builds.items[i].state);
    arena_destroy(scratch);
    return same;
}

/* Editors write a file in several steps, so it must rest before it is read. */
static void wait_for_save(const Pack *pack, const FileUses *own_state) {
    diag_info(pack->diag, "watching for a save; Ctrl-C ends");
    fflush(NULL);
    while (is_unchanged(pack, own_state)) system_sleep(POLL_SECONDS);
    do system_sleep(POLL_SECONDS);
    while (!is_unchanged(pack, own_state));
}

static Failure compile_once(Pack pack, bool is_first, bool *goes_on) {
    pack.arena = arena_create_child(pack.arena);
    file_record_start(pack.arena);
    pack.diag = create_console(pack.arena, pack.settings);
    bool is_sound = can_start(&pack) && pack_find_maps(&pack);
    FileUses uses = file_record_uses(pack.arena), own_state = state_of_inputs(pack.arena, &uses);
    if (!is_sound) pack.builds.count = 0;
    pack_run(&pack);
    pack_report(&pack);
    Failure failure = pack_failure(&pack);
    *goes_on = pack.settings->watch && (is_sound || !is_first);
    if (*goes_on) wait_for_save(&pack, &own_state);
    arena_destroy(pack.arena);
    return failure;
}

int compile_main(int argc, char **argv) {
    enum { OWN_ARGUMENTS = 3 };
    Arena *arena = arena_create(out_of_memory, NULL);
    system_widen_arguments(arena, &argc, &argv);
    system_ignore_write_signals();
    Arguments arguments;
    Settings settings = {0};
    Diag *diag = create_console(arena, &settings);
    bool goes_on = settings_split(arena, compile_options, argc - OWN_ARGUMENTS, argv + OWN_ARGUMENTS,
                                  &arguments, diag) &&
                   settings_apply(arena, compile_options, &arguments, &settings, diag) &&
                   !print_information(arena, &settings);
    Failure failure = diag->failure;
    for (bool is_first = true; goes_on; is_first = false)
        failure = compile_once((Pack){arena, diag, argv[2], &arguments, &settings}, is_first, &goes_on);
    if (settings.pause && system_is_terminal(stdin) && system_is_terminal(stdout)) {
        system_show(stdout, "Press Enter to close.\n");
        getchar();
    }
    arena_destroy(arena);
    return (int)failure;
}
