/* mapvis: which leaves can see each other. */
#include "modes/inspect/inspect.h"
#include "vis/vis.h"

static const Mode modes[] = {
    {{"report", "list the places that draw the most faces, and the portals that cost mapvis the most"},
     READS_BSP,
     .run = mode_vis_report},
};

static const Option mode_rows[] = {
    {"top", "list this many of each (10); 0 for all", MODE_FIELD(top), .kind = OPTION_INT, .max = 1e9},
};
static const OptionGroup mode_group = {"Flags of -report", OPTION_ROWS(mode_rows)};
static const OptionGroup *const groups[] = {&mode_group};

int main(int argc, char **argv) {
    const Command command = {.name = "mapvis",
                             .summary = "finds which leaves of a map can see each other",
                             .stage = STAGE_VIS,
                             .options = vis_option_set,
                             .compile = vis_stage_run,
                             .modes_title = "A mode, which leaves NAME.bsp as it is",
                             .modes = modes,
                             .mode_count = COUNT_OF(modes),
                             .mode_options = {groups, COUNT_OF(groups)}};
    return tool_main(&command, argc, argv);
}
