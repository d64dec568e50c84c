/* Random maps with odd texture names, sizes, animations, liquids, triggers and entity text. Each oddity is
 * one that the compiler mends, or one that it must refuse. What compiles must pass the check as a player has
 * it: read back from its bytes, and with the WADs. ODD_MAPS="0 1999" picks other seeds. */
#include "mapcore/file.h"
#include "support/compile.h"
#include "support/files/plain_wad.h"
#include <stdlib.h>

enum { USUAL_MAPS = 60, WADS = 2 };

typedef struct {
    Test *t;
    EngineId id;
    const Engine *engine;
    const char *wads[WADS]; /* the textures of each */
    const char *brushes, *entities;
    const char *refusal; /* the name of an error that it must get, if any */
    int serial;          /* keeps the oddities' names and places apart */
} OddMap;

static int pick(const OddMap *map, int count) { return (int)test_random(map->t, 0, count); }
static bool one_in(const OddMap *map, int count) { return !pick(map, count); }
#define PICK_FROM(map, list) (list)[pick(map, (int)COUNT_OF(list))]

static const char *in_any_case(const OddMap *map, const char *name) {
    char *text = text_format(map->t->arena, "%s", name);
    int style = pick(map, 3);
    for (char *at = text; *at; at++)
        if (*at >= 'a' && *at <= 'z' && (style == 1 || (style == 2 && one_in(map, 2)))) *at += 'A' - 'a';
    return text;
}

/* Into one WAD or both, each in its own case, and perhaps with a stale name in its header. */
static void store(OddMap *map, const char *name, const char *size) {
    for (int wad = pick(map, WADS), last = wad + pick(map, WADS - wad); wad <= last; wad++)
        map->wads[wad] =
            JOIN(map->t, map->wads[wad], " ", in_any_case(map, name), one_in(map, 6) ? "=+9stale" : "", size);
}

static Vec3 next_place(OddMap *map) {
    int row = map->serial / 4, column = map->serial++ % 4;
    return vec3(column * 96 - 160, row * 96 - 160, 0);
}

static void add_block(OddMap *map, const char *texture) {
    Vec3 at = next_place(map);
    map->brushes = JOIN(map->t, map->brushes,
                        text_box(map->t, (Box){at, vec3_add(at, vec3_splat(48))}, in_any_case(map, texture)));
}

static void odd_name(OddMap *map) {
    static const char *const starts[] = {"{",  "~",   "scroll", "water",          "laser",          "}",
                                         "x~", "a.b", "\xe9",   "fourteen_bytes", "sixteen_bytes__"};
    const char *name = text_format(map->t->arena, "%s%c", PICK_FROM(map, starts), 'a' + map->serial);
    if (one_in(map, 12))
        map->refusal = "missing-texture";
    else
        store(map, name, "");
    add_block(map, name);
}

static void odd_size(OddMap *map) {
    static const char *const sizes[] = {":16x16",    ":48x16", ":512x512", ":528x512",
                                        ":1024x512", ":72x72", ":64x8"};
    int size = pick(map, (int)COUNT_OF(sizes));
    const char *name = text_format(map->t->arena, "sized%d", map->serial);
    if (size == 4 && map->id == ENGINE_QUAKE) map->refusal = "engine-limit";
    if (size > 4 && (map->id == ENGINE_QUAKE || map->id == ENGINE_HALF_LIFE))
        map->refusal = "bad-texture-size";
    store(map, name, sizes[size]);
    add_block(map, name);
}

static void odd_animation(OddMap *map) {
    static const char *const stems[] = {"lamp", "~lamp", "a~b", "", "twelve_bytes"};
    const char *stem = text_format(map->t->arena, "%s%c", PICK_FROM(map, stems), 'a' + map->serial);
    char sign = one_in(map, 3) ? '-' : '+';
    const char *frames = one_in(map, 10) ? "x" : "01239abj";
    if (*frames == 'x' && map->id != ENGINE_XASH && (sign == '+' || map->engine->game == GAME_GOLDSRC))
        map->refusal = "bad-animation";
    for (int i = 0, used = pick(map, (int)strlen(frames)); frames[i]; i++) {
        const char *name = text_format(map->t->arena, "%c%c%s", sign, frames[i], stem);
        if (i == used || one_in(map, 2)) store(map, name, one_in(map, 4) ? ":32x32" : "");
        if (i == used) add_block(map, name);
    }
}

static void odd_pool(OddMap *map) {
    const char *kind = one_in(map, 3)                    ? "sky"
                       : map->engine->game == GAME_QUAKE ? "*water"
                                                         : "!water",
               *name = text_format(map->t->arena, "%s%d", kind, map->serial);
    store(map, name, *name == 's' ? ":256x128" : "");
    const char *pool = text_prism(map->t, next_place(map), test_random(map->t, 30, 45), 32,
                                  50 + pick(map, 30), in_any_case(map, name));
    if (one_in(map, 4))
        map->brushes = JOIN(map->t, map->brushes, pool);
    else
        map->entities = JOIN(map->t, map->entities, text_entity(map->t, "func_wall", "", pool));
}

static void odd_trigger(OddMap *map) {
    Vec3 reach = vec3(test_random(map->t, 100, 2200), test_random(map->t, 100, 500), 64);
    const char *name = map->engine->game == GAME_QUAKE ? "trigger" : "aaatrigger";
    map->entities =
        JOIN(map->t, map->entities,
             text_entity(map->t, "trigger_once", "",
                         text_box(map->t, (Box){vec3_negate(reach), reach}, in_any_case(map, name))));
}

static void odd_text(OddMap *map) {
    static const char *const pairs[] = {"message=}", "message=} x",    "}=1",
                                        "message={", "a=// b",         "a=\\\"b\\\" c",
                                        "a=c:\\d",   "a=info_notnull", "a=\xff\t"};
    static const int lengths[] = {1021, 1022, 1023, 1024, 2047, 2048};
    static const int longest[ENGINE_COUNT] = {
        [ENGINE_HALF_LIFE] = 1022, [ENGINE_XASH] = 2047, [ENGINE_QUAKE] = 1023, [ENGINE_QUAKESPASM] = 1023};
    const char *pair = PICK_FROM(map, pairs);
    if (one_in(map, 4)) {
        int length = PICK_FROM(map, lengths);
        pair = text_format(map->t->arena, "message=%0*d", length, 0);
        if (length > longest[map->id]) map->refusal = "long-key";
    }
    map->entities = JOIN(map->t, map->entities,
                         text_entity(map->t, "info_notnull", JOIN(map->t, "origin=0 0 99;", pair), NULL));
}

static void try_map(Test *t, long seed) {
    static const EngineId ids[] = {ENGINE_HALF_LIFE, ENGINE_QUAKE, ENGINE_HALF_LIFE, ENGINE_QUAKESPASM,
                                   ENGINE_XASH};
    static void (*const oddities[])(OddMap *) = {odd_name, odd_size,    odd_animation, odd_animation,
                                                 odd_pool, odd_trigger, odd_text};
    static const char *const wad_names[] = {"art.wad",    "art.wad",     "My Art.WAD",
                                            "art.v2.wad", "pldecal.wad", "art.tex"},
                             *const csg_flags[] = {"",
                                                   "",
                                                   "-litwater 0",
                                                   "-nowadautodetect",
                                                   "-notex",
                                                   "-nonullifytrigger",
                                                   "-splitsky"},
                             *const bsp_flags[] = {"", "", "-maxedges 0", "-nohull2", "-noclip", "-notjunc"};
    EngineId id = ids[seed % (long)COUNT_OF(ids)];
    test_case(t, "odd map %ld, for %s", seed, engine_names[id]);
    OddMap map = {t, id, engine_of(id), {"wall", "floor"}, "", ""};
    for (int count = 2 + pick(&map, 5); count; count--) PICK_FROM(&map, oddities)(&map);

    const char *folder = test_folder(t), *second = PICK_FROM(&map, wad_names);
    write_plain_wad(t, folder, "base.wad", map.engine->game, map.wads[0]);
    write_plain_wad(t, folder, second, map.engine->game, map.wads[1]);
    const char *text = JOIN(t, "{\n\"wad\" \"c:\\wads\\base.wad;gone.wad;", second, "\"",
                            text_level(t, map.brushes, map.entities) + 1),
               *csg = JOIN(t, "-placeholders 0 ", PICK_FROM(&map, csg_flags)),
               *bsp = JOIN(t, "-engine ", engine_names[id], " ", PICK_FROM(&map, bsp_flags));
    test_write(t, folder, "test.map", bytes_of_text(text));
    Compiled compiled = compile_in(t, folder, map.engine->game, text, csg, bsp);
    if (map.refusal) {
        /* A missing texture ends the run before the engine's check. */
        EXPECT(t, !compiled.succeeded &&
                      (diag_find(t->diag, map.refusal) || diag_find(t->diag, "missing-texture")));
    } else if (EXPECT(t, compiled.succeeded)) {
        const char *path = text_format(t->arena, "%s/%s.bsp", folder, engine_names[id]);
        Diag *faults = diag_create(t->arena);
        EXPECT(t, engine_check(t->arena, map.engine, &compiled.bsp,
                               (EngineCheck){path, .warns = true, .wad_folders = &(TextArray){&folder, 1, 1}},
                               faults));
        EXPECT(t, !diag_find(faults, "bad-texture-name"));
        EXPECT(t, bsp_write(&compiled.bsp, path, t->diag)); /* for other checkers to try */
    }
}

void test_random_oddities(Test *t) {
    double range[2] = {0, USUAL_MAPS - 1};
    const char *asked = getenv("ODD_MAPS");
    if (asked) text_scan_numbers(asked, range, 2);
    for (long seed = (long)range[0]; seed <= (long)range[1]; seed++) try_map(t, seed);
}
