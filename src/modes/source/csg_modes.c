#include "csg_modes.h"
#include "core/base/system/file_record.h"
#include "core/formats/map/source_write.h"
#include "mapcore/file.h"
#include "mapcore/wad.h"
#include "meshes.h"
#include "modes/export/pictures.h"

typedef struct {
    const char *export_path, *convert, *wad;
    bool overwrites;
    ExportOptions export;
} CsgModeOptions;

#define FIELD(name) .offset = offsetof(CsgModeOptions, name)
static const Option mode_rows[] = {
    {"export", "write a .glb, .gltf or .obj scene with convex collision shapes; the map may leak",
     FIELD(export_path), .kind = OPTION_TEXT, .placeholder = "OUT"},
    {"convert", "write the source as .map (Valve 220), .vmf or .rmf", FIELD(convert), .kind = OPTION_TEXT,
     .placeholder = "OUT"},
    {"makewad", "make a WAD of the .png and .tga files in the folder NAME; for Quake with -game quake",
     FIELD(wad), .kind = OPTION_TEXT, .placeholder = "OUT.wad"},
};
static const Option setting_rows[] = {
    {"overwrite", "let -convert and -makewad replace a file", FIELD(overwrites)}};
static const OptionGroup mode_group = {"Modes, which compile nothing", OPTION_ROWS(mode_rows)};
static const OptionGroup setting_group = {"Flags of the modes", OPTION_ROWS(setting_rows)};
static const OptionGroup export_group = {"Flags of -export", export_option_rows, EXPORT_OPTION_COUNT,
                                         offsetof(CsgModeOptions, export)};
static const OptionGroup *const groups[] = {&mode_group, &setting_group, &export_group};
const OptionSet csg_modes = {groups, COUNT_OF(groups)};

static void note_later_sources(const Tool *tool, const char *path) {
    const char *latest = tool_find_source(tool->arena, tool_bare_name(tool->arena, path));
    if (tool_is_saved_later(latest, path))
        diag_note(tool->diag, source_file(latest), "newer-source",
                  "this was saved after %s, which is compiled as it was named; export it again, or name this",
                  path);
}

/* An editor's own file lists no WADs, but the .map that was once exported from it does. */
static void borrow_wads(const Tool *tool, const CsgOptions *options, Map *map) {
    if (text_ends_nocase(map->path, ".map") || options->wad_folders.count ||
        options->external_wad_folders.count || entity_has(&map->entities.items[0].keys, "wad"))
        return;
    const char *path =
        file_find(tool->arena, text_format(tool->arena, "%s.map", tool_bare_name(tool->arena, map->path)));
    Map export;
    if (!path ||
        !source_read(tool->arena, tool->pool, path, options->source, &export, diag_create(tool->arena)) ||
        !entity_has(&export.entities.items[0].keys, "wad"))
        return;
    entity_set(tool->arena, &map->entities.items[0].keys, "wad",
               entity_text(&export.entities.items[0].keys, "wad"));
    diag_info(tool->diag, "  source: %s, with the WADs of %s", map->path, path);
}

bool csg_open_source(Tool *tool, Map *map, const Game **game, CsgOptions *options) {
    CsgOptions early = csg_default_options();
    early.program_folder = tool->program_folder;
    early.arguments = &tool->arguments;
    *options = early;
    if (!tool_apply_options(tool, NULL, &early) ||
        !source_read(tool->arena, tool->pool, tool_find_source(tool->arena, tool->arguments.names.items[0]),
                     early.source, map, tool->diag))
        return false;
    if (!tool->in_mode) {
        int recorded = file_record_uses(tool->arena).count;
        note_later_sources(tool, map->path);
        file_record_rewind(tool->arena, recorded);
        borrow_wads(tool, &early, map);
    }
    const char *reason;
    *game = csg_choose_game(tool->arena, map, &early, &reason);
    diag_info(tool->diag, "  game: %s, %s", (*game)->title, reason);
    source_name_tools(tool->arena, map, *game, tool->diag);
    /* To a compile, -convert is another compiler's flag. */
    if (!tool->in_mode || !options_position(&tool->arguments, "convert"))
        return tool_apply_options(tool, *game, options);
    *options = early;
    return true;
}

static bool refuse(Tool *tool, const char *text) {
    return diag_fail(tool->diag, FAILURE_USAGE, NO_SOURCE, "usage", "%s", text);
}

static bool export_source(Tool *tool, const CsgModeOptions *mode, Answer *answer) {
    Map map;
    const Game *game;
    CsgOptions options;
    MeshScene scene;
    if (!export_takes(mode->export_path))
        return refuse(tool, "-export takes a name that ends in .glb, .gltf or .obj");
    return csg_open_source(tool, &map, &game, &options) &&
           csg_mesh_scene(tool, &map, game, options, !mode->export.omits_collisions, &scene) &&
           export_scene(tool->arena, &scene, &mode->export, mode->export_path, answer, tool->diag);
}

static bool convert(Tool *tool, const CsgModeOptions *mode, Answer *answer) {
    Map map;
    const Game *game;
    CsgOptions options;
    if (!source_takes(mode->convert, tool->diag) ||
        !answer_may_replace(mode->convert, mode->overwrites, tool->diag) ||
        !csg_open_source(tool, &map, &game, &options))
        return false;
    if (game->draws_surfaces)
        return refuse(
            tool,
            "-convert writes the brushes of GoldSrc and Quake, and would lose this map's curves and flags");
    if (!csg_make_plain(tool->arena, &map, game, &options, tool->diag)) return false;
    /* The syntax will no longer tell the game. */
    if (!*map.editor_game) map.editor_game = game->editor_name;
    return source_write(tool->arena, &map, mode->convert, answer, tool->diag);
}

static bool make_wad(Tool *tool, const CsgModeOptions *mode, Answer *answer) {
    CsgOptions options = csg_default_options();
    Textures textures = {0};
    if (!text_ends_nocase(mode->wad, ".wad")) return refuse(tool, "-makewad takes a name that ends in .wad");
    if (!tool_apply_options(tool, NULL, &options) ||
        !answer_may_replace(mode->wad, mode->overwrites, tool->diag))
        return false;
    const Game *game = game_of(options.game == NOT_CHOSEN ? GAME_GOLDSRC : (GameId)options.game);
    if (!pictures_read(tool->arena, tool->arguments.names.items[0], game, &textures, tool->diag))
        return false;
    answer_int(answer, "textures", textures.count);
    return answer_file(answer, "wad", mode->wad,
                       wad_encode(tool->arena, textures.items, textures.count, game->textures_have_palettes),
                       tool->diag);
}

static bool run(Tool *tool, Answer *answer) {
    CsgModeOptions mode = {0};
    if (!options_apply(tool->arena, csg_modes, &tool->arguments, NULL, &mode, tool->diag)) return false;
    if (!mode.export_path + !mode.convert + !mode.wad != 2)
        return refuse(tool, "give one of -export, -convert and -makewad in each run");
    if (mode.wad) return make_wad(tool, &mode, answer);
    return (mode.convert ? convert : export_source)(tool, &mode, answer);
}

bool csg_modes_run(Tool *tool) {
    Answer answer = answer_start(tool->arena, tool->json);
    return answer_finish(&answer, tool, run(tool, &answer));
}
