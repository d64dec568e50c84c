/* maprad -preview. */
#pragma once
#include "mapcore/tool.h"

extern const OptionSet preview_modes;
bool preview_run(Tool *tool);
