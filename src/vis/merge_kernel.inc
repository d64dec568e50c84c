/* What becomes of a beam that reaches a gate: it is dropped if an earlier one covers it, merged with a
 * waiting one if their hull holds few lines that neither has, and queued by itself otherwise. */
#include "kernels.h"

/* Hulls can chase each other round a ring of cells. After this many beams a gate is opened wide. */
enum { MOST_VISITS = 64 };

typedef struct {
    Lanes source, window;
} ExtentLanes;

static inline ExtentLanes extent_load(const Extent *extent) {
    return (ExtentLanes){lanes_load(extent->source), lanes_load(extent->window)};
}

static inline void extent_store(Extent *extent, ExtentLanes lanes) {
    lanes_store(extent->source, lanes.source);
    lanes_store(extent->window, lanes.window);
}

static inline ExtentLanes extent_hull(ExtentLanes a, ExtentLanes b) {
    return (ExtentLanes){lanes_max(a.source, b.source), lanes_max(a.window, b.window)};
}

static inline bool extent_covers(ExtentLanes outer, ExtentLanes inner, float epsilon) {
    Lanes excess = lanes_max(lanes_sub(inner.source, outer.source), lanes_sub(inner.window, outer.window));
    return lanes_above(excess, 2 * epsilon) == 0;
}

/* A measure of how many lines a beam holds: the product of its windows' box areas. */
static inline float extent_size(ExtentLanes extent) {
    Lanes widths = lanes_mul(lanes_add(extent.source, lanes_swap1(extent.source)),
                             lanes_add(extent.window, lanes_swap1(extent.window)));
    return lanes_first(lanes_mul(widths, lanes_swap2(widths)));
}

static inline void merge_into(BeamQueue *queue, Visit *visit, const Beam *beam, ExtentLanes extent,
                              float epsilon) {
    Beam *waiting = &queue->beams.items[visit->beam];
    ExtentLanes old = extent_load(&visit->extent);
    extent_store(&visit->extent, extent_hull(old, extent));
    if (waiting->merged || !extent_covers(extent, old, epsilon)) {
        waiting->merged = true;
        return;
    }
    waiting->source = beam->source;
    waiting->window = beam->window;
}

static inline void queue_beam(const Sweep *sweep, const Beam *beam, ExtentLanes extent, bool wide_open) {
    const Outline *face = &sweep->faces[beam->face].outline;
    const Outline *opening = &sweep->graph->openings[gate_opening(beam->gate)].outline;
    float x = opening->centre[0] - face->centre[0], y = opening->centre[1] - face->centre[1],
          z = opening->centre[2] - face->centre[2];
    Beam *queued = beam_queue_push(sweep->queue, beam->gate, beam->face, bucket_at(x * x + y * y + z * z));
    queued->source = beam->source;
    queued->window = beam->window;
    queued->merged = wide_open;
    if (wide_open) extent = (ExtentLanes){lanes_load(face->bounds.dist), lanes_load(opening->bounds.dist)};
    extent_store(&sweep->queue->visits.items[queued->visit].extent, extent);
}

static inline void beam_arrive(const Sweep *sweep, const Beam *beam, ExtentLanes extent) {
    BeamQueue *queue = sweep->queue;
    float epsilon = sweep->graph->epsilon, least_growth = FLT_MAX;
    Visit *nearest = NULL;
    int visits = 0, waiting = 0;
    for (int32_t i = queue->last_visit[beam_slot(beam->gate, beam->face)]; i != NO_INDEX; visits++) {
        Visit *visit = &queue->visits.items[i];
        i = visit->next;
        ExtentLanes old = extent_load(&visit->extent);
        if (extent_covers(old, extent, epsilon)) return;
        if (visit->beam == NO_INDEX) continue;
        waiting++;
        float apart = extent_size(old) + extent_size(extent);
        float growth = extent_size(extent_hull(old, extent)) / (apart > 1e-6f ? apart : 1e-6f);
        nearest = growth < least_growth ? visit : nearest;
        least_growth = growth < least_growth ? growth : least_growth;
    }
    if (nearest && (least_growth < sweep->effort.merge_growth || waiting >= sweep->effort.beams_per_gate))
        merge_into(queue, nearest, beam, extent, epsilon);
    else
        queue_beam(sweep, beam, extent, visits >= MOST_VISITS);
}
