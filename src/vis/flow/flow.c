/* Cells are swept in two waves, and the second is pruned by the rows of the first. The map alone decides
 * which is in which, so threads cannot change the answer. */
#include "flow.h"
#include "core/base/system/system.h"
#include "core/cache/step_cache.h"
#include "tasks.h"
#include "vis/flow/kernels/kernels.h"
#include "vis/groups.h"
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

/* Of a limited time. If that is not enough, the cells that are left are flooded, which hides the most for its
 * cost, and then the sweeps go on. */
#define FIRST_SWEEPS_SHARE 0.1

typedef struct {
    const PortalGraph *portals;
    FlowPlan plan;
    const CellGraph *graph;
    const VisKernels *kernels;
    CellTasks tasks;
    CellOrder order;
    StepCache *steps;
    BitMatrix seen;
    bool *finished; /* by cell: whether its row may prune others */
} Flow;

/* One way of working out the tasks' rows. */
typedef struct {
    const Flow *flow;
    BitMatrix rows;
    bool *is_done;      /* by task */
    const bool *passed; /* by task: those to leave out; may be null */
    BeamQueue **queues; /* for sweeps: by worker, made when first needed; null for floods */
    StepCache *steps;
    double deadline;
    int first, step; /* the tasks of the wave */
} Pass;

static bool is_late(const Pass *pass) { return pass->deadline != 0 && system_seconds() >= pass->deadline; }

/* A line out of a group leaves it by some face on its border, so the others need no work. */
static bool is_inside_group(const Flow *flow, const Face *face) {
    const int *groups = flow->plan.groups.of_cluster;
    if (!groups || groups[face->cell] < 0) return false;
    for (int i = 0; i < face->gate_count; i++)
        if (groups[gate_cell(flow->graph, face->gates[i])] != groups[face->cell]) return false;
    return true;
}

static bool sweep_cells(const Pass *pass, CellTask task, Worker *worker) {
    const Flow *flow = pass->flow;
    BeamQueue **queue = &pass->queues[worker->index];
    if (!*queue) *queue = beam_queue_create(worker->keep, flow->graph, &flow->order);
    for (int at = flow->graph->first_face[task.first_cell], end = flow->graph->first_face[task.end_cell];
         at < end;) {
        if (is_late(pass)) return false;
        Face faces[SWEEP_FACES];
        Sweep sweep = {flow->graph, faces, 0, efforts[flow->plan.mode], *queue, flow->finished, &pass->rows};
        if (flow->plan.beams) sweep.beams = flow->plan.beams + at;
        while (at < end && sweep.face_count < SWEEP_FACES) {
            faces[sweep.face_count] = cells_face(flow->graph, at++);
            sweep.face_count += !is_inside_group(flow, &faces[sweep.face_count]);
        }
        flow->kernels->sweep_faces(&sweep);
    }
    return true;
}

static bool flood_cells(const Pass *pass, CellTask task, Worker *worker) {
    const CellGraph *graph = pass->flow->graph;
    if (is_late(pass)) return false;
    Flood flood = {graph, ARENA_NEW(worker->scratch, bool, graph->cell_count),
                   ARENA_RAW(worker->scratch, int32_t, graph->cell_count + 1), &pass->rows};
    for (int i = graph->first_face[task.first_cell]; i < graph->first_face[task.end_cell]; i++) {
        Face face = cells_face(graph, i);
        if (!is_inside_group(pass->flow, &face)) pass->flow->kernels->flood_face(&flood, &face);
    }
    return true;
}

static int wave_size(const Pass *pass) {
    return (pass->flow->tasks.count - pass->first + pass->step - 1) / pass->step;
}

/* When time is short, the quick tasks go first, as they settle the most pairs in it. */
static void run_task(void *context, int index, Worker *worker) {
    const Pass *pass = context;
    index = pass->first + pass->step * (pass->deadline != 0 ? wave_size(pass) - 1 - index : index);
    if (pass->is_done[index] || (pass->passed && pass->passed[index])) return;
    CellTask task = pass->flow->tasks.items[index];
    uint64_t *rows = matrix_word(&pass->rows, task.first_cell, 0), key = (uint64_t)index;
    size_t size = (size_t)(task.end_cell - task.first_cell) * (size_t)pass->rows.row_words * sizeof *rows;
    Bytes kept;
    if (step_cache_is_enabled(pass->steps, worker) && step_cache_find(pass->steps, key, &kept) &&
        kept.size == size) {
        memcpy(rows, kept.data, size);
        pass->is_done[index] = true;
        return;
    }
    pass->is_done[index] = pass->queues ? sweep_cells(pass, task, worker) : flood_cells(pass, task, worker);
    if (pass->is_done[index] && step_cache_is_enabled(pass->steps, worker))
        step_cache_keep(pass->steps, worker, key, (Bytes){(const uint8_t *)rows, size});
}

/* Returns whether the wave is complete. */
static bool run_wave(Pool *pool, Pass *pass, const char *label) {
    pool_for(pool, label, wave_size(pass), run_task, pass);
    for (int i = pass->first; i < pass->flow->tasks.count; i += pass->step)
        if (!pass->is_done[i]) return false;
    return true;
}

/* A wave takes every so many tasks, so that the finished cells are spread through the map. A second call goes
 * on where the first ran out of time. */
static bool sweep_in_waves(Pool *pool, Pass *pass) {
    static const char *const labels[WAVES] = {"portal flow, first half", "portal flow, second half"};
    const Flow *flow = pass->flow;
    const int *groups = flow->plan.groups.of_cluster;
    for (pass->step = WAVES; pass->first < WAVES; pass->first++) {
        if (!run_wave(pool, pass, labels[pass->first])) return false;
        for (int i = pass->first; i < flow->tasks.count; i += WAVES)
            for (int cell = flow->tasks.items[i].first_cell; cell < flow->tasks.items[i].end_cell; cell++)
                flow->finished[cell] = !groups || groups[cell] < 0;
    }
    return true;
}

/* Gives each cell that `fine` did not finish its flooded row, or else everything. Returns how many they are.
 */
static int loosen_unfinished(const Pass *fine, const Pass *rough) {
    const BitMatrix *seen = &fine->rows;
    int count = 0;
    for (int i = 0; i < fine->flow->tasks.count; i++) {
        CellTask task = fine->flow->tasks.items[i];
        for (int cell = task.first_cell; cell < task.end_cell && !fine->is_done[i]; cell++, count++) {
            if (rough && rough->is_done[i])
                matrix_add_row(seen, cell, matrix_word(&rough->rows, cell, 0));
            else
                matrix_fill_row(seen, cell);
        }
    }
    return count;
}

static int find_rows(Arena *arena, Pool *pool, const Flow *flow) {
    double deadline = flow->plan.deadline;
    Pass fine = {flow,
                 flow->seen,
                 ARENA_NEW(arena, bool, flow->tasks.count),
                 .steps = flow->steps,
                 .deadline = deadline,
                 .step = 1};
    if (flow->plan.mode == FLOW_FAST)
        return run_wave(pool, &fine, "portal flood") ? 0 : loosen_unfinished(&fine, NULL);
    fine.queues = arena_alloc_zeroed(arena, (size_t)pool_size(pool), sizeof(BeamQueue *));
    if (deadline != 0) fine.deadline -= (1 - FIRST_SWEEPS_SHARE) * (deadline - system_seconds());
    if (sweep_in_waves(pool, &fine)) return 0;
    Pass rough = {flow,
                  matrix_create(arena, pool, flow->seen.size),
                  ARENA_NEW(arena, bool, flow->tasks.count),
                  fine.is_done,
                  .deadline = deadline,
                  .step = 1};
    run_wave(pool, &rough, "portal flood");
    fine.deadline = deadline;
    sweep_in_waves(pool, &fine);
    return loosen_unfinished(&fine, &rough);
}

static void see_neighbours(const BitMatrix *seen, const PortalGraph *portals) {
    for (int i = 0; i < seen->size; i++) matrix_set(seen, i, i);
    for (int i = 0; i < portals->portals.count; i++) {
        const int *clusters = portals->portals.items[i].clusters;
        matrix_set(seen, clusters[0], clusters[1]);
        matrix_set(seen, clusters[1], clusters[0]);
    }
}

static void code_flow(CacheCodec *codec, const void *owner) {
    const Flow *flow = owner;
    const PortalGraph *portals = flow->portals;
    size_t by_cell = (size_t)portals->cluster_count * sizeof(int32_t);
    CACHE_PUT(codec, flow->plan.mode);
    CACHE_PUT(codec, portals->cluster_count);
    for (int i = 0; i < portals->portals.count; i++) {
        const Portal *portal = &portals->portals.items[i];
        CACHE_PUT(codec, portal->clusters);
        cache_put(codec, portal->winding.points, (size_t)portal->winding.count * sizeof(Vec3));
    }
    if (flow->plan.groups.count) cache_put(codec, flow->plan.groups.of_cluster, by_cell);
    if (flow->plan.mode == FLOW_FAST) return;
    CACHE_PUT_ITEMS(codec, flow->order.nodes);
    cache_put(codec, flow->order.node_of_cell, by_cell);
}

FlowResult flow_visibility(Arena *arena, Pool *pool, const Bsp *bsp, const PortalGraph *portals,
                           FlowPlan plan) {
    Arena *scratch = arena_create_child(arena);
    Flow flow = {.portals = portals,
                 .plan = plan,
                 .graph = cells_build(scratch, portals),
                 .kernels = kernels_by_level[plan.simd],
                 .seen = matrix_create(arena, pool, portals->cluster_count),
                 .finished = ARENA_NEW(scratch, bool, portals->cluster_count)};
    flow.tasks = tasks_plan(scratch, flow.graph, SWEEP_FACES);
    if (plan.mode != FLOW_FAST) flow.order = order_build(scratch, flow.graph, bsp);
    see_neighbours(&flow.seen, portals);
    flow.steps = step_cache_open(scratch, pool, plan.cache, plan.mode == FLOW_FAST ? "flood" : "flow",
                                 code_flow, &flow);
    FlowResult result = {flow.seen, find_rows(scratch, pool, &flow)};
    step_cache_close(flow.steps, !result.unfinished, plan.diag);
    pool_release(pool);
    groups_join(scratch, plan.groups, &flow.seen);
    arena_destroy(scratch);

    /* Each direction errs only toward seeing too much, and they seldom err alike. */
    matrix_keep_mutual(pool, &flow.seen);
    return result;
}

FlowCosts flow_costs(Arena *arena, Pool *pool, const Bsp *bsp, const PortalGraph *portals, SimdLevel simd) {
    const CellGraph *graph = cells_build(arena, portals);
    int64_t *beams = ARENA_NEW(arena, int64_t, graph->face_count);
    flow_visibility(arena, pool, bsp, portals, (FlowPlan){FLOW_NORMAL, simd, .beams = beams});
    FlowCosts costs = {0};
    for (int i = 0; i < graph->face_count; i++) {
        Face face = cells_face(graph, i);
        ARRAY_PUSH(arena, &costs,
                   (FlowCost){beams[i], vec3_add(vec3_of_floats(face.centre), graph->origin), face.cell});
    }
    return costs;
}
