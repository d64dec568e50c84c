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
static inline void descend(Arena *arena, const Tree *tree, Sifted *at, Vec3 facing, double epsilon,
                           SiftedArray *waiting) {
    const TreeNode *node = &tree->nodes[at->node];
    Side side = winding_side(at->winding, node->plane, epsilon);
    if (side == SIDE_BOTH) {
        WindingHalves halves = winding_split(arena, at->winding, node->plane, epsilon);
        ARRAY_PUSH(arena, waiting, (Sifted){node->children[1], halves.back});
        at->winding = halves.front;
    }
    at->node = node->children[side == SIDE_ON ? vec3_dot(facing, node->plane.normal) < 0 : side == SIDE_BACK];
}

void tree_sift(Arena *arena, const Tree *tree, const uint8_t *rules, int root, Winding winding, Vec3 facing,
               double epsilon, SiftedArray *parts) {
    Sifted few[32];
    few[0] = (Sifted){root, winding};
    SiftedArray waiting = {few, 1, (int)COUNT_OF(few)};
    while (waiting.count) {
        Sifted at = waiting.items[--waiting.count];
        while (rules ? rules[at.node] == SIFT_ON : !node_is_leaf(&tree->nodes[at.node]))
            descend(arena, tree, &at, facing, epsilon, &waiting);
        if (!rules || rules[at.node] == SIFT_STOP) ARRAY_PUSH(arena, parts, at);
    }
}

unsigned tree_marks_before(Arena *scratch, const Tree *tree, const uint8_t *marksurfaces, unsigned wanted,
                           Winding winding, Vec3 facing) {
    Sifted few[32];
    few[0] = (Sifted){0, winding};
    SiftedArray waiting = {few, 1, (int)COUNT_OF(few)};
    unsigned missing = wanted;
    while (waiting.count && missing) {
        Sifted at = waiting.items[--waiting.count];
        while (marksurfaces[at.node] & missing && !node_is_leaf(&tree->nodes[at.node]))
            descend(scratch, tree, &at, facing, TREE_EPSILON, &waiting);
        missing &= ~(unsigned)marksurfaces[at.node];
    }
    return wanted & ~missing;
}

void tree_spread_skips(const Tree *tree, uint8_t *rules) {
    for (int i = tree->count - 1; i >= 0; i--) {
        const TreeNode *node = &tree->nodes[i];
        if (!node_is_leaf(node))
            rules[i] = rules[node->children[0]] == SIFT_SKIP && rules[node->children[1]] == SIFT_SKIP
                           ? SIFT_SKIP
                           : SIFT_ON;
    }
}

typedef struct {
    const Tree *tree;
    const uint8_t *rules;
    double min_width;
    bool keeps_windings;
    Arena **arenas, **winding_arenas; /* by worker */
    Links *found;                     /* by task */
} LinkWork;

static bool is_thin(Winding winding, double width) {
    Vec3 size = box_size(winding_box(winding)), area = winding_area_vector(winding);
    return vec3_dot(area, area) <= width * width * vec3_dot(size, size);
}

static void link_node(const LinkWork *work, int index, Links *links, Worker *worker) {
    const TreeNode *node = &work->tree->nodes[index];
    if (work->rules[index] != SIFT_ON || !node->window.count || work->rules[node->children[1]] == SIFT_SKIP)
        return;
    SiftedArray fronts = {0}, backs = {0};
    tree_sift(worker->scratch, work->tree, work->rules, node->children[0], node->window, node->plane.normal,
              CELL_EPSILON, &fronts);
    for (int i = 0; i < fronts.count; i++) {
        backs.count = 0;
        tree_sift(worker->scratch, work->tree, work->rules, node->children[1], fronts.items[i].winding,
                  vec3_negate(node->plane.normal), CELL_EPSILON, &backs);
        for (int j = 0; j < backs.count; j++) {
            const Sifted *back = &backs.items[j];
            if (is_thin(back->winding, work->min_width)) continue;
            Link link = {.cells = {fronts.items[i].node, back->node}};
            if (work->keeps_windings)
                link.winding = winding_copy(work->winding_arenas[worker->index], back->winding);
            ARRAY_PUSH(work->arenas[worker->index], links, link);
        }
    }
}

static void link_nodes(void *context, int task, Worker *worker) {
    const LinkWork *work = context;
    for (int i = task * NODES_PER_TASK; i < min_int((task + 1) * NODES_PER_TASK, work->tree->count); i++) {
        ArenaMark mark = arena_mark(worker->scratch);
        link_node(work, i, &work->found[task], worker);
        arena_rewind(worker->scratch, mark);
    }
}

Links tree_links(Arena *arena, Worker *worker, const Tree *tree, const uint8_t *rules, double min_width,
                 bool keeps_windings) {
    Arena *temporary = arena_create_child(arena);
    int tasks = (tree->count + NODES_PER_TASK - 1) / NODES_PER_TASK, total = 0;
    LinkWork work = {tree,
                     rules,
                     min_width,
                     keeps_windings,
                     pool_arenas(worker->pool, temporary),
                     pool_arenas(worker->pool, arena),
                     ARENA_NEW(temporary, Links, tasks)};
    worker_for(worker, tasks, link_nodes, &work);
    for (int i = 0; i < tasks; i++) total += work.found[i].count;
    Links links = {ARENA_RAW(arena, Link, total), 0, total};
    for (int i = 0; i < tasks; i++)
        for (int j = 0; j < work.found[i].count; j++) links.items[links.count++] = work.found[i].items[j];
    arena_destroy(temporary);
    return links;
}
