/* A space that holds an entity stays open in every hull, wherever the game puts that entity. */
#include "support/sketch.h"

#define CLOSET                                                                                               \
    "box 384 -80 -16 544 80 0 a | box 384 -80 128 544 80 144 a | box 384 -80 0 400 80 128 a |"               \
    "box 528 -80 0 544 80 128 a | box 400 -80 0 528 -64 128 a | box 400 64 0 528 80 128 a |"
#define ROOM_AT_ZERO                                                                                         \
    "box -80 -80 -64 80 80 -48 a | box -80 -80 96 80 80 112 a | box -80 -80 -48 -64 80 96 a |"               \
    "box 64 -80 -48 80 80 96 a | box -64 -80 -48 64 -64 96 a | box -64 64 -48 64 80 96 a |"

static const SketchCase both_games[] = {
    {"a closed room with a teleport's end on its floor", CLOSET "@info_teleport_destination origin=464 0 0",
     "contents 464 0 40 = empty"},
    {"with an item that is sunk a little", CLOSET "@item_health origin=448 -16 -4",
     "contents 464 0 40 = empty"},
    {"a start at 0 0 0 fills the outside", "bare |" ROOM_AT_ZERO "@info_player_start origin=0 0 0",
     "contents 0 0 20 = empty; contents 0 0 200 = solid"},
    {"a brush entity at 0 0 0 is nowhere",
     "bare |" CLOSET "@info_player_start origin=464 0 40 | @func_wall origin=0 0 0",
     "says empty-entity = no brushes"},
};

static const SketchCase quake[] = {
    {"a closed room that holds nothing is filled", CLOSET, "contents 464 0 40 = solid"},
    {"one with an item at 0 0 0 is not",
     "bare |" CLOSET ROOM_AT_ZERO "@info_player_start origin=464 0 40 | @item_health origin=0 0 0",
     "contents 16 16 30 = empty"},
    {"an item on the floor of a shut box of detail",
     "@func_detail | box -80 -80 128 80 80 144 a | box -80 -80 0 -64 80 128 a | box 64 -80 0 80 80 128 a |"
     "box -64 -80 0 64 -64 128 a | box -64 64 0 64 80 128 a | @item_health origin=0 -16 0",
     "contents 16 0 30 = empty"},
    {"an entity on the outer wall causes no leak", "@item_health origin=0 0 272", "contents 0 0 300 = solid"},
};

/* What the game does with a class: the hull that it moves in, and where in that hull it starts. */
static const struct {
    const char *classname;
    int hull;
    Vec3 offset;
} bodies[] = {
    {"item_armor1", 1, {{0, 0, 30}}},       {"item_health", 1, {{16, 16, 30}}},
    {"misc_explobox", 1, {{16, 16, 26}}},   {"info_teleport_destination", 1, {{0, 0, 27}}},
    {"monster_army", 1, {{0, 0, 1}}},       {"monster_shambler", 2, {{0, 0, 1}}},
    {"monster_gargantua", 2, {{0, 0, 25}}},
};

static double whole_between(Test *t, double low, double high) { return floor(test_random(t, low, high + 1)); }

/* A roof and four walls round `inside`. The south wall has a slit that no player passes, which may be shut.
 */
static const char *cage_text(Test *t, Box inside, const char *texture) {
    Box outer = box_grow(inside, whole_between(t, 1, 16));
    outer.min.z = inside.min.z;
    double slit = whole_between(t, 0, 1) * whole_between(t, 1, 14), middle = floor(box_centre(inside).x);
    Box parts[] = {outer, outer, outer, outer, outer, outer};
    parts[0].min.z = inside.max.z;
    parts[1].max.x = inside.min.x;
    parts[2].min.x = inside.max.x;
    parts[3].min.y = inside.max.y;
    parts[4].max.y = parts[5].max.y = inside.min.y;
    parts[4].max.x = middle - slit;
    parts[5].min.x = middle + slit;
    const char *text = "";
    for (size_t i = 0; i < COUNT_OF(parts); i++) text = JOIN(t, text, text_box(t, parts[i], texture));
    return text;
}

static void test_random_cage(Test *t, GameId game, int round) {
    static const char *const classes[] = {"func_group", "func_detail", "func_detail_wall",
                                          "func_detail_fence"};
    test_case(t, "%s: random cage %d keeps what it holds", game_of(game)->title, round);
    int kind = round % (int)COUNT_OF(bodies), hull = bodies[kind].hull;
    Box body = game_of(game)->hulls[hull];
    Vec3 start =
        vec3(whole_between(t, -60, 60), whole_between(t, -60, 60), whole_between(t, 1, 12) - body.min.z);
    Box inside = box_move(body, start);
    for (int axis = 0; axis < 3; axis++) {
        inside.min.at[axis] = axis < 2 ? inside.min.at[axis] - whole_between(t, 1, 20) : 0;
        inside.max.at[axis] += whole_between(t, 1, 20);
    }
    Vec3 origin = vec3_sub(start, bodies[kind].offset);
    const char *cage = text_entity(t, classes[(int)whole_between(t, 0, game == GAME_QUAKE ? 3 : 1)], "",
                                   cage_text(t, inside, whole_between(t, 0, 3) != 0 ? "bars" : "clip")),
               *item = text_entity(t, bodies[kind].classname,
                                   text_format(t->arena, "origin=%g %g %g", VEC3_ARGS(origin)), NULL),
               *player = text_entity(t, "info_player_deathmatch", "origin=200 200 160", NULL);
    Compiled compiled = compile_text(t, game, text_level(t, "", JOIN(t, cage, item, player)), NULL, NULL);
    if (!EXPECT(t, compiled.succeeded)) return;
    EXPECT_EQ(t, bsp_contents_at(&compiled.bsp, 0, 0, start), CONTENTS_EMPTY);
    EXPECT_EQ(t, bsp_contents_at(&compiled.bsp, 0, hull, start), CONTENTS_EMPTY);
    EXPECT_NEAR(t, distance_to_change(&compiled.bsp, 0, hull, start, vec3(0, 0, -1)), start.z + body.min.z,
                0.01);
}

static void test_moved_in(Test *t) {
    test_case(t, "an incremental run opens the room that an item was moved to");
    const char *folder = test_folder(t);
    test_write(t, folder, "a.map", bytes_of_text(sketch_text(t, CLOSET "@item_health origin=0 0 0")));
    test_write(t, folder, "b.map", bytes_of_text(sketch_text(t, CLOSET "@item_health origin=448 0 0")));
    expect_run(t, folder,
               "build() { mapcsg -game quake -placeholders $1 a && mapbsp $1 a; } && build -incremental && "
               "cp a.bsp old.bsp && "
               "cp b.map a.map && build -incremental && cp a.bsp kept.bsp && build -noincremental && cmp "
               "a.bsp kept.bsp && "
               "test $(wc -c <a.bsp) -gt $(($(wc -c <old.bsp) + 100))",
               FAILURE_NONE, "finished");
}

void test_pockets(Test *t) {
    test_moved_in(t);
    for (GameId game = 0; game <= GAME_QUAKE; game++) {
        RUN_SKETCHES(t, game, both_games);
        for (int round = 0; round < 70; round++) test_random_cage(t, game, round);
    }
    RUN_SKETCHES(t, GAME_QUAKE, quake);
}
