/* From polygons to faces. The engine draws a face when it reaches the node on that face's plane, so each
 * polygon is pushed down the tree to its node, and is cut only by the nodes above that one. At each node,
 * pieces that look alike are merged (merge.c), cut to fit a lightmap (subdivide.c), and pushed on down to
 * learn which leaves show them. */
#include "faces.h"

enum { POLYGONS_PER_TASK = 256, PIECES_PER_TASK = 256 };
#define NEARLY_PARALLEL 0.999
#define MIN_AREA 0.001

/* Part of one model's polygons or pieces, and the faces that come of it. */
typedef struct {
    int model, first, end;
    Faces made;
} Batch;

typedef struct {
    const Job *job;
    ARRAY(Batch) batches;
    Arena **temporary; /* by worker: the pieces' windings, and the batches' faces */
    Faces *faces;      /* by model */
    uint8_t **rules;   /* by model: report the leaves that can be looked into */
} FaceWork;

static void place_polygon(Arena *arena, const Tree *tree, const Planes *planes, const CsgPolygon *polygon,
                          Faces *pieces, Worker *worker) {
    NodeWindings waiting = {0};
    ARRAY_PUSH(worker->scratch, &waiting, (NodeWinding){0, polygon->winding});
    while (waiting.count) {
        NodeWinding at = waiting.items[--waiting.count];
        const TreeNode *node = &tree->nodes[at.node];
        if (node_is_leaf(node)) continue;
        Side side = node->plane_id == (polygon->plane & ~1)
                        ? SIDE_ON
                        : winding_side(at.winding, node->plane, TREE_EPSILON);
        if (side == SIDE_ON) {
            double facing = vec3_dot(node->plane.normal, planes->items[polygon->plane].normal);
            if (fabs(facing) <= NEARLY_PARALLEL) continue;
            bool is_whole = at.winding.points == polygon->winding.points;
            ARRAY_PUSH(worker->scratch, pieces,
                       (Face){is_whole ? at.winding : winding_copy(arena, at.winding), polygon, at.node,
                              facing < 0});
        } else if (side == SIDE_BOTH) {
            WindingHalves halves = winding_split(worker->scratch, at.winding, node->plane, TREE_EPSILON);
            ARRAY_PUSH(worker->scratch, &waiting, (NodeWinding){node->children[0], halves.front});
            ARRAY_PUSH(worker->scratch, &waiting, (NodeWinding){node->children[1], halves.back});
        } else {
            ARRAY_PUSH(worker->scratch, &waiting,
                       (NodeWinding){node->children[side == SIDE_BACK], at.winding});
        }
    }
}

/* At its final size, as a list that grows leaves its shorter selves behind. */
static void keep_made(Arena *arena, Faces *made) {
    *made = (Faces){ARENA_COPY(arena, Face, made->items, made->count), made->count, made->count};
}

static void place_polygons(void *context, int index, Worker *worker) {
    const FaceWork *work = context;
    Batch *batch = &work->batches.items[index];
    const CsgOutput *csg = work->job->csg;
    for (int i = batch->first; i < batch->end; i++) {
        const CsgPolygon *polygon = &csg->shapes[0][batch->model].polygons.items[i];
        if (polygon->flags & POLYGON_DRAWN && (batch->model || work->job->shown[i]))
            place_polygon(work->temporary[worker->index], &work->job->trees[0][batch->model], &csg->planes,
                          polygon, &batch->made, worker);
    }
    keep_made(work->temporary[worker->index], &batch->made);
}

/* Faces that compare equal may merge. */
static int compare_faces(const void *left, const void *right, const void *context) {
    const Face *a = left, *b = right;
    (void)context;
    if (a->node != b->node) return a->node - b->node;
    const int gaps[] = {a->flipped - b->flipped, a->polygon->texinfo - b->polygon->texinfo,
                        (int)a->polygon->front - (int)b->polygon->front,
                        (a->polygon->merge_group > b->polygon->merge_group) -
                            (a->polygon->merge_group < b->polygon->merge_group),
                        (int)a->polygon->flags - (int)b->polygon->flags};
    for (size_t i = 0; i < COUNT_OF(gaps); i++)
        if (gaps[i]) return gaps[i];
    return 0;
}

static void finish_group(const FaceWork *work, Batch *batch, const Face *pieces, int count, Worker *worker) {
    const Tree *tree = &work->job->trees[0][batch->model];
    const TreeNode *node = &tree->nodes[pieces->node];
    Vec3 normal = pieces->flipped ? vec3_negate(node->plane.normal) : node->plane.normal;
    LightmapLimit limit = lightmap_limit_for(work->job, pieces->polygon);
    Windings whole = {0}, divided = {0};
    for (int i = 0; i < count; i++) ARRAY_PUSH(worker->scratch, &whole, pieces[i].winding);
    if (work->job->options->merges) windings_merge(worker->scratch, &whole, normal, NULL);
    for (int i = 0; i < whole.count; i++)
        lightmap_limit_divide(worker->scratch, &limit, whole.items[i], &divided);
    if (work->job->options->merges && whole.count > 1 && divided.count > whole.count)
        windings_merge(worker->scratch, &divided, normal, &limit);

    /* A model's inward faces are seen by a player who stands inside it. */
    bool always = batch->model && pieces->polygon->flags & POLYGON_INWARD;
    NodeWindings parts = {0};
    for (int i = 0; i < divided.count; i++) {
        parts.count = 0;
        tree_filter_winding(worker->scratch, tree, work->rules[batch->model], node->children[pieces->flipped],
                            divided.items[i], normal, TREE_EPSILON, &parts);
        if ((!parts.count && !always) || winding_area(divided.items[i]) < MIN_AREA) continue;
        Face face = *pieces;
        face.winding = winding_copy(worker->keep, divided.items[i]);
        for (int j = 0; j < parts.count; j++) ARRAY_PUSH(worker->keep, &face.leaves, parts.items[j].node);
        ARRAY_PUSH(work->temporary[worker->index], &batch->made, face);
    }
}

static void finish_pieces(void *context, int index, Worker *worker) {
    const FaceWork *work = context;
    Batch *batch = &work->batches.items[index];
    Face *pieces = work->faces[batch->model].items;
    array_sort(worker->scratch, pieces + batch->first, batch->end - batch->first, sizeof *pieces,
               compare_faces, NULL);
    ARRAY_RESERVE(work->temporary[worker->index], &batch->made, batch->end - batch->first);
    for (int first = batch->first, end = first; first < batch->end; first = end) {
        while (end < batch->end && !compare_faces(&pieces[first], &pieces[end], NULL)) end++;
        ArenaMark mark = arena_mark(worker->scratch);
        finish_group(work, batch, pieces + first, end - first, worker);
        arena_rewind(worker->scratch, mark);
    }
}

/* Moves the batches' faces to their models, sorted by node. */
static void collect(Arena *arena, FaceWork *work) {
    const Batch *batch = work->batches.items, *last = batch ? batch + work->batches.count : NULL;
    for (int model = 0; model < work->job->csg->models.count; model++) {
        int nodes = work->job->trees[0][model].count, *places = ARENA_NEW(arena, int, nodes + 1);
        const Batch *first = batch;
        for (; batch != last && batch->model == model; batch++)
            for (int i = 0; i < batch->made.count; i++) places[batch->made.items[i].node + 1]++;
        for (int i = 0; i < nodes; i++) places[i + 1] += places[i];
        Faces *faces = &work->faces[model];
        *faces = (Faces){ARENA_RAW(arena, Face, places[nodes]), places[nodes], places[nodes]};
        for (; first != batch; first++)
            for (int i = 0; i < first->made.count; i++)
                faces->items[places[first->made.items[i].node]++] = first->made.items[i];
    }
    work->batches.count = 0;
}

uint8_t *faces_open_leaves(Arena *arena, const Tree *tree) {
    uint8_t *rules = ARENA_RAW(arena, uint8_t, tree->count);
    for (int i = 0; i < tree->count; i++)
        rules[i] = contents_are_opaque(tree->nodes[i].contents.with_detail) ||
                           tree->nodes[i].contents.with_detail == BRUSH_SKY
                       ? FILTER_SKIP
                       : FILTER_STOP;
    tree_spread_skips(tree, rules);
    return rules;
}

Faces *faces_make(const Job *job) {
    int models = job->csg->models.count;
    Arena *temporary = arena_create_child(job->temporary);
    FaceWork work = {.job = job,
                     .temporary = pool_arenas(job->worker->pool, temporary),
                     .faces = ARENA_NEW(job->arena, Faces, models),
                     .rules = arena_alloc(job->arena, (size_t)models, sizeof(uint8_t *))};
    for (int model = 0; model < models; model++) {
        work.rules[model] = faces_open_leaves(job->arena, &job->trees[0][model]);
        for (int first = 0, count = job->csg->shapes[0][model].polygons.count; first < count;
             first += POLYGONS_PER_TASK)
            ARRAY_PUSH(job->arena, &work.batches,
                       (Batch){model, first, min_int(first + POLYGONS_PER_TASK, count)});
    }
    worker_for(job->worker, work.batches.count, place_polygons, &work);
    collect(temporary, &work);
    for (int model = 0; model < models; model++) {
        const Faces *pieces = &work.faces[model];
        for (int first = 0, end; first < pieces->count; first = end) {
            for (end = min_int(first + PIECES_PER_TASK, pieces->count);
                 end < pieces->count && pieces->items[end].node == pieces->items[end - 1].node;)
                end++;
            ARRAY_PUSH(job->arena, &work.batches, (Batch){model, first, end});
        }
    }
    worker_for(job->worker, work.batches.count, finish_pieces, &work);
    collect(job->temporary, &work);
    arena_destroy(temporary);
    return work.faces;
}
