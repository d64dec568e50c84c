/* Packs a Quake map with just enough of a game for QuakeSpasm to start it and draw it: grey pictures, and
 * game code in which each of the map's classes exists and does nothing. usage: stand_in_quake MAP.bsp
 * COMMANDS OUT.pak */
#include "core/base/each.h"
#include "mapcore/bsp.h"
#include "mapcore/file.h"
#include <stdio.h>

#define PLAYER_MODEL "progs/player.mdl"

typedef struct {
    const char *name;
    Bytes contents;
} Member;

static Bytes zeros(Arena *arena, size_t size) { return (Bytes){ARENA_NEW(arena, uint8_t, size), size}; }

static Bytes blank_picture(Arena *arena, int side) {
    Writer out = {.arena = arena};
    write_32(&out, side);
    write_32(&out, side);
    write_bytes(&out, zeros(arena, (size_t)side * (size_t)side));
    return bytes_of(&out.bytes);
}

/* The console's font, and the tile round a small view. */
static Bytes interface_wad(Arena *arena) {
    enum { HEADER_SIZE = 12, TYPE_PICTURE = 0x42 };
    const Member lumps[] = {{"conchars", zeros(arena, (size_t)128 * 128)},
                            {"backtile", blank_picture(arena, 64)}};
    Writer out = {.arena = arena};
    write_text(&out, "WAD2");
    write_32(&out, COUNT_OF(lumps));
    write_32(&out, HEADER_SIZE);
    size_t at = HEADER_SIZE + 32 * COUNT_OF(lumps);
    for (size_t i = 0; i < COUNT_OF(lumps); at += lumps[i++].contents.size) {
        write_32(&out, (int64_t)at);
        for (int twice = 0; twice < 2; twice++) write_32(&out, (int64_t)lumps[i].contents.size);
        write_32(&out, i ? TYPE_PICTURE : 0);
        write_name(&out, lumps[i].name, TEXTURE_NAME_SIZE);
    }
    for (size_t i = 0; i < COUNT_OF(lumps); i++) write_bytes(&out, lumps[i].contents);
    return bytes_of(&out.bytes);
}

/* A sprite of one frame, for the model that the server insists on. */
static Bytes player_model(Arena *arena) {
    enum { SIDE = 8 };
    static const int header[] = {
        1 /* version */, 0, 0, SIDE, SIDE, 1 /* frame */, 0, 0, /* its kind and origin */ 0, 0, 0};
    Writer out = {.arena = arena};
    write_text(&out, "IDSP");
    for (size_t i = 0; i < COUNT_OF(header); i++) write_32(&out, header[i]);
    write_bytes(&out, blank_picture(arena, SIDE));
    return bytes_of(&out.bytes);
}

enum { STATEMENTS, GLOBAL_NAMES, FIELD_NAMES, FUNCTIONS, STRINGS, GLOBALS, SECTIONS };

static int add_string(Writer *sections, const char *text) {
    int start = sections[STRINGS].bytes.count;
    write_name(&sections[STRINGS], text, strlen(text) + 1);
    return start;
}

/* A negative `start` is one of the engine's own. */
static void add_function(Writer *sections, const char *name, int start) {
    const int fields[9] = {start, [4] = add_string(sections, name)};
    for (size_t i = 0; i < COUNT_OF(fields); i++) write_32(&sections[FUNCTIONS], fields[i]);
}

/* There are two statements: a call that precaches the player's model, where worldspawn starts, and a return,
 * where every other class and each of the engine's hooks does. No field is needed but the classname. */
static Bytes game_code(Arena *arena, const Entities *entities) {
    enum { VERSION = 6, LAYOUT_CHECKSUM = 5927, FIELDS = 105, CLASSNAME_FIELD = 28, TYPE_STRING = 1 };
    enum { OP_CALL_1 = 52, BUILTIN_PRECACHE_MODEL = 20, AT_CALL = 1, AT_RETURN = 2, PRECACHE = 1, HOOK = 2 };
    enum { FIRST_ARGUMENT = 4, FIRST_HOOK = 82, CALLEE = 92 }; /* among the globals */
    static const int record_sizes[SECTIONS] = {8, 8, 8, 36, 1, 4};
    Writer sections[SECTIONS];
    for (int i = 0; i < SECTIONS; i++) {
        sections[i] = (Writer){.arena = arena};
        write_bytes(&sections[i], zeros(arena, (size_t)record_sizes[i]));
    }
    const int statements[8] = {OP_CALL_1, CALLEE};
    for (size_t i = 0; i < COUNT_OF(statements); i++) write_16(&sections[STATEMENTS], statements[i]);
    write_16(&sections[FIELD_NAMES], TYPE_STRING);
    write_16(&sections[FIELD_NAMES], CLASSNAME_FIELD);
    write_32(&sections[FIELD_NAMES], add_string(sections, "classname"));
    add_function(sections, "", -BUILTIN_PRECACHE_MODEL);
    add_function(sections, "", AT_RETURN);
    FOR_EACH (const Entity, entity, *entities)
        if (entities_find(entities, "classname", entity_class(entity)) == entity)
            add_function(sections, entity_class(entity), entity == entities->items ? AT_CALL : AT_RETURN);
    int globals[CALLEE + 1] = {[FIRST_ARGUMENT] = add_string(sections, PLAYER_MODEL), [CALLEE] = PRECACHE};
    for (int i = FIRST_HOOK; i < CALLEE; i++) globals[i] = HOOK;
    for (int i = 1; i <= CALLEE; i++) write_32(&sections[GLOBALS], globals[i]);
    write_padding(&sections[STRINGS], 4);

    Writer out = {.arena = arena};
    write_32(&out, VERSION);
    write_32(&out, LAYOUT_CHECKSUM);
    for (int i = 0, at = 12 + 8 * SECTIONS; i < SECTIONS; at += sections[i++].bytes.count) {
        write_32(&out, at);
        write_32(&out, sections[i].bytes.count / record_sizes[i]);
    }
    write_32(&out, FIELDS);
    for (int i = 0; i < SECTIONS; i++) write_bytes(&out, bytes_of(&sections[i].bytes));
    return bytes_of(&out.bytes);
}

static Bytes pak_of(Arena *arena, const Member *members, size_t count) {
    enum { HEADER_SIZE = 12, NAME_SIZE = 56, ENTRY_SIZE = 64 };
    Writer out = {.arena = arena};
    write_text(&out, "PACK");
    write_32(&out, HEADER_SIZE);
    write_32(&out, (int64_t)count * ENTRY_SIZE);
    for (size_t i = 0, at = HEADER_SIZE + count * ENTRY_SIZE; i < count; at += members[i++].contents.size) {
        write_name(&out, members[i].name, NAME_SIZE);
        write_32(&out, (int64_t)at);
        write_32(&out, (int64_t)members[i].contents.size);
    }
    for (size_t i = 0; i < count; i++) write_bytes(&out, members[i].contents);
    return bytes_of(&out.bytes);
}

static bool pack(Arena *arena, const char *map, const char *commands, const char *path, Diag *diag) {
    Bytes file;
    Bsp bsp;
    if (!file_read(arena, map, &file, diag) || !bsp_parse(arena, file, map, &bsp, diag)) return false;
    const Member members[] = {
        {"maps/tried.bsp", file},
        {"quake.rc", bytes_of_text(commands)},
        {"progs.dat", game_code(arena, &bsp.entities)},
        {PLAYER_MODEL, player_model(arena)},
        {"gfx.wad", interface_wad(arena)},
        {"gfx/palette.lmp", {quake_palette(), PALETTE_SIZE}},
        {"gfx/colormap.lmp", zeros(arena, (size_t)64 * 256 + 1)},
        {"gfx/conback.lmp", blank_picture(arena, 8)},
        {"gfx/loading.lmp", blank_picture(arena, 8)},
    };
    return file_write(path, pak_of(arena, members, COUNT_OF(members)), diag);
}

int main(int argc, char **argv) {
    if (argc != 4) {
        puts("usage: stand_in_quake MAP.bsp COMMANDS OUT.pak");
        return FAILURE_USAGE;
    }
    Arena *arena = arena_create(NULL, NULL);
    Diag *diag = diag_create(arena);
    if (!pack(arena, argv[1], argv[2], argv[3], diag))
        puts(diag->messages.items[diag->messages.count - 1].text);
    Failure failure = diag->failure;
    arena_destroy(arena);
    return (int)failure;
}
