#include "lit_map.h"

enum { LIT_HEADER_BYTES = 8 };

static int luxel_bytes(const Bsp *bsp) { return game_of_format(bsp->format)->light_channels; }

bool room_options(Test *t, const Bsp *bsp, const char *flags, RadOptions *options) {
    *options = rad_options_of_map(t->arena, bsp, t->diag);
    TextArray words = text_split(t->arena, JOIN(t, flags ? flags : "", " test"), " ");
    Arguments arguments;
    if (!options_split(t->arena, rad_option_set(), words.count, (char *const *)words.items, &arguments,
                       t->diag) ||
        !options_apply(t->arena, rad_option_set(), &arguments, game_of_format(bsp->format), options, t->diag))
        return false;
    rad_options_settle(options, &arguments, bsp, t->diag);
    return true;
}

LitMap room_light_with(Test *t, const Bsp *bsp, const char *flags, Pool *pool, SimdLevel simd) {
    LitMap map = {0};
    Bytes file;
    if (!bsp_encode(t->arena, bsp, &file, t->diag) ||
        !bsp_parse(t->arena, file, "test.bsp", &map.bsp, t->diag))
        return map;
    RadOptions options;
    if (!room_options(t, &map.bsp, flags, &options)) return map;
    const Bsp unlit = map.bsp;
    const RadInput input = {.bsp = &unlit, .options = &options, .simd = simd};
    map.succeeded = rad_run(t->arena, &(Context){.pool = pool, .diag = t->diag}, &input, &map.files);
    map.bsp = map.files.bsp;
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
            return face->light_offset +
                   ((slot * extents.size[1] + at[1]) * extents.size[0] + at[0]) * luxel_bytes(bsp);
    return -1;
}

Rgb room_luxel(Test *t, const LitMap *map, Probe probe) {
    int offset = EXPECT(t, map->succeeded) ? room_luxel_offset(t, &map->bsp, probe) : -1;
    if (offset < 0) return rgb_grey(0);
    const uint8_t *own = &map->bsp.lighting.data[offset];
    if (luxel_bytes(&map->bsp) == 3) return (Rgb){own[0], own[1], own[2]};
    if (!map->files.lit.size) return rgb_grey(*own);
    const uint8_t *bytes = &map->files.lit.data[LIT_HEADER_BYTES + 3 * offset];
    Rgb colour = {bytes[0], bytes[1], bytes[2]};
    EXPECT_EQ(t, *own, rgb_top(colour));
    return colour;
}
