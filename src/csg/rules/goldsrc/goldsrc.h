/* GoldSrc maps, as zhlt and its descendants read them. */
#pragma once
#include "csg/scene.h"

/* info_compile_parameters, the hull and null files, and info_hullshape. */
bool goldsrc_prepare(Scene *scene);
/* Shared models, light styles and the entities that only the light stage reads. */
void goldsrc_finish(Scene *scene);
