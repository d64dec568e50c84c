#include "corners.h"

CornerIndex corners_index(Arena *arena, const Bsp *bsp) {
    int vertices = bsp->vertices.count, *ends = ARENA_NEW(arena, int, vertices + 2);
    for (const BspFace *face = bsp->faces.items; face < bsp->faces.items + bsp->faces.count; face++)
        for (int corner = 0; corner < face->edge_count; corner++)
            ends[bsp_face_vertex_index(bsp, face, corner) + 2]++;
    for (int i = 0; i < vertices; i++) ends[i + 2] += ends[i + 1];
    CornerUse *uses = ARENA_RAW(arena, CornerUse, ends[vertices + 1]);
    for (int i = 0; i < bsp->faces.count; i++)
        for (int corner = 0; corner < bsp->faces.items[i].edge_count; corner++)
            uses[ends[bsp_face_vertex_index(bsp, &bsp->faces.items[i], corner) + 1]++] =
                (CornerUse){i, corner};
    return (CornerIndex){arena, ends, uses};
}
