/* maprad: lightmaps. */
#include "export/preview.h"
#include "mapcore/file.h"
#include "mapcore/reuse.h"
#include "mapcore/surface_keys.h"
#include "mapcore/tool.h"
#include "rad.h"

static bool light_map(Tool *tool, const Cache *cache) {
    Bsp bsp;
    Engine engine;
    if (!tool_read_bsp(tool, tool_source_path(tool, ".bsp"), &bsp) ||
        !tool_check_early(tool, &bsp, &engine) ||
        !surface_keys_adopt(tool->arena, &bsp, tool_source_path(tool, ".texinfo.json"), tool->diag))
        return false;
    RadOptions options = rad_options_of_map(tool->arena, &bsp, tool->diag);
    if (!tool_apply_options(tool, target_for_format(bsp.format), &options)) return false;
    rad_options_settle(&options, &tool->arguments, &bsp);

    RadJob job = {tool->arena,
                  tool->pool,
                  tool->diag,
                  tool->simd,
                  &options,
                  &bsp,
                  tool->home,
                  tool->program_folder,
                  .output_path = tool->output,
                  .cache = cache,
                  .engine = &engine};
    RadFiles files;
    if (!rad_light(&job, &files) || !tool_check_bsp(tool, &bsp, (EngineCheck){0})) return false;
    /* An old file would no longer fit the lighting lump, so it goes even when there is no new one. */
    const FileOutput others[] = {file_output(tool_path(tool, ".lit"), &files.lit),
                                 file_output(tool_path(tool, ".lux"), &files.lux)};
    if (options.quake.lit_only) return file_write_together(NULL, others, 1, tool->diag);
    return bsp_write_with(tool->pool, &bsp, tool_path(tool, ".bsp"), others,
                          options.quake.only_entities ? 0 : (int)COUNT_OF(others), tool->diag);
}

static bool run(Tool *tool) {
    Cache cache = cache_of_tool(tool, "");
    return reuse_or_run(tool, &cache, rad_digest_entities, light_map);
}

int main(int argc, char **argv) {
    const Command command = {.name = "maprad",
                             .summary = "lights a compiled map",
                             .options = rad_option_set(),
                             .modes = preview_modes};
    Tool tool;
    bool succeeded =
        tool_start(&tool, &command, argc, argv) && (tool.in_mode ? preview_run(&tool) : run(&tool));
    return tool_finish(&tool, succeeded);
}
