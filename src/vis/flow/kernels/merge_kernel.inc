/* What becomes of a beam that enters a cluster. It is dropped if an earlier one through the same side covers
 * it, merged with a waiting one if their hull holds few lines that neither has, and queued otherwise. */
#include "kernels.h"

/* Beams can chase each other round a ring of clusters. After this many a side is opened wide. */
enum { MAX_BEAMS_PER_SIDE = 64 };

/* Lanes in `first` get the greatest of `a` over themselves and their partners, the others that of `b`. */
#define FOLD(swap, first, a, b)                                                                              \
    lanes_max(lanes_select(mask_from_bits(first), a, b), swap(lanes_select(mask_from_bits(first), b, a)))

static inline Lanes half_folded_box(const PortalWinding *winding) {
    Lanes u = lanes_load(winding->at[winding->u]), v = lanes_load(winding->at[winding->v]);
    Lanes along_u = FOLD(lanes_swap1, 0x55, u, lanes_neg(u)),
          along_v = FOLD(lanes_swap1, 0x55, v, lanes_neg(v));
    return FOLD(lanes_swap2, 0x33, along_u, along_v);
}

static inline Lanes beam_boxes(const PortalWinding *source, const PortalWinding *pass) {
    Lanes first = half_folded_box(source), second = half_folded_box(pass);
    return FOLD(lanes_swap4, 0x0f, first, second);
}

static inline bool boxes_cover(Lanes outer, Lanes inner, float margin) {
    return !lanes_above(lanes_sub(inner, outer), margin);
}

/* A measure of how many lines a beam holds: the product of its boxes' areas. */
static inline float boxes_size(Lanes boxes) {
    Lanes widths = lanes_add(boxes, lanes_swap1(boxes)), areas = lanes_mul(widths, lanes_swap2(widths));
    return lanes_first(lanes_mul(areas, lanes_swap4(areas)));
}

static inline bool windings_cover(const Beam *outer, const Beam *inner, float margin) {
    return !(points_outside(&outer->source, &inner->source, margin) |
             points_outside(&outer->pass, &inner->pass, margin));
}

static bool merge_into(Beam *waiting, const Beam *beam, const FlowGraph *graph) {
    PortalWinding source, pass;
    if (!portal_hull(&source, &waiting->source, &beam->source, graph) ||
        !portal_hull(&pass, &waiting->pass, &beam->pass, graph))
        return false;
    /* The edges of a sliver do not bound its length, but its box does. */
    Lanes boxes = beam_boxes(&source, &pass);
    if (!boxes_cover(boxes, lanes_max(lanes_load(waiting->boxes), lanes_load(beam->boxes)),
                     8 * graph->epsilon))
        return false;
    waiting->source = source;
    waiting->pass = pass;
    lanes_store(waiting->boxes, boxes);
    return true;
}

static void queue_whole_side(const Sweep *sweep, const Beam *last) {
    Beam beam = {.source = sweep->sides[last->side].winding,
                 .pass = flow_graph_side(sweep->graph, directed_entry(sweep->graph, last->portal)).winding,
                 .portal = last->portal,
                 .side = last->side};
    beam.pass.turn = last->pass.turn;
    lanes_store(beam.boxes, beam_boxes(&beam.source, &beam.pass));
    queue_beam(sweep->queue, &beam);
}

static inline void beam_arrive(const Sweep *sweep, const Beam *beam) {
    float margin = 2 * sweep->graph->epsilon, min_growth = FLT_MAX;
    Lanes boxes = lanes_load(beam->boxes);
    Beam *nearest = NULL;
    int count = 0, waiting = 0;
    for (Beam *old = *beam_queue_slot(sweep->queue, beam); old; old = old->earlier, count++) {
        Lanes old_boxes = lanes_load(old->boxes);
        if (boxes_cover(old_boxes, boxes, margin) && windings_cover(old, beam, margin)) return;
        if (old->followed) continue;
        waiting++;
        float apart = boxes_size(old_boxes) + boxes_size(boxes);
        float growth = boxes_size(lanes_max(old_boxes, boxes)) / (apart > 1e-6f ? apart : 1e-6f);
        nearest = growth < min_growth ? old : nearest;
        min_growth = growth < min_growth ? growth : min_growth;
    }
    bool alike = min_growth < sweep->effort.merge_growth || waiting >= sweep->effort.beams_per_side;
    if (count > MAX_BEAMS_PER_SIDE || (nearest && alike && merge_into(nearest, beam, sweep->graph))) return;
    if (count < MAX_BEAMS_PER_SIDE)
        queue_beam(sweep->queue, beam);
    else
        queue_whole_side(sweep, beam);
}
