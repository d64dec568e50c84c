/* The entities of a .bsp file, found and replaced without decoding the rest. */
#pragma once
#include "mapcore/bytes.h"

enum { BSP_FILE_PIECES = 7 };

/* False if the file is too damaged to have them replaced, or has Xash3D's second directory. */
bool bsp_file_entities(Bytes file, Bytes *lump);
/* The file as bsp_write would have made it with this text. bsp_file_entities must have accepted it. */
void bsp_file_with_entities(Arena *arena, Bytes file, const char *text, Bytes pieces[BSP_FILE_PIECES]);
