/* Arenas carry their family's record of files, as they do its heap. */
#pragma once
#include "mapcore/arena.h"

typedef struct FileRecord FileRecord;

void arena_set_file_record(Arena *arena, FileRecord *record);
/* Null if there is none. */
FileRecord *arena_file_record(const Arena *arena);
