/* mapvis -report. */
#pragma once
#include "cli/tool.h"
#include "mapcore/portals.h"

extern const OptionSet vis_modes;
bool vis_report_run(Tool *tool);

/* From NAME.prt, or else from the tree. */
bool vis_find_portals(Tool *tool, const Bsp *bsp, PortalGraph *portals);
