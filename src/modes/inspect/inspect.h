/* The modes that tell what is in a compiled map. */
#pragma once
#include "modes/common/mode.h"

bool mode_info(ModeRun *run);
bool mode_check(ModeRun *run);
bool mode_point(ModeRun *run);
bool mode_vis_report(ModeRun *run);
