/* The beams that wait to be followed, nearest first, and the memory of all that have reached each gate.
 * One thread owns a queue and uses it for one sweep after another. */
#pragma once
#include "cells.h"

enum {
    SWEEP_FACES = 16, /* sources that are swept together */
    NO_INDEX = -1,
    BUCKETS_PER_OCTAVE_LOG2 = 3, /* of the squared distance */
    BUCKET_COUNT = 40 << BUCKETS_PER_OCTAVE_LOG2,
};

/* The lines that run through both windows. */
typedef struct {
    Window source, window;
    int32_t gate;  /* where `window` lies */
    int32_t face;  /* where `source` lies, counted within the sweep */
    int32_t visit; /* its record */
    int32_t next;  /* in its bucket, or among the unused */
    bool merged;   /* the windows are stale: the extent of the visit stands for them */
} Beam;

/* The octagons around a beam's windows, as distances along the `bounds` of their outlines. */
typedef struct {
    float source[WINDOW_POINTS], window[WINDOW_POINTS];
} Extent;

typedef struct {
    Extent extent;
    int32_t beam; /* NO_INDEX once it has been followed */
    int32_t next; /* the visit before, of the same gate from the same face */
    int32_t slot;
} Visit;

typedef struct {
    Arena *arena;
    int32_t *last_visit; /* by slot: gate * SWEEP_FACES + face */
    ARRAY(Visit) visits;
    ARRAY(Beam) beams;
    int32_t unused_beam;
    int32_t buckets[BUCKET_COUNT];
    int nearest; /* no bucket before this one holds a beam */
} BeamQueue;

BeamQueue *beam_queue_create(Arena *arena, const CellGraph *graph);

/* Makes room for `count` more calls of beam_queue_push. Pointers into the queue die. */
static inline void beam_queue_reserve(BeamQueue *queue, int count) {
    ARRAY_RESERVE(queue->arena, &queue->visits, count);
    ARRAY_RESERVE(queue->arena, &queue->beams, count);
}

/* Forgets the visits. No beam may be waiting. */
void beam_queue_reset(BeamQueue *queue);

static inline int beam_slot(int gate, int face) { return gate * SWEEP_FACES + face; }

/* A float's top bits are its logarithm, near enough. */
static inline int bucket_at(float distance_squared) {
    float at_least_one = distance_squared + 1;
    uint32_t bits;
    memcpy(&bits, &at_least_one, sizeof bits);
    uint32_t bucket = (bits - (127u << 23)) >> (23 - BUCKETS_PER_OCTAVE_LOG2);
    return bucket < BUCKET_COUNT ? (int)bucket : BUCKET_COUNT - 1;
}

/* Queues a new beam and its visit; the caller fills in the windows, `merged` and the extent. */
static inline Beam *beam_queue_push(BeamQueue *queue, int gate, int face, int bucket) {
    int32_t index = queue->unused_beam, slot = beam_slot(gate, face);
    if (index == NO_INDEX)
        index = queue->beams.count++;
    else
        queue->unused_beam = queue->beams.items[index].next;

    Beam *beam = &queue->beams.items[index];
    beam->gate = gate;
    beam->face = face;
    beam->visit = queue->visits.count++;
    beam->next = queue->buckets[bucket];
    queue->buckets[bucket] = index;
    queue->nearest = bucket < queue->nearest ? bucket : queue->nearest;

    Visit *visit = &queue->visits.items[beam->visit];
    visit->beam = index;
    visit->next = queue->last_visit[slot];
    visit->slot = slot;
    queue->last_visit[slot] = beam->visit;
    return beam;
}

/* Moves on to the nearest bucket that holds a beam, if there is one. */
static inline bool beam_queue_advance(BeamQueue *queue) {
    while (queue->nearest < BUCKET_COUNT && queue->buckets[queue->nearest] == NO_INDEX) queue->nearest++;
    return queue->nearest < BUCKET_COUNT;
}

/* Takes a beam from that bucket, or returns NULL. It is good until the next push. */
static inline const Beam *beam_queue_pop(BeamQueue *queue) {
    int32_t index = queue->buckets[queue->nearest];
    if (index == NO_INDEX) return NULL;
    Beam *beam = &queue->beams.items[index];
    queue->buckets[queue->nearest] = beam->next;
    queue->visits.items[beam->visit].beam = NO_INDEX;
    beam->next = queue->unused_beam;
    queue->unused_beam = index;
    return beam;
}
