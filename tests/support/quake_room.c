#include "quake_room.h"
#include "validate.h"

enum { SIDE = 64, RED = 251, WHITE = 254 };

static const char *text_or(const char *text, const char *fallback) { return text ? text : fallback; }

static void paint(Test *t, Bsp *bsp, const char *name, uint8_t left, uint8_t right) {
    uint8_t *pixels = ARENA_RAW(t->arena, uint8_t, SIDE * SIDE);
    for (int i = 0; i < SIDE * SIDE; i++) pixels[i] = i % SIDE < SIDE / 2 ? left : right;
    for (int i = 0; i < bsp->textures.count; i++)
        if (text_equals(bsp->textures.items[i].name, name))
            bsp->textures.items[i] = texture_from_pixels(t->arena, name, SIDE, SIDE, pixels, NULL);
}

static const char *text_light(Test *t, const char *keys) {
    if (!keys) return "";
    return text_entity(t, "light", strstr(keys, "origin=") ? keys : JOIN(t, "origin=0 0 129;", keys), NULL);
}

Bsp room_compile(Test *t, const Room *room, const char *entities) {
    const char *walls =
        text_room(t, BOX(-256, -256, 0, 256, 256, 256),
                  JOIN(t, "wall wall wall wall ", text_or(room->ceiling, "ceiling"), " floor"));
    if (room->ceiling && text_starts(room->ceiling, "sky"))
        walls = JOIN(t, text_room(t, BOX(-256, -256, 0, 256, 256, 272), "wall wall wall wall wall floor"),
                     text_box(t, BOX(-256, -256, 256, 256, 256, 272), room->ceiling));
    const char *slab = text_box(t, BOX(-40, -40, 57, 40, 40, 65), text_or(room->slab_texture, "slab"));
    const char *text = JOIN(t, text_entity(t, "worldspawn", text_or(room->world, ""), walls),
                            text_entity(t, "info_player_start", "origin=96 0 1;targetname=start", NULL),
                            text_entity(t, "info_player_start", "origin=-208 -208 160", NULL),
                            text_light(t, room->light), text_light(t, room->second),
                            room->slab ? text_entity(t, room->slab, text_or(room->slab_keys, ""), slab) : "",
                            text_or(entities, ""));
    Compiled compiled = compile_text(t, GAME_QUAKE, text, NULL, NULL);
    EXPECT(t, compiled.succeeded);
    paint(t, &compiled.bsp, "red", RED, RED);
    paint(t, &compiled.bsp, "slide", RED, WHITE);
    paint(t, &compiled.bsp, "{grate", TEXTURE_CLEAR_INDEX, WHITE);
    return compiled.bsp;
}

LitMap room_light(Test *t, const Room *room) {
    Bsp bsp = room_compile(t, room, NULL);
    LitMap map = room_light_with(t, &bsp, room->flags, t->pool, simd_best());
    if (map.succeeded && map.bsp.lighting.size) validate_bsp(t, &map.bsp);
    return map;
}
