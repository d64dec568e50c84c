/* mapcsg -convert and -makewad, and mapbsp -import: a source in another editor's format, a WAD from pictures,
 * and a compiled map with other entities or textures. */
#include "convert.h"
#include "core/base/each.h"
#include "core/formats/map/source_write.h"
#include "mapcore/wad.h"

bool mode_convert(ModeRun *run) {
    const char *path = run->options.value;
    Map *map = &run->source.map;
    const Game *game = run->source.game;
    if (!source_takes(path, run->diag) || !output_may_replace(path, run->options.overwrites, run->diag))
        return false;
    if (game->draws_surfaces)
        return mode_refuse(
            run,
            "-convert writes the brushes of GoldSrc and Quake, and would lose this map's curves and flags");
    if (!csg_make_plain(run->arena, map, game, &run->source.options, run->diag)) return false;
    /* The syntax will no longer tell the game. */
    if (!*map->editor_game) map->editor_game = game->editor_name;
    return mode_write_source(run, map, path);
}

bool mode_make_wad(ModeRun *run) {
    const char *path = run->options.value;
    CsgOptions options = csg_default_options();
    Textures textures = {0};
    if (!text_ends_nocase(path, ".wad")) return mode_refuse(run, "-makewad takes a name that ends in .wad");
    if (!tool_apply_options(run->tool, NULL, &options) ||
        !output_may_replace(path, run->options.overwrites, run->diag))
        return false;
    const Game *game = game_of(options.game == NOT_CHOSEN ? GAME_GOLDSRC : (GameId)options.game);
    if (!pictures_read(run->arena, run->tool->arguments.names.items[0], game, &textures, run->diag))
        return false;
    output_int(&run->output, "textures", textures.count);
    return mode_write_wad(run, path, &textures, game);
}

static bool import_entities(ModeRun *run, const char *path) {
    const char *text = file_read_text(run->arena, path, run->diag);
    Entities entities = {0};
    if (!text || !entities_parse(run->arena, text, path, &entities, run->diag)) return false;
    if (!entities.count || !entity_is(entities.items, "worldspawn"))
        return diag_error(run->diag, source_file(path), "no-worldspawn",
                          "the first entity must be worldspawn");
    FOR_EACH (const Entity, entity, entities)
        if (entity_model(entity) >= run->bsp.models.count)
            diag_error(run->diag, entity_key_source(entity, "model"), "missing-model",
                       "the map has no model %s; its last is *%d", entity_text(entity, "model"),
                       run->bsp.models.count - 1);
    run->bsp.entities = entities;
    output_int(&run->output, "entities", entities.count);
    return !run->diag->error_count;
}

static bool read_wad(ModeRun *run, const char *path, Textures *textures) {
    Wad wad;
    if (!wad_open(run->arena, path, &wad, run->diag)) return false;
    if (wad.has_palettes != game_of_format(run->bsp.format)->textures_have_palettes)
        return diag_error(run->diag, source_file(path), "foreign-source",
                          "this WAD is for another game than the map");
    for (int i = 0; i < run->bsp.textures.count; i++) {
        const WadEntry *entry = wad_find(&wad, run->bsp.textures.items[i].name);
        Texture texture;
        if (entry && !wad_read_texture(run->arena, &wad, entry, &texture, run->diag)) return false;
        if (entry) ARRAY_PUSH(run->arena, textures, texture);
    }
    return true;
}

static bool import_textures(ModeRun *run, const char *path) {
    Bsp *bsp = &run->bsp;
    Textures found = {0};
    if (!mode_has_own_textures(run)) return false;
    if (!(text_ends_nocase(path, ".wad")
              ? read_wad(run, path, &found)
              : pictures_read(run->arena, path, game_of_format(bsp->format), &found, run->diag)))
        return false;
    int replaced = 0;
    FOR_EACH (Texture, old, bsp->textures) {
        int index = textures_find(&found, old->name);
        if (index < 0 || index >= found.count) continue;
        Texture fresh = found.items[index];
        if (fresh.width != old->width || fresh.height != old->height)
            diag_warning(run->diag, source_file(path), "bad-texture-size",
                         "%s was %d by %d and is now %d by %d, so it repeats differently", old->name,
                         old->width, old->height, fresh.width, fresh.height);
        memcpy(fresh.name, old->name, sizeof fresh.name);
        *old = fresh;
        replaced++;
    }
    output_int(&run->output, "textures", replaced);
    return replaced || diag_error(run->diag, source_file(path), "missing-texture",
                                  "this holds none of the map's textures");
}

bool mode_import(ModeRun *run) {
    const char *path = run->options.value;
    Bytes file;
    const Tool *tool = run->tool;
    const char *map = text_equals(tool->earlier, tool->output) ? run->path : tool_path(tool, ".bsp");
    if (!(text_ends_nocase(path, ".ent") ? import_entities : import_textures)(run, path) ||
        !tool_check_bsp(run->tool, &run->bsp, (EngineCheck){run->path, .warns = true}) ||
        !bsp_encode(run->arena, &run->bsp, &file, run->diag) ||
        !tool_write_files(run->tool, &(FileOutput){map, &file, 1}, 1))
        return false;
    output_text(&run->output, "map", map);
    return true;
}
