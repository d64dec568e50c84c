/* The installed programs, as a mapper or an editor calls them. */
#include "cli/tool.h"
#include "mapcore/file.h"
#include "support/validate.h"

static const char *const tools[] = {"mapcsg", "mapbsp", "mapvis", "maprad"};

/* A folder with the sample `name` as "my map.map", and its textures. */
static const char *sample_folder(Test *t, const char *name) {
    const char *folder = test_folder(t);
    EXPECT_EQ(t,
              test_run(t, folder,
                       "cp \"$TEST_BUILD\"/maps/*.wad . && cp \"$TEST_BUILD/maps/%s.map\" 'my map.map'", name)
                  .status,
              0);
    return folder;
}

/* A folder with a small generated map, room.map, and its textures. */
static const char *room_folder(Test *t, const char *game) {
    const char *folder = test_folder(t);
    EXPECT_EQ(
        t,
        test_run(t, folder,
                 "cp \"$TEST_BUILD/maps/%s.wad\" . && \"$TEST_BUILD/tools/generate\" %s rooms 1 room.map",
                 game, game)
            .status,
        0);
    return folder;
}

static void expect_finished_map(Test *t, const char *folder, const char *name, BspFormatId format) {
    Bsp bsp;
    if (!EXPECT(t, bsp_read(t->arena, path_join(t->arena, folder, name), &bsp, t->diag))) return;
    validate_bsp(t, &bsp);
    EXPECT_EQ(t, bsp.format, format);
    EXPECT(t, bsp.visibility.size && bsp.lighting.size);
}

static void test_command_line(Test *t, const char *tool) {
    static const struct {
        const char *arguments;
        Failure status;
        const char *part;
    } cases[] = {
        {"-help", FAILURE_NONE, "-threads N"},
        {"dock --help", FAILURE_NONE, "usage: map"},
        {"-version", FAILURE_NONE, "(maptools) " MAPTOOLS_VERSION "\n"},
        {"", FAILURE_USAGE, "name a map"},
        {"my dock", FAILURE_USAGE, "put quotes round"},
        {"-theads 2 dock", FAILURE_USAGE, "the nearest is -threads"},
        {"dock -threads", FAILURE_USAGE, "-threads needs a number"},
        {"-simd mmx dock", FAILURE_USAGE, "[bad-flag-value]"},
    };
    const char *folder = NULL;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *command = text_format(t->arena, "%s %s", tool, cases[i].arguments);
        test_case(t, "%s", command);
        if (!folder) folder = test_folder(t);
        expect_run(t, folder, command, cases[i].status, cases[i].part);
        EXPECT_TEXT(t, test_run(t, folder, "ls").output, "");
    }
    test_case(t, "%s without its input says so in the .log and the .err", tool);
    expect_run(t, folder, text_format(t->arena, "%s dock", tool), FAILURE_INPUT, "error");
    expect_run(t, folder, "cat dock.log", FAILURE_NONE, "error");
    expect_run(t, folder, "cat dock.err", FAILURE_NONE, text_format(t->arena, "%s failed", tool));
}

static void test_stage_by_stage(Test *t) {
    test_case(t, "flags go before or after the name, which may have an extension and a folder");
    const char *folder = room_folder(t, "quake");
    expect_run(t, folder,
               "cp room.map source && mapcsg -threads 1 room && mapbsp -threads 1 room && mapvis -fast room "
               "&& maprad -extra room && "
               "mv room.bsp first.bsp && mkdir other && cd other && mapcsg ../room.map -threads 1 && mapbsp "
               "../room.bsp -threads 1 && "
               "mapvis ../room.map -FAST && maprad ../room.bsp -extra && ls && cd .. && cmp room.bsp "
               "first.bsp && cmp room.map source",
               FAILURE_NONE, "maprad finished");
    expect_finished_map(t, folder, "room.bsp", BSP_29);

    test_case(t, "the .log holds the last run of each stage, and there is no .err");
    EXPECT_TEXT(t, test_run(t, folder, "sed -n 's/ finished.*//p' room.log").output,
                "mapcsg\nmapbsp\nmapvis\nmaprad\n");
    EXPECT(t, !file_exists(path_join(t->arena, folder, "room.err")));

    test_case(t, "mapvis and maprad may run again");
    expect_run(t, folder, "mapvis -fast room && maprad -extra room && cmp room.bsp first.bsp", FAILURE_NONE,
               "maprad finished");

    test_case(t, "an output that cannot be written is the system's failure");
    expect_run(t, folder, "mapcsg room.map nowhere/room.bsp", FAILURE_SYSTEM, "nowhere/room");
}

static void test_failures(Test *t) {
    test_case(t, "a leak stops mapcompile, with a trail");
    const char *folder = room_folder(t, "goldsrc");
    expect_run(t, folder,
               "cp room.map sealed && echo '{\n\"classname\" \"light\"\n\"origin\" \"900 0 0\"\n}' "
               ">>room.map && mapcompile room",
               FAILURE_LEAK, "mapbsp failed");
    expect_run(t, folder, "test -s room.pts && test -s room.lin && ! grep mapvis room.log && cat room.err",
               FAILURE_NONE, "leak");

    test_case(t, "a leaking map can be lit, with a warning, but has no visibility");
    expect_run(t, folder, "mapcsg room; mapbsp room; maprad room", FAILURE_NONE, "[earlier-leak]");
    expect_run(t, folder, "mapvis room", FAILURE_INPUT, "room.prt");

    test_case(t, "a good compile clears what the leak left");
    expect_run(t, folder,
               "cp sealed room.map && mapcompile -fast room && test ! -e room.err && test ! -e room.pts",
               FAILURE_NONE, "maprad finished");

    test_case(t, "a damaged .map is an error with its line");
    expect_run(t, folder,
               "echo '{\n\"classname\" \"worldspawn\"\n{\n( 0 0 oops' >room.map && mapcompile room",
               FAILURE_INPUT, "room.map:4: error");

    test_case(t, "later stages refuse to follow a failure");
    expect_run(t, folder, "maprad room", FAILURE_INPUT, "room.map: error: this has changed");
    expect_run(t, folder, "mapcsg room; maprad room", FAILURE_INPUT, "mapcsg failed on this map");
}

static void test_presets(Test *t, GameId game_id) {
    static const char *const presets[] = {"-fast", "-final"};
    const Game *game = game_of(game_id);
    for (size_t i = 0; i < COUNT_OF(presets); i++) {
        test_case(t, "every %s stage follows mapcompile %s", game->title, presets[i]);
        const char *folder = room_folder(t, game_names[game->id]);
        Ran ran = test_run(
            t, folder,
            "mkdir 'my wads' && mv *.wad 'my wads' && mapcompile %s -game %s -wadpath 'my wads' room",
            presets[i], game_names[game->id]);
        EXPECT_EQ(t, ran.status, 0);
        EXPECT_TEXT(t, test_run(t, folder, "grep -e warning -e 'no effect' room.log").output, "");
        expect_finished_map(t, folder, "room.bsp", *game->formats[FORMAT_USUAL]);
    }
}

/* Compiles the sample again with `flags`, in a clean folder. */
static void expect_same_bytes(Test *t, const char *sample, const char *first, const char *flags) {
    test_case(t, "%s has the same bytes with %s", sample, flags);
    const char *folder = sample_folder(t, sample);
    expect_run(t, folder, text_format(t->arena, "mapcompile %s 'my map'", flags), FAILURE_NONE,
               "maprad finished");
    TextArray names = file_list(t->arena, first, "");
    for (int i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        if (!text_starts(name, "my map.") || text_ends_nocase(name, ".log") ||
            text_ends_nocase(name, ".cache"))
            continue;
        Bytes a, b;
        bool same = file_read(t->arena, path_join(t->arena, first, name), &a, t->diag) &&
                    file_read(t->arena, path_join(t->arena, folder, name), &b, t->diag) && a.size == b.size &&
                    !memcmp(a.data, b.data, a.size);
        test_check(t, same, __FILE__, __LINE__, "%s differs", name);
    }
}

static void test_sample(Test *t, const char *sample, BspFormatId format) {
    test_case(t, "%s compiles without a warning", sample);
    const char *folder = sample_folder(t, sample);
    expect_run(t, folder, "mapcompile -threads 2 'my map.map'", FAILURE_NONE, "maprad finished");
    EXPECT_TEXT(t, test_run(t, folder, "grep warning 'my map.log'").output, "");
    expect_finished_map(t, folder, "my map.bsp", format);
    expect_same_bytes(t, sample, folder, "-threads 1");
    expect_same_bytes(t, sample, folder, "-threads 7");
    for (SimdLevel level = SIMD_NONE; level < SIMD_LEVEL_COUNT; level++)
        if (simd_supported(level) && level != simd_best())
            expect_same_bytes(t, sample, folder,
                              text_format(t->arena, "-threads 2 -simd %s", simd_name(level)));
}

static void test_generated(Test *t, const char *game, const char *layout, BspFormatId format) {
    test_case(t, "generated %s for %s compile", layout, game);
    const char *folder = room_folder(t, game);
    expect_run(t, folder,
               text_format(t->arena, "\"$TEST_BUILD/tools/generate\" %s %s 170 room.map && mapcompile room",
                           game, layout),
               FAILURE_NONE, "maprad finished");
    expect_finished_map(t, folder, "room.bsp", format);
}

/* The tests start in the project's folder, which is the shell's OLDPWD. */
static void test_install(Test *t) {
    test_case(t, "make install honours PREFIX and DESTDIR, and the copy works");
    const char *folder = room_folder(t, "quake");
    expect_run(t, folder,
               "cd -P \"$OLDPWD\" && MAKEFLAGS= ${MAKE:-make} install BUILD=\"${TEST_BUILD#\"$PWD\"/}\" "
               "PREFIX=/opt/maps DESTDIR=\"$TEST_FOLDER/my root\"",
               FAILURE_NONE, "");
    expect_run(t, folder,
               "cd 'my root/opt/maps' && ls include/mapcore/bsp.h lib/libmapcore.a lib/pkgconfig/mapcore.pc "
               "share/maptools/lights.rad && cat share/man/man1/mapvis.1",
               FAILURE_NONE, "\\-threads N");
    EXPECT_TEXT(t, test_run(t, folder, "ls 'my root/opt/maps/bin'").output,
                "mapbsp\nmapcompile\nmapcsg\nmaprad\nmapvis\n");
    expect_run(t, folder,
               "PATH=\"$PWD/my root/opt/maps/bin:$PATH\" && mapcompile -version && mapcompile -fast room",
               FAILURE_NONE, "mapcompile (maptools) " MAPTOOLS_VERSION "\n");
}

void test_tools(Test *t) {
    for (size_t i = 0; i < COUNT_OF(tools); i++) test_command_line(t, tools[i]);
    test_stage_by_stage(t);
    test_failures(t);
    for (GameId game = 0; game <= GAME_QUAKE; game++) test_presets(t, game);
    test_sample(t, "courtyard", BSP_GOLDSRC);
    test_sample(t, "cistern", BSP_29);
    test_generated(t, "goldsrc", "rooms", BSP_GOLDSRC);
    test_generated(t, "quake", "terrain", BSP_29);
    test_install(t);
}
