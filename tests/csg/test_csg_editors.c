/* Editors' own files, written here from their layouts. Each holds the same small scene. */
#include "csg/source.h"
#include "mapcore/file.h"
#include "support/compile.h"
#include "support/files/editor_files.h"

static bool import(Test *t, Bytes file, const char *name, SourceOptions options, Map *map) {
    return source_import(t->arena, file, name, options, map, t->diag);
}

static const char *classes_of(Test *t, const Map *map) {
    const char *text = "";
    for (int i = 0; i < map->entities.count; i++)
        text = text_format(t->arena, "%s%s:%d ", text, entity_class(&map->entities.items[i].keys),
                           map->entities.items[i].brushes.count);
    return text;
}

static void expect_scene(Test *t, const Map *map) {
    const MapEntity *entities = map->entities.items;
    Box box = map_brush_box(t->arena, entities[0].brushes.items);
    EXPECT(t, vec3_near(box.min, vec3(0, 0, 0), 0) && vec3_near(box.max, vec3(64, 32, 16), 0));
    const MapSide *top = &entities[0].brushes.items->sides[5];
    EXPECT_TEXT(t, map->textures.items[top->texture], "stone");
    EXPECT_EQ(t, side_projection(top).axes[0][0], 2);
    EXPECT_EQ(t, side_projection(top).axes[0][3], 5);
    EXPECT_EQ(t, side_projection(top).axes[1][1], -0.25);
    EXPECT_EQ(t, side_projection(top).axes[1][3], 7);
    EXPECT_TEXT(t, entity_text(&entities[1].keys, "origin"), "1 2 3");
    EXPECT_TEXT(t, entity_text(&entities[1].keys, "spawnflags"), "4");
    EXPECT_TEXT(t, entity_text(&entities[1].keys, "targetname"), "lamp");
    EXPECT(t, !entity_has(&entities[2].keys, "origin"));
}

static void test_formats_alike(Test *t) {
    static const struct {
        const char *name;
        int version;
    } files[] = {{"a.rmf", 22},  {"a.RMF", 18},  {"a.rmf", 16}, {"a.rmf", 14},
                 {"a.jmf", 121}, {"a.jmf", 122}, {"a.vmf", 0}};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        test_case(t, "%s, version %d, with and without what is hidden", files[i].name, files[i].version);
        Bytes file = editor_file(t->arena, files[i].name, (EditorScene){files[i].version});
        Map map;
        if (!EXPECT(t, import(t, file, files[i].name, (SourceOptions){HIDDEN_KEEP}, &map))) continue;
        EXPECT_TEXT(t, classes_of(t, &map), "worldspawn:2 light:0 func_wall:1 func_door:1 info_null:0 ");
        expect_scene(t, &map);
        if (!EXPECT(t, import(t, file, files[i].name, (SourceOptions){HIDDEN_DROP}, &map))) continue;
        EXPECT_TEXT(t, classes_of(t, &map), "worldspawn:1 light:0 func_wall:1 ");
        EXPECT_MESSAGE(t, "hidden-objects", "3 hidden brushes and entities are left out");
        if (EXPECT(t, import(t, file, files[i].name, (SourceOptions){HIDDEN_AS_EDITOR}, &map)))
            EXPECT_EQ(t, map.entities.count, files[i].version ? 5 : 3);

        test_case(t, "%s, version %d, is refused when cut short", files[i].name, files[i].version);
        EXPECT(t, !import(t, (Bytes){file.data, file.size - 3}, files[i].name, (SourceOptions){0}, &map));
        EXPECT_MESSAGE(t, files[i].version ? "damaged-source" : "map-syntax", files[i].name);
    }
}

static void test_paths(Test *t, const char *name, int version) {
    static const char *const chains[] = {"p>turn turn>p02 p02> ", "p>turn turn>p02 p02>p ",
                                         "p>turn turn>p02 p02>p03 p03>p "};
    for (int direction = 0; direction < 3; direction++) {
        test_case(t, "%s: a path of direction %d", name, direction);
        Map map;
        Bytes file =
            editor_file(t->arena, name, (EditorScene){version, .path_direction_plus_one = direction + 1});
        if (!EXPECT(t, import(t, file, name, (SourceOptions){0}, &map))) continue;
        const char *chain = "";
        for (int i = 5; i < map.entities.count; i++) {
            const Entity *keys = &map.entities.items[i].keys;
            chain = JOIN(t, chain, entity_text(keys, "targetname"), ">", entity_text(keys, "target"), " ");
            EXPECT_TEXT(t, entity_class(keys), "path_corner");
            EXPECT_TEXT(t, entity_text(keys, "wait"), "2");
            EXPECT_EQ(t, entity_vector(keys, "origin").x, i == 8 ? 100 : 100 * (i - 5));
        }
        EXPECT_TEXT(t, chain, chains[direction]);
    }
}

static void test_bent_face(Test *t, const char *name, int version) {
    for (int lift = -4; lift <= 4; lift += 8) {
        test_case(t, "%s: a corner that is moved by %d stays where it was drawn", name, lift);
        Bytes file = editor_file(t->arena, name, (EditorScene){version, .corner_lift = lift});
        Map map;
        if (!EXPECT(t, import(t, file, name, (SourceOptions){0}, &map))) continue;
        EXPECT_MESSAGE(t, "bent-face", "cut into triangles");
        EXPECT_EQ(t, map.entities.items->brushes.items->side_count, 7);
        Polytope body = map_brush_polytope(t->arena, map.entities.items->brushes.items);
        for (int i = 0; i < body.count; i++) {
            Vec3 point = body.corners[i].point;
            if (point.z > 1) EXPECT_NEAR(t, point.z, point.x > 63 && point.y > 31 ? 16 + lift : 16, 1e-6);
        }
        if (EXPECT(t, import(t, file, name, (SourceOptions){.keeps_bent_faces = true}, &map)))
            EXPECT_EQ(t, map.entities.items->brushes.items->side_count, 6);
    }
}

static void test_vmf(Test *t) {
    static const struct {
        const char *text, *name, *part;
    } cases[] = {
        {"entity { classname prop_static }", "no-equivalent", "no prop_static"},
        {"entity { classname a connections { OnTrigger b } }", "no-equivalent", "inputs and outputs"},
        {"entity { solid { side {\n plane \"(0 0 1,024) (0 1 0) (1 0 0)\" "
         "uaxis \"[1 0 0 0] 1\" vaxis \"[0 1 0 0] 1\" } } }",
         "decimal-comma", "a.vmf:3:"},
        {"entity { solid { side { plane \"(0 0 0)\" } } }", "map-syntax", "\"plane\" with 9 numbers"},
        {"entity { \"a\" \"b\n }", "map-syntax", "a.vmf:2:"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_case(t, "a .vmf with %s", cases[i].text);
        Map map;
        EXPECT_EQ(t,
                  import(t, bytes_of_text(JOIN(t, "World { classname worldspawn } // x\n", cases[i].text)),
                         "a.vmf", (SourceOptions){0}, &map),
                  text_equals(cases[i].name, "no-equivalent"));
        EXPECT_MESSAGE(t, cases[i].name, cases[i].part);
    }
    test_case(t, "Source's tool materials become the game's");
    Map map;
    if (!EXPECT(t, import(t, editor_file(t->arena, "a.vmf", (EditorScene){0}), "a.vmf", (SourceOptions){0},
                          &map)))
        return;
    source_name_tools(t->arena, &map, game_of(GAME_QUAKE), t->diag);
    EXPECT_TEXT(t, map.textures.items[map.entities.items->brushes.items->sides->texture], "skip");
}

static void test_by_name(Test *t) {
    test_case(t, "the tools take an editor's file by its name or its stem, and leave it as it is");
    const char *folder = test_folder(t);
    test_write(t, folder, "a.jmf", editor_file(t->arena, "a.jmf", (EditorScene){122}));
    test_write(t, folder, "b.rmf", bytes_of_text("{ \"classname\" \"worldspawn\" }"));
    expect_run(t, folder,
               "cp a.jmf kept && mapcsg a -placeholders -logfile a.jmf && mapcsg -placeholders a.jmf && "
               "mapbsp -nofill a.jmf && cmp "
               "a.jmf kept && ls",
               FAILURE_NONE, "a.bsp");
    expect_run(t, folder, "mapcsg b", FAILURE_INPUT, "[foreign-source]");
    test_case(t, "-strict turns a warning into a failure");
    expect_run(t, folder, "mapcsg -placeholders -strict a", FAILURE_INPUT, "[strict]");
}

void test_csg_editors(Test *t) {
    test_formats_alike(t);
    test_paths(t, "a.rmf", 22);
    test_paths(t, "a.jmf", 122);
    test_bent_face(t, "a.rmf", 22);
    test_bent_face(t, "a.jmf", 122);
    test_vmf(t);
    test_by_name(t);
}
