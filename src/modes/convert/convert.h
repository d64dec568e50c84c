/* The modes that turn a mapper's files into others. */
#pragma once
#include "modes/common/mode.h"

bool mode_convert(ModeRun *run);
bool mode_make_wad(ModeRun *run);
bool mode_import(ModeRun *run);
