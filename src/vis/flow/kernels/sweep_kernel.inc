/* Portal flow (Teller, "Visibility Computations in Densely Occluded Polyhedral Environments", 1992) as a
 * sweep outward from a face of a cell.
 *
 * A beam is the set of lines through a window on that face and a window on a gate. It enters the next cell
 * and makes a beam at each further gate that lies between its separating planes. Following every chain of
 * gates takes exponential time in open space, where the chains only share out the same lines among them.
 * So beams wait at each cell until the nearer ones are done, and are merged there (merge_kernel.inc), and a
 * sweep costs little more than one beam for each gate in view.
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
    const Beam *beam;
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
            unsigned bit = (unsigned)lowest_lane(cuttings[i].bits);
            window_cut(cuttings[i].window, planes_at(&cuttings[i].planes[bit / LANE_COUNT], bit % LANE_COUNT),
                       &graph->shuffles, epsilon);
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

static void find_planes(const Sweep *sweep, Flight *flight, const Beam *beam) {
    const float epsilon = sweep->graph->epsilon;
    FloatPlane source_plane = sweep->faces[beam->face].plane;
    FloatPlane backward = gate_plane(sweep->graph, gate_reverse(beam->gate));
    unsigned outer = separators(&flight->planes[0], &beam->window, backward, &beam->source, -1, epsilon);
    unsigned inner = separators(&flight->planes[1], &beam->source, source_plane, &beam->window, 1, epsilon);
    planes_set(&flight->planes[1], SOURCE_PLANE_LANE, float_plane_times(source_plane, -1));
    flight->beam = beam;
    flight->usable = outer | (inner | 1U << SOURCE_PLANE_LANE) << LANE_COUNT;
}

/* Sorts out the gates whose frames lie outside a plane of the flight. */
static int find_steps(const Probe *probe, Step *steps, int count, float epsilon) {
    const Planes *planes = probe->flight->planes;
    const GateBlock *block = probe->block;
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
        beam->face = probe->flight->beam->face;
        beam->source = probe->flight->beam->source;
        gate_window(graph, beam->gate, &beam->window);
        cuttings = add_cutting(batch, cuttings, &beam->window, probe->flight->planes, step->crossing);
        cuttings = add_cutting(batch, cuttings, &beam->source, &probe->block->planes,
                               probe->facing.straddled & 1u << step->lane);
    }
    run_cuttings(graph, batch->cuttings, cuttings);
}

/* A line that passed through a cell would be seen from it, too. */
static inline bool known_hidden(const Sweep *sweep, const Beam *beam) {
    int cell = gate_cell(sweep->graph, beam->gate);
    return sweep->finished[cell] && !matrix_has(sweep->seen, cell, sweep->faces[beam->face].cell);
}

static void land_arrivals(const Sweep *sweep, Batch *batch, int count) {
    Beam *alive[BATCH_STEPS];
    int alive_count = 0;
    for (Beam *beam = batch->arrivals; beam < batch->arrivals + count; beam++) {
        alive[alive_count] = beam;
        alive_count += (beam->window.count != 0) & (beam->source.count != 0) & !known_hidden(sweep, beam);
    }
    for (int i = 0; i < alive_count; i++) {
        Beam *beam = alive[i];
        lanes_store(beam->boxes, beam_boxes(&beam->source, &beam->window));
        matrix_set(sweep->seen, sweep->faces[beam->face].cell, gate_cell(sweep->graph, beam->gate));
    }
    for (int i = 0; i < alive_count; i++) beam_arrive(sweep, alive[i]);
}

static void run_probes(const Sweep *sweep, Batch *batch, int count) {
    const float epsilon = sweep->graph->epsilon;
    for (Probe *probe = batch->probes; probe < batch->probes + count; probe++) {
        const Beam *beam = probe->flight->beam;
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
        int cell = gate_cell(graph, flight->beam->gate);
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
    for (int i = 0; i < face->gate_count; i++) {
        Beam beam = {.gate = face->gates[i], .face = index};
        gate_window(sweep->graph, beam.gate, &beam.window);
        beam.source = beam.window;
        lanes_store(beam.boxes, beam_boxes(&beam.source, &beam.window));
        queue_beam(sweep->queue, &beam);
    }
}

/* Follows the beams in the next cell of each source; false if there are none left. */
static bool follow_round(const Sweep *sweep, Batch *batch) {
    Beam *lists[SWEEP_FACES];
    int list_count = 0, count = 0;
    for (Line *line = sweep->queue->lines; line < sweep->queue->lines + sweep->face_count; line++)
        if (line->count) lists[list_count++] = line_take(line, sweep->graph->cell_count);
    for (int i = 0; i < list_count; i++)
        for (Beam *beam = lists[i]; beam; beam = beam->next) {
            if (count == BATCH_BEAMS) {
                follow_flights(sweep, batch, count);
                count = 0;
            }
            beam->followed = true;
            if (sweep->beams) sweep->beams[beam->face]++;
            find_planes(sweep, &batch->flights[count++], beam);
        }
    follow_flights(sweep, batch, count);
    return list_count > 0;
}

static void sweep_faces(const Sweep *sweep) {
    Batch batch;
    beam_queue_start(sweep->queue, sweep->faces, sweep->face_count);
    for (int i = 0; i < sweep->face_count; i++) queue_first_beams(sweep, i);
    while (follow_round(sweep, &batch)) {
    }
}
