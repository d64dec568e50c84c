/* The files that GoldSrc's lighting reads and the textures that it makes: .rad files, models, embedded
 * lightmaps. */
#include "rad/models/goldsrc/studio_model.h"
#include "support/files/plate_model.h"
#include "support/goldsrc_room.h"

static const Probe MIDDLE = {.point = {{0, 0, 0}}}, CEILING = {{{0, 0, 256}}, {{0, 0, -1}}};

/* Runs maprad itself on maps/room.bsp in `folder`. */
static LitMap light_in(Test *t, const char *folder, const GoldsrcRoom *room, Ran *ran) {
    const char *path = text_format(t->arena, "%s/maps/room.bsp", folder);
    Bsp bsp = goldsrc_room_compile(t, room, NULL);
    LitMap map = {0};
    EXPECT(t, bsp_write(&bsp, path, t->diag));
    *ran = test_run(t, folder, "maprad -blur 1 -bounce 0 %s maps/room", room->flags ? room->flags : "");
    map.succeeded = ran->status == 0 && bsp_read(t->arena, path, &map.bsp, t->diag);
    return map;
}

static const char *game_folder(Test *t) {
    const char *folder = test_folder(t);
    EXPECT_EQ(t, test_run(t, folder, "mkdir maps models").status, 0);
    return folder;
}

static void test_rad_files(Test *t) {
    static const struct {
        const char *name, *shared, *own, *named;
        Rgb glow;
        const char *message;
    } cases[] = {
        {"no file", .glow = {5, 5, 5}},
        {"lights.rad outranks info_texlights", "white 10\n", .glow = {10, 10, 10}},
        {"the map's file outranks that", "white 10\n", "WHITE 20 30 40\n", .glow = {20, 30, 40}},
        {"and -lights all", "white 10\n", "white 20\n", "white 255 0 51 50", {50, 0, 10}},
        {"the last line wins", "white 10\nwhite 11\n", .glow = {11, 11, 11}},
        {"comments", "// white 1\n\n white 12 // white 2\n//", .glow = {12, 12, 12}},
        {"a file from Windows", "\xef\xbb\xbfwhite\t13\t14 15\r\n\r\n", .glow = {13, 14, 15}},
        {"a name is whole", "whit 10\nwhiter 10\n", .glow = {5, 5, 5}},
        {"two numbers", "red 1\nwhite 10 20\n", .glow = {5, 5, 5}, "lights.rad:2"},
        {"a decimal comma", "white 20 40 60 127,5\n", .glow = {10, 20, 30}},
        {"commas between", "white 20, 40, 60\n", .glow = {20, 40, 60}},
        {"a comma in doubt", "white 1,000\n", .glow = {5, 5, 5}, "lights.rad:1"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_case(t, "%s", cases[i].name);
        const char *folder = game_folder(t);
        if (cases[i].shared) test_write(t, folder, "maps/lights.rad", bytes_of_text(cases[i].shared));
        if (cases[i].own) test_write(t, folder, "maps/room.rad", bytes_of_text(cases[i].own));
        if (cases[i].named) test_write(t, folder, "more.rad", bytes_of_text(cases[i].named));
        GoldsrcRoom room = {
            .entities = "info_texlights:white=5", cases[i].named ? "-lights more" : "", .ceiling = "white"};
        Ran ran;
        LitMap map = light_in(t, folder, &room, &ran);
        expect_light(t, &map, CEILING, cases[i].glow, 0);
        if (cases[i].message)
            EXPECT_CONTAINS(t, ran.output, cases[i].message);
        else
            EXPECT(t, !strstr(ran.output, "warning"));
    }
}

static void test_model_shadows(Test *t) {
    enum { ADDITIVE = 0x20, MASKED = 0x40 };
    static const struct {
        const char *entity, *flags;
        int texture_flags;
        bool shadowed; /* the floor's middle */
    } cases[] = {
        {"env_static:origin=-16 0 40", "", 0, true},
        {"env_static:origin=-16 0 40", "-nostudioshadow", 0, false},
        {"env_static:origin=-16 0 40;spawnflags=4", "", 0, false},
        {"cycler:origin=-16 0 40", "", 0, false},
        {"cycler:origin=-16 0 40;zhlt_studioshadow=1", "", 0, true},
        {"env_static:origin=-100 0 40", "", 0, false},
        {"env_static:origin=-100 0 40;scale=2", "", 0, true},
        {"env_static:origin=-100 0 40;scale=2;xform=1 2 2", "", 0, false},
        {"env_static:origin=0 -48 40;angles=0 90 0", "", 0, true},
        {"env_static:origin=0 -48 40;angles=0 -90 0", "", 0, false},
        {"env_static:origin=-16 0 -12;angles=45 0 0", "", 0, true},
        {"env_static:origin=-16 0 -7", "", 0, false},
        {"env_static:origin=-16 0 40", "", ADDITIVE, false},
        {"env_static:origin=-16 0 40", "", MASKED, false},
        {"env_static:origin=-48 0 40", "", MASKED, true},
        {"env_static:origin=-16 0 40;zhlt_shadowmode=2", "", MASKED, true},
        {"env_static:origin=-40 0 40;angles=0 45 0", "", 0, false},
        {"env_static:origin=-40 0 40;angles=0 45 0;zhlt_shadowmode=0", "", 0, true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_case(t, "the shadow of %s %s, texture flags %d", cases[i].entity, cases[i].flags,
                  cases[i].texture_flags);
        const char *folder = game_folder(t);
        test_write(t, folder, "models/plate.mdl", plate_model(t->arena, cases[i].texture_flags));
        Ran ran;
        LitMap map = light_in(
            t, folder,
            &(GoldsrcRoom){"", JOIN(t, cases[i].entity, ";model=models/plate.mdl"), cases[i].flags}, &ran);
        expect_light(t, &map, MIDDLE, rgb_grey(cases[i].shadowed ? 0 : 800000.0f / (128 * 128)), 0);
    }
}

static void test_bad_models(Test *t) {
    test_case(t, "a missing model and a damaged one are reported");
    Bytes model = plate_model(t->arena, 0x40);
    const char *folder = game_folder(t);
    test_write(t, folder, "models/cut.mdl", (Bytes){model.data, 500});
    Ran ran;
    EXPECT(t, light_in(t, folder,
                       &(GoldsrcRoom){"", "env_static:model=models/cut.mdl|env_static:model=models/none.mdl"},
                       &ran)
                  .succeeded);
    EXPECT_CONTAINS(t, ran.output, "cut.mdl is damaged");
    EXPECT_CONTAINS(t, ran.output, "none.mdl is not found");

    test_case(t, "a model that is cut short is refused");
    for (size_t size = 0; size <= model.size; size++) {
        Bytes part = {ARENA_COPY(t->arena, uint8_t, model.data, size), size};
        StudioTriangles triangles = {0};
        EXPECT_EQ(t, studio_read_triangles(t->arena, part, part, 0, 0, &triangles), size == model.size);
    }

    test_case(t, "a changed model gives no more triangles than it has room for");
    for (int round = 0; round < 3000; round++) {
        uint8_t *copy = ARENA_COPY(t->arena, uint8_t, model.data, model.size);
        for (int i = 0; i < 3; i++) {
            size_t at = (size_t)test_random(t, 140, (double)model.size);
            copy[at] = (uint8_t)test_random(t, 0, 256);
        }
        StudioTriangles triangles = {0};
        studio_read_triangles(t->arena, (Bytes){copy, model.size}, (Bytes){copy, model.size}, round,
                              round % 3, &triangles);
        EXPECT(t, (size_t)triangles.count <= model.size / 4);
    }
}

/* The palette index of a face's texture at a point. */
static int texel_of(const Bsp *bsp, const BspFace *face, Vec3 point) {
    const Texture *texture = bsp_face_texture(bsp, face);
    int at[2];
    for (int axis = 0; axis < 2; axis++)
        at[axis] = (int)floorf(bsp_texel_coordinate(&bsp->texinfos.items[face->texinfo], axis, point));
    return texture
        ->mips[0][(at[1] & (texture->height - 1)) * texture->width + (at[0] & (texture->width - 1))];
}

static void test_embedded_lightmaps(Test *t) {
    for (int step = 1; step <= 4; step *= 4) {
        test_case(t, "a lightmap embedded at resolution %d", step);
        GoldsrcRoom room = {
            "_light=150;origin=0 0 128.5",
            .slab = text_format(t->arena, "zhlt_embedlightmap=1;zhlt_embedlightmapresolution=%d", step),
            "{grate"};
        LitMap map = goldsrc_room_light(t, &room, NULL);
        const BspFace *face = NULL;
        if (!EXPECT(t, count_faces_at(&map.bsp, 1, vec3(0, 0, 48), vec3(0, 0, 1), &face))) continue;
        const Texture *texture = bsp_face_texture(&map.bsp, face);
        EXPECT(t, text_starts(texture->name, "{_rad"));
        EXPECT_EQ(t, texture->width * step, 128);
        EXPECT_EQ(t, texel_of(&map.bsp, face, vec3(16, 0, 48)), TEXTURE_CLEAR_INDEX);
        double byte = goldsrc_byte(337500 * 80 / pow(80 * 80 + 16 * 16, 1.5));
        EXPECT_NEAR(t, texture->palette[3 * texel_of(&map.bsp, face, vec3(-16, 0, 48))],
                    255 * pow(byte / 188, 1.05), 2);

        LitMap again = room_light_with(t, &map.bsp, "-blur 1 -bounce 0", t->pool, simd_best());
        Bytes first, second;
        EXPECT(t, bsp_encode(t->arena, &map.bsp, &first, t->diag) &&
                      bsp_encode(t->arena, &again.bsp, &second, t->diag) && first.size == second.size &&
                      memcmp(first.data, second.data, first.size) == 0);
    }
    test_case(t, "a resolution that is no power of two");
    EXPECT(t, !goldsrc_room_light(
                   t, &(GoldsrcRoom){"", .slab = "zhlt_embedlightmap=1;zhlt_embedlightmapresolution=3"}, NULL)
                   .succeeded);
    EXPECT_MESSAGE(t, "bad-key-value", "not 3");
}

void test_rad_goldsrc_files(Test *t) {
    test_rad_files(t);
    test_model_shadows(t);
    test_bad_models(t);
    test_embedded_lightmaps(t);
}
