/* GoldSrc's tool textures, compiler entities and keys. */
#include "cli/tool.h"
#include "support/sketch.h"

#define INSIDE "contents 0 0 128 = "
#define TOP "; face 3 5 160 +z = "
#define UNDER_TOP "; face 3 5 160 -z = "
#define GROWN "; reach 0 0 128 +x = 32 48 64 48"
#define ORIGIN_BRUSH "box 8 8 120 25 24 136 ORIGIN"

static const SketchCase textures[] = {
    {"an ordinary texture", "block stone", INSIDE "solid" GROWN TOP "stone" UNDER_TOP "none"},
    {"water without a mark is solid", "block water1", INSIDE "solid" TOP "water1"},
    {"a star is solid and unlit", "block *lava", INSIDE "solid" TOP "*lava unlit"},
    {"a fence", "block {grate", INSIDE "solid" TOP "{grate"},
    {"NULL", "block NULL", INSIDE "solid" GROWN TOP "none; count textures = 1"},
    {"AAATRIGGER", "block aaatrigger", INSIDE "solid" GROWN TOP "none"},
    {"-nonullifytrigger", "block aaatrigger", INSIDE "solid" TOP "aaatrigger unlit", "-nonullifytrigger"},
    {"NOCLIP on one side", "block NOCLIP stone", INSIDE "solid empty" TOP "stone; face -32 3 125 -x = none"},
    {"NULLNOCLIP", "block NULLNOCLIP", INSIDE "solid empty" TOP "none"},
    {"BEVEL", "block stone BEVEL stone",
     "reach 0 0 128 +x = 32 32 32 32; reach 0 0 128 -x = 32 48 64 48; face 32 3 125 +x = none"},
    {"BEVELHINT", "block stone BEVELHINT stone", "reach 0 0 128 +x = 32 32 32 32; face 32 3 125 +x = none"},
    {"BEVELBRUSH", "block BEVELBRUSH stone",
     "reach 0 0 128 +x = 32 32 32 32; reach 0 0 128 +z = 32 32 32 32"},
    {"SOLIDHINT", "block SOLIDHINT", INSIDE "solid" GROWN TOP "none"},
    {"CLIP, by its prefix", "block clipper",
     INSIDE "empty solid; reach 0 0 128 +x = 256 48 64 48" TOP "none"},
    {"CLIPHULL1", "block CLIPHULL1", INSIDE "empty solid empty"},
    {"CLIPHULL2", "block CLIPHULL2", INSIDE "empty empty solid empty"},
    {"CLIPHULL3", "block CLIPHULL3", INSIDE "empty empty empty solid"},
    {"CLIPHULLs add up", "block CLIPHULL1 CLIPHULL3", INSIDE "empty solid empty solid"},
    {"CLIPBEVEL", "block CLIP CLIPBEVEL CLIP",
     "reach 0 0 128 +x = 256 32 32 32; reach 0 0 128 -x = 256 48 64 48"},
    {"CLIPBEVELBRUSH", "block CLIPBEVELBRUSH CLIP", "reach 0 0 128 +x = 256 32 32 32"},
    {"SKIP", "block SKIP", INSIDE "empty" TOP "none; count leaves = 1"},
    {"HINT divides the room", "box -256 -256 0 0 256 256 SKIP HINT SKIP",
     INSIDE "empty; count clusters = 2; count portals = 1; face 0 3 125 +x = none"},
    {"SPLITFACE cuts faces, not leaves",
     "bare | box -64 -64 -16 64 64 0 stone | box -80 -80 -8 0 80 8 SPLITFACE | @func_wall | box -64 -64 -16 "
     "64 64 0 stone",
     "result = unfilled; count faces = 12; *1 count faces = 6; count leaves = 6", NULL, "-nofill"},
    {"sky", "block sky", INSIDE "sky solid" GROWN TOP "sky unlit"},
    {"env_sky", "block env_sky", INSIDE "sky solid" TOP "none"},
    {"-noskyclip", "block sky", INSIDE "sky" GROWN, "-noskyclip"},
    {"-skyclip", "block sky", INSIDE "sky solid", "-noskyclip -skyclip"},
    {"water", "block !pond",
     INSIDE "water" GROWN TOP "!pond" UNDER_TOP "!pond; count clusters = 7; count portals = 12"},
    {"lava", "block !lava1", INSIDE "lava"},
    {"slime, from the second letter", "block x!slime", INSIDE "slime"},
    {"a current east", "block !cur_0", INSIDE "east"},
    {"a current north", "block !cur_90", INSIDE "north"},
    {"a current west", "block !cur_180", INSIDE "west"},
    {"a current south", "block !cur_270", INSIDE "south"},
    {"a current up", "block !cur_up", INSIDE "up"},
    {"a current down", "block !cur_dwn", INSIDE "down"},
    {"@", "block @mist", INSIDE "translucent" TOP "@mist" UNDER_TOP "@mist"},
    {"translucent", "block translucent", INSIDE "translucent"},
    {"CONTENTSOLID", "block CONTENTSOLID !pond", INSIDE "solid" TOP "!pond" UNDER_TOP "none"},
    {"CONTENTWATER", "block CONTENTWATER stone",
     INSIDE "water" TOP "stone" UNDER_TOP "stone; face -32 3 125 -x = none"},
    {"CONTENTSKY", "block CONTENTSKY stone", INSIDE "sky solid" TOP "stone"},
    {"CONTENTEMPTY", "block CONTENTEMPTY stone", INSIDE "empty" TOP "stone" UNDER_TOP "none"},
    {"_HIDDEN", "block lamp_hidden", INSIDE "solid" TOP "lamp_hidden unlisted"},
    {"ORIGIN", "@func_door_rotating | block stone |" ORIGIN_BRUSH,
     "key 2 origin = 16 16 128; *1 bounds = -48 -48 -32 16 16 32; *1 texel 0 0 32 +z = 16 -16; *1 count "
     "faces = 6"},
    {"ORIGIN in the world", ORIGIN_BRUSH,
     "contents 16 16 128 = empty; says misplaced-brush = part of the world"},
    {"ORIGIN and an origin key", "@func_wall origin=1 2 3 | block stone |" ORIGIN_BRUSH,
     "key 2 origin = 1 2 3; says misplaced-brush = has an origin already"},
    {"ORIGIN alone", "@func_wall |" ORIGIN_BRUSH,
     "count models = 1; says empty-entity = only an origin brush"},
    {"BOUNDINGBOX", "@func_wall | block stone | box -64 -64 64 64 64 192 BOUNDINGBOX |" ORIGIN_BRUSH,
     "key 2 zhlt_minsmaxs = -64 -64 64 64 64 192; *1 bounds = -80 -80 -64 48 48 64; *1 contents 40 0 0 = "
     "empty empty solid empty"},
    {"BOUNDINGBOX in the world", "block BOUNDINGBOX", INSIDE "empty; says misplaced-brush = BOUNDINGBOX"},
};

static const SketchCase mixtures[] = {
    {"CLIP and a wall", "block CLIP stone", INSIDE "empty solid" TOP "stone"},
    {"SKIP and a wall", "block SKIP stone", INSIDE "empty" TOP "stone"},
    {"SKIP and water", "block SKIP !pond", INSIDE "empty" TOP "!pond"},
    {"a wall with a sky side", "block stone sky", INSIDE "solid" TOP "sky unlit"},
    {"sky and NULL", "block NULL sky", INSIDE "sky solid"},
    {"water and NULL", "block NULL !pond", INSIDE "water"},
    {"water and sky", "block sky !pond", INSIDE "water"},
    {"water and a wall", "block !pond stone", INSIDE "solid; says mixed-contents = both stone and !pond"},
    {"HINT and a wall", "block HINT stone", INSIDE "solid; says mixed-contents = both stone and HINT"},
    {"CONTENTWATER and SKIP", "block CONTENTWATER SKIP", INSIDE "water; says mixed-contents = SKIP"},
    {"water outranks lava", "block !lava | box 0 -16 112 64 16 144 !pond",
     "contents 16 0 128 = water; face 0 3 125 -x = !pond; face 32 3 125 +x = none"},
    {"slime outranks lava", "block !slime | block !lava", INSIDE "slime" TOP "!slime"},
    {"water outranks sky", "block sky | box -16 -16 112 16 16 200 !pond | @light origin=0 0 190",
     INSIDE "water solid"},
    {"a current outranks @", "block !cur_up | block @mist", INSIDE "up"},
    {"a wall keeps its faces in water", "block stone | box -64 -64 64 64 64 128 !pond",
     "face 32 3 110 +x = stone; face 3 5 128 +z = none; face 40 5 128 +z = !pond"},
    {"of two in one plane, the later shows", "block stone | block brick",
     "face 3 5 160 +z = brick; count textures = 2"},
    {"a group is later than the world", "block stone | @func_group | block brick", "face 3 5 160 +z = brick"},
    {"models do not cut each other", "block stone | @func_wall | block brick",
     "face 3 5 160 +z = stone; *1 face 3 5 160 +z = brick"},
    {"a model's water looks outwards only", "@func_water | block !pond",
     "*1 contents 0 0 128 = water; *1 face 3 5 160 +z = !pond; *1 face 3 5 160 -z = none"},
    {"a model of CLIP alone", "@func_wall | block CLIP",
     "*1 contents 0 0 128 = empty solid; *1 count faces = 0; *1 bounds = -32 -32 96 32 32 160"},
};

#define CRATE "box -32 -32 0 32 32 64 stone"
#define UNDER_CRATE "face 3 5 0 +z = "

static const SketchCase brush_keys[] = {
    {"func_group melts", "@func_group | block stone", INSIDE "solid; classes = worldspawn info_player_start"},
    {"func_detail without keys is structural", "@func_detail |" CRATE,
     "count clusters = 5;" UNDER_CRATE "none"},
    {"zhlt_detaillevel", "@func_detail zhlt_detaillevel=1 |" CRATE,
     "count clusters = 1; count portals = 0; contents 0 0 32 = solid;" UNDER_CRATE
     "wall; face 3 5 0 -z = none"},
    {"detail drops a face that it hides whole",
     "block stone | @func_detail zhlt_detaillevel=1 | box -40 -40 160 40 40 168 brick",
     "face 3 5 160 +z = none"},
    {"zhlt_chopdown", "@func_detail zhlt_detaillevel=1;zhlt_chopdown=1 |" CRATE,
     UNDER_CRATE "none; count clusters = 1"},
    {"zhlt_chopup", "@worldspawn zhlt_chopup=1 | @func_detail zhlt_detaillevel=1 |" CRATE,
     UNDER_CRATE "none"},
    {"a higher level does not cut a lower",
     "@func_detail zhlt_detaillevel=1 | block stone | @func_detail zhlt_detaillevel=2 | box -8 -8 160 8 8 "
     "176 brick",
     "face 3 5 160 +z = stone"},
    {"the lower level shows in a shared plane",
     "@func_detail zhlt_detaillevel=1 | block stone | @func_detail zhlt_detaillevel=2 | block brick",
     "face 3 5 160 +z = stone"},
    {"zhlt_coplanarpriority", "block stone | @func_group zhlt_coplanarpriority=-1 | block brick",
     "face 3 5 160 +z = stone"},
    {"a negative level", "@func_detail zhlt_detaillevel=-1 |" CRATE,
     "count clusters = 5; says bad-key-value = negative"},
    {"water in detail", "@func_detail zhlt_detaillevel=1 | block !pond",
     INSIDE "water; says misplaced-brush = structural"},
    {"zhlt_noclip", "@func_detail zhlt_detaillevel=1;zhlt_noclip=1 | block stone",
     INSIDE "solid empty" TOP "stone"},
    {"zhlt_noclip spares CLIP", "@func_wall zhlt_noclip=1 | block CLIP", "*1 " INSIDE "empty solid"},
    {"zhlt_invisible", "@func_wall zhlt_invisible=yes | block stone",
     "*1 " INSIDE "solid; *1 count faces = 0"},
    {"zhlt_invisible spares sky and contents", "@func_group zhlt_invisible=1 | block !pond sky",
     INSIDE "water" TOP "sky unlit; face -32 3 125 -x = none"},
    {"zhlt_invisible 0", "@func_wall zhlt_invisible=0 | block stone", "*1 count faces = 6"},
    {"zhlt_usemodel moves behind the owner",
     "@func_illusionary zhlt_usemodel=crate |" ORIGIN_BRUSH
     "| block brick | @func_wall targetname=crate |" CRATE,
     "classes = worldspawn info_player_start func_wall func_illusionary; key 3 model = *1; key 3 origin = 16 "
     "16 128;"
     "count models = 2"},
    {"zhlt_usemodel on a point entity",
     "@func_wall targetname=crate |" CRATE "| @cycler zhlt_usemodel=crate;origin=0 0 99",
     "key cycler model = *1"},
    {"zhlt_usemodel null", "@func_wall zhlt_usemodel=null | block stone |" ORIGIN_BRUSH,
     "key 2 model = none; count models = 1"},
    {"zhlt_usemodel without an origin",
     "@func_wall targetname=a |" CRATE "| @func_wall zhlt_usemodel=a | block stone",
     "key 3 model = *1; says no-origin = borrows"},
    {"zhlt_usemodel of nothing", "@cycler zhlt_usemodel=nobody",
     "result = fails; says no-such-entity = nobody"},
    {"zhlt_usemodel in a chain",
     "@func_wall targetname=a |" CRATE "| @cycler targetname=b;zhlt_usemodel=a | @cycler zhlt_usemodel=b",
     "result = fails; says no-such-entity = \"b\""},
    {"zhlt_minsmaxs", "@func_wall zhlt_minsmaxs=0 0 100 8 9 110;origin=0 0 100 | block stone",
     "*1 bounds = 0 0 0 8 9 10"},
    {"zhlt_transform scales about the origin", "@func_wall zhlt_transform=0.5;origin=0 0 128 | block stone",
     "*1 bounds = -16 -16 -16 16 16 16; *1 texel 4 4 16 +z = 8 -8; key 2 zhlt_transform = none"},
    {"zhlt_transform moves", "@func_wall zhlt_transform=8 0 0 | block stone",
     "*1 bounds = -24 -32 96 40 32 160; *1 texel 12 4 160 +z = 4 -4"},
    {"zhlt_transform does both", "@func_group zhlt_transform=0.5 100 0 0 | block stone",
     "reach 100 0 64 +x = 16 32 48 32"},
    {"zhlt_transform of two numbers", "@func_wall zhlt_transform=1 2 | block stone",
     "says bad-key-value = zhlt_transform"},
    {"light_origin", "@func_wall light_origin=lamp;origin=0 0 1 | box 0 0 0 33 64 64 stone | block CLIP",
     "key 2 model_center = 16 32 31"},
    {"models are numbered in file order",
     "@func_wall |" CRATE "| @func_group | block stone | @func_door | block stone",
     "key func_wall model = *1; key func_door model = *2"},
};

#define AT ";origin=0 0 99"

static const SketchCase entities[] = {
    {"worldspawn", "@worldspawn message=hello;empty=;_tb_def=x",
     "key 0 compiler = maptools " MAPTOOLS_VERSION "; key 0 message = hello; key 0 _tb_def = none"},
    {"light_surface", "@light_surface convertto=light_spot;_tex=lamp" AT,
     "key 2 classname = light_spot; key 2 _tex = lamp"},
    {"light_surface must stay a light", "@light_surface convertto=info_null" AT,
     "result = fails; says bad-key-value = convertto"},
    {"light_shadow", "@light_shadow targetname=a" AT,
     "key 2 classname = light; key 2 convertfrom = light_shadow; key 2 style = 32"},
    {"light_bounce", "@light_bounce convertto=info_null" AT,
     "key 2 classname = info_null; key 2 convertfrom = light_bounce"},
    {"a sun's pitch", "@light_environment angles=0 30 0;pitch=-60" AT,
     "key 2 angles = -60 30 0; key 2 pitch = none"},
    {"a sun's target", "@light_environment target=a" AT "| @info_target targetname=a;origin=0 50 49",
     "key 2 angles = -45 90 0"},
    {"info_sunlight", "@info_sunlight pitch=-10" AT "| @light_environment pitch=-80" AT,
     "key 3 classname = light_environment; key 3 _fake = 1; key 3 angles = -10 0 0; key 2 _fake = none"},
    {"named lights",
     "@light targetname=a;style=5 | @light_spot targetname=b | @light targetname=a | @light style=5",
     "key 2 style = 32; key 3 style = 33; key 4 style = 32; key 5 style = 5; key 2 targetname = none; key 4 "
     "targetname = a"},
    {"-nolightopt", "@light targetname=a | @light targetname=a", "key 2 targetname = a", "-nolightopt"},
    {"zhlt_usestyle",
     "@light targetname=a | @light targetname=b;zhlt_usestyle=a | @light targetname=c;zhlt_usestyle=null",
     "key 3 style = 32; key 4 style = none"},
    {"styles of other classes",
     "@light targetname=a | @func_x style=-1 | @func_x style=-2 | @func_x style=-3;targetname=a | @func_x "
     "style=-3 |"
     "@func_x style=7;targetname=a",
     "key 3 style = 33; key 4 style = -34; key 5 style = 32; key 6 style = 0; key 7 style = 7"},
    {"a bare info_compile_parameters changes nothing", "block stone | @info_compile_parameters",
     INSIDE "solid; classes = worldspawn info_player_start info_compile_parameters"},
    {"hlcsg 0", "@info_compile_parameters hlcsg=0", "result = fails; says stage-turned-off = hlcsg"},
    {"hlbsp 0", "@info_compile_parameters hlbsp=0", "result = fails; says stage-turned-off = hlbsp"},
    {"hlbsp 2", "@info_compile_parameters hlbsp=2 | @light origin=999 0 0",
     "result = leaks; says leak = light; count models = no such model"},
    {"nocliphull", "block stone | @info_compile_parameters nocliphull=1", INSIDE "solid empty"},
    {"noopt", "box 400 0 0 408 8 8 unseen | @info_compile_parameters noopt=1", "count texinfos = 6"},
    {"noskyclip", "block sky | @info_compile_parameters noskyclip=1", INSIDE "sky"},
    {"the flag outranks noclipeconomy",
     "@func_illusionary | block stone | @info_compile_parameters noclipeconomy=1", "*1 " INSIDE "solid empty",
     "-clipeconomy"},
    {"a class of Quake's", "@func_detail_wall _mirrorinside=0 | block stone",
     "says key-without-effect = func_detail_wall has no effect"},
    {"a key of Quake's that is zero", "@func_wall _mirrorinside=0 | block stone", ""},
    {"keys for the console", "@info_compile_parameters priority=1", "says key-without-effect = priority"},
};

static const SketchCase flags[] = {
    {"mapcsg -noclip", "block stone", INSIDE "solid empty; count clipnodes = 0", "-noclip"},
    {"mapbsp -noclip", "block stone", INSIDE "solid empty; count clipnodes = 0", NULL, "-noclip"},
    {"-nohull2", "block stone", INSIDE "solid solid empty solid", NULL, "-nohull2"},
    {"-scale", "block stone | @light origin=1 1 89",
     "reach 0 0 192 +x = 48 64 80 64; texel 3 6 240 +z = 2 -4; key light origin = 2 2 134", "-scale 1.5"},
    {"-tiny", "box 0 0 100 4 4 200 stone",
     "face 1 2 200 +z = none; face 4 1 150 +x = stone; contents 2 2 150 = solid", "-tiny 20"},
    {"-worldextent", "", "result = fails; says outside-world = beyond 200", "-worldextent 400"},
    {"a stray brush far beyond the world", "box 40000 0 0 40008 8 8 stone",
     "says outside-world = so it is left out; contents 0 0 128 = empty"},
    {"a brush beyond the world", "box 32000 0 0 33000 8 8 stone",
     "result = fails; says outside-world = brush 6"},
    {"-brushunion", "block stone | box 0 -32 96 64 32 160 stone", "says overlapping-brushes = share 50%",
     "-brushunion 40"},
    {"-brushunion above the overlap", "block stone | box 0 -32 96 64 32 160 stone", "", "-brushunion 60"},
    {"a Quake flag", "", "says flag-without-effect = not for GoldSrc", "-nodetail"},
    {"a Quake format", "", "result = fails; says bad-flag-value = format", "-bsp2"},
};

static void test_clip_economy(Test *t) {
    static const struct {
        const char *entity;
        bool passable;
    } cases[] = {
        {"func_illusionary", true},
        {"func_illusionary skin=-16", false},
        {"env_bubbles", true},
        {"func_water skin=-3", true},
        {"func_door", false},
        {"func_door spawnflags=8", true},
        {"func_train spawnflags=9", true},
        {"func_conveyor spawnflags=2", true},
        {"func_rot_button spawnflags=1", true},
        {"func_rotating spawnflags=64", true},
        {"func_rotating spawnflags=8", false},
        {"trigger_once", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SketchCase row = {
            JOIN(t, "-clipeconomy on ", cases[i].entity), JOIN(t, "@", cases[i].entity, "| block stone"),
            cases[i].passable ? "*1 " INSIDE "solid empty" : "*1 " INSIDE "solid", "-clipeconomy"};
        sketches_run(t, GAME_GOLDSRC, &row, 1);
    }
}

static void test_style_limit(Test *t) {
    const char *lights = "";
    for (int i = 0; i < 32; i++) lights = text_format(t->arena, "%s | @light targetname=lamp%d", lights, i);
    const SketchCase cases[] = {
        {"32 switched styles", lights, "key 33 style = 63"},
        {"33 switched styles", JOIN(t, lights, "| @light targetname=more"),
         "result = fails; says too-many-styles = entity 34"},
    };
    RUN_SKETCHES(t, GAME_GOLDSRC, cases);
}

/* The first plane of either box that hull 1 tests on the way to their common middle: 0 or 1. */
static int first_box_tested(const Bsp *bsp) {
    const Vec3 middle = vec3(0, 0, 128), reaches[] = {vec3(116, 26, 47), vec3(36, 96, 57)};
    for (int node = bsp->models.items[0].heads[1]; node >= 0;) {
        Plane plane = bsp_plane(bsp, bsp->clipnodes.items[node].plane);
        double distance = plane_distance(plane, middle);
        for (int box = 0; box < 2; box++)
            if (fabs(distance) == vec3_dot(plane.normal, reaches[box])) return box;
        node = bsp->clipnodes.items[node].children[distance < 0];
    }
    return -1;
}

static void test_clip_levels(Test *t) {
    for (int lower = 0; lower < 2; lower++) {
        test_case(t, "zhlt_clipnodedetaillevel puts box %d first", lower);
        const char *sketch =
            text_format(t->arena,
                        "@func_group zhlt_clipnodedetaillevel=%d | box -100 -10 117 100 10 139 stone |"
                        "@func_group zhlt_clipnodedetaillevel=%d | box -20 -80 107 20 80 149 stone",
                        1 + lower, 2 - lower);
        Compiled compiled = compile_text(t, GAME_GOLDSRC, sketch_text(t, sketch), NULL, NULL);
        if (EXPECT(t, compiled.has_bsp)) EXPECT_EQ(t, first_box_tested(&compiled.bsp), lower);
    }
}

static void test_solid_hints(Test *t) {
    static const char *const names[] = {"NULL", "SOLIDHINT", "BEVELHINT"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        test_case(t, "a buried %s side %s its plane to the tree", names[i], i ? "offers" : "does not offer");
        const char *sketch = JOIN(t, "block stone ", names[i], " stone | box 32 -32 96 96 32 160 stone");
        Compiled compiled = compile_text(t, GAME_GOLDSRC, sketch_text(t, sketch), NULL, NULL);
        int offered = 0;
        for (int j = 0; compiled.has_bsp && j < compiled.csg.shapes[0]->polygons.count; j++)
            offered += (compiled.csg.shapes[0]->polygons.items[j].flags & POLYGON_SUGGESTION) != 0;
        EXPECT_EQ(t, offered, i > 0);
    }
}

static void test_key_order(Test *t) {
    test_case(t, "keys are written last to first, as multi_manager's timing depends on it");
    Compiled compiled =
        compile_text(t, GAME_GOLDSRC, sketch_text(t, "@multi_manager a=1;b=;c=3"), NULL, NULL);
    EXPECT_CONTAINS(t, entities_text(t->arena, &compiled.bsp.entities),
                    "{\n\"c\" \"3\"\n\"a\" \"1\"\n\"classname\" \"multi_manager\"\n}\n");
}

void test_csg_goldsrc(Test *t) {
    RUN_SKETCHES(t, GAME_GOLDSRC, textures);
    RUN_SKETCHES(t, GAME_GOLDSRC, mixtures);
    RUN_SKETCHES(t, GAME_GOLDSRC, brush_keys);
    RUN_SKETCHES(t, GAME_GOLDSRC, entities);
    RUN_SKETCHES(t, GAME_GOLDSRC, flags);
    test_clip_economy(t);
    test_style_limit(t);
    test_clip_levels(t);
    test_solid_hints(t);
    test_key_order(t);
}
