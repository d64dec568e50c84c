/* Quake maps, as ericw-tools reads them. */
#pragma once
#include "csg/scene.h"

/* -add, -aliasdef, misc_external_map and -texturedefs. */
/* From the folder of the file that names it, the map's, or the working folder. Null if it is in none. */
const char *quake_locate_map(Scene *scene, const char *name, const char *named_in);
/* Turns each misc_external_map into the entity that it stands for. */
bool quake_place_prefabs(Scene *scene);
bool quake_prepare(Scene *scene);
