/* -onlyents keeps each entity's model and each light's style, in whatever order an editor saves them, or
 * refuses. */
#include "mapcore/file.h"
#include "support/runs/shell.h"
#include "support/sketch.h"

/* The first three have one centre, and two of them one box. */
static const char *const things[] = {
    "@func_door _id=0 | box 28 8 0 36 56 64 stone",
    "@trigger_multiple _id=1 | box 8 4 0 56 60 64 stone",
    "@func_wall _id=2 | box 8 4 0 56 60 64 stone",
    "@func_wall _id=3;targetname=gate;_switchableshadow=1 | box -40 8 0 -32 56 64 stone",
    "@light _id=4;origin=0 -32 64;targetname=a",
    "@light _id=5;origin=32 -32 64;targetname=b",
    "@light _id=6;origin=-32 -32 80;targetname=c",
    "@light _id=7;origin=48 -32 80;targetname=a",
};
enum { THINGS = COUNT_OF(things), SHUFFLES = 4 };

typedef struct {
    const char *folder, *keys;
    Bsp first;
} Level;

/* `swap` stands in for the thing of its _id, or is added. */
static void save(Test *t, const Level *level, bool shuffles, const char *swap) {
    const char *order[THINGS + 1] = {0}, *sketch = "@light origin=0 0 80";
    for (int i = 0; i < THINGS; i++) order[i] = things[i];
    if (swap) order[strstr(swap, "_id=")[4] - '0'] = swap;
    for (int i = THINGS; shuffles && i > 0; i--) {
        int other = (int)test_random(t, 0, i + 1);
        const char *moved = order[i];
        order[i] = order[other];
        order[other] = moved;
    }
    for (int i = 0; i <= THINGS; i++)
        if (order[i]) sketch = JOIN(t, sketch, "|", order[i]);
    shell_write_map(t, level->folder, "m.map", level->keys, sketch);
}

static Bsp expect_numbers_kept(Test *t, const Level *level) {
    static const char *const keys[] = {"model", "style", "switchshadstyle"};
    Bsp now = {0};
    EXPECT(t, bsp_read(t->arena, path_join(t->arena, level->folder, "m.bsp"), &now, t->diag));
    for (int id = 0; id < THINGS; id++) {
        const char *text = text_format(t->arena, "%d", id);
        const Entity *before = entities_find(&level->first.entities, "_id", text),
                     *after = entities_find(&now.entities, "_id", text);
        for (size_t i = 0; EXPECT(t, before && after) && i < COUNT_OF(keys); i++)
            EXPECT_TEXT(t, entity_text(after, keys[i]), entity_text(before, keys[i]));
    }
    return now;
}

static void test_game(Test *t, GameId game_id) {
    const Game *game = game_of(game_id);
    /* Scripts for ericw-tools run its light tool after that. */
    const char *command =
        game_id == GAME_QUAKE ? "mapcsg -onlyents m && maprad -onlyents m" : "mapcsg -onlyents m";
    test_case(t, "%s: entities in any order", game->title);
    Level level = {shell_folder(t), JOIN(t, "wad=", game_names[game->id], ".wad")};
    save(t, &level, false, NULL);
    expect_run(t, level.folder, "mapcompile m", FAILURE_NONE, "");
    if (!EXPECT(t, bsp_read(t->arena, path_join(t->arena, level.folder, "m.bsp"), &level.first, t->diag)))
        return;
    for (int i = 0; i < SHUFFLES; i++) {
        save(t, &level, true, NULL);
        expect_run(t, level.folder, i % 2 ? command : "mapcompile -csg -onlyents m", FAILURE_NONE, "");
        expect_numbers_kept(t, &level);
    }

    test_case(t, "%s: a light that joins others is refused", game->title);
    save(t, &level, true, "@light _id=6;origin=-32 -32 80;targetname=b");
    expect_run(t, level.folder, command, FAILURE_INPUT, "together with other lights");
    test_case(t, "%s: so are brushes that have moved", game->title);
    save(t, &level, true, "@func_door _id=0 | box 12 8 0 20 56 64 stone");
    expect_run(t, level.folder, command, FAILURE_INPUT, "are not where the .bsp has them");

    test_case(t, "%s: a light with a new name", game->title);
    save(t, &level, true, "@light _id=5;origin=32 -32 64;targetname=renamed");
    expect_run(t, level.folder, command, FAILURE_NONE, "");
    expect_numbers_kept(t, &level);

    test_case(t, "%s: a new switched light gets a style of its own", game->title);
    save(t, &level, true, "@light _id=8;origin=0 32 80;targetname=added");
    expect_run(t, level.folder, command, FAILURE_NONE, "run maprad again");
    Bsp now = expect_numbers_kept(t, &level);
    const Entity *added = entities_find(&now.entities, "_id", "8");
    if (EXPECT(t, added)) EXPECT_EQ(t, entity_int(added, "style", 0), game_id == GAME_QUAKE ? 36 : 35);
}

void test_only_entities(Test *t) {
    for (GameId game = GAME_GOLDSRC; game <= GAME_QUAKE; game++) test_game(t, game);
}
