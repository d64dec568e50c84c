/* The survey behind rad_find_reach. */
#pragma once
#include "light_set.h"

typedef ARRAY(const LightSet *) LightSetList;

LightReach reach_survey(Arena *arena, const Scene *scene, const LightSetList *sets, const FaceProbes *probes);
