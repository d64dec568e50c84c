/* Reading portal files. */
#include "support/carved_world.h"
#include "vis/flow/flow.h"

/* Three clusters in a row, numbered from the right; the middle one has two leaves. */
#define ROW_PLAN ".:.\n"
#define FIRST "4 1 2 (64 0 0) (64 0 64) (64 64 64) (64 64 0)\n"
#define SECOND "4 0 1 (128 0 0) (128 0 64) (128 64 64) (128 64 0)\n"
#define MEMBERS "0 -1\n1 2 -1\n3 -1\n"

static bool parse(Test *t, const char *text, const World *world, PortalGraph *graph) {
    return portals_parse(t->arena, text, "row.prt", &world->bsp, graph, t->diag);
}

static bool same_clusters(const PortalGraph *a, const PortalGraph *b) {
    return a->cluster_count == b->cluster_count && a->leaf_clusters.count == b->leaf_clusters.count &&
           !memcmp(a->leaf_clusters.items, b->leaf_clusters.items,
                   (size_t)a->leaf_clusters.count * sizeof(int));
}

static void test_dialects(Test *t, const World *row) {
    static const struct {
        const char *name, *text;
    } cases[] = {
        {"PRT2", "PRT2\n4\n3\n2\n" FIRST SECOND MEMBERS},
        {"PRT1-AM", "PRT1-AM\n3\n2\n4\n" FIRST SECOND "0\n1\n1\n2\n"},
        {"PRT1 of clusters", "PRT1\n3\n2\n" FIRST SECOND},
        {"zhlt", "3\n2\n1\n2\n1\n" FIRST SECOND},
        {"zhlt without the sizes", "3\n2\n" FIRST SECOND},
        {"blanks, decimals and exponents", "\n3\r\n2 \r\n1\t\r\n2\r\n1\r\n\r\n4 1 2 ( 64.000000 -0.000000 0 "
                                           ") (6.4e1 0 64 )(64 64 64)  (64 64 1e-9 ) \r\n" SECOND "\n\x1a"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_case(t, "%s", cases[i].name);
        PortalGraph graph;
        if (!EXPECT(t, parse(t, cases[i].text, row, &graph) && graph.portals.count == 2)) continue;
        EXPECT(t, same_clusters(&graph, &row->portals));
        const Portal *portal = &graph.portals.items[0];
        EXPECT(t, portal->clusters[0] == 1 && portal->clusters[1] == 2 && portal->winding.count == 4);
        EXPECT(t, vec3_near(portal->winding.points[1], vec3(64, 0, 64), 0));
    }
}

static void test_refusals(Test *t, const World *row) {
    static const char damaged[] = "damaged-portals", stale[] = "stale-portals";
    static const struct {
        const char *text, *name, *message;
    } cases[] = {
        {"", damaged, "it ends before PRT1, PRT2 or a number"},
        {"PRT3\n3\n2\n", damaged, "row.prt:1: "},
        {"PRT1\n3\n3\n" FIRST SECOND, damaged, "it ends before a portal's number of points"},
        {"PRT1\n3\n1\n" FIRST SECOND, damaged,
         "row.prt:5: error: the portal file is damaged: expected the end"},
        {"PRT1\n3\n-2\n", damaged, "the number of portals from 0"},
        {"PRT1\n3.5\n2\n", damaged, "is not whole"},
        {"PRT1\n3\n1\n2 0 1 (0 0 0) (1 1 1)\n", damaged, "number of points from 3"},
        {"PRT1\n3\n1\n3 0 3 (0 0 0) (1 0 0) (0 1 0)\n", damaged, "a cluster number from 0 to 2"},
        {"PRT1\n3\n1\n3 1 1 (0 0 0) (1 0 0) (0 1 0)\n", damaged, "joins a cluster to itself"},
        {"PRT1\n3\n1\n3 0 1 (0 0 nan) (1 0 0) (0 1 0)\n", damaged, "expected a coordinate"},
        {"PRT1\n3\n1\n3 0 1 (0 0 1e30) (1 0 0) (0 1 0)\n", damaged, "a coordinate from"},
        {"PRT1\n3\n1\n4 1 2 (64 0 0) (64 0 64) (4 64 64) (64 64 0)\n", damaged, "not flat"},
        {"PRT2\n4\n3\n2\n" FIRST SECOND "0 -1\n1 0 -1\n3 -1\n", damaged,
         "row.prt:8: error: the portal file is damaged: a leaf is listed twice"},
        {"3\n2\n1\n2\n" FIRST SECOND, damaged, "a line with the size of a cluster"},
        {"PRT2\n5\n3\n2\n" FIRST SECOND MEMBERS, stale, "it has 5 leaves and the .bsp has 4"},
        {"PRT1-AM\n3\n2\n3\n", stale, "it has 3 leaves"},
        {"3\n2\n1\n9\n1\n" FIRST SECOND, stale, "it has 11 leaves"},
        {"3\n2\n2\n1\n1\n" FIRST SECOND, stale, "is not between its leaves"},
        {"PRT2\n4\n3\n2\n" FIRST SECOND "0 -1\n1 -1\n3 -1\n", stale, "leaf 3 is in no cluster"},
        {"PRT1\n3\n2\n" SECOND "4 1 2 (48 0 0) (48 0 64) (48 64 64) (48 64 0)\n", stale,
         "the portal at (48 32 32)"},
        {"PRT1\n100000000\n0\n", stale, "100000000 clusters"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_case(t, "refused: %s", cases[i].message);
        PortalGraph graph;
        EXPECT(t, !parse(t, cases[i].text, row, &graph));
        EXPECT_MESSAGE(t, cases[i].name, cases[i].message);
    }
}

static const char *encoded(Test *t, const World *world, PortalDialect dialect) {
    Bytes bytes = portals_encode(t->arena, &world->portals, dialect);
    return text_copy(t->arena, (const char *)bytes.data, bytes.size);
}

/* A cluster without portals cannot be placed, so only the others are compared. */
static int count_misplaced(Test *t, const PortalGraph *read, const PortalGraph *written) {
    bool *has_portal = ARENA_NEW(t->arena, bool, written->cluster_count);
    for (int i = 0; i < 2 * written->portals.count; i++)
        has_portal[written->portals.items[i / 2].clusters[i % 2]] = true;
    int misplaced = 0;
    for (int i = 0; i < written->leaf_clusters.count; i++)
        misplaced += has_portal[written->leaf_clusters.items[i]] &&
                     read->leaf_clusters.items[i] != written->leaf_clusters.items[i];
    return misplaced;
}

static void test_round_trips(Test *t) {
    for (int i = 0; i < 2 * (PORTALS_JACK + 1); i++) {
        test_case(t, "dialect %d %s detail is read back, but not for another map", i / 2,
                  i % 2 ? "with" : "without");
        WorldRecipe recipe = {{vec3_splat(-512), vec3_splat(512)}, 6, 0.4, 0.5, 0.5 * (i % 2), 0};
        World world = world_at_random(t, recipe), other = world_at_random(t, recipe);
        const char *text = encoded(t, &world, (PortalDialect)(i / 2));
        PortalGraph graph;
        if (!EXPECT(t, parse(t, text, &world, &graph))) continue;
        EXPECT_EQ(t, graph.portals.count, world.portals.portals.count);
        EXPECT_EQ(t, count_misplaced(t, &graph, &world.portals), 0);
        EXPECT(t, !parse(t, text, &other, &graph) && diag_find(t->diag, "stale-portals"));
    }
}

static void test_sliver(Test *t) {
    test_case(t, "a sliver along a wall is placed by its one portal");
    World world = world_from_plan(t->arena, BSP_29, "#.:\n");
    for (int i = 0; i < world.bsp.planes.count; i++)
        if (world.bsp.planes.items[i].dist == 2 * TILE_SIZE)
            world.bsp.planes.items[i].dist = TILE_SIZE + 0.01f;
    PortalGraph graph;
    EXPECT(t, parse(t, "2\n1\n4 0 1 (64.01 0 0) (64.01 0 64) (64.01 64 64) (64.01 64 0)\n", &world, &graph));
    EXPECT(t, same_clusters(&graph, &world.portals));
}

static void test_thin_cluster(Test *t) {
    World world = world_from_plan(t->arena, BSP_29, "...\n");
    for (BspPlane *plane = world.bsp.planes.items; plane < world.bsp.planes.items + world.bsp.planes.count;
         plane++)
        if (plane->dist == TILE_SIZE || plane->dist == 2 * TILE_SIZE)
            plane->dist = 64.03f + plane->dist / 64000;
#define THIN "PRT2\n3\n3\n2\n4 0 1 (64 0 0) (64 0 64) (64 64 64) (64 64 0)\n"
    PortalGraph graph;
    test_case(t, "a cluster thinner than the rounding of its portals fits");
    EXPECT(t, parse(t, THIN FIRST "0 -1\n1 -1\n2 -1\n", &world, &graph));
    test_case(t, "a portal that is turned round does not");
    world = world_from_plan(t->arena, BSP_29, "..\n");
    EXPECT(t, !parse(t, "PRT2\n2\n2\n1\n4 1 0 (64 0 0) (64 0 64) (64 64 64) (64 64 0)\n0 -1\n1 -1\n", &world,
                     &graph));
    EXPECT_MESSAGE(t, "stale-portals", "is not between its leaves");
}

/* Whatever is accepted must be safe to flow through. */
static bool is_accepted(Test *t, const char *text, const World *world) {
    PortalGraph graph;
    int errors = t->diag->error_count;
    bool accepted = parse(t, text, world, &graph);
    EXPECT_EQ(t, t->diag->error_count, errors + !accepted);
    if (accepted)
        flow_visibility(t->arena, t->pool, &world->bsp, &graph, (FlowPlan){FLOW_NORMAL, simd_best()});
    return accepted;
}

static void test_damage(Test *t) {
    World world = world_from_plan(t->arena, BSP_29, ".:.\n..#\n");
    for (int dialect = 0; dialect <= PORTALS_JACK; dialect++) {
        test_case(t, "cut and altered copies of dialect %d", dialect);
        const char *text = encoded(t, &world, (PortalDialect)dialect);
        size_t length = strlen(text);
        for (size_t cut = 0; cut + 2 < length; cut++)
            EXPECT(t, !is_accepted(t, text_copy(t->arena, text, cut), &world));
        for (int trial = 0; trial < 300; trial++) {
            static const char marksurfaces[] = "0123456789-. e(\n";
            char *altered = text_copy(t->arena, text, length);
            char mark = marksurfaces[(int)test_random(t, 0, sizeof marksurfaces - 1)];
            altered[(int)test_random(t, 0, (double)length)] = mark;
            is_accepted(t, altered, &world);
        }
    }
}

void test_portals(Test *t) {
    World row = world_from_plan(t->arena, BSP_29, ROW_PLAN);
    test_dialects(t, &row);
    test_refusals(t, &row);
    test_round_trips(t);
    test_sliver(t);
    test_thin_cluster(t);
    test_damage(t);
}
