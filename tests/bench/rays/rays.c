/* usage: rays FILE.bsp...
 * Prints the rays per second of one thread with each kernel, and with Embree, on the world of each map.
 * Shadow rays go from the luxels of every face to its nearest lights, bounce rays from its middle in a fan.
 * The share stopped and the mean length show that all tracers did the same work. */
#include "mapcore/file.h"
#include "rad/bounce/hemisphere.h"
#include "rad/direct/area_light.h"
#include "rad/directions.h"
#include "rad/scene/samples.h"
#include "tracer.h"
#include <stdio.h>
#include <time.h>

enum { NEAREST_LIGHTS = 4, HEMISPHERE_RAYS = 48, MAX_FACES = 4000, ROUNDS = 7 };

#define LONGEST_COUNTED 4096

typedef ARRAY(void *) Bundles; /* each is aligned on its own */

typedef struct {
    double rays, seconds, outcome;
} Figures;

static void own_shadows(const Tracer *tracer, Bundle *rays) {
    ((const Kernels *)tracer->kernels)->trace_shadows(tracer->scene, rays);
}

static void own_scattered(const Tracer *tracer, Bundle *rays, int count) {
    ((const Kernels *)tracer->kernels)->trace_scattered(tracer->scene, rays, 0, count);
}

static Bundle *add_bundle(Arena *arena, Bundles *bundles) {
    ARRAY_PUSH(arena, bundles, arena_alloc_aligned(arena, 1, sizeof(Bundle)));
    return bundles->items[bundles->count - 1];
}

/* The nearest light that is further than `beyond`, which is raised to its distance. */
static bool find_next_light(const Bsp *bsp, Vec3 from, double *beyond, Light *light) {
    double min = INFINITY;
    for (int i = 0; i < bsp->entities.count; i++) {
        const Entity *entity = &bsp->entities.items[i];
        double distance =
            text_starts(entity_class(entity), "light") ? vec3_distance(entity_position(entity), from) : 0;
        if (distance <= *beyond || distance >= min) continue;
        min = distance;
        light_place(light, entity_position(entity));
    }
    *beyond = min;
    return min < INFINITY;
}

static void add_shadow_rays(const Scene *scene, const Surface *surface, Bundles *bundles) {
    const LuxelGrid *luxel_grid = &surface->luxel_grid;
    Samples samples = samples_create(scene->arena, surface, luxel_grid->width, luxel_grid->height, 1);
    for (int y = 0; y < luxel_grid->height; y++) {
        Run run = surface_inner_run(surface, luxel_grid_point(luxel_grid, 0, y), luxel_grid->step[0],
                                    luxel_grid->width, 0.2, 0);
        for (int x = run.first; x < run.end; x++)
            samples_set(&samples, y * luxel_grid->width + x,
                        vec3_along(luxel_grid_point(luxel_grid, x, y), surface->plane.normal, SAMPLE_LIFT),
                        surface->plane.normal);
    }
    Light light = light_default();
    double beyond = 0;
    TileWalk walk;
    for (int i = 0; i < NEAREST_LIGHTS && find_next_light(scene->bsp, surface->centre, &beyond, &light); i++)
        for (tile_walk_start(&walk, scene, &samples); tile_walk_next(&walk);)
            if (scene->kernels->shade_point(&light, &walk.tile))
                *add_bundle(scene->arena, bundles) = walk.tile.rays;
}

static void add_bounce_rays(Arena *arena, const Surface *surface, const HemisphereRays *hemisphere,
                            Bundles *bundles) {
    Bundle *rays = add_bundle(arena, bundles);
    Vec3 origin = vec3_along(surface->centre, surface->plane.normal, SAMPLE_LIFT);
    for (int ray = 0; ray < HEMISPHERE_RAYS; ray++) {
        Vec3 direction = about_axis(surface->plane.normal, vec3_of_floats(hemisphere->directions[ray]));
        for (int axis = 0; axis < 3; axis++) {
            rays->origin[axis][ray] = (float)origin.at[axis];
            rays->direction[axis][ray] = (float)direction.at[axis];
        }
        rays->limit[ray] = TRACE_FAR;
    }
}

/* maprad traces rays that it has only just aimed, so they are copied into the cache first. */
static void copy_rays(Bundle *to, const Bundle *from, int count) {
    size_t size = (size_t)count * sizeof(float);
    for (int axis = 0; axis < 3; axis++) {
        memcpy(to->origin[axis], from->origin[axis], size);
        memcpy(to->direction[axis], from->direction[axis], size);
    }
    memcpy(to->limit, from->limit, size);
    memcpy(to->live, from->live, sizeof to->live);
    to->packet_count = from->packet_count;
    to->beam = from->beam;
    to->fan = from->fan;
}

static int count_live(const Bundle *rays) {
    int count = 0;
    for (int packet = 0; packet < rays->packet_count; packet++)
        for (unsigned rest = rays->live[packet]; rest; rest &= rest - 1) count++;
    return count;
}

/* The best of several rounds, by processor time. */
static Figures measure(const Tracer *tracer, const Bundles *bundles, bool shadows) {
    Figures figures = {0};
    Bundle rays = {0};
    for (int round = 0; round <= ROUNDS; round++) {
        double count = 0, outcome = 0;
        clock_t start = clock();
        for (int i = 0; i < bundles->count; i++) {
            const Bundle *given = bundles->items[i];
            copy_rays(&rays, given, shadows ? given->packet_count * TRACE_WIDTH : HEMISPHERE_RAYS);
            if (shadows)
                tracer->shadows(tracer, &rays);
            else
                tracer->scattered(tracer, &rays, HEMISPHERE_RAYS);
            if (round) continue;
            count += shadows ? count_live(given) : HEMISPHERE_RAYS;
            outcome += shadows ? 100 * (count_live(given) - count_live(&rays)) : 0;
            for (int ray = 0; ray < HEMISPHERE_RAYS && !shadows; ray++)
                outcome += min_float(rays.limit[ray], LONGEST_COUNTED);
        }
        if (!round)
            figures = (Figures){.rays = count, .outcome = outcome / max_of(count, 1), .seconds = INFINITY};
        else
            figures.seconds = min_of(figures.seconds, max_of((double)(clock() - start), 1) / CLOCKS_PER_SEC);
    }
    return figures;
}

static void print_table(const Tracers *tracers, const Bundles *shadows, const Bundles *bounces) {
    puts(
        "| Tracer | Shadow rays, million a second | Stopped | Bounce rays, million a second | Mean length |\n"
        "|---|--:|--:|--:|--:|");
    for (const Tracer *tracer = tracers->items; tracer < tracers->items + tracers->count; tracer++) {
        Figures shadow = measure(tracer, shadows, true), bounce = measure(tracer, bounces, false);
        printf("| %s | %.1f | %.1f%% | %.1f | %.1f |\n", tracer->name, shadow.rays / shadow.seconds / 1e6,
               shadow.outcome, bounce.rays / bounce.seconds / 1e6, bounce.outcome);
    }
}

static bool measure_map(Arena *arena, Diag *diag, Pool *pool, const char *path) {
    Bsp bsp;
    Scene scene;
    RadJob job = {.arena = arena, .pool = pool, .diag = diag, .simd = simd_best(), .bsp = &bsp};
    if (!bsp_read(arena, path, &bsp, diag) || !scene_start(&scene, &job) || !scene_add_surfaces(&scene, 1024))
        return false;
    Hemispheres hemispheres = hemispheres_create(arena, HEMISPHERE_RAYS);
    Bundles shadows = {0}, bounces = {0};
    for (int i = 0; i < scene.surface_count; i++) {
        const Surface *surface = &scene.surfaces[i];
        if (surface->model) continue;
        scene.occluders.items[i].shadows = SHADOWS_ALL;
        if (!surface->lit || i % (scene.surface_count / MAX_FACES + 1)) continue;
        add_shadow_rays(&scene, surface, &shadows);
        add_bounce_rays(arena, surface, hemisphere_of_about(&hemispheres, HEMISPHERE_RAYS), &bounces);
    }
    TraceQuads quads = shadows_list_quads(arena, &scene);
    Bvh tree = bvh_build(arena, pool, quads.items, quads.count);
    Tracers tracers = {0};
    for (SimdLevel level = SIMD_NONE; level < SIMD_LEVEL_COUNT; level++)
        if (simd_supported(level))
            ARRAY_PUSH(arena, &tracers,
                       (Tracer){text_format(arena, "maprad -simd %s", simd_name(level)), kernels_for(level),
                                &tree, own_shadows, own_scattered});
    printf("\n%s, %d quads:\n\n", path_name(path), quads.count);
    bool compared = add_embree_tracers(arena, &tracers, &quads);
    print_table(&tracers, &shadows, &bounces);
    if (!compared) puts("\nEmbree is skipped: set EMBREE to the folder that holds include/embree4 and lib.");
    return true;
}

int main(int argc, char **argv) {
    Arena *arena = arena_create(NULL, NULL);
    Diag *diag = diag_create(arena);
    Pool *pool = pool_create(arena, 1, diag);
    bool measured = argc > 1;
    for (int i = 1; i < argc && measured; i++) measured = measure_map(arena, diag, pool, argv[i]);
    if (!measured)
        fprintf(stderr, "%s\n", argc > 1 ? diag->messages.items[0].text : "usage: rays FILE.bsp...");
    pool_destroy(pool);
    arena_destroy(arena);
    return !measured;
}
