/* usage: generate goldsrc|quake rooms|terrain BRUSHES FILE.map
 * Writes a sealed map of about that many brushes, with the samples' textures. Its lights and its lit area
 * grow in step with the brushes.
 *   rooms    a grid of rooms joined by doorways, with detail; one in three has rough ground and sky
 *   terrain  hills under one sky, where most places see each other */
#include "core/base/exact_math.h"
#include "mapcore/file.h"
#include "mapcore/game.h"
#include "mapcore/hash.h"
#include <stdio.h>

enum { WALL = 16, TILE = 128, ROOM_TILES = 4, ROOM = TILE * ROOM_TILES, DOOR_WIDTH = 96, DOOR_HEIGHT = 192 };
enum {
    ROOM_HEIGHT = 320,
    SKY_HEIGHT = 768,
    DETAILS_PER_ROOM = 24,
    BRUSHES_PER_ROOM = 43,
    TILES_PER_LIGHT = 4
};

typedef struct {
    const char *sun;   /* the keys of a sun */
    const char *light; /* the keys of a point light; three numbers of a colour follow */
    const char *after_colour;
    const char *detail; /* the keys that make a func_detail detail */
} Dialect;

static const Dialect dialects[GAME_COUNT] = {
    [GAME_GOLDSRC] =
        {"\"classname\" \"light_environment\"\n\"_light\" \"255 240 210 120\"\n\"angles\" \"-55 30 0\"\n",
         "\"_light\" \"", " 160\"\n", "\"zhlt_detaillevel\" \"1\"\n"},
    [GAME_QUAKE] = {"\"classname\" \"light\"\n\"_sun\" \"1\"\n\"light\" \"200\"\n\"mangle\" \"30 -55 0\"\n",
                    "\"light\" \"350\"\n\"_color\" \"", "\"\n", ""},
};

typedef struct {
    const Dialect *dialect;
    Writer world, entities;
    uint64_t random_state;
} Level;

static int random_below(Level *level, int limit) {
    return (int)((hash_mix(hash_mix(0, ++level->random_state), 0) >> 32) % (uint64_t)limit);
}

static void write_numbers(Writer *out, const char *before, Vec3 numbers, const char *after) {
    for (int axis = 0; axis < 3; axis++) {
        write_text(out, axis ? " " : before);
        write_decimal(out, numbers.at[axis], 0);
    }
    write_text(out, after);
}

static void write_side(Writer *out, Vec3 a, Vec3 b, Vec3 c, const char *texture) {
    static const char *const alignments[] = {" [ 0 1 0 0 ] [ 0 0 -1 0 ] 0 1 1\n",
                                             " [ 1 0 0 0 ] [ 0 0 -1 0 ] 0 1 1\n",
                                             " [ 1 0 0 0 ] [ 0 -1 0 0 ] 0 1 1\n"};
    const Vec3 points[] = {a, b, c};
    for (size_t i = 0; i < COUNT_OF(points); i++) write_numbers(out, "( ", points[i], " ) ");
    write_text(out, texture);
    write_text(out, alignments[vec3_major_axis(vec3_cross(vec3_sub(a, b), vec3_sub(c, b)))]);
}

/* `top` runs anticlockwise seen from above. */
static void write_prism(Writer *out, const Vec3 *top, int count, double bottom, const char *texture) {
    write_text(out, "{\n");
    write_side(out, top[2], top[1], top[0], texture);
    write_side(out, vec3(0, 0, bottom), vec3(1, 0, bottom), vec3(1, 1, bottom), texture);
    for (int i = 0; i < count; i++) {
        Vec3 from = top[i], to = top[(i + 1) % count];
        write_side(out, vec3(to.x, to.y, bottom), vec3(from.x, from.y, bottom), from, texture);
    }
    write_text(out, "}\n");
}

static void add_box(Level *level, Vec3 min, Vec3 max, const char *texture) {
    const Vec3 top[] = {vec3(min.x, min.y, max.z), vec3(max.x, min.y, max.z), max, vec3(min.x, max.y, max.z)};
    write_prism(&level->world, top, 4, min.z, texture);
}

static void begin_entity(Level *level, const char *keys, Vec3 origin) {
    write_text(&level->entities, "{\n");
    write_text(&level->entities, keys);
    write_numbers(&level->entities, "\"origin\" \"", origin, "\"\n");
}

static void add_entity(Level *level, const char *keys, Vec3 origin) {
    begin_entity(level, keys, origin);
    write_text(&level->entities, "}\n");
}

static void add_light(Level *level, Vec3 origin) {
    Vec3 colour = vec3_splat(255);
    colour.at[random_below(level, 3)] = 160;
    begin_entity(level, "\"classname\" \"light\"\n", origin);
    write_numbers(&level->entities, level->dialect->light, colour, level->dialect->after_colour);
    write_text(&level->entities, "}\n");
}

/* From 8 to 8 + `relief`, in steps of 4: long waves, and a little roughness. */
static Vec3 ground_at(double x, double y, double relief) {
    double waves = exact_sin_degrees(0.19 * x + 0.07 * y) * exact_cos_degrees(0.23 * y - 0.05 * x);
    double rough = exact_sin_degrees(1.3 * x) * exact_sin_degrees(1.7 * y);
    return vec3(x, y, 8 + 4 * floor(relief * (0.5 + 0.4 * waves + 0.1 * rough) / 4));
}

static void add_ground(Level *level, Vec3 corner, int tiles, double relief) {
    for (int row = 0; row < tiles; row++) {
        for (int column = 0; column < tiles; column++) {
            double x = corner.x + column * TILE, y = corner.y + row * TILE;
            const Vec3 rim[] = {ground_at(x, y, relief), ground_at(x + TILE, y, relief),
                                ground_at(x + TILE, y + TILE, relief), ground_at(x, y + TILE, relief),
                                ground_at(x, y, relief)};
            write_prism(&level->world, rim, 3, 0, "paving");
            write_prism(&level->world, rim + 2, 3, 0, "paving");
        }
    }
}

/* Four walls round the square of this `radius`. */
static void add_rim(Level *level, double radius, double height, const char *texture) {
    for (int side = 0; side < 4; side++) {
        Vec3 min = vec3(-radius - WALL, -radius - WALL, 0), max = vec3(radius + WALL, radius + WALL, height);
        min.at[side / 2] = side % 2 ? radius : -radius - WALL;
        max.at[side / 2] = min.at[side / 2] + WALL;
        add_box(level, min, max, texture);
    }
}

/* From `corner` along `axis`. Doorways lie at random places, so that views end after a few rooms. */
static void add_wall_with_doorway(Level *level, Vec3 corner, int axis) {
    double door = 2 * WALL + 32 * random_below(level, (ROOM - DOOR_WIDTH - 2 * WALL) / 32);
    const double cuts[] = {0, door, door + DOOR_WIDTH, ROOM};
    for (int part = 0; part < 3; part++) {
        Vec3 min = vec3_add(corner, vec3(0, 0, part == 1 ? DOOR_HEIGHT : 0));
        Vec3 max = vec3_add(corner, vec3(WALL, WALL, ROOM_HEIGHT));
        min.at[axis] = corner.at[axis] + cuts[part];
        max.at[axis] = corner.at[axis] + cuts[part + 1];
        add_box(level, min, max, "brick");
    }
}

/* Stacks of three crates, each turned its own way, in a ring about the room's middle. */
static void add_details(Level *level, Vec3 middle) {
    static const int places[DETAILS_PER_ROOM / 3][2] = {{-1, -1}, {0, -1}, {1, -1}, {-1, 0},
                                                        {1, 0},   {-1, 1}, {0, 1},  {1, 1}};
    write_text(&level->entities, "{\n\"classname\" \"func_detail\"\n");
    write_text(&level->entities, level->dialect->detail);
    for (int i = 0; i < DETAILS_PER_ROOM; i++) {
        const int *place = places[i / 3];
        int storey = i % 3, u = 24 - 6 * storey, v = 4 * random_below(level, 4);
        Vec3 centre = vec3_add(middle, vec3(TILE * place[0], TILE * place[1], 64 + 32 * storey));
        const Vec3 top[] = {vec3_add(centre, vec3(u, v, 0)), vec3_add(centre, vec3(-v, u, 0)),
                            vec3_add(centre, vec3(-u, -v, 0)), vec3_add(centre, vec3(v, -u, 0))};
        write_prism(&level->entities, top, 4, storey ? centre.z - 32 : 0, "wood");
    }
    write_text(&level->entities, "}\n");
}

/* Returns a place in the open. */
static Vec3 build_rooms(Level *level, int brushes) {
    int side = max_int(1, (int)(sqrt((double)brushes / BRUSHES_PER_ROOM) + 0.5)), radius = side * ROOM / 2;
    add_rim(level, radius, ROOM_HEIGHT, "stone");
    Vec3 middle = vec3_splat(0);
    for (int i = 0; i < side * side; i++) {
        int column = i % side, row = i / side;
        bool outdoors = (column + 2 * row) % 3 == 0;
        Vec3 corner = vec3(column * ROOM - radius, row * ROOM - radius, 0),
             far = vec3_add(corner, vec3(ROOM, ROOM, 0));
        middle = vec3_lerp(corner, far, 0.5);
        add_box(level, vec3(corner.x, corner.y, -WALL), far, "stone");
        add_box(level, vec3(corner.x, corner.y, ROOM_HEIGHT), vec3(far.x, far.y, ROOM_HEIGHT + WALL),
                outdoors ? "sky" : "wood");
        if (row) add_wall_with_doorway(level, corner, 0);
        if (column) add_wall_with_doorway(level, corner, 1);
        if (outdoors) add_ground(level, corner, ROOM_TILES, 48);
        add_details(level, middle);
        for (int way = -1; way <= 1; way += 2)
            add_light(level, vec3_add(middle, vec3(way * 96, way * 64, 224)));
    }
    return vec3(middle.x, middle.y, 128);
}

static Vec3 build_terrain(Level *level, int brushes) {
    enum { RELIEF = 384 };
    int tiles = max_int(TILES_PER_LIGHT, (int)(sqrt(brushes / 2.0) + 0.5)), radius = tiles * TILE / 2;
    add_rim(level, radius, SKY_HEIGHT, "sky");
    add_box(level, vec3(-radius, -radius, -WALL), vec3(radius, radius, 0), "stone");
    add_box(level, vec3(-radius, -radius, SKY_HEIGHT), vec3(radius, radius, SKY_HEIGHT + WALL), "sky");
    add_ground(level, vec3(-radius, -radius, 0), tiles, RELIEF);
    for (int y = TILE - radius; y < radius; y += TILES_PER_LIGHT * TILE)
        for (int x = TILE - radius; x < radius; x += TILES_PER_LIGHT * TILE)
            add_light(level, vec3_add(ground_at(x, y, RELIEF), vec3(0, 0, 128)));
    return vec3(0, 0, RELIEF + 128);
}

static Bytes build_map(Arena *arena, const Game *game, bool is_terrain, int brushes) {
    Level level = {&dialects[game->id], {.arena = arena}, {.arena = arena}, 0};
    write_text(&level.world,
               text_format(arena,
                           "{\n\"classname\" \"worldspawn\"\n\"mapversion\" \"220\"\n\"wad\" \"%s.wad\"\n",
                           game_names[game->id]));
    Vec3 open = is_terrain ? build_terrain(&level, brushes) : build_rooms(&level, brushes);
    add_entity(&level, "\"classname\" \"info_player_start\"\n", open);
    add_entity(&level, level.dialect->sun, open);
    write_text(&level.world, "}\n");
    write_bytes(&level.world, bytes_of(&level.entities.bytes));
    return bytes_of(&level.world.bytes);
}

int main(int argc, char **argv) {
    const Game *game = NULL;
    for (GameId game_id = 0; argc == 5 && game_id <= GAME_QUAKE; game_id++)
        if (text_equals(argv[1], game_names[game_id])) game = game_of(game_id);
    double brushes;
    bool is_terrain = game && text_equals(argv[2], "terrain");
    if (!game || !(is_terrain || text_equals(argv[2], "rooms")) || !text_is_number(argv[3], &brushes) ||
        brushes < 1 || brushes > 1e6) {
        puts("usage: generate goldsrc|quake rooms|terrain BRUSHES FILE.map, with up to a million brushes");
        return FAILURE_USAGE;
    }
    Arena *arena = arena_create(NULL, NULL);
    Diag *diag = diag_create(arena);
    if (!file_write(argv[4], build_map(arena, game, is_terrain, (int)brushes), diag))
        puts(diag->messages.items[0].text);
    Failure failure = diag->failure;
    arena_destroy(arena);
    return (int)failure;
}
