#include "beam_queue.h"

BeamQueue *beam_queue_create(Arena *arena, const CellGraph *graph) {
    BeamQueue *queue = arena_alloc_aligned(arena, 1, sizeof *queue);
    size_t slots = (size_t)graph->opening_count * 2 * SWEEP_FACES;
    queue->arena = arena;
    queue->last_visit = ARENA_RAW(arena, int32_t, slots);
    for (size_t i = 0; i < slots; i++) queue->last_visit[i] = NO_INDEX;
    for (int i = 0; i < BUCKET_COUNT; i++) queue->buckets[i] = NO_INDEX;
    beam_queue_reset(queue);
    return queue;
}

void beam_queue_reset(BeamQueue *queue) {
    for (int i = 0; i < queue->visits.count; i++) queue->last_visit[queue->visits.items[i].slot] = NO_INDEX;
    queue->visits.count = queue->beams.count = 0;
    queue->unused_beam = NO_INDEX;
    queue->nearest = BUCKET_COUNT;
}
