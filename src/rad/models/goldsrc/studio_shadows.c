/* The shadows of the models that point entities show. */
#include "frame.h"
#include "goldsrc.h"
#include "mapcore/file.h"
#include "studio_model.h"

typedef enum { SHADOW_OF_BOXES, SHADOW_OF_TEXELS, SHADOW_OF_TRIANGLES } ShadowMode; /* zhlt_shadowmode */

enum { STATIC_NO_SHADOW_FLAG = 4 };

/* A model takes its light from the floor under it, so one that lies flat there must not darken it. */
#define MIN_SHADOW_DISTANCE 1.5f

typedef struct {
    const char *name;
    int body, skin;
    StudioTriangles triangles; /* none if the file could not be used */
} Shape;

typedef ARRAY(Shape) Shapes;

static const char *find_model(const RadJob *job, const char *name) {
    const char *path = NULL;
    if (job->map_path) {
        const char *game_folder = path_join(job->arena, path_folder(job->arena, job->map_path), "..");
        path = file_find(job->arena, path_join(job->arena, game_folder, name));
    }
    for (int i = 0; i < job->options->wad_folders.count && !path; i++)
        path = file_find(job->arena, path_join(job->arena, job->options->wad_folders.items[i], name));
    return path;
}

static bool read_shape(const RadJob *job, const Entity *entity, Shape *shape) {
    Source source = entity_key_source(entity, "model");
    const char *path = find_model(job, shape->name);
    if (!path) {
        diag_warning(job->diag, source, "missing-model",
                     "%s is not found, so it casts no shadow; compile in the game's maps folder, or name the "
                     "game's folder with -wadpath",
                     shape->name);
        return true;
    }
    Bytes file, textures = {0};
    if (!file_read(job->arena, path, &file, job->diag)) return false;
    if (studio_has_textures(file)) {
        textures = file;
    } else if (studio_is_model(file)) {
        const char *wanted = text_format(job->arena, "%.*sT.mdl", (int)(strlen(path) - strlen(".mdl")), path);
        const char *found = file_find(job->arena, wanted);
        if (found && !file_read(job->arena, found, &textures, job->diag)) return false;
        if (!found)
            diag_warning(job->diag, source, "missing-model",
                         "%s is not found, so all of %s is opaque; put the two files together",
                         path_name(wanted), shape->name);
    }
    if (studio_read_triangles(job->arena, file, textures, shape->body, shape->skin, &shape->triangles))
        return true;
    shape->triangles.count = 0;
    diag_warning(job->diag, source, "damaged-model",
                 "%s is damaged, or is not a Half-Life model, so it casts no shadow; replace it", path);
    return true;
}

/* Null, with an error, if a file cannot be read. */
static const Shape *shape_of(const RadJob *job, const Entity *entity, Shapes *shapes) {
    Shape wanted = {entity_text(entity, "model"), entity_int(entity, "body", 0),
                    entity_int(entity, "skin", 0)};
    for (int i = 0; i < shapes->count; i++) {
        const Shape *shape = &shapes->items[i];
        if (text_equals_nocase(shape->name, wanted.name) && shape->body == wanted.body &&
            shape->skin == wanted.skin)
            return shape;
    }
    if (!read_shape(job, entity, &wanted)) return NULL;
    ARRAY_PUSH(job->arena, shapes, wanted);
    return &shapes->items[shapes->count - 1];
}

static Frame frame_of(const Entity *entity) {
    Vec3 angles = entity_vector(entity, "angles"), scale = entity_vector(entity, "xform");
    if (vec3_is_zero(scale)) scale = vec3_splat(entity_number(entity, "scale", 1));
    Frame frame = frame_turned(entity_position(entity), vec3(angles.z, -angles.x, angles.y));
    for (int i = 0; i < 3; i++)
        frame.axis[i] = vec3_scale(frame.axis[i], scale.at[i] < 0.01 ? 1 : min_of(scale.at[i], 16));
    return frame;
}

static void add_polygon(Scene *scene, int occluder, const Vec3 *points, int count) {
    Vec3 across = vec3_cross(vec3_sub(points[1], points[0]), vec3_sub(points[2], points[0])),
         normal = vec3_unit(across);
    if (vec3_length(across) > 1e-4)
        shadows_add_polygon(scene, occluder, (Winding){points, count},
                            (Plane){normal, vec3_dot(normal, points[0])});
}

static void add_box(Scene *scene, int occluder, Box box) {
    for (int side = 0; side < 6; side++) {
        int u = (side / 2 + 1) % 3, v = (side / 2 + 2) % 3;
        Vec3 points[4];
        for (int i = 0; i < 4; i++) {
            points[i] = side % 2 ? box.max : box.min;
            points[i].at[u] = (i < 2 ? box.min : box.max).at[u];
            points[i].at[v] = (i % 3 ? box.min : box.max).at[v];
        }
        add_polygon(scene, occluder, points, 4);
    }
}

static int add_masked_occluder(Scene *scene, Occluder occluder, const StudioTriangle *triangle) {
    Vec3 a = vec3_sub(triangle->corner[1], triangle->corner[0]),
         b = vec3_sub(triangle->corner[2], triangle->corner[0]);
    Vec3 across = vec3_cross(a, b);
    across = vec3_scale(across, 1 / max_of(vec3_dot(across, across), 1e-8));
    for (int i = 0; i < 2; i++) {
        Vec3 axis =
            vec3_along(vec3_scale(vec3_cross(b, across), triangle->texel[1][i] - triangle->texel[0][i]),
                       vec3_cross(across, a), triangle->texel[2][i] - triangle->texel[0][i]);
        store_floats(occluder.texel_axes[i], axis);
        occluder.texel_axes[i][3] = (float)(triangle->texel[0][i] - vec3_dot(axis, triangle->corner[0]));
    }
    occluder.is_masked = true;
    occluder.texture = triangle->mask;
    return shadows_add_occluder(scene, occluder);
}

static void add_shadow(Scene *scene, const Entity *entity, const StudioTriangles *triangles) {
    int mode = entity_int(entity, "zhlt_shadowmode", SHADOW_OF_TEXELS);
    bool by_texels = mode != SHADOW_OF_BOXES && mode != SHADOW_OF_TRIANGLES;
    Occluder occluder = {
        .shadows = SHADOWS_ALL, .channels = 1, .min_distance = by_texels ? MIN_SHADOW_DISTANCE : 0};
    int opaque = shadows_add_occluder(scene, occluder);
    Frame frame = frame_of(entity);
    for (int i = 0; i < triangles->count; i++) {
        StudioTriangle triangle = triangles->items[i];
        for (int k = 0; k < 3; k++) triangle.corner[k] = frame_point(&frame, triangle.corner[k]);
        if (mode == SHADOW_OF_BOXES)
            add_box(scene, opaque, winding_box((Winding){triangle.corner, 3}));
        else if (!by_texels || !triangle.additive)
            add_polygon(scene,
                        by_texels && triangle.mask ? add_masked_occluder(scene, occluder, &triangle) : opaque,
                        triangle.corner, 3);
    }
}

static bool casts_shadow(const Entity *entity) {
    if (entity_is(entity, "env_static"))
        return !(entity_int(entity, "spawnflags", 0) & STATIC_NO_SHADOW_FLAG);
    return entity_int(entity, "zhlt_studioshadow", 0) != 0;
}

bool goldsrc_add_studio_shadows(GoldsrcBake *bake) {
    const Entities *entities = &bake->scene->bsp->entities;
    Shapes shapes = {0};
    for (const Entity *entity = entities->items; entity < entities->items + entities->count; entity++) {
        if (!casts_shadow(entity)) continue;
        if (!text_ends_nocase(entity_text(entity, "model"), ".mdl")) {
            diag_warning(diag_at(bake->scene->diag, entity_position(entity)), entity->source,
                         "key-without-effect",
                         "the %s at " VEC3_FORMAT " casts no shadow; set its model key to a .mdl file",
                         entity_class(entity), VEC3_ARGS(entity_position(entity)));
            continue;
        }
        const Shape *shape = shape_of(bake->job, entity, &shapes);
        if (!shape) return false;
        add_shadow(bake->scene, entity, &shape->triangles);
    }
    return true;
}
