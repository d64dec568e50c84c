/* What mapvis writes into a map, and how it is called. */
#include "core/formats/bsp/surface_keys.h"
#include "mapcore/file.h"
#include "support/carved_world.h"
#include "vis/vis.h"

/* A sees B and C, C sees D and E; none of A, B and C sees F. G is walled in. */
static const char winding_hall[] = "A:.B..C#G\n"
                                   "######.##\n"
                                   "######D##\n"
                                   "######.##\n"
                                   "F.....E##\n";

static bool compute(Test *t, World *world, VisOptions options) {
    return vis_run(t->arena, &(Context){.pool = t->pool, .diag = t->diag}, &world->bsp, &world->portals,
                   &options, &world->bsp);
}

/* The letters of `plan` that `viewer` sees. */
static const char *seen_from(Test *t, const Bsp *bsp, const char *plan, char viewer) {
    Writer out = {.arena = t->arena};
    for (char letter = 'A'; strchr(plan, letter); letter++)
        if (world_sees(t->arena, bsp, plan_point(plan, viewer), plan_point(plan, letter)))
            write_8(&out, letter);
    return writer_text(&out);
}

static void test_sight(Test *t) {
    static const struct {
        const char *name, *plan, *seen;
        VisOptions options;
    } cases[] = {
        {"round a corner", winding_hall, "ABC", {.level = 4}},
        {"-fast sees round one corner, but not back again",
         winding_hall,
         "ABCDE",
         {.fast = true, .full = true}},
        {"-full", winding_hall, "ABC", {.full = true}},
        {"-level 0", winding_hall, "ABC", {.level = 0}},
        {"-maxdistance is between the nearest portals", winding_hall, "AB", {.max_distance = 128.5}},
        {"-maxdistance hides what is just that far", winding_hall, "A", {.max_distance = 128}},
        {"-maxdistance on a diagonal", "A...\n....\n...B\n", "AB", {.max_distance = 143.2}},
        {"-maxdistance just short of it", "A...\n....\n...B\n", "A", {.max_distance = 143}},
        {"through a doorway", "...#B\nA...C\n...#.\n...#.\n...#D\n", "ABC", {.level = 4}},
        {"not between two blocks that touch at a corner", "A.##\n..##\n##..\n##.B\n", "A", {.level = 4}},
        {"the shadow of a pillar", "..........C\nA#B........\n", "AC", {.level = 4}},
        {"a single leaf", "A#\n", "A", {.level = 4}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_case(t, "%s", cases[i].name);
        World world = world_from_plan(t->arena, BSP_29, cases[i].plan);
        EXPECT(t, compute(t, &world, cases[i].options));
        EXPECT_TEXT(t, seen_from(t, &world.bsp, cases[i].plan, 'A'), cases[i].seen);
    }
}

static const BspLeaf *leaf_at(const Bsp *bsp, Vec3 point) {
    return &bsp->leaves.items[bsp_leaf_at(bsp, 0, point)];
}

static void test_rows(Test *t) {
    test_case(t, "both leaves of a cluster see and are seen");
    World world = world_from_plan(t->arena, BSP_GOLDSRC, winding_hall);
    compute(t, &world, vis_default_options());
    Vec3 upper = plan_point(winding_hall, ':'), lower = vec3(upper.x, upper.y, 1),
         c = plan_point(winding_hall, 'C');
    EXPECT(t, leaf_at(&world.bsp, upper) != leaf_at(&world.bsp, lower));
    EXPECT(t, world_sees(t->arena, &world.bsp, c, upper) && world_sees(t->arena, &world.bsp, c, lower));
    EXPECT_EQ(t, leaf_at(&world.bsp, upper)->vis_offset, leaf_at(&world.bsp, lower)->vis_offset);
    EXPECT_EQ(t, world.bsp.leaves.items[0].vis_offset, -1);

    test_case(t, "equal rows are stored once");
    world = world_from_plan(t->arena, BSP_GOLDSRC, "....\n....\n");
    compute(t, &world, vis_default_options());
    EXPECT_EQ(t, world.bsp.visibility.size, 1);

    test_case(t, "runs of more than 255 zeros");
    Writer plan = {.arena = t->arena};
    for (int i = 0; i < 2100; i++) write_text(&plan, i == 0 ? "A#" : i == 2099 ? "B\n" : ".#");
    const char *cells = writer_text(&plan);
    world = world_from_plan(t->arena, BSP_2, cells);
    compute(t, &world, vis_default_options());
    EXPECT_TEXT(t, seen_from(t, &world.bsp, cells, 'A'), "A");
    EXPECT_TEXT(t, seen_from(t, &world.bsp, cells, 'B'), "B");
}

/* `keys` is "TILE CLASS KEY VALUE ...", with commas between entities. */
static void add_entities(Test *t, World *world, const char *keys) {
    TextArray entities = text_split(t->arena, keys, ",");
    for (int i = 0; i < entities.count; i++) {
        TextArray words = text_split(t->arena, entities.items[i], " ");
        Entity entity = {0};
        entity_set_vector(t->arena, &entity, "origin", plan_point(winding_hall, words.items[0][0]));
        entity_set(t->arena, &entity, "classname", words.items[1]);
        for (int j = 2; j + 1 < words.count; j += 2)
            entity_set(t->arena, &entity, words.items[j], words.items[j + 1]);
        ARRAY_PUSH(t->arena, &world->bsp.entities, entity);
    }
}

static void test_entities(Test *t) {
    static const struct {
        const char *entities, *from_a, *from_b, *from_g, *warning;
    } cases[] = {
        {"A info_overview_point", "ABCDEFG", "ABC", "G", NULL},
        {"G info_overview_point reverse 1", "ABCG", "ABCG", "G", NULL},
        {"A info_portal target x, G info_leaf targetname x", "ABCG", "ABC", "G", NULL},
        {"A info_portal target x neighbor 2, G info_leaf targetname x", "ABCG", "ABC", "G", NULL},
        {"A info_portal target x neighbor 3, G info_leaf targetname x", "ABCG", "ABCG", "G", NULL},
        {"G info_leaf targetname x, A info_portal target x, F info_leaf targetname x", "ABCF", "ABC", "G",
         NULL},
        {"A info_portal target x, G info_leaf targetname y", "ABC", "ABC", "G", "missing-target"},
        {"# info_overview_point reverse 1", "ABC", "ABC", "G", "entity-in-solid"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_case(t, "%s", cases[i].entities);
        World world = world_from_plan(t->arena, BSP_GOLDSRC, winding_hall);
        add_entities(t, &world, cases[i].entities);
        compute(t, &world, vis_default_options());
        EXPECT_TEXT(t, seen_from(t, &world.bsp, winding_hall, 'A'), cases[i].from_a);
        EXPECT_TEXT(t, seen_from(t, &world.bsp, winding_hall, 'B'), cases[i].from_b);
        EXPECT_TEXT(t, seen_from(t, &world.bsp, winding_hall, 'G'), cases[i].from_g);
        EXPECT_EQ(t, t->diag->warning_count, cases[i].warning != NULL);
        if (cases[i].warning) EXPECT_MESSAGE(t, cases[i].warning, "no effect");
    }
}

static void test_compile_parameters(Test *t) {
    static const struct {
        const char *keys;
        bool runs, fast, full;
    } cases[] = {{"", true, true, true},          {"hlvis 1", true, true, false},
                 {"hlvis 2", true, false, false}, {"hlvis 3", true, false, true},
                 {"hlvis 0", false, true, true},  {"hlvis 4", false, true, true}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_case(t, "info_compile_parameters with \"%s\"", cases[i].keys);
        World world = world_from_plan(t->arena, BSP_GOLDSRC, winding_hall);
        add_entities(t, &world, text_format(t->arena, "A info_compile_parameters %s", cases[i].keys));
        VisOptions options = {.fast = true, .full = true};
        EXPECT_EQ(t, vis_options_from_map(&options, &world.bsp, t->diag), cases[i].runs);
        EXPECT(t, options.fast == cases[i].fast && options.full == cases[i].full);
        if (!cases[i].runs) EXPECT_MESSAGE(t, "stage-disabled", "hlvis");
    }
}

static void mute_texinfo_zero(Test *t, Bsp *bsp) {
    SurfaceKeys keys = {0};
    Entity group = {0};
    entity_set(t->arena, &group, "classname", "func_group");
    entity_set(t->arena, &group, "_noambient", "1");
    ARRAY_PUSH(t->arena, &keys.groups, group);
    ARRAY_PUSH(t->arena, &keys.of_texinfo, 0);
    surface_keys_store(t->arena, bsp, &keys);
}

static void test_ambient(Test *t) {
    enum { SILENT = -1 };
    typedef enum { NO_KEY, ON_GROUP, ON_WORLD } Muting;
    static const struct {
        const char *texture;
        int sound;
        BspFormatId format;
        VisOptions options;
        Muting muting;
    } cases[] = {
        {"SKY4", AMBIENT_SKY, BSP_29, {.no_water_sound = true}, NO_KEY},
        {"*water0", AMBIENT_WATER, BSP_2, {.no_slime_sound = true}, NO_KEY},
        {"*04water1", AMBIENT_WATER, BSP_29, {.no_lava_sound = true}, NO_KEY},
        {"*slime1", AMBIENT_WATER, BSP_29, {.no_water_sound = true}, NO_KEY},
        {"*lava1", AMBIENT_LAVA, BSP_29, {.no_sky_sound = true}, NO_KEY},
        {"*teleport", SILENT, BSP_29, {0}, NO_KEY},
        {"sky", SILENT, BSP_GOLDSRC, {0}, NO_KEY},
        {"sky1", SILENT, BSP_29, {.no_ambient = true}, NO_KEY},
        {"sky2", SILENT, BSP_29, {.no_sky_sound = true}, NO_KEY},
        {"*water1", SILENT, BSP_29, {.no_water_sound = true}, NO_KEY},
        {"*slime2", SILENT, BSP_29, {.no_slime_sound = true}, NO_KEY},
        {"*lava2", SILENT, BSP_29, {.no_lava_sound = true}, NO_KEY},
        {"sky_muted", SILENT, BSP_29, {0}, ON_GROUP},
        {"sky_all_muted", SILENT, BSP_29, {0}, ON_WORLD},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_case(t, "the sound of %s", cases[i].texture);
        World world = world_from_plan(t->arena, cases[i].format, winding_hall);
        Bsp *bsp = &world.bsp;
        memcpy(bsp->textures.items[0].name, cases[i].texture, strlen(cases[i].texture) + 1);
        bsp->leaves.items[bsp_leaf_at(bsp, 0, plan_point(winding_hall, 'A'))].marksurface_count = 1;
        if (cases[i].muting == ON_GROUP) mute_texinfo_zero(t, bsp);
        if (cases[i].muting == ON_WORLD) entity_set(t->arena, &bsp->entities.items[0], "_noambient", "1");
        compute(t, &world, cases[i].options);
        for (int sound = 0; sound < AMBIENT_COUNT; sound++) {
            EXPECT_EQ(t, leaf_at(bsp, plan_point(winding_hall, 'C'))->ambient[sound],
                      255 * (sound == cases[i].sound));
            EXPECT_EQ(t, leaf_at(bsp, plan_point(winding_hall, 'E'))->ambient[sound], 0);
        }
    }
}

static const char *seen_in_file(Test *t, const char *folder) {
    Bsp bsp;
    return bsp_read(t->arena, path_join(t->arena, folder, "hall.bsp"), &bsp, t->diag)
               ? seen_from(t, &bsp, winding_hall, 'A')
               : "";
}

static void test_command(Test *t) {
    test_case(t, "mapvis runs twice, to the same bytes, and leaves the portal file alone");
    World world = world_from_plan(t->arena, BSP_GOLDSRC, winding_hall);
    const char *folder = test_folder(t);
    EXPECT(t, bsp_write(&world.bsp, path_join(t->arena, folder, "hall.bsp"), t->diag));
    test_write(t, folder, "hall.prt", portals_encode(t->arena, &world.portals, PORTALS_ZHLT));
    Ran ran = test_run(t, folder,
                       "cp hall.prt old.prt && mapvis hall && cp hall.bsp old.bsp && "
                       "mapvis hall.bsp -threads 3 && cmp hall.bsp old.bsp && cmp hall.prt old.prt");
    EXPECT_EQ(t, ran.status, 0);
    EXPECT_TEXT(t, seen_in_file(t, folder), "ABC");

    static const struct {
        const char *flags, *seen, *output;
    } cases[] = {
        {"-FAST -level 4", "ABCDE", "finished"},
        {"-visdist 130 -full", "AB", "finished"},
        {"-nofixprt -nostate -targetchecks 0.5 -port 21212", "ABC", "-nofixprt has no effect"},
        {"-chart", "ABC", "visibility bytes"},
        {"-noambient", "ABC", "-noambient has no effect"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_case(t, "mapvis %s", cases[i].flags);
        EXPECT_CONTAINS(t, test_run(t, folder, "mapvis %s hall", cases[i].flags).output, cases[i].output);
        EXPECT_TEXT(t, seen_in_file(t, folder), cases[i].seen);
    }

    test_case(t, "with two names, the first is only read");
    ran = test_run(t, folder,
                   "mapvis -fast hall.bsp rough.bsp && cmp hall.bsp old.bsp && ! cmp rough.bsp old.bsp");
    EXPECT_EQ(t, ran.status, 0);
}

void test_vis(Test *t) {
    test_sight(t);
    test_rows(t);
    test_entities(t);
    test_compile_parameters(t);
    test_ambient(t);
    test_command(t);
}
