/* Reading a source of any kind: a .map, or an editor's own .rmf, .jmf or .vmf. */
#pragma once
#include "mapcore/game.h"
#include "mapcore/map.h"

typedef enum { HIDDEN_KEEP, HIDDEN_DROP, HIDDEN_AS_EDITOR } HiddenRule;

typedef struct {
    HiddenRule hidden;
    bool keeps_bent_faces;
} SourceOptions;

/* The kind is told from the name's ending. */
bool source_read(Arena *arena, Pool *pool, const char *path, SourceOptions options, Map *map, Diag *diag);
/* The same for an editor's file that is in memory. */
bool source_import(Arena *arena, Bytes file, const char *path, SourceOptions options, Map *map, Diag *diag);
/* Gives sides that have Source's tool materials the game's own tool textures. */
void source_name_tools(Arena *arena, Map *map, const Game *game, Diag *diag);
