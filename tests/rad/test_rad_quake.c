/* Quake's lights and their keys, against values worked out from the formulas of docs/lighting-quake.md. */
#include "support/quake_room.h"

/* From the light, the floor's middle is 128 away. At 96 0 0 it is 160, with a cosine of 0.8. */
#define MIDDLE                                                                                               \
    {                                                                                                        \
        .point = { {0, 0, 0} }                                                                               \
    }
#define ASIDE                                                                                                \
    {                                                                                                        \
        .point = { {96, 0, 0} }                                                                              \
    }
#define STYLED(number)                                                                                       \
    { .style = (number) }
#define ON_SLAB(z, up)                                                                                       \
    { .point = {{0, 0, z}}, .normal = {{0, 0, up}}, .model = 1 }
#define GREY(value)                                                                                          \
    { (float)(value), (float)(value), (float)(value) }
#define FLAT "light=200;delay=3;_anglescale=0" /* gives 100 wherever it reaches */
#define GLOWING "_surface=slab;_surface_radiosity=1;light=100;_color=1 1 1"

typedef struct {
    const char *name;
    Room room;
    Probe probe;
    Rgb expected; /* before it is cut to a whole number */
    double slack;
} Case;

static const Case point_lights[] = {
    {"the default light", {.light = ""}, MIDDLE, GREY((300 - 128) / 2.0)},
    {"half of a light obeys the cosine", {.light = ""}, ASIDE, GREY((300 - 160) * 0.9 / 2)},
    {"_anglescale", {.light = "_anglescale=1"}, ASIDE, GREY((300 - 160) * 0.8 / 2)},
    {"the world's _anglescale", {"_anglesense=0", ""}, ASIDE, GREY((300 - 160) / 2.0)},
    {"wait", {.light = "wait=2"}, MIDDLE, GREY((300 - 256) / 2.0)},
    {"_falloff outranks wait", {.light = "_falloff=512;wait=9"}, MIDDLE, GREY(300 * 0.75 / 2)},
    {"delay 1", {.light = "delay=1"}, ASIDE, GREY(300 * 0.8 * 0.9 / 2)},
    {"delay 2, by name", {.light = "delay=inverse2"}, ASIDE, GREY(300 * 0.64 * 0.9 / 2)},
    {"delay 3", {.light = "delay=3"}, ASIDE, GREY(300 * 0.9 / 2)},
    {"delay 4 is a floor", {.light = "delay=4;light=200", .second = ""}, ASIDE, GREY(100)},
    {"which brighter light passes", {.light = "delay=4;light=100", .second = ""}, MIDDLE, GREY(86)},
    {"delay 5", {.light = "delay=5"}, MIDDLE, GREY(300 / 4.0 / 2)},
    {"a negative light", {.light = FLAT, .second = "light=-200"}, MIDDLE, GREY((200 - 72) / 2.0)},
    {"_color", {.light = FLAT ";_color=255 102 0"}, MIDDLE, {100, 40, 0}},
    {"_color from 0 to 1", {.light = FLAT ";color=0.5 0.25 0"}, MIDDLE, {50, 25, 0}},
    {"a colour in the light key", {.light = "light=255 0 51 328"}, MIDDLE, {100, 0, 20}},
    {"too much light keeps its hue", {.light = "light=2000;_color=1 0.4 0"}, MIDDLE, {255, 102, 0}},
    {"_nostaticlight", {.light = "_nostaticlight=1"}, MIDDLE, GREY(0)},
    {"inside a spot", {.light = FLAT ";mangle=0 -90 0"}, MIDDLE, GREY(100)},
    {"outside it", {.light = FLAT ";mangle=0 -90 0;angle=72"}, ASIDE, GREY(0)},
    {"_cone is half a width", {.light = FLAT ";mangle=0 -90 0;_cone=38"}, ASIDE, GREY(100)},
    {"_softangle", {.light = FLAT ";mangle=0 -90 0;angle=120;_softangle=0.01"}, ASIDE, GREY(100 * 0.3 / 0.5)},
    {"a target outranks mangle", {.light = FLAT ";mangle=0 90 0;target=START"}, ASIDE, GREY(100)},
    {"_spotlightautofalloff",
     {"_spotlightautofalloff=1", "target=start;angle=90"},
     ASIDE,
     GREY(300 * 0.5 * 0.9 / 2)},
    {"_deviance shares a light out", {.light = FLAT ";_deviance=8"}, MIDDLE, GREY(100)},
    {"but not a linear one", {.light = "light=178;_deviance=0.01;_samples=4"}, MIDDLE, GREY(4 * 50 / 2.0)},
    {"a light just inside the ceiling is freed", {.light = FLAT ";origin=0 0 257"}, MIDDLE, GREY(100)},
    {"unless it says _nonudge", {.light = FLAT ";origin=0 0 257;_nonudge=1"}, MIDDLE, GREY(0)},
    {"_bleed", {.light = FLAT ";_bleed=1", .slab = "func_wall"}, ON_SLAB(57, -1), GREY(100)},
    {"a style", {.light = FLAT ";style=5"}, STYLED(5), GREY(100)},
    {"each name takes a style",
     {.light = "targetname=a", .second = FLAT ";targetname=b"},
     STYLED(33),
     GREY(100)},
    {"_compilerstyle_start", {"_compilerstyle_start=40", FLAT ";targetname=a"}, STYLED(40), GREY(100)},
    {"the right of a projected picture",
     {.light = "light=100;delay=3;_anglescale=0;_project_texture=slide;_project_mangle=90 -90 0",
      .ceiling = "slide"},
     ASIDE,
     GREY(100)},
    {"its left",
     {.light = "light=100;delay=3;_anglescale=0;_project_texture=slide;_project_mangle=270 -90 0",
      .ceiling = "slide"},
     ASIDE,
     {100, 0, 0}},
    {"beyond _project_fov",
     {.light = "_project_texture=slide;_project_mangle=90 -90 0;_project_fov=60", .ceiling = "slide"},
     ASIDE,
     GREY(0)},
};

static const Case settings[] = {
    {"_range", {"_range=1", ""}, MIDDLE, GREY(172)},
    {"a flag outranks the key", {"_range=1", "", .flags = "-range 0.25"}, MIDDLE, GREY(43)},
    {"_dist", {"_dist=0.5", ""}, MIDDLE, GREY((300 - 64) / 2.0)},
    {"_gamma", {"_gamma=2", "light=255.5"}, MIDDLE, GREY(255 * 0.5)},
    {"_maxlight", {"_maxlight=60", ""}, MIDDLE, GREY(60)},
    {"-gate", {.light = FLAT, .second = "light=10;delay=3", .flags = "-gate 11"}, MIDDLE, GREY(100)},
    {"-nolights", {"_minlight=20", "", .flags = "-nolights"}, MIDDLE, GREY(10)},
    {"_minlight with a colour", {"light=80;_mincolor=1 0.5 0"}, MIDDLE, {40, 20, 0}},
    {"_addmin", {"_minlight=80;_addmin=1", FLAT}, MIDDLE, GREY(140)},
    {"negative lights darken it", {"_minlight=80", "light=-148"}, MIDDLE, GREY(30)},
    {"_minlight_mottle adds up to 48", {"_minlight=80;_minlight_mottle=1"}, MIDDLE, GREY(52.5), 11.5},
    {"a model's _minlight", {"_minlight=20", .slab = "func_wall", "_minlight=60"}, ON_SLAB(65, 1), GREY(30)},
    {"a group's", {.slab = "func_group", "_minlight=60"}, {.point = {{0, 0, 65}}}, GREY(30)},
    {"_minlight_exclude",
     {"_minlight=20", .slab = "func_wall", "_minlight_exclude2=SLAB"},
     ON_SLAB(65, 1),
     GREY(0)},
    {"_autominlight",
     {.light = FLAT, .slab = "func_wall", "_autominlight=1"},
     ON_SLAB(57, -1),
     GREY(200 / 2.0 / 2)},
    {"which no shadow for the world alone hides",
     {.light = FLAT, .slab = "func_wall", "_autominlight=1;_shadowworldonly=1"},
     ON_SLAB(57, -1),
     GREY(200 / 2.0 / 2)},
    {"_light_alpha does not light a face from behind",
     {.light = FLAT, .slab = "func_detail", "_light_alpha=0.5"},
     {.point = {{0, 0, 57}}, .normal = {{0, 0, -1}}},
     GREY(0)},
    {"_lightignore", {"_minlight=20", FLAT, .slab = "func_wall", "_lightignore=1"}, ON_SLAB(65, 1), GREY(10)},
    {"_lightcolorscale",
     {.light = FLAT ";_color=1 0 0", .slab = "func_wall", "_lightcolorscale=0.5"},
     ON_SLAB(65, 1),
     {100, 50, 50}},
    {"_light_twosided",
     {.light = FLAT, .slab = "func_wall", "_light_twosided=1"},
     ON_SLAB(57, -1),
     GREY(100)},
    {"-extra4 -soft keep even light", {.light = FLAT, .flags = "-extra4 -soft"}, ASIDE, GREY(100)},
    /* The slab's shadow ends at 80, in the middle of a luxel. */
    {"-extra4 on a shadow's edge",
     {.light = FLAT, .flags = "-extra4", .slab = "func_detail"},
     {.point = {{80, 0, 0}}},
     GREY(50)},
    {"-soft averages three luxels each way",
     {.light = FLAT ";origin=8 0 129", .flags = "-soft 1", .slab = "func_detail"},
     {.point = {{-96, -16, 0}}},
     GREY(200 / 3.0)},
};

static const Case suns[] = {
    {"a sun", {"_sunlight=200;_sunlight_color=1 0.5 0", .ceiling = "sky1"}, MIDDLE, {100, 50, 0}},
    {"needs sky", {"_sunlight=200"}, MIDDLE, GREY(0)},
    {"_sun_mangle", {"_sunlight=200;_sun_mangle=0 -60 0", .ceiling = "sky1"}, MIDDLE, GREY(50 + 50 * 0.866)},
    {"a low sun meets the wall", {"_sunlight=200;_sun_mangle=0 -30 0", .ceiling = "sky1"}, MIDDLE, GREY(0)},
    {"_sun2", {"_sunlight=100;_sun2=60", .ceiling = "sky1"}, MIDDLE, GREY(80)},
    {"half of a penumbra clears the wall",
     {"_sunlight=200;_anglescale=0;_sun_mangle=0 -44.9 0;_sunlight_penumbra=2", .ceiling = "sky1"},
     MIDDLE,
     GREY(50),
     3},
    /* The pole and the ring at 63 degrees reach the sky, as does that at 45: 33 of 65 suns. */
    {"a dome", {"_sunlight2=260;_anglescale=0", .ceiling = "sky1"}, MIDDLE, GREY(260 * 33 / 65.0 / 2)},
    {"a dome entity", {.light = "_sunlight2=1;light=260;_anglescale=0", .ceiling = "sky1"}, MIDDLE, GREY(66)},
    {"a sun entity", {.light = "_sun=1;light=200;style=3", .ceiling = "sky1"}, STYLED(3), GREY(100)},
    {"_suntexture",
     {.light = "_sun=1;_suntexture=floor", .second = "_sun=1;_suntexture=SKY1;light=40", .ceiling = "sky1"},
     MIDDLE,
     GREY(20)},
    {"a _suntexture that no face has",
     {.light = "_sun=1;_suntexture=sky2", .second = "_sun=1;light=40", .ceiling = "sky1"},
     MIDDLE,
     GREY(20)},
};

static const Case shadows[] = {
    {"detail casts a shadow", {.light = FLAT, .slab = "func_detail"}, MIDDLE, GREY(0)},
    {"not with _shadow -1", {.light = FLAT, .slab = "func_detail", "_shadow=-1"}, MIDDLE, GREY(100)},
    {"nor if illusionary", {.light = FLAT, .slab = "func_detail_illusionary"}, MIDDLE, GREY(100)},
    {"nor a liquid", {.light = FLAT, .slab = "func_group", "", "*water"}, MIDDLE, GREY(100)},
    {"nor a model", {.light = FLAT, .slab = "func_wall"}, MIDDLE, GREY(100)},
    {"_shadow 1", {.light = FLAT, .slab = "func_wall", "_shadow=1"}, MIDDLE, GREY(0)},
    {"a model without faces", {.light = FLAT, .slab = "func_wall", "_shadow=1", "skip"}, MIDDLE, GREY(0)},
    {"_shadowworldonly", {.light = FLAT, .slab = "func_wall", "_shadowworldonly=1"}, MIDDLE, GREY(0)},
    {"_shadowself spares the world",
     {.light = FLAT, .slab = "func_wall", "_shadowself=1"},
     MIDDLE,
     GREY(100)},
    {"but not itself",
     {.light = FLAT ";_bleed=1", .slab = "func_wall", "_shadowself=1"},
     ON_SLAB(57, -1),
     GREY(0)},
    {"a fence's holes",
     {.light = FLAT, .slab = "func_detail_fence", "", "{grate"},
     {.point = {{16, 0, 0}}},
     GREY(100)},
    {"its bars",
     {.light = FLAT, .slab = "func_detail_fence", "", "{grate"},
     {.point = {{-16, 0, 0}}},
     GREY(0)},
    {"stained glass",
     {.light = FLAT, .slab = "func_wall", "_shadow=1;alpha=0.25", "red"},
     MIDDLE,
     {100, 75, 75}},
    {"a switchable shadow", {.light = FLAT, .slab = "func_wall", "_switchableshadow=1"}, MIDDLE, GREY(0)},
    {"holds its light in a style",
     {.light = FLAT, .slab = "func_wall", "_switchableshadow=1"},
     STYLED(32),
     GREY(100)},
    {"_switchableshadow_target",
     {.light = FLAT,
      .second = "targetname=a;_switchableshadow_target=door",
      .slab = "func_wall",
      "targetname=door"},
     STYLED(32),
     GREY(100)},
    {"another channel's light passes the world by",
     {.light = FLAT ";_light_channel_mask=2"},
     MIDDLE,
     GREY(0)},
    {"and lights its own",
     {.light = FLAT ";_light_channel_mask=6", .slab = "func_wall", "_object_channel_mask=2"},
     ON_SLAB(65, 1),
     GREY(100)},
    {"_shadow_channel_mask",
     {.light = FLAT ";_shadow_channel_mask=2", .slab = "func_detail"},
     MIDDLE,
     GREY(100)},
};

/* Of the slab's faces only the underside, 80 by 80 and 55 above the samples, looks at the floor's middle. */
static const Case emitters[] = {
    {"a surface light",
     {.light = "_surface=red;light=154;wait=1", .slab = "func_detail", "", "slab slab slab slab red slab"},
     MIDDLE,
     GREY(4 * (154 - 60.96) * (0.5 + 0.5 * 54 / 60.96) / 2)},
    {"_surflight_group",
     {.light = "_surface=slab;_surflight_group=2", .slab = "func_detail"},
     MIDDLE,
     GREY(0)},
    {"an area light", {.light = GLOWING, .slab = "func_detail"}, MIDDLE, GREY(100 * 6400 / (55.0 * 55) / 2)},
    {"_surflightscale and _surflight_atten",
     {"_surflightscale=2;_surflight_atten=2", GLOWING, .slab = "func_detail"},
     MIDDLE,
     GREY(100 * 6400 / (55.0 * 55) / 4)},
    {"a brush's _surflight_color and _surflight_style",
     {.light = GLOWING, .slab = "func_detail", "_surflight_color=0 255 0;_surflight_style=7"},
     STYLED(7),
     {0, (float)(100 * 6400 / (55.0 * 55) / 2), 0}},
    {"its own face glows",
     {"_surflightscale=0;_surflight_minlight_scale=0.5", GLOWING, .slab = "func_detail"},
     {.point = {{0, 0, 65}}},
     GREY(25)},
    {"a switchable shadow lets area lights by",
     {"_surflight_radiosity=1", "_surface=red;light=20", .ceiling = "red", .slab = "func_wall",
      "_switchableshadow=1"},
     STYLED(32),
     GREY(0)},
    {"no dirt in the open", {"_dirt=1", FLAT}, MIDDLE, GREY(100)},
};

static void run_cases(Test *t, const Case *cases, size_t count) {
    for (const Case *row = cases; row < cases + count; row++) {
        test_case(t, "%s", row->name);
        LitMap map = room_light(t, &row->room);
        Rgb found = room_luxel(t, &map, row->probe);
        EXPECT_NEAR(t, found.r + 0.5, row->expected.r, 0.51 + row->slack);
        EXPECT_NEAR(t, found.g + 0.5, row->expected.g, 0.51 + row->slack);
        EXPECT_NEAR(t, found.b + 0.5, row->expected.b, 0.51 + row->slack);
    }
}

static void test_emitter_place(Test *t) {
    test_case(t, "corners that mend T-junctions do not move an area light");
    Bsp bsp =
        room_compile(t, &(Room){.light = GLOWING, .slab = "func_detail"},
                     text_entity(t, "func_detail", "", text_box(t, BOX(40, -8, 57, 48, 8, 65), "wall")));
    LitMap map = room_light_with(t, &bsp, "", t->pool, simd_best());
    EXPECT_EQ(t, room_luxel(t, &map, (Probe)MIDDLE).r, floor(100 * 6400 / (55.0 * 55) / 2));
}

/* Under the slab, the steepest third of the rays end after 56 / cos(10) units, and the rest are free. */
static void test_dirt(Test *t) {
    const double dirt = (1 - 56.86 / 64) / 3;
    const struct {
        const char *world, *light, *flags;
        double factor;
    } cases[] = {
        {"_dirt=1", FLAT, "", 1 - dirt},
        {"_dirt=1;_dirtscale=8", FLAT, "", 1 - 8 * dirt},
        {"_dirt=1;_dirtgain=0.5", FLAT, "", 1 - sqrt(dirt)},
        {"", FLAT ";_dirt=1;_dirtscale=8", "", 1 - 8 * dirt},
        {"_dirt=1", FLAT ";_dirt=-1", "", 1},
        {"_dirt=1", FLAT ";_dirt=1", "-dirt 0", 1},
        {"_dirt=1;_dirtscale=8", FLAT ";_dirt_off_radius=10;_dirt_on_radius=50", "", 1 - 4 * dirt},
        {"_dirt=1;_dirtscale=8;_surflightscale=0",
         "_surface=floor;_surface_radiosity=1;light=200;_color=1 1 1", "", 1 - 8 * dirt},
        {"_minlight=200;_minlight_dirt=1;_dirtscale=8", NULL, "", 1 - 8 * dirt},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_case(t, "dirt with %s, %s %s", cases[i].world, cases[i].light ? cases[i].light : "",
                  cases[i].flags);
        Room room = {JOIN(t, "_dirtdepth=64;_dirtangle=60;", cases[i].world),
                     cases[i].light ? JOIN(t, "origin=0 0 31;", cases[i].light) : NULL,
                     .flags = cases[i].flags, .slab = "func_detail"};
        LitMap map = room_light(t, &room);
        EXPECT_NEAR(t, room_luxel(t, &map, (Probe)MIDDLE).r + 0.5, 100 * cases[i].factor, 0.51);
    }
}

static void test_sunken_model(Test *t) {
    test_case(t, "a model's buried samples take all the dirt");
    Bsp bsp = room_compile(
        t, &(Room){"_dirt=1", "light=10;delay=3"},
        text_entity(t, "func_wall", "_minlight=200", text_box(t, BOX(0, 0, -32, 32, 32, 96), "wall")));
    LitMap map = room_light_with(t, &bsp, "", t->pool, simd_best());
    EXPECT(t, room_luxel(t, &map, (Probe){vec3(0, 16, -16), vec3(-1, 0, 0), .model = 1}).r < 5);
    EXPECT(t, room_luxel(t, &map, (Probe){vec3(0, 16, 80), vec3(-1, 0, 0), .model = 1}).r > 80);
}

/* A spot lights the slab's top, and nothing else. */
static void test_bounce(Test *t) {
    static const struct {
        const char *world, *slab_keys;
        Rgb albedo;
    } cases[] = {
        {"_bounce=1", "", GREY(127)},
        {"_bounce=1;_bouncescale=2", "", GREY(254)},
        {"_bounce=1;_bouncecolorscale=1", "", {255, 0, 0}},
        {"_bounce=1", "_bounce=-1", GREY(0)},
        {"_bounce=0", "", GREY(0)},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_case(t, "bounce with %s and %s", cases[i].world, cases[i].slab_keys);
        Room room = {cases[i].world, "light=2000;delay=3;_anglescale=0;mangle=0 -90 0;angle=60",
                     .slab = "func_detail", cases[i].slab_keys, "red"};
        LitMap map = room_light(t, &room);
        Rgb found = room_luxel(t, &map, (Probe){.point = {{0, 0, 256}}, .normal = {{0, 0, -1}}});
        /* The cone is 36.4 in radius there: 21 of the top's 49 luxels. The ceiling's sample is 189 away. */
        double gain = 2000 * 21 / 49.0 / 255 * 6400 * 0.5 / (189 * 189) / 2;
        EXPECT_NEAR(t, found.r + 0.5, gain * cases[i].albedo.r, 0.51);
        EXPECT_NEAR(t, found.g + 0.5, gain * cases[i].albedo.g, 0.51);
    }
}

/* At the ridge of a roof, smoothing turns the normal straight up. */
static void test_phong(Test *t) {
    static const struct {
        const char *keys, *flags;
        double cosine;
    } cases[] = {
        {"", "", 0.8},
        {"_phong=1", "", 1},
        {"_phong_angle=70", "", 0.8},
        {"_phong_angle=80", "", 1},
        {"_phong=1", "-phong 0", 0.8},
    };
    Vec3 roof[6];
    for (int i = 0; i < 6; i++) roof[i] = vec3(64 * (i % 3 - 1), i < 3 ? -64 : 64, i % 3 == 1 ? 64 : 16);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_case(t, "phong with %s %s", cases[i].keys, cases[i].flags);
        Room room = {"_sunlight=200;_anglescale=1", .ceiling = "sky1"};
        Bsp bsp =
            room_compile(t, &room, text_entity(t, "func_wall", cases[i].keys, text_hull(t, roof, 6, "roof")));
        LitMap map = room_light_with(t, &bsp, cases[i].flags, t->pool, simd_best());
        Probe ridge = {vec3(0.01, 0, 64), vec3(0.6, 0, 0.8), .model = 1};
        EXPECT_NEAR(t, room_luxel(t, &map, ridge).r, 100 * cases[i].cosine, 1);
    }
}

void test_rad_quake(Test *t) {
    run_cases(t, point_lights, COUNT_OF(point_lights));
    run_cases(t, settings, COUNT_OF(settings));
    run_cases(t, suns, COUNT_OF(suns));
    run_cases(t, shadows, COUNT_OF(shadows));
    run_cases(t, emitters, COUNT_OF(emitters));
    test_emitter_place(t);
    test_dirt(t);
    test_sunken_model(t);
    test_bounce(t);
    test_phong(t);
}
