/* What mapcsg takes from other files: WADs, their lists, and the files that flags name. */
#include "mapcore/wad.h"
#include "support/sketch.h"

/* A texture's width tells which WAD it came from. */
static void write_wad(Test *t, const char *folder, const char *name, GameId game, int width,
                      const char *names) {
    static const uint8_t pixels[64 * 16], palette[768];
    bool has_palettes = game_of(game)->textures_have_palettes;
    TextArray list = text_split(t->arena, names, " ");
    Texture *textures = ARENA_RAW(t->arena, Texture, list.count);
    for (int i = 0; i < list.count; i++)
        textures[i] =
            texture_from_pixels(t->arena, list.items[i], width, 16, pixels, has_palettes ? palette : NULL);
    test_write(t, folder, name, wad_encode(t->arena, textures, list.count, has_palettes));
}

static const char *fill_folder(Test *t, GameId game) {
    static const struct {
        const char *name, *text;
    } files[] = {
        {"damaged.wad", "WAD3"},
        {"wad.cfg",
         "// by game\nold { a.wad }\nNew{\n  include \"my b.wad\"\n  a.wad}\nopen {\n a.wad\nnext { }"},
        {"list.cfg", "c:\\gone\\x.wad\r\n\"my b.wad\"\r\n"},
        {"empty.cfg", "// nothing\n"},
        {"hidden.txt", "func_door\nghost\n"},
        {"renames.txt", "wall stone\n"},
        {"aliases.txt", "torch\n{\n\"classname\" \"light\"\n\"wait\" \"2\"\n\"light\" \"90\"\n}\n"},
    };
    const char *folder = test_folder(t);
    EXPECT_EQ(t, test_run(t, folder, "mkdir art").status, 0);
    write_wad(t, folder, "a.wad", game, 16,
              "wall Stone +0lamp +1lamp +Alamp +2gap -0tile -1tile fifteen_letters");
    write_wad(t, folder, "my b.wad", game, 32, "wall brick");
    write_wad(t, folder, "art/c.wad", game, 48, "wall moss");
    write_wad(t, folder, "zhlt.wad", game, 16, "wall");
    write_wad(t, folder, "foreign.wad", game == GAME_QUAKE ? GAME_GOLDSRC : GAME_QUAKE, 16, "wall");
    for (size_t i = 0; i < COUNT_OF(files); i++)
        test_write(t, folder, files[i].name, bytes_of_text(files[i].text));
    const char *more =
        sketch_text(t, "bare | @worldspawn message=added;sounds=3 | block stone | @light origin=0 0 9");
    test_write(t, folder, "more.map", bytes_of_text(more));
    return folder;
}

/* The sketches part keys by semicolons, so in these a comma stands for one. */
#define WADS(list) "@worldspawn wad=" list "|"
#define BOTH WADS("a.wad,my b.wad")

static const SketchCase either_game[] = {
    {"a missing texture", WADS("a.wad,gone.wad") "block moss",
     "texture moss = 64 inside; says missing-texture = brush 6: moss is in none; says missing-wad = "
     "gone.wad"},
    {"a damaged WAD", WADS("damaged.wad"), "result = fails; says damaged-wad = damaged.wad"},
    {"the other game's WAD is embedded", WADS("foreign.wad"), "texture wall = 16 inside; key 0 wad = none"},
    {"the WAD's spelling is kept", WADS("a.wad") "block STONE", "face 3 5 160 +z = Stone"},
    {"a long name is cut", WADS("a.wad") "block fifteen_letters_and_more",
     "face 3 5 160 +z = fifteen_letters"},
    {"an animation brings all its frames", WADS("a.wad") "block +1lamp", "count textures = 4"},
    {"gaps in an animation are filled", WADS("a.wad") "block +2gap",
     "texture +0gap = 16 inside; count textures = 4; says missing-frame = lacks +0gap, so +2gap is shown"},
    {"a bad frame", WADS("a.wad") "block +xlamp", "result = fails; says bad-animation = +xlamp"},
    {"-xwadpath", WADS("c.wad"), "texture wall = 48 outside; key 0 wad = c.wad,", "-xwadpath ./art"},
    {"-omitlayers", "@func_group _tb_type=_tb_layer;_tb_id=1;_tb_layer_omit_from_export=1 | block stone",
     "contents 0 0 128 = empty; says omitted-layer = left out", "-omitlayers"},
};

static const SketchCase goldsrc[] = {
    {"the earlier WAD wins, and only those in use are listed", BOTH,
     "texture wall = 16 outside; key 0 wad = a.wad,"},
    {"two WADs in use", BOTH "block brick stone", "texture brick = 32 outside; key 0 wad = a.wad,my b.wad,"},
    {"-nowadautodetect", BOTH, "key 0 wad = a.wad,my b.wad,", "-nowadautodetect"},
    {"-wadautodetect", BOTH, "key 0 wad = a.wad,", "-nowadautodetect -wadautodetect"},
    {"the flag outranks the wadautodetect key", BOTH "@info_compile_parameters wadautodetect=1",
     "key 0 wad = a.wad,my b.wad,", "-nowadautodetect"},
    {"-nowadtextures", BOTH, "texture wall = 16 inside; key 0 wad = none", "-nowadtextures"},
    {"-wadinclude outranks the order", BOTH "block stone",
     "texture wall = 32 inside; texture Stone = 16 outside; key 0 wad = a.wad,", "-wadinclude B.WAD"},
    {"a compiler's own WAD is embedded", WADS("zhlt.wad"), "texture wall = 16 inside"},
    {"-hlbsp embeds", BOTH, "texture wall = 16 inside", "-hlbsp"},
    {"-hlbsp -notex", BOTH, "texture wall = 16 outside", "-hlbsp -notex"},
    {"Hammer's paths", WADS("\\games\\gone.wad,D:\\Games\\ART\\C.wad"),
     "texture wall = 48 outside; key 0 wad = c.wad,"},
    {"-wadpath finds a listed WAD", WADS("/elsewhere/c.wad"), "texture wall = 48 outside", "-wadpath ./art"},
    {"-wadpath supplies what the list lacks", WADS("a.wad") "block moss stone",
     "texture moss = 48 outside; key 0 wad = a.wad,c.wad,", "-wadpath ./art"},
    {"random tiles", WADS("a.wad") "block -0tile", "texture -1tile = 16 outside"},
    {"-wadconfig", WADS("zhlt.wad") "block stone", "texture wall = 32 inside; key 0 wad = a.wad,",
     "-wadconfig new"},
    {"the wadconfig key", "@info_compile_parameters wadconfig=old", "texture wall = 16 outside"},
    {"-wadconfig without its block", "", "result = fails; says bad-wad-config = no block \"newer",
     "-wadconfig newer"},
    {"a block that is not closed", "", "result = fails; says bad-wad-config = not closed", "-wadconfig open"},
    {"-wadcfgfile", BOTH, "texture wall = 32 outside", "-wadcfgfile list.cfg"},
    {"the wadcfgfile key", "@info_compile_parameters wadcfgfile=list.cfg", "texture wall = 32 outside"},
    {"blocks without -wadconfig", "", "result = fails; says bad-wad-config = -wadconfig",
     "-wadcfgfile wad.cfg"},
    {"an empty list", "", "result = fails; says bad-wad-config = empty.cfg", "-wadcfgfile empty.cfg"},
    {"-nullfile",
     "@func_door | block stone | @func_wall targetname=ghost | block stone | @func_wall | block stone",
     "*1 count faces = 0; *2 count faces = 0; *3 count faces = 6", "-nullfile hidden.txt"},
    {"-nonulltex", "@func_door | block stone", "*1 count faces = 6", "-nullfile hidden.txt -nonulltex"},
    {"-hullfile without its file", "", "result = fails; says unreadable-file = gone.txt",
     "-hullfile gone.txt"},
};

static const SketchCase quake[] = {
    {"the later WAD wins", BOTH, "texture wall = 32 inside"},
    {"_wad outranks wad", "@worldspawn _wad=a.wad;wad=my b.wad",
     "texture wall = 16 inside; key 0 _wad = none"},
    {"-notex", BOTH, "texture wall = 32 outside", "-notex"},
    {"-missing_textures_as_zero_size", "", "texture wall = 0 outside", "-missing_textures_as_zero_size"},
    {"there are no random tiles", WADS("a.wad") "block -0tile", "texture -1tile = none"},
    {"-add", "@worldspawn message=base",
     "contents 0 0 128 = solid; classes = worldspawn info_player_start light; key 0 message = base; key 0 "
     "sounds = 3",
     "-add more.map"},
    {"-texturedefs", WADS("a.wad"), "face 3 5 0 +z = Stone", "-texturedefs renames.txt"},
    {"-texturedefs without a new name", "", "result = fails; says bad-alias-file = func_door",
     "-texturedefs hidden.txt"},
    {"-aliasdef", "@torch wait=3", "key light wait = 3; key light light = 90", "-aliasdef aliases.txt"},
    {"-aliasdef without a block", "", "result = fails; says bad-alias-file = func_door",
     "-aliasdef hidden.txt"},
};

static void swap_marks(char *text, char from, char to) {
    for (char *at = strchr(text, from); at; at = strchr(at + 1, from)) *at = to;
}

static void run_cases(Test *t, GameId game, const SketchCase *cases, size_t count) {
    const char *folder = NULL;
    for (const SketchCase *row = cases; row < cases + count; row++) {
        test_case(t, "%s: %s", game_of(game)->title, row->name);
        if (!folder) folder = fill_folder(t, game);
        char *text = text_format(t->arena, "%s", sketch_text(t, row->sketch));
        swap_marks(text, ',', ';');
        Compiled compiled = compile_in(t, folder, game, text, row->csg_flags, NULL);
        if (compiled.has_bsp && entity_has(compiled.bsp.entities.items, "wad")) {
            char *list = text_format(t->arena, "%s", entity_text(compiled.bsp.entities.items, "wad"));
            swap_marks(list, ';', ',');
            entity_set(t->arena, compiled.bsp.entities.items, "wad", list);
        }
        expect_claims(t, &compiled, row->claims);
    }
}

void test_csg_files(Test *t) {
    for (GameId game = 0; game <= GAME_QUAKE; game++) run_cases(t, game, either_game, COUNT_OF(either_game));
    run_cases(t, GAME_GOLDSRC, goldsrc, COUNT_OF(goldsrc));
    run_cases(t, GAME_QUAKE, quake, COUNT_OF(quake));
}
