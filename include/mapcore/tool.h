/* What the four executables share: the command line, the log, progress and the exit code. */
#pragma once
#include "mapcore/engine.h"
#include "mapcore/options.h"
#include "mapcore/pool.h"
#include "mapcore/simd.h"

#define MAPTOOLS_VERSION "0.1.0"

typedef struct {
    const char *name;    /* "mapvis" */
    const char *summary; /* one line for -help */
    OptionSet options;
    bool first_stage; /* starts a new log, and takes an output name after the input */
    /* Jobs other than compiling. Each row of the first group asks for one; other groups hold their flags. */
    OptionSet modes;
} Command;

typedef struct {
    const Command *command;
    Arena *arena;
    Pool *pool;
    Diag *diag;
    SimdLevel simd;
    Arguments arguments;
    const char *input;  /* the map's name as given, less its extension */
    const char *output; /* likewise, for what is written; usually the same */
    const char *program_folder;
    bool verbose, chart, strict;
    struct ToolLog *log;
    bool incremental;
    bool json;        /* standard output is one JSON document, with a version field; messages go to stderr */
    bool in_mode;     /* one of the command's modes was asked for: no .log or .err is read or written */
    const char *home; /* the output as it would be without -o: NAME.rad and the like lie there */
    TextArray budgets;
    const char *depfile;
    EngineFlags engine_flags;
    int first_check_message; /* where those of tool_check_bsp start; 0 until it has run */
} Tool;

/* ".map", and those of editors' own files; then null. */
extern const char *const tool_source_extensions[];
bool tool_is_source_name(const char *name);
/* Less the extension of a source, a .bsp or a .prt. */
const char *tool_bare_name(Arena *arena, const char *name);
/* The file that was named; for a bare name, a .map before an editor's file. It may not exist. */
const char *tool_find_source(Arena *arena, const char *named);
/* A usage error if a report is to go to what looks like a source or a map, as when its name was left out. */
bool tool_may_write(const char *path, Diag *diag);

/* False on a usage error and after -help or -version; call tool_finish either way. Later stages refuse
 * to start while NAME.err holds an earlier stage's failure, as editors ignore exit codes. */
bool tool_start(Tool *tool, const Command *command, int argc, char **argv);
/* options_apply for the tool's own flags. Set the target's defaults, and any keys, before this. */
bool tool_apply_options(Tool *tool, const Target *target, void *settings);
/* The output name with `extension`, such as ".bsp". */
const char *tool_path(const Tool *tool, const char *extension);
/* What a later stage reads: the same, unless the input is a .bsp too (IN.bsp OUT.bsp). */
const char *tool_source_path(const Tool *tool, const char *extension);
/* The .bsp that mapbsp left. It is refused if mapcsg has run since. */
bool tool_read_bsp(Tool *tool, const char *path, Bsp *bsp);
/* With -chart, shows the map's budgets in its engine. */
void tool_chart(const Tool *tool, const Bsp *bsp);
/* The last step before any .bsp is written: the chart, and engine_check. */
bool tool_check_bsp(Tool *tool, const Bsp *bsp, EngineCheck check);
/* For a slow stage: refuses at its start a map that would be refused at its end whatever its light. */
bool tool_check_early(Tool *tool, const Bsp *bsp, Engine *engine);
/* Closes the log, writes or removes NAME.err, frees everything, and returns the exit code. */
int tool_finish(Tool *tool, bool succeeded);
