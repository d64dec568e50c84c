/* What the parts of the engine check share. */
#pragma once
#include "core/games/engines.h"

typedef struct {
    Failure failure; /* none if the map loads all the same */
    Source source;
    const char *name, *rule, *text;
} Fault;

typedef struct {
    Arena *arena;
    const Engine *engine;
    const Bsp *bsp;
    EngineCheck asked;
    ARRAY(Fault) faults;
} Checker;

/* `is_fatal`: the engine quits, drops the map or overruns a buffer. `name` is as for diag_warning. */
void check_fault(Checker *checker, bool is_fatal, Source source, const char *name, const char *format, ...)
    PRINTF_LIKE(5, 6);

void check_textures(Checker *checker);
