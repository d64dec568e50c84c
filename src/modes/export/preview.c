/* maprad -preview: pictures of the map as it is lit, drawn by render.c from each player start and from above.
 */
#include "core/base/each.h"
#include "export.h"
#include "render.h"

static bool save(ModeRun *run, Arena *scratch, const char *name, Image image) {
    output_row(&run->output);
    return output_file(&run->output, "file", tool_path(run->tool, text_format(run->arena, ".%s.png", name)),
                       image_encode_png(scratch, image), run->diag);
}

static bool save_view(ModeRun *run, const MeshScene *scene, const char *name, Viewpoint eye) {
    const ModeOptions *options = &run->options;
    Arena *scratch = arena_create_child(run->arena);
    bool saved =
        save(run, scratch, name,
             render_view(scratch, scene, eye, options->fov_degrees, options->width, options->height));
    output_vector(&run->output, "camera", eye.origin, 2);
    output_vector(&run->output, "angles", eye.angles, 2);
    arena_destroy(scratch);
    return saved;
}

static bool save_pictures(ModeRun *run, const MeshScene *scene) {
    const ModeOptions *options = &run->options;
    if (options_position(&run->tool->arguments, "camera"))
        return save_view(run, scene, "camera",
                         (Viewpoint){.origin = options->camera, .angles = options->camera_angles});
    Viewpoints starts = player_starts(run->arena, &run->bsp.entities);
    for (int i = 0; i < starts.count; i++) {
        starts.items[i].origin.z += scene->eye_height;
        if (!save_view(run, scene, text_format(run->arena, "start%d", i + 1), starts.items[i])) return false;
    }
    Overview overview = render_overview(run->arena, scene, options->width, options->height);
    if (!save(run, run->arena, "overview", overview.image)) return false;
    output_vector(&run->output, "centre", overview.centre, 2);
    output_number(&run->output, "units_per_pixel", overview.units_per_pixel, 4);
    return true;
}

/* Holes stay, so a grate still shows what is behind it. */
static void hide_textures(MeshScene *scene) {
    FOR_EACH (MeshMaterial, material, scene->materials)
        for (size_t i = 0; i < (size_t)material->image.width * (size_t)material->image.height; i++)
            memset(material->image.pixels + 4 * i, material->image.pixels[4 * i + 3] / 2, 3);
}

static void show_floor_load(ModeRun *run, MeshScene *scene) {
    FloorLoad load = floor_load_of(run->arena, scene, &run->bsp);
    load.mesh.material = scene->materials.count;
    ARRAY_PUSH(run->arena, &scene->materials, (MeshMaterial){"faces in view", load.ramp});
    ARRAY_PUSH(run->arena, &scene->nodes.items[0].meshes, load.mesh);
    scene->lightmap = (Image){0};
    output_int(&run->output, "faces_at_red", load.max_faces);
}

bool mode_preview(ModeRun *run) {
    const Arguments *arguments = &run->tool->arguments;
    MeshScene scene;
    if (options_position(arguments, "angles") && !options_position(arguments, "camera"))
        return mode_refuse(run, "-angles needs -camera X Y Z");
    if (!mesh_scene_of_run(run, &scene)) return false;
    if (!scene.lightmap.pixels && run->options.view != VIEW_FACES)
        diag_note(run->diag, source_file(run->path), "not-lit-yet",
                  "the map has no light, so it is drawn evenly; run maprad first");
    scene.lightmap_scale *= run->options.brightness;
    scene.shows_luxels = run->options.shows_luxels;
    if (run->options.view != VIEW_TEXTURES) hide_textures(&scene);
    if (run->options.view == VIEW_FACES) show_floor_load(run, &scene);
    output_list(&run->output, "pictures");
    return save_pictures(run, &scene);
}
