/* GoldSrc's lights, keys and flags, against values worked out from the formulas of docs/lighting.md. */
#include "support/goldsrc_room.h"

/* clang-format off */
#define FLOOR_AT(x, y) {.point = {{x, y, 0}}}
#define CEILING {.point = {{0, 0, 256}}, .normal = {{0, 0, -1}}}
#define STYLED(number) {.style = (number)}
#define SLAB_TOP {.point = {{0, 0, 48}}, .model = 1}
#define SLAB_BOTTOM {.point = {{0, 0, 40}}, .normal = {{0, 0, -1}}, .model = 1}
#define GREY(value) {(float)(value), (float)(value), (float)(value)}
/* clang-format on */

/* From the light, the floor's middle is 128 away. At 96 0 it is 160, with a cosine of 0.8. */
#define MIDDLE FLOOR_AT(0, 0)
#define ASIDE FLOOR_AT(96, 0)
#define POWER (200 * 200 * 200 / 10.0)
#define BELOW (POWER / (128 * 128))
#define SLANTED (POWER * 0.8 / (160 * 160))
#define ON_SLAB (POWER / (80 * 80))

#define WHITE_ALBEDO 0.7
#define GREY_ALBEDO 0.2081
#define CEILING_SHARE 0.5551 /* the form factor of the ceiling from the floor's middle */
#define GLOWING (100 * WHITE_ALBEDO * CEILING_SHARE)

#define OUTDOORS .walls = "sky", .ceiling = "sky"
#define SUN "light_environment:_light=40;pitch=-90"
#define BARE_SUN SUN ";_diffuse_light=0"
#define SURFACE "light_surface:_tex=WHITE;_light=100"
#define WHITE_ROOM .floor = "white", .walls = "white", .ceiling = "white"
#define OPAQUE "targetname=slab;zhlt_lightflags=2"

typedef struct {
    const char *name;
    GoldsrcRoom room;
    Probe probe;
    Rgb expected; /* before the tone curve */
    double slack; /* in bytes */
} Case;

static const Case point_lights[] = {
    {"a light is cubic in its brightness", {""}, MIDDLE, GREY(BELOW)},
    {"and obeys the cosine", {""}, ASIDE, GREY(SLANTED)},
    {"three numbers", {"_light=200 100 50"}, MIDDLE, {BELOW, BELOW / 2, BELOW / 4}},
    {"four numbers", {"_light=255 51 0 200"}, MIDDLE, {BELOW, BELOW / 5, 0}},
    {"two numbers", {"_light=200 200"}, MIDDLE, GREY(0)},
    {"any class that starts with light", {.entities = "light_torch:_light=200"}, MIDDLE, GREY(BELOW)},
    {"_fade", {"_fade=2"}, MIDDLE, GREY(BELOW / 2)},
    {"-fade", {"", .flags = "-fade 4"}, MIDDLE, GREY(BELOW / 4)},
    {"_fade replaces -fade", {"_fade=2", .flags = "-fade 4"}, MIDDLE, GREY(BELOW / 2)},
    {"a negative light", {"", "light:_light=-100"}, MIDDLE, GREY(BELOW * 7 / 8)},
    {"a light in a wall", {"origin=0 0 264"}, MIDDLE, GREY(0)},
    {"a spot", {.entities = "light_spot:_light=200;pitch=-90"}, MIDDLE, GREY(BELOW)},
    {"is 10 degrees wide", {.entities = "light_spot:_light=200;pitch=-90"}, FLOOR_AT(32, 0), GREY(0)},
    {"_cone", {.entities = "light_spot:_light=200;angles=-90 0 0;_cone=40"}, ASIDE, GREY(SLANTED * 0.8)},
    {"_cone2",
     {.entities = "light_spot:_light=200;pitch=-90;_cone=30;_cone2=60"},
     ASIDE,
     GREY(SLANTED * 0.8 * 0.3 / 0.36603)},
    {"angle and pitch",
     {.entities = "light_spot:_light=200;angle=90;pitch=-53.13"},
     FLOOR_AT(0, 96),
     GREY(SLANTED)},
    {"angle -2 is not down", {.entities = "light_spot:_light=200;angle=-2;_cone=80"}, MIDDLE, GREY(0)},
    {"a target makes a spot", {"target=a", "info_target:targetname=a;origin=96 0 0.5"}, ASIDE, GREY(SLANTED)},
    {"that lights nothing else", {"target=a", "info_target:targetname=a;origin=96 0 0.5"}, MIDDLE, GREY(0)},
    {"a style", {"style=5"}, STYLED(5), GREY(BELOW)},
    {"a negative style", {"style=-5"}, STYLED(5), GREY(BELOW)},
    {"leaves style 0 dark", {"style=5"}, MIDDLE, GREY(0)},
    {"each name takes a style",
     {"targetname=a;_light=1", "light:targetname=b;_light=200"},
     STYLED(33),
     GREY(BELOW)},
    {"-coring", {"style=5", .flags = "-coring 500"}, STYLED(5), GREY(0)},
    {"zhlt_stylecoring", {"style=5;zhlt_stylecoring=1", .flags = "-coring 500"}, STYLED(5), GREY(BELOW)},
    {"-dscale", {"", .flags = "-dscale 2"}, MIDDLE, GREY(2 * BELOW)},
    {"does not scale a _fast light", {"_fast=1", .flags = "-dscale 2 -chop 8"}, MIDDLE, GREY(BELOW), 0.5},
    {"nor anything under -fast", {"", .flags = "-fast -dscale 2 -chop 8"}, MIDDLE, GREY(BELOW), 0.5},
    {"-ambient", {.flags = "-ambient 0.1 0.2 0.3"}, MIDDLE, {12.8f, 25.6f, 38.4f}},
    {"-scale", {"", .flags = "-scale 1"}, MIDDLE, GREY(BELOW / 2)},
    {"-colourscale", {"", .flags = "-colourscale 1 2 4"}, MIDDLE, {BELOW / 2, BELOW, BELOW * 2}},
    {"_minlight", {.world = "_minlight=0.2"}, MIDDLE, GREY(51 / 2.0)},
    {"is a floor", {"", .world = "_minlight=0.2"}, MIDDLE, GREY(BELOW)},
    {"_minlight on an entity", {.slab = "_minlight=0.4"}, SLAB_TOP, GREY(102 / 2.0)},
    {"a % texture", {.world = "_minlight=0.9", .floor = "%64"}, MIDDLE, GREY(64 / 2.0)},
    {"info_minlights", {.entities = "info_minlights:%64=0.5", .floor = "%64"}, MIDDLE, GREY(127 / 2.0)},
    {"info_angularfade", {"", "info_angularfade:floor=3 0.5"}, ASIDE, GREY(SLANTED * 0.64)},
    {"info_translucent keeps some light out",
     {"", "info_translucent:slab=0.25", .slab = ""},
     SLAB_TOP,
     GREY(ON_SLAB * 0.75)},
    {"and lets it in from behind",
     {"", "info_translucent:slab=0.5 0.25 0", "-depth 8", .slab = ""},
     SLAB_BOTTOM,
     {ON_SLAB / 2, ON_SLAB / 4, 0}},
    {"info_compile_parameters", {"", "info_compile_parameters:hlrad=1;dscale=2"}, MIDDLE, GREY(2 * BELOW)},
    {"a flag outranks it",
     {"", "info_compile_parameters:hlrad=1;dscale=0.5", "-dscale 2"},
     MIDDLE,
     GREY(2 * BELOW)},
};

static const Case suns[] = {
    {"a sun", {.entities = BARE_SUN, OUTDOORS}, MIDDLE, GREY(40)},
    {"needs sky", {.entities = SUN}, MIDDLE, GREY(0)},
    {"a low sun",
     {.entities = "light_environment:_light=40;pitch=-30;_diffuse_light=0", OUTDOORS},
     MIDDLE,
     GREY(20)},
    {"the sky is an eighth of it", {.entities = SUN, OUTDOORS}, MIDDLE, GREY(45)},
    {"-sky", {.entities = SUN, "-sky 2", OUTDOORS}, MIDDLE, GREY(50)},
    {"-softsky 0", {.entities = SUN, "-softsky 0 -dscale 2", OUTDOORS}, MIDDLE, GREY(90), 0.2},
    {"_diffuse_light", {.entities = SUN ";_diffuse_light=80 160 0", OUTDOORS}, MIDDLE, {50, 60, 40}},
    /* Under the cosine law the mean height of a direction is 2/3. */
    {"_diffuse_light2", {.entities = BARE_SUN ";_diffuse_light2=480", OUTDOORS}, MIDDLE, GREY(50), 0.6},
    {"walls hide some sky",
     {.entities = "light_environment:_light=0;_diffuse_light=400", .ceiling = "sky"},
     MIDDLE,
     GREY(50 * CEILING_SHARE),
     2},
    {"two suns add up", {.entities = SUN "|" SUN, OUTDOORS}, MIDDLE, GREY(90)},
    {"but not under -noskyfix", {.entities = SUN "|" SUN, "-noskyfix", OUTDOORS}, MIDDLE, GREY(45)},
    {"a sun with a style", {.entities = SUN ";style=3", OUTDOORS}, STYLED(3), GREY(45)},
    {"a spot with _sky", {.entities = "light_spot:_light=40;pitch=-90;_sky=1", OUTDOORS}, MIDDLE, GREY(45)},
    {"info_sunlight is for models",
     {.entities = SUN "|info_sunlight:_light=99;pitch=-90", OUTDOORS},
     MIDDLE,
     GREY(45)},
    {"_spread", {.entities = BARE_SUN ";_spread=90", OUTDOORS}, MIDDLE, GREY(40 * 2 / 3.0)},
    {"-nospread", {.entities = BARE_SUN ";_spread=90", "-nospread", OUTDOORS}, MIDDLE, GREY(40)},
};

static const Case texture_lights[] = {
    {"info_texlights",
     {.entities = "info_texlights:WHITE=100", .ceiling = "white"},
     MIDDLE,
     GREY(GLOWING),
     0.5},
    {"its glow", {.entities = "info_texlights:red=100 50 25", .ceiling = "red"}, CEILING, {100, 50, 25}},
    {"the texture tints the rest",
     {.entities = "info_texlights:red=100", .ceiling = "red"},
     MIDDLE,
     {GLOWING},
     0.5},
    {"the earlier table wins",
     {.entities = "info_texlights:white=100|info_texlights:white=50", .ceiling = "white"},
     CEILING,
     GREY(100)},
    {"clear texels count as black",
     {.entities = "info_texlights:{grate=100", .ceiling = "{grate"},
     MIDDLE,
     GREY(GLOWING / 2),
     0.5},
    {"-texreflectscale",
     {.entities = SURFACE, "-texreflectscale 1.4", .ceiling = "white"},
     MIDDLE,
     GREY(2 * GLOWING),
     0.5},
    {"-notextures",
     {.entities = SURFACE, "-notextures", .ceiling = "white"},
     MIDDLE,
     GREY(100 * GREY_ALBEDO * CEILING_SHARE),
     0.5},
    {"-texreflectgamma",
     {.entities = "info_texlights:ceiling=100", "-texreflectgamma 1"},
     MIDDLE,
     GREY(GLOWING * 128 / 255),
     0.5},
    {"-dscale scales a strong one",
     {.entities = SURFACE, "-dscale 2", .ceiling = "white"},
     MIDDLE,
     GREY(2 * GLOWING),
     0.5},
    {"-dlight", {.entities = SURFACE, "-dscale 2 -dlight 71", .ceiling = "white"}, MIDDLE, GREY(GLOWING), 2},
    {"_fast 1", {.entities = SURFACE ";_fast=1", "-dscale 2", .ceiling = "white"}, MIDDLE, GREY(GLOWING), 2},
    {"_fast 2",
     {.entities = SURFACE ";_fast=2", "-dscale 2 -dlight 71", .ceiling = "white"},
     MIDDLE,
     GREY(2 * GLOWING),
     0.5},
    {"light_surface wins",
     {.entities = SURFACE "|info_texlights:white=9", .ceiling = "white"},
     CEILING,
     GREY(100)},
    {"_scale", {.entities = SURFACE ";_scale=0.5", .ceiling = "white"}, MIDDLE, GREY(GLOWING / 2), 0.5},
    {"leaves the glow", {.entities = SURFACE ";_scale=0", .ceiling = "white"}, CEILING, GREY(100)},
    {"_texcolor", {.entities = SURFACE ";_texcolor=0 255 0", .ceiling = "white"}, MIDDLE, {0, GLOWING}, 0.5},
    /* A disc that is seen under a half-angle has the form factor of its sine squared. */
    {"_cone and _chop",
     {.entities = SURFACE ";_cone=30;_cone2=30;_chop=8", .ceiling = "white"},
     MIDDLE,
     GREY(100 * WHITE_ALBEDO / 4),
     1},
    {"_frange", {.entities = SURFACE ";_frange=120", .ceiling = "white"}, CEILING, GREY(0)},
    {"_fdist", {.entities = SURFACE ";_fdist=130", .ceiling = "white"}, CEILING, GREY(100)},
    {"beyond _fdist", {.entities = SURFACE ";_fdist=120", .ceiling = "white"}, CEILING, GREY(0)},
    {"_fclass",
     {.entities = SURFACE ";_fclass=func_wall", .ceiling = "white", .slab = "", "white"},
     SLAB_TOP,
     GREY(100)},
    {"_fname", {.entities = SURFACE ";_fname=b", .slab = "targetname=a", "white"}, SLAB_TOP, GREY(0)},
    {"_texlightgap",
     {.entities = SURFACE ";_texlightgap=65", .ceiling = "white"},
     {.point = {{256, 0, 192}}, .normal = {{-1, 0, 0}}},
     GREY(0)},
    {"a light_surface with a style",
     {.entities = SURFACE ";style=7", .ceiling = "white"},
     STYLED(7),
     GREY(GLOWING),
     0.5},
    /* Its faces and their backs each fill 0.5597 of the PVS from the floor. */
    {"an entity's liquid shines both ways",
     {.entities = "info_texlights:!slime=100", "-texchop 8", .slab = "", "!slime"},
     MIDDLE,
     GREY(2 * 100 * GREY_ALBEDO * 0.5597),
     0.5},
    {"an entity's style",
     {.entities = "info_texlights:white=100", .slab = "style=7", "white"},
     {.point = {{0, 0, 48}}, .style = 7, .model = 1},
     GREY(100)},
};

/* Where every face glows, each bounce adds one more power of the albedo. */
static const Case bounces[] = {
    {"no bounce", {.entities = "info_texlights:white=20", WHITE_ROOM}, MIDDLE, GREY(20 * 1.7), 0.5},
    {"one", {.entities = "info_texlights:white=20", "-bounce 1", WHITE_ROOM}, MIDDLE, GREY(20 * 2.19), 1},
    {"eight", {.entities = "info_texlights:white=20", "-bounce 8", WHITE_ROOM}, MIDDLE, GREY(20 * 3.239), 2},
    {"styles bounce apart",
     {.entities = "light_surface:_tex=white;_light=20;style=4", "-bounce 8", WHITE_ROOM},
     STYLED(4),
     GREY(20 * 3.239),
     2},
    {"ambient does not bounce", {.flags = "-ambient 0.1 0.1 0.1 -bounce 8", WHITE_ROOM}, MIDDLE, GREY(12.8)},
    /* The slab's bottom sees 0.9809 of the floor, which the sun lights to 40. */
    {"bounce takes the texture's colour",
     {.entities = BARE_SUN, "-bounce 1", .floor = "red", OUTDOORS, .slab = ""},
     SLAB_BOTTOM,
     {40 * WHITE_ALBEDO * 0.9809},
     1.5},
    {"an entity does not reflect",
     {.entities = BARE_SUN, "-bounce 8", .floor = "null", .walls = "sky", .ceiling = "sky", .slab = ""},
     SLAB_BOTTOM,
     GREY(0)},
};

static const Case shadows[] = {
    {"an entity casts no shadow", {"", .slab = ""}, MIDDLE, GREY(BELOW)},
    {"but is lit", {"", .slab = ""}, SLAB_TOP, GREY(ON_SLAB)},
    {"an opaque one does", {"", .slab = OPAQUE}, MIDDLE, GREY(0)},
    {"only under it", {"", .slab = OPAQUE}, ASIDE, GREY(SLANTED)},
    {"-noopaque", {"", .flags = "-noopaque", .slab = OPAQUE}, MIDDLE, GREY(BELOW)},
    {"a clear texel", {"origin=16 0 128.5", .slab = OPAQUE, "{grate"}, FLOOR_AT(16, 0), GREY(BELOW)},
    {"a solid texel", {"origin=-16 0 128.5", .slab = OPAQUE, "{grate"}, FLOOR_AT(-16, 0), GREY(0)},
    {"zhlt_customshadow counts once", {"", .slab = OPAQUE ";zhlt_customshadow=0.5"}, MIDDLE, GREY(BELOW / 2)},
    {"and has a colour", {"", .slab = OPAQUE ";zhlt_customshadow=1 0.5 0"}, MIDDLE, {BELOW, BELOW / 2, 0}},
    {"light_shadow", {"", "light_shadow:target=slab;targetname=a", .slab = OPAQUE}, STYLED(32), GREY(BELOW)},
    {"takes it from style 0", {"", "light_shadow:target=slab;targetname=a", .slab = OPAQUE}, MIDDLE, GREY(0)},
    {"and stops other styles",
     {"style=2", "light_shadow:target=slab;targetname=a", .slab = OPAQUE},
     STYLED(2),
     GREY(0)},
    {"light_origin",
     {"", "info_target:targetname=a;origin=0 0 -4", .slab = "light_origin=a"},
     SLAB_TOP,
     GREY(BELOW)},
    {"moves the shadow too",
     {"", "info_target:targetname=a;origin=200 0 44", .slab = OPAQUE ";light_origin=a"},
     MIDDLE,
     GREY(BELOW)},
    {"zhlt_striprad", {"", .slab = "zhlt_striprad=1"}, SLAB_TOP, GREY(0)},
    {"zhlt_copylight",
     {"", "info_target:targetname=a;origin=100 -4 32|info_null:zhlt_copylight=a;origin=20 -20 32"},
     FLOOR_AT(16, -16),
     GREY(SLANTED)},
};

static void run_cases(Test *t, const Case *cases, size_t count) {
    for (const Case *row = cases; row < cases + count; row++) {
        test_case(t, "%s", row->name);
        LitMap map = goldsrc_room_light(t, &row->room, NULL);
        expect_light(t, &map, row->probe, row->expected, row->slack);
    }
}

static void test_tone(Test *t) {
    static const struct {
        const char *flags;
        Rgb bytes;
    } cases[] = {
        {"-ambient 0.5 0.25 0 -gamma 1", {128, 64, 0}},
        {"-ambient 0.25 0.25 0.25 -colourgamma 1 0.5 2", {64, 128, 16}},
        {"-ambient 2 1 0.5 -gamma 1", {255, 128, 64}},
        {"-ambient 2 1 0.5 -gamma 1 -limiter 100", {100, 50, 25}},
        {"-ambient 2 1 0.5 -gamma 1 -limiter -1", {255, 255, 128}},
        {"-ambient 2 1 0.5 -gamma 1 -limiter 100 -pre25", {188, 94, 47}},
        {"-ambient 2 1 0.5 -gamma 1 -pre25 -limiter 100", {100, 50, 25}},
        {"-ambient 0.5 0.25 0 -gamma 1 -minlight 70", {128, 70, 70}},
        {"-ambient 0.5 0.25 0 -gamma 1 -drawoverload", {13, 6, 0}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_case(t, "%s", cases[i].flags);
        LitMap map = goldsrc_room_light(t, &(GoldsrcRoom){.flags = cases[i].flags}, NULL);
        Rgb found = room_luxel(t, &map, (Probe)MIDDLE);
        EXPECT_EQ(t, found.r, cases[i].bytes.r);
        EXPECT_EQ(t, found.g, cases[i].bytes.g);
        EXPECT_EQ(t, found.b, cases[i].bytes.b);
    }
}

static void test_jitter(Test *t) {
    for (int coloured = 0; coloured < 2; coloured++) {
        const char *flag = coloured ? "-colourjitter" : "-jitter";
        test_case(t, "%s", flag);
        GoldsrcRoom room = {.flags = JOIN(t, "-ambient 0.5 0.5 0.5 -gamma 1 ", flag, " 20 20 20")};
        LitMap map = goldsrc_room_light(t, &room, NULL);
        double widest = 0, tint = 0;
        for (int x = -240; x <= 240; x += 16) {
            Rgb found = room_luxel(t, &map, (Probe){vec3(x, 16, 0)});
            widest = max_of(widest, fabs(found.r - 128.0));
            tint = max_of(tint, rgb_top(found) - rgb_bottom(found));
        }
        EXPECT_NEAR(t, widest, 9, 1);
        EXPECT_EQ(t, tint > 0, coloured);
    }
}

/* A luxel is the mean of the samples round it, each weighted by how much of its cell the filter covers. */
static void test_blur(Test *t) {
    static const struct {
        const char *flags;
        double step, weights[3];
    } cases[] = {
        {"-blur 1.5", 16, {1, 0.25}},
        {"-blur 4", 16, {1, 1, 0.5}},
        {"-extra -bounce 0", 16 / 3.0, {1, 1}},
        {"-extra -bounce 0 -blur 1.5", 16 / 3.0, {1, 1, 0.75}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_case(t, "%s", cases[i].flags);
        double sum = 0, total = 0;
        for (int y = -2; y <= 2; y++) {
            for (int x = -2; x <= 2; x++) {
                double weight = cases[i].weights[max_int(x, -x)] * cases[i].weights[max_int(y, -y)];
                sum +=
                    weight * 12500 * 16 / pow(vec3_length(vec3(x * cases[i].step, y * cases[i].step, 16)), 3);
                total += weight;
            }
        }
        LitMap map =
            goldsrc_room_light(t, &(GoldsrcRoom){"_light=50;origin=0 0 16.5", .flags = cases[i].flags}, NULL);
        expect_light(t, &map, (Probe)MIDDLE, rgb_grey((float)(sum / total)), 0);
    }
}

/* At the ridge of a roof, smoothing turns the normal straight up. Its sides meet at 28 degrees. */
static void test_smoothing(Test *t) {
    static const struct {
        const char *flags, *table, *other_texture;
        bool smooth;
    } cases[] = {
        {"", "", "roof", true},
        {"-smooth 25", "", "roof", false},
        {"", "|info_smoothvalue:roof=25", "roof", false},
        {"-smooth 25", "|info_smoothvalue:roof=30", "roof", true},
        {"", "", "tiles", false},
        {"-smooth2 30", "", "tiles", true},
        {"-smooth2 -1", "", "tiles", true},
        {"-smooth2 -1", "|info_translucent:tiles=0.001", "tiles", false},
    };
    Vec3 halves[2][6];
    for (int i = 0; i < 12; i++)
        halves[i / 6][i % 6] = vec3(i % 3 ? 0 : i < 6 ? 64 : -64, i % 6 < 3 ? -64 : 64, i % 3 == 1 ? 64 : 48);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_case(t, "smoothing with %s %s %s", cases[i].flags, cases[i].table, cases[i].other_texture);
        GoldsrcRoom room = {
            .entities = JOIN(t, "light_environment:_light=120;pitch=-90;_diffuse_light=0", cases[i].table),
            cases[i].flags,
            OUTDOORS};
        LitMap map = goldsrc_room_light(
            t, &room,
            JOIN(t, text_hull(t, halves[0], 6, "roof"), text_hull(t, halves[1], 6, cases[i].other_texture)));
        Vec3 normal = vec3_unit(vec3(1, 0, 4));
        expect_light(t, &map, (Probe){vec3(0.01, 0, 64), normal},
                     rgb_grey(cases[i].smooth ? 120 : 120 * (float)normal.z), 0);
    }
}

static void test_liquids(Test *t) {
    const char *pool = text_box(t, BOX(-256, -256, 0, 256, 256, 32), "!water");
    test_case(t, "the surface of a pool stops light, and is lit");
    LitMap map = goldsrc_room_light(t, &(GoldsrcRoom){"", .flags = "-bounce 8"}, pool);
    expect_light(t, &map, (Probe)MIDDLE, rgb_grey(0), 0);
    expect_light(t, &map, (Probe){vec3(256, 0, 31), vec3(-1, 0, 0)}, rgb_grey(0), 0);
    map = goldsrc_room_light(t, &(GoldsrcRoom){""}, pool);
    expect_light(t, &map, (Probe){vec3(0, 0, 32)}, rgb_grey(POWER / (96 * 96)), 0);

    test_case(t, "a wall with no faces stops light");
    map = goldsrc_room_light(t, &(GoldsrcRoom){""}, text_box(t, BOX(-40, -40, 40, 40, 40, 48), "null"));
    expect_light(t, &map, (Probe)MIDDLE, rgb_grey(0), 0);
}

/* The slab's top is all that the sun lights and that can reflect. */
static void test_reflecting_entities(Test *t) {
    static const struct {
        const char *slab, *control;
        int style;
        double share;
    } cases[] = {
        {"targetname=slab", "", 0, 0},
        {OPAQUE, "", 0, 1},
        {OPAQUE ";zhlt_customshadow=0.25", "", 0, 0.75},
        {OPAQUE, "|light_shadow:target=slab;style=2", 0, 0},
        {"targetname=slab", "|light_bounce:target=slab", 0, 1},
        {"targetname=slab", "|light_bounce:target=slab;targetname=a", 32, 1},
        {"targetname=slab", ";style=3|light_bounce:target=slab;style=3", 3, 1},
        {"targetname=slab", ";style=2|light_bounce:target=slab;style=3", 3, 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_case(t, "bounce from %s%s", cases[i].slab, cases[i].control);
        GoldsrcRoom room = {
            .entities = JOIN(t, "light_environment:_light=1000;pitch=-90;_diffuse_light=0", cases[i].control),
            "-bounce 1 -bouncequality 32 -chop 32",
            .floor = "null",
            .walls = "sky",
            .ceiling = "sky",
            .slab = cases[i].slab,
            "white"};
        /* A wall beside the slab sees its top with a form factor of 0.0341 from here. */
        LitMap map = goldsrc_room_light(t, &room, text_box(t, BOX(128, -64, 128, 144, 64, 192), "post"));
        Probe probe = {vec3(128, 0, 160), vec3(-1, 0, 0), cases[i].style};
        expect_light(t, &map, probe, rgb_grey((float)(1000 * WHITE_ALBEDO * 0.0341 * cases[i].share)),
                     cases[i].share > 0 ? 3 : 0);
    }
}

static void test_styles(Test *t) {
    test_case(t, "a style is stored as what it adds to style 0");
    LitMap map = goldsrc_room_light(t, &(GoldsrcRoom){"", "light:_light=200;style=5"}, NULL);
    EXPECT_EQ(t, room_luxel(t, &map, (Probe)STYLED(5)).r,
              round(goldsrc_byte(2 * BELOW)) - round(goldsrc_byte(BELOW)));

    test_case(t, "a face keeps its brightest styles, and the loss is reported");
    map = goldsrc_room_light(
        t,
        &(GoldsrcRoom){"_light=100", "light:_light=150;style=1|light:_light=120;style=2;origin=1 2 128|"
                                     "light:_light=170;style=3|light:_light=160;style=4"},
        NULL);
    const BspFace *face = NULL;
    if (EXPECT(t, count_faces_at(&map.bsp, 0, vec3(1, 1, 0), vec3(0, 0, 1), &face)))
        EXPECT(t, memcmp(face->styles, (uint8_t[]){0, 3, 4, 1}, FACE_STYLES) == 0);
    EXPECT_MESSAGE(t, "too-many-styles", "5 light styles reach the floor face at");
    EXPECT_MESSAGE(t, "too-many-styles", "style 2, from the light at (1 2 128)");
}

static void test_extras(Test *t) {
    const Probe corner = FLOOR_AT(240, 240), rim = FLOOR_AT(80, 0);
    test_case(t, "ambient occlusion darkens corners only");
    LitMap map = goldsrc_room_light(t, &(GoldsrcRoom){.flags = "-ambient 0.5 0.5 0.5 -ao"}, NULL);
    expect_light(t, &map, (Probe)MIDDLE, rgb_grey(64), 0);
    float dimmed = room_luxel(t, &map, corner).r;
    EXPECT(t, dimmed < goldsrc_byte(64) - 5 && dimmed > goldsrc_byte(32));
    map = goldsrc_room_light(t, &(GoldsrcRoom){.flags = "-ambient 0.5 0.5 0.5 -ao -aoscale 2"}, NULL);
    EXPECT(t, room_luxel(t, &map, corner).r < dimmed - 5);
    map = goldsrc_room_light(t, &(GoldsrcRoom){.flags = "-ambient 0.5 0.5 0.5 -ao -aodepth 15"}, NULL);
    expect_light(t, &map, corner, rgb_grey(64), 0);

    test_case(t, "a light with a radius is half hidden at the edge of a shadow");
    const char *plate = text_box(t, BOX(-40, -200, 64, 40, 200, 65), "plate");
    map = goldsrc_room_light(t, &(GoldsrcRoom){"_softradius=16"}, plate);
    expect_light(t, &map, rim, rgb_grey((float)(POWER * 128 / pow(128 * 128 + 80 * 80, 1.5) / 2)), 8);
    expect_light(t, &map, (Probe)MIDDLE, rgb_grey(0), 0);
    map = goldsrc_room_light(t, &(GoldsrcRoom){"", .flags = "-softradius 16"}, NULL);
    expect_light(t, &map, (Probe)MIDDLE, rgb_grey(BELOW), 0);
}

static void test_messages_about_keys(Test *t) {
    static const struct {
        const char *entities, *message, *part;
        bool succeeds;
    } cases[] = {
        {"light:_light=200;style=64", "bad-light-style", "has style 64", false},
        {SUN ";_spread=181", "bad-key-value", "not 181", false},
        {"light:light=300", "dark-light", "the light at (0 0 128)", true},
        {"light:_light=200;_falloff=1", "key-without-effect", "_falloff", true},
        {"light_surface:_tex=absent;_light=9", "key-without-effect", "absent", true},
        {"info_null:zhlt_copylight=nobody", "key-without-effect", "nobody", true},
        {"light_shadow:target=nobody;style=2", "key-without-effect", "light_shadow", true},
        {"light_bounce:target=nobody", "key-without-effect", "light_bounce", true},
        {"info_null:a=b", "no-lights", "no lights", true},
        {"info_compile_parameters:hlrad=0", "stage-skipped", "not lit", true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_case(t, "a message about %s", cases[i].entities);
        EXPECT_EQ(t, goldsrc_room_light(t, &(GoldsrcRoom){.entities = cases[i].entities}, NULL).succeeded,
                  cases[i].succeeds);
        EXPECT_MESSAGE(t, cases[i].message, cases[i].part);
    }
}

void test_rad_goldsrc(Test *t) {
    run_cases(t, point_lights, COUNT_OF(point_lights));
    run_cases(t, suns, COUNT_OF(suns));
    run_cases(t, texture_lights, COUNT_OF(texture_lights));
    run_cases(t, bounces, COUNT_OF(bounces));
    run_cases(t, shadows, COUNT_OF(shadows));
    test_tone(t);
    test_jitter(t);
    test_blur(t);
    test_smoothing(t);
    test_liquids(t);
    test_reflecting_entities(t);
    test_styles(t);
    test_extras(t);
    test_messages_about_keys(t);
}
