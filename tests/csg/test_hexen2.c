/* Hexen II, which is rows in the tables of games, formats and engines. */
#include "mapcore/file.h"
#include "support/sketch.h"

static void test_hulls(Test *t) {
    static const SketchCase mission_pack[] = {
        {"five clip hulls", "block stone",
         "reach 96 0 128 -x = 64 48 40 48 56 36; reach 0 0 40 +z = 56 24 36 40 48 16"},
        {"clip is solid in them all", "block clip", "contents 0 0 128 = empty solid"},
        {"an origin brush", "@func_rotating | block stone | box -8 -8 120 8 8 136 origin",
         "key func_rotating origin = 0 0 128; *1 bounds = -31 -31 -31 31 31 31"},
    };
    RUN_SKETCHES(t, GAME_HEXEN2, mission_pack);
    static const SketchCase original[] = {
        {"the first game's last two hulls", "block stone",
         "reach 96 0 128 -x = 64 48 40 48 24 16; reach 120 120 128 -z = 128 104 108 116 86 78"},
    };
    RUN_SKETCHES(t, GAME_HEXEN2_ORIGINAL, original);
}

/* Five of Quake's models are as long as four of Hexen II's. */
static void test_recognition(Test *t) {
    static const GameId games[] = {GAME_QUAKE, GAME_HEXEN2, GAME_HEXEN2_ORIGINAL};
    for (size_t i = 0; i < 2 * COUNT_OF(games); i++) {
        const GameId game = games[i / 2];
        const char *sketch = "block stone", *flags = i % 2 ? "-bsp2" : "";
        test_case(t, "%s %s is told from its file", game_names[game], flags);
        for (int models = 1; models <= 5; models++, sketch = JOIN(t, sketch, " | @func_wall | block skip")) {
            Bsp written = compile_text(t, game, sketch_text(t, sketch), flags, NULL).bsp, read = {0};
            Bytes file;
            if (!EXPECT(t, bsp_encode(t->arena, &written, &file, t->diag) &&
                               bsp_parse(t->arena, file, "m.bsp", &read, t->diag)))
                continue;
            EXPECT_EQ(t, read.format, written.format);
            EXPECT_EQ(t, read.models.count, models);
            EXPECT_EQ(t, game_of_bsp(&read)->id, game);
        }
    }
}

static void test_every_mode(Test *t) {
    static const struct {
        const char *command, *says;
    } modes[] = {
        {"mapbsp -info m", "hexen2-original"},
        {"mapbsp -check m", "valid: yes"},
        {"mapbsp -trace 0 0 100 -to 0 0 -999 -hull 5 m", "fraction"},
        {"mapbsp -simulate '+forward; wait 1' m", "origin"},
        {"mapbsp -diff m.bsp m", "differences: none"},
        {"mapbsp -point 0 0 64 m", "hulls empty empty empty empty empty empty"},
        {"mapbsp -snags m", "count"},
        {"mapbsp -export m.glb m && mapbsp -export m.html m", "m.html"},
        {"maprad -preview -width 32 -height 24 m", ".png"},
        {"mapbsp -decompile again.map m && mapcsg again && mapbsp again && mapbsp -info again", "hexen2"},
        {"mapcsg -oldhullsize -onlyents m && mapbsp -info m", "hexen2-original"},
    };
    test_case(t, "the modes take a compiled map");
    const char *folder = test_folder(t);
    expect_run(t, folder,
               "cp \"$TEST_BUILD/maps/quake.wad\" \"$TEST_BUILD/maps/cistern.map\" . && "
               "mv cistern.map m.map && mapcompile -fast -csg -oldhullsize m",
               FAILURE_NONE, "");
    for (size_t i = 0; i < COUNT_OF(modes); i++)
        expect_run(t, folder, modes[i].command, FAILURE_NONE, modes[i].says);
}

void test_hexen2(Test *t) {
    test_hulls(t);
    test_recognition(t);
    test_every_mode(t);
}
