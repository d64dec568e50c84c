#include "tree.h"

enum { NODES_PER_TASK = 256 };

int tree_leaf_at(const Tree *tree, Vec3 point) {
    int at = 0;
    while (!node_is_leaf(&tree->nodes[at]))
        at = tree->nodes[at].children[plane_distance(tree->nodes[at].plane, point) < 0];
    return at;
}

/* With null `parts` it only looks for one. */
static bool sift(Arena *arena, const Tree *tree, const uint8_t *rules, Sifted at, Vec3 facing, double epsilon,
                 SiftedArray *parts) {
    Sifted few[32];
    SiftedArray waiting = {few, 0, (int)COUNT_OF(few)};
    for (;;) {
        const TreeNode *node = &tree->nodes[at.node];
        SiftRule rule = rules ? rules[at.node] : SIFT_ON;
        if (rule != SIFT_ON || node_is_leaf(node)) {
            if (rule != SIFT_SKIP && !parts) return true;
            if (rule != SIFT_SKIP) ARRAY_PUSH(arena, parts, at);
            if (!waiting.count) return false;
            at = waiting.items[--waiting.count];
            continue;
        }
        Side side = winding_side(at.winding, node->plane, epsilon);
        if (side == SIDE_BOTH) {
            WindingHalves halves = winding_split(arena, at.winding, node->plane, epsilon);
            ARRAY_PUSH(arena, &waiting, (Sifted){node->children[1], halves.back});
            at.winding = halves.front;
        }
        at.node =
            node->children[side == SIDE_ON ? vec3_dot(facing, node->plane.normal) < 0 : side == SIDE_BACK];
    }
}

void tree_sift(Arena *arena, const Tree *tree, const uint8_t *rules, int root, Winding winding, Vec3 facing,
               double epsilon, SiftedArray *parts) {
    sift(arena, tree, rules, (Sifted){root, winding}, facing, epsilon, parts);
}

bool tree_reaches(Arena *scratch, const Tree *tree, const uint8_t *rules, int root, Winding winding,
                  Vec3 facing) {
    ArenaMark mark = arena_mark(scratch);
    bool reaches = sift(scratch, tree, rules, (Sifted){root, winding}, facing, TREE_EPSILON, NULL);
    arena_rewind(scratch, mark);
    return reaches;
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
    double least_width;
    Links *found; /* by task */
} LinkWork;

static bool is_thin(Winding winding, double width) {
    Vec3 size = box_size(winding_box(winding)), area = winding_area_vector(winding);
    return vec3_dot(area, area) <= width * width * vec3_dot(size, size);
}

static void link_node(const LinkWork *work, int index, Links *links, Worker *worker) {
    const TreeNode *node = &work->tree->nodes[index];
    if (!node->window.count || work->rules[index] != SIFT_ON || work->rules[node->children[1]] == SIFT_SKIP)
        return;
    SiftedArray fronts = {0}, backs = {0};
    tree_sift(worker->scratch, work->tree, work->rules, node->children[0], node->window, node->plane.normal,
              CELL_EPSILON, &fronts);
    for (int i = 0; i < fronts.count; i++) {
        backs.count = 0;
        tree_sift(worker->scratch, work->tree, work->rules, node->children[1], fronts.items[i].winding,
                  vec3_negate(node->plane.normal), CELL_EPSILON, &backs);
        for (int j = 0; j < backs.count; j++)
            if (!is_thin(backs.items[j].winding, work->least_width))
                ARRAY_PUSH(worker->keep, links,
                           (Link){winding_copy(worker->keep, backs.items[j].winding),
                                  {fronts.items[i].node, backs.items[j].node},
                                  index});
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

Links tree_links(Arena *arena, Pool *pool, const Tree *tree, const uint8_t *rules, double least_width) {
    int tasks = (tree->count + NODES_PER_TASK - 1) / NODES_PER_TASK, total = 0;
    LinkWork work = {tree, rules, least_width, ARENA_NEW(arena, Links, tasks)};
    pool_for(pool, NULL, tasks, link_nodes, &work);
    for (int i = 0; i < tasks; i++) total += work.found[i].count;
    Links links = {0};
    ARRAY_RESERVE(arena, &links, total);
    for (int i = 0; i < tasks; i++)
        for (int j = 0; j < work.found[i].count; j++) links.items[links.count++] = work.found[i].items[j];
    return links;
}
