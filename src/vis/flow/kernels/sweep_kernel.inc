/* Portal flow (Teller, "Visibility Computations in Densely Occluded Polyhedral Environments", 1992) as a
 * sweep outward from one side of a cluster.
 *
 * A beam is the set of lines through two windings: its source, on that side, and its pass, on a later portal.
 * It enters the next cluster, and makes a new beam at each further portal of which some part lies between its
 * separating planes (clip_kernel.inc). Following every chain of portals takes exponential time in open space,
 * where the chains only share out the same lines among them. So beams wait at each cluster until the nearer
 * ones are done, and are merged there (merge_kernel.inc). A sweep then costs little more than one beam for
 * each portal in view.
 *
 * One beam is a long chain of dependent steps and coin-toss branches. Hence several sides are swept at once,
 * and each step is a loop, mostly without branches, over a batch of beams. */
#include "kernels.h"

enum {
    BATCH_BEAMS = 32,
    BATCH_BLOCKS = 32,
    BATCH_EXITS = BATCH_BLOCKS * LANE_COUNT,
    SOURCE_PLANE_LANE = LANE_COUNT - 1 /* takes the place of a source's eighth edge, which is rare */
};

/* A beam on its way through a cluster. */
typedef struct {
    const Beam *beam;
    PlaneLanes planes[2]; /* through the edges of the pass; through the source's */
    unsigned usable;      /* a bit for each of them */
} Flight;

/* A flight and eight of the portals that it may leave by. */
typedef struct {
    const Flight *flight;
    const PortalBlock *block;
    Facing facing;
} Probe;

/* A portal that a probe could not rule out. */
typedef struct {
    const Probe *probe;
    int lane;
    unsigned crossing; /* the flight's planes that may cut it */
} Exit;

/* Cuts that a winding is still to get. */
typedef struct {
    PortalWinding *winding;
    const PlaneLanes *planes;
    unsigned bits; /* 0-7 for planes[0], 8-15 for planes[1] */
} Clipping;

typedef struct {
    Flight flights[BATCH_BEAMS];
    Probe probes[BATCH_BLOCKS];
    Exit exits[BATCH_EXITS];
    Beam arrivals[BATCH_EXITS];

    Clipping clippings[2 * BATCH_EXITS];
} Batch;

static inline int add_clipping(Batch *batch, int count, PortalWinding *winding, const PlaneLanes *planes,
                               unsigned bits) {
    batch->clippings[count] = (Clipping){winding, planes, bits};
    return count + (bits != 0);
}

/* Gives each winding one cut per round, so that successive cuts do not wait for each other. */
static void run_clippings(const FlowGraph *graph, Clipping *clippings, int count) {
    const float epsilon = graph->epsilon;
    while (count > 0) {
        for (int i = 0; i < count; i++) {
            unsigned bit = (unsigned)lowest_lane(clippings[i].bits);
            portal_clip(clippings[i].winding,
                        planes_at(&clippings[i].planes[bit / LANE_COUNT], bit % LANE_COUNT), &graph->shuffles,
                        epsilon);
        }
        int left = 0;
        for (int i = 0; i < count; i++) {
            Clipping clipping = clippings[i];
            clipping.bits &= clipping.bits - 1;
            clippings[left] = clipping;
            left += (clipping.bits != 0) & (clipping.winding->count != 0);
        }
        count = left;
    }
}

static void find_planes(const Sweep *sweep, Flight *flight, const Beam *beam) {
    const float epsilon = sweep->graph->epsilon;
    FloatPlane source_plane = sweep->sides[beam->side].plane;
    FloatPlane backward = directed_plane(sweep->graph, directed_reverse(beam->portal));
    unsigned outer = separators(&flight->planes[0], &beam->pass, backward, &beam->source, -1, epsilon);
    unsigned inner = separators(&flight->planes[1], &beam->source, source_plane, &beam->pass, 1, epsilon);
    planes_set(&flight->planes[1], SOURCE_PLANE_LANE, float_plane_times(source_plane, -1));
    flight->beam = beam;
    flight->usable = outer | (inner | 1U << SOURCE_PLANE_LANE) << LANE_COUNT;
}

/* Sorts out the portals whose frames lie outside a plane of the flight. */
static int find_exits(const Probe *probe, Exit *exits, int count, float epsilon) {
    const PlaneLanes *planes = probe->flight->planes;
    const PortalBlock *block = probe->block;
    for (unsigned ahead = probe->facing.ahead; ahead; ahead &= ahead - 1) {
        int lane = lowest_lane(ahead);
        Lanes3 centre = vectors_one(&block->centre, lane), half_u = vectors_one(&block->half_u, lane),
               half_v = vectors_one(&block->half_v, lane);
        Range outer =
            frame_span(centre, half_u, half_v, planes_normals(&planes[0]), lanes_load(planes[0].dist));
        Range inner =
            frame_span(centre, half_u, half_v, planes_normals(&planes[1]), lanes_load(planes[1].dist));
        unsigned inside = lanes_below(outer.low, -epsilon) | lanes_below(inner.low, -epsilon) << LANE_COUNT;
        unsigned outside = lanes_above(outer.high, epsilon) | lanes_above(inner.high, epsilon) << LANE_COUNT;
        inside |= (probe->facing.parallel >> lane & 1) << (LANE_COUNT + SOURCE_PLANE_LANE);
        exits[count] = (Exit){probe, lane, outside & probe->flight->usable};
        count += (probe->flight->usable & ~inside) == 0;
    }
    return count;
}

/* Clips each exit's portal to its flight's planes, and the source to the back of the portal. */
static void make_arrivals(const FlowGraph *graph, Batch *batch, int count) {
    int clippings = 0;
    for (int i = 0; i < count; i++) {
        const Exit *way = &batch->exits[i];
        const Probe *probe = way->probe;
        Beam *beam = &batch->arrivals[i];
        beam->portal = probe->block->portals[way->lane];
        beam->side = probe->flight->beam->side;
        beam->source = probe->flight->beam->source;
        directed_winding(graph, beam->portal, &beam->pass);
        clippings = add_clipping(batch, clippings, &beam->pass, probe->flight->planes, way->crossing);
        clippings = add_clipping(batch, clippings, &beam->source, &probe->block->planes,
                                 probe->facing.straddled & 1u << way->lane);
    }
    run_clippings(graph, batch->clippings, clippings);
}

/* A line that passed through a cluster would be seen from it, too. */
static inline bool known_hidden(const Sweep *sweep, const Beam *beam) {
    int cluster = directed_target(sweep->graph, beam->portal);
    return sweep->finished[cluster] && !matrix_has(sweep->pvs, cluster, sweep->sides[beam->side].cluster);
}

static void land_arrivals(const Sweep *sweep, Batch *batch, int count) {
    Beam *alive[BATCH_EXITS];
    int alive_count = 0;
    for (Beam *beam = batch->arrivals; beam < batch->arrivals + count; beam++) {
        alive[alive_count] = beam;
        alive_count += (beam->pass.count != 0) & (beam->source.count != 0) & !known_hidden(sweep, beam);
    }
    for (int i = 0; i < alive_count; i++) {
        Beam *beam = alive[i];
        lanes_store(beam->boxes, beam_boxes(&beam->source, &beam->pass));
        int cluster = directed_target(sweep->graph, beam->portal);
        sweep->rows[beam->side][(unsigned)cluster / 64] |= matrix_bit(cluster);
    }
    for (int i = 0; i < alive_count; i++) beam_arrive(sweep, alive[i]);
}

static void run_probes(const Sweep *sweep, Batch *batch, int count) {
    const float epsilon = sweep->graph->epsilon;
    for (Probe *probe = batch->probes; probe < batch->probes + count; probe++) {
        const Beam *beam = probe->flight->beam;
        probe->facing = portals_facing(probe->block, &beam->source, sweep->sides[beam->side].plane, epsilon);
    }
    int exits = 0;
    for (int i = 0; i < count; i++) exits = find_exits(&batch->probes[i], batch->exits, exits, epsilon);
    make_arrivals(sweep->graph, batch, exits);
    land_arrivals(sweep, batch, exits);
}

static void follow_flights(const Sweep *sweep, Batch *batch, int count) {
    const FlowGraph *graph = sweep->graph;
    int probes = 0;
    for (const Flight *flight = batch->flights; flight < batch->flights + count; flight++) {
        int cluster = directed_target(graph, flight->beam->portal);
        for (int block = graph->first_block[cluster]; block < graph->first_block[cluster + 1]; block++) {
            if (probes == BATCH_BLOCKS) {
                run_probes(sweep, batch, probes);
                probes = 0;
            }
            batch->probes[probes++] = (Probe){.flight = flight, .block = &graph->blocks[block]};
        }
    }
    run_probes(sweep, batch, probes);
}

/* A portal of the side is both windings of its first beam, which thus has no separators. */
static void queue_first_beams(const Sweep *sweep, int index) {
    const CoplanarPortals *side = &sweep->sides[index];
    for (int i = 0; i < side->portal_count; i++) {
        Beam beam = {.portal = side->portals[i], .side = index};
        directed_winding(sweep->graph, beam.portal, &beam.pass);
        beam.source = beam.pass;
        lanes_store(beam.boxes, beam_boxes(&beam.source, &beam.pass));
        queue_beam(sweep->queue, &beam);
    }
}

/* Follows the beams in the next cluster of each source; false if there are none left. */
static bool follow_round(const Sweep *sweep, Batch *batch) {
    Beam *lists[SWEEP_SIDES];
    int list_count = 0, count = 0;
    for (Line *line = sweep->queue->lines; line < sweep->queue->lines + sweep->side_count; line++)
        if (line->count) lists[list_count++] = line_take(line, sweep->graph->cluster_count);
    for (int i = 0; i < list_count; i++)
        for (Beam *beam = lists[i]; beam; beam = beam->next) {
            if (count == BATCH_BEAMS) {
                follow_flights(sweep, batch, count);
                count = 0;
            }
            beam->followed = true;
            if (sweep->beams) sweep->beams[beam->side]++;
            find_planes(sweep, &batch->flights[count++], beam);
        }
    follow_flights(sweep, batch, count);
    return list_count > 0;
}

static void sweep_sides(const Sweep *sweep) {
    Batch batch;
    beam_queue_start(sweep->queue, sweep->sides, sweep->side_count);
    for (int i = 0; i < sweep->side_count; i++) queue_first_beams(sweep, i);
    while (follow_round(sweep, &batch)) {
    }
}
