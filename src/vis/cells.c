#include "cells.h"

/* Gaps narrower than this are closed, or lines that graze along walls and through corners would count. */
#define SIGHT_EPSILON 0.02
/* In very large maps it grows to stay above the rounding of floats. */
#define EPSILON_PER_UNIT 2e-6
#define MIN_PORTAL_AREA 1e-6

typedef ARRAY(Opening) Openings;

static void set_centre(float centre[3], Vec3 point) {
    for (int axis = 0; axis < 3; axis++) centre[axis] = (float)point.at[axis];
}

static void add_openings(Arena *arena, Openings *openings, const Portal *portal, Vec3 origin) {
    Winding winding = portal->winding;
    Vec3 area = winding_area_vector(winding);
    if (vec3_length(area) < MIN_PORTAL_AREA) return;
    int axis = window_axis(area), turned = area.at[axis] > 0;
    if (turned) winding = winding_reverse(arena, winding);
    Vec3 normal = vec3_unit(turned ? area : vec3_negate(area));
    double dist = vec3_dot(normal, vec3_sub(winding_centre(winding), origin));
    Opening opening = {.plane = floats_of_plane((Plane){normal, dist}),
                       .cells = {portal->clusters[!turned], portal->clusters[turned]}};

    /* The pieces are a fan about the first point. */
    Vec3 points[WINDOW_POINTS] = {vec3_sub(winding.points[0], origin)};
    for (int first = 1; first < winding.count - 1; first += WINDOW_POINTS - 2) {
        int count = min_int(1 + winding.count - first, WINDOW_POINTS);
        for (int i = 1; i < count; i++) points[i] = vec3_sub(winding.points[first + i - 1], origin);
        opening.window = window_from_points(points, count, axis);
        set_centre(opening.centre, winding_centre((Winding){points, count}));
        ARRAY_PUSH(arena, openings, opening);
    }
}

static Opening *make_openings(Arena *arena, CellGraph *graph, const PortalGraph *portals) {
    Box box = box_empty();
    int max = 0;
    for (int i = 0; i < portals->portals.count; i++) {
        Winding winding = portals->portals.items[i].winding;
        box = box_union(box, winding_box(winding));
        max += 1 + max_int(winding.count - 3, 0) / (WINDOW_POINTS - 2);
    }
    Vec3 centre = box_centre(box);
    graph->origin = vec3(floor(centre.x), floor(centre.y), floor(centre.z));
    double radius = box_is_empty(box) ? 0 : vec3_distance(box.max, centre);
    graph->epsilon = (float)max_of(SIGHT_EPSILON, EPSILON_PER_UNIT * radius);

    Openings openings = {ARENA_RAW(arena, Opening, max), 0, max};
    for (int i = 0; i < portals->portals.count; i++)
        add_openings(arena, &openings, &portals->portals.items[i], graph->origin);
    graph->openings = openings.items;
    graph->opening_count = openings.count;
    return openings.items;
}

/* Sorts the gates by the cell that they leave; returns where each cell's start. */
static const int32_t *sort_gates(Arena *arena, const CellGraph *graph, int32_t *gates) {
    int32_t *starts = ARENA_NEW(arena, int32_t, graph->cell_count + 2);
    int gate_count = 2 * graph->opening_count;
    for (int gate = 0; gate < gate_count; gate++) starts[gate_cell(graph, gate_reverse(gate)) + 2]++;
    for (int cell = 0; cell < graph->cell_count; cell++) starts[cell + 2] += starts[cell + 1];
    for (int gate = 0; gate < gate_count; gate++)
        gates[starts[gate_cell(graph, gate_reverse(gate)) + 1]++] = gate;
    return starts;
}

static bool gates_share_face(const CellGraph *graph, int leader, int gate) {
    const Window *window = &gate_opening(graph, gate)->window;
    Plane plane = plane_of_floats(gate_plane(graph, leader));
    if (window->u != gate_opening(graph, leader)->window.u ||
        vec3_dot(plane_of_floats(gate_plane(graph, gate)).normal, plane.normal) < 0.9999)
        return false;
    for (int i = 0; i < window->count; i++)
        if (fabs(plane_distance(plane, window_vertex(window, i))) > 0.25 * graph->epsilon) return false;
    return true;
}

/* Moves the gates in the plane of `gates[first]` up behind it; returns where they end. */
static int gather_face(const CellGraph *graph, int32_t *gates, int first, int cell_end) {
    int end = first + 1;
    for (int i = end; i < cell_end; i++) {
        int gate = gates[i];
        if (!gates_share_face(graph, gates[first], gate)) continue;
        gates[i] = gates[end];
        gates[end++] = gate;
    }
    return end;
}

static void make_faces(Arena *arena, CellGraph *graph, int32_t *gates, const int32_t *starts) {
    int32_t *first_face = ARENA_RAW(arena, int32_t, graph->cell_count + 1);
    int32_t *first_gate = ARENA_NEW(arena, int32_t, 2 * graph->opening_count + 1);
    int faces = 0;
    for (int cell = 0; cell < graph->cell_count; cell++) {
        first_face[cell] = faces;
        for (; first_gate[faces] < starts[cell + 1]; faces++)
            first_gate[faces + 1] = gather_face(graph, gates, first_gate[faces], starts[cell + 1]);
    }
    first_face[graph->cell_count] = faces;
    graph->face_count = faces;
    graph->first_face = first_face;
    graph->first_gate = first_gate;
}

static void note_entries(const CellGraph *graph, Opening *openings) {
    for (int face = 0; face < graph->face_count; face++)
        for (int i = graph->first_gate[face]; i < graph->first_gate[face + 1]; i++) {
            int inward = gate_reverse(graph->gates[i]);
            openings[inward >> 1].entries[inward & 1] = face;
        }
}

static void block_set(GateBlock *block, int lane, const CellGraph *graph, int gate) {
    const Opening *opening = gate_opening(graph, gate);
    Frame frame = frame_around(window_box(&opening->window), plane_of_floats(opening->plane),
                               window_own_axis(&opening->window));
    planes_set(&block->planes, lane, gate_plane(graph, gate));
    vectors_set(&block->centre, lane, frame.centre);
    vectors_set(&block->half_u, lane, frame.half_u);
    vectors_set(&block->half_v, lane, frame.half_v);
    block->gates[lane] = gate;
    block->used |= 1U << lane;
}

static void make_blocks(Arena *arena, CellGraph *graph, const int32_t *starts) {
    int32_t *first_block = ARENA_NEW(arena, int32_t, graph->cell_count + 1);
    for (int cell = 0; cell < graph->cell_count; cell++)
        first_block[cell + 1] =
            first_block[cell] + (starts[cell + 1] - starts[cell] + WINDOW_POINTS - 1) / WINDOW_POINTS;
    GateBlock *blocks = arena_alloc_aligned(arena, (size_t)first_block[graph->cell_count], sizeof *blocks);
    for (int cell = 0; cell < graph->cell_count; cell++)
        for (int i = 0; i < starts[cell + 1] - starts[cell]; i++)
            block_set(&blocks[first_block[cell] + i / WINDOW_POINTS], i % WINDOW_POINTS, graph,
                      graph->gates[starts[cell] + i]);
    graph->blocks = blocks;
    graph->first_block = first_block;
}

const CellGraph *cells_build(Arena *arena, const PortalGraph *portals) {
    CellGraph *graph = arena_alloc_aligned(arena, 1, sizeof *graph);
    graph->cell_count = portals->cluster_count;
    shuffles_fill(&graph->shuffles);
    Opening *openings = make_openings(arena, graph, portals);
    int32_t *gates = ARENA_RAW(arena, int32_t, 2 * graph->opening_count);
    const int32_t *starts = sort_gates(arena, graph, gates);
    graph->gates = gates;
    make_faces(arena, graph, gates, starts);
    note_entries(graph, openings);
    make_blocks(arena, graph, starts);
    return graph;
}

Face cells_face(const CellGraph *graph, int index) {
    const int32_t *gates = graph->gates + graph->first_gate[index];
    Face face = {.window = gate_opening(graph, gates[0])->window,
                 .plane = gate_plane(graph, gates[0]),
                 .cell = gate_cell(graph, gate_reverse(gates[0])),
                 .gate_count = graph->first_gate[index + 1] - graph->first_gate[index],
                 .gates = gates};
    Box box = box_empty();
    for (int i = 0; i < face.gate_count; i++)
        box = box_union(box, window_box(&gate_opening(graph, gates[i])->window));
    int axis = window_own_axis(&face.window);
    Frame frame = frame_around(box, plane_of_floats(face.plane), axis);
    set_centre(face.centre, frame.centre);
    if (face.gate_count > 1) face.window = window_from_frame(frame, axis);
    face.window.turn = gate_sign(gates[0]);
    return face;
}
