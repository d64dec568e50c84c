/* Running a tool without a shell, so that a test can signal it, overlap it with another, or deny it room. */
#pragma once
#include "test.h"

typedef struct {
    int max_file_bytes; /* 0 for no limit */
    bool lacks_reader;  /* its standard output is a pipe that nobody reads */
} Hardship;

typedef struct {
    int id, output;
} Process;

/* `words` are the name of a tool and its arguments. */
Process process_start(Test *t, const char *folder, const TextArray *words, Hardship hardship);
/* Waits until it has printed something, or ended, for some seconds at most. */
bool process_says_something(Process process);
/* Waits until it, and all that it has started, have ended. The status is -1 if a signal ended it. */
Ran process_finish(Arena *arena, Process process);
