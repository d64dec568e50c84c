/* Numbers as people and editors write them, in keys and in editors' files. */
#include "core/base/numbers.h"
#include "csg/source.h"
#include "support/files/editor_files.h"
#include "support/quake_room.h"
#include "support/sketch.h"

static void test_reader(Test *t) {
    static const struct {
        const char *text;
        bool is_list;
        NumberSpelling spelling;
        const char *meant;
    } cases[] = {
        {" 1\t-2.5  3e2 ", true, SPELLING_PLAIN, "1 -2.5 300 "},
        {"0,5", false, SPELLING_RESPELLED, "0.5 "},
        {"0,125", false, SPELLING_RESPELLED, "0.125 "},
        {"1024,125", false, SPELLING_RESPELLED, "1024.125 "},
        {"-64,5 64 1,5e2", true, SPELLING_RESPELLED, "-64.5 64 150 "},
        {"255, 200, 100, 60", true, SPELLING_RESPELLED, "255 200 100 60 "},
        {"255,200,100 0,5", true, SPELLING_RESPELLED, "255 200 100 0.5 "},
        {"0,5, 0,25, 1", true, SPELLING_RESPELLED, "0.5 0.25 1 "},
        {"0.5,-1,.25", true, SPELLING_RESPELLED, "0.5 -1 0.25 "},
        {"(1; 2; 3)", true, SPELLING_RESPELLED, "1 2 3 "},
        {"1,000,000", false, SPELLING_RESPELLED, "1000000 "},
        {"1,000.5", false, SPELLING_RESPELLED, "1000.5 "},
        {"\xe2\x88\x92"
         "90\xc2\xa0"
         "5",
         true, SPELLING_RESPELLED, "-90 5 "},
        {"0x1F", false, SPELLING_RESPELLED, "31 "},
        {"False", false, SPELLING_RESPELLED, "0 "},
        {"on", false, SPELLING_RESPELLED, "1 "},
        {"#ff8000 200", true, SPELLING_WEB_COLOUR, "255 128 0 200 "},
        {"1,250", false, SPELLING_AMBIGUOUS, "1.25 "},
        {"1 -nan(ind) 3", true, SPELLING_NOT_FINITE, "1 0 3 "},
        {"-1.#IND00 1,#QNAN +Infinity", true, SPELLING_NOT_FINITE, "0 0 0 "},
        {"1e999", false, SPELLING_CUT_SHORT, ""},
        {"300 units", false, SPELLING_CUT_SHORT, "300 "},
        {"info", false, SPELLING_CUT_SHORT, ""},
        {",5", false, SPELLING_CUT_SHORT, ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_case(t, "%s", cases[i].text);
        Numbers numbers = numbers_read(cases[i].text, cases[i].is_list);
        const char *read = "";
        for (int k = 0; k < numbers.count; k++) read = text_format(t->arena, "%s%.10g ", read, numbers.at[k]);
        EXPECT_TEXT(t, read, cases[i].meant);
        EXPECT_EQ(t, numbers.spelling, cases[i].spelling);
    }
}

static const SketchCase keys[] = {
    {"a place with decimal commas", "@info_null origin=64,5 0 8", "key 2 origin = 64.5 0 8"},
    {"a colour from a picker", "@light origin=0 0 64;_light=255, 200, 100, 60",
     "key 2 _light = 255 200 100 60"},
    {"a colour from the web", "@light origin=0 0 64;_color=#ff8000",
     "key 2 _color = 255 128 0; says bad-key-value = is read as"},
    {"a colour by name", "@light origin=0 0 64;_color=orange", "says bad-key-value = test.map:59"},
    {"too few numbers", "@info_null origin=8 8 8;angles=0 90", "says bad-key-value = three numbers"},
    {"thousands with a space", "@light origin=0 0 64;light=1 000", "says bad-key-value = one number"},
    {"a comma in doubt", "@light origin=0 0 64;light=1,000",
     "result = fails; says bad-key-value = thousands"},
    {"no number among the angles", "@info_null angles=0 -1.#IND 90",
     "key 2 angles = 0 0 90; says bad-key-value = is read as"},
    {"no number for a place", "@info_null origin=nan 0 0",
     "result = fails; says bad-key-value = is no place"},
    {"a switch as a word", "@info_null origin=0 0 900;_nofill=true", "key 2 _nofill = 1"},
    {"the game's own key", "@trigger_relay delay=0,5", "key 2 delay = 0.5"},
    {"a delay under a target's name", "@multi_manager door=1,5;targetname=2,5",
     "key 2 door = 1.5; key 2 targetname = 2,5"},
    {"a mod's text in such a key", "@item_key color=red;speed=on;message=0,5",
     "key 2 color = red; key 2 speed = on; key 2 message = 0,5"},
    {"a texture's light", "@info_texlights lamp=bright", "says bad-key-value = lamp"},
};

static void test_compiled_elsewhere(Test *t) {
    test_case(t, "maprad reads the same in a map from another compiler, names the rest, and changes no key");
    Bsp bsp = room_compile(t, &(Room){.light = "light=300;wait=0.5"}, NULL);
    LitMap plain = room_light_with(t, &bsp, "", t->pool, simd_best());
    int lamp = (int)(entities_find(&bsp.entities, "classname", "light") - bsp.entities.items);
    entity_set(t->arena, &bsp.entities.items[lamp], "wait", "0,5");
    entity_set(t->arena, &bsp.entities.items[lamp], "_color", "orange");
    LitMap typed = room_light_with(t, &bsp, "", t->pool, simd_best());
    EXPECT_EQ(t, room_luxel(t, &typed, (Probe){0}).r, room_luxel(t, &plain, (Probe){0}).r);
    EXPECT_TEXT(t, entity_text(&typed.bsp.entities.items[lamp], "wait"), "0,5");
    EXPECT_MESSAGE(t, "bad-key-value", "_color \"orange\"");
}

/* Each shift of 5 becomes NaN. */
static void test_binary_file(Test *t, const char *name, int version) {
    test_case(t, "%s: an offset that is not a number is reset", name);
    Bytes file = editor_file(t->arena, name, (EditorScene){version});
    uint8_t *bytes = ARENA_COPY(t->arena, uint8_t, file.data, file.size);
    for (size_t at = 0; at + 4 <= file.size; at++)
        if (memcmp(bytes + at, "\0\0\xa0\x40", 4) == 0) bytes[at + 2] = bytes[at + 3] = 0xff;
    Map map;
    if (!EXPECT(t,
                source_import(t->arena, (Bytes){bytes, file.size}, name, (SourceOptions){0}, &map, t->diag)))
        return;
    Projection top = side_projection(&map.entities.items->brushes.items->sides[5]);
    EXPECT(t, top.axes[0][3] == 0 && top.axes[1][3] == 7);
    EXPECT_MESSAGE(t, "bad-alignment", "entity 0, brush 0");
}

void test_spellings(Test *t) {
    test_reader(t);
    for (GameId game = 0; game <= GAME_QUAKE; game++) RUN_SKETCHES(t, game, keys);
    test_compiled_elsewhere(t);
    test_binary_file(t, "a.rmf", 22);
    test_binary_file(t, "a.jmf", 122);
}
