/* Each cell's row is found by itself, from no other's result, so threads cannot change the answer. */
#include "flow.h"
#include "kernels.h"
#include <float.h>

static const VisKernels *const kernels_by_level[SIMD_LEVEL_COUNT] = {
    [SIMD_NONE] = &vis_kernels_plain,
#if defined(SIMD_X86)
    [SIMD_AVX2] = &vis_kernels_avx2,
    [SIMD_AVX512] = &vis_kernels_avx512,
#elif defined(SIMD_ARM)
    [SIMD_NEON] = &vis_kernels_neon,
#endif
};

/* Two beams that tile their hull have a growth of 1. */
static const Effort efforts[] = {
    [FLOW_LOOSE] = {FLT_MAX, 1},
    [FLOW_NORMAL] = {1.02f, 6},
    [FLOW_FULL] = {0.55f, 16},
};

typedef struct {
    const CellGraph *graph;
    const VisKernels *kernels;
    Effort effort;
    BitMatrix seen;
    IntArray first_face; /* of each task, and where the last ends */
    BeamQueue **queues;  /* by worker, made when first needed */
} Flow;

/* A task takes whole cells, as it must own their rows: as many as fill one sweep. */
static IntArray plan_tasks(Arena *arena, const CellGraph *graph) {
    IntArray starts = {0};
    ARRAY_PUSH(arena, &starts, 0);
    for (int cell = 1; cell < graph->cell_count; cell++)
        if (graph->first_face[cell + 1] - starts.items[starts.count - 1] > SWEEP_FACES)
            ARRAY_PUSH(arena, &starts, graph->first_face[cell]);
    ARRAY_PUSH(arena, &starts, graph->first_face[graph->cell_count]);
    return starts;
}

static void sweep_task(void *context, int task, Worker *worker) {
    Flow *flow = context;
    BeamQueue **queue = &flow->queues[worker->index];
    if (!*queue) *queue = beam_queue_create(worker->keep, flow->graph);
    int end = flow->first_face.items[task + 1];
    for (int first = flow->first_face.items[task]; first < end; first += SWEEP_FACES) {
        Face faces[SWEEP_FACES];
        Sweep sweep = {flow->graph,  faces,  min_int(end - first, SWEEP_FACES),
                       flow->effort, *queue, &flow->seen};
        for (int i = 0; i < sweep.face_count; i++) faces[i] = cells_face(flow->graph, first + i);
        flow->kernels->sweep_faces(&sweep);
    }
}

static void flood_task(void *context, int task, Worker *worker) {
    const Flow *flow = context;
    int cells = flow->graph->cell_count;
    Flood flood = {flow->graph, ARENA_NEW(worker->scratch, bool, cells),
                   ARENA_RAW(worker->scratch, int32_t, cells + 1), &flow->seen};
    for (int i = flow->first_face.items[task]; i < flow->first_face.items[task + 1]; i++) {
        Face face = cells_face(flow->graph, i);
        flow->kernels->flood_face(&flood, &face);
    }
}

static void see_neighbours(const BitMatrix *seen, const PortalGraph *portals) {
    for (int i = 0; i < seen->size; i++) matrix_set(seen, i, i);
    for (int i = 0; i < portals->portals.count; i++) {
        const int *clusters = portals->portals.items[i].clusters;
        matrix_set(seen, clusters[0], clusters[1]);
        matrix_set(seen, clusters[1], clusters[0]);
    }
}

BitMatrix flow_visibility(Arena *arena, Pool *pool, const PortalGraph *portals, FlowMode mode,
                          SimdLevel simd) {
    Arena *scratch = arena_create_child(arena);
    Flow flow = {.graph = cells_build(scratch, portals),
                 .kernels = kernels_by_level[simd],
                 .effort = efforts[mode],
                 .seen = matrix_create(arena, portals->cluster_count)};
    flow.first_face = plan_tasks(scratch, flow.graph);
    flow.queues = arena_alloc_zeroed(scratch, (size_t)pool_size(pool), sizeof(BeamQueue *));
    pool_for(pool, "portal flow", flow.first_face.count - 1, mode == FLOW_FAST ? flood_task : sweep_task,
             &flow);
    pool_release(pool);
    arena_destroy(scratch);

    /* Each direction errs only toward seeing too much, and they seldom err alike. */
    matrix_keep_mutual(pool, &flow.seen);
    see_neighbours(&flow.seen, portals);
    return flow.seen;
}
