/* Bounce by virtual lights, for Quake and Quake 3. */
#pragma once
#include "rad/direct/light_set.h"

typedef struct {
    int bounces;
    Tolerance tolerance;
    /* Makes lights of what the lightmaps gained in the last pass or, if `is_last`, in all passes. */
    Lights (*make_lights)(Arena *arena, void *bake, bool is_last);
    /* Lights one lightmap. In the last pass that is its bounce; in the others it is only noted as its gain.
     * `pass` counts from 1. */
    void (*receive)(Worker *worker, void *bake, int lightmap, const LightSet *lights, int pass, bool is_last);
} VirtualLightRules;

/* Returns the lights of the last pass, in `arena`. */
LightSet bounce_by_virtual_lights(Arena *arena, const Scene *scene, const VirtualLightRules *rules,
                                  void *bake);
