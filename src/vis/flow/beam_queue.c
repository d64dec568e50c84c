#include "beam_queue.h"

/* An eye is this far in front of its face, so that it is clearly on one side of that plane. */
#define EYE_EPSILONS 4.0f

BeamQueue *beam_queue_create(Arena *arena, const CellGraph *graph, const CellOrder *order) {
    BeamQueue *queue = arena_alloc_aligned(arena, 1, sizeof *queue);
    *queue = (BeamQueue){.arena = arena, .graph = graph, .order = order};
    queue->slots = arena_alloc_aligned(arena, (size_t)graph->face_count * SWEEP_FACES, sizeof(Beam *));
    queue->nodes = ARENA_NEW(arena, NodeRanks, order->nodes.count);
    queue->path = ARENA_RAW(arena, int32_t, order->nodes.count);
    for (Line *line = queue->lines; line < queue->lines + SWEEP_FACES; line++) {
        line->by_rank = arena_alloc_zeroed(arena, (size_t)graph->cell_count, sizeof(Beam *));
        line->taken = ARENA_NEW(arena, uint32_t, graph->cell_count / RANKS_PER_WORD + 1);
    }
    return queue;
}

void beam_queue_start(BeamQueue *queue, const Face *faces, int count) {
    for (unsigned i = 0; i < queue->beam_count; i++) *beam_queue_at(queue, i)->slot = NULL;
    queue->beam_count = 0;
    queue->nodes[0].sweep = ++queue->sweep;
    float lead = EYE_EPSILONS * queue->graph->epsilon;
    for (int i = 0; i < count; i++) {
        Vec3 centre = vec3_of_floats(faces[i].centre);
        vectors_set(&queue->eyes, i, vec3_along(centre, plane_of_floats(faces[i].plane).normal, lead));
        queue->lines[i].cursor = 0;
    }
}

void beam_queue_add_chunk(BeamQueue *queue) {
    ARRAY_PUSH(queue->arena, &queue->chunks, (BeamChunk){ARENA_RAW(queue->arena, Beam, BEAMS_PER_CHUNK)});
}
