/* Patches and models' triangles as surfaces of the .bsp. */
#include "core/base/sets.h"
#include "core/geometry/box_tree.h"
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

static void add_patch(const Adder *adder, const MapMesh *mesh) {
    Patches pieces = {0};
    patch_split_for_engine(adder->scene->scratch, engine_for(adder->scene->game, -1), *mesh, &pieces);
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
        if (!i || mesh->is_lightmapped || last_surface(adder)->point_count + 3 > IBSP_MAX_VERTICES ||
            last_surface(adder)->index_count + 3 > IBSP_MAX_INDICES) {
            start_surface(adder, mesh->is_lightmapped ? SURFACE_FLAT : SURFACE_MESH);
            index = (HashIndex){0};
        }
        Vec3 normal =
            vec3_unit(triangle_area_vector(&mesh->points[i], &mesh->points[i + 1], &mesh->points[i + 2]));
        if (mesh->is_lightmapped) store_floats(last_surface(adder)->vectors[2], normal);
        for (int k = 0; k < 3; k++) add_corner(adder, &index, &mesh->points[i + k]);
    }
}

/* A triangle's longest edge, which in a rectangle is the diagonal, starts at this corner. */
static int longest_edge(const BspPoint *corners) {
    double lengths[3];
    for (int i = 0; i < 3; i++)
        lengths[i] = vec3_distance(vec3_of_floats(corners[i].at), vec3_of_floats(corners[(i + 1) % 3].at));
    return vec3_major_axis(vec3(lengths[0], lengths[1], lengths[2]));
}

static uint64_t hash_edge(const BspPoint *from, const BspPoint *to) {
    const float ends[6] = {from->at[0] + 0, from->at[1] + 0, from->at[2] + 0,
                           to->at[0] + 0,   to->at[1] + 0,   to->at[2] + 0};
    return hash_bytes(ends, sizeof ends);
}

/* The engine takes a sprite's vertices four at a time, so triangles that share a diagonal become a surface.
 */
static void add_sprites(const Adder *adder, const MapMesh *mesh) {
    Scene *scene = adder->scene;
    HashIndex waiting = {0}; /* by its diagonal, the corner that is opposite */
    int unpaired = mesh->count / 3;
    bool *is_paired = ARENA_NEW(scene->scratch, bool, unpaired);
    for (int i = 0; i < mesh->count; i += 3) {
        int edge = longest_edge(&mesh->points[i]), opposite = i + (edge + 2) % 3;
        const BspPoint *from = &mesh->points[i + edge], *to = &mesh->points[i + (edge + 1) % 3];
        int other = -1;
        for (HashSearch search = hash_search(&waiting, hash_edge(to, from)); other < 0 && hash_next(&search);)
            if (!is_paired[search.value / 3] && !vec3_near(vec3_of_floats(mesh->points[search.value].at),
                                                           vec3_of_floats(mesh->points[opposite].at), 0))
                other = search.value;
        if (other < 0) {
            hash_index_add(scene->scratch, &waiting, hash_edge(from, to), opposite);
            continue;
        }
        is_paired[other / 3] = true;
        BspPoint corners[SPRITE_CORNERS] = {*from, mesh->points[other], *to, mesh->points[opposite]};
        sprite_order_corners(corners);
        start_surface(adder, SURFACE_MESH);
        for (int k = 0; k < SPRITE_CORNERS; k++) add_point(adder, corners[k]);
        for (int k = 0; k < SPRITE_INDICES; k++)
            ARRAY_PUSH(scene->arena, &adder->bsp->indices, sprite_indices[k]);
        last_surface(adder)->index_count = SPRITE_INDICES;
        unpaired -= 2;
    }
    if (unpaired > 0)
        diag_warning(
            scene->diag, mesh->source, "bad-sprite",
            "%d triangles of this model have an autosprite shader but form no rectangle, so they are "
            "left out; make each sprite of two",
            unpaired);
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
        shader_move_texture(shader, &point->texture[0], &point->texture[1], true);
        store_floats(point->at, vec3_along(at, vec3_of_floats(point->normal), shader->offset));
    }
    if (shader->traits & SHADER_INVERTED) mesh = copy_of(scene->scratch, mesh, true);
    adder->common = (BspSurface){.shader = skin_number(scene, adder->bsp, texture),
                                 .fog = shader->traits & SHADER_NO_FOG ? -1 : 0,
                                 .page = skin_group(scene, group, shader)};
    (mesh.width ? add_patch : shader->traits & SHADER_SPRITE ? add_sprites : add_triangles)(adder, &mesh);
}

/* False if it has no area. */
static bool find_normals(const MapMesh *patch) {
    int height = patch->count / patch->width;
    bool any = false;
    for (int i = 0; i < patch->count; i++) {
        int row = i / patch->width;
        BspPoint on = curve_point(patch->points, patch->width, height,
                                  i % patch->width / (patch->width - 1.0), row / (height - 1.0));
        memcpy(patch->points[i].normal, on.normal, sizeof on.normal);
        any |= !vec3_is_zero(vec3_of_floats(on.normal));
    }
    return any;
}

static bool patches_touch(const Bsp *bsp, const BspSurface *a, const BspSurface *b, Box b_box) {
    for (int i = 0; i < a->point_count; i++) {
        Vec3 at = vec3_of_floats(bsp->points.items[a->first_point + i].at);
        for (int k = 0; k < b->point_count && box_holds(b_box, at); k++)
            if (vec3_near(at, vec3_of_floats(bsp->points.items[b->first_point + k].at), TOUCHING))
                return true;
    }
    return false;
}

/* The engine divides a patch by its distance from a box. Patches that touch need the same one, or they crack.
 */
static void share_boxes(Arena *scratch, Bsp *bsp, const BspModel *model) {
    BspSurface *surfaces = bsp->surfaces.items + model->first_surface;
    IntArray patches = {0}, near = {0};
    Box *boxes = ARENA_RAW(scratch, Box, model->surface_count);
    for (int i = 0; i < model->surface_count; i++) {
        if (surfaces[i].kind != SURFACE_CURVE) continue;
        boxes[patches.count] =
            points_box(&bsp->points.items[surfaces[i].first_point], surfaces[i].point_count);
        ARRAY_PUSH(scratch, &patches, i);
    }
    BoxTree tree = box_tree_build(scratch, scratch, boxes, patches.count);
    int *sets = sets_create(scratch, patches.count);
    for (int i = 0; i < patches.count; i++, near.count = 0) {
        Box reach = box_grow(boxes[i], TOUCHING);
        box_tree_find(scratch, &tree, reach, &near);
        for (int k = 0; k < near.count; k++)
            if (sets_find(sets, i) != sets_find(sets, near.items[k]) &&
                patches_touch(bsp, &surfaces[patches.items[near.items[k]]], &surfaces[patches.items[i]],
                              reach))
                sets_join(sets, i, near.items[k]);
    }
    for (int i = 0; i < patches.count; i++)
        boxes[sets_find(sets, i)] = box_union(boxes[sets_find(sets, i)], boxes[i]);
    for (int i = 0; i < patches.count; i++) {
        store_floats(surfaces[patches.items[i]].vectors[0], boxes[sets_find(sets, i)].min);
        store_floats(surfaces[patches.items[i]].vectors[1], boxes[sets_find(sets, i)].max);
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
