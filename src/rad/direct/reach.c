/* Which lights reach which faces, for a mapper who asks why a face is as bright as it is. A bake adds the
 * lights up and forgets them. Here each source gets a light set of its own, and shines on a few points of
 * each face with the code that a bake uses, so the answer has the bake's falloff, cones and shadows. */
#include "reach.h"
#include "core/base/each.h"
#include "direct.h"
#include <assert.h>

#define CELL_UNITS 256 /* the pieces of glowing surfaces in a cube of this size count as one source */
#define NUDGE_UNITS 20 /* how far a model may move a lamp from its entity's origin */

typedef struct {
    LightSource source;
    const LightSet *parent;
    Lights lights;
    LightSet set; /* of those, while its wave shines */
    ARRAY(FaceShare) shares;
} Group;
typedef ARRAY(Group) Groups;

typedef struct {
    const Scene *scene;
    const FaceProbes *probes;
    Site *sites;
    Samples *samples;
    Groups groups;
    int first_group; /* of the wave */
    Arena **arenas;
} Survey;

/* Lights do not know their entities, as the light cache must not notice when those are renumbered. */
static int entity_at(const Entities *entities, const IntArray *lamps, Vec3 place) {
    int nearest = -1;
    double min = INFINITY;
    for (int i = 0; i < lamps->count; i++) {
        const Entity *lamp = &entities->items[lamps->items[i]];
        double distance = vec3_distance(entity_position(lamp), place);
        if (distance >= min || distance > NUDGE_UNITS + 2 * entity_number(lamp, "_deviance", 0)) continue;
        min = distance;
        nearest = lamps->items[i];
    }
    return nearest;
}

static uint64_t key_of(const LightSource *source) {
    uint64_t key = hash_mix(source->is_sun, (uint64_t)source->entity);
    for (int axis = 0; axis < 3 && !source->is_sun && source->entity < 0; axis++)
        key = hash_mix(hash_mix(key, (uint64_t)(int64_t)floor(source->place.at[axis] / CELL_UNITS)),
                       (uint64_t)(int64_t)round(source->axis.at[axis]));
    return key;
}

static void add_groups(Arena *arena, const Entities *entities, const LightSet *set, Groups *groups) {
    IntArray lamps = {0};
    NameIndex known = {0};
    for (int i = 1; i < entities->count; i++)
        if (text_starts_nocase(entity_class(&entities->items[i]), "light")) ARRAY_PUSH(arena, &lamps, i);
    for (int i = 0; i < set->point_count + set->suns.count; i++) {
        const Light *light =
            i < set->point_count ? &set->lights[set->points[i]] : &set->suns.items[i - set->point_count];
        LightSource source = {-1, light->is_sun, vec3_of_floats(light->origin), vec3_of_floats(light->axis)};
        if (!light->is_sun && !light->is_area) source.entity = entity_at(entities, &lamps, source.place);
        int group = name_index_add(
            arena, &known, text_format(arena, "%llx", (unsigned long long)key_of(&source)), groups->count);
        if (group == groups->count) ARRAY_PUSH(arena, groups, (Group){source, set});
        assert(groups->items);
        ARRAY_PUSH(arena, &groups->items[group].lights, *light);
    }
}

static void place_samples(void *context, int index, Worker *worker) {
    const Survey *survey = context;
    const FaceProbe *probe = &survey->probes->items[index];
    Arena *arena = survey->arenas[worker->index];
    Samples samples = samples_create(arena, NULL, probe->points.count, 1, 1);
    samples.model = probe->model;
    samples.facing = FACING_FRONT;
    for (int i = 0; i < probe->points.count; i++) {
        const ProbePoint *point = &probe->points.items[i];
        Vec3 place = vec3_add(point->place, survey->scene->models[probe->model].offset);
        samples_set(&samples, i, vec3_add(place, point->normal), point->normal);
    }
    Box box = samples_box(&samples);
    LocalTree tree = local_tree_of_world(worker->scratch, survey->scene, box_grow(box, 1));
    survey->samples[index] = samples;
    survey->sites[index] =
        (Site){.pvs = pvs_from(arena, survey->scene, &tree), .box = box, .only_sun = EVERY_SUN};
}

static float mean_light(const Layers *layers) {
    float sum = 0;
    for (const Layer *layer = layers->items; layer < layers->items + layers->count; layer++)
        for (int i = 0; i < layers->size; i++) sum += fabsf(rgb_mean(layer->values[i]));
    return sum / (float)layers->size;
}

static void shine_group(void *context, int index, Worker *worker) {
    const Survey *survey = context;
    const int source = survey->first_group + index;
    Group *group = &survey->groups.items[source];
    for (int probe = 0; probe < survey->probes->count; probe++) {
        ArenaMark mark = arena_mark(worker->scratch);
        Layers layers = {.size = samples_count(&survey->samples[probe])};
        add_direct_light(worker->scratch, survey->scene, &group->set, &survey->sites[probe],
                         &survey->samples[probe], false, &layers);
        float light = layers.count ? mean_light(&layers) : 0;
        arena_rewind(worker->scratch, mark);
        if (light > 0)
            ARRAY_PUSH(survey->arenas[worker->index], &group->shares, (FaceShare){probe, source, light});
    }
}

/* A set is built by the whole pool, so not within a task; and all at once would take much memory. */
static void shine_groups(Arena *arena, Survey *survey) {
    enum { WAVE_GROUPS = 64 };
    for (; survey->first_group < survey->groups.count; survey->first_group += WAVE_GROUPS) {
        Arena *wave = arena_create_child(arena);
        const int count = min_int(WAVE_GROUPS, survey->groups.count - survey->first_group);
        for (Group *first = survey->groups.items + survey->first_group, *group = first; group < first + count;
             group++)
            group->set = light_set_build(wave, survey->scene, &group->lights, group->parent->tolerance);
        pool_for(survey->scene->pool, NULL, count, shine_group, survey);
        arena_destroy(wave);
    }
}

static int brightest_first(const void *a, const void *b, const void *context) {
    const FaceShare *one = a, *other = b;
    (void)context;
    return one->probe != other->probe ? one->probe - other->probe
                                      : (one->light < other->light) - (one->light > other->light);
}

LightReach reach_survey(Arena *arena, const Scene *scene, const LightSetList *sets,
                        const FaceProbes *probes) {
    Arena *scratch = arena_create_child(arena);
    Survey survey = {scene, probes, ARENA_RAW(scratch, Site, probes->count),
                     ARENA_RAW(scratch, Samples, probes->count), .arenas = pool_arenas(scene->pool, scratch)};
    for (int i = 0; i < sets->count; i++)
        add_groups(scratch, &scene->bsp->entities, sets->items[i], &survey.groups);
    pool_for(scene->pool, NULL, probes->count, place_samples, &survey);
    shine_groups(scratch, &survey);
    LightReach reach = {0};
    FOR_EACH (const Group, group, survey.groups) {
        ARRAY_PUSH(arena, &reach.sources, group->source);
        FOR_EACH (const FaceShare, share, group->shares) ARRAY_PUSH(arena, &reach.shares, *share);
    }
    array_sort(scratch, reach.shares.items, reach.shares.count, sizeof(FaceShare), brightest_first, NULL);
    arena_destroy(scratch);
    return reach;
}
