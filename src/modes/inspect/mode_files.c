/* -export, -import and -decompile. */
#include "core/base/each.h"
#include "core/formats/map/source_write.h"
#include "core/world/sweep.h"
#include "mapcore/file.h"
#include "mapcore/portals.h"
#include "mapcore/wad.h"
#include "modes.h"
#include "modes/decompile/decompile.h"
#include "modes/export/from_ibsp.h"
#include "modes/export/page/page.h"
#include "modes/export/pictures.h"
#include "modes/physics/script.h"
#include "modes/physics/spots.h"

/* A file that lies beside the .bsp; null if there is none. */
static const char *companion(const Probe *probe, const char *extension) {
    const char *path = tool_source_path(probe->tool, extension);
    return file_exists(path) ? path : NULL;
}

/* Gives the textures whose pixels are in WADs those pixels, where it finds them. */
static bool find_textures(Probe *probe) {
    Bsp *bsp = &probe->bsp;
    if (!wad_fill_textures(probe->arena, bsp->textures.items, bsp->textures.count, bsp->entities.items,
                           probe->tool->home, probe->tool->passed, &probe->options.wad_folders, probe->diag))
        return false;
    FOR_EACH (const Texture, texture, bsp->textures)
        if (texture_lacks_pixels(texture))
            diag_warning(probe->diag, NO_SOURCE, "missing-texture",
                         "%s is in no WAD; name the WADs' folder with -wadpath", texture->name);
    return true;
}

static Shaders open_shaders(const Probe *probe) {
    const Tool *tool = probe->tool;
    TextArray folders =
        game_folders(probe->arena, &probe->options.game_paths, tool->home, tool->passed, probe->diag);
    return shaders_open(probe->arena, tool->pool, &folders, diag_create(probe->arena));
}

static bool has_own_textures(const Probe *probe) {
    return !bsp_has_surfaces(&probe->bsp) ||
           diag_error(probe->diag, source_file(probe->path), "foreign-bsp",
                      "a Quake 3 map holds no textures; they are in the game's .pk3 files");
}

bool probe_scene(Probe *probe, MeshScene *scene) {
    if (bsp_has_surfaces(&probe->bsp)) {
        Shaders shaders = open_shaders(probe);
        *scene = mesh_scene_of_ibsp(probe->arena, path_name(probe->tool->input), &probe->bsp, &shaders,
                                    probe->diag);
        return true;
    }
    const char *lit = companion(probe, ".lit");
    Bytes colours = {0};
    if (!find_textures(probe) || (lit && !file_read(probe->arena, lit, &colours, probe->diag))) return false;
    *scene = mesh_scene_of_bsp(probe->arena, path_name(probe->tool->input), &probe->bsp, colours);
    return true;
}

static Overlay hull_overlay(Arena *arena, const Level *level, int number) {
    static const Vec3 colours[MAX_HULLS] = {{{1, 1, 1}},     {{0.2, 0.8, 1}},  {{1, 0.6, 0.1}},
                                            {{0.5, 1, 0.3}}, {{1, 0.4, 0.8}},  {{1, 1, 0.3}},
                                            {{0.6, 0.5, 1}}, {{0.7, 0.7, 0.7}}};
    Overlay overlay = {text_format(arena, "Hull %d", number), colours[number]};
    FOR_EACH (const Obstacle, obstacle, level->obstacles) {
        Hull hull = {level->bsp, obstacle->model, number};
        HullFaces faces = hull_surface(arena, hull, hull_blockers(hull)).faces;
        for (int i = 0; i < faces.count; i++)
            ARRAY_PUSH(arena, &overlay.shapes,
                       hull_face_move(arena, faces.items[i], obstacle->origin).winding);
    }
    return overlay;
}

static Overlay snag_overlay(Arena *arena, const Bsp *bsp, int hull) {
    Overlay overlay = {"Snags", {{1, 0.2, 0.2}}};
    Spots spots = spots_of_snags(arena, bsp, hull > 0 ? hull : 1);
    for (int i = 0; i < spots.count; i++)
        for (int j = 0; j < spots.items[i].faces.count; j++)
            ARRAY_PUSH(arena, &overlay.shapes, spots.items[i].faces.items[j].winding);
    return overlay;
}

/* The page is of use without them, so a file that does not fit the map only gives a note. */
static Overlay portal_overlay(Probe *probe) {
    Overlay overlay = {"Portals", {{0.8, 0.4, 1}}};
    const char *path = companion(probe, ".prt");
    PortalGraph graph;
    if (!path) return overlay;
    if (portals_read(probe->arena, path, &probe->bsp, &graph, diag_create(probe->arena)))
        for (int i = 0; i < graph.portals.count; i++)
            ARRAY_PUSH(probe->arena, &overlay.shapes, graph.portals.items[i].winding);
    else
        diag_note(probe->diag, source_file(path), "stale-portals",
                  "this does not fit the .bsp, so no portals are shown");
    return overlay;
}

static Overlay trail_overlay(Probe *probe) {
    Overlay overlay = {"Leak trail", {{1, 0, 0}}};
    const char *path = companion(probe, ".pts");
    Lines lines = {path ? file_read_text(probe->arena, path, diag_create(probe->arena)) : NULL};
    Vec3 ends[2] = {0};
    int count = 0;
    for (const char *line; lines.rest && (line = lines_next(probe->arena, &lines));) {
        if (text_scan_numbers(line, ends[1].at, 3) < 3) continue;
        if (count++)
            ARRAY_PUSH(probe->arena, &overlay.shapes, winding_copy(probe->arena, (Winding){ends, 2}));
        ends[0] = ends[1];
    }
    return overlay;
}

static Bytes encode_page(Probe *probe, const MeshScene *scene) {
    Arena *arena = probe->arena;
    Overlays overlays = {0};
    if (bsp_has_surfaces(&probe->bsp)) {
        ARRAY_PUSH(arena, &overlays, portal_overlay(probe));
        ARRAY_PUSH(arena, &overlays, trail_overlay(probe));
        return page_encode(arena, scene, &overlays, NULL);
    }
    Level level = level_of(arena, &probe->bsp);
    for (int hull = 0; hull < game_of_format(probe->bsp.format)->hull_count; hull++)
        ARRAY_PUSH(arena, &overlays, hull_overlay(arena, &level, hull));
    ARRAY_PUSH(arena, &overlays, portal_overlay(probe));
    ARRAY_PUSH(arena, &overlays, snag_overlay(arena, &probe->bsp, probe->options.hull));
    ARRAY_PUSH(arena, &overlays, trail_overlay(probe));
    return page_encode(arena, scene, &overlays, &probe->bsp);
}

static Textures textures_with_pixels(const Probe *probe) {
    Textures textures = {0};
    for (int i = 0; i < probe->bsp.textures.count; i++)
        if (probe->bsp.textures.items[i].mips[0])
            ARRAY_PUSH(probe->arena, &textures, probe->bsp.textures.items[i]);
    return textures;
}

static Bytes encode_wad(const Probe *probe, const Textures *textures) {
    return wad_encode(probe->arena, textures->items, textures->count,
                      game_of_format(probe->bsp.format)->textures_have_palettes);
}

static bool export_textures(Probe *probe, const char *path) {
    if (!has_own_textures(probe) || !find_textures(probe)) return false;
    Textures textures = textures_with_pixels(probe);
    answer_int(&probe->answer, "textures", textures.count);
    if (!text_ends_nocase(path, ".wad"))
        return pictures_write(probe->arena, path, &textures, probe->options.overwrites, probe->diag);
    return answer_may_replace(path, probe->options.overwrites, probe->diag) &&
           answer_file(&probe->answer, "wad", path, encode_wad(probe, &textures), probe->diag);
}

bool mode_export(Probe *probe) {
    const char *path = probe->options.export_path;
    if (text_ends_nocase(path, ".ent"))
        return answer_may_replace(path, probe->options.overwrites, probe->diag) &&
               answer_file(&probe->answer, "entities", path,
                           bytes_of_text(text_copy(probe->arena, (const char *)probe->bsp.entity_text.data,
                                                   probe->bsp.entity_text.size)),
                           probe->diag);
    if (text_ends_nocase(path, ".wad") || (*path && !*path_name(path))) return export_textures(probe, path);
    bool is_page = text_ends_nocase(path, ".html");
    if (!is_page && !export_takes(path))
        return diag_fail(
            probe->diag, FAILURE_USAGE, NO_SOURCE, "bad-flag-value",
            "-export takes a name that ends in .html, .glb, .gltf, .obj, .ent, .wad or /, not \"%s\"", path);
    MeshScene scene;
    if (!probe_scene(probe, &scene)) return false;
    if (is_page) return answer_file(&probe->answer, "page", path, encode_page(probe, &scene), probe->diag);
    if (!probe->options.export.omits_collisions)
        (bsp_has_surfaces(&probe->bsp) ? mesh_scene_add_ibsp_collisions
                                       : mesh_scene_add_collisions)(probe->arena, &scene, &probe->bsp);
    return export_scene(probe->arena, &scene, &probe->options.export, path, &probe->answer, probe->diag);
}

static bool import_entities(Probe *probe, const char *path) {
    const char *text = file_read_text(probe->arena, path, probe->diag);
    Entities entities = {0};
    if (!text || !entities_parse(probe->arena, text, path, &entities, probe->diag)) return false;
    if (!entities.count || !entity_is(entities.items, "worldspawn"))
        return diag_error(probe->diag, source_file(path), "no-worldspawn",
                          "the first entity must be worldspawn");
    FOR_EACH (const Entity, entity, entities)
        if (entity_model(entity) >= probe->bsp.models.count)
            diag_error(probe->diag, entity_key_source(entity, "model"), "missing-model",
                       "the map has no model %s; its last is *%d", entity_text(entity, "model"),
                       probe->bsp.models.count - 1);
    probe->bsp.entities = entities;
    answer_int(&probe->answer, "entities", entities.count);
    return !probe->diag->error_count;
}

static bool read_wad(Probe *probe, const char *path, Textures *textures) {
    Wad wad;
    if (!wad_open(probe->arena, path, &wad, probe->diag)) return false;
    if (wad.has_palettes != game_of_format(probe->bsp.format)->textures_have_palettes)
        return diag_error(probe->diag, source_file(path), "foreign-source",
                          "this WAD is for another game than the map");
    for (int i = 0; i < probe->bsp.textures.count; i++) {
        const WadEntry *entry = wad_find(&wad, probe->bsp.textures.items[i].name);
        Texture texture;
        if (entry && !wad_read_texture(probe->arena, &wad, entry, &texture, probe->diag)) return false;
        if (entry) ARRAY_PUSH(probe->arena, textures, texture);
    }
    return true;
}

static bool import_textures(Probe *probe, const char *path) {
    Bsp *bsp = &probe->bsp;
    Textures found = {0};
    if (!has_own_textures(probe)) return false;
    if (!(text_ends_nocase(path, ".wad")
              ? read_wad(probe, path, &found)
              : pictures_read(probe->arena, path, game_of_format(bsp->format), &found, probe->diag)))
        return false;
    int replaced = 0;
    FOR_EACH (Texture, old, bsp->textures) {
        int index = textures_find(&found, old->name);
        if (index < 0 || index >= found.count) continue;
        Texture fresh = found.items[index];
        if (fresh.width != old->width || fresh.height != old->height)
            diag_warning(probe->diag, source_file(path), "bad-texture-size",
                         "%s was %d by %d and is now %d by %d, so it repeats differently", old->name,
                         old->width, old->height, fresh.width, fresh.height);
        memcpy(fresh.name, old->name, sizeof fresh.name);
        *old = fresh;
        replaced++;
    }
    answer_int(&probe->answer, "textures", replaced);
    return replaced || diag_error(probe->diag, source_file(path), "missing-texture",
                                  "this holds none of the map's textures");
}

bool mode_import(Probe *probe) {
    const char *path = probe->options.import_path;
    Bytes file;
    const Tool *tool = probe->tool;
    const char *map = text_equals(tool->earlier, tool->output) ? probe->path : tool_path(tool, ".bsp");
    if (!(text_ends_nocase(path, ".ent") ? import_entities : import_textures)(probe, path) ||
        !tool_check_bsp(probe->tool, &probe->bsp, (EngineCheck){probe->path, .warns = true}) ||
        !bsp_encode(probe->arena, &probe->bsp, &file, probe->diag) ||
        !tool_write_files(probe->tool, &(FileOutput){map, &file, 1}, 1))
        return false;
    answer_text(&probe->answer, "map", map);
    return true;
}

static bool decompile_with_shaders(Probe *probe, const char *path) {
    if (!text_ends_nocase(path, ".map"))
        return diag_fail(probe->diag, FAILURE_USAGE, NO_SOURCE, "bad-flag-value",
                         "only a .map can hold Quake 3's curves; give a name that ends in .map");
    Shaders shaders = open_shaders(probe);
    Map map = decompile_ibsp(probe->arena, &probe->bsp, &shaders, probe->diag);
    return source_write(probe->arena, &map, path, &probe->answer, probe->diag);
}

bool mode_decompile(Probe *probe) {
    Arena *arena = probe->arena;
    const char *path = probe->options.decompile;
    if (!source_takes(path, probe->diag) || !answer_may_replace(path, probe->options.overwrites, probe->diag))
        return false;
    if (bsp_has_surfaces(&probe->bsp)) return decompile_with_shaders(probe, path);
    Textures textures = textures_with_pixels(probe);
    const char *wad = text_format(arena, "%.*s.textures.wad", (int)strlen(path) - 4, path);
    if (textures.count &&
        (!answer_may_replace(wad, probe->options.overwrites, probe->diag) ||
         !answer_file(&probe->answer, "wad", wad, encode_wad(probe, &textures), probe->diag)))
        return false;
    Map map = decompile(arena, &probe->bsp, textures.count ? path_name(wad) : NULL);
    return source_write(arena, &map, path, &probe->answer, probe->diag);
}
