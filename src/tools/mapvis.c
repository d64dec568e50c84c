/* mapvis: which leaves can see each other. */
#include "cli/stages/reuse.h"
#include "cli/tool_log.h"
#include "core/base/system/system.h"
#include "core/formats/bsp/surface_keys.h"
#include "mapcore/file.h"
#include "modes/inspect/vis_report.h"
#include "vis/vis.h"

enum { SLOW_SECONDS = 10, BLAMED_IF_SLOW = 5, MAX_UNASKED_BYTES = 32 << 20 };

static bool find_visibility(Tool *tool, const Cache *cache) {
    Bsp bsp;
    Engine engine;
    PortalGraph portals;
    VisOptions options = vis_default_options();
    options.simd = tool->simd;
    options.started_at = tool->log->started_at;
    options.arguments = &tool->arguments;
    if (!tool_read_bsp(tool, tool_source_path(tool, ".bsp"), &bsp) ||
        !tool_check_early(tool, &bsp, &engine) ||
        !surface_keys_adopt(tool->arena, &bsp, tool_source_path(tool, ".texinfo.json"), tool->diag) ||
        !tool_apply_options(tool, game_of_format(bsp.format), &options) ||
        !vis_options_from_map(&options, &bsp, tool->diag) || !vis_find_portals(tool, &bsp, &portals))
        return false;
    const char *name = tool->passed;
    if (options.blamed > 0) blame_portals(tool->arena, name, &bsp, &portals, options.blamed, tool->diag);
    Context context = {.pool = tool->pool, .diag = tool->diag, .cache = cache};
    if (!vis_run(tool->arena, &context, &bsp, &portals, &options, &bsp)) return false;
    /* Blaming reads mapcsg's files, which for a huge map take more memory than the flow. */
    if (options.blamed < 0 && options.seconds == 0 && system_seconds() - options.started_at > SLOW_SECONDS &&
        file_size(text_format(tool->arena, "%s.p0", name)) < MAX_UNASKED_BYTES)
        blame_portals(tool->arena, name, &bsp, &portals, BLAMED_IF_SLOW, tool->diag);
    return tool_check_bsp(tool, &bsp, (EngineCheck){0}) && tool_write_bsp(tool, &bsp, NULL, 0);
}

static bool run(Tool *tool) {
    Cache cache = cache_of_tool(tool, "time");
    if (cache.use != CACHE_KEEPS) arena_start_small(tool->arena);
    return reuse_or_run(tool, &cache, vis_hash_entities, find_visibility);
}

int main(int argc, char **argv) {
    const Command command = {"mapvis", "finds which leaves of a map can see each other", vis_option_set,
                             STAGE_VIS, vis_modes};
    Tool tool;
    bool succeeded =
        tool_start(&tool, &command, argc, argv) && (tool.in_mode ? vis_report_run(&tool) : run(&tool));
    return tool_finish(&tool, succeeded);
}
