/* mapcompile's flags, and those that it gives each stage. */
#pragma once
#include "mapcore/options.h"

typedef enum { STAGE_CSG, STAGE_BSP, STAGE_VIS, STAGE_RAD, STAGE_COUNT } StageId;
extern const char *const stage_tools[STAGE_COUNT];

typedef enum { PRESET_NONE, PRESET_FAST, PRESET_FINAL } Preset;

/* What may differ between the maps of a pack. */
typedef struct {
    int preset;
    const char *game, *simd, *out_folder, *install_folder;
    TextArray stage_flags[STAGE_COUNT], wad_folders, game_folders, budgets, content_folders, stock_folders;
    bool chart, strict, verbose, low_priority, no_log, no_cache, res, zip;
} MapSettings;

typedef struct {
    MapSettings map;
    int threads;
    const char *shard, *junit_path, *depfile;
    bool quiet, pause, watch, json, annotate, help, reference, version;
} Settings;

extern const OptionSet compile_options, compile_map_options;

bool settings_split(Arena *arena, OptionSet set, int count, char *const *words, Arguments *arguments,
                    Diag *diag);
bool settings_apply(Arena *arena, OptionSet set, const Arguments *arguments, Settings *settings, Diag *diag);

typedef ARRAY(char *) Words;

/* Blanks part them, but for those within a word that starts with one of `quotes`. Nothing is expanded. */
Words words_split(Arena *arena, const char *text, const char *quotes);
/* Those that shape the stage's result. */
TextArray settings_stage_flags(Arena *arena, const MapSettings *settings, StageId stage);
