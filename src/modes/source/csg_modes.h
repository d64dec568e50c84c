/* The jobs that mapcsg does in place of a compile. */
#pragma once
#include "cli/tool.h"
#include "csg/csg.h"

extern const OptionSet csg_modes;
bool csg_modes_run(Tool *tool);

/* Reads the source that the command line names, and settles its game and the flags. */
bool csg_open_source(Tool *tool, Map *map, const Game **game, CsgOptions *options);
