/* One scene as each editor saves it: two world brushes, a light, a func_wall, a func_door and an info_null.
 * The second brush and the last two entities are hidden. Every brush spans 0 0 0 to 64 32 16. */
#pragma once
#include "mapcore/bytes.h"

typedef struct {
    int version;                 /* an .rmf's in tenths, from 14; a .jmf's */
    int path_direction_plus_one; /* adds a path "p" of three nodes, the second named "turn" */
    double corner_lift;          /* bends the top faces */
    double cordon_reach;         /* of a .jmf's, round the origin */
} EditorScene;

/* The kind is told from the end of `name`. */
Bytes editor_file(Arena *arena, const char *name, EditorScene scene);
