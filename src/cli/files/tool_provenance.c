/* A stage refuses input that is not from the present source, and notes in the map's provenance how far it
 * came. */
#include "cli/report.h"
#include "cli/tool_log.h"
#include "cli/tool_steps.h"
#include "core/base/each.h"
#include "core/csg_output/csg_output.h"
#include "core/world/private_folders.h"

static bool save(const Tool *tool, const char *stem, const Provenance *provenance, Diag *diag) {
    const char *path = map_file(tool->arena, stem, PROVENANCE_ENDING);
    Bytes contents = provenance_encode(tool->arena, provenance, path);
    return file_write_together(NULL, &(FileOutput){path, &contents, 1, .is_incidental = true}, 1, diag);
}

static bool has_earlier_compile(Arena *arena, const char *stem) {
    return file_exists(map_file(arena, stem, ".bsp")) || file_exists(map_file(arena, stem, ".hsz")) ||
           file_exists(map_file(arena, map_work_stem(arena, stem), ".hsz"));
}

/* The note stays if the stage fails or is killed. None is needed where there is nothing that a later stage
 * could mistake for its result; and a map that leaks may be lit though mapvis fails on it. */
static bool note_start(const Tool *tool, const char *stem, Provenance provenance, Diag *diag) {
    if (tool->command->stage == STAGE_CSG && has_earlier_compile(tool->arena, stem)) {
        provenance.progress = PROGRESS_IN_MAPCSG;
        provenance.original = NULL;
        return save(tool, stem, &provenance, diag);
    }
    provenance.is_in_mapvis = tool->command->stage == STAGE_VIS && provenance.progress == PROGRESS_BUILT &&
                              file_exists(map_file(tool->arena, stem, ".prt"));
    return !provenance.is_in_mapvis || save(tool, stem, &provenance, diag);
}

static bool refuse_failed(Tool *tool, const char *stage) {
    tool->log->keeps_error_file = false; /* it says what went wrong */
    return diag_error(
        tool->diag, source_file(tool_source_path(tool, ".bsp")), "earlier-failure",
        "%s failed on this map, or was stopped; mend what it reported and run it again, or give "
        "-allowstale to go on with the old map",
        stage);
}

/* The source that the command names, if it names one and not merely the map. */
static const char *named_source(const Tool *tool) {
    const char *named = tool->arguments.names.items[0];
    bool is_bare = text_equals(named, tool->input);
    if (is_bare ? text_equals(tool->input, tool->output) : !is_source_name(named)) return NULL;
    const char *path = tool_find_source(tool->arena, named);
    return file_exists(path) ? path : NULL;
}

/* Without a record, as for another compiler's map, only the times can tell. */
static const char *later_source(const Tool *tool) {
    const char *source = tool_find_source(tool->arena, tool->home), *map = tool_source_path(tool, ".bsp");
    return file_exists(map) && tool_is_saved_later(source, map) ? source : NULL;
}

static bool is_from_present_source(Tool *tool) {
    const Provenance *provenance = &tool->files->provenance;
    const char *named = named_source(tool),
               *changed = provenance_changed_source(tool->arena, tool->pool, provenance);
    if (!provenance->sources.count && tool_changes_bsp(tool)) changed = later_source(tool);
    if (named && provenance->sources.count && !provenance_has_source(tool->arena, provenance, tool->input))
        return diag_error(tool->diag, source_file(named), "stale-bsp",
                          "%s was compiled from %s, not from this; run mapcsg and mapbsp on this source",
                          tool_source_path(tool, ".bsp"), provenance->sources.items[0].path);
    return !changed ||
           diag_error(tool->diag, source_file(changed), "stale-bsp",
                      "this has changed since the map was made of it; start again from mapcsg, or give "
                      "-allowstale to go on with the old map");
}

static bool refuse_unbuilt(Tool *tool, const char *path) {
    return diag_error(
        tool->diag, source_file(path), "stale-bsp",
        "mapcsg has run, but mapbsp has not finished since; run mapbsp, or give -allowstale to go "
        "on with the old map");
}

static bool input_is_current(Tool *tool) {
    Progress progress = tool->files->provenance.progress;
    if (progress == PROGRESS_IN_MAPCSG) return refuse_failed(tool, "mapcsg");
    if (tool_changes_bsp(tool) && progress == PROGRESS_IN_MAPBSP) return refuse_failed(tool, "mapbsp");
    if (tool->command->stage == STAGE_RAD && tool->files->provenance.is_in_mapvis)
        return refuse_failed(tool, "mapvis");
    if (tool_changes_bsp(tool) && progress == PROGRESS_AWAITS_MAPBSP)
        return refuse_unbuilt(tool, tool_source_path(tool, ".bsp"));
    const char *needed = map_file(tool->arena, tool->passed, progress ? FIRST_BSP_ENDING : PROVENANCE_ENDING);
    if (!tool_changes_bsp(tool) && progress < PROGRESS_LEAKS && (!progress || !file_exists(needed)) &&
        file_exists(map_file(tool->arena, tool->passed, ".hsz")))
        return diag_error(tool->diag, source_file(needed), "bad-stage-file",
                          "this file is missing or damaged; run mapcsg on the map, then mapbsp");
    int recorded = file_record_uses(tool->arena).count;
    bool is_current = is_from_present_source(tool);
    file_record_rewind(tool->arena, recorded);
    return is_current;
}

static void warn_of_unread_lights(const Tool *tool) {
    const char *beside_output = map_file(tool->arena, tool->destination, ".rad");
    if (file_exists(beside_output) &&
        !file_is_same(tool->arena, beside_output, map_file(tool->arena, tool->home, ".rad")) &&
        !file_exists(map_file(tool->arena, tool->destination, ".map")))
        diag_warning(
            tool->diag, source_file(beside_output), "misplaced-file",
            "this is not read, as a map's files are sought beside its source; make it %s.rad, or give "
            "it to maprad by a flag",
            tool->home);
}

/* mapcompile runs the stages in turn and stops at a failure, and a save meanwhile is for its next compile. */
bool tool_begin_stage(Tool *tool) {
    const Provenance *provenance = &tool->files->provenance;
    if (tool->command->stage == STAGE_CSG || !text_equals(tool->earlier, tool->output))
        warn_of_unread_lights(tool);
    if (tool->command->stage == STAGE_CSG) return note_start(tool, tool->output, *provenance, tool->diag);
    if (!tool->is_aside && !tool->allows_stale && !input_is_current(tool)) return false;
    if (tool_changes_bsp(tool) && provenance->progress == PROGRESS_LEAKS) {
        tool->log->keeps_error_file = false;
        diag_warning(tool->diag, source_file(tool_source_path(tool, ".bsp")), "earlier-leak",
                     "the map leaks, so its outside is drawn and nothing is hidden; follow the .pts or .lin "
                     "file, and close the gap");
    }
    return tool->is_aside || !tool_works_in_place(tool) ||
           note_start(tool, tool->output, *provenance, tool->diag);
}

/* They take the place of this stage's last ones, and of later stages'. Returns whether there are any of
 * either. */
static bool take_messages(const Tool *tool, const FileUses *uses, Provenance *made) {
    enum { MAX_KEPT = 200 };
    int stage = (int)tool->command->stage, before = made->messages.count;
    while (made->messages.count && made->messages.items[made->messages.count - 1].stage >= stage)
        made->messages.count--;
    int earlier = made->messages.count;
    ARRAY_UNSHARE(tool->arena, &made->messages);
    FOR_EACH (const Message, message, tool->diag->messages)
        if (message->name && !message->is_about_cache && made->messages.count < earlier + MAX_KEPT)
            ARRAY_PUSH(tool->arena, &made->messages,
                       (StageMessage){stage, message_without_folders(tool->arena, *message, uses)});
    return max_int(before, made->messages.count) > earlier;
}

static void end_csg(Tool *tool, const FileUses *uses) {
    Provenance made = tool->files->provenance;
    bool only_entities = files_change(uses, tool_path(tool, ".bsp"));
    provenance_take_sources(tool->arena, tool->pool, &made, uses);
    take_messages(tool, uses, &made);
    made.home = tool->home;
    made.original = NULL;
    if (!only_entities) made.passed = tool->output;
    if (made.progress != PROGRESS_LEAKS) made.progress = PROGRESS_BUILT;
    if (!only_entities) made.progress = PROGRESS_AWAITS_MAPBSP;
    made.is_in_mapvis &= only_entities;
    if (only_entities) made.geometry = provenance_geometry(tool->arena, tool->output);
    save(tool, tool->output, &made, tool->diag);
}

/* A leak leaves a playable .bsp, which may still be lit. The first .bsp goes last of all: without it, mapbsp
 * would take the entities from whatever .bsp is there. */
static void end_bsp(Tool *tool, const FileUses *uses) {
    Provenance made = tool->files->provenance;
    Failure failure = tool->diag->failure;
    bool has_map = files_change(uses, tool_path(tool, ".bsp")), was_built = made.progress >= PROGRESS_LEAKS;
    bool is_built = has_map && (!failure || failure == FAILURE_LEAK || was_built);
    if (made.progress > PROGRESS_IN_MAPCSG && (is_built || (failure && !was_built))) {
        made.progress = !is_built                 ? PROGRESS_IN_MAPBSP
                        : failure == FAILURE_LEAK ? PROGRESS_LEAKS
                                                  : PROGRESS_BUILT;
        made.is_in_mapvis = false;
        take_messages(tool, uses, &made);
        if (has_map) made.geometry = provenance_geometry(tool->arena, tool->output);
        if (!save(tool, tool->output, &made, tool->diag)) return;
    }
    if (is_built) file_remove(tool_path(tool, FIRST_BSP_ENDING), tool->diag);
}

static void end_later_stage(Tool *tool, const FileUses *uses) {
    Provenance made = provenance_of(tool->arena, tool->output);
    bool ends_vis = made.is_in_mapvis && tool->command->stage == STAGE_VIS;
    made.is_in_mapvis &= !ends_vis;
    if (!made.progress || !(take_messages(tool, uses, &made) || ends_vis)) return;
    save(tool, tool->output, &made, tool->diag);
}

void tool_end_stage(Tool *tool) {
    FileUses uses = file_record_uses(tool->arena);
    if (tool->command->stage == STAGE_CSG && !tool->diag->failure) end_csg(tool, &uses);
    if (tool->command->stage == STAGE_BSP) end_bsp(tool, &uses);
    if (tool->command->stage > STAGE_BSP && !tool->diag->failure) end_later_stage(tool, &uses);
}

/* The value of a mistyped flag looks like a name too, so without an output name each of them is a suspect. */
void tool_note_false_start(Tool *tool) {
    Arena *arena = tool->arena;
    const TextArray *names = &tool->arguments.names;
    const char *folder = options_value(&tool->arguments, "o");
    Diag *silent = diag_create(arena);
    if (tool->command->stage != STAGE_CSG && tool->command->stage != STAGE_VIS) return;
    bool names_output = false;
    for (int i = 1; i < names->count; i++) names_output |= text_ends_nocase(names->items[i], ".bsp");
    if (names_output && text_ends_nocase(names->items[0], ".bsp")) return; /* the second may be another map */
    for (int i = names_output; i < names->count; i++) {
        const char *stem = tool_bare_name(arena, names->items[i]);
        if (folder) stem = path_join(arena, folder, path_name(stem));
        if ((names_output && !text_ends_nocase(names->items[i], ".bsp")) || !has_earlier_compile(arena, stem))
            continue;
        MapLock lock = map_lock_take(arena, stem, false, silent);
        note_start(tool, stem, provenance_of(arena, stem), silent);
        map_lock_release(&lock);
    }
}

bool tool_has_passed_files(const Tool *tool) {
    return tool->files->provenance.sources.count && tool->files->provenance.passed;
}

bool tool_read_bsp(Tool *tool, const char *path, Bsp *bsp) {
    const char *waiting = map_file(tool->arena, tool_bare_name(tool->arena, path), FIRST_BSP_ENDING);
    if (!tool->allows_stale && file_is_there(tool->arena, waiting)) return refuse_unbuilt(tool, path);
    return bsp_read_shared(tool->arena, tool->pool, path, bsp, tool->diag);
}
