#include "quake_room.h"
#include "validate.h"

enum { SIDE = 64, RED = 251, WHITE = 254, LIT_HEADER_BYTES = 8 };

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

LitMap room_light_with(Test *t, const Bsp *bsp, const char *flags, Pool *pool, SimdLevel simd) {
    LitMap map = {0};
    Bytes file;
    if (!bsp_encode(t->arena, bsp, &file, t->diag) ||
        !bsp_parse(t->arena, file, "test.bsp", &map.bsp, t->diag))
        return map;
    RadOptions options = rad_options_of_map(t->arena, &map.bsp, t->diag);
    TextArray words = text_split(t->arena, JOIN(t, text_or(flags, ""), " test"), " ");
    Arguments arguments;
    if (!options_split(t->arena, rad_option_set(), words.count, (char *const *)words.items, &arguments,
                       t->diag) ||
        !options_apply(t->arena, rad_option_set(), &arguments, target_for_game(GAME_QUAKE), &options,
                       t->diag))
        return map;
    rad_options_settle(&options, &arguments, &map.bsp);
    RadJob job = {
        .arena = t->arena, .pool = pool, .diag = t->diag, .simd = simd, .options = &options, .bsp = &map.bsp};
    map.succeeded = rad_light(&job, &map.files);
    return map;
}

LitMap room_light(Test *t, const Room *room) {
    Bsp bsp = room_compile(t, room, NULL);
    LitMap map = room_light_with(t, &bsp, room->flags, t->pool, simd_best());
    if (map.succeeded && map.bsp.lighting.size) validate_bsp(t, &map.bsp);
    return map;
}

int room_luxel_offset(Test *t, const Bsp *bsp, Probe probe) {
    const BspFace *face = NULL;
    Vec3 normal = vec3_is_zero(probe.normal) ? vec3(0, 0, 1) : probe.normal;
    if (!EXPECT(t, count_faces_at(bsp, probe.model, probe.point, normal, &face))) return -1;
    LuxelExtents extents = bsp_face_extents(bsp, face);
    int at[2];
    for (int axis = 0; axis < 2; axis++) {
        float texel = bsp_texel_coordinate(&bsp->texinfos.items[face->texinfo], axis, probe.point);
        at[axis] = (int)floor(texel / LUXEL_TEXELS + 0.5) - extents.first[axis];
    }
    for (int slot = 0; slot < FACE_STYLES; slot++)
        if (face->styles[slot] == probe.style)
            return face->light_offset + (slot * extents.size[1] + at[1]) * extents.size[0] + at[0];
    return -1;
}

Rgb room_luxel(Test *t, const LitMap *map, Probe probe) {
    int offset = EXPECT(t, map->succeeded) ? room_luxel_offset(t, &map->bsp, probe) : -1;
    if (offset < 0) return rgb_grey(0);
    if (!map->files.lit.size) return rgb_grey(map->bsp.lighting.data[offset]);
    const uint8_t *bytes = &map->files.lit.data[LIT_HEADER_BYTES + 3 * offset];
    Rgb colour = {bytes[0], bytes[1], bytes[2]};
    EXPECT_EQ(t, map->bsp.lighting.data[offset], rgb_top(colour));
    return colour;
}
