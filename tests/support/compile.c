#include "compile.h"
#include "core/base/exact_math.h"
#include "core/options/game_options.h"
#include "csg/csg.h"
#include "validate.h"

static bool apply_flags(Test *t, OptionSet set, const char *flags, const char *folder, const Game *game,
                        void *options, const Arguments **given) {
    /* A flag's optional value is not taken from the last word, which is the map's name. */
    TextArray words = text_split(t->arena, JOIN(t, "test ", flags), " ");
    for (int i = 0; i < words.count; i++)
        if (text_starts(words.items[i], "./")) words.items[i] = JOIN(t, folder, words.items[i] + 2);
    Arguments *arguments = ARENA_NEW(t->arena, Arguments, 1);
    *given = arguments;
    return options_split(t->arena, set, words.count, (char *const *)words.items, arguments, t->diag) &&
           options_apply(t->arena, set, arguments, game, options, t->diag);
}

static OptionSet with_engine_flags(Test *t) {
    static const OptionGroup engine = {"", OPTION_ROWS(engine_options), offsetof(BspOptions, engine)};
    ARRAY(const OptionGroup *) groups = {0};
    for (int i = 0; i < bsp_option_set.count; i++) ARRAY_PUSH(t->arena, &groups, bsp_option_set.groups[i]);
    ARRAY_PUSH(t->arena, &groups, &engine);
    return (OptionSet){groups.items, groups.count};
}

static bool engine_takes(Test *t, const Bsp *bsp, const char *path) {
    Engine engine;
    return engine_choose(t->arena, bsp, &(EngineFlags){.id = -1}, &engine, t->diag) &&
           engine_check(t->arena, &engine, bsp, (EngineCheck){path, .warns = true}, t->diag);
}

Compiled compile_in(Test *t, const char *folder, GameId game_id, const char *map_text, const char *csg_flags,
                    const char *bsp_flags) {
    const Game *game = game_of(game_id);
    Compiled compiled = {0};
    CsgOptions csg_options = csg_default_options();
    csg_options.placeholders = true;
    BspOptions bsp_options = bsp_default_options(game);
    Map map;
    CsgResult carved;
    folder = folder ? JOIN(t, folder, "/") : "";
    if (!apply_flags(t, csg_option_set, csg_flags, folder, game, &csg_options, &csg_options.arguments) ||
        !apply_flags(t, with_engine_flags(t), bsp_flags, folder, game, &bsp_options,
                     &bsp_options.arguments) ||
        !map_parse(t->arena, t->pool, map_text, JOIN(t, folder, "test.map"), &map, t->diag) ||
        !csg_run(t->arena, &(Context){.pool = t->pool, .diag = t->diag}, &map, game, &csg_options, &carved))
        return compiled;
    compiled.csg = carved.output;
    BspResult built;
    if (!bsp_options_from_map(&carved.output.bsp.entities, &bsp_options, t->diag)) return compiled;
    compiled.succeeded = bsp_run(t->arena, &(Context){.pool = t->pool, .diag = t->diag}, &carved.output,
                                 &bsp_options, &built) &&
                         engine_takes(t, &built.bsp, map.path);
    compiled.has_portals = built.has_portals;
    compiled.portals = built.portals;
    compiled.leak_path = built.leak_path;
    Bytes file;
    compiled.has_bsp = built.has_bsp && bsp_fits(&built.bsp, built.bsp.format, &(const char *){0}) &&
                       EXPECT(t, bsp_encode(t->arena, &built.bsp, &file, t->diag) &&
                                     bsp_parse(t->arena, file, "test.bsp", &compiled.bsp, t->diag));
    return compiled;
}

Compiled compile_unvalidated(Test *t, GameId game, const char *map_text, const char *csg_flags,
                             const char *bsp_flags) {
    return compile_in(t, NULL, game, map_text, csg_flags, bsp_flags);
}

Compiled compile_text(Test *t, GameId game, const char *map_text, const char *csg_flags,
                      const char *bsp_flags) {
    Compiled compiled = compile_unvalidated(t, game, map_text, csg_flags, bsp_flags);
    if (compiled.has_bsp) validate_bsp(t, &compiled.bsp);
    return compiled;
}

const char *text_join(Test *t, ...) {
    Writer out = {.arena = t->arena};
    va_list parts;
    va_start(parts, t);
    for (const char *part; (part = va_arg(parts, const char *));) write_text(&out, part);
    va_end(parts);
    return writer_text(&out);
}

static void write_side(Writer *out, Vec3 a, Vec3 b, Vec3 c, const char *texture) {
    write_text(out,
               text_format(out->arena,
                           "( %.17g %.17g %.17g ) ( %.17g %.17g %.17g ) ( %.17g %.17g %.17g ) %s 0 0 0 1 1\n",
                           VEC3_ARGS(a), VEC3_ARGS(b), VEC3_ARGS(c), texture));
}

const char *text_box(Test *t, Box box, const char *textures) {
    TextArray names = text_split(t->arena, textures, " ");
    Writer out = {.arena = t->arena};
    write_text(&out, "{\n");
    for (int side = 0; side < 6; side++) {
        Vec3 corner = side % 2 ? box.max : box.min;
        Vec3 u = vec3_axis((side / 2 + 2 - side % 2) % 3, 64),
             v = vec3_axis((side / 2 + 1 + side % 2) % 3, 64);
        write_side(&out, vec3_add(corner, u), corner, vec3_add(corner, v),
                   names.items[min_int(side, names.count - 1)]);
    }
    write_text(&out, "}\n");
    return writer_text(&out);
}

const char *text_hull(Test *t, const Vec3 *points, int count, const char *texture) {
    Writer out = {.arena = t->arena};
    ARRAY(Vec3) normals = {0};
    write_text(&out, "{\n");
    for (int i = 0; i < count * count * count; i++) {
        Vec3 a = points[i % count], b = points[i / count % count], c = points[i / count / count];
        Vec3 across = vec3_cross(vec3_sub(a, b), vec3_sub(c, b)), normal = vec3_unit(across);
        bool bounds = vec3_length(across) > 1e-6;
        for (int j = 0; j < count; j++) bounds &= vec3_dot(normal, vec3_sub(points[j], b)) < 1e-6;
        for (int j = 0; j < normals.count; j++) bounds &= !vec3_near(normals.items[j], normal, 1e-9);
        if (!bounds) continue;
        ARRAY_PUSH(t->arena, &normals, normal);
        write_side(&out, a, b, c, texture);
    }
    write_text(&out, "}\n");
    return writer_text(&out);
}

const char *text_room(Test *t, Box inside, const char *texture) {
    const char *text = "";
    for (int side = 0; side < 6; side++) {
        Box wall = box_grow(inside, 16);
        if (side % 2)
            wall.min.at[side / 2] = inside.max.at[side / 2];
        else
            wall.max.at[side / 2] = inside.min.at[side / 2];
        text = JOIN(t, text, text_box(t, wall, texture));
    }
    return text;
}

const char *text_entity(Test *t, const char *classname, const char *keys, const char *brushes) {
    const char *text = text_format(t->arena, "{\n\"classname\" \"%s\"\n", classname);
    TextArray pairs = text_split(t->arena, keys, ";");
    for (int i = 0; i < pairs.count; i++) {
        int length = (int)strcspn(pairs.items[i], "=");
        text = text_format(t->arena, "%s\"%.*s\" \"%s\"\n", text, length, pairs.items[i],
                           pairs.items[i] + length + 1);
    }
    return JOIN(t, text, brushes ? brushes : "", "}\n");
}

const char *text_level(Test *t, const char *brushes, const char *entities) {
    return JOIN(t,
                text_entity(t, "worldspawn", "",
                            JOIN(t, text_room(t, BOX(-256, -256, 0, 256, 256, 256), "wall"), brushes)),
                text_entity(t, "info_player_start", "origin=-208 -208 160", NULL), entities);
}

int count_faces_at(const Bsp *bsp, int model, Vec3 point, Vec3 normal, const BspFace **found) {
    int count = 0;
    for (int i = 0; i < bsp->models.items[model].face_count; i++) {
        const BspFace *face = &bsp->faces.items[bsp->models.items[model].first_face + i];
        Plane plane = bsp_face_plane(bsp, face);
        bool holds = vec3_dot(plane.normal, normal) > 0.999 && fabs(plane_distance(plane, point)) < 0.05;
        for (int j = 0; holds && j < face->edge_count; j++) {
            Vec3 from = bsp_face_vertex(bsp, face, j),
                 to = bsp_face_vertex(bsp, face, (j + 1) % face->edge_count);
            holds = vec3_dot(vec3_cross(plane.normal, vec3_sub(to, from)), vec3_sub(point, from)) <= 0;
        }
        count += holds;
        if (holds && found) *found = face;
    }
    return count;
}

double distance_to_change(const Bsp *bsp, int model, int hull, Vec3 from, Vec3 direction) {
    Contents start = bsp_contents_at(bsp, model, hull, from);
    double distance = 0, step = 1;
    while (step > 1e-6 && distance < 1024) {
        if (bsp_contents_at(bsp, model, hull, vec3_along(from, direction, distance + step)) == start)
            distance += step;
        else
            step /= 2;
    }
    return distance;
}

const char *text_prism(Test *t, Vec3 base, double radius, double height, int sides, const char *texture) {
    Writer out = {.arena = t->arena};
    Vec3 up = vec3(0, 0, height), top = vec3_add(base, up), east = vec3(64, 0, 0), north = vec3(0, 64, 0);
    write_text(&out, "{\n");
    write_side(&out, top, vec3_add(top, north), vec3_add(top, east), texture);
    write_side(&out, base, vec3_add(base, east), vec3_add(base, north), texture);
    for (int i = 0; i < sides; i++) {
        Vec3 ends[2];
        for (int k = 0; k < 2; k++) {
            double degrees = 360.0 * (i + k) / sides;
            ends[k] =
                vec3_along(base, vec3(exact_cos_degrees(degrees), exact_sin_degrees(degrees), 0), radius);
        }
        write_side(&out, ends[0], vec3_add(ends[0], up), ends[1], texture);
    }
    write_text(&out, "}\n");
    return writer_text(&out);
}
