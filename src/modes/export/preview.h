/* maprad -preview. */
#pragma once
#include "cli/tool.h"

extern const OptionSet preview_modes;
bool preview_run(Tool *tool);
