/* Quake's texture names, compiler entities and keys. */
#include "support/sketch.h"

#define INSIDE "contents 0 0 128 = "
#define TOP "; face 3 5 160 +z = "
#define UNDER_TOP "; face 3 5 160 -z = "
#define CRATE "box -32 -32 0 32 32 64 stone"
#define UNDER_CRATE "; face 3 5 0 +z = "
#define ORIGIN_BRUSH "box 8 8 120 25 24 136 origin"
#define DIVIDER "box -8 -256 0 8 256 256 "

static const SketchCase textures[] = {
    {"the hulls' boxes", "block stone",
     "reach 0 0 128 +x = 32 48 64; reach 0 0 128 +z = 32 56 56; reach 0 0 128 -z = 32 64 96" TOP "stone"},
    {"a slope grows by the box's corner",
     "hull stone 0 -64 0 128 -64 0 128 -64 128 0 64 0 128 64 0 128 64 128", "reach 48 0 8 +z = 40 80 96"},
    {"sky", "block sky1", INSIDE "sky solid" TOP "sky1 unlit" UNDER_TOP "none"},
    {"-splitsky", "block sky1", "face 3 5 160 +z = sky1", "-splitsky"},
    {"water", "block *pond", INSIDE "water empty" TOP "*pond" UNDER_TOP "*pond; count clusters = 1"},
    {"lava", "block *LAVA1", INSIDE "lava empty"},
    {"slime", "block *slime0", INSIDE "slime empty"},
    {"-litwater 0", "block *pond", "face 3 5 160 +z = *pond unlit", "-litwater 0"},
    {"-splitspecial", "block *pond", "face 3 5 160 +z = *pond", "-litwater 0 -splitspecial"},
    {"_litwater 0", "@func_group _litwater=0 | block *pond", "face 3 5 160 +z = *pond unlit"},
    {"_splitturb 0", "@func_group _splitturb=0 | block *pond", "face 3 5 160 +z = *pond unlit"},
    {"_litwater 1", "@func_group _litwater=1 | block *pond", "face 3 5 160 +z = *pond", "-litwater 0"},
    {"-notranswater", "box -256 -256 0 256 256 64 *pond", "count clusters = 2; count portals = 0",
     "-notranswater"},
    {"*waterskip", "block *waterskip", INSIDE "water empty" TOP "none"},
    {"*slimeskip", "block *slimeskip", INSIDE "slime empty" TOP "none"},
    {"*lavaskip", "block *lavaskip", INSIDE "lava empty" TOP "none"},
    {"skip", "block skip", INSIDE "solid" TOP "none"},
    {"null", "block NULL", INSIDE "solid" TOP "none"},
    {"a name that only starts like a tool", "block clipboard", INSIDE "solid" TOP "clipboard"},
    {"-noskip", "block skip", "face 3 5 160 +z = skip", "-noskip"},
    {"bevel", "block stone bevel stone", "reach 0 0 128 +x = 32 32 32; face 32 3 125 +x = none"},
    {"clip", "block clip", INSIDE "empty solid" TOP "none; count leaves = 1"},
    {"trigger", "@trigger_once | block trigger", "*1 " INSIDE "solid; *1 face 3 5 160 +z = trigger"},
    {"hint", "box -256 -256 0 0 256 256 skip hint skip",
     "contents -99 0 128 = empty; count clusters = 2; count portals = 1"},
    {"hintskip splits too", DIVIDER "hintskip hint skip", "count clusters = 3"},
    {"the first side decides", "block *pond stone",
     INSIDE "water empty; says mixed-contents = both *pond and stone"},
    {"water with skip sides", "block *pond skip",
     INSIDE "water empty" TOP "none; says mixed-contents = skip"},
};

static const SketchCase overlaps[] = {
    {"lava outranks slime, and slime water", "block *pond | block *lava | block *slime",
     INSIDE "lava empty" TOP "*lava"},
    {"lava against water shows lava", "block *lava | box 32 -32 96 96 32 160 *pond",
     "face 32 3 125 +x = *lava; face 32 3 125 -x = *lava"},
    {"equal kinds fuse", "block *pond | box 32 -32 96 96 32 160 *pool",
     "face 32 3 125 +x = none; face 32 3 125 -x = none"},
    {"solid outranks sky", "block stone | block sky1", INSIDE "solid" TOP "stone"},
    {"sky outranks water", "block sky1 | block *pond", INSIDE "sky solid" TOP "sky1 unlit"},
    {"the later brush shows", "block stone | @func_detail | block brick", "face 3 5 160 +z = brick"},
    {"_chop_order", "@func_group _chop_order=1 | block stone | @func_group | block brick",
     "face 3 5 160 +z = stone"},
    {"_chop 0", "@func_group _chop=0 | block stone | @func_group | block brick", "face 3 5 160 +z = stone"},
    {"_mirrorinside 0", "@func_group _mirrorinside=0 | block *pond",
     "face 3 5 160 +z = *pond" UNDER_TOP "none"},
    {"_mirrorinside 1", "@func_detail_illusionary _mirrorinside=1 | block {vines",
     "face 3 5 160 -z = {vines"},
    {"_mirrorinside on solid", "@func_detail _mirrorinside=1 | block stone", "face 3 5 160 -z = none"},
    {"illusionary brushes cut each other", "@func_detail_illusionary | block {a | box 0 -16 112 64 16 144 {b",
     "face 32 3 125 +x = none"},
    {"_noclipfaces", "@func_detail_illusionary _noclipfaces=1 | block {a | box 0 -16 112 64 16 160 {b",
     "face 32 3 125 +x = {a; face 0 3 125 -x = {b" TOP "{b"},
};

static const SketchCase classes[] = {
    {"func_group", "@func_group |" CRATE,
     "count clusters = 5; classes = worldspawn info_player_start" UNDER_CRATE "none"},
    {"func_detail", "@func_detail |" CRATE, "count clusters = 1; contents 0 0 60 = solid" UNDER_CRATE "none"},
    {"-nodetail", "@func_detail |" CRATE, "count clusters = 5", "-nodetail"},
    {"func_detail_wall", "@func_detail_wall |" CRATE,
     "count clusters = 1; contents 0 0 60 = solid" UNDER_CRATE "wall"},
    {"func_detail_wall drops a face that it covers",
     "block stone | @func_detail_wall | box -40 -40 160 40 40 168 brick", "face 3 5 160 +z = none"},
    {"func_detail_fence", "block stone | @func_detail_fence | box -40 -40 160 40 40 168 {grate",
     "contents 0 0 164 = solid" TOP "stone"},
    {"func_detail_illusionary", "@func_detail_illusionary |" CRATE "| block clip",
     "count clusters = 1; contents 0 0 60 = empty; face 3 5 64 +z = stone;" INSIDE "empty" UNDER_CRATE
     "wall"},
    {"func_illusionary_visblocker", "@func_illusionary_visblocker |" DIVIDER "*mist",
     INSIDE "empty; count clusters = 3; count portals = 0; face 8 3 125 +x = *mist; face 8 3 125 -x = *mist"},
    {"sky in detail stays sky", "@func_detail_illusionary | block sky1", INSIDE "sky solid"},
    {"clip in detail stays clip", "@func_detail | block clip", INSIDE "empty solid"},
    {"-omitdetail", "@func_detail | block stone | @func_detail_wall | block stone", INSIDE "empty",
     "-omitdetail"},
    {"-omitdetailwall", "@func_detail_wall | block stone | @func_detail |" CRATE,
     INSIDE "empty; contents 0 0 60 = solid", "-omitdetailwall"},
    {"-omitdetailfence", "@func_detail_fence | block stone", INSIDE "empty", "-omitdetailfence"},
    {"-omitdetailillusionary", "@func_detail_illusionary | block stone", "face 3 5 160 +z = none",
     "-omitdetailillusionary"},
    {"_omitbrushes", "@func_group _omitbrushes=1 | block stone", INSIDE "empty"},
    {"a key of zhlt's", "@func_detail zhlt_noclip=1 | block stone",
     INSIDE "solid; says key-without-effect = zhlt_noclip has no effect"},
    {"_super_detail", "@func_detail _super_detail=1 | block stone",
     INSIDE "solid; says key-without-effect = _super_detail"},
    {"an omitted layer, with its groups and entities",
     "@func_group _tb_type=_tb_layer;_tb_id=1;_tb_name=Notes;_tb_layer_omit_from_export=1 |" CRATE
     "| @func_group _tb_type=_tb_group;_tb_id=2;_tb_layer=1 | block stone | @light _tb_group=2;origin=999 0 "
     "0 | @light _tb_layer=1"
     "| @func_group _tb_type=_tb_layer;_tb_id=3;_tb_layer_hidden=1 | @item_health _tb_layer=3",
     "contents 0 0 60 = empty;" INSIDE "empty; classes = worldspawn info_player_start item_health; key 2 "
     "_tb_layer = none; says omitted-layer = Notes",
     "-omitlayers"},
    {"such a layer under -noomitlayers",
     "@func_group _tb_type=_tb_layer;_tb_id=1;_tb_layer_omit_from_export=1 | block stone", INSIDE "solid",
     "-noomitlayers"},
    {"a region keeps what touches it, and walls it in",
     CRATE "| box 200 0 0 216 16 16 stone | box -256 -256 -8 64 64 200 region | @light origin=0 0 99 | "
           "@item_health origin=200 0 99"
           "| @func_wall | box 200 0 99 216 16 128 stone",
     "contents 0 0 60 = solid; contents 0 0 128 = empty; contents 128 0 128 = solid; contents 0 0 220 = "
     "solid;"
     "classes = worldspawn info_player_start light; says region = only"},
    {"an antiregion removes entities",
     "block antiregion | @light origin=0 0 128 | @item_health origin=200 0 99",
     INSIDE "empty; classes = worldspawn info_player_start item_health"},
};

static const SketchCase models[] = {
    {"bounds are shrunk by a unit, and clip counts",
     "@func_wall | block stone |"
     "box 0 0 0 8 8 8 clip",
     "*1 bounds = -31 -31 1 31 31 159; bounds = -271 -271 -15 271 271 271"},
    {"a model's liquid is solid", "@func_wall | block *pond",
     "*1 " INSIDE "solid; *1 face 3 5 160 -z = none"},
    {"a model's sky is solid", "@func_wall | block sky1", "*1 " INSIDE "solid"},
    {"-bmodelcontents", "@func_wall | block *pond", "*1 " INSIDE "water empty", "-bmodelcontents"},
    {"_mirrorinside on a model", "@func_wall _mirrorinside=1 | block *pond", "*1 face 3 5 160 -z = *pond"},
    {"_hulls", "@func_wall _hulls=5 | block stone", "*1 " INSIDE "solid empty solid"},
    {"_hulls without hull 0", "@func_wall _hulls=6 | block stone",
     "*1 " INSIDE "empty solid; *1 count faces = 0"},
    {"an origin brush", "@func_door | block stone |" ORIGIN_BRUSH,
     "key 2 origin = 16.5 16 128; *1 contents 0 0 0 = solid; *1 texel 0 0 32 +z = 16.5 -16"},
    {"-oldrottex", "@func_door | block stone |" ORIGIN_BRUSH, "*1 texel 0 0 32 +z = 0 0", "-oldrottex"},
    {"rotate_ turns about its target",
     "@rotate_object target=hinge | block stone | @info_rotate targetname=hinge;origin=32 0 128",
     "key 2 origin = 32 0 128; *1 bounds = -63 -63 -63 63 63 63; *1 contents -60 0 0 = solid"},
    {"rotate_ without a target", "@rotate_object | block stone", "says no-origin = info_rotate"},
    {"-notriggermodels", "@trigger_once | block trigger",
     "count models = 1; key 2 mins = -32 -32 96; key 2 maxs = 32 32 160", "-notriggermodels"},
    {"-scale keeps fractions", "@light origin=1 1 99", "key light origin = 1.5 1.5 148.5", "-scale 1.5"},
    {"-wrbrushesonly", "block stone", INSIDE "solid empty", "-wrbrushesonly"},
};

static void test_wide_formats(Test *t) {
    static const struct {
        const char *flags;
        BspFormatId format;
    } cases[] = {{"", BSP_29}, {"-bsp2", BSP_2}, {"-2psb", BSP_2PSB}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_case(t, "the format with \"%s\"", cases[i].flags);
        Compiled compiled = compile_text(t, GAME_QUAKE, sketch_text(t, "block stone"), cases[i].flags, NULL);
        expect_claims(t, &compiled, INSIDE "solid" TOP "stone");
        EXPECT_EQ(t, compiled.bsp.format, cases[i].format);
        EXPECT_EQ(t, compiled.bsp.extras.count, 0);
    }
}

/* Each brush as its contents, its number of sloped planes and its highest x. */
static const char *describe_brush_list(Test *t, Bytes lump) {
    Reader in = {.bytes = lump};
    const char *text = "";
    while (in.at < lump.size && !in.overrun) {
        EXPECT_EQ(t, read_i32(&in), 1);
        text = text_format(t->arena, "%smodel %d:", text, read_i32(&in));
        int brushes = read_i32(&in), planes = read_i32(&in);
        while (brushes-- > 0 && !in.overrun) {
            float box[6];
            for (int i = 0; i < 6; i++) box[i] = read_f32(&in);
            int contents = (int16_t)read_u16(&in), count = read_u16(&in);
            text = text_format(t->arena, "%s %d,%d,%g", text, contents, count, box[3]);
            read_bytes(&in, 16 * (size_t)count);
            planes -= count;
        }
        EXPECT_EQ(t, planes, 0);
        text = JOIN(t, text, "\n");
    }
    EXPECT(t, !in.overrun);
    return text;
}

static void test_brush_list(Test *t) {
    test_case(t, "-wrbrushes lists each brush but the illusionary, with its bevels");
    const char *map =
        sketch_text(t, "bare | block stone | block *lava | block clip | block sky1 | block hint |"
                       "@func_detail_illusionary | block stone | @func_detail_fence | block {grate |"
                       "@func_wall | hull *pond 0 0 0 128 32 16 32 128 48 48 40 128");
    Compiled compiled = compile_text(t, GAME_QUAKE, map, "-wrbrushes", "-nofill");
    EXPECT_TEXT(t, describe_brush_list(t, bsp_extra(&compiled.bsp, "BRUSHLIST")),
                "model 0: -2,0,32 -5,0,32 -8,0,32 -6,0,32 -2,0,32\nmodel 1: -2,13,128\n");
}

static void test_surface_keys(Test *t) {
    test_case(t, "light keys outlive a melted entity, and keep its faces apart");
    const char *map = sketch_text(
        t, "block stone | @func_detail _phong=1;_minlight=20;speed=3 | box 32 -32 96 96 32 160 stone");
    Compiled compiled = compile_text(t, GAME_QUAKE, map, NULL, NULL);
    SurfaceKeys keys;
    const BspFace *plain = compiled.bsp.faces.items, *keyed = plain;
    if (!EXPECT(t, surface_keys_read(t->arena, &compiled.bsp, &keys, t->diag) &&
                       count_faces_at(&compiled.bsp, 0, vec3(3, 5, 160), vec3(0, 0, 1), &plain) &&
                       count_faces_at(&compiled.bsp, 0, vec3(63, 5, 160), vec3(0, 0, 1), &keyed) &&
                       surface_keys_of(&keys, keyed->texinfo)))
        return;
    EXPECT(t, !surface_keys_of(&keys, plain->texinfo));
    EXPECT_EQ(t, entity_int(surface_keys_of(&keys, keyed->texinfo), "_minlight", 0), 20);
    EXPECT(t, !entity_has(surface_keys_of(&keys, keyed->texinfo), "speed"));
}

static void test_imports(Test *t) {
#define IMPORT "@misc_external_map origin=100 0 64;_external_map_classname="
    static const struct {
        const char *name, *sketch, *claims;
    } cases[] = {
        {"as a model", IMPORT "func_wall",
         "*1 bounds = 101 1 65 147 15 71; *1 texel 104 2 72 +z = 4 -2; key 2 origin = 0 0 0;"
         "classes = worldspawn info_player_start func_wall"},
        {"as detail", IMPORT "func_detail", "count models = 1; count clusters = 1; face 140 2 72 +z = brick"},
        {"turned", IMPORT "func_wall;_external_map_angle=90",
         "*1 bounds = 85 1 65 99 47 71; *1 texel 98 4 72 +z = 4 -2"},
        {"pitched", IMPORT "func_wall;_external_map_angles=90 0 0", "*1 bounds = 101 1 17 107 15 63"},
        {"scaled", IMPORT "func_wall;_external_map_scale=2", "*1 bounds = 101 1 65 195 31 79"},
        {"mirrored", IMPORT "func_wall;_external_map_scale=-1 1 2", "*1 bounds = 53 1 65 99 15 79"},
        {"flattened", IMPORT "func_wall;_external_map_scale=1 0 1",
         "result = fails; says bad-external-map = scale"},
        {"without a class", IMPORT, "result = fails; says bad-external-map = _external_map_classname"},
    };
    const char *piece = sketch_text(t, "bare | box 0 0 0 32 16 8 stone | @info_player_start origin=0 0 9 | "
                                       "@func_door | box 32 0 0 48 16 8 brick");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_case(t, "misc_external_map %s", cases[i].name);
        const char *path = test_write(t, test_folder(t), "piece.map", bytes_of_text(piece));
        Compiled compiled = compile_text(
            t, GAME_QUAKE, sketch_text(t, JOIN(t, cases[i].sketch, ";_external_map=", path)), NULL, NULL);
        expect_claims(t, &compiled, cases[i].claims);
    }
}

void test_csg_quake(Test *t) {
    RUN_SKETCHES(t, GAME_QUAKE, textures);
    RUN_SKETCHES(t, GAME_QUAKE, overlaps);
    RUN_SKETCHES(t, GAME_QUAKE, classes);
    RUN_SKETCHES(t, GAME_QUAKE, models);
    test_wide_formats(t);
    test_brush_list(t);
    test_surface_keys(t);
    test_imports(t);
}
