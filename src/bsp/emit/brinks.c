/* Two repairs to a clip tree that change no point's contents, only which plane a trace reports.
 *
 * Brinks. Before crossing a node the engine stops 1/32 short of it, and asks the far subtree about that
 * point. Where a node passes through a ridge, the far face, extended, stands above the near one, so a
 * player sliding on the near face is stopped by the buried node. Repeating the near face's plane
 * at the far leaf trims that extension.
 *
 * Order. Of two planes that a trace meets within 1/32, the engine reports the deeper. Where a walkable
 * slope meets a wall, the slope is made the deeper, so that a jump at the limit lands on every side. */
#include "core/geometry/box_tree.h"
#include "core/world/hull.h"
#include "emit.h"
#include "mapcore/polytope.h"

#define SHORTEST_RIDGE 0.1
#define ON_RIDGE 0.001

/* Part of the hull's surface. */
typedef struct {
    Winding winding;
    Plane plane;  /* facing out */
    BrinkFix fix; /* its own leaf and node */
} Facet;

typedef ARRAY(Facet) Facets;

static Facets find_facets(Arena *arena, const Tree *tree) {
    uint8_t *solid = ARENA_RAW(arena, uint8_t, tree->count), *open = ARENA_RAW(arena, uint8_t, tree->count);
    for (int i = 0; i < tree->count; i++) {
        solid[i] = tree->nodes[i].contents.with_detail == BRUSH_SOLID ? FILTER_STOP : FILTER_SKIP;
        open[i] = solid[i] == FILTER_STOP ? FILTER_SKIP : FILTER_STOP;
    }
    tree_spread_skips(tree, solid);
    tree_spread_skips(tree, open);
    Facets facets = {0};
    NodeWindings behind = {0}, before = {0};
    for (int i = 0; i < 2 * tree->count; i++) {
        const TreeNode *node = &tree->nodes[i / 2];
        bool flipped = i % 2;
        if (node_is_leaf(node) || !node->window.count || node->plane_id < 0 ||
            open[node->children[flipped]] == FILTER_SKIP)
            continue;
        Plane plane = flipped ? plane_flip(node->plane) : node->plane;
        behind.count = 0;
        tree_filter_winding(arena, tree, solid, node->children[!flipped], node->window,
                            vec3_negate(plane.normal), CELL_EPSILON, &behind);
        for (int j = 0; j < behind.count; j++) {
            before.count = 0;
            tree_filter_winding(arena, tree, open, node->children[flipped], behind.items[j].winding,
                                plane.normal, CELL_EPSILON, &before);
            for (int k = 0; k < before.count; k++)
                ARRAY_PUSH(
                    arena, &facets,
                    (Facet){before.items[k].winding,
                            plane,
                            {behind.items[j].node, i / 2, flipped, false,
                             contents_in_file(tree->nodes[before.items[k].node].contents.with_detail)}});
        }
    }
    return facets;
}

/* The stretch of `line` along which the facet touches `plane`, if it otherwise lies behind that. */
static bool touches_from_behind(const Facet *facet, Plane plane, Vec3 line, double *min, double *max) {
    *min = INFINITY;
    *max = -INFINITY;
    for (int i = 0; i < facet->winding.count; i++) {
        double distance = plane_distance(plane, facet->winding.points[i]);
        if (distance > ON_RIDGE) return false;
        if (distance < -ON_RIDGE) continue;
        *min = min_of(*min, vec3_dot(line, facet->winding.points[i]));
        *max = max_of(*max, vec3_dot(line, facet->winding.points[i]));
    }
    return *max > *min;
}

static bool form_ridge(const Facet *a, const Facet *b) {
    Vec3 line = vec3_cross(a->plane.normal, b->plane.normal);
    double a_min, a_max, b_min, b_max, sine = vec3_length(line);
    return sine > 1e-6 && touches_from_behind(a, b->plane, line, &a_min, &a_max) &&
           touches_from_behind(b, a->plane, line, &b_min, &b_max) &&
           min_of(a_max, b_max) - max_of(a_min, b_min) > SHORTEST_RIDGE * sine;
}

/* The node above `leaf` that has the plane of `node`, or -1. */
static int ancestor_like(const Tree *tree, int leaf, int node) {
    int at = tree->nodes[leaf].parent;
    while (at >= 0 && tree->nodes[at].plane_id != tree->nodes[node].plane_id) at = tree->nodes[at].parent;
    return at;
}

static bool lies_behind(Arena *arena, const Tree *tree, int leaf, Plane plane) {
    if (!(plane_side_of_box(plane, &tree->nodes[leaf].box, ON_RIDGE) & SIDE_FRONT)) return true;
    ArenaMark mark = arena_mark(arena);
    Polytope cell = polytope_from_box(arena, box_grow(tree->nodes[leaf].box, 1), (int[6]){0});
    cell = polytope_keep_back(arena, cell, plane_flip((Plane){plane.normal, plane.dist + ON_RIDGE}), 0, NULL);
    for (int at = leaf; cell.count && at; at = tree->nodes[at].parent) {
        const TreeNode *parent = &tree->nodes[tree->nodes[at].parent];
        cell = polytope_keep_back(
            arena, cell, parent->children[1] == at ? parent->plane : plane_flip(parent->plane), 0, NULL);
    }
    arena_rewind(arena, mark);
    return !cell.count;
}

static bool is_slope(const Facet *facet) {
    return facet->plane.normal.z > WALKABLE_NORMAL_Z && facet->plane.normal.z < 1;
}

static bool is_wall(const Facet *facet) { return facet->plane.normal.z <= WALKABLE_NORMAL_Z; }

static bool is_above(const Tree *tree, int node, int leaf) {
    while (leaf > node) leaf = tree->nodes[leaf].parent;
    return leaf == node;
}

/* Whether the plane of `near` is needed at the leaf of `far`. If the far face's node is above the near
 * leaf too, traces meet it before any node between the two. */
static bool is_brink(const Job *job, const Tree *tree, const Facet *near, const Facet *far) {
    return job->options->repairs_brinks && !is_above(tree, far->fix.node, near->fix.leaf) &&
           ancestor_like(tree, far->fix.leaf, near->fix.node) < 0;
}

static void fix_leaf(Arena *arena, const Tree *tree, const Facet *facet, int leaf, BrinkFixes *fixes) {
    BrinkFix fix = facet->fix;
    fix.leaf = leaf;
    if (leaf == facet->fix.leaf || lies_behind(arena, tree, leaf, facet->plane))
        ARRAY_PUSH(arena, fixes, fix);
}

static void fix_ridge(Arena *arena, const Job *job, const Tree *tree, const Facet *near, const Facet *far,
                      BrinkFixes *fixes) {
    bool ordered = job->rules->orders_clip_planes && is_slope(near) && is_wall(far);
    int own = near->fix.leaf, other = far->fix.leaf;
    if (is_brink(job, tree, near, far) ||
        (ordered && other != own && ancestor_like(tree, other, near->fix.node) >= 0 &&
         ancestor_like(tree, other, near->fix.node) < far->fix.node))
        fix_leaf(arena, tree, near, other, fixes);
    if (ordered &&
        (ancestor_like(tree, own, far->fix.node) > near->fix.node || is_brink(job, tree, far, near)))
        fix_leaf(arena, tree, near, own, fixes);
}

static double height_of(const Tree *tree, const BrinkFix *fix) {
    double z = tree->nodes[fix->node].plane.normal.z * (fix->flipped ? -1 : 1);
    return z < 1 ? z : WALKABLE_NORMAL_Z; /* level floors go between walls and slopes */
}

static int compare_fixes(const void *left, const void *right, const void *context) {
    const BrinkFix *a = left, *b = right;
    const Tree *tree = context;
    if (a->leaf != b->leaf) return a->leaf - b->leaf;
    double gap = height_of(tree, a) - height_of(tree, b);
    return gap != 0 ? (gap > 0) - (gap < 0) : tree->nodes[a->node].plane_id - tree->nodes[b->node].plane_id;
}

/* If all that branches off between the node and the leaf is one open leaf each time, the node can simply move
 * down. */
static bool can_move_down(const Tree *tree, const BrinkFix *fix) {
    int at = fix->leaf;
    for (; at > fix->node; at = tree->nodes[at].parent) {
        const TreeNode *parent = &tree->nodes[tree->nodes[at].parent],
                       *sibling = &tree->nodes[parent->children[parent->children[0] == at]];
        if (!node_is_leaf(sibling) || contents_in_file(sibling->contents.with_detail) != fix->outside)
            return false;
    }
    return at == fix->node;
}

typedef struct {
    const Job *job;
    const Tree *trees;
    BrinkFixes *fixes;
} FixWork;

static void fix_model(void *context, int model, Worker *worker) {
    const FixWork *work = context;
    const Job *job = work->job;
    const Tree *tree = &work->trees[model];
    Arena *arena = worker->scratch;
    Facets facets = find_facets(arena, tree);
    Box *boxes = ARENA_RAW(arena, Box, facets.count);
    for (int i = 0; i < facets.count; i++)
        boxes[i] = box_grow(winding_box(facets.items[i].winding), ON_RIDGE);
    BoxTree index = box_tree_build(arena, arena, boxes, facets.count);
    BrinkFixes wanted = {0};
    IntArray near = {0};
    for (int i = 0; i < facets.count; i++) {
        near.count = 0;
        box_tree_find(arena, &index, boxes[i], &near);
        for (int j = 0; j < near.count; j++) {
            const Facet *a = &facets.items[i], *b = &facets.items[near.items[j]];
            if (b <= a || (a->fix.leaf == b->fix.leaf && !is_slope(a) && !is_slope(b)) || !form_ridge(a, b))
                continue;
            fix_ridge(arena, job, tree, a, b, &wanted);
            fix_ridge(arena, job, tree, b, a, &wanted);
        }
    }
    array_sort(arena, wanted.items, wanted.count, sizeof *wanted.items, compare_fixes, tree);
    for (int i = 0; i < wanted.count; i++) {
        if (i && !compare_fixes(&wanted.items[i - 1], &wanted.items[i], tree)) continue;
        wanted.items[i].replaces_node = can_move_down(tree, &wanted.items[i]);
        ARRAY_PUSH(worker->keep, &work->fixes[model], wanted.items[i]);
    }
}

const BrinkFixes *brink_fixes_find(const Job *job, int hull) {
    if (!job->options->repairs_brinks && !job->rules->orders_clip_planes) return NULL;
    FixWork work = {job, job->trees[hull], ARENA_NEW(job->arena, BrinkFixes, job->csg->models.count)};
    worker_for(job->worker, job->csg->models.count, fix_model, &work);
    return work.fixes;
}
