/* The files that a Quake 3 compile reads, and the tools on its sample. */
#include "core/formats/archive/zip_writer.h"
#include "core/games/files/shader.h"
#include "csg/rules/quake3/model_files.h"
#include "mapcore/file.h"
#include "support/quake3_level.h"

static void test_jpeg(Test *t, bool is_progressive) {
    test_case(t, "a %s JPEG", is_progressive ? "progressive" : "baseline");
    Bytes file = gradient_jpeg(is_progressive);
    Image image = {0}, rough = {0};
    int size[2] = {0};
    if (!EXPECT(t, image_parse(t->arena, file, "a", &image, t->diag) &&
                       image_measure(file, "a", size, t->diag) &&
                       image_parse_rough(t->arena, file, "a", &rough, t->diag)))
        return;
    EXPECT(t, image.width == 19 && image.height == 17 && size[0] == 19 && size[1] == 17 && rough.width == 3);
    double worst = 0;
    for (int y = 0; y < 17; y++) {
        for (int x = 0; x < 19; x++) {
            const int wanted[4] = {40 + 9 * x, 200 - 8 * y, 60 + 4 * x + 4 * y, 255};
            for (int channel = 0; channel < 4; channel++)
                worst = max_of(worst, fabs((double)image_pixel(image, x, y)[channel] - wanted[channel]));
        }
    }
    EXPECT_NEAR(t, worst, 0, is_progressive ? 12 : 4);
    EXPECT_NEAR(t, image_pixel(rough, 0, 0)[0] + image_pixel(rough, 1, 1)[0], 2 * (40 + 9 * 7.5), 6);
    int accepted = 0;
    for (size_t cut = 3; cut < file.size; cut++)
        accepted += image_parse(t->arena, (Bytes){ARENA_COPY(t->arena, uint8_t, file.data, cut), cut}, "a",
                                &image, t->diag);
    EXPECT_EQ(t, accepted, 0);
}

static void write_archive(Test *t, const char *game, const char *name, const char *light) {
    ZipWriter zip = zip_writer_start(t->arena);
    zip_writer_add(&zip, "Scripts/Packed.shader",
                   bytes_of_text(JOIN(t, "textures/packed/lamp\n{\nq3map_surfacelight ", light,
                                      "\n{\nanimMap 2 textures/packed/Frame.tga\n}\n}\n")));
    zip_writer_add(&zip, "textures/packed/frame.jpg", gradient_jpeg(false));
    zip_writer_save(&zip, path_join(t->arena, game, name), t->diag);
}

static void test_shaders(Test *t) {
    test_case(t, "shaders come from folders and archives, and the later archive wins");
    const char *game = quake3_game(t);
    write_archive(t, game, "a.pk3", "1");
    write_archive(t, game, "b.pk3", "2");
    test_write(t, game, "c.pk3", bytes_of_text("PK, but no more than that"));
    test_write(
        t, game, "scripts/bad.shader",
        bytes_of_text("bad/one\n{\nq3map_sun 1 1\nq3map_novel\nq3map_baseShader bad/one\n}\nbad/two\n{\n"));
    Shaders shaders = shaders_open(t->arena, t->pool, &(TextArray){&game, 1, 1}, t->diag);
    Shader lamp = shaders_find(t->arena, &shaders, "TEXTURES\\packed/lamp.tga", t->diag);
    int size[2];
    EXPECT(t, lamp.light == 2 && shader_measure(t->arena, &shaders, &lamp, size, t->diag) && size[0] == 19);
    EXPECT_EQ(t, shaders_find(t->arena, &shaders, "textures/test/wall", t->diag).surface_flags, 0);
    EXPECT_EQ(t, shaders_find(t->arena, &shaders, "textures/common/clip", t->diag).surface_flags, 0x4cb0);
    EXPECT_TEXT(t, shaders_find(t->arena, &shaders, "textures/test/flag", t->diag).stage_image,
                "textures/test/pane.tga");
    shaders_find(t->arena, &shaders, "bad/one", t->diag);
    EXPECT_MESSAGE(t, "damaged-zip", "c.pk3: warning:");
    EXPECT_MESSAGE(t, "bad-shader", "bad.shader:8: warning: this brace");
    EXPECT_MESSAGE(t, "bad-shader", "bad.shader:3: warning: q3map_sun takes 6");
    EXPECT_MESSAGE(t, "key-without-effect", "q3map_novel");
    EXPECT_EQ(t, t->diag->error_count, 0);

    test_case(t, "a changed byte in an archive is noticed");
    Bytes file, contents;
    Zip zip;
    if (!EXPECT(t, file_read(t->arena, JOIN(t, game, "/a.pk3"), &file, t->diag))) return;
    uint8_t *changed = ARENA_COPY(t->arena, uint8_t, file.data, file.size);
    changed[60] ^= 4;
    EXPECT(t, zip_open(t->arena, test_write(t, game, "d.zip", (Bytes){changed, file.size}), &zip, t->diag) &&
                  !zip_read(t->arena, &zip, &zip.entries.items[0], &contents, t->diag) &&
                  zip_read(t->arena, &zip, &zip.entries.items[1], &contents, t->diag));
}

static void test_models(Test *t) {
    test_case(t, "a model that is cut short, or names a missing vertex, is refused");
    Bytes file = square_model(t->arena, ".md3");
    ModelFile model;
    int accepted = 0;
    for (size_t cut = 1; cut <= file.size; cut++)
        accepted += model_parse(t->arena, (Bytes){ARENA_COPY(t->arena, uint8_t, file.data, cut), cut},
                                "a.md3", 0, &model, t->diag);
    EXPECT_EQ(t, accepted, 1);
    EXPECT(t, !model_parse(t->arena, bytes_of_text("v 0 0 0\nf 1 1 2\n"), "a.obj", 0, &model, t->diag));
    EXPECT(t, !model_parse(t->arena, bytes_of_text("*MESH_FACE 0: A: 0 B: 0 C: 0\n"), "a.ase", 0, &model,
                           t->diag));
}

static void test_sample(Test *t) {
    test_case(t, "the sample compiles without a warning, with its curves, fog and two areas");
    const char *folder = test_folder(t);
    expect_run(t, folder,
               "cp \"$TEST_BUILD/maps/foundry.map\" . && mapcompile -strict -gamedir \"$TEST_BUILD/maps\" "
               "-rad '-bounce 1 -samples 2' foundry",
               FAILURE_NONE, "Quake 3");
    expect_run(t, folder, "mapbsp -strict -check foundry", FAILURE_NONE, "valid");
    const char *info = test_run(t, folder, "mapbsp -info -json foundry | tr -d ' \\n'").output;
    EXPECT_CONTAINS(t, info, "\"curves\":9,\"fogs\":1,");
    EXPECT_CONTAINS(t, info, "\"areas\":2,");

    test_case(t, "its bytes do not depend on threads, kernels, or stages that are run again");
    expect_run(t, folder,
               "cp foundry.bsp first.bsp && mapbsp -threads 3 foundry && mapvis foundry && maprad foundry && "
               "mapvis -simd none foundry && "
               "maprad -threads 1 -simd none -bounce 1 -samples 2 foundry && cmp foundry.bsp first.bsp",
               FAILURE_NONE, "finished");

    test_case(t, "it is exported, and decompiled to a map that compiles to the same");
    expect_run(t, folder,
               "mapbsp -strict -export a.glb foundry && mapbsp -export a.html foundry && mapbsp -decompile "
               "again.map foundry && "
               "mapcompile -strict -gamedir \"$TEST_BUILD/maps\" again",
               FAILURE_NONE, "maprad finished");
    Bsp first = {0}, again = {0};
    if (!EXPECT(t, bsp_read(t->arena, JOIN(t, folder, "/first.bsp"), &first, t->diag) &&
                       bsp_read(t->arena, JOIN(t, folder, "/again.bsp"), &again, t->diag)))
        return;
    EXPECT(t, first.brushes.count == again.brushes.count && first.surfaces.count == again.surfaces.count &&
                  first.leaves.count == again.leaves.count);
    Found before = surface_at(t, &first, vec3(-300, 50, 0), vec3(0, 0, 1)),
          after = surface_at(t, &again, vec3(-300, 50, 0), vec3(0, 0, 1));
    EXPECT(t, before.surface >= 0 && fabsf(before.point.texture[0] - after.point.texture[0]) +
                                             fabsf(before.point.texture[1] - after.point.texture[1]) <
                                         1e-3);
    expect_run(t, folder, "mapbsp -snags foundry", FAILURE_INPUT, "[foreign-bsp]");

    test_case(t, "a leak's .lin has one point on each line, as Radiant reads it");
    expect_run(t, folder, "sed 's/\"1248 0 32\"/\"1248 0 999\"/' foundry.map >open.map && mapcompile open",
               FAILURE_LEAK, "[leak]");
    EXPECT_TEXT(t, test_run(t, folder, "head -n 1 open.lin").output, "1248 0 1000\n");
}

void test_quake3_files(Test *t) {
    test_jpeg(t, false);
    test_jpeg(t, true);
    test_shaders(t);
    test_models(t);
    test_sample(t);
}
