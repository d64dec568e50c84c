/* The beams of a sweep: those that wait to be followed, nearest first, and all that have reached each
 * face. One thread owns a queue and uses it for one sweep after another. */
#pragma once
#include "cells.h"

enum {
    SWEEP_FACES = 8,             /* sources that are swept together */
    BUCKETS_PER_OCTAVE_LOG2 = 4, /* of the squared distance */
    BUCKET_COUNT = 36 << BUCKETS_PER_OCTAVE_LOG2,
    BEAMS_PER_CHUNK = 128,
};

/* The lines that run through both windows. */
typedef struct Beam {
    Window source, window;
    float boxes[WINDOW_POINTS]; /* around each window in turn: how far it reaches along u, -u, v and -v */
    int32_t gate;               /* `window` lies in its plane, and leads to its cell */
    int32_t face;               /* where `source` lies, counted within the sweep */
    bool followed;
    struct Beam **slot;   /* holds the last beam from this source to this face */
    struct Beam *earlier; /* the one that it held before */
    struct Beam *next;    /* in its bucket */
} Beam;

typedef struct {
    Arena *arena;
    const CellGraph *graph;
    Beam **slots;
    ARRAY(Beam *) chunks; /* beams never move */
    unsigned beam_count;
    Beam *buckets[BUCKET_COUNT];
    int nearest; /* no bucket before this one holds a beam */
} BeamQueue;

BeamQueue *beam_queue_create(Arena *arena, const CellGraph *graph);
void beam_queue_add_chunk(BeamQueue *queue);
/* Forgets the beams. None may be waiting. */
void beam_queue_reset(BeamQueue *queue);

static inline Beam *beam_queue_at(const BeamQueue *queue, unsigned index) {
    return &queue->chunks.items[index / BEAMS_PER_CHUNK][index % BEAMS_PER_CHUNK];
}

static inline Beam **beam_queue_slot(const BeamQueue *queue, const Beam *beam) {
    return &queue->slots[(size_t)gate_entry(queue->graph, beam->gate) * SWEEP_FACES + (size_t)beam->face];
}

/* A float's top bits are its logarithm, near enough. */
static inline int bucket_at(float distance_squared) {
    float at_least_one = distance_squared + 1;
    uint32_t bits;
    memcpy(&bits, &at_least_one, sizeof bits);
    uint32_t bucket = (bits - (127U << 23)) >> (23 - BUCKETS_PER_OCTAVE_LOG2);
    return bucket < BUCKET_COUNT ? (int)bucket : BUCKET_COUNT - 1;
}

/* Queues a copy of `model`. */
static inline void beam_queue_push(BeamQueue *queue, const Beam *model, float distance_squared) {
    if (queue->beam_count == (unsigned)queue->chunks.count * BEAMS_PER_CHUNK) beam_queue_add_chunk(queue);
    Beam *beam = beam_queue_at(queue, queue->beam_count++);
    beam->source = model->source;
    beam->window = model->window;
    memcpy(beam->boxes, model->boxes, sizeof beam->boxes);
    beam->gate = model->gate;
    beam->face = model->face;
    beam->followed = false;

    beam->slot = beam_queue_slot(queue, model);
    beam->earlier = *beam->slot;
    *beam->slot = beam;
    int bucket = bucket_at(distance_squared);
    beam->next = queue->buckets[bucket];
    queue->buckets[bucket] = beam;
    queue->nearest = min_int(bucket, queue->nearest);
}

/* Moves on to the nearest bucket that holds a beam, if there is one. */
static inline bool beam_queue_advance(BeamQueue *queue) {
    while (queue->nearest < BUCKET_COUNT && !queue->buckets[queue->nearest]) queue->nearest++;
    return queue->nearest < BUCKET_COUNT;
}

/* Takes a beam from that bucket, or returns null. It stays as it is until the queue is reset. */
static inline const Beam *beam_queue_pop(BeamQueue *queue) {
    Beam *beam = queue->buckets[queue->nearest];
    if (!beam) return NULL;
    queue->buckets[queue->nearest] = beam->next;
    beam->followed = true;
    return beam;
}
