/* The portal graph as the flow kernels want it: in floats, about the map's centre.
 *
 * A cell is a cluster. An opening is a portal, or a piece of one that has too many points for a window.
 * A gate is an opening passed in one direction: gate 2n goes the way that the plane of opening n faces,
 * and gate 2n + 1 the other way. A face is all the gates by which lines leave a cell in one plane. */
#pragma once
#include "mapcore/portals.h"
#include "vis/flow/kernels/shuffles.h"

typedef struct {
    Window window;
    FloatPlane plane; /* faces along the window's axis */
    float centre[3];
    int32_t cells[2];   /* where its two gates lead */
    int32_t entries[2]; /* the faces of those cells that it lies in */
} Opening;

typedef struct {
    float x[WINDOW_POINTS], y[WINDOW_POINTS], z[WINDOW_POINTS];
} Vectors;

static inline void vectors_set(Vectors *vectors, int i, Vec3 vector) {
    vectors->x[i] = (float)vector.x;
    vectors->y[i] = (float)vector.y;
    vectors->z[i] = (float)vector.z;
}

/* Up to eight gates out of one cell, each with a frame around it. */
typedef struct {
    Planes planes; /* facing out */
    Vectors centre, half_u, half_v;
    int32_t gates[WINDOW_POINTS];
    unsigned used; /* a bit for each gate */
} GateBlock;

typedef struct {
    Window window;    /* around its gates */
    FloatPlane plane; /* facing out */
    float centre[3];
    int32_t cell, gate_count;
    const int32_t *gates;
} Face;

typedef struct {
    Shuffles shuffles;
    int cell_count, opening_count, face_count;
    const Opening *openings;
    const GateBlock *blocks;
    const int32_t *gates; /* cell by cell, and face by face within a cell */
    /* Where each cell's blocks and faces start, and each face's gates. A last item says where all end. */
    const int32_t *first_block, *first_face, *first_gate;
    Vec3 origin;   /* where in the map these coordinates start */
    float epsilon; /* sight through a narrower gap does not count */
} CellGraph;

/* Portals without area make no opening. */
const CellGraph *cells_build(Arena *arena, const PortalGraph *portals);
Face cells_face(const CellGraph *graph, int index);

static inline int cell_first_gate(const CellGraph *graph, int cell) {
    return graph->first_gate[graph->first_face[cell]];
}

static inline int gate_reverse(int gate) { return gate ^ 1; }
static inline float gate_sign(int gate) { return (float)(1 - 2 * (gate & 1)); }
static inline const Opening *gate_opening(const CellGraph *graph, int gate) {
    return &graph->openings[gate >> 1];
}
static inline int gate_cell(const CellGraph *graph, int gate) {
    return gate_opening(graph, gate)->cells[gate & 1];
}
static inline int gate_entry(const CellGraph *graph, int gate) {
    return gate_opening(graph, gate)->entries[gate & 1];
}

static inline FloatPlane gate_plane(const CellGraph *graph, int gate) {
    return float_plane_times(gate_opening(graph, gate)->plane, gate_sign(gate));
}

static inline void gate_window(const CellGraph *graph, int gate, Window *window) {
    *window = gate_opening(graph, gate)->window;
    window->turn = gate_sign(gate);
}
