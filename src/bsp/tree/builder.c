/* Building a BSP tree (Fuchs, Kedem and Naylor, "On Visible Surface Generation by A Priori Tree Structures",
 * 1980). Start with a box round everything. Choose a plane (splitter.c), cut the cell and its polygons in
 * two, drop the polygons that lie on the plane, and go on in each half. build_subtree is that loop.
 *
 * A cell with no polygon left in it is a leaf, and is the same throughout, so a sample from its middle gives
 * its contents. They come from the solids themselves, so no lost sliver of a polygon can turn a leaf inside
 * out.
 *
 * Threads make the nodes in no fixed order, so they are linked by pointers first, and numbered at the end. */
#include "builder.h"
#include "mapcore/polytope.h"
#include <assert.h>
#include <stdatomic.h>

/* A subtree with this many polygons, or nodes, is worth a task of its own. */
enum { POLYGONS_PER_FORK = 150, NODES_PER_TASK = 4096 };
/* To bound the depth of calls, after so many forks a subtree gets none if its sibling is far larger. */
enum { FREE_FORKS = 128, MAX_UNEVEN = 64 };
#define MIN_AREA 1e-7
#define THINNEST_CELL 64 /* in tolerances */

typedef struct Branch {
    TreeNode node;
    struct Branch *children;
    int lesser, lesser_size; /* which child had fewer polygons, and the nodes of its subtree */
} Branch;

typedef struct {
    const TreeInput *input;
    const SplitWeights *weights;
    Arena **branches, **windows; /* by worker */
} Builder;

/* A cell that is still to be divided. */
typedef struct {
    const Builder *builder;
    Branch *branch;
    SplitPolygon *polygons;
    int count;
    Polytope cell;
    Winding
        lid; /* if any, only the part of `cell` behind it is meant: a leaf needs no more than its corners */
    Plane lid_plane;
    int forks; /* above it */
    int size;  /* the result: nodes made */
} Pending;

static SplitPolygon split_polygon_make(Winding winding, int plane, int level, unsigned flags) {
    Box box = winding_box(winding);
    return (SplitPolygon){winding,
                          {(float)box.min.x, (float)box.min.y, (float)box.min.z},
                          {(float)box.max.x, (float)box.max.y, (float)box.max.z},
                          (float)winding_area(winding),
                          plane & ~1,
                          (uint16_t)level,
                          (uint8_t)flags};
}

/* The corners of a leaf's cell. */
typedef ARRAY(Vec3) Corners;

/* Uneven weights keep the samples off the planes that maps are built on. */
static Vec3 sample_point(const Corners *corners, int sample) {
    Vec3 sum = vec3_splat(0);
    double total = 0;
    for (int i = 0; i < corners->count; i++) {
        double weight = 1 + 0.1371 * ((i * (5 + 2 * sample) + 3 * sample) % 13);
        sum = vec3_along(sum, corners->items[i], weight);
        total += weight;
    }
    return vec3_scale(sum, 1 / total);
}

static Corners find_corners(Arena *arena, const Pending *at) {
    Corners corners = {ARENA_RAW(arena, Vec3, at->cell.count + at->lid.count)};
    for (int i = 0; i < at->cell.count; i++) {
        corners.items[corners.count] = at->cell.corners[i].point;
        corners.count += !at->lid.count || plane_distance(at->lid_plane, at->cell.corners[i].point) < 0;
    }
    for (int i = 0; i < at->lid.count; i++) corners.items[corners.count++] = at->lid.points[i];
    return corners;
}

/* Near a surface two of three samples decide, in case one falls into a gap that the tolerance closed. */
static void finish_leaf(const Pending *at, Arena *scratch) {
    const TreeInput *input = at->builder->input;
    Corners corners = find_corners(scratch, at);
    bool is_clear;
    LeafContents contents = input->contents_at(input->space, sample_point(&corners, 0), scratch, &is_clear);
    if (!is_clear &&
        !leaf_contents_equal(contents,
                             input->contents_at(input->space, sample_point(&corners, 1), scratch, &is_clear)))
        contents = input->contents_at(input->space, sample_point(&corners, 2), scratch, &is_clear);
    at->branch->node =
        (TreeNode){.contents = contents, .box = winding_box((Winding){corners.items, corners.count})};
}

/* The rounded box settles most polygons against an axial plane. */
static inline Side side_of_polygon(const SplitPolygon *polygon, const Splitter *splitter, int axis,
                                   double epsilon) {
    if (axis >= 0) {
        Side side = (Side)((polygon->min[axis] > splitter->plane.dist + 1) * SIDE_FRONT |
                           (polygon->max[axis] < splitter->plane.dist - 1) * SIDE_BACK);
        if (side) return side;
    }
    return polygon->plane == splitter->plane_id ? SIDE_ON
                                                : winding_side(polygon->winding, splitter->plane, epsilon);
}

/* The tolerance spares slivers of polygons. But a cell as thin as those would never learn of the walls that
 * it passes through, and become a leak or an unseen sheet. The rough tree, which is flooded, takes no such
 * risk. */
static double tolerance_for(const Pending *at, Plane plane) {
    if (at->builder->input->will_be_flooded) return CELL_EPSILON;
    double front = 0, back = 0;
    for (int i = 0; i < at->cell.count; i++) {
        double distance = plane_distance(plane, at->cell.corners[i].point);
        front = max_of(front, distance);
        back = max_of(back, -distance);
    }
    return clamp_to(min_of(front, back) / THINNEST_CELL, CELL_EPSILON, TREE_EPSILON);
}

typedef struct {
    SplitPolygon *polygons;
    int count;
    const Splitter *splitter;
    double epsilon;
    atomic_int fronts, backs;
} Siding;

typedef struct {
    int fronts, backs;
} HalfSizes;

static inline HalfSizes mark_sides(const Siding *siding, int first, int end) {
    HalfSizes counts = {0};
    int axis = plane_axis(siding->splitter->plane);
    for (SplitPolygon *polygon = siding->polygons + first; polygon < siding->polygons + end; polygon++) {
        Side side = side_of_polygon(polygon, siding->splitter, axis, siding->epsilon);
        polygon->side = (uint8_t)side;
        counts.fronts += (side & SIDE_FRONT) != 0;
        counts.backs += (side & SIDE_BACK) != 0;
    }
    return counts;
}

static void mark_some_sides(void *context, int task, Worker *worker) {
    Siding *siding = context;
    HalfSizes counts = mark_sides(siding, task * POLYGONS_PER_PASS_TASK,
                                  min_int((task + 1) * POLYGONS_PER_PASS_TASK, siding->count));
    atomic_fetch_add(&siding->fronts, counts.fronts);
    atomic_fetch_add(&siding->backs, counts.backs);
    (void)worker;
}

static HalfSizes mark_all_sides(Worker *worker, Siding *siding) {
    if (siding->count <= POLYGONS_PER_PASS_TASK) return mark_sides(siding, 0, siding->count);
    worker_for(worker, (siding->count + POLYGONS_PER_PASS_TASK - 1) / POLYGONS_PER_PASS_TASK, mark_some_sides,
               siding);
    return (HalfSizes){atomic_load(&siding->fronts), atomic_load(&siding->backs)};
}

/* The greater half takes the place of the whole. Returns the other's index. */
static int divide_polygons(Worker *worker, const Pending *at, const Splitter *splitter, Pending halves[2]) {
    Arena *arena = worker->scratch;
    double epsilon = tolerance_for(at, splitter->plane);
    HalfSizes counts = mark_all_sides(worker, &(Siding){at->polygons, at->count, splitter, epsilon});
    int lesser = counts.backs < counts.fronts;
    halves[lesser].polygons = ARENA_RAW(arena, SplitPolygon, min_int(counts.fronts, counts.backs));
    halves[!lesser].polygons = at->polygons;
    SplitPolygon *ends[2] = {halves[0].polygons, halves[1].polygons};
    for (int i = 0; i < at->count; i++) {
        SplitPolygon polygon = at->polygons[i];
        if (polygon.side == SIDE_ON) {
            at->branch->node.hint |= (polygon.flags & POLYGON_HINT) != 0;
        } else if (polygon.side != SIDE_BOTH) {
            *ends[polygon.side == SIDE_BACK]++ = polygon;
        } else {
            WindingHalves parts = winding_split(arena, polygon.winding, splitter->plane, epsilon);
            for (int half = 0; half < 2; half++) {
                *ends[half] = split_polygon_make(half ? parts.back : parts.front, polygon.plane,
                                                 polygon.level, polygon.flags);
                ends[half] += ends[half]->area > MIN_AREA;
            }
        }
    }
    for (int half = 0; half < 2; half++) halves[half].count = (int)(ends[half] - halves[half].polygons);
    return lesser;
}

/* The tolerance lets a polygon overhang its cell, so its plane may miss the cell altogether. */
static bool find_splitter(Worker *worker, Pending *at, Splitter *splitter) {
    for (;;) {
        ArenaMark mark = arena_mark(worker->scratch);
        bool found = splitter_choose(worker, at->builder->input, at->builder->weights, at->polygons,
                                     at->count, splitter);
        arena_rewind(worker->scratch, mark);
        if (!found || splitter->plane_id < 0 || polytope_side(at->cell, splitter->plane) == SIDE_BOTH)
            return found;
        int kept = 0;
        for (int i = 0; i < at->count; i++)
            if (at->polygons[i].plane != splitter->plane_id) at->polygons[kept++] = at->polygons[i];
        at->count = kept;
    }
}

static void divide(Worker *worker, const Pending *at, const Splitter *splitter, Pending halves[2]) {
    Branch *branch = at->branch;
    branch->node = (TreeNode){
        .plane_id = splitter->plane_id, .structural = splitter->level == 0, .plane = splitter->plane};
    branch->children = ARENA_RAW(at->builder->branches[worker->index], Branch, 2);
    for (int half = 0; half < 2; half++) {
        halves[half] =
            (Pending){.builder = at->builder, .branch = &branch->children[half], .forks = at->forks};
        branch->children[half].children = NULL;
    }
    branch->lesser = divide_polygons(worker, at, splitter, halves);
    const Plane planes[2] = {plane_flip(splitter->plane), splitter->plane};
    int greater = !branch->lesser;
    Pending *lesser = &halves[branch->lesser];
    Winding window = {0};
    halves[greater].cell = polytope_keep_back(worker->scratch, at->cell, planes[greater], 0, &window);
    if (lesser->count || !window.count) {
        lesser->cell = polytope_keep_back(worker->scratch, at->cell, planes[!greater], 0, NULL);
    } else {
        lesser->cell = at->cell;
        lesser->lid = window;
        lesser->lid_plane = planes[!greater];
    }
    branch->node.window =
        (greater ? winding_copy : winding_reverse)(at->builder->windows[worker->index], window);
}

/* Calls itself for lesser halves only, and so never deeply. */
static void build_subtree(void *context, int index, Worker *worker) {
    Pending *whole = (Pending *)context + index, at = *whole;
    for (Splitter splitter; find_splitter(worker, &at, &splitter);) {
        Pending halves[2];
        divide(worker, &at, &splitter, halves);
        int lesser = at.branch->lesser;
        bool forks = halves[lesser].count >=
                     max_int(POLYGONS_PER_FORK, at.forks < FREE_FORKS ? 0 : at.count / MAX_UNEVEN);
        halves[0].forks = halves[1].forks += forks;
        ArenaMark mark = arena_mark(worker->scratch);
        if (forks)
            worker_for(worker, 2, build_subtree, halves);
        else
            build_subtree(halves, lesser, worker);
        arena_rewind(worker->scratch, mark);
        at.branch->lesser_size = halves[lesser].size;
        whole->size += 1 + halves[0].size + halves[1].size;
        if (forks) return;
        at = halves[!lesser];
    }
    finish_leaf(&at, worker->scratch);
    whole->size++;
}

/* A subtree, and its place among the nodes. */
typedef struct {
    TreeNode *nodes;
    const Branch *branch;
    int parent, first, size;
} Placing;

static void place_subtree(void *context, int index, Worker *worker) {
    for (Placing at = ((const Placing *)context)[index];;) {
        TreeNode *node = &at.nodes[at.first];
        *node = at.branch->node;
        node->parent = at.parent;
        if (!at.branch->children) return;
        int lesser = at.branch->lesser, lesser_size = at.branch->lesser_size;
        int front_size = lesser ? at.size - 1 - lesser_size : lesser_size;
        Placing halves[2] = {{at.nodes, &at.branch->children[0], at.first, at.first + 1, front_size},
                             {at.nodes, &at.branch->children[1], at.first, at.first + 1 + front_size,
                              at.size - 1 - front_size}};
        for (int half = 0; half < 2; half++) node->children[half] = halves[half].first;
        if (lesser_size >= max_int(NODES_PER_TASK, at.size / MAX_UNEVEN)) {
            worker_for(worker, 2, place_subtree, halves);
            return;
        }
        place_subtree(halves, lesser, worker);
        at = halves[!lesser];
    }
}

enum { POLYGONS_PER_COPY_TASK = 256 };

typedef struct {
    const TreeInput *input;
    SplitPolygon *polygons;
} Copying;

static void copy_polygons(void *context, int task, Worker *worker) {
    const Copying *work = context;
    const TreeInput *input = work->input;
    int end = min_int((task + 1) * POLYGONS_PER_COPY_TASK, input->used.count);
    for (int i = task * POLYGONS_PER_COPY_TASK; i < end; i++) {
        int index = input->used.items[i];
        const CsgPolygon *polygon = &input->polygons[index];
        work->polygons[i] =
            split_polygon_make(polygon->winding, polygon->plane,
                               input->levels ? input->levels[index] : polygon->level, polygon->flags);
    }
    (void)worker;
}

Tree tree_build(Arena **arenas, Worker *worker, const TreeInput *input, const SplitWeights *weights) {
    assert(weights->gap_candidates <= MAX_GAPS);
    Arena *temporary = arena_create_child(worker->scratch);
    ArenaMark mark = arena_mark(worker->scratch);
    int count = input->used.count;
    SplitPolygon *polygons = ARENA_RAW(worker->scratch, SplitPolygon, count);
    worker_for(worker, (count + POLYGONS_PER_COPY_TASK - 1) / POLYGONS_PER_COPY_TASK, copy_polygons,
               &(Copying){input, polygons});
    Box box = input->box;
    for (int i = 0; i < count; i++) {
        assert(!i || polygons[i - 1].plane <= polygons[i].plane);
        box = box_union(box, (Box){vec3_of_floats(polygons[i].min), vec3_of_floats(polygons[i].max)});
    }
    if (box_is_empty(box)) box.min = box.max = vec3_splat(0);
    box = box_grow(box, input->margin);

    Builder builder = {input, weights, pool_arenas(worker->pool, temporary), arenas};
    Branch root = {0};
    Pending whole = {&builder, &root, polygons, count, polytope_from_box(worker->scratch, box, (int[6]){0})};
    build_subtree(&whole, 0, worker);
    arena_rewind(worker->scratch, mark);
    assert(whole.size % 2 == 1); /* every node has two children */
    Tree tree = {ARENA_RAW(arenas[worker->index], TreeNode, whole.size), whole.size, box};
    place_subtree(&(Placing){tree.nodes, &root, -1, 0, tree.count}, 0, worker);
    arena_destroy(temporary);
    return tree;
}
