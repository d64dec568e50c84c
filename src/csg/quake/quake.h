/* Quake maps, as ericw-tools reads them. */
#pragma once
#include "csg/scene.h"

/* -add, -aliasdef, misc_external_map and -texturedefs. */
bool quake_prepare(Scene *scene);
