/* The beams of a sweep: those that wait to be followed, in order for each source, and all that have reached
 * each side. One thread owns a queue and uses it for one sweep after another. */
#pragma once
#include "order.h"

enum {
    SWEEP_SIDES = 3, /* sources that are swept together: more gain little time, and cost memory */
    BEAMS_PER_CHUNK = 128,
    RANKS_PER_WORD = 32,
};

/* The lines that run through both windings. */
typedef struct Beam {
    PortalWinding source, pass;
    float boxes[PORTAL_POINTS]; /* around each winding in turn: how far it reaches along u, -u, v and -v */
    int32_t portal;             /* `pass` lies in its plane, and leads to its cluster */
    int32_t side;               /* where `source` lies, counted within the sweep */
    bool followed;
    struct Beam **slot;   /* holds the last beam from this source to this side */
    struct Beam *earlier; /* the one that it held before */
    struct Beam *next;    /* that waits at the same rank */
} Beam;

typedef struct {
    Beam *beams;
} BeamChunk;

/* For each source, how many clusters come before those under a node of the order. */
typedef struct {
    uint32_t ranks[PORTAL_POINTS];
    int32_t sweep; /* that they were found for */
} NodeRanks;

/* The beams that wait from one source. */
typedef struct {
    Beam **by_rank;
    uint32_t *taken; /* a bit for each rank that has any */
    int count;       /* of those bits */
    unsigned cursor; /* the rank that was followed last */
} Line;

typedef struct {
    Arena *arena;
    const FlowGraph *graph;
    const ClusterOrder *order;
    Beam **slots;
    ARRAY(BeamChunk) chunks; /* beams never move */
    unsigned beam_count;
    int32_t sweep; /* counts from 1 */
    NodeRanks *nodes;
    int32_t *path; /* room for a walk up the order */
    Vectors eyes;  /* where each source's order is seen from */
    Line lines[SWEEP_SIDES];
} BeamQueue;

BeamQueue *beam_queue_create(Arena *arena, const FlowGraph *graph, const ClusterOrder *order);
/* Forgets the last sweep, none of whose beams may be waiting. */
void beam_queue_start(BeamQueue *queue, const CoplanarPortals *sides, int count);
void beam_queue_add_chunk(BeamQueue *queue);

static inline Beam *beam_queue_at(const BeamQueue *queue, unsigned index) {
    return &queue->chunks.items[index / BEAMS_PER_CHUNK].beams[index % BEAMS_PER_CHUNK];
}

static inline Beam **beam_queue_slot(const BeamQueue *queue, const Beam *beam) {
    return &queue->slots[(size_t)directed_entry(queue->graph, beam->portal) * SWEEP_SIDES +
                         (size_t)beam->side];
}
