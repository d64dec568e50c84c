/* The floor, coloured by how many faces the engine draws for a player who stands there. That depends on the
 * leaf that the eye is in, so each floor is lifted to that height, and cut by the tree into a piece for each
 * leaf. */
#include "core/base/each.h"
#include "core/world/hull.h"
#include "core/world/sight.h"
#include "mesh_scene.h"

#define EYE_UNITS 40    /* above the floor */
#define HOVER_UNITS 0.5 /* so that it is drawn over the floor */
enum { RAMP_STEPS = 64 };

typedef struct {
    Arena *arena, *scratch;
    const Bsp *bsp;
    int *faces_seen; /* by leaf; 0 until it is needed */
    Mesh mesh;
    int max_faces;
} Painter;

static bool is_open(const Bsp *bsp, int leaf) {
    const BspLeaf *at = &bsp->leaves.items[leaf];
    return bsp_has_surfaces(bsp) ? at->cluster >= 0
                                 : at->contents != CONTENTS_SOLID && at->contents != CONTENTS_SKY;
}

static void add_piece(Painter *painter, Winding piece, Vec3 normal, int leaf) {
    int *faces = &painter->faces_seen[leaf];
    if (!*faces) *faces = sight_from_leaf(painter->scratch, painter->bsp, leaf).faces;
    painter->max_faces = max_int(painter->max_faces, *faces);
    MeshVertex *vertices = mesh_add_polygon(painter->arena, &painter->mesh, piece, normal, leaf);
    for (int i = 0; vertices && i < piece.count; i++) {
        vertices[i].position[2] -= (float)(EYE_UNITS - HOVER_UNITS);
        vertices[i].uv[0] = (float)*faces;
    }
}

static void cut(Painter *painter, Winding piece, Vec3 normal, int child) {
    if (!piece.count) return;
    if (child < 0) {
        if (is_open(painter->bsp, -1 - child)) add_piece(painter, piece, normal, -1 - child);
        return;
    }
    const BspNode *node = &painter->bsp->nodes.items[child];
    WindingHalves halves = winding_split(painter->scratch, piece, bsp_plane(painter->bsp, node->plane), 0.01);
    cut(painter, halves.front.count || halves.back.count ? halves.front : piece, normal, node->children[0]);
    cut(painter, halves.back, normal, node->children[1]);
}

static void add_floors(Painter *painter, const Mesh *mesh) {
    for (int at = 0; at < mesh->indices.count; at += 3) {
        Vec3 corners[3];
        for (int i = 0; i < 3; i++)
            corners[2 - i] =
                vec3_add(vec3_of_floats(mesh->vertices.items[mesh->indices.items[at + i]].position),
                         vec3(0, 0, EYE_UNITS));
        Winding triangle = {corners, 3};
        Vec3 normal = vec3_unit(winding_area_vector(triangle));
        ArenaMark mark = arena_mark(painter->scratch);
        if (normal.z >= WALKABLE_NORMAL_Z)
            cut(painter, triangle, normal, painter->bsp->models.items[0].heads[0]);
        arena_rewind(painter->scratch, mark);
    }
}

/* From blue through green and yellow to red. */
static Image paint_ramp(Arena *arena) {
    static const Vec3 stops[] = {{{40, 70, 230}}, {{40, 200, 110}}, {{240, 220, 50}}, {{235, 45, 35}}};
    Image ramp = image_create(arena, RAMP_STEPS, 1);
    for (int i = 0; i < RAMP_STEPS; i++) {
        double at = 3.0 * i / (RAMP_STEPS - 1);
        int stop = min_int((int)at, 2);
        Vec3 colour = vec3_lerp(stops[stop], stops[stop + 1], at - stop);
        for (int c = 0; c < 4; c++) image_pixel(ramp, i, 0)[c] = (uint8_t)(c < 3 ? colour.at[c] : 255);
    }
    return ramp;
}

FloorLoad floor_load_of(Arena *arena, const MeshScene *scene, const Bsp *bsp) {
    Painter painter = {arena, arena_create_child(arena), bsp, ARENA_NEW(arena, int, bsp->leaves.count)};
    FOR_EACH (const Mesh, mesh, scene->nodes.items[0].meshes)
        if (!scene->materials.items[mesh->material].is_sky) add_floors(&painter, mesh);
    FOR_EACH (MeshVertex, vertex, painter.mesh.vertices)
        vertex->uv[0] =
            (0.5f + (RAMP_STEPS - 1) * vertex->uv[0] / (float)max_int(painter.max_faces, 1)) / RAMP_STEPS;
    arena_destroy(painter.scratch);
    return (FloorLoad){painter.mesh, paint_ramp(arena), painter.max_faces};
}
