/* mapcsg: from a .map to the polygons and brushes of each hull. */
#include "compile/compile.h"
#include "csg_modes.h"
#include "csg_reuse.h"
#include "mapcore/file.h"
#include "mapcore/tool.h"
#include "mapcore/wad.h"

static bool replace_entities(Tool *tool, const CsgResult *result) {
    const char *path = tool_path(tool, ".bsp");
    Bsp bsp;
    if (!tool_read_bsp(tool, path, &bsp) || !csg_replace_entities(tool->arena, result, &bsp, tool->diag))
        return false;
    return tool_check_bsp(tool, &bsp, (EngineCheck){.warns = true}) && bsp_write(&bsp, path, tool->diag);
}

/* What maprad needs to find the textures' pixels. */
static bool write_for_lighting(Tool *tool, const CsgResult *result) {
    Writer list = {.arena = tool->arena};
    for (int i = 0; i < result->game_folders.count; i++)
        write_text(&list, text_format(tool->arena, "%s\n", result->game_folders.items[i]));
    if (list.bytes.count)
        return file_write(tool_path(tool, GAME_FOLDERS_FILE), bytes_of(&list.bytes), tool->diag);
    Bytes textures = wad_encode(tool->arena, result->external_textures.items, result->external_textures.count,
                                result->stage.target->textures_have_palettes);
    return file_write(tool_path(tool, ".wa_"), textures, tool->diag);
}

static bool write_results(Tool *tool, CsgResult *result, CsgReuse *reuse) {
    if (tool->chart) diag_info(tool->diag, "  -chart: the budgets are known from mapbsp on");
    if (options_position(&tool->arguments, "engine|limit"))
        diag_note(tool->diag, NO_SOURCE, "flag-without-effect",
                  "-engine and -limit have no effect here but with -onlyents; give them to mapbsp");
    if (reuse && reuse->is_found) return csg_reuse_restore(reuse, &result->stage);
    if (!write_for_lighting(tool, result) ||
        !stage_write(tool->pool, &result->stage, tool->output, tool->diag))
        return false;
    /* Scripts tell a leak by its files, so those of the last compile must go. */
    static const char *const outdated[] = {".prt", ".pts", ".lin", ".jack.prt"};
    for (size_t i = 0; i < COUNT_OF(outdated); i++)
        if (!file_remove(tool_path(tool, outdated[i]), tool->diag)) return false;
    if (reuse) csg_reuse_keep(reuse, &result->stage);
    return true;
}

/* J.A.C.K.'s own command lists stop unless there is a .bsp after this stage. */
static void provide_bsp(Tool *tool) {
    const char *path = tool_path(tool, ".bsp");
    Bytes first;
    if (!file_exists(path) && file_load(tool->arena, tool_path(tool, STAGE_FIRST_BSP), &first))
        file_save(tool->arena, path, &first, 1);
}

static bool run(Tool *tool) {
    Map map;
    const Target *target;
    CsgOptions options;
    if (!csg_open_source(tool, &map, &target, &options)) return false;
    if (file_is_there(tool->arena, "qbsp.ini"))
        diag_note(tool->diag, source_file("qbsp.ini"), "flag-without-effect",
                  "this file is not read; give its flags on the command line");
    CsgResult result;
    Cache cache = cache_of_tool(tool, "");
    CsgReuse reuse = {{tool, &cache}};
    if (tool->incremental) options.reuse = &reuse;
    if (!csg_compile(tool->arena, tool->pool, &map, target, &options, &result, tool->diag)) return false;
    if (result.only_entities) return replace_entities(tool, &result);
    if (!write_results(tool, &result, options.reuse)) return false;
    provide_bsp(tool);
    return true;
}

int main(int argc, char **argv) {
    if (argc > 2 && text_equals(argv[1], COMPILE_FLAG)) return compile_main(argc, argv);
    const Command command = {"mapcsg", "turns a .map into the polygons and brushes of each hull",
                             csg_option_set, .first_stage = true, .modes = csg_modes};
    Tool tool;
    bool succeeded =
        tool_start(&tool, &command, argc, argv) && (tool.in_mode ? csg_modes_run(&tool) : run(&tool));
    return tool_finish(&tool, succeeded);
}
