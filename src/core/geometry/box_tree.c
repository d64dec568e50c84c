/* Nodes lie in depth-first order, each knowing where its subtree ends, so a search needs no stack. */
#include "box_tree.h"
#include "mapcore/hash.h"

/* After this many cuts through the middle of the centres, cut the list in half: depth stays bounded. */
enum { SPATIAL_DEPTH = 40, FEWEST_SHARED = 512, BOXES_PER_TASK = 2048 };

typedef struct BoxTreeNode {
    float min[3], max[3];
    int item; /* -1 for an inner node */
    int end;
} Node;

static int partition(Node *items, int count) {
    Box centres = box_empty();
    for (int i = 0; i < count; i++)
        centres = box_add(centres, vec3_add(vec3_of_floats(items[i].min), vec3_of_floats(items[i].max)));
    int axis = vec3_major_axis(box_size(centres)), low = 0;
    double middle = box_centre(centres).at[axis];
    for (int i = 0; i < count; i++) {
        Node item = items[i];
        items[i] = items[low];
        items[low] = item;
        low += (double)item.min[axis] + item.max[axis] < middle;
    }
    return low;
}

typedef struct {
    Node *nodes, *items;
    int at, count, depth;
} Subtree;

static void build(Subtree tree, Worker *worker);

static void build_half(void *context, int half, Worker *worker) {
    build(((const Subtree *)context)[half], worker);
}

static void build(Subtree tree, Worker *worker) {
    Node *nodes = tree.nodes, *node = &nodes[tree.at];
    int at = tree.at, count = tree.count;
    *node = tree.items[0];
    node->end = at + 2 * count - 1;
    if (count == 1) return;
    int low = tree.depth < SPATIAL_DEPTH && count > 2 ? partition(tree.items, count) : 0;
    if (!low || low == count) low = count / 2;
    Subtree halves[2] = {{nodes, tree.items, at + 1, low, tree.depth + 1},
                         {nodes, tree.items + low, at + 2 * low, count - low, tree.depth + 1}};
    if (worker && count > FEWEST_SHARED)
        worker_for(worker, 2, build_half, halves);
    else
        for (int half = 0; half < 2; half++) build(halves[half], NULL);
    const Node *a = &nodes[at + 1], *b = &nodes[at + 2 * low];
    node->item = -1;
    for (int axis = 0; axis < 3; axis++) {
        node->min[axis] = a->min[axis] < b->min[axis] ? a->min[axis] : b->min[axis];
        node->max[axis] = a->max[axis] > b->max[axis] ? a->max[axis] : b->max[axis];
    }
}

/* Rounding to float never reverses an order, so boxes that touch still do. */
static Node node_of(Box box, int item) {
    Node node = {.item = item};
    for (int axis = 0; axis < 3; axis++) {
        node.min[axis] = (float)box.min.at[axis];
        node.max[axis] = (float)box.max.at[axis];
    }
    return node;
}

typedef struct {
    BoxOf *box_of;
    const void *context;
    Node *items;
} Listing;

static void list_items(void *context, int first, int end, Worker *worker) {
    const Listing *listing = context;
    for (int i = first; i < end; i++) listing->items[i] = node_of(listing->box_of(listing->context, i), i);
    (void)worker;
}

static BoxTree build_all(Arena *arena, Arena *scratch, Worker *worker, Listing listing, int count) {
    if (!count) return (BoxTree){0};
    BoxTree tree = {ARENA_RAW(arena, Node, 2 * count - 1), 2 * count - 1};
    ArenaMark mark = arena_mark(scratch);
    listing.items = ARENA_RAW(scratch, Node, count);
    worker_for_ranges(worker, count, BOXES_PER_TASK, list_items, &listing);
    build((Subtree){tree.nodes, listing.items, 0, count, 0}, worker);
    arena_rewind(scratch, mark);
    return tree;
}

BoxTree box_tree_build(Arena *arena, Arena *scratch, const Box *boxes, int count) {
    return build_all(arena, scratch, NULL, (Listing){box_in_list, boxes}, count);
}

BoxTree box_tree_build_shared(Arena *arena, Worker *worker, BoxOf *box_of, const void *context, int count) {
    return build_all(arena, worker->scratch, worker, (Listing){box_of, context}, count);
}

static inline bool touches(const Node *a, const Node *b) {
    int all = 1;
    for (int axis = 0; axis < 3; axis++)
        all &= (a->min[axis] <= b->max[axis]) & (b->min[axis] <= a->max[axis]);
    return all;
}

bool box_tree_find_few(Arena *arena, const BoxTree *tree, Box box, int max, IntArray *found) {
    const Node wanted = node_of(box, 0);
    for (int at = 0; at < tree->count;) {
        const Node *node = &tree->nodes[at];
        bool is_near = touches(node, &wanted);
        if (is_near && node->item >= 0) {
            if (found->count == max) return false;
            ARRAY_PUSH(arena, found, node->item);
        }
        at = is_near ? at + 1 : node->end;
    }
    return true;
}

void box_tree_find(Arena *arena, const BoxTree *tree, Box box, IntArray *found) {
    box_tree_find_few(arena, tree, box, INT32_MAX, found);
}

int box_tree_pick(const BoxTree *tree, Box box, uint64_t seed) {
    const Node wanted = node_of(box, 0), *nodes = tree->nodes;
    int at = 0;
    while (at < tree->count && touches(&nodes[at], &wanted)) {
        if (nodes[at].item >= 0) return nodes[at].item;
        seed = hash_mix(seed, (uint64_t)at);
        int first = at + 1, second = nodes[first].end;
        bool takes_first = (seed >> 32) % (uint64_t)(nodes[at].end - first) < (uint64_t)(second - first);
        if (!touches(&nodes[takes_first ? first : second], &wanted)) takes_first = !takes_first;
        at = takes_first ? first : second;
    }
    return -1;
}
