/* Making a queue and starting a sweep. What is done for each beam is in kernels/queue_kernel.inc. */
#include "beam_queue.h"
#include <assert.h>

/* An eye is this far in front of its side, so that it is clearly on one side of that plane. */
#define EYE_EPSILONS 4.0f

BeamQueue *beam_queue_create(Arena *arena, const FlowGraph *graph, const ClusterOrder *order) {
    BeamQueue *queue = arena_alloc_aligned(arena, 1, sizeof *queue);
    *queue = (BeamQueue){.arena = arena, .graph = graph, .order = order};
    queue->slots = arena_alloc_aligned(arena, (size_t)graph->side_count * SWEEP_SIDES, sizeof(Beam *));
    queue->nodes = ARENA_NEW(arena, NodeRanks, order->nodes.count);
    queue->path = ARENA_RAW(arena, int32_t, order->nodes.count);
    for (Line *line = queue->lines; line < queue->lines + SWEEP_SIDES; line++) {
        line->by_rank = arena_alloc_zeroed(arena, (size_t)graph->cluster_count, sizeof(Beam *));
        line->taken = ARENA_NEW(arena, uint32_t, graph->cluster_count / RANKS_PER_WORD + 1);
    }
    return queue;
}

void beam_queue_start(BeamQueue *queue, const CoplanarPortals *sides, int count) {
    for (unsigned i = 0; i < queue->beam_count; i++) *beam_queue_at(queue, i)->slot = NULL;
    queue->beam_count = 0;
    queue->nodes[0].sweep = ++queue->sweep;
    float lead = EYE_EPSILONS * queue->graph->epsilon;
    for (int i = 0; i < count; i++) {
        Vec3 centre = vec3_of_floats(sides[i].centre);
        vectors_set(&queue->eyes, i, vec3_along(centre, plane_of_floats(sides[i].plane).normal, lead));
        assert(!queue->lines[i].count); /* the last sweep followed all its beams */
        queue->lines[i].cursor = 0;
    }
}

void beam_queue_add_chunk(BeamQueue *queue) {
    ARRAY_PUSH(queue->arena, &queue->chunks, (BeamChunk){ARENA_RAW(queue->arena, Beam, BEAMS_PER_CHUNK)});
}
