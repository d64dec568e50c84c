/* Cells are swept in two waves, and the second is pruned by the rows of the first. The map alone decides
 * which is in which, so threads cannot change the answer. */
#include "flow.h"
#include "kernels.h"
#include "tasks.h"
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

/* More waves prune hardly more, and each ends with threads waiting for the last task. */
enum { WAVES = 2 };

typedef struct {
    const CellGraph *graph;
    const VisKernels *kernels;
    BitMatrix seen;
    CellTasks tasks;
    int64_t *beams; /* optional, by face */
} Flow;

typedef struct {
    const Flow *flow;
    CellOrder order;
    Effort effort;
    BeamQueue **queues; /* by worker, made when first needed */
    bool *finished;     /* by cell */
    int wave;
} Waves;

/* A wave takes every so many tasks, so that the finished cells are spread through the map. */
static void sweep_task(void *context, int index, Worker *worker) {
    const Waves *waves = context;
    const Flow *flow = waves->flow;
    BeamQueue **queue = &waves->queues[worker->index];
    if (!*queue) *queue = beam_queue_create(worker->keep, flow->graph, &waves->order);
    CellTask task = flow->tasks.items[waves->wave + index * WAVES];
    int end = flow->graph->first_face[task.end_cell];
    for (int first = flow->graph->first_face[task.first_cell]; first < end; first += SWEEP_FACES) {
        Face faces[SWEEP_FACES];
        Sweep sweep = {
            flow->graph,     faces,       min_int(end - first, SWEEP_FACES),       waves->effort, *queue,
            waves->finished, &flow->seen, flow->beams ? flow->beams + first : NULL};
        for (int i = 0; i < sweep.face_count; i++) faces[i] = cells_face(flow->graph, first + i);
        flow->kernels->sweep_faces(&sweep);
    }
}

static void sweep_in_waves(Arena *arena, Pool *pool, const Flow *flow, const Bsp *bsp, Effort effort) {
    static const char *const labels[WAVES] = {"portal flow, first half", "portal flow, second half"};
    Waves waves = {.flow = flow, .order = order_build(arena, flow->graph, bsp), .effort = effort};
    waves.queues = arena_alloc_zeroed(arena, (size_t)pool_size(pool), sizeof(BeamQueue *));
    waves.finished = ARENA_NEW(arena, bool, flow->graph->cell_count);
    for (; waves.wave < WAVES; waves.wave++) {
        pool_for(pool, labels[waves.wave], (flow->tasks.count - waves.wave + WAVES - 1) / WAVES, sweep_task,
                 &waves);
        for (int i = waves.wave; i < flow->tasks.count; i += WAVES)
            for (int cell = flow->tasks.items[i].first_cell; cell < flow->tasks.items[i].end_cell; cell++)
                waves.finished[cell] = true;
    }
    pool_release(pool);
}

static void flood_task(void *context, int index, Worker *worker) {
    const Flow *flow = context;
    const CellGraph *graph = flow->graph;
    Flood flood = {graph, ARENA_NEW(worker->scratch, bool, graph->cell_count),
                   ARENA_RAW(worker->scratch, int32_t, graph->cell_count + 1), &flow->seen};
    CellTask task = flow->tasks.items[index];
    for (int i = graph->first_face[task.first_cell]; i < graph->first_face[task.end_cell]; i++) {
        Face face = cells_face(graph, i);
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
                          SimdLevel simd) {
    Arena *scratch = arena_create_child(arena);
    Flow flow = {.graph = cells_build(scratch, portals),
                 .kernels = kernels_by_level[simd],

                 .seen = matrix_create(arena, portals->cluster_count)};
    flow.tasks = tasks_plan(scratch, flow.graph, SWEEP_FACES);
    see_neighbours(&flow.seen, portals);
    if (mode == FLOW_FAST)
        pool_for(pool, "portal flood", flow.tasks.count, flood_task, &flow);
    else
        sweep_in_waves(scratch, pool, &flow, bsp, efforts[mode]);
    arena_destroy(scratch);

    /* Each direction errs only toward seeing too much, and they seldom err alike. */
    matrix_keep_mutual(pool, &flow.seen);
    return flow.seen;
}

FlowCosts flow_costs(Arena *arena, Pool *pool, const Bsp *bsp, const PortalGraph *portals, SimdLevel simd) {
    const CellGraph *graph = cells_build(arena, portals);
    Flow flow = {graph, kernels_by_level[simd], matrix_create(arena, portals->cluster_count),
                 tasks_plan(arena, graph, SWEEP_FACES), ARENA_NEW(arena, int64_t, graph->face_count)};
    see_neighbours(&flow.seen, portals);
    sweep_in_waves(arena, pool, &flow, bsp, efforts[FLOW_NORMAL]);
    FlowCosts costs = {0};
    for (int i = 0; i < graph->face_count; i++) {
        Face face = cells_face(graph, i);
        ARRAY_PUSH(
            arena, &costs,
            (FlowCost){flow.beams[i], vec3_add(vec3_of_floats(face.centre), graph->origin), face.cell});
    }
    return costs;
}
