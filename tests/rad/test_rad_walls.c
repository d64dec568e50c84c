/* No light crosses a wall that is thicker than a luxel: closed, unlit huts in a bright yard stay dark. */
#include "core/base/exact_math.h"
#include "support/goldsrc_room.h"
#include "support/quake3_level.h"
#include <stdlib.h>

enum { USUAL_HUTS = 4, DARK = 1 };
typedef enum { STRUCTURE, DETAIL, MODEL, WALL_KINDS } WallKind;

typedef struct {
    Vec3 centre, axes[2]; /* of the floor inside; the axes reach to the walls */
    double thickness, height;
} Hut;

/* The walls are a little thicker than a luxel is, measured across them, and up to three times that. */
static Hut random_hut(Test *t, int number) {
    double degrees = number % 2 ? test_random(t, 0, 90) : 0, more = test_random(t, 0, 1);
    Vec3 along = vec3(exact_cos_degrees(degrees), exact_sin_degrees(degrees), 0);
    Hut hut = {.thickness = LUXEL_TEXELS * (along.x + along.y) + 2 + 32 * more * more};
    for (int i = 0; i < 2; i++) hut.centre.at[i] = test_random(t, -64, 64);
    for (int i = 0; i < 2; i++)
        hut.axes[i] = vec3_scale(i ? vec3(-along.y, along.x, 0) : along, test_random(t, 24, 64));
    hut.height = test_random(t, 48, 96);
    return hut;
}

/* Along each axis, -2 is the outside of a wall, -1 its inside, and so on up to 2. */
static Vec3 hut_point(const Hut *hut, int across, int along, double z) {
    Vec3 point = vec3(hut->centre.x, hut->centre.y, z);
    for (int i = 0; i < 2; i++) {
        int place = i ? along : across;
        double beyond = abs(place) == 2 ? hut->thickness / vec3_length(hut->axes[i]) : 0;
        point = vec3_along(point, hut->axes[i], place < 0 ? -1 - beyond : 1 + beyond);
    }
    return point;
}

static const char *hut_brushes(Test *t, const Hut *hut, const char *texture, bool is_marked_detail) {
    static const int spans[5][4] = {
        {-2, -1, -2, 2}, {1, 2, -2, 2}, {-2, 2, -2, -1}, {-2, 2, 1, 2}, {-2, 2, -2, 2}};
    const char *text = "";
    for (int i = 0; i < 5; i++) {
        Vec3 corners[8];
        for (int k = 0; k < 8; k++)
            corners[k] = hut_point(hut, spans[i][k % 2], spans[i][2 + k / 2 % 2],
                                   k >= 4   ? hut->height + 40
                                   : i == 4 ? hut->height
                                            : 0);
        const char *brush = text_hull(t, corners, 8, texture);
        text = JOIN(t, text, is_marked_detail ? text_detail(t, brush) : brush);
    }
    return text;
}

typedef struct {
    GameId game;
    const char *name, *texture, *lamp;
    const char *classes[WALL_KINDS], *model_keys; /* a null class puts the hut into the world */
    const char *flags[2];
} Setting;

static const Setting settings[] = {
    {GAME_GOLDSRC,
     "GoldSrc",
     "wall",
     "_light=255 255 255 400",
     {NULL, "func_detail", "func_wall"},
     "zhlt_lightflags=2",
     {"", "-extra"}},
    {GAME_QUAKE,
     "Quake",
     "wall",
     "light=600",
     {NULL, "func_detail_wall", "func_wall"},
     "_shadow=1",
     {"-bounce 2", "-extra4 -soft -bounce 1"}},
    {GAME_QUAKE3,
     "Quake 3",
     "test/white",
     "light=800",
     {NULL, NULL, "func_static"},
     "_castShadows=1",
     {"", "-samples 3 -filter -bounce 2"}},
};

static const char *yard_text(Test *t, const Setting *setting, WallKind kind, const Hut *hut) {
    const char *class = setting->classes[kind],
               *walls = hut_brushes(t, hut, setting->texture, kind == DETAIL && !class);
    const char *text = JOIN(
        t,
        text_entity(
            t, "worldspawn", "",
            JOIN(t, text_room(t, BOX(-288, -288, 0, 288, 288, 192), setting->texture), class ? "" : walls)),
        class ? text_entity(t, class, kind == MODEL ? setting->model_keys : "", walls) : "",
        text_entity(t, "info_player_start", "origin=-260 0 40", NULL),
        text_entity(t, "info_notnull",
                    text_format(t->arena, "origin=%d %d 40", (int)hut->centre.x, (int)hut->centre.y), NULL));
    for (int i = 0; i < 4; i++)
        text = JOIN(t, text,
                    text_entity(t, "light",
                                text_format(t->arena, "origin=%d %d 100;%s", i % 2 ? 250 : -250,
                                            i / 2 ? 250 : -250, setting->lamp),
                                NULL));
    return text;
}

static double blend(const uint8_t *bytes, int channels, int width, int height, double x, double y) {
    int left = (int)clamp_to(x, 0, width - 1), top = (int)clamp_to(y, 0, height - 1);
    double sum = 0;
    for (int i = 0; i < 4; i++)
        sum += (i % 2 ? x - left : 1 - (x - left)) * (i / 2 ? y - top : 1 - (y - top)) *
               bytes[(size_t)channels *
                     (size_t)(min_int(top + i / 2, height - 1) * width + min_int(left + i % 2, width - 1))];
    return sum;
}

/* As the engine draws the floor there. */
static double light_at(Test *t, const Bsp *bsp, Vec3 point) {
    if (bsp->format == BSP_46) {
        Found found = surface_at(t, bsp, point, vec3(0, 0, 1));
        if (!EXPECT(t, found.surface >= 0)) return 0;
        return blend(bsp->lighting.data + (size_t)bsp->surfaces.items[found.surface].page * IBSP_PAGE_BYTES,
                     3, IBSP_PAGE_SIDE, IBSP_PAGE_SIDE, found.point.lightmap[0] * IBSP_PAGE_SIDE - 0.5,
                     found.point.lightmap[1] * IBSP_PAGE_SIDE - 0.5);
    }
    const BspFace *face = NULL;
    if (!EXPECT(t, count_faces_at(bsp, 0, point, vec3(0, 0, 1), &face)) || face->styles[0] == NO_STYLE)
        return 0;
    LuxelExtents extents = bsp_face_extents(bsp, face);
    double at[2];
    for (int i = 0; i < 2; i++)
        at[i] = bsp_texel_coordinate(&bsp->texinfos.items[face->texinfo], i, point) / LUXEL_TEXELS -
                (float)extents.first[i];
    return blend(bsp->lighting.data + face->light_offset, game_of_format(bsp->format)->light_channels,
                 extents.size[0], extents.size[1], at[0], at[1]);
}

static void test_hut(Test *t, const Setting *setting, const char *folder, WallKind kind, int number) {
    enum { STEPS = 12 };
    static const char *const kinds[] = {"structure", "detail", "a model"};
    test_case(t, "%s: hut %d, of %s, stays dark", setting->name, number, kinds[kind]);
    Hut hut = random_hut(t, number);
    const char *text = yard_text(t, setting, kind, &hut);
    Compiled compiled = setting->game == GAME_QUAKE3 ? quake3_compile(t, folder, text)
                                                     : compile_text(t, setting->game, text, NULL, NULL);
    if (!EXPECT(t, compiled.succeeded)) return;
    LitMap map = room_light_with(t, &compiled.bsp, setting->flags[number / 2 % 2], t->pool, simd_best());
    if (!EXPECT(t, map.succeeded)) return;
    double brightest = 0;
    Vec3 place = {0};
    for (int i = 0; i <= STEPS; i++) {
        for (int k = 0; k <= STEPS; k++) {
            Vec3 point = vec3_along(vec3_along(hut.centre, hut.axes[0], 0.99 * (2.0 * i / STEPS - 1)),
                                    hut.axes[1], 0.99 * (2.0 * k / STEPS - 1));
            double light = light_at(t, &map.bsp, point);
            if (light > brightest) brightest = light, place = point;
        }
    }
    test_check(t, brightest <= DARK, __FILE__, __LINE__,
               "light %.0f at " VEC3_FORMAT ", inside walls of %.0f", brightest, VEC3_ARGS(place),
               hut.thickness);
    double beyond = 1 + (hut.thickness + 2 * LUXEL_TEXELS) / vec3_length(hut.axes[0]);
    EXPECT(t, light_at(t, &map.bsp, vec3_along(hut.centre, hut.axes[0], beyond)) > 10);
}

/* RANDOM_HUTS asks for more. */
void test_rad_walls(Test *t) {
    const char *asked = getenv("RANDOM_HUTS"), *folder = quake3_game(t);
    double count = USUAL_HUTS;
    if (asked) text_is_number(asked, &count);
    for (const Setting *setting = settings; setting < settings + COUNT_OF(settings); setting++)
        for (WallKind kind = STRUCTURE; kind < WALL_KINDS; kind++)
            for (int number = 0; number < count; number++) test_hut(t, setting, folder, kind, number);
}
