#include "cube_bsp.h"
#include "mapcore/game.h"

enum { WALLS = 6, TEXTURE_SIDE = 16, WALL_LUXELS = 9 * 9 };

static Box cube_box(void) { return (Box){vec3_splat(-CUBE_RADIUS), vec3_splat(CUBE_RADIUS)}; }

/* Bit i of a vertex's index is set where its coordinate i is positive. */
static int vertex_at(Vec3 point) { return (point.x > 0) + 2 * (point.y > 0) + 4 * (point.z > 0); }

static int surfedge_between(Arena *arena, Bsp *bsp, int from, int to) {
    for (int i = 1; i < bsp->edges.count; i++)
        if (bsp->edges.items[i].vertices[0] == to && bsp->edges.items[i].vertices[1] == from) return -i;
    ARRAY_PUSH(arena, &bsp->edges, (BspEdge){{from, to}});
    return bsp->edges.count - 1;
}

static void add_wall(Arena *arena, Bsp *bsp, int wall) {
    int axis = wall / 2, side = wall % 2, channels = game_of_format(bsp->format)->light_channels;
    BspPlane plane = {.dist = side ? CUBE_RADIUS : -CUBE_RADIUS, .type = axis};
    plane.normal[axis] = 1;
    ARRAY_PUSH(arena, &bsp->planes, plane);

    BspTexinfo texinfo = {0};
    texinfo.axes[0][(axis + 1) % 3] = texinfo.axes[1][(axis + 2) % 3] = 1;
    ARRAY_PUSH(arena, &bsp->texinfos, texinfo);

    BspFace face = {
        wall, side, 4 * wall, 4, wall, {0, NO_STYLE, NO_STYLE, NO_STYLE}, wall * WALL_LUXELS * channels};
    Winding winding = winding_from_plane(arena, bsp_face_plane(bsp, &face), cube_box());
    for (int i = 0; i < 4; i++) {
        int edge = surfedge_between(arena, bsp, vertex_at(winding.points[i]),
                                    vertex_at(winding.points[(i + 1) % 4]));
        ARRAY_PUSH(arena, &bsp->surfedges, edge);
    }
    ARRAY_PUSH(arena, &bsp->faces, face);
    ARRAY_PUSH(arena, &bsp->marksurfaces, wall);

    BspNode node = {wall, {-1, -1}, cube_box(), wall, 1};
    node.children[side] = wall + 1 < WALLS ? wall + 1 : -2;
    ARRAY_PUSH(arena, &bsp->nodes, node);
    BspClipnode clipnode = {wall, {CONTENTS_SOLID, CONTENTS_SOLID}};
    clipnode.children[side] = wall + 1 < WALLS ? wall + 1 : CONTENTS_EMPTY;
    ARRAY_PUSH(arena, &bsp->clipnodes, clipnode);
}

static Bytes ramp(Arena *arena, int size) {
    uint8_t *data = ARENA_RAW(arena, uint8_t, size);
    for (int i = 0; i < size; i++) data[i] = (uint8_t)i;
    return (Bytes){data, (size_t)size};
}

Bsp cube_bsp(Arena *arena, BspFormatId format) {
    static const uint8_t sees_itself[] = {1};
    const Game *game = game_of_format(format);
    Bsp bsp = {.format = format, .visibility = {sees_itself, 1}};
    bsp.lighting = ramp(arena, WALLS * WALL_LUXELS * game->light_channels);

    Entity world = {0};
    entity_set(arena, &world, "classname", "worldspawn");
    ARRAY_PUSH(arena, &bsp.entities, world);
    ARRAY_PUSH(arena, &bsp.textures,
               texture_from_pixels(arena, "wall", TEXTURE_SIDE, TEXTURE_SIDE,
                                   ramp(arena, TEXTURE_SIDE * TEXTURE_SIDE).data,
                                   game->textures_have_palettes ? ramp(arena, PALETTE_SIZE).data : NULL));
    for (int i = 0; i < 8; i++) {
        BspVertex vertex;
        for (int axis = 0; axis < 3; axis++) vertex.at[axis] = i >> axis & 1 ? CUBE_RADIUS : -CUBE_RADIUS;
        ARRAY_PUSH(arena, &bsp.vertices, vertex);
    }
    ARRAY_PUSH(arena, &bsp.edges, (BspEdge){0});
    for (int wall = 0; wall < WALLS; wall++) add_wall(arena, &bsp, wall);
    ARRAY_PUSH(arena, &bsp.leaves, (BspLeaf){.contents = CONTENTS_SOLID});
    ARRAY_PUSH(arena, &bsp.leaves, (BspLeaf){CONTENTS_EMPTY, 0, cube_box(), 0, WALLS, {1, 2, 3, 4}});
    ARRAY_PUSH(arena, &bsp.models, (BspModel){.box = cube_box(), .leaf_count = 1, .face_count = WALLS});
    return bsp;
}
