/* A lit wall is itself a dim light. So each piece of lightmap becomes a light, as bright as what it has just
 * gained and coloured by its texture, and the map is lit again by those, through the same add_direct_light.
 * What that adds is the first bounce, and makes the lights of the second. The idea is that of Keller,
 * "Instant Radiosity" (SIGGRAPH 1997).
 *
 * The models differ in how large a piece is and how finely they receive. A luxel gets its bounce in
 * receive_bounce, in models/quake/bounce.c or models/quake3/bounce.c. */
#include "virtual_lights.h"

typedef struct {
    const VirtualLightRules *rules;
    void *bake;
    LightSet lights;
    int bounce;
} BouncePass;

static void receive(void *context, int lightmap, Worker *worker) {
    const BouncePass *pass = context;
    pass->rules->receive(worker, pass->bake, lightmap, &pass->lights, pass->bounce);
}

void bounce_by_virtual_lights(const Scene *scene, const VirtualLightRules *rules, void *bake) {
    bool any_light = true;
    for (int bounce = 1; bounce <= rules->bounces && any_light; bounce++) {
        Arena *arena = arena_create_child(scene->arena);
        BouncePass pass = {rules, bake, rules->make_lights(arena, bake), bounce};
        any_light = !light_set_is_empty(&pass.lights);
        if (any_light) scene_for_lightmaps(scene, "bounce", receive, &pass);
        arena_destroy(arena);
    }
}
