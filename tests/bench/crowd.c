/* usage: crowd                     lists the kinds, each with its game and a count
 *        crowd KIND COUNT FOLDER   writes KIND.map there, and any file that it needs
 * A crowd is one room with very many of one thing, to show how the stages' cost grows with that count. */
#include "core/base/exact_math.h"
#include "mapcore/file.h"
#include "mapcore/game.h"
#include <stdio.h>

enum {
    RADIUS = 1024,
    HEIGHT = 512,
    STEP = 16,
    PER_ROW = 2 * RADIUS / STEP - 4,
    PER_LAYER = PER_ROW * PER_ROW
};

/* In the texts, ' stands for ", and what lies between < and > is repeated. In there:
 *     #  its number        +  the next number     @  a place of its own      $  the room's middle
 *     ^NAME  a small box with that texture at its place; =NAME one at 0 0 0; ~NAME a large one in the middle
 *     &NAME  a box in the middle, shifted by a little      %  one side of a cylinder */
typedef struct {
    const char *name;
    GameId game;
    int count;
    const char *world, *entities;
    const char *file, *file_text;
} Crowd;

#define LAMP "'classname' 'light' 'light' '40' '_light' '255 255 255 1' "
#define AIMED(class)                                                                                         \
    "<{ 'classname' '" class "' 'origin' '$' 'light' '40' '_light' '1' 'target' 't#' }\n"                    \
                             "{ 'classname' 'info_null' 'origin' '@' 'targetname' 't#' }\n>"
#define DETAIL(box) "{ 'classname' 'func_detail' 'zhlt_detaillevel' '1' 'zhlt_noclip' '1' <" box " >}\n"
#define COLUMN(x) "( ( " x " 0 8 0 0 ) ( " x " 4 12 0 0 ) ( " x " 8 8 0 0 ) )\n"
#define PATCH "{\npatchDef2\n{\nstone\n( 3 3 0 0 0 )\n(\n" COLUMN("0") COLUMN("4") COLUMN("8") ")\n}\n}\n"
#define CAPS                                                                                                 \
    "( 0 0 0 ) ( 1 0 0 ) ( 0 1 0 ) stone 0 0 0 1 1\n( 0 0 64 ) ( 0 1 64 ) ( 1 0 64 ) stone 0 0 0 1 1\n"
#define PREFAB                                                                                               \
    "{ 'classname' 'misc_external_map' '_external_map_classname' 'func_detail' '_external_map' 'piece.map' "

static const Crowd crowds[] = {
    {"sides", GAME_QUAKE, 400, "{\n" CAPS "<%>}\n"},
    {"copies", GAME_QUAKE, 1000, "<~stone >"},
    {"overlaps", GAME_QUAKE, 300, "<&stone >"},
    {"keys", GAME_QUAKE, 5000, "<'key#' '#'\n>", "{ " LAMP "'origin' '$'\n<'_key#' '#'\n>}"},
    {"entities", GAME_QUAKE, 5000, "", "<{ 'classname' 'class#' 'origin' '@' }\n>"},
    {"warnings", GAME_QUAKE, 2000, "", "<{ 'origin' '@' 'angles' 'up' 'zhlt_key#' '1' }\n>"},
    {"lights", GAME_QUAKE, 1000, "", "<{ " LAMP "'origin' '@' }\n>"},
    {"aimed-lights", GAME_QUAKE, 1000, "", AIMED("light")},
    {"named-lights", GAME_QUAKE, 1000, "", "<{ " LAMP "'origin' '@' 'targetname' 'lamp' }\n>"},
    {"surface-lights", GAME_QUAKE, 500, "", DETAIL("^t#") "<{ " LAMP "'origin' '$' '_surface' 't#' }\n>"},
    {"textures", GAME_QUAKE, 500, "", DETAIL("^t#")},
    {"animations", GAME_QUAKE, 500, "", DETAIL("^+0t#")},
    {"models", GAME_QUAKE, 500, "", "<{ 'classname' 'func_wall' '_shadow' '1' ^stone }\n>"},
    {"pivots", GAME_QUAKE, 500, "",
     "<{ 'classname' 'rotate_object' 'target' 't#' ^stone }\n{ 'classname' 'info_rotate' 'origin' '@' "
     "'targetname' 't#' }\n>"},
    {"groups", GAME_QUAKE, 500, "", "<{ 'classname' 'func_detail' '_phong_group' '#' ^stone }\n>"},
    {"layers", GAME_QUAKE, 2000, "",
     "<{ 'classname' 'func_group' '_tb_type' '_tb_layer' '_tb_id' '#' '_tb_layer_omit_from_export' '1' "
     "^stone }\n>"},
    {"prefabs", GAME_QUAKE, 500, "", "<" PREFAB "'origin' '@' }\n>", "piece.map",
     "{ 'classname' 'worldspawn' =stone }"},
    {"antiregions", GAME_QUAKE, 1000, "<^antiregion >", "<{ 'classname' 'info_null' 'origin' '@' }\n>"},
    {"region-paths", GAME_QUAKE, 1000, "~region ",
     "{ 'classname' 'info_player_start' 'origin' '$' 'target' 't0' }\n"
     "<{ 'classname' 'path_corner' 'origin' '@' 'targetname' 't#' 'target' 't+' }\n>"},
    {"visclusters", GAME_QUAKE, 1000, "~stone ", "<{ 'classname' 'func_viscluster' ^trigger }\n>"},
    {"hints", GAME_QUAKE, 300, "<~hint >"},
    {"liquid-copies", GAME_QUAKE, 1000, "<~*water >"},
    {"long-value", GAME_QUAKE, 50000, "'_note' '<# >'\n"},
    {"wads", GAME_QUAKE, 100, "'_wad' 'quake.wad;<lost#.wad;quake.wad;>'\n", DETAIL("^t#")},
    {"aliases", GAME_QUAKE, 1000, "", "<{ 'classname' 'class#' 'origin' '@' }\n>", "aliases.def",
     "<class#\n{ 'classname' 'info_null' }\n>"},
    {"shadow-switches", GAME_QUAKE, 500, "",
     "<{ " LAMP "'origin' '@' 'targetname' 'lamp' '_switchableshadow_target' 't#' }\n>"},
    {"spotlights", GAME_GOLDSRC, 1000, "", AIMED("light_spot")},
    {"suns", GAME_GOLDSRC, 1000, "",
     "<{ 'classname' 'info_sunlight' 'origin' '$' 'target' 't#' }\n{ 'classname' 'info_null' 'origin' '@' "
     "'targetname' 't#' }\n>"},
    {"borrowed-models", GAME_GOLDSRC, 2000, "",
     "<{ 'classname' 'func_wall' 'origin' '@' 'zhlt_usemodel' 'lender' }\n>{ 'classname' 'func_wall' "
     "'targetname' 'lender' ~stone }"},
    {"light-origins", GAME_GOLDSRC, 100, "",
     "<{ 'classname' 'func_illusionary' 'zhlt_noclip' '1' 'light_origin' 't#' ^stone }\n{ 'classname' "
     "'info_null' 'origin' '@' 'targetname' 't#' }\n>"},
    {"hull-shapes", GAME_GOLDSRC, 1000, "",
     "<{ 'classname' 'info_hullshape' 'targetname' 't#' ~stone }\n{ 'classname' 'func_group' 'zhlt_hull1' "
     "'t#' ~skip }\n>"},
    {"texture-lights", GAME_GOLDSRC, 100, "", DETAIL("^t#") "{ 'classname' 'info_texlights'\n<'t#' '1'\n>}",
     "texture-lights.rad", "<u# 1\n>"},
    {"light-surfaces", GAME_GOLDSRC, 100, "",
     DETAIL("^t#") "<{ 'classname' 'light_surface' 'origin' '@' '_tex' 't#' '_light' '1' }\n>"},
    {"vis-markers", GAME_GOLDSRC, 1000, "",
     "<{ 'classname' 'info_portal' 'origin' '@' 'target' 't#' }\n{ 'classname' 'info_leaf' 'origin' '@' "
     "'targetname' 't#' }\n>"},
    {"q3-aimed-lights", GAME_QUAKE3, 1000, "", AIMED("light")},
    {"q3-copies", GAME_QUAKE3, 500, "<~stone >"},
    {"q3-patches", GAME_QUAKE3, 300, "", "<{ 'classname' 'func_static' 'origin' '@' " PATCH "}\n>"},
    {"q3-models", GAME_QUAKE3, 500, "", "<{ 'classname' 'misc_model' 'origin' '@' 'model' 'tile.obj' }\n>",
     "tile.obj", "v 0 0 0\nv 8 0 0\nv 0 8 0\nf 1 2 3\n"},
    {"q3-lost-models", GAME_QUAKE3, 1000, "",
     "<{ 'classname' 'misc_model' 'origin' '@' 'model' 'lost#.obj' }\n>"},
    {"q3-shaders", GAME_QUAKE3, 100, "", "<{ 'classname' 'func_static' ^t# }\n>"},
    {"q3-groups", GAME_QUAKE3, 300, "", "<{ 'classname' 'func_static' '_lightmapscale' '1.#1' ^stone }\n>"},
};

static void write_point(Writer *out, Vec3 point) {
    for (int axis = 0; axis < 3; axis++) {
        if (axis) write_8(out, ' ');
        write_decimal(out, point.at[axis], 4);
    }
}

static void write_side(Writer *out, Vec3 corner, Vec3 first, Vec3 second, const char *texture) {
    const Vec3 points[] = {vec3_add(corner, first), corner, vec3_add(corner, second)};
    for (size_t i = 0; i < COUNT_OF(points); i++) {
        write_text(out, "( ");
        write_point(out, points[i]);
        write_text(out, " ) ");
    }
    write_text(out, texture);
    write_text(out, " 0 0 0 1 1\n");
}

static void write_box(Writer *out, Box box, const char *texture) {
    write_text(out, "{\n");
    for (int axis = 0; axis < 3; axis++) {
        Vec3 u = vec3_axis((axis + 1) % 3, 1), v = vec3_axis((axis + 2) % 3, 1);
        write_side(out, box.min, v, u, texture);
        write_side(out, box.max, u, v, texture);
    }
    write_text(out, "}\n");
}

static Vec3 place_of(int number) {
    int column = number % PER_ROW, row = number % PER_LAYER / PER_ROW, layer = number / PER_LAYER;
    return vec3((column + 2) * STEP - RADIUS, (row + 2) * STEP - RADIUS, (layer + 1) * STEP);
}

static Box box_for(char mark, int number) {
    if (mark == '^') return box_grow((Box){place_of(number), place_of(number)}, STEP / 4.0);
    if (mark == '=') return box_grow((Box){0}, STEP / 4.0);
    Vec3 shift = vec3(number * 7 % 61, number * 11 % 59, number * 13 % 53);
    return box_move((Box){vec3(-128, -128, 128), vec3(128, 128, 384)}, vec3_scale(shift, mark == '&'));
}

static void expand(Writer *out, const char *text, int number, int count) {
    for (; *text && *text != '>'; text++) {
        if (*text == '<') {
            for (int i = 0; i < count; i++) expand(out, text + 1, i, count);
            text = strchr(text, '>');
        } else if (strchr("^=~&", *text)) {
            size_t length = strcspn(text, " ");
            const char *name = text_copy(out->arena, text + 1, length - 1 - (text[length - 1] == '#'));
            write_box(out, box_for(*text, number),
                      text[length - 1] == '#' ? text_format(out->arena, "%s%d", name, number) : name);
            text += length;
        } else if (*text == '%') {
            Vec3 way =
                vec3(exact_cos_degrees(360.0 * number / count), exact_sin_degrees(360.0 * number / count), 0);
            write_side(out, vec3_scale(way, RADIUS - 128), vec3(-way.y * 1024, way.x * 1024, 0),
                       vec3(0, 0, 1), "stone");
        } else if (*text == '#' || *text == '+') {
            write_decimal(out, number + (*text == '+'), 0);
        } else if (*text == '@' || *text == '$') {
            write_point(out, *text == '@' ? place_of(number) : vec3(0, 0, HEIGHT / 2.0));
        } else {
            write_8(out, *text == '\'' ? '"' : *text);
        }
    }
}

static Bytes map_of(Arena *arena, const Crowd *crowd, int count) {
    Writer out = {.arena = arena};
    expand(&out, text_format(arena, "{ 'classname' 'worldspawn' 'wad' '%s.wad'\n", game_names[crowd->game]),
           0, 0);
    const Box room = {vec3(-RADIUS, -RADIUS, 0), vec3(RADIUS, RADIUS, HEIGHT)};
    for (int side = 0; side < 6; side++) {
        Box wall = box_grow(room, STEP);
        if (side % 2)
            wall.min.at[side / 2] = room.max.at[side / 2];
        else
            wall.max.at[side / 2] = room.min.at[side / 2];
        write_box(&out, wall, "stone");
    }
    expand(&out, crowd->world, 0, count);
    expand(&out,
           "}\n{ 'classname' 'info_player_start' 'origin' '0 512 460' }\n{ " LAMP "'origin' '0 512 460' }\n",
           0, 0);
    if (crowd->entities) expand(&out, crowd->entities, 0, count);
    return bytes_of(&out.bytes);
}

static Failure write_crowd(const Crowd *crowd, int count, const char *folder) {
    Arena *arena = arena_create(NULL, NULL);
    Diag *diag = diag_create(arena);
    Writer other = {.arena = arena};
    if (crowd->file) expand(&other, crowd->file_text, 0, count);
    if (!file_write(text_format(arena, "%s/%s.map", folder, crowd->name), map_of(arena, crowd, count),
                    diag) ||
        (crowd->file && !file_write(path_join(arena, folder, crowd->file), bytes_of(&other.bytes), diag)))
        puts(diag->messages.items[0].text);
    Failure failure = diag->failure;
    arena_destroy(arena);
    return failure;
}

int main(int argc, char **argv) {
    double count;
    for (const Crowd *crowd = crowds; crowd < crowds + COUNT_OF(crowds); crowd++) {
        if (argc == 1) printf("%s %s %d\n", crowd->name, game_names[crowd->game], crowd->count);
        if (argc == 4 && text_equals(argv[1], crowd->name) && text_is_number(argv[2], &count) && count >= 1 &&
            count <= 1e6)
            return (int)write_crowd(crowd, (int)count, argv[3]);
    }
    if (argc > 1) puts("usage: crowd [KIND COUNT FOLDER], with a count of up to a million");
    return argc > 1 ? FAILURE_USAGE : FAILURE_NONE;
}
