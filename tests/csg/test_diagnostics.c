/* What a mapper is told about holes, misplaced entities and bad lines. */
#include "support/sketch.h"

/* A room whose ceiling leaves a slit at x = 0 and a corner open. */
#define HOLED                                                                                                \
    "bare | box -272 -272 -16 272 272 0 stone | box -272 -272 0 -256 272 256 stone | box 256 -272 0 272 "    \
    "272 256 stone |"                                                                                        \
    "box -256 -272 0 256 -256 256 stone | box -256 256 0 256 272 256 stone | box -256 -256 240 0 256 256 "   \
    "stone |"                                                                                                \
    "box 0.5 -256 240 256 248 256 stone | box 0.5 248 240 248 256 256 stone | @info_player_start origin=0 "  \
    "0 64"

static const SketchCase cases[] = {
    {"every hole is named, with its size and its brushes", HOLED,
     "result = leaks; says leak = hole 1 of 2 is at (0 0 240), and spans 0.5 x 512 x 0, beside this brush "
     "and that on line;"
     "says leak = hole 2 of 2 is at (252 252 240), and spans 8 x 8 x 0; says leak = entity 0, brush 5: hole "
     "1"},
    {"every entity that stands outside is named", "@info_null origin=0 0 280 | @info_target origin=900 0 0",
     "result = leaks; says leak = the info_null at (0 0 280) stands outside; says leak = the info_target at "
     "(900 0 0) stands"},
    {"a start in the floor", "@info_player_deathmatch origin=0 0 20",
     "says entity-in-solid = at (0 0 20) is stuck"},
    {"a start against a wall", "@info_player_deathmatch origin=240 0 36", "result = sealed"},
    {"a light in a block", "block stone | @light origin=0 0 128",
     "says entity-in-solid = light at (0 0 128) is inside"},
    {"a light on a block, and a sun in it",
     "block stone | @light origin=0 0 160 | @light_environment origin=0 0 128", "result = sealed"},
    {"a door without brushes", "@func_door origin=0 0 128",
     "says empty-entity = func_door, at (0 0 128), has no brushes"},
    {"the editor's own keys", "@worldspawn _generator=an editor;_tb_mod=x",
     "key 0 _generator = none; key 0 _tb_mod = none"},
};

void test_diagnostics(Test *t) {
    for (GameId game = 0; game <= GAME_QUAKE; game++) RUN_SKETCHES(t, game, cases);

    test_case(t, "an entity outside a sealed room is no hole");
    compile_unvalidated(t, GAME_QUAKE, sketch_text(t, "@info_null origin=0 0 280"), NULL, NULL);
    EXPECT(t, !strstr(test_messages(t, "leak"), "hole"));

    test_case(t, "a key that ends in a backslash is read back");
    Compiled odd = compile_text(t, GAME_QUAKE, sketch_text(t, "@worldspawn odd\\=1"), NULL, NULL);
    if (EXPECT(t, odd.has_bsp)) EXPECT_TEXT(t, entity_text(odd.bsp.entities.items, "odd\\"), "1");

    test_case(t, "one run reports every bad line");
    EXPECT(t, !compile_unvalidated(
                   t, GAME_QUAKE,
                   "{\n\"classname\" \"worldspawn\n{\n( 0 0 x ) ( 0 1 0 ) ( 1 0 0 ) a 0 0 0 1 1\n"
                   "( 0 0 0 ) ( 0 1 0 ) ( 1 0 0 ) a 0 0 0\n}\n}\n",
                   NULL, NULL)
                   .succeeded);
    EXPECT_EQ(t, t->diag->error_count, 3);
    EXPECT_MESSAGE(t, "map-syntax", "test.map:2:");
    EXPECT_MESSAGE(t, "map-syntax", "test.map:4:");
}
