/* What is decompiled compiles to the same map, in each format. */
#include "core/formats/map/source_write.h"
#include "csg/source.h"
#include "modes/common/spots.h"
#include "modes/decompile/decompile.h"
#include "support/sketch.h"

static const char *as_text(Test *t, Map *map, const char *extension, int *brush_count) {
    const char *path = JOIN(t, "a", extension);
    Bytes file = source_encode(t->arena, map, path, brush_count, t->diag);
    if (text_equals(extension, ".map")) return text_copy(t->arena, (const char *)file.data, file.size);
    Map again;
    return EXPECT(t, source_import(t->arena, file, path, (SourceOptions){0}, &again, t->diag))
               ? as_text(t, &again, ".map", brush_count)
               : "";
}

/* Each face's middle has the same texture, at the same texel but for whole repeats. */
static int count_other_looks(Test *t, const Bsp *old, const Bsp *new) {
    int others = 0;
    for (int model = 0; model < old->models.count; model++) {
        for (int i = 0; i < old->models.items[model].face_count; i++) {
            const BspFace *face = &old->faces.items[old->models.items[model].first_face + i], *twin;
            const Texture *texture = bsp_face_texture(old, face);
            Winding winding = bsp_face_winding(t->arena, old, face);
            Vec3 point = vec3_lerp(winding_centre(winding), winding.points[0], 0.137);
            if (winding_area(winding) < 16) continue;
            bool same = count_faces_at(new, model, point, bsp_face_plane(old, face).normal, &twin) &&
                        text_equals_nocase(bsp_face_texture(new, twin)->name, texture->name);
            for (int axis = 0; same && axis < 2 && !text_starts(texture->name, "sky"); axis++)
                same =
                    fabs(remainder(bsp_texel_coordinate(&old->texinfos.items[face->texinfo], axis, point) -
                                       bsp_texel_coordinate(&new->texinfos.items[twin->texinfo], axis, point),
                                   texture->width)) < 0.05;
            others += !same;
        }
    }
    return others;
}

/* Returns the number of brushes. */
static int expect_round_trip(Test *t, GameId game, const char *sketch, const char *extension, int hull,
                             const char *claims) {
    Compiled old = compile_text(t, game, sketch_text(t, sketch), NULL, NULL);
    if (!EXPECT(t, old.succeeded)) return 0;
    Map map = decompile(t->arena, &old.bsp, NULL);
    int brush_count;
    Compiled new = compile_unvalidated(t, game, as_text(t, &map, extension, &brush_count), NULL, NULL);
    if (!EXPECT(t, new.succeeded) || !EXPECT_EQ(t, new.bsp.models.count, old.bsp.models.count)) return 0;
    EXPECT_EQ(t, spots_of_differences(t->arena, &old.bsp, &new.bsp, hull).count, 0);
    EXPECT_EQ(t, count_other_looks(t, &old.bsp, &new.bsp), 0);
    if (claims) expect_claims(t, &new, claims);
    return brush_count;
}

static const char *random_sketch(Test *t) {
    const char *sketch = "";
    for (int i = 0; i < 8; i++) {
        Vec3 centre = vec3_add(test_random_vector(t, 110), vec3(0, 0, 100));
        sketch = text_format(t->arena, "%s | hull rock%d", sketch, i % 3);
        for (int corner = 0; corner < 6; corner++) {
            Vec3 point = vec3_add(centre, test_random_vector(t, 70));
            sketch = text_format(t->arena, "%s %.0f %.0f %.0f", sketch, VEC3_ARGS(point));
        }
    }
    return sketch;
}

void test_decompile(Test *t) {
    static const struct {
        const char *name, *sketch;
        int brushes; /* beside the room's six */
        const char *claims;
        GameId game;
    } cases[] = {
        {"a block with six textures", "block a b c d e f", 1},
        {"two blocks in line become one", "box -64 0 0 0 32 32 wall | box 0 0 0 64 32 32 wall", 1},
        {"but not with two textures", "box -64 0 0 0 32 32 wall | box 0 0 0 64 32 32 rock", 2},
        {"a ramp, and a tetrahedron",
         "hull wall 0 -64 0 64 -64 0 64 -64 48 0 64 0 64 64 0 64 64 48 | hull rock -200 -20 60 -72 12 76 "
         "-168 108 108 -152 20 188",
         2},
        {"a clip brush", "box -40 -40 100 40 48 140 CLIP", 1, "contents 0 0 128 = empty solid"},
        {"a clipped ramp in Quake", "hull clip 0 -64 0 128 -64 0 128 -64 64 0 64 0 128 64 0 128 64 64", 1,
         "contents 100 0 8 = empty solid", GAME_QUAKE},
        {"water round a pillar", "box -256 -256 0 256 256 20 !water | box -16 -16 0 16 16 256 wall", 2,
         "contents 99 99 1 = water solid"},
        {"lava and sky in Quake", "box 0 0 0 256 256 20 *lava | box -64 -64 240 64 64 256 sky1", 2,
         "contents 99 99 1 = lava solid; contents 0 0 250 = sky solid", GAME_QUAKE},
        {"a door keeps its origin",
         "@func_door_rotating speed=7 | block door | box 24 24 120 40 40 136 ORIGIN", 2,
         "key func_door_rotating origin = 32 32 128; key func_door_rotating speed = 7"},
        {"a trigger keeps its volume", "@trigger_once | box -99 -99 0 99 99 200 AAATRIGGER", 1,
         "*1 contents 0 0 100 = solid"},
        {"an entity without clip hulls", "@func_wall | block wall wall wall wall NOCLIP wall", 1,
         "*1 contents 0 0 128 = solid empty"},
        {"what is only drawn", "@func_detail_illusionary | block leaves", 1, "contents 0 0 128 = empty",
         GAME_QUAKE},
        {"an entity deep in a wall does not leak",
         "box 128 -256 0 256 256 256 wall | @info_null origin=220 0 99", 1},
    };
    static const char *const extensions[] = {".map", ".vmf", ".rmf"};
    for (size_t i = 0; i < 3 * COUNT_OF(cases); i++) {
        test_case(t, "%s, as %s", cases[i / 3].name, extensions[i % 3]);
        int brushes = expect_round_trip(t, cases[i / 3].game, cases[i / 3].sketch, extensions[i % 3],
                                        EVERY_HULL, cases[i / 3].claims);
        test_check(t, brushes <= 6 + cases[i / 3].brushes, __FILE__, __LINE__, "%d brushes", brushes);
    }
    for (int i = 0; i < 6; i++) {
        test_case(t, "rocks that run into each other, %d", i);
        EXPECT(t, expect_round_trip(t, GAME_QUAKE, random_sketch(t), ".map", 0, NULL) <= 2 * (6 + 8));
    }
}
