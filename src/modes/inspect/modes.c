#include "modes.h"
#include "core/options/game_options.h"
#include "mapcore/file.h"
#include "modes/physics/spots.h"

#define FIELD(name) .offset = offsetof(ModeOptions, name)
#define TEXT(what) .kind = OPTION_TEXT, .placeholder = (what)

static const Option mode_rows[] = {
    {"info", "show the lumps, budgets, textures, WADs and cliptype", FIELD(info)},
    {"check", "test that the map loads in its engine, and what engines take for granted", FIELD(check)},
    {"point", "show the leaf here, the contents in each hull, and how much it sees", FIELD(point),
     .kind = OPTION_VECTOR},
    {"trace", "sweep a hull along each line of this file: X Y Z X Y Z, and perhaps a hull", FIELD(trace),
     TEXT("FILE")},
    {"trace", "sweep a hull from here to -to", .kind = OPTION_VECTOR}, /* the row above stores it */
    {"snags", "list invisible steps, ledges and walls, and write NAME.snags.pts", FIELD(snags)},
    {"diff", "list where the hulls differ from those of another compile", FIELD(diff), TEXT("OTHER.bsp")},
    {"simulate", "move a player or a ball by this script: a file, or commands between semicolons",
     FIELD(simulate), TEXT("SCRIPT")},
    {"export",
     "write a .html page; a .glb, .gltf or .obj scene; the entities as .ent; or the textures, as .wad or "
     "into a FOLDER/",
     FIELD(export_path), TEXT("OUT")},
    {"import", "replace the entities by a .ent, or the textures by those of a .wad or a folder of pictures",
     FIELD(import_path), TEXT("IN")},
    {"decompile", "write a .map, .vmf or .rmf, and a .wad of the embedded textures", FIELD(decompile),
     TEXT("OUT")},
};

static const Option setting_rows[] = {
    {"to", "where -trace ends", FIELD(trace_end), .kind = OPTION_VECTOR},
    {"hull", "the hull of -trace (1), -snags and -diff (all)", FIELD(hull), .kind = OPTION_INT,
     .max = MAX_HULLS - 1},
    {"top", "list at most this many places (20; with -json, all); 0 for all", FIELD(top), .kind = OPTION_INT,
     .max = 1e9},
    {"pointfile", "where -snags and -diff write their points", FIELD(point_file), TEXT("OUT.pts")},
    {"overwrite", "let -decompile and -export replace a source, a .wad, a .ent or pictures",
     FIELD(overwrites)},
    {"wadpath", "a folder of WADs, for textures that are not in the .bsp; may be repeated",
     FIELD(wad_folders), .kind = OPTION_LIST, .placeholder = "DIR"},
};

static const OptionGroup mode_group = {"Modes, which read NAME.bsp and compile nothing",
                                       OPTION_ROWS(mode_rows)};
static const OptionGroup setting_group = {"Flags of the modes", OPTION_ROWS(setting_rows)};
static const OptionGroup export_group = {"Flags of -export", export_option_rows, EXPORT_OPTION_COUNT,
                                         offsetof(ModeOptions, export)};
static const OptionGroup path_group = {"Where a Quake 3 map's images are, if not where mapcsg found them",
                                       OPTION_ROWS(game_path_options), FIELD(game_paths)};
static const OptionGroup *const groups[] = {&mode_group, &setting_group, &export_group, &path_group};
const OptionSet bsp_modes = {groups, COUNT_OF(groups)};

bool probe_read(Arena *arena, const char *path, Bytes *file, Bsp *bsp, Diag *diag) {
    if (!file_read(arena, path, file, diag) || !bsp_parse(arena, *file, path, bsp, diag)) return false;
    return hull_check_trees(bsp, path, diag);
}

Probe probe_start(Tool *tool) {
    return (Probe){tool, tool->arena, tool->diag, .path = tool_input_bsp(tool),
                   .answer = answer_start(tool->arena, tool->json)};
}

static Mode *choose_mode(const Probe *probe) {
    static const struct {
        const char *flag;
        Mode *run;
    } modes[] = {{"info", mode_info},          {"check", mode_check},   {"point", mode_point},
                 {"trace", mode_trace},        {"snags", mode_snags},   {"diff", mode_diff},
                 {"simulate", mode_simulate},  {"export", mode_export}, {"import", mode_import},
                 {"decompile", mode_decompile}};
    Mode *chosen = NULL;
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        if (!options_position(&probe->tool->arguments, modes[i].flag)) continue;
        if (chosen) {
            diag_fail(probe->diag, FAILURE_USAGE, NO_SOURCE, "usage",
                      "-%s is a second mode; give one in each run", modes[i].flag);
            return NULL;
        }
        chosen = modes[i].run;
    }
    return chosen;
}

static bool run(Probe *probe) {
    Tool *tool = probe->tool;
    ModeOptions *options = &probe->options;
    *options = (ModeOptions){.hull = EVERY_HULL, .top = tool->json ? 0 : 20};
    Mode *mode = choose_mode(probe);
    if (!mode || !options_apply(probe->arena, bsp_modes, &tool->arguments, NULL, options, probe->diag) ||
        !probe_read(probe->arena, probe->path, &probe->file, &probe->bsp, probe->diag))
        return false;
    const Game *game = game_of_format(probe->bsp.format);
    if (options->hull >= game->hull_count)
        return diag_fail(probe->diag, FAILURE_USAGE, NO_SOURCE, "bad-flag-value",
                         "this is a %s map, which has no such -hull", game->title);
    if (game->collides_with_brushes && mode != mode_info && mode != mode_check && mode != mode_export &&
        mode != mode_import && mode != mode_decompile)
        return diag_error(probe->diag, source_file(probe->path), "foreign-bsp",
                          "this mode reads clip hulls, which only GoldSrc and Quake maps have");
    return mode(probe);
}

bool bsp_modes_run(Tool *tool) {
    Probe probe = probe_start(tool);
    return answer_finish(&probe.answer, tool, run(&probe));
}
