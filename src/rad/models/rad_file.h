/* Files of texture lights (.rad): lines of a texture's name and one, three or four numbers. */
#pragma once
#include "mapcore/diag.h"

typedef struct {
    const char *texture;
    const char *value; /* the numbers, as text */
    Source source;
} RadLine;

typedef ARRAY(RadLine) RadLines;

/* Appends the file's lines. One that cannot be understood is skipped with a warning. */
bool rad_file_read(Arena *arena, const char *path, RadLines *lines, Diag *diag);
