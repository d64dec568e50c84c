/* Faces, their edges and their texinfos. */
#include "emit.h"

typedef struct {
    Emitter *emitter;
    HashIndex index;
    int first_edge;
    ARRAY(const Face *) owners; /* of the model's edges; null once an edge is used both ways */
} EdgeTable;

/* Software renderers cache an edge between its two faces, which must then have the same contents in front
 * and must not be the two sides of one plane. */
static bool may_share(const Face *a, const Face *b) {
    return a->polygon->front == b->polygon->front && (a->node != b->node || a->flipped == b->flipped) &&
           !((a->polygon->flags ^ b->polygon->flags) & POLYGON_INWARD);
}

static int add_edge(EdgeTable *table, const Face *face, int from, int to) {
    Bsp *bsp = table->emitter->bsp;
    Arena *arena = table->emitter->job->arena;
    for (HashSearch search = hash_search(&table->index, (uint64_t)to << 32 | (uint64_t)from);
         hash_next(&search);) {
        const BspEdge *edge = &bsp->edges.items[search.value];
        const Face **owner = &table->owners.items[search.value - table->first_edge];
        if (edge->vertices[0] != to || edge->vertices[1] != from || !*owner || !may_share(*owner, face))
            continue;
        *owner = NULL;
        return -search.value;
    }
    if (table->emitter->job->options->shares_edges)
        hash_index_add(arena, &table->index, (uint64_t)from << 32 | (uint64_t)to, bsp->edges.count);
    ARRAY_PUSH(arena, &table->owners, face);
    ARRAY_PUSH(arena, &bsp->edges, (BspEdge){{from, to}});
    return bsp->edges.count - 1;
}

void emit_faces(Emitter *emitter, int model, const Faces *faces) {
    Bsp *bsp = emitter->bsp;
    Arena *arena = emitter->job->arena;
    EdgeTable table = {.emitter = emitter, .first_edge = bsp->edges.count};
    hash_index_reserve(arena, &table.index, 3 * faces->count);
    ARRAY_RESERVE(arena, &bsp->faces, faces->count);
    ARRAY_RESERVE(arena, &bsp->surfedges, 6 * faces->count);
    for (int i = 0; i < faces->count; i++) {
        const Face *face = &faces->items[i];
        const IntArray *vertices = &face->vertices;
        int plane = emit_plane(emitter, &emitter->job->trees[0][model].nodes[face->node]);
        ARRAY_PUSH(arena, &bsp->faces,
                   (BspFace){plane,
                             face->flipped,
                             bsp->surfedges.count,
                             vertices->count,
                             face->polygon->texinfo,
                             {NO_STYLE, NO_STYLE, NO_STYLE, NO_STYLE},
                             -1});
        for (int j = 0; j < vertices->count; j++) {
            int edge = add_edge(&table, face, vertices->items[j],
                                vertices->items[j + 1 == vertices->count ? 0 : j + 1]);
            ARRAY_PUSH(arena, &bsp->surfedges, edge);
        }
    }
}

void emit_texinfos(Emitter *emitter) {
    const Stage *stage = emitter->job->stage;
    Bsp *bsp = emitter->bsp;
    Arena *arena = emitter->job->arena;
    int *numbers = ARENA_NEW(arena, int, stage->texinfos.count);
    for (int i = 0; i < bsp->faces.count; i++) numbers[bsp->faces.items[i].texinfo] = 1;
    SurfaceKeys keys = {.groups = stage->surface_keys.groups};
    for (int i = 0; i < stage->texinfos.count; i++) {
        if (!numbers[i] && emitter->job->options->drops_unused) continue;
        numbers[i] = bsp->texinfos.count;
        ARRAY_PUSH(arena, &bsp->texinfos, stage->texinfos.items[i]);
        ARRAY_PUSH(arena, &keys.of_texinfo, stage->surface_keys.of_texinfo.items[i]);
    }
    for (int i = 0; i < bsp->faces.count; i++)
        bsp->faces.items[i].texinfo = numbers[bsp->faces.items[i].texinfo];
    surface_keys_store(arena, bsp, &keys);
}
