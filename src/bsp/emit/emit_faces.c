/* Writing faces. A .bsp lists a face as a run of edges, and two neighbours share one, each walking it the
 * other way. So each edge stays open until a face comes that can use it backwards. */
#include "emit.h"

/* The edges that are used one way only, listed by the vertex that they leave. */
typedef struct {
    int *newest; /* by vertex; 0 ends a list */
    struct {
        const Face *face;
        int earlier;
    } * uses; /* by edge */
} OpenEdges;

/* Software renderers cache an edge between its two faces, which must then have the same contents in front
 * and must not be the two sides of one plane. */
static bool may_share(const Face *a, const Face *b) {
    return a->polygon->front == b->polygon->front && (a->node != b->node || a->flipped == b->flipped) &&
           !((a->polygon->flags ^ b->polygon->flags) & POLYGON_INWARD);
}

/* The oldest edge from `to` to `from` that the face may use, or 0. */
static int take_open_edge(const OpenEdges *open, const Bsp *bsp, const Face *face, int from, int to) {
    int *found = NULL;
    for (int *link = &open->newest[to]; *link; link = &open->uses[*link].earlier)
        if (bsp->edges.items[*link].vertices[1] == from && may_share(open->uses[*link].face, face))
            found = link;
    if (!found) return 0;
    int edge = *found;
    *found = open->uses[edge].earlier;
    return edge;
}

void emit_edges(const Job *job, Arena *arena, Arena *scratch, const Faces *faces, Bsp *bsp) {
    int corners = 0;
    for (int model = 0; model < job->csg->models.count; model++)
        for (int i = 0; i < faces[model].count; i++) corners += faces[model].items[i].vertices.count;
    OpenEdges open = {ARENA_NEW(scratch, int, bsp->vertices.count),
                      arena_alloc(scratch, (size_t)corners + 1, sizeof *open.uses)};
    ARRAY_RESERVE(arena, &bsp->surfedges, corners);
    ARRAY_RESERVE(arena, &bsp->edges, corners + 1);
    ARRAY_PUSH(arena, &bsp->edges, (BspEdge){{0, 0}}); /* edge 0 has no negative, so it is never used */
    for (int model = 0; model < job->csg->models.count; model++) {
        for (int i = 0; i < faces[model].count; i++) {
            const Face *face = &faces[model].items[i];
            for (int j = 0; j < face->vertices.count; j++) {
                int from = face->vertices.items[j],
                    to = face->vertices.items[j + 1 == face->vertices.count ? 0 : j + 1];
                int shared = take_open_edge(&open, bsp, face, from, to), edge = bsp->edges.count;
                bsp->surfedges.items[bsp->surfedges.count++] = shared ? -shared : edge;
                if (shared) continue;
                bsp->edges.items[bsp->edges.count++] = (BspEdge){{from, to}};
                open.uses[edge].face = face;
                open.uses[edge].earlier = open.newest[from];
                if (job->options->shares_edges) open.newest[from] = edge;
            }
        }
    }
}

void emit_faces(Emitter *emitter, int model, const Faces *faces) {
    Bsp *bsp = emitter->bsp;
    ARRAY_RESERVE(emitter->job->arena, &bsp->faces, faces->count);
    for (int i = 0; i < faces->count; i++) {
        const Face *face = &faces->items[i];
        BspFace *added = &bsp->faces.items[bsp->faces.count];
        *added = (BspFace){emit_plane(emitter, &emitter->job->trees[0][model].nodes[face->node]),
                           face->flipped,
                           bsp->faces.count ? added[-1].first_edge + added[-1].edge_count : 0,
                           face->vertices.count,
                           face->polygon->texinfo,
                           {NO_STYLE, NO_STYLE, NO_STYLE, NO_STYLE},
                           -1};
        bsp->faces.count++;
    }
}

void emit_texinfos(Emitter *emitter) {
    const CsgOutput *csg = emitter->job->csg;
    Bsp *bsp = emitter->bsp;
    Arena *arena = emitter->job->arena;
    int *numbers = ARENA_NEW(arena, int, csg->texinfos.count);
    for (int i = 0; i < bsp->faces.count; i++) numbers[bsp->faces.items[i].texinfo] = 1;
    SurfaceKeys keys = {.groups = csg->surface_keys.groups};
    for (int i = 0; i < csg->texinfos.count; i++) {
        if (!numbers[i] && emitter->job->options->drops_unused) continue;
        numbers[i] = bsp->texinfos.count;
        ARRAY_PUSH(arena, &bsp->texinfos, csg->texinfos.items[i]);
        ARRAY_PUSH(arena, &keys.of_texinfo, csg->surface_keys.of_texinfo.items[i]);
    }
    for (int i = 0; i < bsp->faces.count; i++)
        bsp->faces.items[i].texinfo = numbers[bsp->faces.items[i].texinfo];
    surface_keys_store(arena, bsp, &keys);
}
