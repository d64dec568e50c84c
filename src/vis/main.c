/* mapvis: which leaves can see each other. */
#include "mapcore/surface_keys.h"
#include "mapcore/tool.h"
#include "vis.h"
#include "vis_report.h"

static bool run(Tool *tool) {
    Bsp bsp;
    PortalGraph portals;
    VisOptions options = vis_default_options();
    options.simd = tool->simd;
    arena_start_small(tool->arena);
    if (!tool_read_bsp(tool, tool_source_path(tool, ".bsp"), &bsp) ||
        !surface_keys_adopt(tool->arena, &bsp, tool_source_path(tool, ".texinfo.json"), tool->diag) ||
        !tool_apply_options(tool, target_for_format(bsp.format), &options) ||
        !vis_options_from_map(&options, &bsp, tool->diag) ||
        !portals_read(tool->arena, tool_source_path(tool, ".prt"), &bsp, &portals, tool->diag) ||
        !vis_compute(tool->arena, tool->pool, &bsp, &portals, &options, tool->diag))
        return false;
    tool_chart(tool, &bsp);
    return bsp_write(&bsp, tool_path(tool, ".bsp"), tool->diag);
}

int main(int argc, char **argv) {
    const Command command = {"mapvis", "finds which leaves of a map can see each other", vis_option_set,
                             .modes = vis_modes};
    Tool tool;
    bool succeeded =
        tool_start(&tool, &command, argc, argv) && (tool.in_mode ? vis_report_run(&tool) : run(&tool));
    return tool_finish(&tool, succeeded);
}
