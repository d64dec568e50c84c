/* A lit wall is itself a dim light. So each piece of lightmap becomes a light, as bright as what it has just
 * gained and coloured by its texture, and the map is lit again by those, through the same add_direct_light.
 * What that adds is the first bounce, and makes the lights of the second. The idea is that of Keller,
 * "Instant Radiosity" (SIGGRAPH 1997).
 *
 * Only the mean of a piece's light is passed on, so all passes but the last can be rough. And light adds up,
 * so the last pass gives the luxels every bounce at once, from lights that are the sum of all passes. Many
 * bounces therefore cost little more than one.
 *
 * The models differ in how large a piece is. A luxel gets its bounce in receive_bounce, in
 * models/quake/bounce.c or models/quake3/bounce.c. */
#include "virtual_lights.h"

#define ROUGH_PASS 4 /* multiplies the grain */

/* Where there are fewer, every face sees the same ones, so their errors do not cancel; and they cost little.
 */
enum { SMALL_MAP_LIGHTS = 1024 };

typedef struct {
    const VirtualLightRules *rules;
    void *bake;
    LightSet lights;
    int number;
    bool is_last;
} BouncePass;

static void receive(void *context, int lightmap, Worker *worker) {
    const BouncePass *pass = context;
    pass->rules->receive(worker, pass->bake, lightmap, &pass->lights, pass->number, pass->is_last);
}

/* Returns whether there was any light. */
static bool run_pass(Arena *arena, const Scene *scene, BouncePass *pass) {
    Tolerance tolerance = pass->rules->tolerance;
    if (!pass->is_last) tolerance.grain *= ROUGH_PASS;
    const Lights lights = pass->rules->make_lights(arena, pass->bake, pass->is_last);
    if (lights.count < SMALL_MAP_LIGHTS) tolerance.grain /= 4;
    pass->lights = light_set_build(arena, scene, &lights, tolerance);
    if (light_set_is_empty(&pass->lights)) return false;
    scene_for_lightmaps(scene, pass->is_last ? "bounce" : "earlier bounce", receive, pass);
    return true;
}

LightSet bounce_by_virtual_lights(Arena *arena, const Scene *scene, const VirtualLightRules *rules,
                                  void *bake) {
    BouncePass pass = {rules, bake, .number = 1};
    for (bool any_light = true; pass.number < rules->bounces && any_light; pass.number++) {
        Arena *passing = arena_create_child(arena);
        any_light = run_pass(passing, scene, &pass);
        arena_destroy(passing);
    }
    pass.is_last = true;
    run_pass(arena, scene, &pass);
    return pass.lights;
}
