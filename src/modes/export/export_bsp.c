/* mapbsp -export: a compiled map as a scene or a web page, or its entities or textures as files of their own.
 */
#include "core/base/each.h"
#include "export.h"
#include "mapcore/wad.h"
#include "modes/export/page/page.h"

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
    const char *lit = tool_source_path(run->tool, ".lit");
    Bytes colours = {0};
    if (!find_textures(run) || (file_exists(lit) && !file_read(run->arena, lit, &colours, run->diag)))
        return false;
    *scene = mesh_scene_of_bsp(run->arena, path_name(run->tool->input), &run->bsp, colours);
    return true;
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
    if (is_page) return output_file(&run->output, "page", path, page_encode(run, &scene), run->diag);
    if (!run->options.export.omits_collisions)
        (bsp_has_surfaces(&run->bsp) ? mesh_scene_add_ibsp_collisions
                                     : mesh_scene_add_collisions)(run->arena, &scene, &run->bsp);
    return export_scene(run->arena, &scene, &run->options.export, path, &run->output, run->diag);
}
