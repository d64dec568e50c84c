/* The surfaces of a Quake 3 map as meshes, and its lightmap pages as one picture. */
#include "core/world/hull.h"
#include "mesh_scene.h"

#define CURVE_TOLERANCE 1
enum { LARGEST_ATLAS = 8192, PAGE_LUXELS = IBSP_PAGE_SIDE * IBSP_PAGE_SIDE };

/* The pages in rows, and after them one more, with a luxel for each surface that is lit at its vertices. */
typedef struct {
    Image image;
    int columns, pages, plain_luxels;
} Atlas;

static uint8_t *luxel_of(const Atlas *atlas, int page, int luxel) {
    return image_pixel(atlas->image, page % atlas->columns * IBSP_PAGE_SIDE + luxel % IBSP_PAGE_SIDE,
                       page / atlas->columns * IBSP_PAGE_SIDE + luxel / IBSP_PAGE_SIDE);
}

static Atlas make_atlas(Arena *arena, const Bsp *bsp) {
    const int max_columns = LARGEST_ATLAS / IBSP_PAGE_SIDE;
    Atlas atlas = {.columns = 1,
                   .pages =
                       min_int((int)(bsp->lighting.size / IBSP_PAGE_BYTES), max_columns * max_columns - 1)};
    if (!atlas.pages) return atlas;
    while (atlas.columns * atlas.columns <= atlas.pages) atlas.columns *= 2;
    atlas.image = image_create(arena, atlas.columns * IBSP_PAGE_SIDE,
                               (atlas.pages / atlas.columns + 1) * IBSP_PAGE_SIDE);
    for (int i = 0; i < atlas.image.width * atlas.image.height; i++) atlas.image.pixels[4 * i + 3] = 255;
    for (int i = 0; i < atlas.pages * PAGE_LUXELS; i++)
        memcpy(luxel_of(&atlas, i / PAGE_LUXELS, i % PAGE_LUXELS), bsp->lighting.data + 3 * (size_t)i, 3);
    return atlas;
}

/* Returns the number of the luxel. What has no lightmap at all shows its texture as it is. */
static int add_plain_luxel(Atlas *atlas, const Triangles *triangles, const BspShader *shader, double scale) {
    int luxel = min_int(atlas->plain_luxels++, PAGE_LUXELS - 1);
    for (int channel = 0; channel < 3; channel++) {
        double sum = 0;
        for (int i = 0; i < triangles->point_count; i++) sum += triangles->points[i].colour[channel];
        luxel_of(atlas, atlas->pages, luxel)[channel] =
            (uint8_t)(ibsp_takes_lightmap(shader) ? sum / triangles->point_count : 255 / scale);
    }
    return luxel;
}

static void add_triangles(Arena *arena, Mesh *mesh, const Triangles *triangles, int face) {
    for (int i = 0; i < triangles->index_count; i += 3) {
        const int *corners = triangles->indices + i;
        if (vec3_is_zero(triangle_area_vector(&triangles->points[corners[0]], &triangles->points[corners[1]],
                                              &triangles->points[corners[2]])))
            continue;
        for (int k = 2; k >= 0; k--) ARRAY_PUSH(arena, &mesh->indices, mesh->vertices.count + corners[k]);
        ARRAY_PUSH(arena, &mesh->faces, face);
    }
    for (int i = 0; i < triangles->point_count; i++) {
        const BspPoint *point = &triangles->points[i];
        MeshVertex vertex = {.uv = {point->texture[0], point->texture[1]},
                             .lightmap_uv = {point->lightmap[0], point->lightmap[1]}};
        Vec3 normal = vec3_unit(vec3_of_floats(point->normal));
        store_floats(vertex.normal, vec3_is_zero(normal) ? vec3(0, 0, 1) : normal);
        memcpy(vertex.position, point->at, sizeof point->at);
        ARRAY_PUSH(arena, &mesh->vertices, vertex);
    }
}

/* Fog is no picture, and would hide what lies in it. */
static bool is_shown(const BspShader *shader) {
    return !(shader->surface_flags & SURF_NODRAW) &&
           (shader->contents & (IBSP_FOG | IBSP_LIQUID)) != IBSP_FOG;
}

static void add_surface(Arena *arena, const MeshScene *scene, Atlas *atlas, MeshNode *node, const Bsp *bsp,
                        int index) {
    const BspSurface *surface = &bsp->surfaces.items[index];
    Triangles triangles = ibsp_triangles(arena, bsp, surface, CURVE_TOLERANCE);
    if (!is_shown(ibsp_shader_of(bsp, surface)) || !triangles.index_count) return;
    Mesh *mesh = mesh_node_mesh(arena, node, surface->shader);
    int first = mesh->vertices.count,
        page = surface->page >= 0 && surface->page < atlas->pages ? surface->page : atlas->pages;
    add_triangles(arena, mesh, &triangles, index);
    if (!mesh->indices.count) {
        node->meshes.count--;
        return;
    }
    int luxel = atlas->pages && page == atlas->pages
                    ? add_plain_luxel(atlas, &triangles, ibsp_shader_of(bsp, surface), scene->lightmap_scale)
                    : -1;
    const int corner[2] = {page % atlas->columns, page / atlas->columns},
              plain[2] = {luxel % IBSP_PAGE_SIDE, luxel / IBSP_PAGE_SIDE};
    for (int i = 2 * first; i < 2 * mesh->vertices.count && atlas->pages; i++) {
        float *place = &mesh->vertices.items[i / 2].lightmap_uv[i % 2];
        double in_page = luxel < 0 ? clamp_to(*place, 0, 1) * IBSP_PAGE_SIDE : plain[i % 2] + 0.5;
        *place = (float)((corner[i % 2] * IBSP_PAGE_SIDE + in_page) /
                         (i % 2 ? atlas->image.height : atlas->image.width));
    }
}

/* A picture's alpha means holes only on a surface that can be seen through. */
static MeshMaterial material_of(Arena *arena, Shaders *shaders, const BspShader *stored, bool is_used,
                                Diag *diag) {
    MeshMaterial material = {stored->name, .is_sky = stored->surface_flags & SURF_SKY};
    Shader shader = shaders_find(arena, shaders, stored->name, diag_create(arena));
    if (!is_used || !is_shown(stored)) return material;
    if (!shader_read_image(arena, shaders, &shader, IMAGE_FOR_LOOKS, false, &material.image, diag)) {
        diag_warning(diag, NO_SOURCE, "missing-texture",
                     "%s has no image; name the game's folder with -gamedir or -fs_basepath", stored->name);
        material.image = (Image){0};
    }
    bool has_holes = stored->contents & IBSP_TRANSLUCENT || stored->surface_flags & SURF_ALPHASHADOW;
    for (int i = 0; !has_holes && i < material.image.width * material.image.height; i++)
        material.image.pixels[4 * i + 3] = 255;
    return material;
}

static const BspModel *model_of(const MeshScene *scene, const Bsp *bsp, int node) {
    int model = node ? entity_model(scene->nodes.items[node].entity) : 0;
    return !node || model > 0 ? &bsp->models.items[model] : NULL;
}

MeshScene mesh_scene_of_ibsp(Arena *arena, const char *name, const Bsp *bsp, Shaders *shaders, Diag *diag) {
    MeshScene scene = mesh_scene_start(arena, name, game_of_format(bsp->format), &bsp->entities);
    bool *used = ARENA_NEW(arena, bool, bsp->shaders.count);
    for (int i = 0; i < bsp->surfaces.count; i++) used[bsp->surfaces.items[i].shader] = true;
    for (int i = 0; i < bsp->shaders.count; i++)
        ARRAY_PUSH(arena, &scene.materials,
                   material_of(arena, shaders, &bsp->shaders.items[i], used[i], diag));
    Atlas atlas = make_atlas(arena, bsp);
    scene.lightmap = atlas.image;
    for (int i = 0; i < scene.nodes.count; i++) {
        const BspModel *model = model_of(&scene, bsp, i);
        for (int k = 0; model && k < model->surface_count; k++)
            add_surface(arena, &scene, &atlas, &scene.nodes.items[i], bsp, model->first_surface + k);
    }
    return scene;
}

static bool stops_players(const Bsp *bsp, int shader) {
    return bsp->shaders.items[shader].contents & (IBSP_SOLID | IBSP_PLAYERCLIP);
}

void mesh_scene_add_ibsp_collisions(Arena *arena, MeshScene *scene, const Bsp *bsp) {
    for (int i = 0; i < scene->nodes.count; i++) {
        const BspModel *model = model_of(scene, bsp, i);
        if (!model || !entity_blocks_players(scene->nodes.items[i].entity)) continue;
        Mesh mesh = {NO_MATERIAL};
        for (int k = model->first_brush; k < model->first_brush + model->brush_count; k++) {
            const BspBrush *brush = &bsp->brushes.items[k];
            const Winding *faces = ibsp_brush_faces(arena, bsp, brush);
            for (int side = 0; side < brush->side_count && stops_players(bsp, brush->shader); side++)
                if (faces[side].count)
                    mesh_add_polygon(arena, &mesh, faces[side], ibsp_side_plane(bsp, brush, side).normal, k);
        }
        for (int k = model->first_surface; k < model->first_surface + model->surface_count; k++) {
            const BspSurface *surface = &bsp->surfaces.items[k];
            if (surface->kind != SURFACE_CURVE || !stops_players(bsp, surface->shader)) continue;
            Triangles triangles = ibsp_triangles(arena, bsp, surface, 4 * CURVE_TOLERANCE);
            add_triangles(arena, &mesh, &triangles, k);
        }
        if (mesh.indices.count) ARRAY_PUSH(arena, &scene->nodes.items[i].collisions, mesh);
    }
}
