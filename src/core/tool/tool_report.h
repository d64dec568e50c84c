/* How a compile ends for other programs: -budget, -depfile, -json and -reportfile. */
#pragma once
#include "mapcore/tool.h"

/* The steps that can still fail the run. */
void tool_close_accounts(Tool *tool);
void tool_report(Tool *tool, Failure failure, double seconds);
