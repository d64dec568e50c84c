/* NAME.hsz alone, for runs that reuse an earlier one's polygons. */
#pragma once
#include "csg_output.h"

/* As stage_read, but without the brushes and polygons. `hash` stands for all but the entities. */
bool stage_read_tables(Arena *arena, const char *name, CsgOutput *stage, uint64_t *hash, Diag *diag);
/* The file `old` with the lines of the entities of `stage`, and the bounds that they give its models. */
Bytes stage_tables_for_entities(Arena *arena, Bytes old, const CsgOutput *stage);
