/* maprad -preview: pictures of the map as it is lit, drawn by render.c from each player start and from above.
 */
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

bool mode_preview(ModeRun *run) {
    const Arguments *arguments = &run->tool->arguments;
    MeshScene scene;
    if (options_position(arguments, "angles") && !options_position(arguments, "camera"))
        return mode_refuse(run, "-angles needs -camera X Y Z");
    if (!mesh_scene_of_run(run, &scene)) return false;
    if (!scene.lightmap.pixels)
        diag_note(run->diag, source_file(run->path), "not-lit-yet",
                  "the map has no light, so it is drawn evenly; run maprad first");
    output_list(&run->output, "pictures");
    return save_pictures(run, &scene);
}
