/* Clipnodes are made bottom up, each distinct one once, and then reversed. So every node stands before its
 * children, and no index is below the head of a model that reaches it, which engines insist on: subtrees
 * can be shared between hulls and between models. */
#include "emit.h"
#include <assert.h>

/* Most clipnodes are the first to have their later child, which was made just before. So these need no look
 * into a large index, which would miss the cache. */
typedef struct {
    Emitter *emitter;
    IntArray first_parents; /* by clipnode: the first whose later child it is, or 0 */
    HashIndex index;        /* of the others */
} ClipTable;

static bool is_clipnode(const Bsp *bsp, int number, BspClipnode node) {
    return memcmp(&bsp->clipnodes.items[number], &node, sizeof node) == 0;
}

/* The number of its like, or else the one that it is about to get. */
static int find_or_enter(ClipTable *table, BspClipnode node) {
    const Bsp *bsp = table->emitter->bsp;
    int later = max_int(node.children[0], node.children[1]), next = bsp->clipnodes.count;
    if (later >= 0) {
        int *first = &table->first_parents.items[later];
        if (!*first) return *first = next;
        if (is_clipnode(bsp, *first, node)) return *first;
    }
    uint64_t hash = hash_mix(hash_mix((uint64_t)node.plane << 32, (uint32_t)node.children[0]),
                             (uint32_t)node.children[1]);
    for (HashSearch search = hash_search(&table->index, hash); hash_next(&search);)
        if (is_clipnode(bsp, search.value, node)) return search.value;
    hash_index_add(table->emitter->job->arena, &table->index, hash, next);
    return next;
}

/* `unique` makes a new node even if its like exists. */
static int add_clipnode(ClipTable *table, const TreeNode *like, int front, int back, bool unique) {
    if (front == back) return front;
    assert(max_int(front, back) < table->emitter->bsp->clipnodes.count); /* children are made first */
    Bsp *bsp = table->emitter->bsp;
    const Job *job = table->emitter->job;
    BspClipnode node = {emit_plane(table->emitter, like), {front, back}};
    int number = job->options->shares_clipnodes ? find_or_enter(table, node) : bsp->clipnodes.count;
    if (number < bsp->clipnodes.count && !unique) return number;
    ARRAY_PUSH(job->arena, &table->first_parents, 0);
    ARRAY_PUSH(job->arena, &bsp->clipnodes, node);
    return bsp->clipnodes.count - 1;
}

static int add_tree(ClipTable *table, const Tree *tree, const BrinkFixes *fixes, bool unique_head) {
    Arena *arena = table->emitter->job->arena;
    int *numbers = ARENA_RAW(arena, int, tree->count), next_fix = fixes->count - 1;
    int8_t *only_child = ARENA_NEW(arena, int8_t, tree->count); /* plus one, where a fix replaces the node */
    for (int i = tree->count - 1; i >= 0; i--) {
        const TreeNode *node = &tree->nodes[i];
        if (node_is_leaf(node))
            numbers[i] = contents_in_file(node->contents.with_detail);
        else if (only_child[i])
            numbers[i] = numbers[node->children[only_child[i] - 1]];
        else
            numbers[i] = add_clipnode(table, node, numbers[node->children[0]], numbers[node->children[1]],
                                      !i && unique_head);
        for (; next_fix >= 0 && fixes->items[next_fix].leaf == i; next_fix--) {
            const BrinkFix *fix = &fixes->items[next_fix];
            const int children[2] = {fix->outside, numbers[i]};
            numbers[i] = add_clipnode(table, &tree->nodes[fix->node], children[fix->flipped],
                                      children[!fix->flipped], false);
            if (fix->replaces_node) only_child[fix->node] = fix->flipped ? 1 : 2;
        }
    }
    return numbers[0];
}

/* The heads that the game does not use stay 0, as Quake's tools leave them: some engines count the hulls by
 * it. */
static void reverse_clipnodes(Bsp *bsp, int hulls) {
    int last = bsp->clipnodes.count - 1;
    for (int i = 0; i <= last; i++)
        for (int32_t *child = bsp->clipnodes.items[i].children; child < bsp->clipnodes.items[i].children + 2;
             child++)
            if (*child >= 0) *child = last - *child;
    for (int i = 0; i < last - i; i++) {
        BspClipnode held = bsp->clipnodes.items[i];
        bsp->clipnodes.items[i] = bsp->clipnodes.items[last - i];
        bsp->clipnodes.items[last - i] = held;
    }
    for (int i = 0; i < bsp->models.count; i++)
        for (int32_t *head = bsp->models.items[i].heads + 1; head < bsp->models.items[i].heads + hulls;
             head++)
            if (*head >= 0) *head = last - *head;
}

static void add_all(Emitter *emitter, const BrinkFixes *const fixes[MAX_HULLS]) {
    const Job *job = emitter->job;
    Bsp *bsp = emitter->bsp;
    int nodes = 0, hulls = job->csg->game->hull_count;
    for (int hull = 1; hull < hulls; hull++) nodes += job->trees[hull] ? job->trees[hull]->count / 2 : 0;
    bsp->clipnodes.count = 0;
    ARRAY_RESERVE(job->arena, &bsp->clipnodes, nodes);
    ClipTable table = {emitter, {ARENA_RAW(job->arena, int, nodes), 0, nodes}};
    for (int model = bsp->models.count - 1; model >= 0; model--)
        for (int hull = hulls - 1; hull > 0; hull--)
            bsp->models.items[model].heads[hull] =
                job->trees[hull] ? add_tree(&table, &job->trees[hull][model],
                                            fixes[hull] ? &fixes[hull][model] : &(BrinkFixes){0}, !model)
                                 : CONTENTS_EMPTY;
    reverse_clipnodes(bsp, hulls);
}

void emit_clip_hulls(Emitter *emitter, const BrinkFixes *const fixes[MAX_HULLS]) {
    enum { MAX_CLIPNODES = 32767 };
    const Job *job = emitter->job;
    add_all(emitter, fixes);
    if (emitter->bsp->clipnodes.count <= MAX_CLIPNODES || !job->rules->orders_clip_planes) return;
    add_all(emitter, (const BrinkFixes *[MAX_HULLS]){0});
    if (emitter->bsp->clipnodes.count <= MAX_CLIPNODES)
        diag_warning(job->diag, source_file(job->csg->map_path), "brinks-left",
                     "no clipnodes are left for repairing brinks, so players may catch on ridges; -nohull2 "
                     "and mapcsg's -clipeconomy make room");
}
