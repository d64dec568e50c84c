/* Curves and models' triangles as surfaces of the .bsp. */
#include "mapcore/box_tree.h"
#include "mapcore/sets.h"
#include "quake3.h"

#define TOUCHING 1.0

typedef struct {
    Scene *scene;
    Bsp *bsp;
    BspSurface common;
} Adder;

static void start_surface(const Adder *adder, SurfaceKind kind) {
    BspSurface surface = adder->common;
    surface.kind = (int32_t)kind;
    surface.first_point = adder->bsp->points.count;
    surface.first_index = adder->bsp->indices.count;
    ARRAY_PUSH(adder->scene->arena, &adder->bsp->surfaces, surface);
}

static BspSurface *last_surface(const Adder *adder) {
    return &adder->bsp->surfaces.items[adder->bsp->surfaces.count - 1];
}

static void add_point(const Adder *adder, BspPoint point) {
    memset(point.colour, 255, sizeof point.colour);
    ARRAY_PUSH(adder->scene->arena, &adder->bsp->points, point);
    last_surface(adder)->point_count++;
}

static void add_curve(const Adder *adder, const MapMesh *mesh) {
    Curves pieces = {0};
    curve_split_for_engine(adder->scene->scratch, engine_for(adder->scene->target, -1), *mesh, &pieces);
    for (const MapMesh *piece = pieces.items; piece < pieces.items + pieces.count; piece++) {
        start_surface(adder, SURFACE_CURVE);
        last_surface(adder)->width = piece->width;
        last_surface(adder)->height = piece->count / piece->width;
        for (int i = 0; i < piece->count; i++) add_point(adder, piece->points[i]);
    }
}

static void add_corner(const Adder *adder, HashIndex *index, const BspPoint *corner) {
    Bsp *bsp = adder->bsp;
    const size_t compared = offsetof(BspPoint, colour);
    uint64_t hash = hash_bytes(corner, compared);
    int number = bsp->points.count;
    for (HashSearch search = hash_search(index, hash); hash_next(&search);)
        if (!memcmp((const uint8_t *)&bsp->points.items[search.value], (const uint8_t *)corner, compared))
            number = search.value;
    if (number == bsp->points.count) {
        hash_index_add(adder->scene->scratch, index, hash, number);
        add_point(adder, *corner);
    }
    ARRAY_PUSH(adder->scene->arena, &bsp->indices, number - last_surface(adder)->first_point);
    last_surface(adder)->index_count++;
}

/* A lightmap needs a plane, so each such triangle is a surface of its own. */
static void add_triangles(const Adder *adder, const MapMesh *mesh) {
    HashIndex index = {0};
    for (int i = 0; i < mesh->count; i += 3) {
        if (!i || mesh->is_lightmapped || last_surface(adder)->point_count + 3 > IBSP_MOST_VERTICES ||
            last_surface(adder)->index_count + 3 > IBSP_MOST_INDICES) {
            start_surface(adder, mesh->is_lightmapped ? SURFACE_FLAT : SURFACE_MESH);
            index = (HashIndex){0};
        }
        Vec3 normal =
            vec3_unit(triangle_area_vector(&mesh->points[i], &mesh->points[i + 1], &mesh->points[i + 2]));
        if (mesh->is_lightmapped) store_floats(last_surface(adder)->vectors[2], normal);
        for (int k = 0; k < 3; k++) add_corner(adder, &index, &mesh->points[i + k]);
    }
}

static MapMesh copy_of(Arena *arena, MapMesh mesh, bool turned) {
    const BspPoint *from = mesh.points;
    mesh.points = ARENA_RAW(arena, BspPoint, mesh.count);
    for (int i = 0, run = mesh.width ? mesh.width : 3; i < mesh.count; i++) {
        mesh.points[i] = from[turned ? i - i % run + run - 1 - i % run : i];
        if (turned) store_floats(mesh.points[i].normal, vec3_negate(vec3_of_floats(mesh.points[i].normal)));
    }
    return mesh;
}

static void add_mesh(Adder *adder, MapMesh mesh, int texture, int group, bool turned) {
    Scene *scene = adder->scene;
    const Shader *shader = &skin_of(scene, texture)->shader;
    if (!mesh.width && shader->surface_flags & SURF_NODRAW) return;
    skin_of(scene, texture)->is_drawn = true;
    mesh = copy_of(scene->scratch, mesh, turned);
    for (BspPoint *point = mesh.points; point < mesh.points + mesh.count; point++) {
        Vec3 at = vec3_of_floats(point->at);
        for (int axis = 0; axis < 2 && shader->traits & SHADER_HAS_VECTORS; axis++)
            point->texture[axis] = (float)vec3_dot(at, shader->vectors[axis]);
        store_floats(point->at, vec3_along(at, vec3_of_floats(point->normal), shader->offset));
    }
    if (shader->traits & SHADER_INVERTED) mesh = copy_of(scene->scratch, mesh, true);
    adder->common = (BspSurface){.shader = skin_number(scene, adder->bsp, texture),
                                 .fog = shader->traits & SHADER_NO_FOG ? -1 : 0,
                                 .page = skin_group(scene, group, shader)};
    (mesh.width ? add_curve : add_triangles)(adder, &mesh);
}

/* False if it has no area. */
static bool find_normals(const MapMesh *curve) {
    int height = curve->count / curve->width;
    bool any = false;
    for (int i = 0; i < curve->count; i++) {
        int row = i / curve->width;
        BspPoint on = curve_point(curve->points, curve->width, height,
                                  i % curve->width / (curve->width - 1.0), row / (height - 1.0));
        memcpy(curve->points[i].normal, on.normal, sizeof on.normal);
        any |= !vec3_is_zero(vec3_of_floats(on.normal));
    }
    return any;
}

static bool curves_touch(const Bsp *bsp, const BspSurface *a, const BspSurface *b, Box b_box) {
    for (int i = 0; i < a->point_count; i++) {
        Vec3 at = vec3_of_floats(bsp->points.items[a->first_point + i].at);
        for (int k = 0; k < b->point_count && box_holds(b_box, at); k++)
            if (vec3_near(at, vec3_of_floats(bsp->points.items[b->first_point + k].at), TOUCHING))
                return true;
    }
    return false;
}

/* The engine divides a curve by its distance from a box. Curves that touch need the same one, or they crack.
 */
static void share_boxes(Arena *scratch, Bsp *bsp, const BspModel *model) {
    BspSurface *surfaces = bsp->surfaces.items + model->first_surface;
    IntArray curves = {0}, near = {0};
    Box *boxes = ARENA_RAW(scratch, Box, model->surface_count);
    for (int i = 0; i < model->surface_count; i++) {
        if (surfaces[i].kind != SURFACE_CURVE) continue;
        boxes[curves.count] =
            points_box(&bsp->points.items[surfaces[i].first_point], surfaces[i].point_count);
        ARRAY_PUSH(scratch, &curves, i);
    }
    BoxTree tree = box_tree_build(scratch, scratch, boxes, curves.count);
    int *sets = sets_create(scratch, curves.count);
    for (int i = 0; i < curves.count; i++, near.count = 0) {
        Box reach = box_grow(boxes[i], TOUCHING);
        box_tree_find(scratch, &tree, reach, &near);
        for (int k = 0; k < near.count; k++)
            if (sets_find(sets, i) != sets_find(sets, near.items[k]) &&
                curves_touch(bsp, &surfaces[curves.items[near.items[k]]], &surfaces[curves.items[i]], reach))
                sets_join(sets, i, near.items[k]);
    }
    for (int i = 0; i < curves.count; i++)
        boxes[sets_find(sets, i)] = box_union(boxes[sets_find(sets, i)], boxes[i]);
    for (int i = 0; i < curves.count; i++) {
        store_floats(surfaces[curves.items[i]].vectors[0], boxes[sets_find(sets, i)].min);
        store_floats(surfaces[curves.items[i]].vectors[1], boxes[sets_find(sets, i)].max);
    }
}

static void add_placed(Adder *adder, PlacedMesh placed) {
    Scene *scene = adder->scene;
    const MapMesh *mesh = placed.mesh;
    if (mesh->width && !find_normals(mesh)) {
        diag_warning(scene->diag, mesh->source, "bad-patch",
                     "the patch at " VEC3_FORMAT " has no area, so it is left out; delete it",
                     VEC3_ARGS(vec3_of_floats(mesh->points->at)));
        return;
    }
    const Shader *shader = &skin_of(scene, mesh->texture)->shader;
    add_mesh(adder, *mesh, mesh->texture, placed.group, false);
    if (shader->back) add_mesh(adder, *mesh, texture_of_shader(scene, shader->back), placed.group, true);
    if (shader->clone) add_mesh(adder, *mesh, texture_of_shader(scene, shader->clone), placed.group, false);
}

void quake3_add_meshes(Scene *scene, Bsp *bsp) {
    const Quake3 *game = scene->quake3;
    Adder adder = {scene, bsp};
    for (int index = 0, next = 0; index < bsp->models.count; index++) {
        BspModel *model = &bsp->models.items[index];
        model->first_surface = bsp->surfaces.count;
        while (next < game->meshes.count && game->meshes.items[next].model == index)
            add_placed(&adder, game->meshes.items[next++]);
        model->surface_count = bsp->surfaces.count - model->first_surface;
        if (model->surface_count) share_boxes(scene->scratch, bsp, model);
    }
}
