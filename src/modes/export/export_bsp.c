/* mapbsp -export: a compiled map as a scene or a web page, or its entities or textures as files of their own.
 */
#include "core/base/each.h"
#include "core/world/sweep.h"
#include "export.h"
#include "mapcore/wad.h"
#include "modes/common/spots.h"
#include "modes/export/page/page.h"

/* A file that lies beside the .bsp; null if there is none. */
static const char *companion(const ModeRun *run, const char *extension) {
    const char *path = tool_source_path(run->tool, extension);
    return file_exists(path) ? path : NULL;
}

/* Gives the textures whose pixels are in WADs those pixels, where it finds them. */
static bool find_textures(ModeRun *run) {
    Bsp *bsp = &run->bsp;
    if (!wad_fill_textures(run->arena, bsp->textures.items, bsp->textures.count, bsp->entities.items,
                           run->tool->home, run->tool->passed, &run->options.wad_folders, run->diag))
        return false;
    FOR_EACH (const Texture, texture, bsp->textures)
        if (texture_lacks_pixels(texture))
            diag_warning(run->diag, NO_SOURCE, "missing-texture",
                         "%s is in no WAD; name the WADs' folder with -wadpath", texture->name);
    return true;
}

bool mesh_scene_of_run(ModeRun *run, MeshScene *scene) {
    if (bsp_has_surfaces(&run->bsp)) {
        Shaders shaders = mode_open_shaders(run);
        *scene = mesh_scene_of_ibsp(run->arena, path_name(run->tool->input), &run->bsp, &shaders, run->diag);
        return true;
    }
    const char *lit = companion(run, ".lit");
    Bytes colours = {0};
    if (!find_textures(run) || (lit && !file_read(run->arena, lit, &colours, run->diag))) return false;
    *scene = mesh_scene_of_bsp(run->arena, path_name(run->tool->input), &run->bsp, colours);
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
static Overlay portal_overlay(ModeRun *run) {
    Overlay overlay = {"Portals", {{0.8, 0.4, 1}}};
    const char *path = companion(run, ".prt");
    PortalGraph graph;
    if (!path) return overlay;
    if (portals_read(run->arena, path, &run->bsp, &graph, diag_create(run->arena)))
        for (int i = 0; i < graph.portals.count; i++)
            ARRAY_PUSH(run->arena, &overlay.shapes, graph.portals.items[i].winding);
    else
        diag_note(run->diag, source_file(path), "stale-portals",
                  "this does not fit the .bsp, so no portals are shown");
    return overlay;
}

static Overlay trail_overlay(ModeRun *run) {
    Overlay overlay = {"Leak trail", {{1, 0, 0}}};
    const char *path = companion(run, ".pts");
    const char *text = path ? file_read_text(run->arena, path, diag_create(run->arena)) : NULL;
    TextArray lines = text_split(run->arena, text ? text : "", "\n");
    Vec3 ends[2] = {0};
    int count = 0;
    for (int i = 0; i < lines.count; i++) {
        if (text_scan_numbers(lines.items[i], ends[1].at, 3) < 3) continue;
        if (count++) ARRAY_PUSH(run->arena, &overlay.shapes, winding_copy(run->arena, (Winding){ends, 2}));
        ends[0] = ends[1];
    }
    return overlay;
}

static Bytes encode_page(ModeRun *run, const MeshScene *scene) {
    Arena *arena = run->arena;
    Overlays overlays = {0};
    if (bsp_has_surfaces(&run->bsp)) {
        ARRAY_PUSH(arena, &overlays, portal_overlay(run));
        ARRAY_PUSH(arena, &overlays, trail_overlay(run));
        return page_encode(arena, scene, &overlays, NULL);
    }
    Level level = level_of(arena, &run->bsp);
    for (int hull = 0; hull < game_of_format(run->bsp.format)->hull_count; hull++)
        ARRAY_PUSH(arena, &overlays, hull_overlay(arena, &level, hull));
    ARRAY_PUSH(arena, &overlays, portal_overlay(run));
    ARRAY_PUSH(arena, &overlays, snag_overlay(arena, &run->bsp, run->options.hull));
    ARRAY_PUSH(arena, &overlays, trail_overlay(run));
    return page_encode(arena, scene, &overlays, &run->bsp);
}

static bool export_textures(ModeRun *run, const char *path) {
    if (!mode_has_own_textures(run) || !find_textures(run)) return false;
    Textures textures = mode_textures_with_pixels(run);
    output_int(&run->output, "textures", textures.count);
    if (!text_ends_nocase(path, ".wad"))
        return pictures_write(run->arena, path, &textures, run->options.overwrites, run->diag);
    return mode_write_wad(run, path, &textures, game_of_format(run->bsp.format));
}

bool mode_export_bsp(ModeRun *run) {
    const char *path = run->options.value;
    if (text_ends_nocase(path, ".ent"))
        return output_may_replace(path, run->options.overwrites, run->diag) &&
               output_file(&run->output, "entities", path,
                           bytes_of_text(text_copy(run->arena, (const char *)run->bsp.entity_text.data,
                                                   run->bsp.entity_text.size)),
                           run->diag);
    if (text_ends_nocase(path, ".wad") || (*path && !*path_name(path))) return export_textures(run, path);
    bool is_page = text_ends_nocase(path, ".html");
    if (!is_page && !export_takes(path))
        return diag_fail(
            run->diag, FAILURE_USAGE, NO_SOURCE, "bad-flag-value",
            "-export takes a name that ends in .html, .glb, .gltf, .obj, .ent, .wad or /, not \"%s\"", path);
    MeshScene scene;
    if (!mesh_scene_of_run(run, &scene)) return false;
    if (is_page) return output_file(&run->output, "page", path, encode_page(run, &scene), run->diag);
    if (!run->options.export.omits_collisions)
        (bsp_has_surfaces(&run->bsp) ? mesh_scene_add_ibsp_collisions
                                     : mesh_scene_add_collisions)(run->arena, &scene, &run->bsp);
    return export_scene(run->arena, &scene, &run->options.export, path, &run->output, run->diag);
}
