/* Traces, the simulated player, snags, differences and the telling of cliptypes. */
#include "core/base/each.h"
#include "core/world/sweep.h"
#include "modes/common/cliptype.h"
#include "modes/common/spots.h"
#include "modes/physics/script.h"
#include "support/sketch.h"

#define RAMP "hull wall 0 -64 0 64 -64 0 64 -64 64 0 64 0 64 64 0 64 64 64"
#define TWO_BRUSH_RAMP RAMP "| box 64 -64 0 192 64 64 wall"
#define ONE_BRUSH_RAMP "hull wall 0 -64 0 192 -64 0 192 -64 64 64 -64 64 0 64 0 192 64 0 192 64 64 64 64 64"
#define TETRAHEDRON "hull wall -200 -20 60 -72 12 76 -168 108 108 -152 20 188"
/* From against a block at x = 0. */
#define DUCK_JUMP "start -17 0 37; +forward; wait 0.2; +jump; frames 1; +duck; wait 0.8;"

static Bsp compile_with(Test *t, const char *sketch, const char *type) {
    Compiled compiled =
        compile_text(t, GAME_GOLDSRC, sketch_text(t, sketch), JOIN(t, "-cliptype ", type), NULL);
    expect_claims(t, &compiled, "");
    return compiled.bsp;
}

static bool simulate(Test *t, const Bsp *bsp, const char *script) {
    ModeOutput output = output_start(t->arena, false);
    return script_run(t->arena, bsp, script, "script", false, &output, t->diag);
}

static void test_scripts(Test *t) {
    static const struct {
        const char *name, *sketch, *type, *script;
    } cases[] = {
        {"a duck-jump peaks at 44.9916", "", "simple",
         "start 0 0 37; wait 0.1; +jump; frames 1; +duck; wait 0.34; expect peak = 44.9916 0.0001; expect "
         "ducked = 1"},
        {"at 20 frames a second it is lower", "", "simple",
         "fps 20; start 0 0 37; wait 0.1; +jump; wait 1; expect peak = 44.9149 0.0002"},
        {"it lands on 63 units", "box 0 -64 0 192 64 63 wall", "simple",
         DUCK_JUMP "expect feet = 63; expect ground = 1; expect x > 0"},
        {"but not on 64", "box 0 -64 0 192 64 64 wall", "simple",
         DUCK_JUMP "expect feet = 0; expect x = -16"},
        {"a plain jump lands on 45", "box 0 -64 0 192 64 45 wall", "simple",
         "start -17 0 37; +forward; wait 0.2; +jump; wait 0.8; expect feet = 45"},
        {"but not on 46", "box 0 -64 0 192 64 46 wall", "simple",
         "start -17 0 37; +forward; wait 0.2; +jump; wait 0.8; expect feet = 0"},
        {"under legacy, 64 units with a sloped top are mounted as one brush",
         "hull wall 0 -64 0 64 -64 0 64 -64 128 0 -64 64 0 64 0 64 64 0 64 64 128 0 64 64", "legacy",
         DUCK_JUMP "expect feet > 54; expect ground = 1"},
        {"but not as two",
         "box 0 -64 0 64 64 64 wall | hull wall 0 -64 64 64 -64 64 64 -64 128 0 64 64 64 64 64 64 64 128",
         "legacy", DUCK_JUMP "expect feet = 0"},
        {"nor under simple",
         "hull wall 0 -64 0 64 -64 0 64 -64 128 0 -64 64 0 64 0 64 64 0 64 64 128 0 64 64", "simple",
         DUCK_JUMP "expect feet = 0"},
        {"a step of 18 is walked up", "box 0 -64 0 192 64 18 wall", "simple",
         "start -64 0 37; +forward; wait 0.5; expect feet = 18; expect speed = 320"},
        {"one of 19 is not", "box 0 -64 0 192 64 19 wall", "simple",
         "start -64 0 37; +forward; wait 0.5; expect feet = 0; expect speed = 0"},
        {"a wall is slid along", "", "simple",
         "start 230 -200 37; yaw 45; +forward; wait 1; expect x = 240; expect y > -50"},
        {"friction stops a player", "", "simple",
         "start -200 0 37; +forward; wait 0.5; -forward; wait 0.6; expect speed = 0; expect x < 50"},
        {"ducking takes 0.4 seconds, and a third of the speed", "box 0 -64 40 192 64 80 wall", "simple",
         "start -64 0 37; +duck; wait 0.39; expect ducked = 0; +forward; wait 1.5; expect speed = 106.56; "
         "expect x > 0; -duck; frames 2; expect ducked = 1"},
        {"a steep slope is slid down", "hull wall 0 -64 0 64 -64 0 64 -64 128 0 64 0 64 64 0 64 64 128",
         "simple", "start 20 0 150; wait 1.5; expect feet = 0; expect x < -16"},
        {"an entity blocks where it stands, and a trigger does not",
         "@trigger_once | box -64 -64 0 -32 64 99 wall | @func_wall | box 0 -64 0 64 64 99 wall | box 8 8 8 "
         "24 24 24 ORIGIN",
         "simple", "start -128 0 37; +forward; wait 1; expect x = -16"},
        {"a slow ball bounces, and comes to rest", "", "simple",
         "ball 0; start 0 0 200; velocity 20 0 0; wait 3; expect bounces = 5; expect z = 0; expect speed = "
         "0"},
        {"a ball that is faster than 30 slides on", "", "simple",
         "ball 0; start -200 0 1; velocity 100 0 0; wait 2; expect speed = 100; expect x > -25; expect "
         "ground = 1"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_case(t, "%s", cases[i].name);
        Bsp bsp = compile_with(t, cases[i].sketch, cases[i].type);
        bool holds = simulate(t, &bsp, cases[i].script);
        test_check(t, holds, __FILE__, __LINE__, "%s",
                   holds ? "" : t->diag->messages.items[t->diag->messages.count - 1].text);
    }
    static const char *const wrong[][2] = {{"wait 1\nexpect z > 99", "expectation-failed"},
                                           {"\nfly 3", "bad-script"},
                                           {"\nwait 1e6", "bad-script"},
                                           {"\nexpect z ! 3", "bad-script"},
                                           {"\nfps 0", "bad-script"},
                                           {"start 0 0 0\nwait 1", "entity-in-solid"}};
    Bsp room = compile_with(t, "", "simple");
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        test_case(t, "the script %s fails", wrong[i][0]);
        EXPECT(t, !simulate(t, &room, wrong[i][0]));
        EXPECT_MESSAGE(t, wrong[i][1], "script:2:");
    }
}

/* Gives the last model's hull 3 the same solid, as a chain of its planes with the wall first or last. */
static void reorder(Test *t, Bsp *bsp, bool wall_first) {
    Hull hull = {bsp, bsp->models.count - 1, 3};
    HullFaces faces = hull_surface(t->arena, hull, hull_blockers(hull)).faces;
    bsp->models.items[hull.model].heads[3] = bsp->clipnodes.count;
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < faces.count; i++) {
            if ((faces.items[i].plane.normal.x == -1) != (wall_first == !pass)) continue;
            ARRAY_PUSH(t->arena, &bsp->clipnodes,
                       (BspClipnode){bsp->planes.count, {CONTENTS_EMPTY, bsp->clipnodes.count + 1}});
            ARRAY_PUSH(t->arena, &bsp->planes, bsp_plane_of(faces.items[i].plane));
        }
    }
    bsp->clipnodes.items[bsp->clipnodes.count - 1].children[1] = CONTENTS_SOLID;
}

static void test_order(Test *t) {
    static const char block[] = "@func_wall | hull wall 0 -64 0 192 -64 0 192 -64 74 1 -64 74 0 -64 73 0 64 "
                                "0 192 64 0 192 64 74 1 64 74 0 64 73";
    for (int order = 0; order < 3; order++) {
        test_case(t, "under legacy, 73 units with a bevel: %s",
                  (const char *[]){"as compiled", "wall first", "slope first"}[order]);
        Bsp bsp = compile_with(t, block, "legacy");
        if (order) reorder(t, &bsp, order == 1);
        EXPECT(t, simulate(t, &bsp, JOIN(t, DUCK_JUMP, order < 2 ? "expect feet = 74" : "expect feet = 0")));
    }
}

static void test_traces(Test *t) {
    test_case(t, "a trace stops 1/32 short, and names its nodes");
    Bsp bsp = compile_with(t, "block wall", "simple");
    Level level = level_of(t->arena, &bsp);
    SweepPath path = {t->arena};
    Sweep sweep = sweep_level(&level, 1, vec3(-148, 0, 128), vec3(52, 0, 128), &path);
    EXPECT_NEAR(t, sweep.fraction, (100 - 0.03125) / 200, 1e-7);
    EXPECT(t, sweep.hit && vec3_near(sweep.end, vec3(-48.03125, 0, 128), 1e-4) &&
                  sweep.plane.normal.x == -1 && sweep.plane.dist == 48);
    EXPECT_EQ(t, path.nodes.items[0], bsp.models.items[0].heads[1]);
    EXPECT_EQ(t, fabs(hull_node((Hull){&bsp, 0, 1}, sweep.node).plane.dist), 48);
    EXPECT(t, sweep_level(&level, 0, vec3(0, 0, 128), vec3(1, 0, 128), NULL).all_solid);
    EXPECT(t, !sweep_level(&level, 0, vec3(-40, 0, 128), vec3(-33, 0, 128), NULL).hit);
}

static void expect_spot(Test *t, const Spots *spots, const char *kind, int hull, double size, Vec3 near) {
    int found = 0;
    FOR_EACH (const Spot, spot, *spots)
        found += text_equals(spot->kind, kind) && spot->hull == hull && fabs(spot->size - size) < 0.01 &&
                 vec3_near(spot->position, near, 80);
    test_check(t, found == 1, __FILE__, __LINE__,
               "%d of %d spots are a %s of %g in hull %d; the largest is %g", found, spots->count, kind, size,
               hull, spots->count ? spots->items[0].size : 0);
}

static void test_spots(Test *t) {
    test_case(t, "the step of a two-brush ramp");
    Bsp legacy = compile_with(t, TWO_BRUSH_RAMP, "legacy"), one = compile_with(t, ONE_BRUSH_RAMP, "legacy");
    Spots spots = spots_of_snags(t->arena, &legacy, EVERY_HULL);
    EXPECT_EQ(t, spots.count, 3);
    expect_spot(t, &spots, "step", 1, 15.23, vec3(48, 0, 92));
    expect_spot(t, &spots, "step", 2, 18.745, vec3(32, 0, 87));
    expect_spot(t, &spots, "step", 3, 9.96, vec3(48, 0, 77));
    EXPECT_EQ(t, spots_of_snags(t->arena, &one, EVERY_HULL).count, 0);

    test_case(t, "simple has no snags, and a missing bevel is one");
    Bsp simple = compile_with(t, TWO_BRUSH_RAMP "|" TETRAHEDRON, "simple"),
        smallest = compile_with(t, TETRAHEDRON, "smallest");
    EXPECT_EQ(t, spots_of_snags(t->arena, &simple, EVERY_HULL).count, 0);
    EXPECT(t, spots_of_snags(t->arena, &smallest, 1).count > 0);

    test_case(t, "a clip brush is a ledge");
    Bsp clipped = compile_with(t, "box -32 -32 0 32 32 10 CLIP", "simple");
    spots = spots_of_snags(t->arena, &clipped, 1);
    expect_spot(t, &spots, "ledge", 1, 10, vec3(0, 0, 46));

    test_case(t, "differences");
    EXPECT_EQ(t, spots_of_differences(t->arena, &legacy, &legacy, EVERY_HULL).count, 0);
    EXPECT_EQ(t, spots_of_differences(t->arena, &legacy, &one, 0).count, 0);
    Bsp taller = compile_with(t, "box -32 -32 0 32 32 13 CLIP", "simple");
    spots = spots_of_differences(t->arena, &clipped, &taller, 3);
    EXPECT_EQ(t, spots.count, 1);
    expect_spot(t, &spots, "solid-there", 3, 3, vec3(0, 0, 31));
}

static void test_guesses(Test *t) {
    static const char *const cases[][3] = {
        {RAMP "|" TETRAHEDRON, "simple", "simple"},
        {RAMP "|" TETRAHEDRON, "smallest", "smallest"},
        {RAMP "|" TETRAHEDRON, "precise", "precise"},
        {RAMP "|" TETRAHEDRON, "normalized", "normalized"},
        {RAMP "|" TETRAHEDRON, "legacy", "legacy"},
        {RAMP, "legacy", "normalized legacy"},
        {"hull wall 0 0 0 64 0 0 64 64 0 0 0 256 64 0 256 64 64 256", "precise", "simple smallest precise"},
        {"block wall", "legacy", "simple smallest precise normalized legacy"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_case(t, "%s is told as %s", cases[i][1], cases[i][2]);
        Bsp bsp = compile_with(t, cases[i][0], cases[i][1]);
        TextArray names = cliptype_guess(t->arena, &bsp).names;
        const char *all = "";
        for (int j = 0; j < names.count; j++) all = JOIN(t, all, j ? " " : "", names.items[j]);
        EXPECT_TEXT(t, all, cases[i][2]);
    }
}

void test_probe(Test *t) {
    test_traces(t);
    test_scripts(t);
    test_order(t);
    test_spots(t);
    test_guesses(t);
}
