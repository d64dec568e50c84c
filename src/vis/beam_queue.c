#include "beam_queue.h"

BeamQueue *beam_queue_create(Arena *arena, const CellGraph *graph) {
    BeamQueue *queue = arena_alloc_aligned(arena, 1, sizeof *queue);
    queue->arena = arena;
    queue->graph = graph;
    queue->slots = arena_alloc_aligned(arena, (size_t)graph->face_count * SWEEP_FACES, sizeof(Beam *));
    return queue;
}

void beam_queue_add_chunk(BeamQueue *queue) {
    ARRAY_PUSH(queue->arena, &queue->chunks, ARENA_RAW(queue->arena, Beam, BEAMS_PER_CHUNK));
}

void beam_queue_reset(BeamQueue *queue) {
    for (unsigned i = 0; i < queue->beam_count; i++) *beam_queue_at(queue, i)->slot = NULL;
    queue->beam_count = 0;
}
