/* Cells are swept in waves. A wave learns from the rows of earlier waves alone, and the waves are fixed by
 * the map, so threads cannot change the answer. */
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
    [FLOW_NORMAL] = {1.1f, 6},
    [FLOW_FULL] = {0.7f, 12},
};

/* More waves prune more, but each ends with threads waiting for the last task. */
enum { MOST_WAVES = 8, LEAST_TASKS_PER_WAVE = 32 };

typedef struct {
    const CellGraph *graph;
    CellOrder order;
    const VisKernels *kernels;
    Effort effort;
    BitMatrix seen;
    IntArray first_cell; /* of each task, and where the last ends */
    BeamQueue **queues;  /* by worker, made when first needed */
    bool *finished;      /* by cell */
    int wave, wave_count, earlier_tasks;
    Diag *diag;
} Flow;

/* A task takes whole cells, as it must own their rows: as many as fill one sweep. */
static IntArray plan_tasks(Arena *arena, const CellGraph *graph) {
    IntArray starts = {0};
    ARRAY_PUSH(arena, &starts, 0);
    for (int cell = 1; cell < graph->cell_count; cell++)
        if (graph->first_face[cell + 1] - graph->first_face[starts.items[starts.count - 1]] > SWEEP_FACES)
            ARRAY_PUSH(arena, &starts, cell);
    ARRAY_PUSH(arena, &starts, graph->cell_count);
    return starts;
}

static int first_face_of(const Flow *flow, int task) {
    return flow->graph->first_face[flow->first_cell.items[task]];
}

/* One bar spans all the waves. Only the calling thread may draw it. */
static void show_progress(const Flow *flow, int tasks_done) {
    if (flow->diag->progress)
        flow->diag->progress(flow->diag->owner, "portal flow", tasks_done, flow->first_cell.count - 1);
}

/* A wave takes every so many tasks, so that the finished cells are spread through the map. */
static void sweep_task(void *context, int index, Worker *worker) {
    Flow *flow = context;
    if (worker->index == 0 && index > 0) show_progress(flow, flow->earlier_tasks + index);
    BeamQueue **queue = &flow->queues[worker->index];
    if (!*queue) *queue = beam_queue_create(worker->keep, flow->graph, &flow->order);
    int task = flow->wave + index * flow->wave_count, end = first_face_of(flow, task + 1);
    for (int first = first_face_of(flow, task); first < end; first += SWEEP_FACES) {
        Face faces[SWEEP_FACES];
        Sweep sweep = {flow->graph,    faces,      min_int(end - first, SWEEP_FACES), flow->effort, *queue,
                       flow->finished, &flow->seen};
        for (int i = 0; i < sweep.face_count; i++) faces[i] = cells_face(flow->graph, first + i);
        flow->kernels->sweep_faces(&sweep);
    }
}

static void sweep_in_waves(Arena *arena, Pool *pool, Flow *flow, const Bsp *bsp) {
    flow->order = order_build(arena, flow->graph, bsp);
    int tasks = flow->first_cell.count - 1;
    flow->queues = arena_alloc_zeroed(arena, (size_t)pool_size(pool), sizeof(BeamQueue *));
    flow->finished = ARENA_NEW(arena, bool, flow->graph->cell_count);
    flow->wave_count = min_int(1 + tasks / LEAST_TASKS_PER_WAVE, MOST_WAVES);
    show_progress(flow, 0);
    for (flow->wave = 0; flow->wave < flow->wave_count; flow->wave++) {
        int count = (tasks - flow->wave + flow->wave_count - 1) / flow->wave_count;
        pool_for(pool, NULL, count, sweep_task, flow);
        flow->earlier_tasks += count;
        for (int task = flow->wave; task < tasks; task += flow->wave_count)
            for (int cell = flow->first_cell.items[task]; cell < flow->first_cell.items[task + 1]; cell++)
                flow->finished[cell] = true;
    }
    show_progress(flow, tasks);
    pool_release(pool);
}

static void flood_task(void *context, int task, Worker *worker) {
    const Flow *flow = context;
    int cells = flow->graph->cell_count;
    Flood flood = {flow->graph, ARENA_NEW(worker->scratch, bool, cells),
                   ARENA_RAW(worker->scratch, int32_t, cells + 1), &flow->seen};
    for (int i = first_face_of(flow, task); i < first_face_of(flow, task + 1); i++) {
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

BitMatrix flow_visibility(Arena *arena, Pool *pool, const Bsp *bsp, const PortalGraph *portals, FlowMode mode,
                          SimdLevel simd, Diag *diag) {
    Arena *scratch = arena_create_child(arena);
    Flow flow = {.graph = cells_build(scratch, portals),
                 .kernels = kernels_by_level[simd],
                 .effort = efforts[mode],
                 .diag = diag,
                 .seen = matrix_create(arena, portals->cluster_count)};
    flow.first_cell = plan_tasks(scratch, flow.graph);
    see_neighbours(&flow.seen, portals);
    if (mode == FLOW_FAST)
        pool_for(pool, "portal flood", flow.first_cell.count - 1, flood_task, &flow);
    else
        sweep_in_waves(scratch, pool, &flow, bsp);
    arena_destroy(scratch);

    /* Each direction errs only toward seeing too much, and they seldom err alike. */
    matrix_keep_mutual(pool, &flow.seen);
    return flow.seen;
}
