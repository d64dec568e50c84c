/* The file formats: what is written is read back, and damaged files are refused or read safely. */
#include "core/formats/bsp/surface_keys.h"
#include "mapcore/file.h"
#include "mapcore/game.h"
#include "mapcore/portals.h"
#include "mapcore/wad.h"
#include "support/files/cube_bsp.h"
#include "support/validate.h"
#include <stdlib.h>

static const struct {
    const char *name, *magic;
    int node_size, face_size, clipnode_size, leaf_size, edge_size;
} formats[] = {
    [BSP_GOLDSRC] = {"v30", "\x1e\0\0\0", 24, 20, 8, 28, 4},
    [BSP_29] = {"BSP29", "\x1d\0\0\0", 24, 20, 8, 28, 4},
    [BSP_2] = {"BSP2", "BSP2", 44, 28, 12, 44, 8},
    [BSP_2PSB] = {"2PSB", "2PSB", 32, 28, 12, 32, 8},
};

#define RECORDS(array)                                                                                       \
    ((Bytes){(const uint8_t *)(array).items, (size_t)(array).count * sizeof *(array).items})

static Bytes encode(Test *t, const Bsp *bsp) {
    Bytes bytes = {0};
    EXPECT(t, bsp_encode(t->arena, bsp, &bytes, t->diag));
    return bytes;
}

static bool round_trip(Test *t, const Bsp *bsp, Bsp *read) {
    return EXPECT(t, bsp_parse(t->arena, encode(t, bsp), "cube.bsp", read, t->diag));
}

static int lump_size(Bytes file, int lump) {
    Reader in = {.bytes = file, .at = 8 + 8 * (size_t)lump};
    return read_i32(&in);
}

static void expect_same_texture(Test *t, const Texture *a, const Texture *b) {
    EXPECT_TEXT(t, a->name, b->name);
    if (!EXPECT(t, a->width == b->width && a->height == b->height && !a->palette == !b->palette)) return;
    for (int mip = 0; mip < TEXTURE_MIPS; mip++)
        EXPECT(t, !memcmp(a->mips[mip], b->mips[mip], (size_t)(a->width * a->height) >> 2 * mip));
    EXPECT(t, !memcmp(texture_palette(a), texture_palette(b), PALETTE_SIZE));
}

static void test_bsp_round_trip(Test *t, BspFormatId format) {
    test_case(t, "%s has the engines' layout, and reads back", formats[format].name);
    Bsp bsp = cube_bsp(t->arena, format), read;
    Bytes file = encode(t, &bsp);
    EXPECT(t, !memcmp(file.data, formats[format].magic, 4));
    EXPECT_EQ(t, lump_size(file, 5), 6 * formats[format].node_size);
    EXPECT_EQ(t, lump_size(file, 7), 6 * formats[format].face_size);
    EXPECT_EQ(t, lump_size(file, 9), 6 * formats[format].clipnode_size);
    EXPECT_EQ(t, lump_size(file, 10), 2 * formats[format].leaf_size);
    EXPECT_EQ(t, lump_size(file, 12), 13 * formats[format].edge_size);
    EXPECT_EQ(t, lump_size(file, 14), 64);
    if (!round_trip(t, &bsp, &read)) return;
    validate_bsp(t, &read);
    EXPECT_EQ(t, read.format, format);
    EXPECT(t, bytes_equal(RECORDS(read.planes), RECORDS(bsp.planes)));
    EXPECT(t, bytes_equal(RECORDS(read.vertices), RECORDS(bsp.vertices)));
    EXPECT(t, bytes_equal(RECORDS(read.texinfos), RECORDS(bsp.texinfos)));
    EXPECT(t, bytes_equal(RECORDS(read.faces), RECORDS(bsp.faces)));
    EXPECT(t, bytes_equal(RECORDS(read.clipnodes), RECORDS(bsp.clipnodes)));
    EXPECT(t, bytes_equal(RECORDS(read.surfedges), RECORDS(bsp.surfedges)));
    EXPECT(t, bytes_equal(read.lighting, bsp.lighting) && bytes_equal(read.visibility, bsp.visibility));
    EXPECT_EQ(t, read.leaves.items[1].ambient[AMBIENT_LAVA], 4);
    expect_same_texture(t, read.textures.items, bsp.textures.items);
    EXPECT(t, bytes_equal(encode(t, &read), file));
    EXPECT_EQ(t, bsp_contents_at(&read, 0, 1, vec3(63, 0, 0)), CONTENTS_EMPTY);
    EXPECT_EQ(t, bsp_contents_at(&read, 0, 0, vec3(0, 0, 65)), CONTENTS_SOLID);
}

static void test_bsp_corners(Test *t) {
    test_case(t, "whole-number boxes are rounded outwards");
    Bsp bsp = cube_bsp(t->arena, BSP_29), read;
    bsp.nodes.items[0].box = box_grow(bsp.nodes.items[0].box, 0.25);
    if (round_trip(t, &bsp, &read)) EXPECT_EQ(t, box_size(read.nodes.items[0].box).x, 2 * CUBE_RADIUS + 2);

    test_case(t, "absent and WAD-only textures keep their slots");
    ARRAY_PUSH(t->arena, &bsp.textures, (Texture){.absent = true});
    ARRAY_PUSH(t->arena, &bsp.textures, (Texture){.name = "outside", .width = 32, .height = 64});
    if (round_trip(t, &bsp, &read) && EXPECT_EQ(t, read.textures.count, 3)) {
        EXPECT(t, read.textures.items[1].absent);
        EXPECT(t, read.textures.items[2].height == 64 && !read.textures.items[2].mips[0]);
    }

    test_case(t, "BSP29 holds clipnodes past 32767, and v30 refuses them");
    while (bsp.clipnodes.count <= 40000)
        ARRAY_PUSH(t->arena, &bsp.clipnodes, (BspClipnode){0, {CONTENTS_EMPTY, CONTENTS_WATER}});
    bsp.clipnodes.items[0].children[1] = 40000;
    if (round_trip(t, &bsp, &read)) EXPECT(t, bytes_equal(RECORDS(read.clipnodes), RECORDS(bsp.clipnodes)));
    bsp.format = BSP_GOLDSRC;
    Bytes bytes;
    EXPECT(t, !bsp_encode(t->arena, &bsp, &bytes, t->diag));
    EXPECT_MESSAGE(t, "format-limit", "clipnodes");
    EXPECT_EQ(t, t->diag->failure, FAILURE_LIMIT);

    test_case(t, "only BSP2 holds far coordinates");
    bsp = cube_bsp(t->arena, BSP_2);
    bsp.vertices.items[0].at[0] = 40000;
    const char *excess;
    EXPECT(t, bsp_fits(&bsp, BSP_2, &excess));
    EXPECT(t, !bsp_fits(&bsp, BSP_2PSB, &excess));
    EXPECT_TEXT(t, excess, "coordinates");

    test_case(t, "a cycle of nodes is refused");
    bsp.nodes.items[5].children[1] = 0;
    EXPECT(t, !bsp_parse(t->arena, encode(t, &bsp), "cube.bsp", &read, t->diag));
    EXPECT_MESSAGE(t, "damaged-bsp", "do not form a tree");

    test_case(t, "another game's .bsp is refused");
    EXPECT(t, !bsp_parse(t->arena, bytes_of_text("IBSP...."), "q3.bsp", &read, t->diag));
    EXPECT_MESSAGE(t, "foreign-bsp", "q3.bsp");
}

static void test_extras(Test *t) {
    test_case(t, "BSPX lumps read back, whatever order they were set in");
    Bsp bsp = cube_bsp(t->arena, BSP_29), other = bsp, read;
    Bytes plain = encode(t, &bsp), odd = bytes_of_text("12345"), even = bytes_of_text("abcd");
    bsp_set_extra(t->arena, &bsp, "RGBLIGHTING", even);
    bsp_set_extra(t->arena, &bsp, "BRUSHLIST", even);
    bsp_set_extra(t->arena, &bsp, "BRUSHLIST", odd);
    bsp_set_extra(t->arena, &other, "BRUSHLIST", odd);
    bsp_set_extra(t->arena, &other, "RGBLIGHTING", even);
    EXPECT(t, bytes_equal(encode(t, &bsp), encode(t, &other)));
    if (!round_trip(t, &bsp, &read)) return;
    EXPECT(t, bytes_equal(bsp_extra(&read, "BRUSHLIST"), odd));
    EXPECT(t, bytes_equal(bsp_extra(&read, "RGBLIGHTING"), even));
    EXPECT_EQ(t, bsp_extra(&read, "LIGHTGRID").size, 0);

    test_case(t, "removing every BSPX lump leaves no trace");
    bsp_set_extra(t->arena, &read, "BRUSHLIST", (Bytes){0});
    bsp_set_extra(t->arena, &read, "RGBLIGHTING", (Bytes){0});
    EXPECT(t, bytes_equal(encode(t, &read), plain));
}

static Bsp cube_with_surface_keys(Test *t, BspFormatId format) {
    Bsp bsp = cube_bsp(t->arena, format);
    SurfaceKeys keys = {0};
    EXPECT(t, entities_parse(t->arena, "{\"classname\" \"func_group\" \"_phong\" \"1\"}", "a", &keys.groups,
                             t->diag));
    ARRAY_PUSH(t->arena, &keys.of_texinfo, -1);
    ARRAY_PUSH(t->arena, &keys.of_texinfo, 0);
    surface_keys_store(t->arena, &bsp, &keys);
    return bsp;
}

static void test_surface_keys(Test *t) {
    test_case(t, "surface keys travel in the .bsp");
    Bsp bsp = cube_with_surface_keys(t, BSP_29), read;
    SurfaceKeys keys;
    if (!round_trip(t, &bsp, &read) || !EXPECT(t, surface_keys_read(t->arena, &read, &keys, t->diag))) return;
    EXPECT(t, !surface_keys_of(&keys, 0) && !surface_keys_of(&keys, 5));
    const Entity *group = surface_keys_of(&keys, 1);
    EXPECT(t, group && entity_int(group, "_phong", 0) == 1);

    test_case(t, "surface keys that name a missing group are refused");
    keys.of_texinfo.items[1] = 1;
    surface_keys_store(t->arena, &read, &keys);
    EXPECT(t, !surface_keys_read(t->arena, &read, &keys, t->diag));
    EXPECT_MESSAGE(t, "damaged-bsp", "SURFACEKEYS");
}

static void test_entities(Test *t) {
    static const char text[] =
        "{\n\"classname\" \"worldspawn\"\n\"wad\" \"c:\\wads\\\"\n\"empty\" \"\"\n}\n"
        "{\n\"message\" \"a \\\"b\\\" {c} // d\"\n\"origin\" \"1 -2.5\"\n\"model\" \"*3\"\n}\n";
    test_case(t, "entity text reads back to the letter");
    Entities entities;
    if (!EXPECT(t, entities_parse(t->arena, text, "a.bsp", &entities, t->diag) && entities.count == 2))
        return;
    EXPECT_TEXT(t, entities_text(t->arena, &entities), text);
    Entity *world = &entities.items[0], *other = &entities.items[1];
    EXPECT_TEXT(t, entity_text(world, "wad"), "c:\\wads\\");
    EXPECT_EQ(t, entity_number(world, "empty", 7), 7);
    EXPECT(t, vec3_near(entity_vector(other, "origin"), vec3(1, -2.5, 0), 0));
    EXPECT(t, entity_model(world) == 0 && entity_model(other) == 3);
    EXPECT(t, entities_find(&entities, "model", "*3") == other);

    test_case(t, "keys keep their places as they are set and removed");
    entity_set_vector(t->arena, other, "origin", vec3(0.125, -0.0, 4096));
    entity_remove(other, "message");
    entity_set(t->arena, other, "style", "1e30");
    EXPECT_CONTAINS(t, entities_text(t->arena, &entities),
                    "{\n\"origin\" \"0.125 0 4096\"\n\"model\" \"*3\"\n\"style\"");
    EXPECT_EQ(t, entity_int(other, "style", 0), INT32_MAX);

    static const char *const damaged[] = {"{",       "}",   "{\"a\"}", "{\"a\" \"b", "{\"a\" \"b\"",
                                          "{a b c}", "{{}}"};
    for (size_t i = 0; i < COUNT_OF(damaged); i++) {
        test_case(t, "entity text %s is refused", damaged[i]);
        EXPECT(t, !entities_parse(t->arena, damaged[i], "a.bsp", &entities, t->diag));
        EXPECT_MESSAGE(t, "damaged-bsp", "entity 0");
    }
}

static void test_portal_writer(Test *t) {
#define PORTAL "3 0 1 (0 0 0) (0 64.5 0) (0 0 -0.000001) \n"
    static const struct {
        const char *name;
        PortalDialect dialect;
        int leaf_count;
        const char *text;
    } cases[] = {
        {"PRT1", PORTALS_PRT, 2, "PRT1\n2\n1\n" PORTAL},
        {"PRT2", PORTALS_PRT, 3, "PRT2\n3\n2\n1\n" PORTAL "0 -1\n1 2 -1\n"},
        {"clusters", PORTALS_CLUSTERS, 3, "PRT1\n2\n1\n" PORTAL},
        {"zhlt", PORTALS_ZHLT, 3, "2\n1\n1\n2\n" PORTAL},
        {"J.A.C.K.", PORTALS_JACK, 3, "2\n1\n" PORTAL},
    };
    const Vec3 points[] = {vec3(0, -1e-9, 0), vec3(0, 64.5, 0), vec3(0, 0, -1e-6)};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_case(t, "portal file: %s", cases[i].name);
        PortalGraph graph = {.cluster_count = 2};
        for (int leaf = 0; leaf < cases[i].leaf_count; leaf++)
            ARRAY_PUSH(t->arena, &graph.leaf_clusters, leaf > 0);
        ARRAY_PUSH(t->arena, &graph.portals, (Portal){{points, 3}, {0, 1}});
        Bytes file = portals_encode(t->arena, &graph, cases[i].dialect);
        EXPECT_TEXT(t, text_copy(t->arena, (const char *)file.data, file.size), cases[i].text);
    }
}

static void test_wad(Test *t, BspFormatId format) {
    test_case(t, "a WAD for %s reads back", formats[format].name);
    Texture textures[2], read;
    textures[0] = textures[1] = cube_bsp(t->arena, format).textures.items[0];
    textures[1].name[0] = 'W';
    bool has_palettes = format == BSP_GOLDSRC;
    const char *folder = test_folder(t);
    const char *path = test_write(t, folder, "Art.wad", wad_encode(t->arena, textures, 2, has_palettes));
    Wad wad;
    if (!EXPECT(t, wad_open(t->arena, path, &wad, t->diag))) return;
    EXPECT_EQ(t, wad.has_palettes, has_palettes);
    EXPECT(t, !wad_find(&wad, "wal"));
    const WadEntry *entry = wad_find(&wad, "WALL");
    bool found = entry && wad_read_texture(t->arena, &wad, entry, &read, t->diag);
    EXPECT(t, found);
    if (found) expect_same_texture(t, &read, &textures[0]);

    TextArray folders = {0};
    ARRAY_PUSH(t->arena, &folders, folder);
    EXPECT_CONTAINS(t, wad_locate(t->arena, "C:\\Games\\valve\\ART.WAD", &folders), folder);
    EXPECT(t, !wad_locate(t->arena, "C:\\Games\\valve\\other.wad", &folders));
}

/* Reads a file, and uses all that a stage would. */
typedef bool FileUse(Arena *arena, Bytes file, const char *folder, Diag *diag);

static void touch_texture(const Texture *texture) {
    for (int mip = 0; texture->mips[0] && mip < TEXTURE_MIPS; mip++)
        hash_bytes(texture->mips[mip], (size_t)(texture->width >> mip) * (size_t)(texture->height >> mip));
    hash_bytes(texture_palette(texture), PALETTE_SIZE);
}

static bool use_bsp(Arena *arena, Bytes file, const char *folder, Diag *diag) {
    Bsp bsp;
    SurfaceKeys keys;
    if (!bsp_parse(arena, file, folder, &bsp, diag) || !surface_keys_read(arena, &bsp, &keys, diag))
        return false;
    validate_findings(arena, &bsp);
    for (int i = 0; i < bsp.textures.count; i++) touch_texture(&bsp.textures.items[i]);
    for (int hull = 0; hull < game_of_format(bsp.format)->hull_count; hull++)
        bsp_contents_at(&bsp, 0, hull, vec3_splat(0));
    return bsp_encode(arena, &bsp, &file, diag);
}

static bool use_wad(Arena *arena, Bytes file, const char *folder, Diag *diag) {
    const char *path = path_join(arena, folder, "damaged.wad");
    Wad wad;
    if (!file_remove(path, diag) || !file_write(path, file, diag) || !wad_open(arena, path, &wad, diag))
        return false;
    for (int i = 0; i < wad.entries.count; i++) {
        Texture texture;
        if (!wad_read_texture(arena, &wad, &wad.entries.items[i], &texture, diag)) return false;
        touch_texture(&texture);
    }
    return true;
}

/* The copy has exactly its own size, so that a sanitizer sees any overrun. Returns whether it was used. */
static bool use_copy(Test *t, FileUse *use, Bytes file, int changes, const char *folder) {
    static const uint8_t extremes[] = {0, 1, 0x7f, 0x80, 0xff};
    uint8_t *copy = malloc(file.size + !file.size);
    if (!copy) abort();
    memcpy(copy, file.data, file.size);
    for (int i = 0; i < changes; i++) {
        size_t at = (size_t)test_random(t, 0, (double)file.size), pick = (size_t)test_random(t, 0, 256);
        copy[at] = pick % 2 ? extremes[pick % COUNT_OF(extremes)] : (uint8_t)(copy[at] + pick);
    }
    Arena *arena = arena_create_child(t->arena);
    Diag *diag = diag_create(arena);
    bool used = use(arena, (Bytes){copy, file.size}, folder, diag);
    EXPECT_EQ(t, diag->error_count, !used);
    arena_destroy(arena);
    free(copy);
    return used;
}

/* `needed` bytes of `file` must be there; the rest is padding or optional. */
static void test_damage(Test *t, const char *name, FileUse *use, Bytes file, size_t needed) {
    enum { ALTERED_COPIES = 1500 };
    test_case(t, "every prefix of %s is refused or read safely", name);
    const char *folder = test_folder(t);
    for (size_t size = 0; size < file.size; size++)
        if (use_copy(t, use, (Bytes){file.data, size}, 0, folder)) EXPECT(t, size >= needed);
    EXPECT(t, use_copy(t, use, file, 0, folder));

    test_case(t, "altered copies of %s are refused or read safely", name);
    int used = 0;
    for (int i = 0; i < ALTERED_COPIES; i++) used += use_copy(t, use, file, 1 + i % 4, folder);
    EXPECT(t, used > 0 && used < ALTERED_COPIES);
}

void test_formats(Test *t) {
    for (BspFormatId format = BSP_GOLDSRC; format <= BSP_2PSB; format++) {
        test_bsp_round_trip(t, format);
        Bsp plain = cube_bsp(t->arena, format), bsp = cube_with_surface_keys(t, format);
        size_t needed = encode(t, &plain).size;
        test_damage(t, formats[format].name, use_bsp, encode(t, &bsp), needed);
        if (format > BSP_29) continue;
        test_wad(t, format);
        Bytes wad = wad_encode(t->arena, bsp.textures.items, 1, format == BSP_GOLDSRC);
        test_damage(t, format == BSP_GOLDSRC ? "WAD3" : "WAD2", use_wad, wad, wad.size);
    }
    test_bsp_corners(t);
    test_extras(t);
    test_surface_keys(t);
    test_entities(t);
    test_portal_writer(t);
}
