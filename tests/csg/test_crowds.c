/* The shortcuts that are taken for very many sides or brushes must give what the long way gives. */
#include "core/base/exact_math.h"
#include "mapcore/polytope.h"
#include "support/sketch.h"

static void test_many_planes(Test *t, int round) {
    enum { PLANES = 400 };
    static const int unlabelled[6] = {-1, -1, -1, -1, -1, -1};
    test_case(t, "cutting in place gives the faces of cutting one by one, round %d", round);
    Plane planes[PLANES];
    int labels[PLANES];
    Polytope box = polytope_from_box(t->arena, box_grow((Box){0}, 1000), unlabelled), slow = box;
    for (int i = 0; i < PLANES; i++) {
        /* In odd rounds half of them meet in one point, as a cone's do. */
        Vec3 normal = vec3_unit(test_random_vector(t, 1));
        if (round % 2 && i % 2)
            normal = vec3_unit(vec3_add(vec3_unit(vec3(normal.x, normal.y, 0)), vec3(0, 0, 1)));
        planes[i] = (Plane){normal, round % 2 && i % 2 ? 90 * normal.z : 100};
        labels[i] = i;
        slow = polytope_keep_back(t->arena, slow, planes[i], i, NULL);
    }
    Polytope quick = polytope_keep_behind_all(t->arena, box, planes, labels, PLANES);
    EXPECT(t, quick.count == slow.count && quick.count > 300);
    Winding faces[2][PLANES];
    polytope_faces(t->arena, slow, faces[0], PLANES);
    polytope_faces(t->arena, quick, faces[1], PLANES);
    for (int i = 0; i < PLANES; i++)
        EXPECT(t, vec3_near(winding_area_vector(faces[0][i]), winding_area_vector(faces[1][i]), 1e-4));
}

static double area_of(Test *t, const Compiled *compiled, const char *texture) {
    double area = 0;
    for (const BspFace *face = compiled->bsp.faces.items;
         face < compiled->bsp.faces.items + compiled->bsp.faces.count; face++)
        if (text_equals(bsp_face_texture(&compiled->bsp, face)->name, texture))
            area += winding_area(bsp_face_winding(t->arena, &compiled->bsp, face));
    return area;
}

static void test_round_pillar(Test *t) {
    enum { SIDES = 200, RADIUS = 128 };
    test_case(t, "a pillar of %d sides takes just its own outline from the floor", SIDES);
    Writer out = {.arena = t->arena};
    write_text(
        &out,
        "{\n( 0 0 0 ) ( 1 0 0 ) ( 0 1 0 ) a 0 0 0 1 1\n( 0 0 64 ) ( 0 1 64 ) ( 1 0 64 ) top 0 0 0 1 1\n");
    for (int i = 0; i < SIDES; i++) {
        double x = RADIUS * cos(2 * PI * i / SIDES), y = RADIUS * sin(2 * PI * i / SIDES);
        write_text(&out, text_format(t->arena, "( %f %f 0 ) ( %f %f 0 ) ( %f %f 64 ) a 0 0 0 1 1\n", x - y,
                                     y + x, x, y, x, y));
    }
    write_text(&out, "}\n");
    Compiled compiled = compile_text(t, GAME_QUAKE, text_level(t, writer_text(&out), ""), NULL, NULL);
    if (!EXPECT(t, compiled.succeeded)) return;
    double outline = SIDES * RADIUS * RADIUS * tan(PI / SIDES);
    EXPECT_NEAR(t, area_of(t, &compiled, "top"), outline, 5);
    EXPECT_NEAR(t, area_of(t, &compiled, "wall"), 4 * 512 * 512 - outline, 5);
}

static void test_heap(Test *t, GameId game) {
    enum { BOXES = 300 };
    test_case(t, "%s: the top of a heap of boxes is drawn once, wherever it is", game_of(game)->title);
    Box boxes[BOXES];
    Writer out = {.arena = t->arena};
    for (int i = 0; i < BOXES; i++) {
        Vec3 shift =
            vec3(floor(test_random(t, 0, 40)), floor(test_random(t, 0, 40)), floor(test_random(t, 0, 40)));
        boxes[i] = i % 30 < 20 ? box_move(BOX(-64, -64, 64, 32, 32, 128), shift) : boxes[i - 1];
        write_text(&out, text_box(t, boxes[i], text_format(t->arena, "t%d", i % 30)));
    }
    Compiled compiled = compile_text(t, game, text_level(t, writer_text(&out), ""), NULL, NULL);
    for (int round = 0; round < 300 && EXPECT(t, compiled.succeeded); round++) {
        Vec3 point = vec3(floor(test_random(t, -64, 72)) + 0.37, floor(test_random(t, -64, 72)) + 0.59, 0);
        int top = -1;
        for (int i = 0; i < BOXES; i++)
            if (box_holds(boxes[i], vec3(point.x, point.y, 110)) &&
                (top < 0 || boxes[i].max.z >= boxes[top].max.z))
                top = i;
        if (top < 0) continue;
        point.z = boxes[top].max.z;
        const BspFace *face;
        if (EXPECT_EQ(t, count_faces_at(&compiled.bsp, 0, point, vec3(0, 0, 1), &face), 1))
            EXPECT_TEXT(t, bsp_face_texture(&compiled.bsp, face)->name,
                        text_format(t->arena, "t%d", top % 30));
    }
}

static void test_generator(Test *t) {
    test_case(t, "every crowd of the benchmark compiles");
    expect_run(
        t, test_folder(t),
        "cp \"$TEST_BUILD\"/maps/*.wad . && \"$TEST_BUILD/tools/crowd\" | while read -r kind game count; do "
        "\"$TEST_BUILD/tools/crowd\" $kind 8 . && mapcsg -threads 1 -game $game -placeholders $kind >log || "
        "{ cat log; exit 1; }; done && echo all done",
        FAILURE_NONE, "all done");
}

void test_crowds(Test *t) {
    for (int round = 0; round < 4; round++) test_many_planes(t, round);
    test_round_pillar(t);
    for (GameId game = 0; game <= GAME_QUAKE; game++) test_heap(t, game);
    test_generator(t);
}
