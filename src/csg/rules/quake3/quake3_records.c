/* The brushes as the engine collides with them, the fogs, and what shaders do to the drawn sides. */
#include "core/base/each.h"
#include "core/formats/map/map_edit.h"
#include "quake3.h"

#define SAME_NORMAL 1e-6

#define TOUCHING 0.01

/* What a player feels or hears of the side that he has hit. */
enum {
    FELT_FLAGS =
        SURF_NODAMAGE | SURF_SLICK | SURF_LADDER | SURF_FLESH | SURF_METALSTEPS | SURF_NOSTEPS | SURF_DUST
};

/* Null for a bevel. */
static const BrushSide *side_of_bound(const Scene *scene, const Brush *brush, const Bound *bound) {
    for (const BrushSide *side = brush->sides; side < brush->sides + brush->side_count; side++)
        if (side->winding.count &&
            vec3_near(scene->planes.items[side->plane].normal, bound->normal, SAME_NORMAL))
            return side;
    return NULL;
}

static uint32_t felt_flags(const Scene *scene, const BrushSide *side) {
    return skin_of(scene, side->source->texture)->shader.surface_flags & FELT_FLAGS;
}

/* A bevel has the brush's own shader, but feels like the sides that meet at it, so that a slick ridge stays
 * slick on its crest. */
static int shader_of_bevel(Scene *scene, Bsp *bsp, const Brush *brush, const Bound *bevel, int own) {
    uint32_t flags = bsp->shaders.items[own].surface_flags & ~(uint32_t)FELT_FLAGS;
    Plane plane = {bevel->normal, vec3_dot(bevel->normal, bevel->point)};
    for (const BrushSide *side = brush->sides; side < brush->sides + brush->side_count; side++)
        if (felt_flags(scene, side) & ~flags && winding_span(side->winding, plane).max > -TOUCHING)
            flags |= felt_flags(scene, side);
    return skin_variant(scene, bsp, own, flags);
}

/* It opens the side that is most against its direction. Without one, mapbsp chooses the side that shows most.
 */
static void add_fog(Scene *scene, Bsp *bsp, const Brush *brush, const Shader *shader) {
    BspFog fog = {.brush = bsp->brushes.count - 1, .visible_side = -1};
    memcpy(fog.shader, bsp->shaders.items[bsp->brushes.items[fog.brush].shader].name, sizeof fog.shader);
    double min = 0;
    for (int i = 0; i < brush->bound_count; i++) {
        double along = vec3_dot(brush->bounds[i].normal, shader->fog_direction);
        if (along < min && side_of_bound(scene, brush, &brush->bounds[i])) min = along, fog.visible_side = i;
    }
    ARRAY_PUSH(scene->arena, &bsp->fogs, fog);
}

static void add_brush(Scene *scene, Bsp *bsp, PlaneSet *planes, const Brush *brush) {
    int texture = quake3_leading_side(scene, brush)->source->texture;
    BspBrush record = {bsp->sides.count, brush->bound_count, skin_number(scene, bsp, texture)};
    ARRAY_PUSH(scene->arena, &bsp->brushes, record);
    for (const Bound *bound = brush->bounds; bound < brush->bounds + brush->bound_count; bound++) {
        const BrushSide *real = side_of_bound(scene, brush, bound);
        BspSide side = {plane_set_add(scene->scratch, planes, bound->normal, bound->point),
                        real ? skin_number(scene, bsp, real->source->texture)
                             : shader_of_bevel(scene, bsp, brush, bound, record.shader)};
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
    CsgOutput *output;
    int *textures; /* by texinfo */
} Dresser;

static void dress_texinfo(const Dresser *dresser, int index, int texture) {
    CsgOutput *output = dresser->output;
    const Shader *shader = &skin_of(dresser->scene, texture)->shader;
    output->texinfos.items[index].texture = skin_number(dresser->scene, &output->bsp, texture);
    output->texinfos.items[index].flags = (int32_t)shader->traits;
    int *group = &output->surface_keys.of_texinfo.items[index];
    *group = skin_group(dresser->scene, *group, shader);
}

static CsgPolygon turned_round(Arena *arena, CsgPolygon polygon) {
    polygon.winding = winding_reverse(arena, polygon.winding);
    polygon.plane ^= 1;
    polygon.flags ^= POLYGON_INWARD;
    return polygon;
}

static CsgPolygon displaced(const Dresser *dresser, CsgPolygon polygon, const Shader *shader) {
    Arena *arena = dresser->scene->arena;
    if (shader->offset != 0) {
        Vec3 *points = ARENA_RAW(arena, Vec3, polygon.winding.count);
        for (int i = 0; i < polygon.winding.count; i++)
            points[i] = vec3_along(polygon.winding.points[i],
                                   dresser->output->planes.items[polygon.plane].normal, shader->offset);
        polygon.winding.points = points;
    }
    return shader->traits & SHADER_INVERTED ? turned_round(arena, polygon) : polygon;
}

static void add_copy(const Dresser *dresser, CsgShape *shape, CsgPolygon polygon, const char *name) {
    CsgOutput *output = dresser->output;
    Arena *arena = dresser->scene->arena;
    int texture = texture_of_shader(dresser->scene, name),
        group = output->surface_keys.of_texinfo.items[polygon.texinfo];
    BspTexinfo texinfo = output->texinfos.items[polygon.texinfo];
    polygon.texinfo = output->texinfos.count;
    ARRAY_PUSH(arena, &output->texinfos, texinfo);
    ARRAY_PUSH(arena, &output->surface_keys.of_texinfo, group);
    dress_texinfo(dresser, polygon.texinfo, texture);
    ARRAY_PUSH(arena, &shape->polygons,
               displaced(dresser, polygon, &skin_of(dresser->scene, texture)->shader));
}

static void dress_polygons(const Dresser *dresser, CsgShape *shape) {
    for (int i = 0, count = shape->polygons.count; i < count; i++) {
        CsgPolygon polygon = shape->polygons.items[i];
        if (!(polygon.flags & POLYGON_DRAWN)) continue;
        const Shader *shader = &skin_of(dresser->scene, dresser->textures[polygon.texinfo])->shader;
        shape->polygons.items[i] = displaced(dresser, polygon, shader);
        if (shader->back)
            add_copy(dresser, shape, turned_round(dresser->scene->arena, polygon), shader->back);
        /* From inside, this is what fogs all that lies beyond. */
        if (shader->traits & SHADER_FOGS && !shader->back)
            ARRAY_PUSH(dresser->scene->arena, &shape->polygons,
                       turned_round(dresser->scene->arena, displaced(dresser, polygon, shader)));
        if (shader->clone) add_copy(dresser, shape, polygon, shader->clone);
    }
}

bool quake3_hand_over(TextureTable *table, CsgResult *result) {
    Scene *scene = table->scene;
    CsgOutput *output = &result->output;
    add_brushes(scene, &output->bsp);
    quake3_add_meshes(scene, &output->bsp);
    Dresser dresser = {scene, output, ARENA_RAW(scene->scratch, int, output->texinfos.count)};
    for (int i = 0; i < output->texinfos.count; i++) {
        BspTexinfo *texinfo = &output->texinfos.items[i];
        const char *name = table->uses.items[texinfo->texture].name;
        int texture = dresser.textures[i] = map_texture(scene->arena, scene->map, name, strlen(name));
        for (int axis = 0; axis < 2; axis++)
            for (int k = 0; k < 4; k++) texinfo->axes[axis][k] /= (float)skin_of(scene, texture)->size[axis];
        skin_of(scene, texture)->is_drawn = true;
        const Shader *shader = &skin_of(scene, texture)->shader;
        for (int k = 0; k < 4; k++)
            shader_move_texture(shader, &texinfo->axes[0][k], &texinfo->axes[1][k], k == 3);
        dress_texinfo(&dresser, i, texture);
    }
    for (int model = 0; model < scene->models.count; model++)
        dress_polygons(&dresser, &output->shapes[0][model]);
    skins_report_lost(scene);
    result->game_folders = scene->game_folders;
    return !scene->diag->error_count;
}
