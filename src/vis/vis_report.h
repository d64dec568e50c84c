/* mapvis -report. */
#pragma once
#include "mapcore/tool.h"

extern const OptionSet vis_modes;
bool vis_report_run(Tool *tool);
