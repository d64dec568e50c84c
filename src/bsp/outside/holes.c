/* The holes of a leaking map are the openings of least area that part its entities from the void: a minimum
 * cut, by Dinic's maximum flow (1970). */
#include "outside.h"

/* Capacity for each square unit. An opening that looks straight into the void is far likelier to be the hole
 * than a doorway of its size. */
#define FACING_VOID 64.0
#define SHELTERED 4096.0

/* Whether the void is in plain sight in more than a third of all directions. */
static bool stands_outside(Arena *scratch, const Tree *tree, const Occupant *occupant) {
    enum { DIRECTIONS = 26 };
    if (leaf_is_outermost(tree, occupant->leaf)) return true;
    double reach = vec3_length(box_size(tree->box));
    int open = 0;
    ArenaMark mark = arena_mark(scratch);
    for (int i = 0; i <= DIRECTIONS; i++) {
        int x = i % 3 - 1, y = i / 3 % 3 - 1, z = i / 9 - 1;
        Vec3 direction = vec3(x + 0.013 * y, y + 0.017 * z, z + 0.019 * x);
        open += (x || y || z) &&
                line_is_clear(scratch, tree, occupant->point, vec3_along(occupant->point, direction, reach));
    }
    arena_rewind(scratch, mark);
    return 3 * open > DIRECTIONS;
}

static int64_t capacity_of(Arena *scratch, const Tree *tree, Winding opening) {
    ArenaMark mark = arena_mark(scratch);
    Vec3 middle = winding_centre(opening),
         far = vec3_scale(vec3_unit(winding_area_vector(opening)), vec3_length(box_size(tree->box)));
    bool faces_void = line_is_clear(scratch, tree, middle, vec3_add(middle, far)) ||
                      line_is_clear(scratch, tree, middle, vec3_sub(middle, far));
    arena_rewind(scratch, mark);
    return 1 + (int64_t)((faces_void ? FACING_VOID : SHELTERED) * winding_area(opening));
}

typedef struct {
    const LeafPortals *leaf_portals;
    IntArray sources;
    int64_t *room; /* by portal and the end that it is left from */
    int *depths;   /* by leaf, through portals with room; -1 if out of reach */
    int *next;     /* by leaf: the first of its portals that may still lead out */
    int *path;     /* places in Passages.listed, or a queue of leaves */
} Flow;

static int64_t *room_from(const Flow *flow, int at, int leaf) {
    int portal = flow->leaf_portals->listed[at];
    return &flow->room[2 * portal + (flow->leaf_portals->portals.items[portal].cells[1] == leaf)];
}

/* Returns whether the void is within reach. */
static bool measure_depths(const Flow *flow) {
    const LeafPortals *leaf_portals = flow->leaf_portals;
    int count = 0, *queue = flow->path;
    bool reaches_void = false;
    for (int i = 0; i < leaf_portals->tree->count; i++) {
        flow->depths[i] = -1;
        flow->next[i] = leaf_portals->first[i];
    }
    for (int i = 0; i < flow->sources.count; i++) {
        if (flow->depths[flow->sources.items[i]]) queue[count++] = flow->sources.items[i];
        flow->depths[flow->sources.items[i]] = 0;
    }
    for (int i = 0; i < count; i++) {
        int leaf = queue[i];
        if (leaf_is_outermost(leaf_portals->tree, leaf)) {
            reaches_void = true;
            continue;
        }
        for (int at = leaf_portals->first[leaf]; at < leaf_portals->first[leaf + 1]; at++) {
            int other = leaf_beyond(leaf_portals, at, leaf);
            if (flow->depths[other] >= 0 || !*room_from(flow, at, leaf)) continue;
            flow->depths[other] = flow->depths[leaf] + 1;
            queue[count++] = other;
        }
    }
    return reaches_void;
}

static void fill_path(const Flow *flow, int source, int length) {
    int64_t min = INT64_MAX;
    for (int i = 0, leaf = source; i < length; leaf = leaf_beyond(flow->leaf_portals, flow->path[i++], leaf))
        if (*room_from(flow, flow->path[i], leaf) < min) min = *room_from(flow, flow->path[i], leaf);
    for (int i = 0, leaf = source; i < length; i++) {
        *room_from(flow, flow->path[i], leaf) -= min;
        leaf = leaf_beyond(flow->leaf_portals, flow->path[i], leaf);
        *room_from(flow, flow->path[i], leaf) += min;
    }
}

/* Fills every way out on which each step goes one deeper. */
static void fill_paths(const Flow *flow, int source) {
    const LeafPortals *leaf_portals = flow->leaf_portals;
    for (int leaf = source, length = 0;;) {
        int at = flow->next[leaf];
        if (leaf_is_outermost(leaf_portals->tree, leaf)) {
            fill_path(flow, source, length);
            leaf = source;
            length = 0;
        } else if (at == leaf_portals->first[leaf + 1]) {
            if (!length) return;
            leaf = leaf_beyond(leaf_portals, flow->path[--length], leaf);
            flow->next[leaf]++;
        } else if (*room_from(flow, at, leaf) &&
                   flow->depths[leaf_beyond(leaf_portals, at, leaf)] == length + 1) {
            flow->path[length++] = at;
            leaf = leaf_beyond(leaf_portals, at, leaf);
        } else {
            flow->next[leaf]++;
        }
    }
}

/* Openings that touch are one hole. */
static void add_opening(Arena *arena, Holes *holes, Box box) {
    for (int i = holes->count - 1; i >= 0; i--) {
        Box near = box_grow(box, 1);
        if (!box_overlaps(&near, &holes->items[i])) continue;
        box = box_union(box, holes->items[i]);
        holes->items[i] = holes->items[--holes->count];
        i = holes->count;
    }
    ARRAY_PUSH(arena, holes, box);
}

static int compare_sizes(const void *left, const void *right, const void *context) {
    double a = vec3_length(box_size(*(const Box *)left)), b = vec3_length(box_size(*(const Box *)right));
    (void)context;
    return (a < b) - (a > b);
}

void leak_find_holes(Arena *arena, Arena *scratch, const LeafPortals *leaf_portals,
                     const Occupants *occupants, FloodResult *flood) {
    const TreePortals *portals = &leaf_portals->portals;
    int nodes = leaf_portals->tree->count;
    Flow flow = {.leaf_portals = leaf_portals,
                 .room = ARENA_RAW(scratch, int64_t, 2 * portals->count),
                 .depths = ARENA_RAW(scratch, int, nodes),
                 .next = ARENA_RAW(scratch, int, nodes),
                 .path = ARENA_RAW(scratch, int, nodes)};
    for (int i = 0; i < occupants->count; i++) {
        const Occupant *occupant = &occupants->items[i];
        if (!stands_outside(scratch, leaf_portals->tree, occupant))
            ARRAY_PUSH(scratch, &flow.sources, occupant->leaf);
        else if (!flood->strays.count || flood->strays.items[flood->strays.count - 1] != occupant->entity)
            ARRAY_PUSH(arena, &flood->strays, occupant->entity);
    }
    for (ptrdiff_t i = 0; i < portals->count; i++)
        flow.room[2 * i] = flow.room[2 * i + 1] =
            capacity_of(scratch, leaf_portals->tree, portals->items[i].winding);
    while (measure_depths(&flow))
        for (int i = 0; i < flow.sources.count; i++) fill_paths(&flow, flow.sources.items[i]);
    for (int i = 0; i < portals->count; i++)
        if ((flow.depths[portals->items[i].cells[0]] < 0) != (flow.depths[portals->items[i].cells[1]] < 0))
            add_opening(arena, &flood->holes, winding_box(portals->items[i].winding));
    array_sort(scratch, flood->holes.items, flood->holes.count, sizeof(Box), compare_sizes, NULL);
}
