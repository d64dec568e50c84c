/* Top down. A cell with no polygon left in it is uniform, so a sample from its middle gives its contents:
 * they come from the solids themselves, and no lost sliver of a polygon can turn a leaf inside out. */
#include "builder.h"
#include "mapcore/polytope.h"

/* A subtree with this many cuts is worth a task of its own. */
enum { CUTS_PER_TASK = 200 };
#define LEAST_AREA 1e-4

typedef struct Branch {
    TreeNode node;
    struct Branch *children;
} Branch;

/* A cell that is still to be divided. */
typedef struct {
    const TreeOrder *order;
    Branch *branch;
    Cut *cuts;
    int count;
    Polytope cell;
    ArenaMark mark; /* what was allocated after this served earlier cells */
} Pending;

Cut cut_make(Winding winding, int plane, int level, unsigned flags) {
    Box box = winding_box(winding);
    Cut cut = {.winding = winding,
               .area = (float)winding_area(winding),
               .plane = plane & ~1,
               .level = level,
               .flags = flags};
    for (int axis = 0; axis < 3; axis++) {
        cut.min[axis] = (float)box.min.at[axis];
        cut.max[axis] = (float)box.max.at[axis];
    }
    return cut;
}

/* Uneven weights keep the samples off the planes that maps are built on. */
static Vec3 sample_point(Polytope cell, int sample) {
    Vec3 sum = vec3_splat(0);
    double total = 0;
    for (int i = 0; i < cell.count; i++) {
        double weight = 1 + 0.1371 * ((i * (5 + 2 * sample) + 3 * sample) % 13);
        sum = vec3_along(sum, cell.corners[i].point, weight);
        total += weight;
    }
    return vec3_scale(sum, 1 / total);
}

/* Two of three samples decide, in case one falls into a gap that the tolerance closed. */
static void finish_leaf(const Pending *at, Arena *scratch) {
    const TreeOrder *order = at->order;
    Filling filling = order->filling_at(order->space, sample_point(at->cell, 0), scratch);
    if (!filling_equals(filling, order->filling_at(order->space, sample_point(at->cell, 1), scratch)))
        filling = order->filling_at(order->space, sample_point(at->cell, 2), scratch);
    at->branch->node.filling = filling;
    at->branch->node.box = polytope_box(at->cell);
}

/* The rounded box settles most cuts against an axial plane. */
static Side side_of_cut(const Cut *cut, const Splitter *splitter, int axis) {
    if (cut->plane == splitter->plane_id) return SIDE_ON;
    if (axis >= 0 && cut->min[axis] > splitter->plane.dist + 1) return SIDE_FRONT;
    if (axis >= 0 && cut->max[axis] < splitter->plane.dist - 1) return SIDE_BACK;
    return winding_side(cut->winding, splitter->plane, TREE_EPSILON);
}

static void divide_cuts(Arena *arena, const Pending *at, const Splitter *splitter, Pending halves[2]) {
    uint8_t *sides = ARENA_RAW(arena, uint8_t, at->count);
    int counts[4] = {0}, axis = plane_axis(splitter->plane);
    for (int i = 0; i < at->count; i++)
        counts[sides[i] = (uint8_t)side_of_cut(&at->cuts[i], splitter, axis)]++;
    for (int half = 0; half < 2; half++)
        halves[half].cuts = ARENA_RAW(arena, Cut, counts[SIDE_FRONT << half] + counts[SIDE_BOTH]);
    for (int i = 0; i < at->count; i++) {
        const Cut *cut = &at->cuts[i];
        if (sides[i] == SIDE_ON) {
            at->branch->node.hint |= (cut->flags & POLYGON_HINT) != 0;
        } else if (sides[i] != SIDE_BOTH) {
            Pending *half = &halves[sides[i] == SIDE_BACK];
            half->cuts[half->count++] = *cut;
        } else {
            WindingHalves parts = winding_split(arena, cut->winding, splitter->plane, TREE_EPSILON);
            for (int half = 0; half < 2; half++) {
                Cut part = cut_make(half ? parts.back : parts.front, cut->plane, cut->level, cut->flags);
                if (part.area > LEAST_AREA) halves[half].cuts[halves[half].count++] = part;
            }
        }
    }
}

/* The tolerance lets a cut overhang its cell, so its plane may miss the cell altogether. */
static bool find_splitter(Arena *scratch, Pending *at, Splitter *splitter) {
    for (;;) {
        ArenaMark mark = arena_mark(scratch);
        bool found = splitter_choose(scratch, at->order, at->cuts, at->count, splitter);
        arena_rewind(scratch, mark);
        if (!found || splitter->plane_id < 0 || polytope_side(at->cell, splitter->plane) == SIDE_BOTH)
            return found;
        int kept = 0;
        for (int i = 0; i < at->count; i++)
            if (at->cuts[i].plane != splitter->plane_id) at->cuts[kept++] = at->cuts[i];
        at->count = kept;
    }
}

static void divide(Worker *worker, const Pending *at, const Splitter *splitter, Pending halves[2]) {
    TreeNode *node = &at->branch->node;
    at->branch->children = ARENA_NEW(worker->keep, Branch, 2);
    node->plane = splitter->plane;
    node->plane_id = splitter->plane_id;
    node->structural = splitter->level == 0;
    for (int half = 0; half < 2; half++)
        halves[half] = (Pending){.order = at->order, .branch = &at->branch->children[half]};
    divide_cuts(worker->scratch, at, splitter, halves);
    Winding window = {0};
    halves[0].cell = polytope_keep_back(worker->scratch, at->cell, plane_flip(splitter->plane), 0, NULL);
    halves[1].cell = polytope_keep_back(worker->scratch, at->cell, splitter->plane, 0, &window);
    node->window = winding_copy(worker->keep, window);
}

static Pending *copy_pending(Arena *arena, Pending pending) {
    pending.cell = polytope_copy(arena, pending.cell);
    pending.cuts = ARENA_COPY(arena, Cut, pending.cuts, pending.count);
    for (int i = 0; i < pending.count; i++)
        pending.cuts[i].winding = winding_copy(arena, pending.cuts[i].winding);
    return ARENA_COPY(arena, Pending, &pending, 1);
}

static void build_subtree(void *context, int index, Worker *worker) {
    Pending few[64], at = *(const Pending *)context;
    ARRAY(Pending) waiting = {few, 0, (int)COUNT_OF(few)};
    for (;;) {
        Splitter splitter;
        if (!find_splitter(worker->scratch, &at, &splitter)) {
            finish_leaf(&at, worker->scratch);
            if (!waiting.count) return;
            at = waiting.items[--waiting.count];
            arena_rewind(worker->scratch, at.mark);
            continue;
        }
        Pending halves[2];
        divide(worker, &at, &splitter, halves);
        bool smaller = halves[1].count < halves[0].count;
        if (halves[smaller].count >= CUTS_PER_TASK && pool_is_hungry(worker->pool)) {
            pool_spawn(worker, build_subtree, copy_pending(worker->keep, halves[smaller]), index);
            at = halves[!smaller];
            continue;
        }
        /* The smaller first, so that the stack stays short. */
        halves[!smaller].mark = arena_mark(worker->scratch);
        ARRAY_PUSH(worker->keep, &waiting, halves[!smaller]);
        at = halves[smaller];
    }
}

typedef struct {
    const TreeOrder *orders;
    Branch *roots;
} Forest;

static int compare_planes(const void *a, const void *b, const void *context) {
    const Cut *cuts = context;
    return cuts[*(const int *)a].plane - cuts[*(const int *)b].plane;
}

static void build_root(void *context, int index, Worker *worker) {
    const Forest *forest = context;
    const TreeOrder *order = &forest->orders[index];
    Pending root = {.order = order,
                    .branch = &forest->roots[index],
                    .cuts = ARENA_RAW(worker->scratch, Cut, order->cuts.count),
                    .count = order->cuts.count};
    int *sorted = ARENA_RAW(worker->scratch, int, root.count);
    for (int i = 0; i < root.count; i++) sorted[i] = i;
    array_sort(worker->scratch, sorted, root.count, sizeof *sorted, compare_planes, order->cuts.items);
    for (int i = 0; i < root.count; i++) root.cuts[i] = order->cuts.items[sorted[i]];
    root.cell = polytope_from_box(worker->scratch, order->box, (int[6]){0});
    build_subtree(&root, index, worker);
}

/* The numbering depends only on the tree's shape, not on which thread built what. */
static void flatten(void *context, int index, Worker *worker) {
    typedef struct {
        const Branch *branch;
        int parent, side;
    } Visit;
    const Forest *forest = context;
    ARRAY(Visit) waiting = {0}, visits = {0};
    ARRAY_PUSH(worker->scratch, &waiting, (Visit){&forest->roots[index], -1, 0});
    while (waiting.count) {
        Visit visit = waiting.items[--waiting.count];
        for (int side = 1; side >= 0 && visit.branch->children; side--)
            ARRAY_PUSH(worker->scratch, &waiting, (Visit){&visit.branch->children[side], visits.count, side});
        ARRAY_PUSH(worker->scratch, &visits, visit);
    }
    TreeNode *nodes = ARENA_RAW(worker->keep, TreeNode, visits.count);
    for (int i = 0; i < visits.count; i++) {
        Visit visit = visits.items[i];
        nodes[i] = visit.branch->node;
        nodes[i].parent = visit.parent;
        if (i) nodes[visit.parent].children[visit.side] = i;
    }
    *forest->orders[index].result = (Tree){nodes, visits.count, forest->orders[index].box};
}

void trees_build(Arena *arena, Pool *pool, const char *label, const TreeOrder *orders, int count) {
    Forest forest = {orders, ARENA_NEW(arena, Branch, count)};
    pool_for(pool, label, count, build_root, &forest);
    pool_for(pool, NULL, count, flatten, &forest);
}
