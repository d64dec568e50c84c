/* The scripts of -simulate; docs/probing.md has the commands. */
#pragma once
#include "modes/common/output.h"

/* Reports the state after each wait, or with `every_frame` after each frame. False if the script is wrong, or
 * an expectation fails. `file` names the text in messages. */
bool script_run(Arena *arena, const Bsp *bsp, const char *text, const char *file, bool every_frame,
                ModeOutput *output, Diag *diag);

/* Numbered lines, without their comments, which start with # or //. */
typedef struct {
    const char *rest;
    Source source;
} Lines;

/* Null at the end. */
const char *lines_next(Arena *arena, Lines *lines);
