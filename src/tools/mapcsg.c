/* mapcsg: from a .map to the polygons and brushes of each hull. */
#include "cli/files/map_files.h"
#include "cli/stages/csg_reuse.h"
#include "cli/tool.h"
#include "mapcore/file.h"
#include "mapcore/wad.h"
#include "modes/pack/compile.h"
#include "modes/source/csg_modes.h"

static bool replace_entities(Tool *tool, const CsgResult *result) {
    Bsp bsp;
    if (!tool_read_bsp(tool, tool_source_path(tool, ".bsp"), &bsp) ||
        !csg_replace_entities(tool->arena, result, &bsp, tool->diag))
        return false;
    return tool_check_bsp(tool, &bsp, (EngineCheck){.warns = true}) && tool_write_bsp(tool, &bsp, NULL, 0);
}

/* What maprad needs to find the textures' pixels. */
static bool write_for_lighting(Tool *tool, const CsgResult *result) {
    Writer list = {.arena = tool->arena};
    for (int i = 0; i < result->game_folders.count; i++)
        write_text(&list, text_format(tool->arena, "%s\n",
                                      file_way_from(tool->arena, path_folder(tool->arena, tool->output),
                                                    result->game_folders.items[i])));
    if (list.bytes.count)
        return file_write(tool_path(tool, GAME_FOLDERS_FILE), bytes_of(&list.bytes), tool->diag);
    Bytes textures = wad_encode(tool->arena, result->external_textures.items, result->external_textures.count,
                                result->output.game->textures_have_palettes);
    return file_write(tool_path(tool, ".wa_"), textures, tool->diag);
}

static bool write_results(Tool *tool, CsgResult *result, Reuse *reuse) {
    if (tool->chart) diag_info(tool->diag, "  -chart: the budgets are known from mapbsp on");
    if (options_position(&tool->arguments, "engine|limit"))
        diag_note(tool->diag, NO_SOURCE, "flag-without-effect",
                  "-engine and -limit have no effect here but with -onlyents; give them to mapbsp");
    if (result->found_shapes) return csg_reuse_restore(reuse, &result->output);
    if (!write_for_lighting(tool, result) ||
        !csg_output_write(tool->pool, &result->output, tool->output, tool->diag))
        return false;
    if (tool->incremental) csg_reuse_keep(reuse, result);
    return true;
}

/* Scripts tell a leak by its files, so those of the last compile must go. */
static bool remove_outdated(Tool *tool) {
    MapFiles outdated = {tool->arena, tool->output};
    map_files_drop(&outdated, MAP_FILE_LEAK);
    map_files_put(&outdated, ".prt", (Bytes){0});
    map_files_put(&outdated, ".jack.prt", (Bytes){0});
    return map_files_write(&outdated, NULL, tool->diag);
}

/* J.A.C.K.'s own command lists stop unless there is a .bsp after this stage. It cannot be played, so it is
 * not sent through a link into a game. */
static bool provide_bsp(Tool *tool) {
    Bytes first;
    const char *path = tool_path(tool, ".bsp");
    if (tool->is_aside || file_exists(path) || system_link_text(tool->arena, path) ||
        !file_load(tool->arena, tool_path(tool, FIRST_BSP_ENDING), &first))
        return true;
    MapFiles set = {tool->arena, tool->output, .is_incidental = true};
    map_files_put(&set, ".bsp", first);
    map_files_drop(&set, MAP_FILE_LIGHT | MAP_FILE_TREE | MAP_FILE_LIST | MAP_FILE_ARCHIVE);
    return map_files_write(&set, NULL, tool->diag);
}

static bool run(Tool *tool) {
    Map map;
    const Game *game;
    CsgOptions options;
    if (!csg_open_source(tool, &map, &game, &options)) return false;
    if (file_is_there(tool->arena, "qbsp.ini"))
        diag_note(tool->diag, source_file("qbsp.ini"), "flag-without-effect",
                  "this file is not read; give its flags on the command line");
    CsgResult result;
    Cache cache = cache_of_tool(tool, "");
    Reuse reuse = {tool, &cache};
    options.find_shapes = tool->incremental ? csg_reuse_find : NULL;
    options.shapes_owner = &reuse;
    if (!csg_run(tool->arena, &(Context){.pool = tool->pool, .diag = tool->diag}, &map, game, &options,
                 &result))
        return false;
    if (result.only_entities) return replace_entities(tool, &result);
    return write_results(tool, &result, &reuse) && remove_outdated(tool) && provide_bsp(tool);
}

int main(int argc, char **argv) {
    if (argc > 2 && text_equals(argv[1], COMPILE_FLAG)) return compile_main(argc, argv);
    const Command command = {"mapcsg", "turns a .map into the polygons and brushes of each hull",
                             csg_option_set, STAGE_CSG, csg_modes};
    Tool tool;
    bool succeeded =
        tool_start(&tool, &command, argc, argv) && (tool.in_mode ? csg_modes_run(&tool) : run(&tool));
    return tool_finish(&tool, succeeded);
}
