/* Pushing points and polygons down a BSP tree, and finding its portals. Each node keeps the part of its plane
 * that lies within its cell. Pushed down the front subtree, and each piece of that down the back one, it
 * falls into the polygons that have one leaf on either side: those are the portals. */
#include "tree.h"

enum { NODES_PER_TASK = 256 };

int tree_leaf_at(const Tree *tree, Vec3 point, double *clearance) {
    int at = 0;
    double min = INFINITY;
    while (!node_is_leaf(&tree->nodes[at])) {
        double distance = plane_distance(tree->nodes[at].plane, point);
        min = min_of(min, fabs(distance));
        at = tree->nodes[at].children[distance < 0];
    }
    if (clearance) *clearance = min;
    return at;
}

/* Moves `at` to a child of its node. If it reaches both, the back part goes to wait. */
static inline void descend(Arena *arena, const Tree *tree, NodeWinding *at, Vec3 facing, double epsilon,
                           NodeWindings *waiting) {
    const TreeNode *node = &tree->nodes[at->node];
    Side side = winding_side(at->winding, node->plane, epsilon);
    if (side == SIDE_BOTH) {
        WindingHalves halves = winding_split(arena, at->winding, node->plane, epsilon);
        ARRAY_PUSH(arena, waiting, (NodeWinding){node->children[1], halves.back});
        at->winding = halves.front;
    }
    at->node = node->children[side == SIDE_ON ? vec3_dot(facing, node->plane.normal) < 0 : side == SIDE_BACK];
}

void tree_filter_winding(Arena *arena, const Tree *tree, const uint8_t *rules, int root, Winding winding,
                         Vec3 facing, double epsilon, NodeWindings *parts) {
    NodeWinding few[32];
    few[0] = (NodeWinding){root, winding};
    NodeWindings waiting = {few, 1, (int)COUNT_OF(few)};
    while (waiting.count) {
        NodeWinding at = waiting.items[--waiting.count];
        while (rules ? rules[at.node] == FILTER_DESCEND : !node_is_leaf(&tree->nodes[at.node]))
            descend(arena, tree, &at, facing, epsilon, &waiting);
        if (!rules || rules[at.node] == FILTER_STOP) ARRAY_PUSH(arena, parts, at);
    }
}

unsigned tree_marks_before(Arena *scratch, const Tree *tree, const uint8_t *marks, unsigned wanted,
                           Winding winding, Vec3 facing) {
    NodeWinding few[32];
    few[0] = (NodeWinding){0, winding};
    NodeWindings waiting = {few, 1, (int)COUNT_OF(few)};
    unsigned missing = wanted;
    while (waiting.count && missing) {
        NodeWinding at = waiting.items[--waiting.count];
        while (marks[at.node] & missing && !node_is_leaf(&tree->nodes[at.node]))
            descend(scratch, tree, &at, facing, TREE_EPSILON, &waiting);
        missing &= ~(unsigned)marks[at.node];
    }
    return wanted & ~missing;
}

void tree_spread_skips(const Tree *tree, uint8_t *rules) {
    for (int i = tree->count - 1; i >= 0; i--) {
        const TreeNode *node = &tree->nodes[i];
        if (!node_is_leaf(node))
            rules[i] = rules[node->children[0]] == FILTER_SKIP && rules[node->children[1]] == FILTER_SKIP
                           ? FILTER_SKIP
                           : FILTER_DESCEND;
    }
}

typedef struct {
    const Tree *tree;
    const uint8_t *rules;
    double min_width;
    bool keeps_windings;
    Arena **arenas, **winding_arenas; /* by worker */
    TreePortals *found;               /* by task */
} PortalWork;

static bool is_thin(Winding winding, double width) {
    Vec3 size = box_size(winding_box(winding)), area = winding_area_vector(winding);
    return vec3_dot(area, area) <= width * width * vec3_dot(size, size);
}

static void find_node_portals(const PortalWork *work, int index, TreePortals *portals, Worker *worker) {
    const TreeNode *node = &work->tree->nodes[index];
    if (work->rules[index] != FILTER_DESCEND || !node->window.count ||
        work->rules[node->children[1]] == FILTER_SKIP)
        return;
    NodeWindings fronts = {0}, backs = {0};
    tree_filter_winding(worker->scratch, work->tree, work->rules, node->children[0], node->window,
                        node->plane.normal, CELL_EPSILON, &fronts);
    for (int i = 0; i < fronts.count; i++) {
        backs.count = 0;
        tree_filter_winding(worker->scratch, work->tree, work->rules, node->children[1],
                            fronts.items[i].winding, vec3_negate(node->plane.normal), CELL_EPSILON, &backs);
        for (int j = 0; j < backs.count; j++) {
            const NodeWinding *back = &backs.items[j];
            if (is_thin(back->winding, work->min_width)) continue;
            TreePortal portal = {.cells = {fronts.items[i].node, back->node}};
            if (work->keeps_windings)
                portal.winding = winding_copy(work->winding_arenas[worker->index], back->winding);
            ARRAY_PUSH(work->arenas[worker->index], portals, portal);
        }
    }
}

static void find_some_portals(void *context, int task, Worker *worker) {
    const PortalWork *work = context;
    for (int i = task * NODES_PER_TASK; i < min_int((task + 1) * NODES_PER_TASK, work->tree->count); i++) {
        ArenaMark mark = arena_mark(worker->scratch);
        find_node_portals(work, i, &work->found[task], worker);
        arena_rewind(worker->scratch, mark);
    }
}

TreePortals tree_portals(Arena *arena, Worker *worker, const Tree *tree, const uint8_t *rules,
                         double min_width, bool keeps_windings) {
    Arena *temporary = arena_create_child(arena);
    int tasks = (tree->count + NODES_PER_TASK - 1) / NODES_PER_TASK, total = 0;
    PortalWork work = {tree,
                       rules,
                       min_width,
                       keeps_windings,
                       pool_arenas(worker->pool, temporary),
                       pool_arenas(worker->pool, arena),
                       ARENA_NEW(temporary, TreePortals, tasks)};
    worker_for(worker, tasks, find_some_portals, &work);
    for (int i = 0; i < tasks; i++) total += work.found[i].count;
    TreePortals portals = {ARENA_RAW(arena, TreePortal, total), 0, total};
    for (int i = 0; i < tasks; i++)
        for (int j = 0; j < work.found[i].count; j++) portals.items[portals.count++] = work.found[i].items[j];
    arena_destroy(temporary);
    return portals;
}
