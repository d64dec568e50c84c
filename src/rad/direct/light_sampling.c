/* A glowing texture or a bounce makes thousands of dim lights, too many to trace from every sample. So each
 * gets a chance in proportion to the most that it can add, and one that is chosen is made brighter by as
 * much, which leaves the mean as it is. The choice is by systematic sampling: add up the chances in order,
 * and take a light each time that the sum passes a whole number. That spreads the chosen more evenly than
 * chance would.
 *
 * The start is seeded by the tile's position, and only the tile's own candidates are seen. Otherwise moving
 * one light would change the noise all over the map, and nothing could be taken from the light cache. */
#include "light_sampling.h"
#include "mapcore/hash.h"
#include <assert.h>

enum { MAX_SAMPLED_LIGHTS = 256 }; /* however dark the tile is */

static uint32_t float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* Sort by the float's exponent (its bias is 127): class 0 is 512 and brighter, and each later class is half
 * as bright. */
static int class_of(float bound) {
    return min_int(max_int(127 + 9 - (int)(float_bits(bound) >> 23), 0), BRIGHTNESS_CLASSES - 1);
}

LightSampler light_sampler_create(Arena *arena, const LightSet *set, int room) {
    return (LightSampler){.set = set,
                          .chosen = ARENA_RAW(arena, SampledLight, room),
                          .sorted = ARENA_RAW(arena, Candidate, room)};
}

void light_sampler_start(LightSampler *sampler, const Tile *tile, const Candidate *candidates, int count) {
    uint64_t seed = 0;
    for (int axis = 0; axis < 3; axis++) seed = hash_mix(seed, float_bits(tile->rays.origin[axis][0]));
    *sampler = (LightSampler){.set = sampler->set,
                              .chosen = sampler->chosen,
                              .sorted = sampler->sorted,
                              .owed = (float)(seed >> 40) / (1 << 24)};
    int *first = sampler->first;
    for (int i = 0; i < count; i++) {
        first[class_of(candidates[i].bound) + 2]++;
        sampler->rest[class_of(candidates[i].bound)] += candidates[i].bound;
    }
    for (int i = 0; i < BRIGHTNESS_CLASSES; i++) first[i + 2] += first[i + 1];
    for (int i = BRIGHTNESS_CLASSES - 1; i >= 0; i--) sampler->rest[i] += sampler->rest[i + 1];
    for (int i = 0; i < count; i++)
        sampler->sorted[first[class_of(candidates[i].bound) + 1]++] = candidates[i];
}

bool light_sampler_has_more(LightSampler *sampler) {
    while (sampler->next_class < BRIGHTNESS_CLASSES &&
           sampler->first[sampler->next_class] == sampler->first[sampler->next_class + 1])
        sampler->next_class++;
    return sampler->next_class < BRIGHTNESS_CLASSES;
}

int sample_lights(LightSampler *sampler, float darkest) {
    assert(sampler->next_class < BRIGHTNESS_CLASSES);
    const int at = sampler->next_class++;
    const Tolerance tolerance = sampler->set->tolerance;
    /* One light is traced per `step` of the bounds. The variance that this adds is about step * rest. */
    float rest = sampler->rest[at], allowed = max_float(tolerance.absolute, tolerance.relative * darkest);
    float step = min_float(allowed, max_float(allowed * allowed / rest, rest / MAX_SAMPLED_LIGHTS));
    float owed = sampler->owed;
    int count = 0;
    for (int i = sampler->first[at]; i < sampler->first[at + 1]; i++) {
        const Candidate candidate = sampler->sorted[i];
        bool is_certain =
            candidate.bound >= step || sampler->set->points.items[candidate.light].role == ROLE_FLOOR;
        float chance = is_certain ? 1 : candidate.bound / step;
        owed += chance;
        if (owed < 1) continue;
        owed -= 1;
        sampler->chosen[count++] = (SampledLight){candidate.light, 1 / chance};
    }
    sampler->owed = owed;
    return count;
}
