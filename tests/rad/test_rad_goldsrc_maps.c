/* What must hold for a whole GoldSrc map: no leaks, seams or rims, and the same bytes however it is run. */
#include "support/goldsrc_room.h"

static int brightest_byte(const Bsp *bsp, const BspFace *face) {
    LuxelExtents extents = bsp_face_extents(bsp, face);
    int top = 0;
    for (int slot = 0, size = 3 * extents.size[0] * extents.size[1]; slot < FACE_STYLES; slot++)
        for (int i = 0; i < size && face->styles[slot] != NO_STYLE; i++)
            top = max_int(top, bsp->lighting.data[face->light_offset + slot * size + i]);
    return top;
}

/* A wall `thickness` thick, through (x, 0) and slanted by `slant` over half the room. */
static const char *text_partition(Test *t, double x, double slant, double thickness) {
    Vec3 corners[8];
    for (int i = 0; i < 8; i++)
        corners[i] =
            vec3(x + (i & 1 ? slant : -slant) + (i & 2 ? thickness : 0), i & 1 ? 256 : -256, i & 4 ? 256 : 0);
    return text_hull(t, corners, 8, "white");
}

static void test_dark_room(Test *t) {
    static const struct {
        double x, slant, thickness;
    } walls[] = {{0, 0, 16}, {5, 0, 1}, {-1, 0, 1}, {3, 77, 2}};
    static const char *const flags[] = {"-blur 1.5 -bounce 8", "-blur 1.5 -extra", "-fast",
                                        "-blur 4 -bounce 8 -softsky 0 -softradius 64 -ao -smooth 89"};
    for (size_t i = 0; i < COUNT_OF(walls) * COUNT_OF(flags); i++) {
        double x = walls[i / COUNT_OF(flags)].x, slant = walls[i / COUNT_OF(flags)].slant,
               thickness = walls[i / COUNT_OF(flags)].thickness;
        GoldsrcRoom room = {"_light=2000;origin=-12 0 9",
                            "info_player_start:origin=200 0 64|info_texlights:red=9000|"
                            "light_environment:_light=900;pitch=-20;_spread=3;style=1;origin=-200 0 9",
                            flags[i % COUNT_OF(flags)],
                            .floor = "white",
                            "white",
                            "white"};
        test_case(t, "dark behind a wall %g thick at %g, with %s", thickness, x, room.flags);
        LitMap map = goldsrc_room_light(t, &room,
                                        JOIN(t, text_partition(t, x, slant, thickness),
                                             text_box(t, BOX(-256, -64, 0, -250, 64, 64), "red"),
                                             text_box(t, BOX(-256, -256, 240, -100, 256, 256), "sky")));
        int bright = 0, dark = 0, dark_faces = 0;
        for (const BspFace *face = map.bsp.faces.items; face < map.bsp.faces.items + map.bsp.faces.count;
             face++) {
            Vec3 centre = winding_centre(bsp_face_winding(t->arena, &map.bsp, face));
            bool behind = centre.x > x + slant * centre.y / 256 + thickness / 2;
            int *top = behind ? &dark : &bright;
            *top = max_int(*top, brightest_byte(&map.bsp, face));
            dark_faces += behind;
        }
        EXPECT_EQ(t, bright, 255);
        EXPECT_EQ(t, dark, 0);
        EXPECT(t, dark_faces >= 6);
    }
}

/* The floor is cut into faces along x = 0. */
static void test_seams(Test *t) {
    static const char *const flags[] = {"-blur 1.5 -bounce 8", "-blur 1.5 -extra", "-fast"};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        test_case(t, "no seam between the faces of a floor, with %s", flags[i]);
        GoldsrcRoom room = {"origin=50 30 100",
                            "light_environment:_light=90;pitch=-50",
                            flags[i],
                            .floor = "white",
                            "red",
                            "sky",
                            .slab = "zhlt_lightflags=2"};
        LitMap map = goldsrc_room_light(t, &room, NULL);
        for (int y = -240; y <= 240; y += 32) {
            Probe left = {vec3(-0.1, y, 0)}, right = {vec3(0.1, y, 0)};
            EXPECT(t, room_luxel_offset(t, &map.bsp, left) != room_luxel_offset(t, &map.bsp, right));
            EXPECT_NEAR(t, room_luxel(t, &map, left).r, room_luxel(t, &map, right).r, 1);
        }
    }
}

/* A cone of 45 degrees carries pi / 2 times the light's power, and all of that falls on a small part of a
 * wall. */
static void test_no_blotches(Test *t) {
    test_case(t, "the bounce from one bright spot is even");
    GoldsrcRoom room = {.entities = "light_spot:_light=300;angle=180;_cone=45;origin=-216 0 128",
                        "-extra -bounce 1",
                        .walls = "white"};
    LitMap map = goldsrc_room_light(t, &room, NULL);
    for (int y = -192; y <= 192; y += 64) {
        for (int z = 64; z <= 192; z += 64) {
            double distance = vec3_length(vec3(512, y, z - 128));
            double light = 2.7e6 / 2 * 0.7 * 512 * 512 / pow(distance, 4);
            expect_light(t, &map, (Probe){vec3(256, y, z), vec3(-1, 0, 0)}, rgb_grey((float)light), 1);
        }
    }
}

static void test_rims(Test *t) {
    static const struct {
        const char *slab, *flags;
        double light;
    } cases[] = {
        {"zhlt_lightflags=2", "-blur 1.5", 40},
        {"zhlt_lightflags=2", "-blur 1.5 -extra -bounce 0", 40},
        {"zhlt_lightflags=10", "", 0},
        {"zhlt_lightflags=2", "-blockopaque 0", 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_case(t, "a luxel inside an entity with %s %s", cases[i].slab, cases[i].flags);
        GoldsrcRoom room = {.entities = "light_environment:_light=40;pitch=-90;_diffuse_light=0",
                            cases[i].flags,
                            .ceiling = "sky",
                            .slab = cases[i].slab};
        LitMap map = goldsrc_room_light(t, &room, text_box(t, BOX(-100, -100, 0, 100, 100, 42), "stage"));
        expect_light(t, &map, (Probe){vec3(32, 0, 42)}, rgb_grey((float)cases[i].light), 0);
        expect_light(t, &map, (Probe){vec3(48, 0, 42)}, rgb_grey(40), 0);
        expect_light(t, &map, (Probe){vec3(101, 0, 0)}, rgb_grey(40), 0);
    }
}

static Bytes file_of(Test *t, LitMap map) {
    Bytes file = {0};
    EXPECT(t,
           map.succeeded && map.bsp.lighting.size > 1000 && bsp_encode(t->arena, &map.bsp, &file, t->diag));
    return file;
}

static void test_same_bytes(Test *t) {
    static const char *const flags[] = {"", "-extra -ao -softradius 8 -customshadowwithbounce -chop 128"};
    static const int threads[] = {1, 2, 7};
    const Vec3 rock[] = {{{90, 90, 0}},  {{200, 100, 0}},  {{190, 210, 0}},
                         {{80, 180, 0}}, {{130, 140, 30}}, {{160, 150, 34}}};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        test_case(t, "the same bytes from every thread count and kernel, with \"%s\"", flags[i]);
        GoldsrcRoom room = {
            "style=2",
            "light_environment:_light=90 80 60;pitch=-50;_spread=2|info_texlights:red=300|"
            "light_spot:_light=300;pitch=-70;_cone2=50|info_angularfade:floor=2|info_translucent:{grate=0.3",
            .ceiling = "sky", .slab = "zhlt_lightflags=2;zhlt_customshadow=0.9 0.5 0.2;zhlt_embedlightmap=1",
            "{grate"};
        Bsp bsp = goldsrc_room_compile(t, &room,
                                       JOIN(t, text_hull(t, rock, COUNT_OF(rock), "white"),
                                            text_box(t, BOX(-250, -200, 0, -240, 0, 128), "red")));
        Bytes first = file_of(t, room_light_with(t, &bsp, flags[i], t->pool, SIMD_NONE));
        for (int run = 0; run < SIMD_LEVEL_COUNT * (int)COUNT_OF(threads); run++) {
            SimdLevel level = (SimdLevel)(run % SIMD_LEVEL_COUNT);
            if (!simd_supported(level)) continue;
            Pool *pool = pool_create(t->arena, threads[run / SIMD_LEVEL_COUNT], t->diag);
            Bytes file = file_of(t, room_light_with(t, &bsp, flags[i], pool, level));
            EXPECT(t, file.data && first.data && file.size == first.size &&
                          memcmp(file.data, first.data, file.size) == 0);
            pool_destroy(pool);
        }
    }
}

void test_rad_goldsrc_maps(Test *t) {
    test_dark_room(t);
    test_seams(t);
    test_no_blotches(t);
    test_rims(t);
    test_same_bytes(t);
}
