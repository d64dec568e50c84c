/* The jobs that mapbsp does on a finished .bsp. */
#pragma once
#include "core/games/files/game_files.h"
#include "modes/common/answer.h"
#include "modes/export/export.h"

typedef struct {
    bool info, check, snags, overwrites;
    Vec3 point, trace_end;
    const char *trace, *diff, *simulate, *export_path, *import_path, *decompile;
    int hull, top;
    const char *point_file;
    TextArray wad_folders;
    GamePaths game_paths;
    ExportOptions export;
} ModeOptions;

typedef struct {
    Tool *tool;
    Arena *arena;
    Diag *diag;
    ModeOptions options;
    const char *path;
    Bytes file;
    Bsp bsp;
    Answer answer;
} Probe;

extern const OptionSet bsp_modes;
bool bsp_modes_run(Tool *tool);

typedef bool Mode(Probe *probe);
Mode mode_info, mode_check, mode_point;
Mode mode_trace, mode_snags, mode_diff, mode_simulate;
Mode mode_export, mode_import, mode_decompile;

Probe probe_start(Tool *tool);
/* Reads a .bsp that the probes may walk. */
bool probe_read(Arena *arena, const char *path, Bytes *file, Bsp *bsp, Diag *diag);
/* With the textures and coloured light that lie beside the map. */
bool probe_scene(Probe *probe, MeshScene *scene);
