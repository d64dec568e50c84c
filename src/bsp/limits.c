/* Engine limits, checked before the slow stages. A message says what uses the most, and where. */
#include "emit.h"
#include <assert.h>

#define DISTRICT 512.0

typedef struct {
    Vec3 place;
    double weight;
} Spender;

typedef ARRAY(Spender) Spenders;

/* The middle of the cube of the grid that holds the most weight. */
static Vec3 densest_place(Arena *arena, const Spenders *spenders) {
    Spenders districts = {0};
    HashIndex index = {0};
    Spender best = {0};
    for (int i = 0; i < spenders->count; i++) {
        Vec3 middle;
        for (int axis = 0; axis < 3; axis++)
            middle.at[axis] = (floor(spenders->items[i].place.at[axis] / DISTRICT) + 0.5) * DISTRICT;
        uint64_t hash = hash_bytes(&middle, sizeof middle);
        Spender *district = NULL;
        for (HashSearch search = hash_search(&index, hash); hash_next(&search);)
            if (vec3_near(districts.items[search.value].place, middle, 1))
                district = &districts.items[search.value];
        if (!district) {
            hash_index_add(arena, &index, hash, districts.count);
            ARRAY_PUSH(arena, &districts, (Spender){middle, 0});
            district = &districts.items[districts.count - 1];
        }
        district->weight += spenders->items[i].weight;
        if (district->weight > best.weight) best = *district;
    }
    return best.place;
}

static int count_leaves(const Tree *tree) { return (tree->count + 1) / 2; }

static const Entity *entity_of_model(const Bsp *bsp, int model) {
    for (int i = 0; i < bsp->entities.count; i++)
        if (entity_model(&bsp->entities.items[i]) == model) return &bsp->entities.items[i];
    return bsp->entities.items;
}

/* For budgets that grow with a tree: the largest model, and where its leaves are smallest. */
static const char *blame_tree(const Job *job, const Bsp *bsp, int hull, bool world_only) {
    const Tree *trees = job->trees[hull];
    assert(trees); /* only a hull that was built can exceed a budget */
    int largest = 0, total = 0;
    for (int model = 0; model < (world_only ? 1 : bsp->models.count); model++) {
        total += count_leaves(&trees[model]);
        if (trees[model].count > trees[largest].count) largest = model;
    }
    const Entity *entity = entity_of_model(bsp, largest);
    Spenders spenders = {0};
    for (int i = 0; i < trees[largest].count; i++)
        if (node_is_leaf(&trees[largest].nodes[i]))
            ARRAY_PUSH(
                job->arena, &spenders,
                (Spender){vec3_add(box_centre(trees[largest].nodes[i].box), entity_vector(entity, "origin")),
                          1});
    Vec3 place = densest_place(job->arena, &spenders);
    return text_format(job->arena, "the %s on line %d uses %.0f%%, most densely round " VEC3_FORMAT,
                       entity_class(entity), entity->source.line,
                       100.0 * count_leaves(&trees[largest]) / total, VEC3_ARGS(place));
}

/* For budgets that grow with faces or luxels: the texture that has the most, and where. */
static const char *blame_texture(const Job *job, const Bsp *bsp, bool by_luxels) {
    double *weights = ARENA_NEW(job->arena, double, bsp->textures.count), total = 0;
    Spenders *spenders = ARENA_NEW(job->arena, Spenders, bsp->textures.count);
    int largest = 0;
    for (int model = 0; model < bsp->models.count; model++) {
        Vec3 origin = entity_vector(entity_of_model(bsp, model), "origin");
        for (int i = 0; i < bsp->models.items[model].face_count; i++) {
            const BspFace *face = &bsp->faces.items[bsp->models.items[model].first_face + i];
            int texture = bsp->texinfos.items[face->texinfo].texture;
            LuxelExtents extents = bsp_face_extents(bsp, face);
            double weight =
                by_luxels ? engine_lights_face(bsp, face) * (double)extents.size[0] * extents.size[1] : 1;
            ARRAY_PUSH(job->arena, &spenders[texture],
                       (Spender){vec3_add(bsp_face_vertex(bsp, face, 0), origin), weight});
            total += weight;
            weights[texture] += weight;
            if (weights[texture] > weights[largest]) largest = texture;
        }
    }
    Vec3 place = densest_place(job->arena, &spenders[largest]);
    return text_format(job->arena, "the texture %s uses %.0f%%, most densely round " VEC3_FORMAT,
                       bsp->textures.items[largest].name, 100 * weights[largest] / total, VEC3_ARGS(place));
}

static const char *blame_class(const Job *job, const Bsp *bsp) {
    const Entity *commonest = bsp->entities.items;
    Entity tally = {0};
    int most = 0;
    for (const Entity *entity = bsp->entities.items; entity < bsp->entities.items + bsp->entities.count;
         entity++) {
        if (entity_model(entity) < 1) continue;
        int count = entity_int(&tally, entity_class(entity), 0) + 1;
        entity_set(job->arena, &tally, entity_class(entity), text_format(job->arena, "%d", count));
        if (count > most) commonest = entity;
        most = max_int(most, count);
    }
    return text_format(job->arena, "%d are %s, such as the one on line %d", most, entity_class(commonest),
                       commonest->source.line);
}

static const char *blame_widest_face(const Job *job, const Bsp *bsp, int64_t luxels) {
    const BspFace *face = bsp->faces.items;
    for (; face < bsp->faces.items + bsp->faces.count - 1; face++) {
        LuxelExtents extents = bsp_face_extents(bsp, face);
        if (!(bsp->texinfos.items[face->texinfo].flags & TEXINFO_SPECIAL) &&
            max_int(extents.size[0], extents.size[1]) == luxels)
            break;
    }
    return text_format(job->arena, "the widest is %s at " VEC3_FORMAT, bsp_face_texture(bsp, face)->name,
                       VEC3_ARGS(bsp_face_vertex(bsp, face, 0)));
}

static const char *advise(const Job *job, const Bsp *bsp, Budget budget, int64_t used) {
    const char *blame, *remedy;
    switch (budget) {
    case BUDGET_MODELS:
        blame = blame_class(job, bsp);
        remedy = "make still ones func_detail, or join them into one entity";
        break;
    case BUDGET_CLIPNODES:
        blame = blame_tree(job, bsp, 1, false);
        remedy = "cover fine shapes with clip brushes, or try -nohull2 and mapcsg's -clipeconomy";
        break;
    case BUDGET_PLANES:
    case BUDGET_NODES:
    case BUDGET_LEAVES:
    case BUDGET_WORLD_LEAVES:
        blame = blame_tree(job, bsp, 0, budget == BUDGET_WORLD_LEAVES);
        remedy = budget == BUDGET_WORLD_LEAVES ? "tie fine shapes there to a func_wall"
                                               : "simplify the brushes there";
        break;
    case BUDGET_EXTENT:
        blame = blame_widest_face(job, bsp, used);
        remedy = "leave -subdivide at 240 or less";
        break;
    case BUDGET_TEXTURES: return "use fewer";
    default:
        blame = blame_texture(job, bsp, budget == BUDGET_LIGHTMAP_PAGES);
        remedy = "raise its scale, or cover unseen sides with NULL or skip";
    }
    return text_format(job->arena, "%s; %s", blame, remedy);
}

typedef struct {
    int node, height;
} Run;

static int compare_runs(const void *a, const void *b, const void *context) {
    (void)context;
    return ((const Run *)b)->height - ((const Run *)a)->height;
}

/* Engines pack lightmaps in the order of the faces, and pack tall ones first far better. A node's faces
 * must stay together, and a model's; beyond that the order is free. */
static Bsp with_tall_faces_first(Arena *arena, const Bsp *old) {
    Bsp bsp = *old;
    bsp.faces.items = ARENA_RAW(arena, BspFace, old->faces.count);
    bsp.nodes.items = ARENA_COPY(arena, BspNode, old->nodes.items, old->nodes.count);
    bsp.marks.items = ARENA_RAW(arena, int, old->marks.count);
    Run *runs = ARENA_NEW(arena, Run, old->nodes.count);
    int *numbers = ARENA_RAW(arena, int, old->faces.count), next = 0;
    for (int i = 0; i < old->nodes.count; i++) {
        const BspNode *node = &old->nodes.items[i];
        runs[i].node = i;
        for (int j = 0; j < node->face_count; j++)
            runs[i].height = max_int(runs[i].height,
                                     bsp_face_extents(old, &old->faces.items[node->first_face + j]).size[1]);
    }
    for (int model = 0; model < old->models.count; model++) {
        int first = old->models.items[model].heads[0],
            end = model + 1 < old->models.count ? old->models.items[model + 1].heads[0] : old->nodes.count;
        array_sort(arena, runs + first, end - first, sizeof *runs, compare_runs, NULL);
    }
    for (int i = 0; i < old->nodes.count; i++) {
        BspNode *node = &bsp.nodes.items[runs[i].node];
        for (int j = 0; j < node->face_count; j++)
            bsp.faces.items[numbers[node->first_face + j] = next + j] =
                old->faces.items[node->first_face + j];
        node->first_face = next;
        next += node->face_count;
    }
    for (int i = 0; i < old->marks.count; i++) bsp.marks.items[i] = numbers[old->marks.items[i]];
    bsp.faces.capacity = bsp.faces.count;
    bsp.nodes.capacity = bsp.nodes.count;
    bsp.marks.capacity = bsp.marks.count;
    return bsp;
}

static void save_lightmap_pages(const Job *job, const Engine *engine, Bsp *bsp, Usage *usage) {
    if (usage->used[BUDGET_LIGHTMAP_PAGES] <= engine->limits[BUDGET_LIGHTMAP_PAGES] || bsp->format == BSP_2)
        return;
    Bsp sorted = with_tall_faces_first(job->arena, bsp);
    Usage sorted_usage = limits_measure(job, &sorted);
    if (sorted_usage.used[BUDGET_LIGHTMAP_PAGES] >= usage->used[BUDGET_LIGHTMAP_PAGES]) return;
    diag_info(job->diag, "  reordered the faces: %d lightmap pages, not %d",
              (int)sorted_usage.used[BUDGET_LIGHTMAP_PAGES], (int)usage->used[BUDGET_LIGHTMAP_PAGES]);
    *bsp = sorted;
    *usage = sorted_usage;
}

/* Mods change the protocol, so this is never an error. Lights are not sent. */
void job_check_reach(const Job *job) {
    const Engine *engine = engine_for(job->stage->target, job->options->engine);
    const Bsp *bsp = &job->stage->bsp;
    const Entity *first = NULL;
    int count = 0;
    for (int i = bsp->entities.count - 1; i > 0 && engine->entity_reach; i--) {
        const Entity *entity = &bsp->entities.items[i];
        if (text_starts(entity_class(entity), "light") ||
            vec3_near(entity_vector(entity, "origin"), vec3_splat(0), engine->entity_reach))
            continue;
        first = entity;
        count++;
    }
    if (first)
        diag_warning(job->diag, first->source, "entity-out-of-reach",
                     "this %s at " VEC3_FORMAT
                     " and %d more stand beyond %d units, where %s cannot show entities; "
                     "move the map towards the centre, or name another -engine",
                     entity_class(first), VEC3_ARGS(entity_vector(first, "origin")), count - 1,
                     engine->entity_reach, engine->title);
}

Usage limits_measure(const Job *job, const Bsp *bsp) {
    return engine_measure(job->arena, engine_for(job->stage->target, job->options->engine), bsp, false);
}

bool limits_check(const Job *job, Bsp *bsp, Usage usage) {
    const Source map = source_file(job->stage->map_path);
    const char *excess;
    if (bsp->format == BSP_29 && job->options->upgrades_format && !bsp_fits(bsp, BSP_29, &excess)) {
        diag_note(job->diag, map, "format-upgraded",
                  "the map's %s outgrow BSP29, so it is written as BSP2, which needs a modern engine; "
                  "-noallowupgrade makes this an error",
                  excess);
        bsp->format = BSP_2;
    }
    bool fits = bsp_fits(bsp, bsp->format, &excess), binding = job->options->engine >= 0 || !fits;
    const Engine *engine = engine_for(job->stage->target, job->options->engine);
    usage.used[BUDGET_CLIPNODES] = bsp->clipnodes.count;
    save_lightmap_pages(job, engine, bsp, &usage);
    job_check_reach(job);
    if (!engine->reads_wide_formats && (bsp->format == BSP_2 || bsp->format == BSP_2PSB))
        diag_fail(job->diag, FAILURE_LIMIT, map, "engine-limit",
                  "%s reads only BSP29; drop mapcsg's -bsp2 or make the map smaller, or name another -engine",
                  engine->title);
    bool reported = false;
    for (int budget = 0; budget < BUDGET_COUNT; budget++) {
        int64_t used = usage.used[budget], limit = engine_limit(engine, bsp->format, (Budget)budget);
        if (used <= limit) continue;
        const char *text = text_format(job->arena, "the map has %lld %s, and %s takes %lld; %s",
                                       (long long)used, budget_name((Budget)budget), engine->title,
                                       (long long)limit, advise(job, bsp, (Budget)budget, used));
        if (binding)
            diag_fail(job->diag, FAILURE_LIMIT, map, "engine-limit", "%s", text);
        else
            diag_warning(job->diag, map, "engine-limit", "%s, or name another -engine", text);
        reported = true;
    }
    if (!fits && !reported)
        diag_fail(
            job->diag, FAILURE_LIMIT, map, "format-limit",
            "the map's %s exceed what its .bsp format can store; make it smaller, or for Quake use -bsp2",
            excess);
    return fits;
}
