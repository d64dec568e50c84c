/* mapvis against a clock, with func_viscluster, and without a portal file; and its advice. */
#include "core/base/system/system.h"
#include "mapcore/file.h"
#include "support/carved_world.h"
#include "support/sketch.h"
#include "vis/flow/flow.h"
#include "vis/vis.h"

static World random_world(Test *t, double detail_share) {
    return world_at_random(
        t, (WorldRecipe){BOX(-512, -512, -128, 512, 512, 128), 9, 0.35, 0.3, detail_share, 0});
}

/* The pairs that `tight` has and `loose` lacks. */
static int count_lost(const BitMatrix *tight, const BitMatrix *loose) {
    int lost = 0;
    for (int a = 0; a < tight->size; a++)
        for (int b = 0; b < tight->size; b++) lost += matrix_has(tight, a, b) && !matrix_has(loose, a, b);
    return lost;
}

static BitMatrix flow_by(Test *t, const World *world, FlowPlan plan) {
    plan.simd = simd_best();
    return flow_visibility(t->arena, t->pool, &world->bsp, &world->portals, plan).pvs;
}

static int cluster_at(const World *world, Vec3 point) {
    int leaf = bsp_leaf_at(&world->bsp, 0, point);
    return leaf ? world->portals.leaf_clusters.items[leaf - 1] : -1;
}

static bool is_clear(const World *world, int node, Vec3 from, Vec3 to) {
    if (node < 0) return node != -1;
    const BspNode *at = &world->bsp.nodes.items[node];
    double a = plane_distance(bsp_plane(&world->bsp, at->plane), from),
           b = plane_distance(bsp_plane(&world->bsp, at->plane), to);
    if ((a < 0) == (b < 0)) return is_clear(world, at->children[a < 0], from, to);
    Vec3 middle = vec3_lerp(from, to, a / (a - b));
    return is_clear(world, at->children[a < 0], from, middle) &&
           is_clear(world, at->children[b < 0], middle, to);
}

static void expect_safe(Test *t, const World *world, const BitMatrix *seen) {
    int clear = 0, hidden = 0;
    for (int i = 0; i < 20000; i++) {
        Vec3 from = random_point_in(t, world->box), to = random_point_in(t, world->box);
        if (!is_clear(world, world->bsp.models.items[0].heads[0], from, to)) continue;
        clear++;
        hidden += !matrix_has(seen, cluster_at(world, from), cluster_at(world, to));
    }
    EXPECT(t, clear > 100);
    EXPECT_EQ(t, hidden, 0);
}

static void test_deadlines(Test *t) {
    test_case(t, "however soon the flow must end, it hides nothing that can be seen");
    World world = random_world(t, 0.2);
    double start = system_seconds();
    BitMatrix whole = flow_by(t, &world, (FlowPlan){FLOW_NORMAL});
    double seconds = system_seconds() - start;
    for (int i = 0; i < 8; i++) {
        FlowResult result = flow_visibility(t->arena, t->pool, &world.bsp, &world.portals,
                                            (FlowPlan){i == 7 ? FLOW_FAST : FLOW_NORMAL, simd_best(),
                                                       .deadline = system_seconds() + seconds * (i % 7) / 6});
        expect_safe(t, &world, &result.pvs);
        if (!i) EXPECT_EQ(t, result.unfinished, whole.size);
    }
    BitMatrix ample = flow_by(t, &world, (FlowPlan){FLOW_NORMAL, .deadline = system_seconds() + 1e6});
    EXPECT_EQ(t, count_lost(&whole, &ample) + count_lost(&ample, &whole), 0);
}

static void test_groups(Test *t, FlowMode mode) {
    test_case(t, "groups of any shape see as one, and hide nothing, in mode %d", mode);
    World world = random_world(t, 0.2);
    int count = world.portals.cluster_count, *groups = ARENA_RAW(t->arena, int, count), unequal = 0;
    for (int i = 0; i < count; i++) groups[i] = i < count / 4 ? 0 : i % 16 == 0 ? 1 : -1;
    BitMatrix seen = flow_by(t, &world, (FlowPlan){mode, .groups = {2, groups}});
    expect_safe(t, &world, &seen);
    for (int a = 1; a < count / 4; a++)
        for (int b = 0; b < count; b++)
            unequal += matrix_has(&seen, a, b) != matrix_has(&seen, 0, b) ||
                       matrix_has(&seen, b, a) != matrix_has(&seen, 0, b);
    EXPECT_EQ(t, unequal, 0);
}

/* A corridor that winds from the west to the east, with a pillar in its first stretch. */
#define WINDING                                                                                              \
    "box -128 -256 0 -112 160 256 stone | box -8 -160 0 8 256 256 stone | box 112 -256 0 128 160 256 stone " \
    "|"
#define PILLAR                                                                                               \
    "hull stone -200 -20 0 -180 0 0 -200 20 0 -220 0 0 -200 -20 256 -180 0 256 -200 20 256 -220 0 256 |"

static bool ends_see_each_other(Test *t, const char *folder) {
    Bsp bsp;
    return EXPECT(t, bsp_read(t->arena, path_join(t->arena, folder, "m.bsp"), &bsp, t->diag)) &&
           world_sees(t->arena, &bsp, vec3(-200, -200, 64), vec3(200, -200, 64));
}

static const char *compile_in_folder(Test *t, GameId game, const char *sketch) {
    const char *folder = test_folder(t);
    test_write(t, folder, "m.map", bytes_of_text(sketch_text(t, sketch)));
    expect_run(t, folder,
               JOIN(t, "mapcsg -placeholders m -game ", game_names[game], " && mapbsp m && mapvis m"),
               FAILURE_NONE, "mapvis finished");
    return folder;
}

static void test_commands(Test *t, GameId game) {
    test_case(t, "%s: -time, -blame, and no portal file", game_of(game)->title);
    const char *folder = compile_in_folder(t, game, WINDING PILLAR "@info_null origin=0 -200 8");
    EXPECT(t, !ends_see_each_other(t, folder));
    expect_run(t, folder, "mapvis -blame 1 m", FAILURE_NONE,
               "brush 9: this brush at (-200 0 128), 40 x 40 x 256, causes");
    expect_run(t, folder, "mapvis -incremental -time 0.000001 m", FAILURE_NONE, "[out-of-time]");
    EXPECT(t, ends_see_each_other(t, folder));
    expect_run(t, folder, "mapbsp m && mapvis -incremental -time 1000 m", FAILURE_NONE, "finished");
    EXPECT(t, !ends_see_each_other(t, folder));
    expect_run(t, folder, "mapbsp m && rm m.prt m.hsz && mapvis -blame 1 m", FAILURE_NONE,
               "the brush of the stone face at");
    EXPECT(t, !ends_see_each_other(t, folder));
    expect_run(t, folder, "mapcsg -placeholders m && mapbsp -nofill m && cp m.bsp old.bsp && mapvis m",
               FAILURE_INPUT, "[missing-portals]");
    expect_run(t, folder, "cmp m.bsp old.bsp && cat m.err", FAILURE_NONE, "outside is open");

    test_case(t, "%s: func_viscluster", game_of(game)->title);
    folder = compile_in_folder(
        t, game,
        WINDING "@func_viscluster | box -256 -256 0 -128 256 256 stone | box 128 -256 0 256 256 256 stone");
    EXPECT(t, ends_see_each_other(t, folder));
    Bsp bsp;
    if (EXPECT(t, bsp_read(t->arena, path_join(t->arena, folder, "m.bsp"), &bsp, t->diag)))
        EXPECT_EQ(t, bsp.models.count, 1);
    folder = compile_in_folder(t, game, WINDING "@func_viscluster | box -256 -256 0 -128 256 256 stone");
    EXPECT(t, !ends_see_each_other(t, folder));
}

static double total_area(const PortalGraph *graph) {
    double area = 0;
    for (int i = 0; i < graph->portals.count; i++) area += winding_area(graph->portals.items[i].winding);
    return area;
}

static void test_own_portals(Test *t) {
    test_case(t, "the portals of a tree are mapbsp's, where there is no detail");
    Compiled compiled =
        compile_text(t, GAME_QUAKE, sketch_text(t, WINDING PILLAR "@info_null origin=0 -200 8"), NULL, NULL);
    double area = total_area(&compiled.portals); /* before the pool lets go of them */
    PortalGraph own, again;
    if (!EXPECT(t, portals_from_tree(t->arena, t->pool, &compiled.bsp, "m.prt", &own, t->diag))) return;
    EXPECT_EQ(t, own.portals.count, compiled.portals.portals.count);
    EXPECT_NEAR(t, total_area(&own), area, 1);
    Writer text = {.arena = t->arena};
    write_bytes(&text, portals_encode(t->arena, &own, PORTALS_PRT));
    EXPECT(t, portals_parse(t->arena, writer_text(&text), "m.prt", &compiled.bsp, &again, t->diag));
}

static void test_filed_format(Test *t) {
    test_case(t, "Quake 3 gets the same visibility without its portal file, and a sealed region");
    const char *folder = compile_in_folder(t, GAME_QUAKE3, WINDING PILLAR "@info_null origin=0 -200 8");
    expect_run(t, folder, "cp m.bsp with.bsp && mapbsp m && rm m.prt && mapvis m && cmp m.bsp with.bsp",
               FAILURE_NONE, "made from the map's tree");
    expect_run(t, folder, "mapcsg -game quake3 -region 0 -256 -8 300 256 300 m && mapbsp m && mapvis m",
               FAILURE_NONE, "gets a player start");
}

void test_vis_shortcuts(Test *t) {
    test_filed_format(t);
    test_deadlines(t);
    test_groups(t, FLOW_FAST);
    test_groups(t, FLOW_NORMAL);
    test_own_portals(t);
    for (GameId game = GAME_GOLDSRC; game <= GAME_QUAKE; game++) test_commands(t, game);
}
