/* Brush primitives in the games whose textures are in WADs. */
#pragma once
#include "csg/scene.h"

/* Turns the projections of every brushDef into texels. It is silent, as loading the textures tells of all
 * that is wrong with the WADs. Returns the first brush with a drawn texture whose size had to be guessed, or
 * null. */
const MapBrush *scene_count_in_texels(const Scene *scene);
