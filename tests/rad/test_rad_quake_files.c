/* What maprad writes for Quake besides the grey lump, and what it does with bad input. */
#include "core/formats/bsp/surface_keys.h"
#include "mapcore/file.h"
#include "support/quake_room.h"
#include "support/validate.h"

#define ORANGE "light=200;delay=3;_anglescale=0;_color=1 0.5 0"

enum { HEADER_BYTES = 8, DECOUPLED_RECORD_BYTES = 40 };

static Reader reader_at(Bytes bytes, size_t offset) {
    Reader in = {bytes};
    read_bytes(&in, offset);
    return in;
}

static Bytes body_of(Bytes file) {
    return file.size < HEADER_BYTES ? file : (Bytes){file.data + HEADER_BYTES, file.size - HEADER_BYTES};
}

static int floor_face(Test *t, const Bsp *bsp, Vec3 point) {
    const BspFace *face = bsp->faces.items;
    EXPECT(t, count_faces_at(bsp, 0, point, vec3(0, 0, 1), &face));
    return (int)(face - bsp->faces.items);
}

static void test_colour_files(Test *t) {
    test_case(t, "grey light makes no .lit, unless it is asked for");
    EXPECT_EQ(t, room_light(t, &(Room){.light = ""}).files.lit.size, 0);
    LitMap map = room_light(t, &(Room){.light = "", .flags = "-lit"});
    EXPECT_EQ(t, map.files.lit.size, HEADER_BYTES + 3 * map.bsp.lighting.size);
    EXPECT(t, map.files.lit.size && !memcmp(map.files.lit.data, "QLIT\1\0\0\0", HEADER_BYTES));

    test_case(t, "-bspx stores the bodies of the .lit and the .lux");
    map = room_light(t, &(Room){.light = ORANGE, .flags = "-bspx -lit -lux"});
    EXPECT(t, bytes_equal(bsp_extra(&map.bsp, "RGBLIGHTING"), body_of(map.files.lit)));
    EXPECT(t, bytes_equal(bsp_extra(&map.bsp, "LIGHTINGDIR"), body_of(map.files.lux)));

    test_case(t, "directions run along S, against T and along the normal");
    Reader in = reader_at(body_of(map.files.lux),
                          3 * (size_t)room_luxel_offset(t, &map.bsp, (Probe){.point = {{0, 96, 0}}}));
    EXPECT_NEAR(t, read_u8(&in), 128, 1);
    EXPECT_NEAR(t, read_u8(&in), 128 * (1 - 0.6), 1);
    EXPECT_NEAR(t, read_u8(&in), 128 * (1 + 0.8), 1);

    test_case(t, "a second run leaves no lump of the first");
    map = room_light_with(t, &map.bsp, "", t->pool, simd_best());
    EXPECT_EQ(t, bsp_extra(&map.bsp, "RGBLIGHTING").size + bsp_extra(&map.bsp, "LIGHTINGDIR").size, 0);

    test_case(t, "-litonly fits the old lump");
    LitMap dimmed = room_light_with(t, &map.bsp, "-litonly -range 0.25", t->pool, simd_best());
    EXPECT(t, bytes_equal(dimmed.bsp.lighting, map.bsp.lighting));
    in = reader_at(body_of(dimmed.files.lit), 3 * (size_t)room_luxel_offset(t, &map.bsp, (Probe){0}));
    EXPECT_EQ(t, read_u8(&in), 50);
    EXPECT_EQ(t, read_u8(&in), 25);

    test_case(t, "-bspxonly leaves the grey lump empty");
    map = room_light(t, &(Room){.light = ORANGE, .flags = "-bspxonly"});
    EXPECT(t, !map.bsp.lighting.size && !map.files.lit.size && bsp_extra(&map.bsp, "RGBLIGHTING").size);

    test_case(t, "-hdr keeps light above 255");
    map = room_light(t, &(Room){.light = ORANGE, .flags = "-hdr -bspxhdr -range 5"});
    EXPECT(t, bytes_equal(bsp_extra(&map.bsp, "LIGHTING_E5BGR9"), body_of(map.files.lit)));
    in = reader_at(body_of(map.files.lit), 4 * (size_t)room_luxel_offset(t, &map.bsp, (Probe){0}));
    uint32_t packed = read_u32(&in);
    EXPECT_NEAR(t, 128 * ldexp(packed & 511, (int)(packed >> 27) - 24), 1000, 2);
    EXPECT_NEAR(t, 128 * ldexp(packed >> 9 & 511, (int)(packed >> 27) - 24), 500, 2);
}

static int grey_at(const Bsp *bsp, int offset) {
    Reader in = reader_at(bsp->lighting, (size_t)offset);
    return read_u8(&in);
}

static double default_light_at(Vec3 point) {
    double distance = vec3_distance(point, vec3(0, 0, 128));
    return (300 - distance) * (0.5 + 0.5 * 128 / distance) / 2;
}

static void test_other_lattices(Test *t) {
    const Vec3 point = {{100, 44, 0}}; /* on a luxel grid of 4 units, but on no coarser one */
    test_case(t, "-world_units_per_luxel");
    LitMap map = room_light(t, &(Room){.light = "", .flags = "-world_units_per_luxel 4"});
    int face = floor_face(t, &map.bsp, point), at[2];
    Reader in = reader_at(bsp_extra(&map.bsp, "DECOUPLED_LM"), DECOUPLED_RECORD_BYTES * (size_t)face);
    int width = read_u16(&in), height = read_u16(&in), offset = read_i32(&in);
    for (int axis = 0; axis < 2; axis++) {
        double sum = 0;
        for (int i = 0; i < 4; i++) sum += read_f32(&in) * (i < 3 ? point.at[i] : 1);
        at[axis] = (int)sum;
    }
    EXPECT(t, at[0] < width && at[1] < height);
    EXPECT_NEAR(t, grey_at(&map.bsp, offset + at[1] * width + at[0]) + 0.5, default_light_at(point), 0.51);
    EXPECT_NEAR(t, room_luxel(t, &map, (Probe){.point = {{96, 0, 0}}}).r, 63, 1);

    test_case(t, "-lmshift");
    map = room_light(t, &(Room){.light = "", .flags = "-lmshift 2"});
    in = reader_at(bsp_extra(&map.bsp, "LMSHIFT"), (size_t)face);
    EXPECT_EQ(t, read_u8(&in), 2);
    in = reader_at(bsp_extra(&map.bsp, "LMOFFSET"), 4 * (size_t)face);
    Box box = winding_box(bsp_face_winding(t->arena, &map.bsp, &map.bsp.faces.items[face]));
    offset = read_i32(&in) +
             (int)((box.max.y - point.y) / 4 * (box_size(box).x / 4 + 1) + (point.x - box.min.x) / 4);
    EXPECT_NEAR(t, grey_at(&map.bsp, offset) + 0.5, default_light_at(point), 0.51);
}

static void read_triple(Reader *in, int values[3]) {
    for (int axis = 0; axis < 3; axis++) values[axis] = read_i32(in);
}

/* Looks a point of the grid up as an engine does. Returns the red of its first style, or -1 in solid. */
static int grid_red_at(Bytes lump, Vec3 point) {
    enum { NODES_AT = 45, NODE_BYTES = 44, IN_SOLID = 255 };
    Reader steps = {lump}, in = reader_at(lump, 24);
    int at[3], corner[3], size[3], red = -1;
    for (int axis = 0; axis < 3; axis++)
        at[axis] = (int)((point.at[axis] - read_f32(&in)) / read_f32(&steps));
    read_u8(&in);
    uint32_t child = read_u32(&in), nodes = read_u32(&in);
    while (child < nodes) {
        in = reader_at(lump, NODES_AT + NODE_BYTES * (size_t)child);
        read_triple(&in, corner);
        for (int i = 4 * (at[0] >= corner[0]) + 2 * (at[1] >= corner[1]) + (at[2] >= corner[2]); i >= 0; i--)
            child = read_u32(&in);
    }
    in = reader_at(lump, NODES_AT + NODE_BYTES * (size_t)nodes + 4);
    for (uint32_t leaf = 1U << 31; leaf <= child; leaf++) {
        read_triple(&in, corner);
        read_triple(&in, size);
        int wanted = ((at[2] - corner[2]) * size[1] + at[1] - corner[1]) * size[0] + at[0] - corner[0];
        for (int i = 0; i < size[0] * size[1] * size[2]; i++) {
            int count = read_u8(&in);
            Bytes styles = read_bytes(&in, count == IN_SOLID ? 0 : 4 * (size_t)count);
            if (i == wanted) red = count == IN_SOLID ? -1 : styles.size ? styles.data[1] : 0;
        }
    }
    return red;
}

static void test_grid(Test *t) {
    test_case(t, "the light grid, between its hints");
    Bsp bsp = room_compile(t, &(Room){.light = "", .slab = "func_detail"},
                           JOIN(t, text_entity(t, "info_null", "_lightgrid_hint=1;origin=-128 -128 1", NULL),
                                text_entity(t, "info_null", "_lightgrid_hint=1;origin=200 200 200", NULL)));
    LitMap map = room_light_with(t, &bsp, "-lightgrid -lightgrid_dist 32 32 4", t->pool, simd_best());
    Bytes lump = bsp_extra(&map.bsp, "LIGHTGRID_OCTREE");
    EXPECT_EQ(t, grid_red_at(lump, vec3(128, 0, 129)), (300 - 128) / 2.0);
    EXPECT_EQ(t, grid_red_at(lump, vec3(0, 96, 1)), (300 - 160) * 0.9 / 2);
    EXPECT_EQ(t, grid_red_at(lump, vec3(0, 0, 33)), 0);
    EXPECT_EQ(t, grid_red_at(lump, vec3(0, 0, 61)), -1);
}

static const char *styled_lights(Test *t, const char *key, int count) {
    const char *text = "";
    for (int i = 1; i <= count; i++)
        text =
            JOIN(t, text,
                 text_entity(t, "light",
                             text_format(t->arena, "origin=0 0 129;delay=3;light=%d;%s=%d", 20 * i, key, i),
                             NULL));
    return text;
}

static void test_styles(Test *t) {
    test_case(t, "of five styles the dimmest is dropped");
    Bsp bsp = room_compile(t, &(Room){0}, styled_lights(t, "style", 5));
    LitMap map = room_light_with(t, &bsp, "", t->pool, simd_best());
    int face = floor_face(t, &bsp, vec3(0, 0, 0));
    EXPECT(t, !memcmp(map.bsp.faces.items[face].styles, "\5\4\3\2", FACE_STYLES));
    EXPECT_MESSAGE(t, "too-many-styles", "style 1, from the light at (0 0 129)");

    test_case(t, "unless -facestyles makes room");
    map = room_light_with(t, &bsp, "-facestyles 8", t->pool, simd_best());
    Reader in = reader_at(bsp_extra(&map.bsp, "LMSTYLE"), 5 * (size_t)face);
    EXPECT(t, bytes_equal(read_bytes(&in, 5), bytes_of_text("\5\4\3\2\1")));

    test_case(t, "-onlyents gives styles, and no light");
    bsp = room_compile(t, &(Room){.light = "targetname=a;style=2"}, NULL);
    map = room_light_with(t, &bsp, "-onlyents", t->pool, simd_best());
    EXPECT_TEXT(t, entity_text(entities_find(&map.bsp.entities, "targetname", "a"), "style"), "32");
    EXPECT_EQ(t, map.bsp.lighting.size, 0);

    test_case(t, "33 names are too many");
    bsp = room_compile(t, &(Room){0}, styled_lights(t, "targetname", 33));
    EXPECT(t, !room_light_with(t, &bsp, "", t->pool, simd_best()).succeeded);
    EXPECT_MESSAGE(t, "too-many-switchable-lights", "from 32 to 63");
}

static Bytes all_output(Test *t, LitMap map) {
    Writer out = {.arena = t->arena};
    Bytes file = {0};
    EXPECT(t, map.succeeded && bsp_encode(t->arena, &map.bsp, &file, t->diag));
    write_bytes(&out, file);
    write_bytes(&out, map.files.lit);
    write_bytes(&out, map.files.lux);
    return bytes_of(&out.bytes);
}

static void test_same_bytes(Test *t) {
    static const char *const flags[] = {"", "-extra -soft -lux -lightgrid -wrnormals -phong 1"};
    Room room = {
        "_dirt=1;_bounce=2;_sunlight=60;_sunlight_penumbra=9;_sun_mangle=20 -50 0;_sunlight2=90;_gamma=1.2",
        "_deviance=40;_samples=40;delay=2;_color=1 0.8 0.5",
        "_surface=floor;light=40;delay=5",
        .ceiling = "sky1",
        .slab = "func_detail_fence",
        "",
        "{grate"};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        test_case(t, "threads and kernels change nothing with \"%s\"", flags[i]);
        Bsp bsp = room_compile(t, &room, NULL);
        Bytes usual = all_output(t, room_light_with(t, &bsp, flags[i], t->pool, simd_best()));
        for (int threads = 1; threads <= 7; threads += 6) {
            Pool *pool = pool_create(t->arena, threads, t->diag);
            EXPECT(t,
                   bytes_equal(all_output(t, room_light_with(t, &bsp, flags[i], pool, simd_best())), usual));
            pool_destroy(pool);
        }
        for (SimdLevel simd = SIMD_NONE; simd < SIMD_LEVEL_COUNT; simd++)
            if (simd_supported(simd) && simd != simd_best())
                EXPECT(t,
                       bytes_equal(all_output(t, room_light_with(t, &bsp, flags[i], t->pool, simd)), usual));
    }
}

static void test_bad_input(Test *t) {
    static const struct {
        Room room;
        bool succeeds;
        const char *name, *text;
    } cases[] = {
        {{.light = "delay=9"}, true, "dark-light", "(0 0 129) is off, as its delay is 9"},
        {{.light = "style=300"}, true, "bad-light-style", "has style 300"},
        {{.light = "_project_texture=none"}, true, "missing-texture", "cannot project none"},
        {{.flags = "-litonly"}, false, "not-lit-yet", "run maprad without it first"},
        {{.flags = "-range -1"}, false, "bad-flag-value", "-range"},
        {{.flags = "-bonce"}, false, "unknown-flag", "-bounce"},
        {{.flags = "-radlights absent.rad"}, false, "unreadable-file", "absent.rad"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_case(t, "reported: %s", cases[i].text);
        EXPECT_EQ(t, room_light(t, &cases[i].room).succeeded, cases[i].succeeds);
        EXPECT_MESSAGE(t, cases[i].name, cases[i].text);
    }
}

static const char *odd_keys(Test *t, const char *names) {
    static const char *const values[] = {"0",   "1", "-1",           "2",   "1e30", "-1e30", "1e-30",
                                         "nan", "x", "1e30 -1e30 0", "slab"};
    TextArray keys = text_split(t->arena, names, " ");
    const char *text = "";
    for (int i = 0; i < keys.count; i++)
        if (test_random(t, 0, 1) < 0.25)
            text = JOIN(t, text, keys.items[i], "=",
                        values[(size_t)test_random(t, 0, 1e6) % COUNT_OF(values)], ";");
    return text;
}

static void test_odd_values(Test *t) {
    for (int i = 0; i < 40; i++) {
        test_case(t, "odd values in keys, %d", i);
        Room room = {
            odd_keys(
                t,
                "_range _gamma _dist _minlight _mincolor _maxlight _sunlight _sun_mangle _sunlight2 _dirt "
                "_dirtdepth _dirtgain _dirtscale _bouncescale _surflightscale _surflight_atten _phong_angle"),
            odd_keys(
                t, "light wait delay _falloff _color mangle angle _softangle _deviance _sun _dirt _dirtgain "
                   "_dirt_on_radius _dirt_off_radius _project_texture _project_fov _light_channel_mask"),
            JOIN(t, "_surface=slab;",
                 odd_keys(t, "light _surface_radiosity _surface_offset _surface_spotlight")),
            i % 2 ? "-bounce -lux -bspxhdr -lightgrid" : "",
            "sky1",
            "func_wall",
            odd_keys(
                t,
                "_shadow alpha _minlight _maxlight _lightcolorscale _autominlight _surflight_style _phong")};
        LitMap map = room_light(t, &room);
        EXPECT(t, map.succeeded && map.bsp.lighting.size);
    }
}

static void test_command(Test *t) {
    test_case(t, "maprad IN.bsp OUT.bsp leaves the input alone, and reads IN.rad");
    const char *folder = test_folder(t);
    Bsp bsp = room_compile(t, &(Room){0}, NULL);
    EXPECT(t, bsp_write(&bsp, path_join(t->arena, folder, "in.bsp"), t->diag));
    test_write(t, folder, "in.rad", bytes_of_text("floor 255 0 0 100 // red\r\n"));
    Ran ran = test_run(
        t, folder,
        "cp in.bsp old.bsp && maprad -lux in.bsp out.bsp && cmp in.bsp old.bsp && ls out.lit out.lux");
    EXPECT_EQ(t, ran.status, 0);

    test_case(t, "a .lit and a .lux that no longer fit are removed");
    ran = test_run(t, folder, "rm in.rad && maprad -visapprox rays -minlight 10 out && ! ls out.l[iu][tx]");
    EXPECT_EQ(t, ran.status, 0);
    EXPECT_CONTAINS(t, ran.output, "-visapprox has no effect");
}

static void test_foreign_keys(Test *t) {
    static const struct {
        const char *name, *first_texture, *json;
        bool readable;
        Rgb light;
    } cases[] = {
        {"keys beside a map of ericw-tools",
         "skip",
         "{\"minlight\" : 80.0, \"minlight_color\" : [ 255, 0, 0 ], \"is_special\": false}",
         true,
         {40, 0, 0}},
        {"a switch among them", "skip", "{\"minlight\":80,\"no_minlight\":true}", true, {0, 0, 0}},
        {"left beside another compiler's map", "wall", "{\"minlight\":80}", true, {10, 10, 10}},
        {"cut short", "skip", "{\"minlight\":", false, {0, 0, 0}},
        {"for a texinfo that is not there", "skip", "{}, \"9999\": {}", false, {0, 0, 0}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_case(t, "NAME.texinfo.json: %s", cases[i].name);
        Bsp bsp = room_compile(t, &(Room){.world = "_minlight=20"}, NULL);
        memcpy(bsp.textures.items[0].name, cases[i].first_texture, sizeof "skip");
        const char *json = "{";
        for (int k = 0; k < bsp.texinfos.count; k++)
            json = text_format(t->arena, "%s%s\r\n\t\"%d\" : %s", json, k ? "," : "", k, cases[i].json);
        const char *path =
            test_write(t, test_folder(t), "room.texinfo.json", bytes_of_text(JOIN(t, json, "}")));
        if (!cases[i].readable) {
            EXPECT(t, !surface_keys_adopt(t->arena, &bsp, path, t->diag));
            EXPECT_MESSAGE(t, "damaged-texinfo-file", "run qbsp again");
            continue;
        }
        EXPECT(t, surface_keys_adopt(t->arena, &bsp, path, t->diag));
        LitMap map = room_light_with(t, &bsp, "", t->pool, simd_best());
        Rgb found = room_luxel(t, &map, (Probe){0});
        EXPECT_EQ(t, found.r, cases[i].light.r);
        EXPECT_EQ(t, found.g, cases[i].light.g);
    }
}

static void test_triggers(Test *t) {
    test_case(t, "a trigger gets no lightmap, though its faces are marked as lit");
    Bsp bsp = room_compile(t, &(Room){"_minlight=20", .slab = "trigger_once", "", "trigger"}, NULL);
    for (int i = 0; i < bsp.texinfos.count; i++) bsp.texinfos.items[i].flags = 0;
    LitMap map = room_light_with(t, &bsp, "", t->pool, simd_best());
    EXPECT_EQ(t, room_luxel_offset(t, &map.bsp, (Probe){.point = {{0, 0, 65}}, .model = 1}), -1);
    EXPECT_EQ(t, room_luxel(t, &map, (Probe){0}).r, 10);
}

void test_rad_quake_files(Test *t) {
    test_colour_files(t);
    test_other_lattices(t);
    test_grid(t);
    test_styles(t);
    test_same_bytes(t);
    test_bad_input(t);
    test_odd_values(t);
    test_command(t);
    test_foreign_keys(t);
    test_triggers(t);
}
