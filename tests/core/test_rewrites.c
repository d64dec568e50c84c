/* Whatever rewrites a .bsp changes only what it means to. The files are taken apart and put together here,
 * without the reader and the writer that are being tested. */
#include "mapcore/file.h"
#include "mapcore/wad.h"
#include "support/files/cube_bsp.h"
#include "support/quake3_level.h"
#include "support/sketch.h"

enum {
    ENTITIES,
    PLANES,
    TEXTURES,
    VERTICES,
    VIS,
    NODES,
    TEXINFOS,
    FACES,
    LIGHT,
    CLIPNODES,
    LEAVES,
    MODELS = 14
};
enum {
    Q3_SHADERS = 1,
    Q3_PLANES,
    Q3_NODES,
    Q3_LEAVES,
    Q3_POINTS = 10,
    Q3_SURFACES = 13,
    Q3_LIGHT,
    Q3_GRID,
    Q3_VIS
};
enum { USUAL_LUMPS = 15, XASH_LUMPS = 12, MAX_LUMPS = USUAL_LUMPS + XASH_LUMPS, ROUNDS = 4 };
#define BIT(lump) (1u << (lump))
#define NOT_A_NUMBER 0x7fc00001

typedef struct {
    GameId game;
    bool is_xash, is_blue_shift;
    Bytes start, lumps[MAX_LUMPS], tail;
    const char *gaps[MAX_LUMPS];
    int order[MAX_LUMPS];
    ARRAY(BspxLump) extras;
} Parts;

static int lump_count(const Parts *parts) {
    return parts->game == GAME_QUAKE3 ? 17 : parts->is_xash ? MAX_LUMPS : USUAL_LUMPS;
}

static int entry_of(const Parts *parts, int lump) {
    if (parts->is_blue_shift && lump < 2) lump = 1 - lump;
    return (parts->game == GAME_QUAKE3 ? 8 : lump < USUAL_LUMPS ? 4 : 12) + 8 * lump;
}

static int number_at(Bytes bytes, int at) { return read_i32(&(Reader){bytes, (size_t)at}); }

static Bytes entry_at(Bytes file, int at) {
    Bytes lump;
    bytes_slice(file, number_at(file, at), number_at(file, at + 4), &lump);
    return lump;
}

/* `parts` says what kind of file it is. */
static Parts take_apart(Test *t, Parts parts, Bytes file) {
    int end = 0;
    parts.start = (Bytes){file.data, (size_t)entry_of(&(Parts){parts.game}, 0)};
    parts.extras.count = parts.extras.capacity = 0;
    for (int i = 0; i < lump_count(&parts); i++) {
        parts.lumps[i] = entry_at(file, entry_of(&parts, i));
        end = max_int(end, (number_at(file, entry_of(&parts, i)) + (int)parts.lumps[i].size + 3) / 4 * 4);
    }
    if ((size_t)end + 8 > file.size || memcmp(file.data + end, "BSPX", 4) != 0) return parts;
    for (int i = 0; i < number_at(file, end + 4); i++) {
        BspxLump lump = {.data = entry_at(file, end + 32 + 32 * i)};
        memcpy(lump.name, file.data + end + 8 + 32 * (size_t)i, BSPX_NAME_SIZE);
        ARRAY_PUSH(t->arena, &parts.extras, lump);
    }
    return parts;
}

static void append_lump(Writer *out, int entry, Bytes lump) {
    write_32_at(out, entry, out->bytes.count);
    write_32_at(out, entry + 4, (int64_t)lump.size);
    write_bytes(out, lump);
    write_padding(out, 4);
}

static Bytes put_together(Test *t, const Parts *parts) {
    Writer out = {.arena = t->arena};
    write_bytes(&out, parts->start);
    write_name(&out, "", (size_t)(entry_of(parts, lump_count(parts) - 1) + 8 - out.bytes.count));
    if (parts->is_xash) memcpy(out.bytes.items + 124, "XASH\4", 6);
    for (int i = 0; i < lump_count(parts); i++) {
        int lump = parts->order[i];
        write_text(&out, parts->gaps[lump] ? parts->gaps[lump] : "");
        write_padding(&out, 4);
        append_lump(&out, entry_of(parts, lump), parts->lumps[lump]);
    }
    int directory = out.bytes.count + 8;
    if (parts->extras.count) write_text(&out, "BSPX"), write_32(&out, parts->extras.count);
    for (int i = 0; i < parts->extras.count; i++) write_name(&out, parts->extras.items[i].name, 32);
    for (int i = 0; i < parts->extras.count; i++)
        append_lump(&out, directory + 32 * i + BSPX_NAME_SIZE, parts->extras.items[i].data);
    write_bytes(&out, parts->tail);
    return bytes_of(&out.bytes);
}

static Parts plain_parts(Test *t, GameId game, Bytes file) {
    Parts parts = take_apart(t, (Parts){game}, file);
    for (int i = 0; i < MAX_LUMPS; i++) parts.order[i] = i;
    return parts;
}

static int pick(Test *t, int count) { return (int)test_random(t, 0, count); }

static Bytes random_bytes(Test *t) {
    Writer out = {.arena = t->arena};
    for (int i = pick(t, 40); i >= 0; i--) write_8(&out, 1 + pick(t, 255));
    return bytes_of(&out.bytes);
}

/* At the lump's end, this makes it longer. */
static void set_number(Test *t, Bytes *lump, size_t at, int64_t number) {
    Writer out = {.arena = t->arena};
    write_bytes(&out, *lump);
    while ((size_t)out.bytes.count < at + 4) write_8(&out, 0);
    write_32_at(&out, (int)at, number);
    *lump = bytes_of(&out.bytes);
}

static Bytes odd_entities(Test *t, Bytes lump) {
    static const char *const ends[] = {"\n", "\r\n", " ", "\t\n\n", " // {\"a\" \"b\"}\n"};
    Writer out = {.arena = t->arena};
    write_text(&out, "// made by hand\n");
    for (const uint8_t *at = lump.data; *at; at++)
        write_bytes(&out, *at == '\n' ? bytes_of_text(ends[pick(t, COUNT_OF(ends))]) : (Bytes){at, 1});
    write_text(&out, "{\"classname\" \"multi_manager\" \"gate\" \"1\" \"dir\" \"c:\\\" gate 5\n"
                     "\"\" \"\" \"text\" \"{ } \\\"b\\\" \xe9\"\n}\x1a");
    write_8(&out, 0);
    write_bytes(&out, random_bytes(t));
    return bytes_of(&out.bytes);
}

/* Numbers that no compiler of ours writes, and no engine minds. */
static void add_odd_records(Test *t, Parts *parts) {
    Bytes *lumps = parts->lumps;
    if (parts->game == GAME_QUAKE3) {
        set_number(t, &lumps[Q3_SHADERS], 60, 0x01020304);
        set_number(t, &lumps[Q3_PLANES], lumps[Q3_PLANES].size + 12, NOT_A_NUMBER);
        set_number(t, &lumps[Q3_POINTS], 12, NOT_A_NUMBER);
        lumps[Q3_LEAVES] = (Bytes){lumps[Q3_LEAVES].data + 48, lumps[Q3_LEAVES].size - 48};
        for (int at = 4; (size_t)at < lumps[Q3_NODES].size; at += at % 36 == 4 ? 4 : 32)
            if (number_at(lumps[Q3_NODES], at) < 0)
                set_number(t, &lumps[Q3_NODES], (size_t)at, number_at(lumps[Q3_NODES], at) + 1);
        return;
    }
    set_number(t, &lumps[MODELS], 24, 0x42000000);
    set_number(t, &lumps[PLANES], lumps[PLANES].size + 16, 7);
    set_number(t, &lumps[VERTICES], lumps[VERTICES].size + 8, NOT_A_NUMBER);
    for (int i = 0; i < number_at(lumps[TEXTURES], 0); i++) {
        size_t header = (size_t)number_at(lumps[TEXTURES], 4 + 4 * i);
        set_number(t, &lumps[TEXTURES], header + 12, 0x01020304);
        if (pick(t, 2)) set_number(t, &lumps[TEXTURES], header + 36, 1 << 30);
    }
}

static Parts odd_parts(Test *t, GameId game, Bytes file, int round) {
    static const char *const unknown[] = {"ZEBRA", "A_MOD_S_OWN", "MIDDLE"};
    Parts parts = plain_parts(t, game, file);
    parts.is_xash = game == GAME_GOLDSRC && round % 2;
    parts.is_blue_shift = game == GAME_GOLDSRC && round == 2;
    for (int i = 0; i < lump_count(&parts); i++) {
        int other = pick(t, i + 1);
        parts.order[i] = parts.order[other];
        parts.order[other] = i;
        if (!parts.lumps[i].size || !pick(t, 4))
            parts.gaps[i] = text_format(t->arena, "a note before lump %d", i);
        if (parts.is_xash && i >= USUAL_LUMPS + 2) parts.lumps[i] = random_bytes(t);
    }
    for (size_t i = 0; i < COUNT_OF(unknown); i++) {
        BspxLump lump = {.data = i == 2 ? (Bytes){0} : random_bytes(t)};
        memcpy(lump.name, unknown[i], strlen(unknown[i]));
        ARRAY_PUSH(t->arena, &parts.extras, lump);
    }
    parts.tail = bytes_of_text("PK: an archive at the end");
    if (round) parts.lumps[ENTITIES] = odd_entities(t, parts.lumps[ENTITIES]);
    add_odd_records(t, &parts);
    return parts;
}

static int find_bytes(Bytes whole, Bytes part) {
    for (size_t at = 0; at + part.size <= whole.size; at++)
        if (!memcmp(whole.data + at, part.data, part.size)) return (int)at;
    return -1;
}

typedef struct {
    const char *command;
    unsigned games, changed;
    const char *before, *after; /* a piece of the entities, and what as long a one takes its place */
} Rewrite;

#define OLDER (BIT(GAME_GOLDSRC) | BIT(GAME_QUAKE))
#define XASH_LIGHT (BIT(USUAL_LUMPS) | BIT(USUAL_LUMPS + 8))
#define Q3_LIT (BIT(Q3_POINTS) | BIT(Q3_SURFACES) | BIT(Q3_LIGHT) | BIT(Q3_GRID))
#define TWICE(command) "cp a.bsp b && " command " && mv b a.bsp && " command

static const Rewrite rewrites[] = {
    {"mapvis a", OLDER, BIT(VIS) | BIT(LEAVES)},
    {"mapvis a", BIT(GAME_QUAKE3), BIT(Q3_VIS) | BIT(Q3_LEAVES)},
    {TWICE("mapvis -incremental a"), OLDER, BIT(VIS) | BIT(LEAVES)},
    {TWICE("maprad -fast -incremental a"), BIT(GAME_GOLDSRC), BIT(FACES) | BIT(LIGHT) | XASH_LIGHT},
    {TWICE("maprad -incremental a"), BIT(GAME_QUAKE), BIT(FACES) | BIT(LIGHT), "\"77\"", "\"32\""},
    {TWICE("maprad -fast -incremental a"), BIT(GAME_QUAKE3), Q3_LIT},
    {"maprad -onlyents a", BIT(GAME_QUAKE), 0, "\"77\"", "\"32\""},
    {"mapcsg -onlyents a", ~0u, BIT(ENTITIES)},
    {"mapbsp -export b.ent -overwrite a && LC_ALL=C sed s/lantern/candles/ b.ent >c.ent && mapbsp -import "
     "c.ent a",
     ~0u, 0, "lantern", "candles"},
    {"mapbsp -import new.wad a", OLDER, BIT(TEXTURES)},
};

static void expect_same_extras(Test *t, const Parts *before, const Parts *after) {
    int at = 0;
    for (int i = 0; i < before->extras.count; i++) {
        const BspxLump *old = &before->extras.items[i];
        while (at < after->extras.count && !text_equals(after->extras.items[at].name, old->name)) at++;
        EXPECT(t, at < after->extras.count && bytes_equal(after->extras.items[at].data, old->data));
    }
}

/* With the changed lumps put in, the old parts must make the new file to the byte. */
static void expect_kept(Test *t, Parts parts, const Rewrite *rewrite, Bytes file) {
    Parts after = take_apart(t, parts, file);
    if (rewrite->before) {
        Bytes *text = &parts.lumps[ENTITIES];
        *text = bytes_kept(t->arena, *text);
        int at = find_bytes(*text, bytes_of_text(rewrite->before));
        if (EXPECT(t, at >= 0)) memcpy((uint8_t *)text->data + at, rewrite->after, strlen(rewrite->after));
    }
    if (rewrite->changed == BIT(TEXTURES)) {
        Bytes old = parts.lumps[TEXTURES];
        int start = number_at(old, 4), end = number_at(old, 8);
        EXPECT(t, find_bytes(after.lumps[TEXTURES], (Bytes){old.data + start, (size_t)(end - start)}) >= 0);
        EXPECT(t, !bytes_equal(after.lumps[TEXTURES], old));
    }
    for (int i = 0; i < lump_count(&parts); i++) {
        if (rewrite->changed & BIT(i)) parts.lumps[i] = after.lumps[i];
        test_check(t, bytes_equal(parts.lumps[i], after.lumps[i]), __FILE__, __LINE__, "lump %d has changed",
                   i);
    }
    if (rewrite->changed & XASH_LIGHT && parts.is_xash) EXPECT_EQ(t, after.lumps[USUAL_LUMPS + 8].size, 0);
    expect_same_extras(t, &parts, &after);
    parts.extras = after.extras;
    EXPECT(t, bytes_equal(put_together(t, &parts), file));
}

static Bytes read_map(Test *t, const char *folder) {
    Bytes file = {0};
    EXPECT(t, file_read(t->arena, path_join(t->arena, folder, "a.bsp"), &file, t->diag));
    return file;
}

/* The textures are "wall" and "door", and new.wad has another door. */
static const char *make_level(Test *t, GameId game, const char *name) {
    const char *folder = game == GAME_QUAKE3 ? quake3_game(t) : test_folder(t),
               *wall = game == GAME_QUAKE3 ? "test/white" : "wall";
    Texture textures[2];
    textures[0] = textures[1] =
        cube_bsp(t->arena, game == GAME_GOLDSRC ? BSP_GOLDSRC : BSP_29).textures.items[0];
    memcpy(textures[1].name, "door", sizeof "door");
    test_write(t, folder, "art.wad", wad_encode(t->arena, textures, 2, game == GAME_GOLDSRC));
    textures[1].mips[0] =
        ARENA_NEW(t->arena, uint8_t, (size_t)textures[1].width * (size_t)textures[1].height);
    test_write(t, folder, "new.wad", wad_encode(t->arena, textures + 1, 1, game == GAME_GOLDSRC));
    const char *map =
        JOIN(t,
             text_entity(t, "worldspawn", game == GAME_QUAKE3 ? "" : "wad=art.wad",
                         text_room(t, BOX(-64, -64, 0, 64, 64, 128), wall)),
             text_entity(t, "info_player_start", "origin=0 0 40", NULL),
             text_entity(t, "light", "origin=0 0 100;light=200;_light=200;targetname=lantern;style=77", NULL),
             text_entity(t, "func_wall", "",
                         text_box(t, BOX(32, 32, 0, 48, 48, 16), game == GAME_QUAKE3 ? wall : "door")));
    test_write(t, folder, "a.map", bytes_of_text(map));
    expect_run(t, folder, text_format(t->arena, "mapcsg -game %s -nowadtextures a && mapbsp a", name), 0, "");
    return folder;
}

static void test_rewrites_of(Test *t, GameId game, const char *name) {
    test_case(t, "a %s map to rewrite", name);
    const char *folder = make_level(t, game, name);
    Bytes plain = read_map(t, folder);
    for (int round = 0; round < ROUNDS && plain.size; round++) {
        test_case(t, "odd %s file %d is written as it was read", name, round);
        Parts parts = odd_parts(t, game, plain, round);
        Bytes file = put_together(t, &parts), again;
        Bsp bsp;
        EXPECT(t, bsp_parse(t->arena, file, "a.bsp", &bsp, t->diag) &&
                      bsp_encode(t->arena, &bsp, &again, t->diag) && bytes_equal(again, file));
        EXPECT_MESSAGE(t, "damaged-bsp", "a plane is not a plane, but");
        for (const Rewrite *rewrite = rewrites; rewrite < rewrites + COUNT_OF(rewrites); rewrite++) {
            if (!(rewrite->games & BIT(game))) continue;
            test_case(t, "odd %s file %d: %s", name, round, rewrite->command);
            test_write(t, folder, "a.bsp", file);
            bool is_csg = text_starts(rewrite->command, "mapcsg");
            expect_run(t, folder, JOIN(t, rewrite->command, is_csg ? " -game " : "", is_csg ? name : ""), 0,
                       "");
            expect_kept(t, parts, rewrite, read_map(t, folder));
        }
    }
}

static Parts cube_parts(Test *t, const Bsp *cube) {
    Bytes file = {0};
    EXPECT(t, bsp_encode(t->arena, cube, &file, t->diag));
    return plain_parts(t, game_of_format(cube->format)->id, file);
}

/* It must be read, and written again to the byte. */
static bool expect_usable(Test *t, const Parts *parts, Bsp *bsp) {
    Bytes file = put_together(t, parts), again;
    return EXPECT(t, bsp_parse(t->arena, file, "a.bsp", bsp, t->diag) &&
                         bsp_encode(t->arena, bsp, &again, t->diag) && bytes_equal(again, file));
}

static void test_usable_textures(Test *t) {
    Bsp cube = cube_bsp(t->arena, BSP_GOLDSRC), bsp;
    const Texture *whole = cube.textures.items;
    const size_t header = 8, pixels = (size_t)whole->width * (size_t)whole->height,
                 palette = header + TEXTURE_HEADER_SIZE + pixels * 85 / 64;
    test_case(t, "a wrong offset in a texture's header costs a warning");
    Parts parts = cube_parts(t, &cube);
    set_number(t, &parts.lumps[TEXTURES], header + 36, 1 << 30);
    if (expect_usable(t, &parts, &bsp))
        EXPECT(t, !memcmp(bsp.textures.items->mips[3], whole->mips[3], pixels / 64) &&
                      !memcmp(bsp.textures.items->palette, whole->palette, PALETTE_SIZE));
    EXPECT_MESSAGE(t, "damaged-bsp", "\"wall\"");

    test_case(t, "a palette of two colours is filled up with black");
    parts = cube_parts(t, &cube);
    parts.lumps[TEXTURES].size = palette;
    set_number(t, &parts.lumps[TEXTURES], palette, 0x02010002);
    set_number(t, &parts.lumps[TEXTURES], palette + 4, 0x06050403);
    if (expect_usable(t, &parts, &bsp))
        EXPECT(t, !memcmp(bsp.textures.items->palette, "\1\2\3\4\5\6\0\0", 9));
    EXPECT_EQ(t, t->diag->warning_count, 0);

    const size_t sizes[] = {0, header + 20, header + 100};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        test_case(t, "a lump of textures that ends after %d bytes leaves one missing", (int)sizes[i]);
        parts = cube_parts(t, &cube);
        parts.lumps[TEXTURES].size = sizes[i];
        if (expect_usable(t, &parts, &bsp))
            EXPECT(t, bsp.textures.count == 1 && !bsp.textures.items->mips[0]);
        EXPECT_MESSAGE(t, "damaged-bsp", "missing");
    }
}

static void test_usable_trees(Test *t) {
    enum { MANY = 40000 };
    Bsp cube = cube_bsp(t->arena, BSP_29), bsp;
    while (cube.clipnodes.count <= MANY)
        ARRAY_PUSH(t->arena, &cube.clipnodes, (BspClipnode){0, {CONTENTS_EMPTY, CONTENTS_WATER}});
    cube.clipnodes.items[0].children[1] = MANY;
    for (int is_wide = 0; is_wide < 2; is_wide++) {
        test_case(t, "a version 30 file with %d clipnodes of %d bytes", MANY, is_wide ? 12 : 8);
        cube.format = is_wide ? BSP_2 : BSP_29;
        Bsp small = cube_bsp(t->arena, BSP_GOLDSRC);
        Parts parts = cube_parts(t, &small);
        parts.is_xash = is_wide;
        parts.lumps[CLIPNODES] = cube_parts(t, &cube).lumps[CLIPNODES];
        if (expect_usable(t, &parts, &bsp)) EXPECT_EQ(t, bsp.clipnodes.items[0].children[1], MANY);
    }

    test_case(t, "an infinite texture axis is refused only on a face with a lightmap");
    cube = cube_bsp(t->arena, BSP_29);
    Parts parts = cube_parts(t, &cube);
    set_number(t, &parts.lumps[TEXINFOS], 0, 0x7f800000);
    EXPECT(t, !bsp_parse(t->arena, put_together(t, &parts), "a.bsp", &bsp, t->diag));
    set_number(t, &parts.lumps[TEXINFOS], 36, TEXINFO_SPECIAL);
    expect_usable(t, &parts, &bsp);

    test_case(t, "an empty lump may lie anywhere, and a cut BSPX lump costs only itself");
    parts = cube_parts(t, &cube);
    ARRAY_PUSH(t->arena, &parts.extras, (BspxLump){"WHOLE", bytes_of_text("1234")});
    ARRAY_PUSH(t->arena, &parts.extras, (BspxLump){"CUT", bytes_of_text("1234")});
    parts.lumps[VIS].size = 0;
    Bytes file = put_together(t, &parts);
    set_number(t, &file, (size_t)entry_of(&parts, VIS), -1);
    file.size--;
    EXPECT(t, bsp_parse(t->arena, file, "a.bsp", &bsp, t->diag) && bsp.extras.count == 1);
    EXPECT_MESSAGE(t, "damaged-bsp", "CUT");
}

static void test_changed_keys(Test *t) {
    static const char text[] = "{ a 1 b \"2\" // c\n a 3}\r\n{}";
    test_case(t, "the last of a repeated key counts, and only what is set changes");
    Entities entities;
    if (!EXPECT(t, entities_parse(t->arena, text, "a", &entities, t->diag) && entities.count == 2)) return;
    EXPECT_EQ(t, entity_int(entities.items, "a", 0), 3);
    entity_set(t->arena, entities.items, "a", "4 5");
    entity_set(t->arena, entities.items + 1, "d", "6");
    const Bytes stored = {(const uint8_t *)text, sizeof text};
    EXPECT_TEXT(t, (const char *)entities_lump(t->arena, &entities, stored).data,
                "{ a 1 b \"2\" // c\n a \"4 5\"}\r\n{\"d\" \"6\"\n}");
    entity_remove(entities.items, "a");
    EXPECT_TEXT(t, (const char *)entities_lump(t->arena, &entities, stored).data,
                "{\n\"b\" \"2\"\n}\n{\n\"d\" \"6\"\n}\n");

    test_case(t, "-onlyents keeps the gridsize that the light grid was made for");
    const char *folder = make_level(t, GAME_QUAKE3, "quake3");
    expect_run(
        t, folder,
        "maprad -fast a && sed 's/\"worldspawn\"/& \"gridsize\" \"32 32 32\"/' a.map >b && mv b a.map && "
        "mapcsg -game quake3 -onlyents a && mapbsp -export a.ent a && ! grep gridsize a.ent",
        0, "gridsize stays");
}

void test_rewrites(Test *t) {
    test_rewrites_of(t, GAME_GOLDSRC, "goldsrc");
    test_rewrites_of(t, GAME_QUAKE, "quake");
    test_rewrites_of(t, GAME_QUAKE3, "quake3");
    test_usable_textures(t);
    test_usable_trees(t);
    test_changed_keys(t);
}
