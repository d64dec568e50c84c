#include "goldsrc_room.h"
#include "validate.h"

enum { SIDE = 64, GREY = 0, WHITE = 1, RED = 2 };

static const char *text_or(const char *text, const char *fallback) { return text ? text : fallback; }

static void paint(Test *t, Texture *texture) {
    static const uint8_t palette[PALETTE_SIZE] = {128, 128, 128, 255, 255, 255, 255, 0, 0};
    bool masked = texture->name[0] == '{';
    uint8_t colour = masked || text_equals(texture->name, "white") ? WHITE
                     : text_equals(texture->name, "red")           ? RED
                                                                   : GREY;
    uint8_t *pixels = ARENA_RAW(t->arena, uint8_t, SIDE * SIDE);
    for (int i = 0; i < SIDE * SIDE; i++)
        pixels[i] = masked && i % SIDE < SIDE / 2 ? TEXTURE_CLEAR_INDEX : colour;
    *texture = texture_from_pixels(t->arena, texture->name, SIDE, SIDE, pixels, palette);
}

static const char *text_point_entity(Test *t, const char *classname, const char *keys) {
    return text_entity(t, classname, strstr(keys, "origin=") ? keys : JOIN(t, "origin=0 0 128.5;", keys),
                       NULL);
}

static const char *text_entities(Test *t, const GoldsrcRoom *room) {
    const char *text = text_entity(t, "info_player_start", "origin=-208 -208 160", NULL);
    if (room->light)
        text =
            JOIN(t, text,
                 text_point_entity(
                     t, "light", JOIN(t, strstr(room->light, "_light=") ? "" : "_light=200;", room->light)));
    TextArray others = text_split(t->arena, text_or(room->entities, ""), "|");
    for (int i = 0; i < others.count; i++) {
        size_t length = strcspn(others.items[i], ":");
        text = JOIN(
            t, text,
            text_point_entity(t, text_copy(t->arena, others.items[i], length), others.items[i] + length + 1));
    }
    if (!room->slab) return text;
    return JOIN(t, text,
                text_entity(t, "func_wall", room->slab,
                            text_box(t, BOX(-40, -40, 40, 40, 40, 48), text_or(room->slab_texture, "slab"))));
}

static const char *text_shell(Test *t, const GoldsrcRoom *room) {
    const char *walls = text_or(room->walls, "walls");
    return JOIN(t, text_box(t, BOX(-272, -272, -16, 272, 272, 0), text_or(room->floor, "floor")),
                text_box(t, BOX(-272, -272, 256, 272, 272, 272), text_or(room->ceiling, "ceiling")),
                text_box(t, BOX(-272, -272, 0, -256, 272, 256), walls),
                text_box(t, BOX(256, -272, 0, 272, 272, 256), walls),
                text_box(t, BOX(-256, -272, 0, 256, -256, 256), walls),
                text_box(t, BOX(-256, 256, 0, 256, 272, 256), walls));
}

Bsp goldsrc_room_compile(Test *t, const GoldsrcRoom *room, const char *brushes) {
    const char *world =
        text_entity(t, "worldspawn", text_or(room->world, ""), JOIN(t, text_shell(t, room), brushes));
    Compiled compiled = compile_text(t, GAME_GOLDSRC, JOIN(t, world, text_entities(t, room)), NULL, NULL);
    EXPECT(t, compiled.succeeded);
    for (int i = 0; i < compiled.bsp.textures.count; i++) paint(t, &compiled.bsp.textures.items[i]);
    return compiled.bsp;
}

LitMap goldsrc_room_light(Test *t, const GoldsrcRoom *room, const char *brushes) {
    Bsp bsp = goldsrc_room_compile(t, room, brushes);
    LitMap map = room_light_with(t, &bsp, JOIN(t, "-blur 1 -bounce 0 ", room->flags), t->pool, simd_best());
    if (map.succeeded) validate_bsp(t, &map.bsp);
    return map;
}

double goldsrc_byte(double linear) { return 256 * pow(2 * linear / 256, 0.55); }

void expect_light(Test *t, const LitMap *map, Probe probe, Rgb linear, double slack) {
    Rgb found = room_luxel(t, map, probe);
    EXPECT_NEAR(t, found.r, goldsrc_byte(linear.r), 0.51 + slack);
    EXPECT_NEAR(t, found.g, goldsrc_byte(linear.g), 0.51 + slack);
    EXPECT_NEAR(t, found.b, goldsrc_byte(linear.b), 0.51 + slack);
}
