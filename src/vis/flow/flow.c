/* Portal flow: which clusters can a straight line join, passing only through portals? This file shares the
 * question out and gathers the answers. The geometry is in kernels/: sweep_kernel.inc follows the lines, and
 * clip_kernel.inc clips one portal to what can be seen of it. -fast uses only the rough flood_kernel.inc.
 *
 * Clusters are swept in two waves, and the second is pruned by the finished rows of the first. The map alone
 * decides which is in which, so threads cannot change the answer. */
#include "flow.h"
#include "core/base/system/system.h"
#include "core/cache/step_cache.h"
#include "vis/flow/kernels/kernels.h"
#include "vis/steps.h"
#include <float.h>
#include <stdatomic.h>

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
/* A cluster with sides for so many sweeps gets help with them. */
enum { FEWEST_SHARED_SWEEPS = 2 };

/* Of a limited time. If that is not enough, the clusters that are left are flooded, which hides the most for
 * its cost, and then the sweeps go on. */
#define FIRST_SWEEPS_SHARE 0.1

/* A task takes whole clusters, as it must own their rows. */
typedef struct {
    int first_cluster, end_cluster;
    double area; /* of its portals: the larger a side, the more it sees, and the longer it takes */
} ClusterTask;

typedef ARRAY(ClusterTask) ClusterTasks;

static double portal_area(const FlowGraph *graph, int cluster) {
    double area = 0;
    for (int i = cluster_first_portal(graph, cluster); i < cluster_first_portal(graph, cluster + 1); i++) {
        const PortalWinding *winding = &undirected(graph, graph->portals[i])->winding;
        Vec3 size = box_size(portal_box(winding));
        area += size.at[winding->u] * size.at[winding->v];
    }
    return area;
}

static int larger_first(const void *a, const void *b, const void *context) {
    (void)context;
    const ClusterTask *first = a, *second = b;
    return (first->area < second->area) - (first->area > second->area);
}

/* Tasks of up to `sides` sides, or of one cluster that has more. The slow ones come first, so that no thread
 * starts one when the others are nearly done. */
static ClusterTasks plan_tasks(Arena *arena, const FlowGraph *graph, int sides) {
    ClusterTasks tasks = {0};
    ARRAY_RESERVE(arena, &tasks, graph->cluster_count);
    for (int cluster = 0; cluster < graph->cluster_count;) {
        ClusterTask task = {.first_cluster = cluster};
        do task.area += portal_area(graph, cluster++);
        while (cluster < graph->cluster_count &&
               graph->first_side[cluster + 1] - graph->first_side[task.first_cluster] <= sides);
        task.end_cluster = cluster;
        ARRAY_PUSH(arena, &tasks, task);
    }
    array_sort(arena, tasks.items, tasks.count, sizeof *tasks.items, larger_first, NULL);
    return tasks;
}

/* All that decides the rows, and so the cache's key. The graph and the tasks are made from the portals. */
typedef struct {
    const PortalGraph *portals;
    FlowMode mode;
    ClusterGroups groups;
    ClusterOrder order; /* empty for FLOW_FAST */
} FlowInput;

static void code_flow_input(CacheCodec *codec, const void *shared) {
    const FlowInput *input = shared;
    const PortalGraph *portals = input->portals;
    size_t by_cluster = (size_t)portals->cluster_count * sizeof(int32_t);
    CACHE_PUT(codec, portals->cluster_count);
    for (int i = 0; i < portals->portals.count; i++) {
        const Portal *portal = &portals->portals.items[i];
        CACHE_PUT(codec, portal->clusters);
        cache_put(codec, portal->winding.points, (size_t)portal->winding.count * sizeof(Vec3));
    }
    CACHE_PUT(codec, input->mode);
    if (input->groups.count) cache_put(codec, input->groups.of_cluster, by_cluster);
    CACHE_PUT_ITEMS(codec, input->order.nodes);
    if (input->order.nodes.count) cache_put(codec, input->order.node_of_cluster, by_cluster);
}

typedef struct {
    FlowInput input;
    double deadline;
    int64_t *beams;
    Arena **arenas; /* by worker, for the beam queues */
    const FlowGraph *graph;
    const VisKernels *kernels;
    ClusterTasks tasks;
    StepCache *steps;
    BitMatrix pvs;
    bool *finished; /* by cluster: whether its row may prune others */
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

/* A line out of a group leaves it by some side on its border, so the others need no work. */
static bool is_inside_group(const Flow *flow, const CoplanarPortals *side) {
    const int *groups = flow->input.groups.of_cluster;
    if (!groups || groups[side->cluster] < 0) return false;
    for (int i = 0; i < side->portal_count; i++)
        if (groups[directed_target(flow->graph, side->portals[i])] != groups[side->cluster]) return false;
    return true;
}

/* The sweeps of one task. */
typedef struct {
    const Pass *pass;
    int *sides, side_count;
    BitMatrix own_rows; /* by sweep, if they are shared out; all are then of one cluster */
    atomic_bool is_late;
} Sweeps;

static void run_sweep(void *context, int index, Worker *worker) {
    Sweeps *sweeps = context;
    const Pass *pass = sweeps->pass;
    const Flow *flow = pass->flow;
    if (is_late(pass)) {
        atomic_store(&sweeps->is_late, true);
        return;
    }
    BeamQueue **queue = &pass->queues[worker->index];
    if (!*queue) *queue = beam_queue_create(flow->arenas[worker->index], flow->graph, &flow->input.order);
    const int *numbers = sweeps->sides + (ptrdiff_t)index * SWEEP_SIDES;
    CoplanarPortals sides[SWEEP_SIDES];
    Sweep sweep = {flow->graph,
                   sides,
                   min_int(SWEEP_SIDES, sweeps->side_count - index * SWEEP_SIDES),
                   efforts[flow->input.mode],
                   *queue,
                   flow->finished,
                   &pass->rows};
    if (flow->beams) sweep.beams = flow->beams + numbers[0];
    for (int i = 0; i < sweep.side_count; i++) {
        sides[i] = flow_graph_side(flow->graph, numbers[i]);
        sweep.rows[i] = sweeps->own_rows.words ? matrix_word(&sweeps->own_rows, index, 0)
                                               : matrix_word(&pass->rows, sides[i].cluster, 0);
    }
    flow->kernels->sweep_sides(&sweep);
}

static bool sweep_clusters(const Pass *pass, ClusterTask task, Worker *worker) {
    const FlowGraph *graph = pass->flow->graph;
    int first = graph->first_side[task.first_cluster], end = graph->first_side[task.end_cluster];
    Sweeps sweeps = {pass, ARENA_RAW(worker->scratch, int, end - first)};
    for (int i = first; i < end; i++) {
        CoplanarPortals side = {0};
        if (pass->flow->input.groups.count) side = flow_graph_side(graph, i);
        if (!side.portal_count || !is_inside_group(pass->flow, &side)) sweeps.sides[sweeps.side_count++] = i;
    }
    int count = range_count(sweeps.side_count, SWEEP_SIDES), words = pass->rows.row_words;
    if (count < FEWEST_SHARED_SWEEPS) {
        for (int i = 0; i < count; i++) run_sweep(&sweeps, i, worker);
    } else {
        sweeps.own_rows = (BitMatrix){ARENA_NEW(worker->scratch, uint64_t, count * words), count, words};
        worker_for(worker, count, run_sweep, &sweeps);
        for (int i = 0; i < count; i++)
            matrix_add_row(&pass->rows, task.first_cluster, matrix_word(&sweeps.own_rows, i, 0));
    }
    return !atomic_load(&sweeps.is_late);
}

static bool flood_clusters(const Pass *pass, ClusterTask task, Worker *worker) {
    const FlowGraph *graph = pass->flow->graph;
    if (is_late(pass)) return false;
    MightSee flood = {graph, ARENA_NEW(worker->scratch, bool, graph->cluster_count),
                      ARENA_RAW(worker->scratch, int32_t, graph->cluster_count + 1), &pass->rows};
    for (int i = graph->first_side[task.first_cluster]; i < graph->first_side[task.end_cluster]; i++) {
        CoplanarPortals side = flow_graph_side(graph, i);
        if (!is_inside_group(pass->flow, &side)) pass->flow->kernels->flood_from_side(&flood, &side);
    }
    return true;
}

static int wave_size(const Pass *pass) {
    return (pass->flow->tasks.count - pass->first + pass->step - 1) / pass->step;
}

/* The step that is cached: one task's rows. Those of the first wave, which prune the second, are themselves a
 * function of the FlowInput, so the task's number is all that the key needs besides. */
typedef struct {
    const Pass *pass;
    ClusterTask task;
} RowsInput;

static void code_rows_input(CacheCodec *codec, const void *input) {
    CACHE_PUT(codec, ((const RowsInput *)input)->task.first_cluster);
}

static void code_rows(CacheCodec *codec, Worker *worker, const void *input, void *rows) {
    const RowsInput *work = input;
    size_t count = (size_t)(work->task.end_cluster - work->task.first_cluster);
    cache_code(codec, rows, count * (size_t)work->pass->rows.row_words * sizeof(uint64_t));
    (void)worker;
}

static bool find_task_rows(Worker *worker, const void *input, void *rows) {
    const RowsInput *work = input;
    (void)rows; /* the kernels reach them through the matrix */
    return (work->pass->queues ? sweep_clusters : flood_clusters)(work->pass, work->task, worker);
}

static const Step rows_step = {"PVS rows", code_rows_input, code_rows, find_task_rows};

/* When time is short, the quick tasks go first, as they settle the most pairs in it. */
static void run_task(void *context, int index, Worker *worker) {
    const Pass *pass = context;
    index = pass->first + pass->step * (pass->deadline != 0 ? wave_size(pass) - 1 - index : index);
    if (pass->is_done[index] || (pass->passed && pass->passed[index])) return;
    RowsInput input = {pass, pass->flow->tasks.items[index]};
    pass->is_done[index] = cache_run(pass->steps, worker, &rows_step, &input,
                                     matrix_word(&pass->rows, input.task.first_cluster, 0));
}

/* Returns whether the wave is complete. */
static bool run_wave(Pool *pool, Pass *pass, const char *label) {
    pool_for(pool, label, wave_size(pass), run_task, pass);
    for (int i = pass->first; i < pass->flow->tasks.count; i += pass->step)
        if (!pass->is_done[i]) return false;
    return true;
}

/* A wave takes every so many tasks, so that the finished clusters are spread through the map. A second call
 * goes on where the first ran out of time. */
static bool sweep_in_waves(Pool *pool, Pass *pass) {
    static const char *const labels[WAVES] = {"portal flow, first half", "portal flow, second half"};
    const Flow *flow = pass->flow;
    const int *groups = flow->input.groups.of_cluster;
    for (pass->step = WAVES; pass->first < WAVES; pass->first++) {
        if (!run_wave(pool, pass, labels[pass->first])) return false;
        for (int i = pass->first; i < flow->tasks.count; i += WAVES)
            for (int cluster = flow->tasks.items[i].first_cluster; cluster < flow->tasks.items[i].end_cluster;
                 cluster++)
                flow->finished[cluster] = !groups || groups[cluster] < 0;
    }
    return true;
}

/* Gives each cluster that `fine` did not finish its flooded row, or else everything. Returns how many they
 * are.
 */
static int loosen_unfinished(const Pass *fine, const Pass *rough) {
    const BitMatrix *pvs = &fine->rows;
    int count = 0;
    for (int i = 0; i < fine->flow->tasks.count; i++) {
        ClusterTask task = fine->flow->tasks.items[i];
        for (int cluster = task.first_cluster; cluster < task.end_cluster && !fine->is_done[i];
             cluster++, count++) {
            if (rough && rough->is_done[i])
                matrix_add_row(pvs, cluster, matrix_word(&rough->rows, cluster, 0));
            else
                matrix_fill_row(pvs, cluster);
        }
    }
    return count;
}

static int find_rows(Arena *arena, Pool *pool, const Flow *flow) {
    double deadline = flow->deadline;
    Pass fine = {flow,
                 flow->pvs,
                 ARENA_NEW(arena, bool, flow->tasks.count),
                 .steps = flow->steps,
                 .deadline = deadline,
                 .step = 1};
    if (flow->input.mode == FLOW_FAST)
        return run_wave(pool, &fine, "portal flood") ? 0 : loosen_unfinished(&fine, NULL);
    fine.queues = arena_alloc_zeroed(arena, (size_t)pool_size(pool), sizeof(BeamQueue *));
    if (deadline != 0) fine.deadline -= (1 - FIRST_SWEEPS_SHARE) * (deadline - system_seconds());
    if (sweep_in_waves(pool, &fine)) return 0;
    Pass rough = {flow,
                  matrix_create(arena, pool, flow->pvs.size),
                  ARENA_NEW(arena, bool, flow->tasks.count),
                  fine.is_done,
                  .deadline = deadline,
                  .step = 1};
    run_wave(pool, &rough, "portal flood");
    fine.deadline = deadline;
    sweep_in_waves(pool, &fine);
    return loosen_unfinished(&fine, &rough);
}

static void see_neighbours(const BitMatrix *pvs, const PortalGraph *portals) {
    for (int i = 0; i < pvs->size; i++) matrix_set(pvs, i, i);
    for (int i = 0; i < portals->portals.count; i++) {
        const int *clusters = portals->portals.items[i].clusters;
        matrix_set(pvs, clusters[0], clusters[1]);
        matrix_set(pvs, clusters[1], clusters[0]);
    }
}

typedef struct {
    Flow *flow;
    const Bsp *bsp;
    Arena *arenas[2];
} Preparation;

static void order_or_plan(void *context, int plans, Worker *worker) {
    const Preparation *work = context;
    Flow *flow = work->flow;
    if (plans)
        flow->tasks = plan_tasks(work->arenas[plans], flow->graph, SWEEP_SIDES);
    else if (flow->input.mode != FLOW_FAST)
        flow->input.order = order_build(work->arenas[plans], flow->graph, work->bsp);
    (void)worker;
}

FlowResult flow_visibility(Arena *arena, Pool *pool, const Bsp *bsp, const PortalGraph *portals,
                           FlowPlan plan) {
    Arena *scratch = arena_create_child(arena);
    Flow flow = {.input = {portals, plan.mode, plan.groups},
                 .deadline = plan.deadline,
                 .beams = plan.beams,
                 .arenas = pool_arenas(pool, scratch),
                 .graph = flow_graph_build(scratch, pool_owner(pool), portals),
                 .kernels = kernels_by_level[plan.simd],
                 .pvs = matrix_create(arena, pool, portals->cluster_count),
                 .finished = ARENA_NEW(scratch, bool, portals->cluster_count)};
    pool_for(pool, NULL, 2, order_or_plan,
             &(Preparation){&flow, bsp, {scratch, arena_create_child(scratch)}});
    see_neighbours(&flow.pvs, portals);
    flow.steps = step_cache_open(scratch, pool, plan.cache, plan.mode == FLOW_FAST ? "flood" : "flow",
                                 code_flow_input, &flow.input);
    FlowResult result = {flow.pvs, find_rows(scratch, pool, &flow)};
    step_cache_close(flow.steps, !result.unfinished, plan.diag);
    groups_join(scratch, plan.groups, &flow.pvs);
    arena_destroy(scratch);

    /* Sight is symmetric, and a row can only hold too much. So if A's row lacks B, B cannot see A either: AND
     * with the transpose. */
    matrix_keep_mutual(pool, &flow.pvs);
    return result;
}

FlowCosts flow_costs(Arena *arena, Pool *pool, const Bsp *bsp, const PortalGraph *portals, SimdLevel simd) {
    const FlowGraph *graph = flow_graph_build(arena, pool_owner(pool), portals);
    int64_t *beams = ARENA_NEW(arena, int64_t, graph->side_count);
    flow_visibility(arena, pool, bsp, portals, (FlowPlan){FLOW_NORMAL, simd, .beams = beams});
    FlowCosts costs = {0};
    for (int i = 0; i < graph->side_count; i++) {
        CoplanarPortals side = flow_graph_side(graph, i);
        ARRAY_PUSH(arena, &costs,
                   (FlowCost){beams[i], vec3_add(vec3_of_floats(side.centre), graph->origin), side.cluster});
    }
    return costs;
}
