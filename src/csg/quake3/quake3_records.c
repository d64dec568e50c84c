/* The brushes as the engine collides with them, the fogs, and what shaders do to the drawn sides. */
#include "mapcore/each.h"
#include "quake3.h"

#define SAME_NORMAL 1e-6

/* A bevel has the brush's own shader, so that a slick floor stays slick at its edge. */
static int texture_of_bound(const Scene *scene, const Brush *brush, const Bound *bound, int fallback) {
    for (const BrushSide *side = brush->sides; side < brush->sides + brush->side_count; side++)
        if (side->winding.count &&
            vec3_near(scene->planes.planes.items[side->plane].normal, bound->normal, SAME_NORMAL))
            return side->source->texture;
    return fallback;
}

/* Without a direction, mapbsp chooses the side that shows most. */
static void add_fog(Scene *scene, Bsp *bsp, const Brush *brush, const Shader *shader) {
    BspFog fog = {.brush = bsp->brushes.count - 1, .visible_side = -1};
    memcpy(fog.shader, bsp->shaders.items[bsp->brushes.items[fog.brush].shader].name, sizeof fog.shader);
    for (int i = 0; i < brush->bound_count; i++)
        if (vec3_dot(brush->bounds[i].normal, vec3_unit(shader->fog_direction)) < -0.999)
            fog.visible_side = i;
    if (bsp->fogs.count == IBSP_MOST_FOGS)
        diag_fail(scene->diag, FAILURE_LIMIT, brush->source->source, "engine-limit",
                  "this is fog brush %d, and the engine takes %d; join some of them", IBSP_MOST_FOGS + 1,
                  IBSP_MOST_FOGS);
    ARRAY_PUSH(scene->arena, &bsp->fogs, fog);
}

static void add_brush(Scene *scene, Bsp *bsp, PlaneSet *planes, const Brush *brush) {
    int texture = quake3_leading_side(scene, brush)->source->texture;
    BspBrush record = {bsp->sides.count, brush->bound_count, skin_number(scene, bsp, texture)};
    ARRAY_PUSH(scene->arena, &bsp->brushes, record);
    for (const Bound *bound = brush->bounds; bound < brush->bounds + brush->bound_count; bound++) {
        BspSide side = {plane_set_add(scene->scratch, planes, bound->normal, bound->point),
                        skin_number(scene, bsp, texture_of_bound(scene, brush, bound, texture))};
        ARRAY_PUSH(scene->arena, &bsp->sides, side);
    }
    const Shader *shader = &skin_of(scene, texture)->shader;
    if (shader->traits & SHADER_FOGS && !brush->model) add_fog(scene, bsp, brush, shader);
}

static void add_brushes(Scene *scene, Bsp *bsp) {
    PlaneSet planes = {.normal_epsilon = 1e-7, .dist_epsilon = 1e-4};
    FOR_EACH (const SceneModel, model, scene->models) {
        int first = bsp->brushes.count;
        for (int i = model->first_brush; i < model->first_brush + model->brush_count; i++)
            if (scene->brushes.items[i].hulls) add_brush(scene, bsp, &planes, &scene->brushes.items[i]);
        ARRAY_PUSH(scene->arena, &bsp->models,
                   (BspModel){.first_brush = first, .brush_count = bsp->brushes.count - first});
    }
    for (int i = 0; i < planes.planes.count; i++)
        ARRAY_PUSH(scene->arena, &bsp->planes, bsp_plane_of(planes.planes.items[i]));
}

typedef struct {
    Scene *scene;
    Stage *stage;
    int *textures; /* by texinfo */
} Dresser;

static void dress_texinfo(const Dresser *dresser, int index, int texture) {
    Stage *stage = dresser->stage;
    const Shader *shader = &skin_of(dresser->scene, texture)->shader;
    stage->texinfos.items[index].texture = skin_number(dresser->scene, &stage->bsp, texture);
    stage->texinfos.items[index].flags = (int32_t)shader->traits;
    int *group = &stage->surface_keys.of_texinfo.items[index];
    *group = skin_group(dresser->scene, *group, shader);
}

static StagePolygon turned_round(Arena *arena, StagePolygon polygon) {
    polygon.winding = winding_reverse(arena, polygon.winding);
    polygon.plane ^= 1;
    polygon.flags ^= POLYGON_INWARD;
    return polygon;
}

static StagePolygon displaced(const Dresser *dresser, StagePolygon polygon, const Shader *shader) {
    Arena *arena = dresser->scene->arena;
    if (shader->offset != 0) {
        Vec3 *points = ARENA_RAW(arena, Vec3, polygon.winding.count);
        for (int i = 0; i < polygon.winding.count; i++)
            points[i] = vec3_along(polygon.winding.points[i],
                                   dresser->stage->planes.items[polygon.plane].normal, shader->offset);
        polygon.winding.points = points;
    }
    return shader->traits & SHADER_INVERTED ? turned_round(arena, polygon) : polygon;
}

static void add_copy(const Dresser *dresser, StageShape *shape, StagePolygon polygon, const char *name) {
    Stage *stage = dresser->stage;
    Arena *arena = dresser->scene->arena;
    int texture = texture_of_shader(dresser->scene, name),
        group = stage->surface_keys.of_texinfo.items[polygon.texinfo];
    BspTexinfo texinfo = stage->texinfos.items[polygon.texinfo];
    polygon.texinfo = stage->texinfos.count;
    ARRAY_PUSH(arena, &stage->texinfos, texinfo);
    ARRAY_PUSH(arena, &stage->surface_keys.of_texinfo, group);
    dress_texinfo(dresser, polygon.texinfo, texture);
    ARRAY_PUSH(arena, &shape->polygons,
               displaced(dresser, polygon, &skin_of(dresser->scene, texture)->shader));
}

static void dress_polygons(const Dresser *dresser, StageShape *shape) {
    for (int i = 0, count = shape->polygons.count; i < count; i++) {
        StagePolygon polygon = shape->polygons.items[i];
        if (!(polygon.flags & POLYGON_DRAWN)) continue;
        const Shader *shader = &skin_of(dresser->scene, dresser->textures[polygon.texinfo])->shader;
        shape->polygons.items[i] = displaced(dresser, polygon, shader);
        if (shader->back)
            add_copy(dresser, shape, turned_round(dresser->scene->arena, polygon), shader->back);
        if (shader->clone) add_copy(dresser, shape, polygon, shader->clone);
    }
}

bool quake3_hand_over(TextureTable *table, CsgResult *result) {
    Scene *scene = table->scene;
    Stage *stage = &result->stage;
    add_brushes(scene, &stage->bsp);
    quake3_add_meshes(scene, &stage->bsp);
    Dresser dresser = {scene, stage, ARENA_RAW(scene->scratch, int, stage->texinfos.count)};
    for (int i = 0; i < stage->texinfos.count; i++) {
        BspTexinfo *texinfo = &stage->texinfos.items[i];
        const char *name = table->uses.items[texinfo->texture].name;
        int texture = dresser.textures[i] = map_texture(scene->arena, scene->map, name, strlen(name));
        for (int axis = 0; axis < 2; axis++)
            for (int k = 0; k < 4; k++) texinfo->axes[axis][k] /= (float)skin_of(scene, texture)->size[axis];
        skin_of(scene, texture)->is_drawn = true;
        dress_texinfo(&dresser, i, texture);
    }
    for (int model = 0; model < scene->models.count; model++)
        dress_polygons(&dresser, &stage->shapes[0][model]);
    skins_report_lost(scene);
    result->game_folders = scene->game_folders;
    return !scene->diag->error_count;
}
