/* Textures whose names mean something to the engine keep that meaning when they are lit. */
#include "rad/models/goldsrc/baked_names.h"
#include "support/goldsrc_room.h"

static const Texture *slab_top(Test *t, const Bsp *bsp) {
    const BspFace *face = NULL;
    return EXPECT(t, count_faces_at(bsp, 1, vec3(0, 0, 48), vec3(0, 0, 1), &face))
               ? bsp_face_texture(bsp, face)
               : NULL;
}

static void test_moving_textures(Test *t) {
    static const struct {
        const char *name, *baked;
    } cases[] = {{"!pool", "!_rad"},        {"water4", "!_rad"},
                 {"LASER", "!_rad"},        {"scroll_belt", "scroll_rad"},
                 {"SCROLL1", "scroll_rad"}, {"{scroll", "{scroll_rad"}};
    static const uint8_t palette[PALETTE_SIZE] = {[9] = 20, 70, 160, 40, 0, 0, 21, 70, 160};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_case(t, "%s is tinted evenly, and named %s", cases[i].name, cases[i].baked);
        Bsp bsp = goldsrc_room_compile(
            t,
            &(GoldsrcRoom){"_light=40", .slab = "zhlt_embedlightmap=1;zhlt_embedlightmapresolution=2",
                           cases[i].name},
            NULL);
        Texture *original = (Texture *)slab_top(t, &bsp);
        if (!original) continue;
        *original = texture_from_pixels(t->arena, original->name, 32, 32,
                                        memset(ARENA_RAW(t->arena, uint8_t, 1024), 3, 1024), palette);
        LitMap map = room_light_with(t, &bsp, "-bounce 0", t->pool, simd_best());
        const Texture *baked = slab_top(t, &map.bsp);
        if (!baked) continue;
        EXPECT(t, text_starts(baked->name, cases[i].baked) && strlen(baked->name) == TEXTURE_NAME_SIZE - 1);
        EXPECT_EQ(t, baked->width, 32);
        EXPECT_EQ(t, !memcmp(baked->palette + 9, palette + 9, 6), *cases[i].baked == '!');
        double light = room_luxel(t, &map, (Probe){vec3(32, 16, 48), .model = 1}).b;
        EXPECT_NEAR(t, baked->palette[3 * baked->mips[0][0] + 2], 160 * pow(light / 188, 1.05), 8);

        LitMap again = room_light_with(t, &map.bsp, "-bounce 0", t->pool, simd_best());
        EXPECT_EQ(t, again.bsp.textures.count, map.bsp.textures.count);
        EXPECT_TEXT(t, slab_top(t, &again.bsp)->name, baked->name);
    }

    test_case(t, "a baked name gives back its texinfo");
    char name[TEXTURE_NAME_SIZE + 1];
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Texture original = {0};
        memcpy(original.name, cases[i].name, strlen(cases[i].name));
        baked_name(name, &original, 32767, 0);
        EXPECT_EQ(t, baked_name_texinfo(name), 32767);
        EXPECT_EQ(t, baked_name_texinfo(cases[i].name), -1);
    }
    EXPECT_EQ(t, baked_name_texinfo("scroll_radA1bxx"), 62 + 37);
    EXPECT_EQ(t, baked_name_texinfo("scroll_rad"), -1);
}

void test_rad_goldsrc_names(Test *t) {
    test_moving_textures(t);

    test_case(t, "an animation is not stopped by painting one of its frames");
    LitMap map = goldsrc_room_light(
        t, &(GoldsrcRoom){"", .floor = "+1fan", .slab = "zhlt_embedlightmap=1", "+0fan"}, NULL);
    if (map.succeeded) EXPECT_TEXT(t, slab_top(t, &map.bsp)->name, "+0fan");
    EXPECT_MESSAGE(t, "key-without-effect", "+0fan");

    static const GoldsrcRoom lit[] = {{"", .floor = "env_stone"}, {"", "info_compile_parameters:cliptype=3"}};
    const Rgb usual = room_luxel(t, (LitMap[]){goldsrc_room_light(t, &(GoldsrcRoom){""}, NULL)}, (Probe){0});
    for (size_t i = 0; i < COUNT_OF(lit); i++) {
        test_case(t, "a room with %s is lit like any other", i ? lit[i].entities : lit[i].floor);
        map = goldsrc_room_light(t, &lit[i], NULL);
        EXPECT(t, usual.r > 100 && room_luxel(t, &map, (Probe){0}).r == usual.r);
    }
}
