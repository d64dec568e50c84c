/* Compiling one part of a map. */
#include "csg/source.h"
#include "support/files/editor_files.h"
#include "support/sketch.h"

/* The level's own start is in a corner, outside these. */
#define EAST "-region 0 -128 -64 300 128 200"
#define DOG "@monster_dog origin=128 0 40"

static const SketchCase cases[] = {
    {"a box is sealed, and gets a start on the floor", DOG "| @item_health origin=-128 0 40",
     "contents 128 0 128 = empty; contents -64 0 128 = solid; contents 128 0 220 = solid; classes = "
     "worldspawn monster_dog "
     "info_player_start; says region = drop -region",
     EAST},
    {"corners may come in any order", DOG,
     "contents 128 0 128 = empty; contents -64 0 128 = solid; says region = (0 -128 -64)",
     "-region 300 -128 200 0 128 -64"},
    {"a region without entities gets a start too", "",
     "classes = worldspawn info_player_start; says region = only", EAST},
    {"a start that the wall would hold fast goes",
     DOG "| @info_player_coop origin=8 0 40 | @info_player_start origin=64 0 40",
     "classes = worldspawn monster_dog info_player_start; key info_player_start origin = 64 0 40; says "
     "region = only",
     EAST},
    {"suns, and what is aimed at, stay wherever they are",
     "@light origin=128 0 150;target=a | @info_null targetname=a;origin=-200 0 8 | @info_null "
     "targetname=b;origin=-200 0 8 |"
     "@light_environment origin=-200 0 200 | @light origin=-200 0 200",
     "classes = worldspawn light info_null light_environment info_player_start; says region = only", EAST},
    {"a door stays whole, though it turns about a point outside",
     DOG "| @func_door_rotating | box -64 64 0 64 72 96 stone | box -108 60 40 -92 76 56 origin | @func_wall "
         "| box -99 0 0 -90 9 9 stone",
     "count models = 2; key func_door_rotating origin = -100 68 48; says region = only", EAST},
    {"a region brush", "box 0 -128 -64 300 128 200 region |" DOG,
     "contents -64 0 128 = solid; says region = its brush"},
    {"names that only end so are textures",
     "block snow_region | box 96 -32 0 160 32 16 no_antiregion | @item_health origin=128 0 16",
     "face 3 5 160 +z = snow_region; classes = worldspawn info_player_start item_health"},
    {"-noregion", "box 0 -128 -64 300 128 200 region |" DOG,
     "contents -64 0 128 = empty; contents 64 0 128 = empty", "-noregion"},
    {"a region inside a wall", "box 0 -200 0 256 200 256 stone", "result = fails; says bad-region = no place",
     "-region 8 0 0 200 99 200"},
    {"a flat region", "", "result = fails; says bad-region = flat", "-region 0 0 0 0 99 99"},
    {"-region with nothing to go by", "", "result = fails; says bad-region = six numbers", "-region -notex"},
};

static void test_cordons(Test *t) {
    static const struct {
        const char *text;
        bool is_on;
        double width;
    } vmfs[] = {
        {"cordon { mins \"(0 0 0)\" maxs \"(64 8 8)\" active 1 }", true, 64},
        {"cordon { mins \"(0 0 0)\" maxs \"(64 8 8)\" active 0 }", false, 64},
        {"cordons { active 1 cordon { active 1 box { mins \"(0 0 0)\" maxs \"(32 8 8)\" } } "
         "cordon { active 0 box { mins \"(0 0 0)\" maxs \"(99 8 8)\" } } }",
         true, 32},
        {"cordons { active 1 }", false, 0},
    };
    Map map;
    for (size_t i = 0; i < COUNT_OF(vmfs); i++) {
        test_case(t, "a .vmf with %s", vmfs[i].text);
        Writer file = {.arena = t->arena};
        write_bytes(&file, editor_file(t->arena, ".vmf", (EditorScene){0}));
        write_text(&file, vmfs[i].text);
        if (!EXPECT(t, source_import(t->arena, bytes_of(&file.bytes), "a.vmf", (SourceOptions){0}, &map,
                                     t->diag)))
            continue;
        EXPECT_EQ(t, map.cordon_is_on, vmfs[i].is_on);
        EXPECT_EQ(t, box_size(map.cordon).x, vmfs[i].width);
    }

    test_case(t, "a .jmf's cordon counts under -region");
    const char *folder = test_folder(t);
    test_write(t, folder, "a.jmf", editor_file(t->arena, ".jmf", (EditorScene){122, .cordon_reach = 200}));
    expect_run(t, folder, "mapcsg -region a.jmf", FAILURE_INPUT, "from (-200 -200 -200) to (200 200 200)");
    expect_run(t, folder, "mapcsg -placeholders a.jmf", FAILURE_NONE, "finished");
    expect_run(t, folder, "mapcsg a.jmf -region '1 2 3 4 5 6'", FAILURE_INPUT, "from (1 2 3) to (4 5 6)");
    expect_run(t, folder, "mapcsg -region 1 2 3 a.jmf", FAILURE_USAGE, "needs X Y Z X Y Z");
}

static void test_final(Test *t) {
    test_case(t, "-final passes over a region brush that was left in, unless -region is given");
    const char *folder = test_folder(t);
    test_write(t, folder, "a.map", bytes_of_text(sketch_text(t, "box -250 -250 8 0 0 200 region")));
    expect_run(t, folder, "mapcompile -placeholders -game quake a", FAILURE_NONE, "[region]");
    expect_run(t, folder, "mapcompile -placeholders -game quake -final a >log && ! grep -F '[region]' log",
               FAILURE_NONE, "");
    expect_run(t, folder, "mapcompile -placeholders -game quake -final -csg -region a", FAILURE_NONE,
               "[region]");
}

void test_regions(Test *t) {
    for (GameId game = GAME_GOLDSRC; game <= GAME_QUAKE; game++) RUN_SKETCHES(t, game, cases);
    test_cordons(t);
    test_final(t);
}
