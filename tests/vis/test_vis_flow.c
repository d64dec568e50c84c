/* Portal flow hides nothing that a line reaches, and little else is left. */
#include "support/carved_world.h"
#include "support/files/cube_bsp.h"
#include "vis/flow/flow.h"

enum { LINES = 6000, LONGEST_CHAIN = 256 };

static const char *const mode_names[] = {"fast", "loose", "normal", "full"};

typedef struct {
    int clusters[LONGEST_CHAIN], count;
} Chain;

/* Lists the clusters that a segment passes, with -1 for solid. Parts of no length are left out. */
static void trace(const World *world, int child, Vec3 from, Vec3 to, Chain *chain) {
    if (child < 0) {
        if (chain->count < LONGEST_CHAIN && vec3_distance(from, to) > 0)
            chain->clusters[chain->count++] =
                child == -1 ? -1 : world->portals.leaf_clusters.items[-2 - child];
        return;
    }
    const BspNode *node = &world->bsp.nodes.items[child];
    Plane plane = bsp_plane(&world->bsp, node->plane);
    double start = plane_distance(plane, from), end = plane_distance(plane, to);
    bool crosses = (start < 0) != (end < 0);
    Vec3 middle = crosses ? vec3_lerp(from, to, start / (start - end)) : to;
    trace(world, node->children[start < 0], from, middle, chain);
    if (crosses) trace(world, node->children[end < 0], middle, to, chain);
}

/* Mostly near a corner, as the narrowest views are there. */
static Vec3 point_on_a_portal(Test *t, const PortalGraph *graph) {
    Winding winding = graph->portals.items[(int)test_random(t, 0, graph->portals.count)].winding;
    int corner = (int)test_random(t, 0, winding.count);
    double along = test_random(t, 0.1, 0.9), inward = test_random(t, 0.2, 1);
    Vec3 on_edge =
        vec3_lerp(winding.points[corner], winding.points[(corner + 1) % winding.count], along * along);
    return vec3_lerp(on_edge, winding_centre(winding), inward * inward);
}

static BitMatrix seen_by_lines(Test *t, const World *world, int lines) {
    BitMatrix seen = matrix_create(t->arena, t->pool, world->portals.cluster_count);
    for (int i = 0; i < seen.size; i++) matrix_set(&seen, i, i);
    const Box jitter = {vec3_splat(-2), vec3_splat(2)};
    for (int line = 0; line < lines; line++) {
        Vec3 a = point_on_a_portal(t, &world->portals), b = point_on_a_portal(t, &world->portals);
        /* Off the portals' planes, where a line would only graze the cells. */
        Vec3 from = vec3_add(a, random_point_in(t, jitter)), to = vec3_add(b, random_point_in(t, jitter));
        if (!box_holds(world->box, from) || !box_holds(world->box, to)) continue;
        Chain chain;
        chain.count = 0;
        trace(world, world->bsp.models.items[0].heads[0], from, to, &chain);
        for (int i = 0; i < chain.count; i++)
            for (int j = i; j < chain.count && chain.clusters[j] >= 0; j++) {
                matrix_set(&seen, chain.clusters[i], chain.clusters[j]);
                matrix_set(&seen, chain.clusters[j], chain.clusters[i]);
            }
    }
    return seen;
}

/* How many pairs are in `a`, and not in `b` if that is given. */
static int count_pairs(const BitMatrix *a, const BitMatrix *b) {
    int count = 0;
    for (int i = 0; i < a->size; i++)
        for (int j = 0; j < a->size; j++) count += matrix_has(a, i, j) && !(b && matrix_has(b, i, j));
    return count;
}

static bool same_pairs(const BitMatrix *a, const BitMatrix *b) {
    return !count_pairs(a, b) && !count_pairs(b, a);
}

static bool is_symmetric(const BitMatrix *seen) {
    for (int i = 0; i < seen->size; i++)
        for (int j = 0; j < i; j++)
            if (matrix_has(seen, i, j) != matrix_has(seen, j, i)) return false;
    return true;
}

static BitMatrix flow(Test *t, const World *world, FlowMode mode) {
    return flow_visibility(t->arena, t->pool, &world->bsp, &world->portals, (FlowPlan){mode, simd_best()})
        .pvs;
}

static void test_random_worlds(Test *t) {
    static const struct {
        const char *name;
        WorldRecipe recipe;
    } cases[] = {
        {"blocks on a grid", {{{{0, 0, 0}}, {{1024, 1024, 512}}}, 8, 0.5, 0, 0.2, 32}},
        {"slanted rubble", {{{{0, 0, 0}}, {{1024, 1024, 1024}}}, 8, 0.5, 1, 0.2, 0}},
        {"an open field", {{{{0, 0, 0}}, {{4096, 4096, 256}}}, 7, 0.1, 0.5, 0, 16}},
        {"far from the origin", {{{{30000, -32000, 20000}}, {{32000, -30000, 21000}}}, 7, 0.4, 0.5, 0, 0}},
        {"a huge map", {{{{-32000, -32000, -8000}}, {{32000, 32000, 8000}}}, 7, 0.4, 0.5, 0, 0}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_case(t, "%s", cases[i].name);
        World world = world_at_random(t, cases[i].recipe);
        BitMatrix certain = seen_by_lines(t, &world, LINES);
        EXPECT(t, count_pairs(&certain, NULL) > 10 * certain.size);
        int looser = INT32_MAX;
        for (int mode = FLOW_FAST; mode <= FLOW_FULL; mode++) {
            test_case(t, "%s, %s", cases[i].name, mode_names[mode]);
            BitMatrix seen = flow(t, &world, (FlowMode)mode);
            EXPECT_EQ(t, count_pairs(&certain, &seen), 0);
            EXPECT(t, is_symmetric(&seen));
            EXPECT(t, count_pairs(&seen, NULL) <= looser);
            looser = count_pairs(&seen, NULL);
        }
    }
}

static void test_tightness(Test *t) {
    test_case(t, "lines confirm nearly all that the flow lets through");
    World world =
        world_at_random(t, (WorldRecipe){{vec3_splat(0), vec3(1024, 1024, 512)}, 6, 0.45, 0, 0, 64});
    BitMatrix certain = seen_by_lines(t, &world, 50 * LINES);
    BitMatrix normal = flow(t, &world, FLOW_NORMAL), fast = flow(t, &world, FLOW_FAST);
    EXPECT_NEAR(t, count_pairs(&normal, NULL) / (double)count_pairs(&certain, NULL), 1.025, 0.025);
    EXPECT(t, count_pairs(&fast, NULL) > 1.1 * count_pairs(&normal, NULL));
}

static void test_same_everywhere(Test *t) {
    test_case(t, "threads and kernels change nothing");
    World world =
        world_at_random(t, (WorldRecipe){{vec3_splat(0), vec3(2048, 2048, 512)}, 9, 0.55, 0.5, 0, 8});
    static const FlowMode modes[] = {FLOW_FAST, FLOW_NORMAL};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        BitMatrix expected = flow(t, &world, modes[i]);
        for (int level = 0; level < SIMD_LEVEL_COUNT; level++) {
            if (!simd_supported((SimdLevel)level)) continue;
            Pool *pool = pool_create(t->arena, level == SIMD_NONE ? 7 : 1, t->diag);
            BitMatrix seen = flow_visibility(t->arena, pool, &world.bsp, &world.portals,
                                             (FlowPlan){modes[i], (SimdLevel)level})
                                 .pvs;
            pool_destroy(pool);
            EXPECT(t, same_pairs(&seen, &expected));
        }
    }
}

/* Adds a portal across a tube along x, from cluster n to n + 1, with corners on a parabola. */
static void add_hoop(Test *t, PortalGraph *graph, double x, double low_y, double high_y, int corners) {
    Vec3 *points = ARENA_RAW(t->arena, Vec3, corners);
    for (int i = 0; i < corners; i++) {
        double along = (double)i / (corners - 1);
        points[i] = vec3(x, low_y + along * (high_y - low_y), -256 * along * (1 - along));
    }
    int from = graph->portals.count;
    ARRAY_PUSH(t->arena, &graph->portals, (Portal){{points, corners}, {from, from + 1}});
    graph->cluster_count = from + 2;
}

static void test_odd_portals(Test *t) {
    static const struct {
        const char *name;
        double hoops[5][3]; /* x, and from where to where in y */
        int corners;
        bool end_is_seen;
    } cases[] = {
        {"cells thinner than epsilon",
         {{0, 0, 64}, {0.005, 0, 64}, {0.01, 0, 64}, {0.015, 0, 64}, {99, 0, 64}},
         4,
         true},
        {"thin cells further on",
         {{0, 0, 64}, {64, 0, 64}, {64.005, 0, 64}, {64.01, 0, 64}, {99, 0, 64}},
         4,
         true},
        {"a slit", {{0, 0, 64}, {64, 0, 64}, {128, 30, 30.2}, {192, 0, 64}, {256, 0, 64}}, 3, true},
        {"the edges of many-sided portals",
         {{0, 0, 64}, {64, 0, 64}, {128, 60, 124}, {192, 0, 64}, {256, 0, 64}},
         40,
         true},
        {"many-sided portals out of line",
         {{0, 0, 64}, {64, 0, 64}, {128, 66, 130}, {192, 0, 64}, {256, 0, 64}},
         40,
         false},
        {"a portal without area",
         {{0, 0, 64}, {64, 0, 64}, {128, 32, 32}, {192, 0, 64}, {256, 0, 64}},
         3,
         false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_case(t, "%s", cases[i].name);
        World world = {.bsp = cube_bsp(t->arena, BSP_29)};
        for (size_t j = 0; j < COUNT_OF(cases[i].hoops); j++)
            add_hoop(t, &world.portals, cases[i].hoops[j][0], cases[i].hoops[j][1], cases[i].hoops[j][2],
                     cases[i].corners);
        BitMatrix seen = flow(t, &world, FLOW_NORMAL);
        EXPECT_EQ(t, matrix_has(&seen, 0, seen.size - 1), cases[i].end_is_seen);
        EXPECT(t, matrix_has(&seen, 2, 3));
    }
}

void test_vis_flow(Test *t) {
    test_random_worlds(t);
    test_tightness(t);
    test_same_everywhere(t);
    test_odd_portals(t);
}
