/* Bounce by virtual lights, for Quake and Quake 3. */
#pragma once
#include "rad/direct/light_set.h"

typedef struct {
    int bounces;
    /* Turns what the lightmaps gained in the last pass into lights. `arena` lasts for one bounce. */
    LightSet (*make_lights)(Arena *arena, void *bake);
    /* Adds their light to one lightmap, and notes it as that lightmap's gain. `bounce` counts from 1. */
    void (*receive)(Worker *worker, void *bake, int lightmap, const LightSet *lights, int bounce);
} VirtualLightRules;

void bounce_by_virtual_lights(const Scene *scene, const VirtualLightRules *rules, void *bake);
