/* A stage's hold on its map: the lock, where the input lies, whether it is from the present source, and
 * writing the result with all that belongs beside it. */
#include "cli/report.h"
#include "cli/tool_log.h"
#include "cli/tool_steps.h"
#include "core/csg_output/csg_output.h"
#include "plan.h"

static bool changes_bsp(const Tool *tool) {
    return tool->command->stage != STAGE_CSG && (tool->in_mode || tool->command->stage != STAGE_BSP);
}

static bool is_same_map(Arena *arena, const char *stem, const char *other) {
    return file_is_same(arena, map_file(arena, stem, ".bsp"), map_file(arena, other, ".bsp"));
}

/* A script with -o may go on calling the map NAME.bsp, though its earlier stages left that in the other
 * folder, and a file of an older compile has the name itself. */
static bool continues_in_output(const Tool *tool) {
    Arena *arena = tool->arena;
    const char *named = tool->arguments.names.items[0];
    if (!file_exists(named)) return true;
    if (tool->in_mode || tool->arguments.names.count > 1) return false;
    Provenance there = provenance_of(arena, tool->output), here = provenance_of(arena, tool->input);
    if (there.original)
        return is_same_map(arena, there.original, tool->input) && there.original_stamp == file_stamp(named);
    if (there.progress && !there.sources.count) return true; /* its first mapcsg has failed */
    bool is_same_source = provenance_has_source(arena, &there, tool->input) ||
                          (there.home && here.home && is_same_map(arena, there.home, here.home));
    bool only_here_is_current = here.progress >= PROGRESS_LEAKS && there.progress >= PROGRESS_LEAKS &&
                                provenance_changed_source(arena, &there) &&
                                !provenance_changed_source(arena, &here);
    return is_same_source && !only_here_is_current;
}

/* Two are taken in the order of their places, so that two runs never wait for each other. */
static void take_locks(Tool *tool, const char *input) {
    Arena *arena = tool->arena;
    const char *stems[2] = {tool->destination, input};
    int order = input ? strcmp(file_place(arena, map_file(arena, stems[0], ".cache")),
                               file_place(arena, map_file(arena, stems[1], ".cache")))
                      : 0;
    for (int i = 0; i < (order ? 2 : 1); i++)
        tool->files->locks[i] = map_lock_take(arena, stems[i ^ (order > 0)], tool->is_aside, tool->diag);
}

static void find_stage_files(Tool *tool) {
    Arena *arena = tool->arena;
    Provenance *provenance = &tool->files->provenance;
    const char *work = map_work_stem(arena, tool->output);
    *provenance = provenance_read(arena, tool_path(tool, PROVENANCE_ENDING));
    if (provenance->progress == PROGRESS_IN_MAPCSG || file_exists(tool_path(tool, ".hsz")) ||
        !file_exists(map_file(arena, work, ".hsz")))
        return;
    tool->passed = work;
    *provenance = provenance_read(arena, map_file(arena, work, PROVENANCE_ENDING));
}

bool tool_open_files(Tool *tool, const CommonOptions *common) {
    Arena *arena = tool->arena;
    const Command *command = tool->command;
    const TextArray *names = &tool->arguments.names;
    bool has_folder = common->out_folder && *common->out_folder;
    bool names_bsp = changes_bsp(tool) && !tool->is_aside && text_ends_nocase(names->items[0], ".bsp");
    bool writes_map = !tool->in_mode || options_position(&tool->arguments, "import");
    if (has_folder && !folder_provide_all(common->out_folder, tool->diag)) return false;
    tool->files = ARENA_NEW(arena, ToolFiles, 1);
    tool->files->installed = map_install_stem(arena, tool->output, common->install_folder);
    if (writes_map) take_locks(tool, names_bsp && file_exists(names->items[0]) ? tool->input : NULL);

    int recorded = file_record_uses(arena).count; /* what follows decides no byte of the result */
    Plan plan = {arena, tool->diag};
    if (writes_map && names->count > 1 && !tool->is_aside)
        plan_second_name(&plan, names->items[0], tool->output, !changes_bsp(tool));
    if (names_bsp && !(has_folder && continues_in_output(tool))) tool->earlier = tool->input;
    if (command->stage == STAGE_CSG) tool->earlier = tool->destination;
    file_record_rewind(arena, recorded);

    Provenance *provenance = &tool->files->provenance;
    if (command->stage == STAGE_BSP && !tool->in_mode)
        find_stage_files(tool);
    else
        *provenance = provenance_of(arena, tool->earlier);
    if (changes_bsp(tool)) tool->passed = provenance->passed ? provenance->passed : tool->earlier;
    /* The name as it was given reads better in messages, where it is the same. */
    if (command->stage != STAGE_CSG && !tool->is_aside && provenance->home &&
        folder_exists(path_folder(arena, provenance->home)) &&
        !is_same_map(arena, provenance->home, tool->home))
        tool->home = provenance->home;
    return plan_is_sound(&plan);
}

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
    if (is_bare ? text_equals(tool->input, tool->output) : !tool_is_source_name(named)) return NULL;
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
    const char *named = named_source(tool), *changed = provenance_changed_source(tool->arena, provenance);
    if (!provenance->sources.count && changes_bsp(tool)) changed = later_source(tool);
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
    if (changes_bsp(tool) && progress == PROGRESS_IN_MAPBSP) return refuse_failed(tool, "mapbsp");
    if (tool->command->stage == STAGE_RAD && tool->files->provenance.is_in_mapvis)
        return refuse_failed(tool, "mapvis");
    if (changes_bsp(tool) && progress == PROGRESS_AWAITS_MAPBSP)
        return refuse_unbuilt(tool, tool_source_path(tool, ".bsp"));
    const char *needed = map_file(tool->arena, tool->passed, progress ? STAGE_FIRST_BSP : PROVENANCE_ENDING);
    if (!changes_bsp(tool) && progress < PROGRESS_LEAKS && (!progress || !file_exists(needed)) &&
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
    if (changes_bsp(tool) && provenance->progress == PROGRESS_LEAKS) {
        tool->log->keeps_error_file = false;
        diag_warning(tool->diag, source_file(tool_source_path(tool, ".bsp")), "earlier-leak",
                     "the map leaks, so its outside is drawn and nothing is hidden; follow the .pts or .lin "
                     "file, and close the gap");
    }
    return tool->is_aside || !is_same_map(tool->arena, tool->earlier, tool->output) ||
           note_start(tool, tool->output, *provenance, tool->diag);
}

static void end_csg(Tool *tool, const FileUses *uses) {
    Provenance made = tool->files->provenance;
    bool only_entities = files_change(uses, tool_path(tool, ".bsp"));
    provenance_take_sources(tool->arena, &made, uses);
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
        if (has_map) made.geometry = provenance_geometry(tool->arena, tool->output);
        if (!save(tool, tool->output, &made, tool->diag)) return;
    }
    if (is_built) file_remove(tool_path(tool, STAGE_FIRST_BSP), tool->diag);
}

static void end_vis(Tool *tool) {
    Provenance made = provenance_read(tool->arena, tool_path(tool, PROVENANCE_ENDING));
    if (!made.is_in_mapvis) return;
    made.is_in_mapvis = false;
    save(tool, tool->output, &made, tool->diag);
}

void tool_end_stage(Tool *tool) {
    FileUses uses = file_record_uses(tool->arena);
    if (tool->command->stage == STAGE_CSG && !tool->diag->failure) end_csg(tool, &uses);
    if (tool->command->stage == STAGE_BSP) end_bsp(tool, &uses);
    if (tool->command->stage == STAGE_VIS && !tool->diag->failure) end_vis(tool);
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

void tool_install(Tool *tool) {
    FileUses uses = file_record_uses(tool->arena);
    MapFiles set = {tool->arena, tool->files->installed};
    if (!set.stem) return;
    if (!files_change(&uses, tool_path(tool, ".bsp")) && !files_change(&uses, tool_path(tool, ".lit"))) {
        diag_note(tool->diag, NO_SOURCE, "flag-without-effect",
                  "-install has no effect: this run writes no map");
        return;
    }
    if (!map_files_copy(&set, tool->output, MAP_FILE_BSP | MAP_FILE_LIGHT, tool->diag)) return;
    map_files_drop(&set, MAP_FILE_TREE | MAP_FILE_LIST);
    map_files_write(&set, NULL, tool->diag);
}

void tool_close_files(Tool *tool) {
    for (size_t i = 0; tool->files && i < COUNT_OF(tool->files->locks); i++)
        map_lock_release(&tool->files->locks[i]);
}

bool tool_has_passed_files(const Tool *tool) {
    return tool->files->provenance.sources.count && tool->files->provenance.passed;
}

bool tool_read_bsp(Tool *tool, const char *path, Bsp *bsp) {
    const char *waiting = map_file(tool->arena, tool_bare_name(tool->arena, path), STAGE_FIRST_BSP);
    if (!tool->allows_stale && file_is_there(tool->arena, waiting)) return refuse_unbuilt(tool, path);
    return bsp_read_shared(tool->arena, tool->pool, path, bsp, tool->diag);
}

/* A map that is made of another's .bsp takes that one's side files and provenance along. */
static bool add_copies(const Tool *tool, MapFiles *set) {
    Provenance copy = tool->files->provenance;
    if (!copy.progress) copy.progress = PROGRESS_BUILT;
    copy.geometry = provenance_geometry(tool->arena, tool->earlier);
    copy.home = tool->home;
    copy.passed = tool->passed;
    copy.original = tool->earlier;
    copy.original_stamp = file_stamp(tool_source_path(tool, ".bsp"));
    map_files_put(set, PROVENANCE_ENDING,
                  provenance_encode(tool->arena, &copy, tool_path(tool, PROVENANCE_ENDING)));
    map_files_drop(set, MAP_FILE_LEAK | MAP_FILE_HULLS | MAP_FILE_LIST);
    return map_files_copy(set, tool->earlier, MAP_FILE_BSP | MAP_FILE_LIGHT | MAP_FILE_TREE, tool->diag);
}

/* NAME.res follows from the entities and textures, which visibility and light leave alone. */
static bool complete_set(const Tool *tool, MapFiles *set) {
    set->is_incidental = true;
    map_files_drop(set, MAP_FILE_ARCHIVE | (changes_bsp(tool) && !tool->in_mode ? 0 : MAP_FILE_LIST));
    if (!is_same_map(tool->arena, tool->earlier, tool->output) && !add_copies(tool, set)) return false;
    map_files_follow_link(set);
    return true;
}

bool tool_write_bsp(Tool *tool, const Bsp *bsp, const FileOutput *others, int count) {
    MapFiles set = {tool->arena, tool->output};
    const char *path = tool_path(tool, ".bsp");
    map_files_add(&set, (FileOutput){path}); /* holds the place that the writer fills */
    for (int i = 0; i < count; i++) map_files_add(&set, others[i]);
    return complete_set(tool, &set) &&
           bsp_write_with(tool->pool, bsp, path, set.files.items + 1, set.files.count - 1, tool->diag);
}

bool tool_write_files(Tool *tool, const FileOutput *files, int count) {
    MapFiles set = {tool->arena, tool->output};
    if (!text_ends_nocase(files->path, ".bsp") && !is_same_map(tool->arena, tool->earlier, tool->output) &&
        !map_files_copy(&set, tool->earlier, MAP_FILE_BSP, tool->diag))
        return false;
    for (int i = 0; i < count; i++) map_files_add(&set, files[i]);
    return complete_set(tool, &set) &&
           file_write_together(tool->pool, set.files.items, set.files.count, tool->diag);
}
