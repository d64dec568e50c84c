/* The modes that try out how a compiled map collides. */
#pragma once
#include "modes/common/mode.h"

bool mode_trace(ModeRun *run);
bool mode_snags(ModeRun *run);
bool mode_diff(ModeRun *run);
bool mode_simulate(ModeRun *run);
