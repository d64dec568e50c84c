/* A surface takes light by the cosine of its angle. If the rays are dense in that proportion, all count
 * alike, and what they bring need only be averaged. Points that are spread evenly over a disc, and lifted
 * straight up on to the hemisphere, are just so (Malley's method). */
#include "hemisphere.h"
#include "rad/direct/light.h"
#include "rad/directions.h"

static int size_of_hemisphere(int index) { return (index % 2 ? 12 : 8) << index / 2; }

static int compare_turns(const void *a, const void *b, const void *context) {
    const double *turns = context;
    double first = turns[*(const int *)a], second = turns[*(const int *)b];
    return (first > second) - (first < second);
}

/* The order goes round and round, in rings about two rays wide. */
static HemisphereRays make_hemisphere(Arena *arena, const Vec3 *compass, const double *turns, int count) {
    float(*directions)[3] = arena_alloc(arena, (size_t)count, sizeof *directions);
    ArenaMark mark = arena_mark(arena);
    int *order = ARENA_RAW(arena, int, count), rings = (int)(sqrt(count) / 3) + 1;
    for (int i = 0; i < count; i++) order[i] = i;
    for (int ring = 0; ring < rings; ring++) {
        int first = count * ring * ring / (rings * rings),
            end = count * (ring + 1) * (ring + 1) / (rings * rings);
        array_sort(arena, order + first, end - first, sizeof *order, compare_turns, turns);
    }
    for (int i = 0; i < count; i++) {
        double squared_sine = (order[i] + 0.5) / count;
        store_floats(directions[i],
                     vec3_along(vec3(0, 0, sqrt(1 - squared_sine)), compass[order[i]], sqrt(squared_sine)));
    }
    arena_rewind(arena, mark);
    return (HemisphereRays){(const float(*)[3])directions, count};
}

Hemispheres hemispheres_create(Arena *arena, float max_rays) {
    Hemispheres hemispheres = {.count = 1};
    while (hemispheres.count < HEMISPHERE_SIZES && (float)size_of_hemisphere(hemispheres.count) <= max_rays)
        hemispheres.count++;
    int max = size_of_hemisphere(hemispheres.count - 1);
    Vec3 *compass = ARENA_RAW(arena, Vec3, max);
    double *turns = ARENA_RAW(arena, double, max);
    for (int i = 0; i < max; i++) {
        turns[i] = scatter(i, GOLDEN_ANGLE_DEGREES / 360);
        compass[i] = direction_of(180 * turns[i], 0);
    }
    for (int i = 0; i < hemispheres.count; i++)
        hemispheres.hemispheres[i] = make_hemisphere(arena, compass, turns, size_of_hemisphere(i));
    return hemispheres;
}

const HemisphereRays *hemisphere_of_about(const Hemispheres *hemispheres, float rays) {
    int index = 0;
    while (index + 1 < hemispheres->count && (float)hemispheres->hemispheres[index].count * 1.2f < rays)
        index++;
    return &hemispheres->hemispheres[index];
}
