/* maprad: lightmaps. */
#include "export/preview.h"
#include "mapcore/file.h"
#include "mapcore/reuse.h"
#include "mapcore/surface_keys.h"
#include "mapcore/tool.h"
#include "rad.h"

/* An old file would no longer fit the lighting lump, so it goes even when there is no new one. */
static bool replace_file(Tool *tool, const char *extension, Bytes contents) {
    const char *path = tool_path(tool, extension);
    return contents.size ? file_write(path, contents, tool->diag) : file_remove(path, tool->diag);
}

static bool light_map(Tool *tool, const Cache *cache) {
    Bsp bsp;
    if (!tool_read_bsp(tool, tool_source_path(tool, ".bsp"), &bsp) ||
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
                  .cache = cache};
    RadFiles files;
    if (!rad_light(&job, &files)) return false;
    tool_chart(tool, &bsp);
    if (options.quake.lit_only) return replace_file(tool, ".lit", files.lit);
    if (!bsp_write_shared(tool->pool, &bsp, tool_path(tool, ".bsp"), tool->diag)) return false;
    return options.quake.only_entities ||
           (replace_file(tool, ".lit", files.lit) && replace_file(tool, ".lux", files.lux));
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
