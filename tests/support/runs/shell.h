/* Tests of what a mapper does at a shell, as rows. Each row runs in a fresh copy of one prepared folder. */
#pragma once
#include "test.h"

typedef struct {
    const char *name, *command;
    Failure status;
    const char *part; /* of what it prints; may be null */
} ShellCase;

/* A new folder with goldsrc.wad and quake.wad. */
const char *shell_folder(Test *t);
/* The sketch (sketch.h) lies in a small room, whose worldspawn has `keys`, as "wad=quake.wad;message=old". */
void shell_write_map(Test *t, const char *folder, const char *name, const char *keys, const char *sketch);
/* Commands may use `snapshot`, which prints the names and checksums of all files. */
void shell_cases_run(Test *t, const char *folder, const ShellCase *cases, size_t count);
#define RUN_SHELL_CASES(t, folder, cases) shell_cases_run(t, folder, cases, COUNT_OF(cases))
