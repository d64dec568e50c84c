/* Portal flow (Teller, "Visibility Computations in Densely Occluded Polyhedral Environments", 1992) as a
 * sweep outward from a face of a cell.
 *
 * A beam is the set of lines through a window on that face and a window on a gate. It enters the next cell
 * and makes a beam at each further gate that lies between its separating planes. Following every chain of
 * gates takes exponential time in open space, where the chains only share out the same lines among them.
 * So beams wait at their gates in order of distance and are merged there (merge_kernel.inc), and a sweep
 * costs little more than one beam for each gate in view.
 *
 * One beam is a long chain of dependent steps and coin-toss branches. Hence several faces are swept at
 * once, and each step is a loop, mostly without branches, over a batch of beams. */
#include "kernels.h"

enum {
    BATCH_BEAMS = 32,
    BATCH_BLOCKS = 32,
    BATCH_STEPS = BATCH_BLOCKS * LANE_COUNT,
    SOURCE_PLANE_LANE = LANE_COUNT - 1 /* takes the place of a source's eighth edge, which is rare */
};

/* A beam on its way through a cell. */
typedef struct {
    Beam beam;
    Planes planes[2]; /* through the window's edges; through the source's */
    unsigned usable;  /* a bit for each of them */
} Flight;

/* A flight and eight of the gates that it may leave by. */
typedef struct {
    const Flight *flight;
    const GateBlock *block;
    Facing facing;
} Probe;

/* A gate that a probe could not rule out. */
typedef struct {
    const Probe *probe;
    int lane;
    unsigned crossing; /* the flight's planes that may cut it */
} Step;

/* Cuts that a window is still to get. */
typedef struct {
    Window *window;
    const Planes *planes;
    unsigned bits; /* 0-7 for planes[0], 8-15 for planes[1] */
} Cutting;

typedef struct {
    Flight flights[BATCH_BEAMS];
    Probe probes[BATCH_BLOCKS];
    Step steps[BATCH_STEPS];
    Beam arrivals[BATCH_STEPS];
    Extent extents[BATCH_STEPS];
    Cutting cuttings[2 * BATCH_STEPS];
} Batch;

static inline int add_cutting(Batch *batch, int count, Window *window, const Planes *planes, unsigned bits) {
    batch->cuttings[count] = (Cutting){window, planes, bits};
    return count + (bits != 0);
}

/* Gives each window one cut per round, so that successive cuts do not wait for each other. */
static void run_cuttings(const CellGraph *graph, Cutting *cuttings, int count) {
    const float epsilon = graph->epsilon;
    while (count > 0) {
        for (int i = 0; i < count; i++) {
            int bit = lowest_lane(cuttings[i].bits);
            window_cut(cuttings[i].window, planes_at(&cuttings[i].planes[bit / LANE_COUNT], bit % LANE_COUNT),
                       &graph->cut_table, epsilon);
        }
        int left = 0;
        for (int i = 0; i < count; i++) {
            Cutting cutting = cuttings[i];
            cutting.bits &= cutting.bits - 1;
            cuttings[left] = cutting;
            left += (cutting.bits != 0) & (cutting.window->count != 0);
        }
        count = left;
    }
}

/* Sets a window to its outline; returns which of the planes put in `bounds` cut that down to `extent`. */
static inline unsigned window_from_extent(Window *window, Planes *bounds, const Outline *outline,
                                          const float *extent, float epsilon) {
    *window = outline->window;
    *bounds = outline->bounds;
    lanes_store(bounds->dist, lanes_load(extent));
    return lanes_above(lanes_sub(lanes_load(outline->bounds.dist), lanes_load(extent)), epsilon);
}

static int take_flights(const Sweep *sweep, Batch *batch) {
    const CellGraph *graph = sweep->graph;
    int count = 0, cuttings = 0;
    for (const Beam *waiting; count < BATCH_BEAMS && (waiting = beam_queue_pop(sweep->queue));) {
        Flight *flight = &batch->flights[count++];
        Beam *beam = &flight->beam;
        *beam = *waiting;
        if (!beam->merged) continue;
        const Extent *extent = &sweep->queue->visits.items[beam->visit].extent;
        unsigned bits = window_from_extent(&beam->window, &flight->planes[0],
                                           &graph->openings[gate_opening(beam->gate)].outline, extent->window,
                                           graph->epsilon);
        beam->window.turn = gate_sign(beam->gate);
        cuttings = add_cutting(batch, cuttings, &beam->window, &flight->planes[0], bits);
        bits = window_from_extent(&beam->source, &flight->planes[1], &sweep->faces[beam->face].outline,
                                  extent->source, graph->epsilon);
        cuttings = add_cutting(batch, cuttings, &beam->source, &flight->planes[1], bits);
    }
    run_cuttings(graph, batch->cuttings, cuttings);
    return count;
}

static void find_planes(const Sweep *sweep, Flight *flights, int count) {
    const float epsilon = sweep->graph->epsilon;
    for (Flight *flight = flights; flight < flights + count; flight++) {
        const Beam *beam = &flight->beam;
        FloatPlane source_plane = sweep->faces[beam->face].plane;
        FloatPlane backward = gate_plane(sweep->graph, gate_reverse(beam->gate));
        unsigned far = separators(&flight->planes[0], &beam->window, backward, &beam->source, -1, epsilon);
        unsigned near =
            separators(&flight->planes[1], &beam->source, source_plane, &beam->window, 1, epsilon);
        planes_set(&flight->planes[1], SOURCE_PLANE_LANE, float_plane_times(source_plane, -1));
        flight->usable = far | (near | 1u << SOURCE_PLANE_LANE) << LANE_COUNT;
    }
}

/* Sorts out the gates whose rectangles lie outside a plane of the flight. */
static int find_steps(const Probe *probe, Step *steps, int count, float epsilon) {
    const Planes *planes = probe->flight->planes;
    const GateBlock *block = probe->block;
    for (unsigned ahead = probe->facing.ahead; ahead; ahead &= ahead - 1) {
        int lane = lowest_lane(ahead);
        Lanes3 centre = vectors_one(&block->centre, lane), half_u = vectors_one(&block->half_u, lane),
               half_v = vectors_one(&block->half_v, lane);
        Span far =
            rectangle_span(centre, half_u, half_v, planes_normals(&planes[0]), lanes_load(planes[0].dist));
        Span near =
            rectangle_span(centre, half_u, half_v, planes_normals(&planes[1]), lanes_load(planes[1].dist));
        unsigned inside = lanes_below(far.low, -epsilon) | lanes_below(near.low, -epsilon) << LANE_COUNT;
        unsigned outside = lanes_above(far.high, epsilon) | lanes_above(near.high, epsilon) << LANE_COUNT;
        inside |= (probe->facing.parallel >> lane & 1) << (LANE_COUNT + SOURCE_PLANE_LANE);
        steps[count] = (Step){probe, lane, outside & probe->flight->usable};
        count += (probe->flight->usable & ~inside) == 0;
    }
    return count;
}

/* Cuts each step's gate to its flight, and the source to the back of the gate. */
static void make_arrivals(const CellGraph *graph, Batch *batch, int count) {
    int cuttings = 0;
    for (int i = 0; i < count; i++) {
        const Step *step = &batch->steps[i];
        const Probe *probe = step->probe;
        Beam *beam = &batch->arrivals[i];
        beam->gate = probe->block->gates[step->lane];
        beam->face = probe->flight->beam.face;
        beam->source = probe->flight->beam.source;
        beam->window = gate_window(graph, beam->gate);
        cuttings = add_cutting(batch, cuttings, &beam->window, probe->flight->planes, step->crossing);
        cuttings = add_cutting(batch, cuttings, &beam->source, &probe->block->planes,
                               probe->facing.straddled & 1u << step->lane);
    }
    run_cuttings(graph, batch->cuttings, cuttings);
}

static inline ExtentLanes beam_extent(const Sweep *sweep, const Beam *beam) {
    const Outline *face = &sweep->faces[beam->face].outline;
    const Outline *opening = &sweep->graph->openings[gate_opening(beam->gate)].outline;
    return (ExtentLanes){window_span(&beam->source, planes_normals(&face->bounds)).high,
                         window_span(&beam->window, planes_normals(&opening->bounds)).high};
}

static void land_arrivals(const Sweep *sweep, Batch *batch, int count) {
    const Beam *alive[BATCH_STEPS];
    int alive_count = 0;
    for (const Beam *beam = batch->arrivals; beam < batch->arrivals + count; beam++) {
        alive[alive_count] = beam;
        alive_count += (beam->window.count != 0) & (beam->source.count != 0);
    }
    for (int i = 0; i < alive_count; i++) {
        extent_store(&batch->extents[i], beam_extent(sweep, alive[i]));
        matrix_set(sweep->seen, sweep->faces[alive[i]->face].cell, gate_cell(sweep->graph, alive[i]->gate));
    }
    beam_queue_reserve(sweep->queue, alive_count);
    for (int i = 0; i < alive_count; i++) beam_arrive(sweep, alive[i], extent_load(&batch->extents[i]));
}

static void run_probes(const Sweep *sweep, Batch *batch, int count) {
    const float epsilon = sweep->graph->epsilon;
    for (Probe *probe = batch->probes; probe < batch->probes + count; probe++) {
        const Beam *beam = &probe->flight->beam;
        probe->facing = gates_facing(probe->block, &beam->source, sweep->faces[beam->face].plane, epsilon);
    }
    int steps = 0;
    for (int i = 0; i < count; i++) steps = find_steps(&batch->probes[i], batch->steps, steps, epsilon);
    make_arrivals(sweep->graph, batch, steps);
    land_arrivals(sweep, batch, steps);
}

static void follow_flights(const Sweep *sweep, Batch *batch, int count) {
    const CellGraph *graph = sweep->graph;
    int probes = 0;
    for (const Flight *flight = batch->flights; flight < batch->flights + count; flight++) {
        if (flight->beam.source.count == 0 || flight->beam.window.count == 0) continue;
        int cell = gate_cell(graph, flight->beam.gate);
        for (int block = graph->first_block[cell]; block < graph->first_block[cell + 1]; block++) {
            if (probes == BATCH_BLOCKS) {
                run_probes(sweep, batch, probes);
                probes = 0;
            }
            batch->probes[probes++] = (Probe){.flight = flight, .block = &graph->blocks[block]};
        }
    }
    run_probes(sweep, batch, probes);
}

/* A gate of the face is both windows of its first beam, which thus has no separators. */
static void queue_first_beams(const Sweep *sweep, int index) {
    const Face *face = &sweep->faces[index];
    beam_queue_reserve(sweep->queue, face->gate_count);
    for (int i = 0; i < face->gate_count; i++) {
        Beam beam = {.gate = face->gates[i], .face = index};
        beam.source = beam.window = gate_window(sweep->graph, beam.gate);
        queue_beam(sweep, &beam, beam_extent(sweep, &beam), false);
    }
}

static void sweep_faces(const Sweep *sweep) {
    Batch batch;
    for (int i = 0; i < sweep->face_count; i++) queue_first_beams(sweep, i);
    while (beam_queue_advance(sweep->queue)) {
        int count = take_flights(sweep, &batch);
        find_planes(sweep, batch.flights, count);
        follow_flights(sweep, &batch, count);
    }
    beam_queue_reset(sweep->queue);
}
