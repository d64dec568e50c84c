/* What other editors and compilers have taught mappers to write, and files that bring in other files. */
#include "csg/source.h"
#include "mapcore/file.h"
#include "mapcore/wad.h"
#include "modes/common/pictures.h"
#include "support/sketch.h"

static const char *replace_all(Test *t, const char *text, const char *old, const char *new) {
    Writer out = {.arena = t->arena};
    for (const char *at; (at = strstr(text, old)); text = at + strlen(old))
        write_text(&out, JOIN(t, text_copy(t->arena, text, (size_t)(at - text)), new));
    write_text(&out, text);
    return writer_text(&out);
}

/* The usual block, with this after the points of each side. */
static const char *block_text(Test *t, const char *look) {
    return replace_all(t,
                       "( -32 0 0 ) ( -32 1 0 ) ( -32 0 1 ) ?\n( 32 0 0 ) ( 32 0 1 ) ( 32 1 0 ) ?\n"
                       "( 0 -32 0 ) ( 0 -32 1 ) ( 1 -32 0 ) ?\n( 0 32 0 ) ( 1 32 0 ) ( 0 32 1 ) ?\n"
                       "( 0 0 96 ) ( 1 0 96 ) ( 0 1 96 ) ?\n( 0 0 160 ) ( 0 64 160 ) ( 64 0 160 ) ?\n",
                       "?", look);
}

static void test_brush_primitives(Test *t, GameId game_id) {
    const Game *game = game_of(game_id);
    test_case(t, "%s: a brushDef counts in its texture's width and height, also when it is converted",
              game->title);
    const char *folder = test_folder(t);
    Texture textures[2];
    for (int i = 0; i < 2; i++)
        textures[i] = texture_from_pixels(t->arena, i ? "wall" : "plank", 128, 32,
                                          ARENA_NEW(t->arena, uint8_t, 128 * 32), NULL);
    test_write(t, folder, "art.wad", wad_encode(t->arena, textures, 2, game->textures_have_palettes));
    const char *map = text_level(
        t,
        JOIN(t, "{\nbrushDef\n{\n",
             block_text(t, "( ( 0.015625 0 0.25 ) ( 0 0.015625 0.5 ) ) art/plank 0 0 0"), "}\n}\n"),
        "");
    test_write(t, folder, "a.map", bytes_of_text(map));
    expect_run(t, folder, text_format(t->arena, "mapcsg -game %s -convert b.map a", game_names[game->id]),
               FAILURE_INPUT, "-wadpath");
    expect_run(t, folder, "mapcsg -wadpath . -convert b.map a", FAILURE_NONE, "b.map");
    const char *const texts[] = {map,
                                 file_read_text(t->arena, path_join(t->arena, folder, "b.map"), t->diag)};
    for (size_t i = 0; i < COUNT_OF(texts) && EXPECT(t, texts[i]); i++) {
        Compiled compiled = compile_in(t, folder, game_id, texts[i], "-wadpath ./", NULL);
        expect_claims(t, &compiled, "texel 8 4 160 +z = 40 20");
    }
}

static void test_detail_flag(Test *t) {
    static const struct {
        GameId game;
        const char *look, *flags, *claims;
    } cases[] = {
        {GAME_QUAKE, "a 0 0 0 1 1 134217728 0 0", "", "count clusters = 1; contents 0 0 128 = solid"},
        {GAME_GOLDSRC, "a 0 0 0 1 1 134217729 0 0", "", "count clusters = 1; contents 0 0 128 = solid"},
        {GAME_QUAKE, "a 0 0 0 1 1 1 134217728 0", "", "count clusters = 6"},
        {GAME_QUAKE, "a 0 0 0 1 1 134217728 0 0", "-nodetail", "count clusters = 6"},
        {GAME_QUAKE, "a 0 0 0 1 1 134217728 0 0", "-omitdetail", "contents 0 0 128 = empty"},
        {GAME_QUAKE, "a 0 0 0 1 1 -1", "-omitdetail", "contents 0 0 128 = solid"},
        {GAME_QUAKE, "*water 0 0 0 1 1 134217728 0 0", "-omitdetail", "contents 0 0 128 = water empty"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_case(t, "%s: sides of %s %s", game_of(cases[i].game)->title, cases[i].look, cases[i].flags);
        const char *map = text_level(t, JOIN(t, "{\n", block_text(t, cases[i].look), "}\n"), "");
        Compiled compiled = compile_text(t, cases[i].game, map, cases[i].flags, NULL);
        expect_claims(t, &compiled, cases[i].claims);
    }
}

#define PREFAB "@misc_external_map _external_map_classname=func_detail;_external_map="

static void write_sketch(Test *t, const char *folder, const char *name, const char *sketch) {
    test_write(t, folder, name, bytes_of_text(sketch_text(t, JOIN(t, "bare |", sketch))));
}

static void test_prefabs(Test *t) {
    static const struct {
        const char *name, *outer, *claims;
    } cases[] = {
        {"moves with it, and is found beside it", PREFAB "inner.map;origin=64 0 0;_external_map_scale=2",
         "contents -16 80 80 = solid; contents 80 16 80 = empty; contents -16 120 80 = empty empty solid"},
        {"may be placed twice", PREFAB "inner.map;origin=64 0 0 |" PREFAB "inner.map;origin=-64 0 0",
         "contents -8 72 72 = solid; contents -8 -56 72 = solid"},
        {"may omit its brushes", PREFAB "inner.map;_omitbrushes=1", "contents -8 8 72 = empty"},
        {"may not be itself", PREFAB "outer.map", "result = fails; says bad-external-map = into itself"},
        {"nor itself by another name", PREFAB "../parts/outer.map",
         "result = fails; says bad-external-map = itself"},
        {"must exist", PREFAB "lost.map", "result = fails; says bad-external-map = outer.map:"},
        {"a light is told of", "@light origin=0 0 0", "says bad-external-map = this light"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_case(t, "a prefab in a prefab: %s", cases[i].name);
        const char *folder = test_folder(t), *parts = path_join(t->arena, folder, "parts");
        EXPECT(t, folder_provide_all(parts, t->diag));
        write_sketch(t, parts, "inner.map", "box 0 0 0 16 16 16 stone");
        write_sketch(t, parts, "outer.map", cases[i].outer);
        Compiled compiled = compile_in(
            t, folder, GAME_QUAKE,
            sketch_text(t, PREFAB "parts/outer.map;origin=0 0 64;_external_map_angle=90"), NULL, NULL);
        expect_claims(t, &compiled, cases[i].claims);
    }
}

static void test_vmf_detail(Test *t) {
    test_case(t, "a .vmf's func_detail is detail in GoldSrc too");
    Map map;
    Bytes file = bytes_of_text("world { classname worldspawn } entity { classname func_detail }");
    if (!EXPECT(t, source_import(t->arena, file, "a.vmf", (SourceOptions){0}, &map, t->diag))) return;
    source_name_tools(t->arena, &map, game_of(GAME_GOLDSRC), t->diag);
    EXPECT_EQ(t, entity_int(&map.entities.items[1].keys, "zhlt_detaillevel", 0), 1);
}

static const char *names_of(Test *t, const char *folder, GameId game, Textures *textures) {
    const char *names = "";
    EXPECT(t, pictures_read(t->arena, folder, game_of(game), textures, t->diag));
    for (int i = 0; i < textures->count; i++) names = JOIN(t, names, textures->items[i].name, " ");
    return names;
}

static void test_picture_names(Test *t) {
    static const char *const files[] = {"lamp_fbr.png",    "minu_0a.png",  "plain.png",
                                        "plus_0b_fbr.png", "star%5Fc.png", "star_d.png"};
    enum { SIDE = 16, GLOWING = 251 };
    test_case(t, "pictures are named as for qpakman, in Quake alone, and names survive an export");
    uint8_t *pixels = ARENA_RAW(t->arena, uint8_t, SIDE * SIDE);
    memset(pixels, GLOWING, (size_t)SIDE * SIDE);
    Texture red = texture_from_pixels(t->arena, "red", SIDE, SIDE, pixels, NULL);
    Image image = image_from_texture(t->arena, &red);
    image.pixels[1]++;
    const char *folder = test_folder(t), *exported = path_join(t->arena, folder, "out");
    for (size_t i = 0; i < COUNT_OF(files); i++)
        test_write(t, folder, files[i], image_encode_png(t->arena, image));
    Textures quake = {0};
    EXPECT_TEXT(t, names_of(t, folder, GAME_GOLDSRC, &(Textures){0}),
                "lamp_fbr minu_0a plain plus_0b_fbr star_c star_d ");
    if (!EXPECT_TEXT(t, names_of(t, folder, GAME_QUAKE, &quake), "lamp -0a plain +0b star_c *d ")) return;
    EXPECT(t, quake.items[0].mips[0][0] == GLOWING && quake.items[2].mips[0][0] < 224);
    EXPECT(t, pictures_write(t->arena, exported, &quake, false, t->diag));
    EXPECT_TEXT(t, names_of(t, exported, GAME_QUAKE, &(Textures){0}), "*d +0b -0a lamp plain star_c ");
}

static void test_names_like_tools(Test *t) {
    static const SketchCase floor = {"a region's start stands on a floor whose name has hint in it",
                                     "box 0 -256 0 256 256 128 thintile", "says region = only",
                                     "-region 8 -64 120 200 64 250"};
    sketches_run(t, GAME_QUAKE, &floor, 1);

    test_case(t, "an export keeps a Quake texture that only starts with bevel");
    const char *folder = test_folder(t);
    test_write(t, folder, "a.map", bytes_of_text(sketch_text(t, "block beveltrim")));
    expect_run(t, folder, "mapcsg -game quake -export a.obj a >log && grep -i usemtl a.obj", FAILURE_NONE,
               "beveltrim");
}

void test_conventions(Test *t) {
    test_names_like_tools(t);
    for (GameId game = 0; game <= GAME_QUAKE; game++) test_brush_primitives(t, game);
    test_detail_flag(t);
    test_prefabs(t);
    test_vmf_detail(t);
    test_picture_names(t);
}
