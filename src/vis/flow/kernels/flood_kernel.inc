/* The rough answer: a face sees every cell that can be reached through gates that lie partly in front of
 * it and that it lies partly behind. Lines need not be straight, so too much is seen. */
#include "kernels.h"

static inline unsigned gates_in_view(const GateBlock *block, const Face *face, float epsilon) {
    Facing facing = gates_facing(block, &face->window, face->plane, epsilon);
    Range span =
        frame_span(vectors_all(&block->centre), vectors_all(&block->half_u), vectors_all(&block->half_v),
                   plane_normal_lanes(face->plane), lanes_splat(face->plane.dist));
    return facing.ahead & (lanes_above(span.high, epsilon) | facing.parallel);
}

/* Lists the cell behind a gate unless it is listed; returns the new count. */
static inline int reach(const Flood *flood, int count, int gate) {
    int cell = gate_cell(flood->graph, gate), is_new = !flood->reached[cell];
    flood->cells[count] = cell;
    flood->reached[cell] = true;
    return count + is_new;
}

static void flood_face(const Flood *flood, const Face *face) {
    const CellGraph *graph = flood->graph;
    int count = 0;
    for (int i = 0; i < face->gate_count; i++) count = reach(flood, count, face->gates[i]);
    for (int i = 0; i < count; i++) {
        int cell = flood->cells[i];
        for (int index = graph->first_block[cell]; index < graph->first_block[cell + 1]; index++) {
            const GateBlock *block = &graph->blocks[index];
            for (unsigned gates = gates_in_view(block, face, graph->epsilon); gates; gates &= gates - 1)
                count = reach(flood, count, block->gates[lowest_lane(gates)]);
        }
    }
    for (int i = 0; i < count; i++) {
        matrix_set(flood->seen, face->cell, flood->cells[i]);
        flood->reached[flood->cells[i]] = false;
    }
}
