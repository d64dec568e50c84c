/* The .map text, as editors and people write it. */
#include "csg/csg.h"
#include "support/sketch.h"

#define FIVE_SIDES                                                                                           \
    "( -32 0 0 ) ( -32 1 0 ) ( -32 0 1 ) stone 0 0 0 1 1\n( 32 0 0 ) ( 32 0 1 ) ( 32 1 0 ) stone 0 0 0 1 "   \
    "1\n"                                                                                                    \
    "( 0 -32 0 ) ( 0 -32 1 ) ( 1 -32 0 ) stone 0 0 0 1 1\n( 0 32 0 ) ( 1 32 0 ) ( 0 32 1 ) stone 0 0 0 1 "   \
    "1\n"                                                                                                    \
    "( 0 0 96 ) ( 1 0 96 ) ( 0 1 96 ) stone 0 0 0 1 1\n"
#define TOP "( 0 0 160 ) ( 0 64 160 ) ( 64 0 160 ) "
#define TEXEL "texel 8 4 160 +z = "
#define WHOLE "contents 0 0 128 = solid; face 3 5 160 +z = top"

/* Each is what follows five sides of the usual block, from line 57. */
static void test_sides(Test *t, GameId game) {
    static const struct {
        const char *name, *text, *claims;
    } cases[] = {
        {"the standard syntax", TOP "top 0 0 0 1 1", TEXEL "8 -4"},
        {"shifted, turned and scaled", TOP "top 8 4 30 2 0.5", TEXEL "12.46 5.07"},
        {"a scale of zero", TOP "top 0 0 90 0 0", TEXEL "4 8"},
        {"Valve 220 among standard sides", TOP "top [ 0 2 0 5 ] [ 1 0 0 -1 ] 45 4 0.5", TEXEL "7 15"},
        {"brackets without blanks", "(0 0 160)(0 64 160)(64 0 160) top [1 0 0 0][0 1 0 0] 0 1 1",
         TEXEL "8 4"},
        {"QuArK's TX1", TOP "top 0 0 0 1 1 //TX1", TEXEL "16 -8"},
        {"QuArK's TX2", TOP "top 0 0 0 1 1 //TX2", TEXEL "8 -16"},
        {"Quake II's flags", TOP "top 0 0 0 1 1 134217728 0 0", WHOLE},
        {"exponents and signs", "( -0 +0 1.6e2 ) ( 0 64. 160 ) ( .64E+2 0 160 ) top 0 0 0 1 1", WHOLE},
        {"comments", "// a\n; b\n# c\n" TOP "top 0 0 0 1 1 // d", WHOLE},
        {"a quoted name in a folder", TOP "\"my art/top\" 0 0 0 1 1", WHOLE},
        {"an axis along the normal", TOP "top [ 0 0 1 0 ] [ 0 1 0 0 ] 0 1 1",
         TEXEL "8 -4; says bad-alignment = test.map:57"},
        {"a scale too fine to light", TOP "top 0 0 0 0.0001 0.0001",
         "result = fails; says bad-alignment = raise its scale"},
        {"two sides in one plane", TOP "top 0 0 0 1 1\n" TOP "other 0 0 0 1 1",
         WHOLE "; says bad-side = the one on line 57"},
        {"two equal points", TOP "top 0 0 0 1 1\n( 1 1 1 ) ( 1 1 1 ) ( 0 0 0 ) a 0 0 0 1 1",
         WHOLE "; says bad-side = test.map:58"},
        {"an open brush", "", "contents 0 0 128 = empty; says bad-brush = do not close"},
        {"a brush inside out", "( 0 0 8 ) ( 0 1 8 ) ( 1 0 8 ) top 0 0 0 1 1",
         "says bad-brush = enclose nothing"},
        {"a decimal comma", TOP "top 0 0 0 0,5 1", TEXEL "16 -4"},
        {"a comma in doubt", TOP "top 1,250 0 0 1 1", "result = fails; says decimal-comma = test.map:57"},
        {"one that another explains", TOP "top 1,250 0 0 0,5 1", TEXEL "17.25 -4"},
        {"no number for an offset", TOP "top nan 3 0 2 1", TEXEL "4 -1; says bad-alignment = test.map:57"},
        {"nor for a rotation and a scale", TOP "top 2 0 -1.#IND00 -nan(ind) 1",
         TEXEL "10 -4; says bad-alignment = reset"},
        {"nor in Valve 220", TOP "top [ 1 0 0 1.#QNAN ] [ 0 1 0 1 ] 0 2 inf",
         TEXEL "4 5; says bad-alignment = reset"},
        {"nor for a point", "( 0 0 nan ) ( 0 1 0 ) ( 1 0 0 ) top 0 0 0 1 1",
         "result = fails; says outside-world = not a number"},
        {"a word for a number", TOP "top nano 0 0 1 1",
         "result = fails; says map-syntax = expected a number, but found \"nano\""},
        {"a point far away", "( 0 0 1e9 ) ( 0 1 1e9 ) ( 1 0 1e9 ) top 0 0 0 1 1",
         "result = fails; says outside-world = test.map:57"},
        {"Quake III's syntax", "brushDef", "result = fails; says map-syntax = Quake 3"},
        {"zhlt's $include", "$include more.map", "result = fails; says map-syntax = paste"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_case(t, "%s: %s", game_of(game)->title, cases[i].name);
        const char *map = text_level(t, JOIN(t, "{\n" FIVE_SIDES, cases[i].text, "\n}\n"), "");
        Compiled compiled = compile_text(t, game, map, NULL, NULL);
        expect_claims(t, &compiled, cases[i].claims);
    }
}

static void test_keys(Test *t) {
    static const struct {
        const char *name, *text, *claims;
    } cases[] = {
        {"a repeated key", "\"a\" \"1\"\n\"a\" \"2\"", "key 2 a = 2"},
        {"blanks round a key", "\" a \" \"1\"", "key 2 a = 1"},
        {"a comment's mark in a value", "\"a\" \"http://x\" // why", "key 2 a = http://x"},
        {"TrenchBroom's quote", "\"a\" \"say \\\"hi\\\" now\"",
         "key 2 a = say 'hi' now; says quote-in-value = single"},
        {"a folder's last backslash", "\"_a\" \"my\\maps\\\"", "key 2 _a = my\\maps\\"},
        {"a backslash that the engine drops", "\"model\" \"progs\\torch.mdl\"",
         "key 2 model = progs\\torch.mdl; says backslash-in-value = test.map:58"},
        {"UTF-8", "\"a\" \"Zo\xc3\xab\"", "key 2 a = Zo\xc3\xab"},
        {"an open quote", "\"a\" \"1", "result = fails; says map-syntax = test.map:58"},
        {"a brush model's number without brushes", "\"model\" \"*4\"",
         "key 2 model = none; says empty-entity = no brushes"},
        {"no class", "\"classname\" \"\"", "says no-classname = entity 2"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_case(t, "%s", cases[i].name);
        const char *entity = text_entity(t, "info_null", "", JOIN(t, cases[i].text, "\n"));
        Compiled compiled = compile_text(t, GAME_QUAKE, text_level(t, "", entity), NULL, NULL);
        expect_claims(t, &compiled, cases[i].claims);
    }
    const SketchCase row = {"a value that is too long", text_format(t->arena, "@info_null a=%01024d", 0),
                            "result = fails; says long-key = takes 1022"};
    sketches_run(t, GAME_GOLDSRC, &row, 1);
}

static void test_targets(Test *t) {
    static const struct {
        const char *name, *comment, *side;
        GameId game;
    } cases[] = {
        {"the standard syntax", "", "top 0 0 0 1 1", GAME_QUAKE},
        {"Valve 220", "", "top [ 1 0 0 0 ] [ 0 1 0 0 ] 0 1 1", GAME_GOLDSRC},
        {"a comment for Quake", "// Game: Quake\n", "top [ 1 0 0 0 ] [ 0 1 0 0 ] 0 1 1", GAME_QUAKE},
        {"a comment for Half-Life", "// Game: Half-Life\n", "top 0 0 0 1 1", GAME_GOLDSRC},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_case(t, "the game is told from %s", cases[i].name);
        const char *text = JOIN(t, cases[i].comment,
                                text_entity(t, "worldspawn", "", JOIN(t, "{\n" TOP, cases[i].side, "\n}\n")));
        CsgOptions options = csg_default_options();
        const char *reason;
        Map map;
        if (EXPECT(t, map_parse(t->arena, t->pool, text, "test.map", &map, t->diag)))
            EXPECT_EQ(t, csg_choose_game(t->arena, &map, &options, &reason)->id, cases[i].game);
    }
}

static void test_lookahead(Test *t) {
    enum { BRUSHES = 900 };
    test_case(t, "threads that read ahead keep lines and textures, and are not fooled by comments or values");
    Writer text = {.arena = t->arena};
    write_text(&text, "{\n\"classname\" \"worldspawn\"\n");
    for (int i = 0; i < BRUSHES; i++)
        write_text(&text,
                   text_format(t->arena,
                               "// { ( 0 0 0 ) ( 0 1 0 ) ( 1 0 0 ) decoy [ 1 0 0 0 ] [ 0 1 0 0 ] 0 1 1 }\n"
                               "\"note\" \"%s\"\n{\n( 0 0 %d ) ( 0 1 %d ) ( 1 0 %d ) {t%d 0 0 0 1 1\n}\n",
                               i % 400 == 399 ? "{ (" : "{", i, i, i, i % 50));
    write_text(&text, "}\n");
    Map map;
    if (!EXPECT(t, map_parse(t->arena, t->pool, writer_text(&text), "test.map", &map, t->diag))) return;
    EXPECT(t, !map.has_valve_sides);
    EXPECT_EQ(t, map.textures.count, 50);
    EXPECT_EQ(t, map.entities.items->brushes.count, BRUSHES);
    for (int i = 0; i < map.entities.items->brushes.count; i++) {
        const MapSide *side = map.entities.items->brushes.items[i].sides;
        EXPECT_EQ(t, side->line, 6 + 5 * i);
        EXPECT_EQ(t, side->texture, i % 50);
        EXPECT(t, side->point.z == i);
    }
}

/* A changed byte may give another map, but never a crash; a failure always says why. */
static void test_damage(Test *t, GameId game) {
    static const char marksurfaces[] = "{}()[]\"\n -.e0199/\\";
    const char *whole = sketch_text(t, "@func_door speed=5 | hull stone 0 0 0 128 32 16 32 128 48 48 40 128");
    size_t length = strlen(whole);
    test_case(t, "%s: a map that is cut short or altered", game_of(game)->title);
    for (int round = 0; round < 300; round++) {
        size_t at = (size_t)test_random(t, 0, (double)length);
        char *text = text_copy(t->arena, whole, round % 4 ? length : at);
        if (round % 4) text[at] = marksurfaces[(int)test_random(t, 0, sizeof marksurfaces - 1)];
        t->diag->error_count = 0;
        Compiled compiled = compile_unvalidated(t, game, text, NULL, NULL);
        EXPECT_EQ(t, compiled.succeeded, !t->diag->error_count);
    }
}

/* Short whole numbers and repeated ends of lines each have a quick way through the reader. */
static void test_quick_ways(Test *t) {
    enum { SIDES = 600 };
    test_case(t, "numbers of every length, and ends of lines that repeat or nearly do");
    int numbers[SIDES][2];
    Writer out = {.arena = t->arena};
    write_text(&out, "{\n\"classname\" \"worldspawn\"\n{\n");
    for (int i = 0; i < SIDES; i++) {
        numbers[i][0] = (int)test_random(t, -16e6, 16e6) >> i % 24;
        numbers[i][1] = (int)test_random(t, 0, 200);
        write_text(&out, text_format(t->arena,
                                     "( 1 %d 2 ) ( 0 0 0 ) ( 0 0 1 ) t%d [ 1 0 0 %d ] [ 0 1 0 0 ] 0 1 1\n",
                                     numbers[i][0], i % 2, numbers[i][1]));
    }
    write_text(&out, "}\n}");
    Map map;
    if (!EXPECT(t, map_parse(t->arena, t->pool, writer_text(&out), "test.map", &map, t->diag))) return;
    for (int i = 0; i < SIDES; i++) {
        const MapSide *side = &map.entities.items->brushes.items->sides[i];
        EXPECT(t, side->point.y == numbers[i][0] && side_projection(side).axes[0][3] == numbers[i][1] &&
                      side->texture == i % 2 && side->line == 4 + i);
    }
}

void test_csg_syntax(Test *t) {
    test_quick_ways(t);
    test_lookahead(t);
    for (GameId game = 0; game <= GAME_QUAKE; game++) {
        test_sides(t, game);
        test_damage(t, game);
    }
    test_keys(t);
    test_targets(t);
}
