/* A map may have a hundred thousand lights, of which a face can see few. So they are sorted by the leaf
 * that they are in, and a face takes only those of the leaves in its PVS. They are stored in blocks of
 * eight for the vector kernels, and each group of blocks has a box beyond which it gives too little light
 * to count. */
#include "light_set.h"
#include "light_cache.h"

enum {
    GROUP_LIGHTS = 4 * TRACE_WIDTH,
    FEW_SUNS = 4, /* tracing these costs less than finding out whether there is sky in view */
};

static float strength_of(const Light *light) {
    return max_float(rgb_top(light->colour), -rgb_bottom(light->colour));
}

static Box reach_of(const Light *light, float cutoff) {
    double ratio = strength_of(light) / max_of(cutoff, 1e-20);
    double x = light->falloff == FALLOFF_LINEAR ? 1 : light->falloff == FALLOFF_INVERSE ? ratio : sqrt(ratio);
    Vec3 origin = vec3_of_floats(light->origin);
    return box_grow((Box){origin, origin}, min_of(x / max_of(light->distance_scale, 1e-20), TRACE_FAR) + 1);
}

static void put_in_block(LightBlock *block, int lane, const Light *light) {
    for (int axis = 0; axis < 3; axis++) {
        block->centre[axis][lane] = light->centre[axis];
        block->axis[axis][lane] = light->axis[axis];
    }
    block->power[lane] = strength_of(light);

    block->behind[lane] = light->reaches_behind ? 2 : 0;
    block->receiver_base[lane] = light->receiver_base;
    block->receiver_slope[lane] = light->receiver_slope;
    block->axis_base[lane] = light->axis_base;
    block->axis_slope[lane] = light->axis_slope;
    block->cone_edge[lane] = light->cone_edge;
    block->distance_scale[lane] = light->distance_scale;
    block->distance_offset[lane] = light->distance_offset;
    block->distance_min[lane] = light->distance_min;
    block->falloff[lane] = light->falloff;
}

typedef struct {
    const Scene *scene;
    const Lights *lights;
    int *leaves;
    LightSet *set;
} Builder;

/* Light that passes through the world cannot be ruled out by what the world hides. */
static void find_leaves(void *context, int group, Worker *worker) {
    (void)worker;
    const Builder *builder = context;
    for (int i = group * GROUP_LIGHTS; i < min_int((group + 1) * GROUP_LIGHTS, builder->lights->count); i++) {
        const Light *light = &builder->lights->items[i];
        builder->leaves[i] =
            light->shadow_channels & 1 ? leaf_of_light(builder->scene, vec3_of_floats(light->origin)) : 0;
    }
}

static void fill_group(void *context, int group, Worker *worker) {
    (void)worker;
    LightSet *set = ((const Builder *)context)->set;
    set->reach[group] = box_empty();
    for (int i = group * GROUP_LIGHTS; i < min_int((group + 1) * GROUP_LIGHTS, set->points.count); i++) {
        Light *light = &set->points.items[i];
        light->min_weight = set->cutoff / max_float(strength_of(light), 1e-20f);
        set->hashes[i] = light_hash(light);
        put_in_block(&set->blocks[i / TRACE_WIDTH], i % TRACE_WIDTH, light);
        set->reach[group] = box_union(set->reach[group], reach_of(light, set->cutoff));
    }
}

static int groups_for(int lights) { return (lights + GROUP_LIGHTS - 1) / GROUP_LIGHTS; }

static void sort_by_leaf(Arena *arena, const Builder *builder) {
    LightSet *set = builder->set;
    const Lights *lights = builder->lights;
    int leaf_count = builder->scene->bsp->leaves.count;
    int *ends = set->first_in_leaf = ARENA_NEW(arena, int, leaf_count + 2);
    for (int i = 0; i < lights->count; i++) ends[builder->leaves[i] + 2] += !lights->items[i].is_sun;
    for (int leaf = 0; leaf < leaf_count; leaf++) ends[leaf + 2] += ends[leaf + 1];
    ARRAY_RESERVE(arena, &set->points, ends[leaf_count + 1]);
    set->points.count = ends[leaf_count + 1];
    set->lit_row = ARENA_NEW(arena, uint32_t, pvs_row_words(builder->scene->bsp));
    for (int i = 0; i < lights->count; i++) {
        pvs_row_mark(set->lit_row, builder->leaves[i]);
        if (lights->items[i].is_sun)
            ARRAY_PUSH(arena, &set->suns, lights->items[i]);
        else
            set->points.items[ends[builder->leaves[i] + 1]++] = lights->items[i];
    }
}

/* Null if some sky is not listed by any leaf of the world. */
static uint32_t *find_sky_row(Arena *arena, const Scene *scene) {
    const Bsp *bsp = scene->bsp;
    for (int i = 0; i < scene->extras.count; i++)
        if (scene->occluders.items[scene->extras.items[i].owner].is_sky) return NULL;
    for (int i = 0; i < scene->surface_count; i++)
        if (scene->occluders.items[i].is_sky && scene->surfaces[i].model) return NULL;
    uint32_t *row = ARENA_NEW(arena, uint32_t, pvs_row_words(bsp));
    for (int i = 0; i < min_int(bsp->models.items[0].leaf_count, bsp->leaves.count - 1); i++) {
        const BspLeaf *leaf = &bsp->leaves.items[i + 1];
        for (int mark = leaf->first_marksurface; mark < leaf->first_marksurface + leaf->marksurface_count;
             mark++)
            if (scene->occluders.items[bsp->marksurfaces.items[mark]].is_sky) pvs_row_mark(row, i + 1);
    }
    return row;
}

static void sum_hashs(Arena *arena, LightSet *set, int leaf_count) {
    for (int i = 0; i < set->suns.count; i++)
        set->suns_hash = hash_add_number(set->suns_hash, light_hash(&set->suns.items[i]));
    set->hash_sums = ARENA_NEW(arena, uint64_t, set->points.count + 1);
    for (int leaf = 0; leaf < leaf_count; leaf++)
        for (int i = set->first_in_leaf[leaf]; i < set->first_in_leaf[leaf + 1]; i++)
            set->hash_sums[i + 1] =
                set->hash_sums[i] + hash_add_number(set->hashes[i], (uint64_t)(i - set->first_in_leaf[leaf]));
}

LightSet light_set_build(Arena *arena, const Scene *scene, const Lights *lights, float cutoff,
                         Tolerance tolerance) {
    LightSet set = {.cutoff = cutoff, .tolerance = tolerance};
    Builder builder = {scene, lights, ARENA_RAW(arena, int, lights->count), &set};
    pool_for(scene->pool, NULL, groups_for(lights->count), find_leaves, &builder);
    sort_by_leaf(arena, &builder);
    set.blocks = arena_alloc_aligned(arena, (size_t)set.points.count / TRACE_WIDTH + 1, sizeof *set.blocks);
    set.reach = ARENA_RAW(arena, Box, groups_for(set.points.count));
    set.hashes = ARENA_RAW(arena, uint64_t, set.points.count);
    pool_for(scene->pool, NULL, groups_for(set.points.count), fill_group, &builder);
    sum_hashs(arena, &set, scene->bsp->leaves.count);
    if (set.suns.count > FEW_SUNS && scene->surface_count) set.sky_row = find_sky_row(arena, scene);
    return set;
}

/* Ranges must come in rising order. */
static void choose_range(Arena *arena, LightChoice *choice, const Box *box, int first, int end) {
    while (first < end) {
        if (!box_overlaps(&choice->set->reach[first / GROUP_LIGHTS], box)) {
            first = (first / GROUP_LIGHTS + 1) * GROUP_LIGHTS;
            continue;
        }
        int block = first / TRACE_WIDTH, count = min_int(end, (block + 1) * TRACE_WIDTH) - first;
        if (!choice->blocks.count || choice->blocks.items[choice->blocks.count - 1].block != block)
            ARRAY_PUSH(arena, &choice->blocks, (BlockChoice){block, 0});
        choice->blocks.items[choice->blocks.count - 1].lights |= ((1u << count) - 1) << first % TRACE_WIDTH;
        first += count;
    }
}

LightChoice light_set_choose(Arena *arena, const LightSet *set, const PvsRow *pvs, Box box) {
    LightChoice choice = {.set = set, .sees_sky = pvs->sees_everything || !set->sky_row};
    choose_range(arena, &choice, &box, 0, pvs->sees_everything ? set->points.count : set->first_in_leaf[1]);
    for (int i = 0; i < pvs->count; i++) {
        PvsWord word = pvs->words[i];
        const int *first = &set->first_in_leaf[PVS_WORD_LEAVES * word.at + 1];
        choice.sees_sky = choice.sees_sky || set->sky_row[word.at] & word.bits;
        for (uint32_t lit = word.bits & set->lit_row[word.at]; lit; lit &= lit - 1)
            choose_range(arena, &choice, &box, first[lowest_bit(lit)], first[lowest_bit(lit) + 1]);
    }
    return choice;
}

uint64_t light_set_hash_in_pvs(const LightSet *set, const PvsRow *pvs) {
    uint64_t sum = set->hash_sums[pvs->sees_everything ? set->points.count : set->first_in_leaf[1]];
    for (int i = 0; i < pvs->count && set->points.count; i++) {
        const PvsWord *word = &pvs->words[i];
        const int *first = &set->first_in_leaf[PVS_WORD_LEAVES * word->at + 1];
        for (uint32_t lit = word->bits & set->lit_row[word->at]; lit; lit &= lit - 1)
            sum += set->hash_sums[first[lowest_bit(lit) + 1]] - set->hash_sums[first[lowest_bit(lit)]];
    }
    return hash_add_number(sum, set->suns_hash);
}

void warn_of_lost_style(Diag *diag, const Scene *scene, const LightSet *set, const Surface *surface,
                        int style, int style_count) {
    Vec3 nearest = vec3_splat(INFINITY);
    for (int i = 0; i < set->points.count; i++) {
        Vec3 origin = vec3_of_floats(set->points.items[i].origin);
        if (set->points.items[i].style == style &&
            vec3_distance(origin, surface->centre) < vec3_distance(nearest, surface->centre))
            nearest = origin;
    }
    const char *source = isfinite(nearest.x)
                             ? text_format(diag->arena, "the light at " VEC3_FORMAT, VEC3_ARGS(nearest))
                             : "a sun or a switchable shadow";
    diag_warning(
        diag, NO_SOURCE, "too-many-styles",
        "%d light styles reach the %s face at " VEC3_FORMAT ", more than it can hold, so it goes without "
        "style %d, from %s; give lights that switch together one name, or shorten their reach",
        style_count, surface_texture_name(scene, surface), VEC3_ARGS(surface->centre), style, source);
}
