#include "preview.h"
#include "modes/inspect/modes.h"
#include "render.h"

typedef struct {
    bool preview;
    Viewpoint camera;
    double fov_degrees;
    int width, height;
    TextArray wad_folders;
} PreviewOptions;

#define FIELD(name) .offset = offsetof(PreviewOptions, name)
static const Option mode_rows[] = {
    {"preview",
     "draw the map as it is lit now: NAME.start1.png and so on from the player starts, and NAME.overview.png",
     FIELD(preview)},
};
static const Option setting_rows[] = {
    {"camera", "draw only NAME.camera.png, from here", FIELD(camera.origin), .kind = OPTION_VECTOR},
    {"angles", "where the camera looks; a positive pitch is down", FIELD(camera.angles),
     .kind = OPTION_VECTOR, .placeholder = "PITCH YAW ROLL"},
    {"fov", "degrees from left to right (90)", FIELD(fov_degrees), .kind = OPTION_NUMBER, .min = 1,
     .max = 170},
    {"width", "in pixels (960)", FIELD(width), .kind = OPTION_INT, .min = 1, .max = 8192},
    {"height", "in pixels (540)", FIELD(height), .kind = OPTION_INT, .min = 1, .max = 8192},
    {"wadpath", "a folder of WADs, as when lighting", FIELD(wad_folders), .kind = OPTION_LIST,
     .placeholder = "DIR"},
};
static const OptionGroup mode_group = {"A mode, which reads NAME.bsp and lights nothing",
                                       OPTION_ROWS(mode_rows)};
static const OptionGroup setting_group = {"Flags of -preview", OPTION_ROWS(setting_rows)};
static const OptionGroup *const groups[] = {&mode_group, &setting_group};
const OptionSet preview_modes = {groups, COUNT_OF(groups)};

static bool save(Probe *probe, Arena *scratch, const char *name, Image image) {
    answer_row(&probe->answer);
    return answer_file(&probe->answer, "file",
                       tool_path(probe->tool, text_format(probe->arena, ".%s.png", name)),
                       image_encode_png(scratch, image), probe->diag);
}

static bool save_view(Probe *probe, const MeshScene *scene, const PreviewOptions *options, const char *name,
                      Viewpoint eye) {
    Arena *scratch = arena_create_child(probe->arena);
    bool saved =
        save(probe, scratch, name,
             render_view(scratch, scene, eye, options->fov_degrees, options->width, options->height));
    answer_vector(&probe->answer, "camera", eye.origin, 2);
    answer_vector(&probe->answer, "angles", eye.angles, 2);
    arena_destroy(scratch);
    return saved;
}

static bool save_pictures(Probe *probe, const MeshScene *scene, const PreviewOptions *options) {
    if (options_position(&probe->tool->arguments, "camera"))
        return save_view(probe, scene, options, "camera", options->camera);
    Viewpoints starts = player_starts(probe->arena, &probe->bsp.entities);
    for (int i = 0; i < starts.count; i++) {
        starts.items[i].origin.z += scene->eye_height;
        if (!save_view(probe, scene, options, text_format(probe->arena, "start%d", i + 1), starts.items[i]))
            return false;
    }
    Overview overview = render_overview(probe->arena, scene, options->width, options->height);
    if (!save(probe, probe->arena, "overview", overview.image)) return false;
    answer_vector(&probe->answer, "centre", overview.centre, 2);
    answer_number(&probe->answer, "units_per_pixel", overview.units_per_pixel, 4);
    return true;
}

static bool run(Probe *probe) {
    const Arguments *arguments = &probe->tool->arguments;
    PreviewOptions options = {.fov_degrees = 90, .width = 960, .height = 540};
    MeshScene scene;
    if (!options_apply(probe->arena, preview_modes, arguments, NULL, &options, probe->diag)) return false;
    if (options_position(arguments, "angles") && !options_position(arguments, "camera"))
        return diag_fail(probe->diag, FAILURE_USAGE, NO_SOURCE, "usage", "-angles needs -camera X Y Z");
    probe->options.wad_folders = options.wad_folders;
    if (!probe_read(probe->arena, probe->path, &probe->file, &probe->bsp, probe->diag) ||
        !probe_scene(probe, &scene))
        return false;
    if (!scene.lightmap.pixels)
        diag_note(probe->diag, source_file(probe->path), "not-lit-yet",
                  "the map has no light, so it is drawn evenly; run maprad first");
    answer_list(&probe->answer, "pictures");
    return save_pictures(probe, &scene, &options);
}

bool preview_run(Tool *tool) {
    Probe probe = probe_start(tool);
    return answer_finish(&probe.answer, tool, run(&probe));
}
