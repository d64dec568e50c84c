/* The modes as they are run: their files, their answers and their errors. */
#include "mapcore/file.h"
#include "modes/common/pictures.h"
#include "modes/export/render.h"
#include "support/sketch.h"

static Bytes read_whole(Test *t, const char *folder, const char *name) {
    Bytes bytes = {0};
    EXPECT(t, file_read(t->arena, path_join(t->arena, folder, name), &bytes, t->diag));
    return bytes;
}

static Image checkers(Test *t, int side, uint8_t alpha) {
    Image image = image_create(t->arena, side, side);
    for (int i = 0; i < side * side; i++)
        memcpy(image.pixels + 4 * (size_t)i,
               i % side < side / 2 ? (uint8_t[4]){200, 40, 10, 255} : (uint8_t[4]){10, 90, 200, alpha}, 4);
    return image;
}

/* A lit room, whose textures come from pictures. */
static const char *make_level(Test *t) {
    test_case(t, "a WAD is made of pictures, and a map of that");
    const char *folder = test_folder(t);
    expect_run(t, folder, "mkdir art", 0, "");
    test_write(t, folder, "art/wall.png", image_encode_png(t->arena, checkers(t, 64, 255)));
    test_write(t, folder, "art/{bars.png", image_encode_png(t->arena, checkers(t, 32, 0)));
    test_write(t, folder, "a.map",
               bytes_of_text(sketch_text(
                   t, "@worldspawn wad=art.wad | box 0 -64 0 64 64 10 CLIP | box 96 -256 0 128 200 256 wall |"
                      "@light origin=0 0 200;_light=255 255 255 300;note=</script> |"
                      "@func_door_rotating | block {bars | box 24 24 120 40 40 136 ORIGIN")));
    expect_run(t, folder, "mapcsg -makewad art.wad art && mapcsg a && mapbsp a && mapvis a && maprad -fast a",
               0, "textures: 2");
    expect_run(t, folder, "cp a.bsp kept && rm a.log && echo 'mapcsg failed:' >a.err", 0, "");
    return folder;
}

static void test_commands(Test *t, const char *folder) {
    static const struct {
        const char *command;
        Failure status;
        const char *part;
    } cases[] = {
        {"mapbsp -info a", 0, "name {bars, width 32, height 32, faces 6, embedded no"},
        {"mapbsp -info -json a.bsp", 0, "\"wads\": [\n    \"art.wad\"\n  ],\n  \"exit_code\": 0"},
        {"mapbsp -info -json none 2>/dev/null", FAILURE_INPUT, "\"exit_code\": 1"},
        {"mapbsp -check a", 0, "valid: yes"},
        {"mapbsp -check -engine quake a", FAILURE_USAGE, "does not run GoldSrc maps"},
        {"mapbsp -info -check a", FAILURE_USAGE, "second mode"},
        {"mapbsp -info -nofill a", 0, "-nofill has no effect"},
        {"mapbsp -point 0 0 128 a", 0, "classname func_door_rotating, hulls solid solid solid solid"},
        {"mapbsp -trace -99 0 99 -to -99 0 -1 -hull 3 a", 0, "fraction 0.8096875, end -99 0 18.03125"},
        {"printf '# two\\n9 9 20 9 9 -9 0\\r\\n9 70 60 9 70 0\\n' >t.txt && mapbsp -trace t.txt a", 0,
         "end 9 70 46.03125"},
        {"printf '\\n1 2 3\\n' >t.txt && mapbsp -trace t.txt a", FAILURE_INPUT, "t.txt:2: error"},
        {"mapbsp -trace 0 0 0 a", FAILURE_USAGE, "-to"},
        {"mapbsp -snags -hull 1 a && test -s a.snags.pts", 0, "kind ledge, hull 1, size 10"},
        {"mapbsp -snags -pointfile a.map a", FAILURE_USAGE, ".pts"},
        {"mapbsp -diff a.bsp a", 0, "differences: none"},
        {"mapbsp -simulate 'wait 1; expect feet = 0' a", 0, "frame 100"},
        {"mapbsp -simulate 'wait 1; expect feet > 1' a", FAILURE_INPUT, "feet is 0.03"},
        {"mapbsp -simulate 'start 0 0 40;' a", FAILURE_INPUT, "add a wait"},
        {"mapvis -report -top 1 a", 0, "from cluster"},
        {"mapvis -report -threads 1 a >one && mapvis -report -threads 2 -simd none a | cmp - one", 0, ""},
        {"maprad -preview -width 64 -height 48 a && test -s a.overview.png", 0, "a.start1.png"},
        {"mapbsp -export a.html a && grep -c '</script>' a.html", 0, "a.html\n2\n"},
        {"mapbsp -export a.gltf -units 32 -for godot a && cat a.gltf", 0,
         "\"name\":\"func_door_rotating_3n\",\"translation\":[1,4,-1]"},
        {"cat a.gltf", 0, "worldspawn_0_00-colonly"},
        {"cat a.gltf", 0, "\"name\":\"wall_m\""},
        {"mapbsp -export a.obj -units 100 -for unreal a && test -s a_textures/wall_0.png && cat a.obj", 0,
         "\nv -256 -256 256\n"},
        {"mapcsg -export b.glb a", 0, "collision shapes: 9"},
        {"mapbsp -export a.map a", FAILURE_USAGE, ".glb"},
        {"mapbsp -decompile a.map a", FAILURE_USAGE, "[file-exists]"},
        {"mapcsg -convert a.map a", FAILURE_USAGE, "[file-exists]"},
        {"mapbsp -export art.wad a", FAILURE_USAGE, "[file-exists]"},
        {"mapbsp -decompile d.vmf a && mapcsg -convert e.rmf d.vmf && mapcsg -convert f.map e && mapcsg f && "
         "mapbsp f && mapbsp -diff f.bsp a",
         0, "differences: none"},
        {"mapbsp -export a.ent a && mapbsp -import a.ent a.bsp same.bsp && cmp a.bsp same.bsp", 0, ""},
        {"sed s/300/77/ a.ent >b.ent && mapbsp -import b.ent same && mapbsp -export c.ent same && cmp b.ent "
         "c.ent",
         0, ""},
        {"sed 's/[*]1/*9/' a.ent >b.ent && mapbsp -import b.ent a", FAILURE_INPUT, "[missing-model]"},
        {"mapbsp -export out/ a && cmp out/wall.png art/wall.png", 0, "textures: 2"},
        {"mapbsp -import out same && mapbsp -info same", 0, "faces 6, embedded yes"},
        {"echo x >out/bad.png && mapcsg -makewad b.wad out", FAILURE_INPUT, "[bad-image]"},
        {"cmp a.bsp kept && test ! -e a.log && cat a.err", 0, "mapcsg failed:"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_case(t, "%s", cases[i].command);
        expect_run(t, folder, cases[i].command, cases[i].status, cases[i].part);
    }
}

static void test_picture(Test *t, const char *folder) {
    test_case(t, "a picture shows the texture times the light, the right way round");
    expect_run(t, folder, "maprad -preview -camera -224 0 32 -angles 90 90 0 -fov 60 -width 32 -height 32 a",
               0, "a.camera.png");
    Image image;
    if (!EXPECT(t, image_parse(t->arena, read_whole(t, folder, "a.camera.png"), "a", &image, t->diag)))
        return;
    const uint8_t *left = image_pixel(image, 8, 16), *right = image_pixel(image, 24, 16);
    EXPECT(t, left[0] > 20 && left[0] < 200 && right[2] > 20 && right[2] < 200);
    EXPECT_NEAR(t, left[0] / 5.0, left[1], 1.5);
    EXPECT_NEAR(t, right[2] * 0.45, right[1], 1.5);
}

static void test_meshes(Test *t) {
    test_case(t, "corners along an edge stay, and no triangle is flat");
    const Vec3 points[] = {vec3(0, 0, 0), vec3(0, 4, 0), vec3(0, 8, 0),
                           vec3(8, 0, 0), vec3(6, 0, 0), vec3(3, 0, 0)};
    for (int first = 0; first < 6; first++) {
        Vec3 turned[6];
        for (int i = 0; i < 6; i++) turned[i] = points[(first + i) % 6];
        Mesh mesh = {0};
        mesh_add_polygon(t->arena, &mesh, (Winding){turned, 6}, vec3(0, 0, 1), 0);
        double area = 0;
        for (const int *at = mesh.indices.items; at < mesh.indices.items + mesh.indices.count; at += 3)
            area +=
                vec3_cross(vec3_sub(turned[at[1]], turned[at[0]]), vec3_sub(turned[at[2]], turned[at[0]])).z /
                2;
        EXPECT_EQ(t, mesh.faces.count, 4);
        EXPECT_EQ(t, area, 32);
    }

    test_case(t, "Quake's glowing colours serve only where they match");
    Image image = image_create(t->arena, 16, 16);
    for (size_t i = 0; i < 256; i++) memcpy(image.pixels + 4 * i, quake_palette() + 3 * (size_t)250, 3);
    image.pixels[1]++;
    Texture texture = picture_to_texture(t->arena, "lamp", image, game_of(GAME_QUAKE));
    EXPECT(t, texture.mips[0][0] < 224 && texture.mips[0][1] == 250);
}

void test_modes(Test *t) {
    const char *folder = make_level(t);
    test_commands(t, folder);
    test_picture(t, folder);
    test_meshes(t);
}
