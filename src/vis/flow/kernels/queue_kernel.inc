/* Putting beams in line and taking them out. A cluster's rank is worked out when a beam first reaches it, so
 * the clusters out of view cost nothing. */
#include "vis/flow/beam_queue.h"

static void rank_node(BeamQueue *queue, int node) {
    const OrderNode *nodes = queue->order->nodes.items;
    int length = 0;
    for (; queue->nodes[node].sweep != queue->sweep; node = nodes[node].parent) queue->path[length++] = node;
    IntLanes ranks = ints_load(queue->nodes[node].ranks);
    while (length > 0) {
        node = queue->path[--length];
        /* Of two siblings, the first is taken to be nearer an eye that is on their plane. */
        Lanes height = heights_over(vectors_all(&queue->eyes), nodes[node].plane);
        Mask beyond = node % 2 ? lanes_lt(height, lanes_zero()) : lanes_le(height, lanes_zero());
        ranks = ints_add(
            ranks, ints_select(beyond, ints_splat((uint32_t)nodes[node].sibling_clusters), ints_splat(0)));
        ints_store(queue->nodes[node].ranks, ranks);
        queue->nodes[node].sweep = queue->sweep;
    }
}

static inline void line_add(BeamQueue *queue, Beam *beam) {
    int node = queue->order->node_of_cluster[directed_target(queue->graph, beam->portal)];
    if (queue->nodes[node].sweep != queue->sweep) rank_node(queue, node);
    uint32_t rank = queue->nodes[node].ranks[beam->side];
    Line *line = &queue->lines[beam->side];
    beam->next = line->by_rank[rank];
    line->by_rank[rank] = beam;
    line->count += !beam->next;
    line->taken[rank / RANKS_PER_WORD] |= 1U << rank % RANKS_PER_WORD;
}

/* Queues a copy of `model`. */
static inline void queue_beam(BeamQueue *queue, const Beam *model) {
    if (queue->beam_count == (unsigned)queue->chunks.count * BEAMS_PER_CHUNK) beam_queue_add_chunk(queue);
    Beam *beam = beam_queue_at(queue, queue->beam_count++);
    beam->source = model->source;
    beam->pass = model->pass;
    lanes_store(beam->boxes, lanes_load(model->boxes));
    beam->portal = model->portal;
    beam->side = model->side;
    beam->followed = false;
    beam->slot = beam_queue_slot(queue, model);
    beam->earlier = *beam->slot;
    *beam->slot = beam;
    line_add(queue, beam);
}

/* The beams of the next cluster, as a list, from a line that has some. Where a plane cuts through the source,
 * lines cross it both ways; those that run against the order wait until the cursor comes round again. */
static inline Beam *line_take(Line *line, int cluster_count) {
    unsigned word = line->cursor / RANKS_PER_WORD, last_word = (unsigned)cluster_count / RANKS_PER_WORD;
    unsigned bits = line->taken[word] & ~0U << line->cursor % RANKS_PER_WORD;
    while (!bits) {
        word = word == last_word ? 0 : word + 1;
        bits = line->taken[word];
    }
    line->taken[word] ^= bits & -bits;
    line->count--;
    line->cursor = word * RANKS_PER_WORD + (unsigned)lowest_lane(bits);
    Beam *first = line->by_rank[line->cursor];
    line->by_rank[line->cursor] = NULL;
    return first;
}
