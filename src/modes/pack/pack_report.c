/* How a pack fared: as a table, as JSON, and as rules for make. */
#include "core/games/budget.h"
#include "mapcore/file.h"
#include "pack.h"

static int count_warnings(const Build *build) {
    Diagnostics all = build_diagnostics(build);
    int count = 0;
    for (int i = 0; i < all.count; i++) count += all.items[i].severity == SEVERITY_WARNING;
    return count;
}

static const char *result_of(const Build *build) {
    static const char *const failures[] = {"",       "bad input", "bad flags",
                                           "a leak", "a limit",   "a system fault"};
    const Report *failed = build_failed_report(build);
    if (failed) return text_format(build->arena, "FAILED in %s: %s", failed->tool, failures[failed->failure]);
    return build->was_up_to_date ? "up to date" : "compiled";
}

static const char *place_of_maps(const Pack *pack) {
    const char *folder = NULL;
    for (int i = 0; i < pack->builds.count; i++) {
        const char *own = path_folder(pack->arena, pack->builds.items[i].output);
        if (folder && !text_equals(folder, own)) return "the folders above";
        folder = own;
    }
    return !folder || text_equals(folder, ".") ? "this folder" : folder;
}

static void show_table(const Pack *pack) {
    int width = 3, failed = 0, current = 0;
    for (int i = 0; i < pack->builds.count; i++)
        width = max_int(width, (int)strlen(pack->builds.items[i].output));
    diag_info(pack->diag, "\n%-*s  seconds  warnings  result", width, "map");
    for (int i = 0; i < pack->builds.count; i++) {
        const Build *build = &pack->builds.items[i];
        diag_info(pack->diag, "%-*s  %7.2f  %8d  %s", width, build->output, build->seconds,
                  count_warnings(build), result_of(build));
        failed += build->failure != FAILURE_NONE;
        current += build->was_up_to_date;
    }
    diag_info(pack->diag, "%d compiled, %d up to date, %d failed, in %.2f s; the maps are in %s",
              pack->builds.count - failed - current, current, failed, pack->seconds, place_of_maps(pack));
}

static void json_budgets(Json *json, const Build *build, const char *path) {
    Arena *scratch = arena_create_child(build->arena);
    Engine engine;
    Bytes file;
    Bsp bsp;
    if (file_load(scratch, path, &file) && bsp_parse(scratch, file, "", &bsp, diag_create(scratch)) &&
        engine_choose(scratch, &bsp, &(EngineFlags){.id = -1}, &engine, diag_create(scratch)))
        budgets_json(json, &engine, &bsp);
    arena_destroy(scratch);
}

static void json_build(Json *json, const Build *build) {
    json_object(json, NULL);
    json_text(json, "map", build->source);
    json_text(json, "result", build->failure ? "failed" : result_of(build));
    json_int(json, "exit_code", build->failure);
    json_number(json, "seconds", build->seconds, 3);
    json_array(json, "stages");
    for (int i = 0; i < build->reports.count; i++) {
        json_object(json, NULL);
        json_text(json, "tool", build->reports.items[i].tool);
        report_json_outcome(json, &build->reports.items[i]);
        json_end_object(json);
    }
    json_end_array(json);
    FileUses uses = build_files(build);
    TextArray inputs = files_read(build->arena, &uses), written = files_written(build->arena, &uses),
              outputs = {0};
    for (int i = 0; i < written.count; i++)
        if (is_product(written.items[i])) ARRAY_PUSH(build->arena, &outputs, written.items[i]);
    if (files_change(&uses, build_path(build, ".bsp")))
        json_budgets(json, build, build_path(build, ".bsp"));
    else if (build->has_map)
        json_budgets(json, build, map_file(build->arena, build_work_stem(build), ".bsp"));
    report_json_files(json, &inputs, &outputs);
    json_end_object(json);
}

static void print_json(const Pack *pack) {
    Json json = {.out.arena = pack->arena, .indented_depth = 4};
    Report own = report_make(pack->arena, "mapcompile", pack->diag, pack_failure(pack), pack->seconds);
    report_json_start(&json, own.tool);
    report_json_outcome(&json, &own);
    json_array(&json, "maps");
    for (int i = 0; i < pack->builds.count; i++) json_build(&json, &pack->builds.items[i]);
    json_end_array(&json);
    report_json_print(&json);
}

/* The list and the .flags files count for every map. */
static void write_depfile(const Pack *pack, const char *path) {
    Writer out = {.arena = pack->arena};
    FileUses shared = file_record_uses(pack->arena);
    for (int i = 0; i < pack->builds.count; i++) {
        const Build *build = &pack->builds.items[i];
        FileUses uses = build_files(build);
        for (int j = 0; j < shared.count; j++) ARRAY_PUSH(build->arena, &uses, shared.items[j]);
        TextArray inputs = files_read(build->arena, &uses);
        /* No such file is ever made, so a map that failed is never taken to be up to date. */
        if (build->failure) ARRAY_PUSH(build->arena, &inputs, build_path(build, ".cache/failed"));
        depfile_write_rule(&out, build_path(build, ".bsp"), &inputs);
    }
    file_write(path, bytes_of(&out.bytes), pack->diag);
}

Failure pack_failure(const Pack *pack) {
    Failure highest = pack->diag->failure;
    for (int i = 0; i < pack->builds.count; i++)
        if (pack->builds.items[i].failure > highest) highest = pack->builds.items[i].failure;
    return highest;
}

void pack_report(const Pack *pack) {
    const Settings *settings = pack->settings;
    bool has_run = !pack->diag->error_count;
    if (has_run && pack->is_many) show_table(pack);
    if (has_run && settings->depfile) write_depfile(pack, settings->depfile);
    if (has_run && settings->junit_path) pack_write_junit(pack, settings->junit_path);
    if (settings->annotate) pack_annotate(pack);
    if (settings->json) print_json(pack);
}
