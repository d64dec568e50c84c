/* Building the flow's graph from the .prt's: cut each portal into pieces of at most eight points, sort the
 * directed portals by the cluster that they leave, gather the coplanar ones into sides, and lay each
 * cluster's out in blocks of eight. */
#include "graph.h"
#include "core/base/system/gathering.h"

/* Gaps narrower than this are closed, or lines that graze along walls and through corners would count. */
#define SIGHT_EPSILON 0.02
/* In very large maps it grows to stay above the rounding of floats. */
#define EPSILON_PER_UNIT 2e-6
#define MIN_PORTAL_AREA 1e-6

enum { PORTALS_PER_TASK = 256, CLUSTERS_PER_TASK = 64 };

typedef ARRAY(FlowPortal) FlowPortals;

typedef struct {
    const PortalGraph *input;
    FlowGraph *graph;
    Gathering *gathering;
    FlowPortal *flow_portals;
    int32_t *portals;
    const int32_t *starts; /* of each cluster's portals */
    bool *starts_side;     /* by place among those */
    PortalBlock *blocks;
} Building;

static void set_centre(float centre[3], Vec3 point) {
    for (int axis = 0; axis < 3; axis++) centre[axis] = (float)point.at[axis];
}

static void add_flow_portals(Arena *arena, FlowPortals *flow_portals, const Portal *portal, Vec3 origin) {
    Winding winding = portal->winding;
    Vec3 area = winding_area_vector(winding);
    if (vec3_length(area) < MIN_PORTAL_AREA) return;
    int axis = portal_axis(area), turned = area.at[axis] > 0;
    if (turned) winding = winding_reverse(arena, winding);
    Vec3 normal = vec3_unit(turned ? area : vec3_negate(area));
    double dist = vec3_dot(normal, vec3_sub(winding_centre(winding), origin));
    FlowPortal flow_portal = {.plane = floats_of_plane((Plane){normal, dist}),
                              .clusters = {portal->clusters[!turned], portal->clusters[turned]}};

    /* The pieces are a fan about the first point. */
    Vec3 points[PORTAL_POINTS] = {vec3_sub(winding.points[0], origin)};
    for (int first = 1; first < winding.count - 1; first += PORTAL_POINTS - 2) {
        int count = min_int(1 + winding.count - first, PORTAL_POINTS);
        for (int i = 1; i < count; i++) points[i] = vec3_sub(winding.points[first + i - 1], origin);
        flow_portal.winding = portal_from_points(points, count, axis);
        set_centre(flow_portal.centre, winding_centre((Winding){points, count}));
        ARRAY_PUSH(arena, flow_portals, flow_portal);
    }
}

static void find_origin(FlowGraph *graph, const PortalGraph *input) {
    Box box = box_empty();
    for (int i = 0; i < input->portals.count; i++)
        box = box_union(box, winding_box(input->portals.items[i].winding));
    Vec3 centre = box_centre(box);
    graph->origin = vec3(floor(centre.x), floor(centre.y), floor(centre.z));
    double radius = box_is_empty(box) ? 0 : vec3_distance(box.max, centre);
    graph->epsilon = (float)max_of(SIGHT_EPSILON, EPSILON_PER_UNIT * radius);
}

static void make_flow_portals(void *context, int first, int end, Worker *worker) {
    const Building *building = context;
    FlowPortals made = {0};
    ARRAY_RESERVE(worker->scratch, &made, 2 * (end - first));
    for (int i = first; i < end; i++)
        add_flow_portals(worker->scratch, &made, &building->input->portals.items[i], building->graph->origin);
    gathering_keep(building->gathering, worker, first / PORTALS_PER_TASK, made.items, made.count);
}

/* Sorts the portals by the cluster that they leave; returns where each cluster's start. */
static const int32_t *sort_portals(Arena *arena, const FlowGraph *graph, int32_t *portals) {
    int32_t *starts = ARENA_NEW(arena, int32_t, graph->cluster_count + 2);
    int portal_count = 2 * graph->flow_portal_count;
    for (int portal = 0; portal < portal_count; portal++)
        starts[directed_target(graph, directed_reverse(portal)) + 2]++;
    for (int cluster = 0; cluster < graph->cluster_count; cluster++)
        starts[cluster + 2] += starts[cluster + 1];
    for (int portal = 0; portal < portal_count; portal++)
        portals[starts[directed_target(graph, directed_reverse(portal)) + 1]++] = portal;
    return starts;
}

static bool portals_share_side(const FlowGraph *graph, int leader, int portal) {
    const PortalWinding *winding = &undirected(graph, portal)->winding;
    Plane plane = plane_of_floats(directed_plane(graph, leader));
    if (winding->u != undirected(graph, leader)->winding.u ||
        vec3_dot(plane_of_floats(directed_plane(graph, portal)).normal, plane.normal) < 0.9999)
        return false;
    for (int i = 0; i < winding->count; i++)
        if (fabs(plane_distance(plane, portal_vertex(winding, i))) > 0.25 * graph->epsilon) return false;
    return true;
}

/* Moves the portals in the plane of `portals[first]` up behind it; returns where they end. */
static int gather_side(const FlowGraph *graph, int32_t *portals, int first, int cluster_end) {
    int end = first + 1;
    for (int i = end; i < cluster_end; i++) {
        int portal = portals[i];
        if (!portals_share_side(graph, portals[first], portal)) continue;
        portals[i] = portals[end];
        portals[end++] = portal;
    }
    return end;
}

static void number_sides(Arena *arena, const Building *building) {
    FlowGraph *graph = building->graph;
    int32_t *first_side = ARENA_RAW(arena, int32_t, graph->cluster_count + 1);
    int32_t *first_portal = ARENA_RAW(arena, int32_t, 2 * graph->flow_portal_count + 1);
    int sides = 0;
    for (int cluster = 0; cluster < graph->cluster_count; cluster++) {
        first_side[cluster] = sides;
        for (int i = building->starts[cluster]; i < building->starts[cluster + 1]; i++) {
            first_portal[sides] = i;
            sides += building->starts_side[i];
            int inward = directed_reverse(building->portals[i]);
            building->flow_portals[inward >> 1].entries[inward & 1] = sides - 1;
        }
    }
    first_portal[sides] = 2 * graph->flow_portal_count;
    first_side[graph->cluster_count] = graph->side_count = sides;
    graph->first_side = first_side;
    graph->first_portal = first_portal;
}

static void block_set(PortalBlock *block, int lane, const FlowGraph *graph, int portal) {
    const FlowPortal *flow_portal = undirected(graph, portal);
    Frame frame = frame_around(portal_box(&flow_portal->winding), plane_of_floats(flow_portal->plane),
                               portal_own_axis(&flow_portal->winding));
    planes_set(&block->planes, lane, directed_plane(graph, portal));
    vectors_set(&block->centre, lane, frame.centre);
    vectors_set(&block->half_u, lane, frame.half_u);
    vectors_set(&block->half_v, lane, frame.half_v);
    block->portals[lane] = portal;
    block->used |= 1U << lane;
}

static void lay_out_clusters(void *context, int first, int end, Worker *worker) {
    const Building *building = context;
    const FlowGraph *graph = building->graph;
    const int32_t *starts = building->starts;
    memset(building->blocks + graph->first_block[first], 0,
           (size_t)(graph->first_block[end] - graph->first_block[first]) * sizeof(PortalBlock));
    for (int cluster = first; cluster < end; cluster++) {
        for (int i = starts[cluster]; i < starts[cluster + 1];
             i = gather_side(graph, building->portals, i, starts[cluster + 1]))
            building->starts_side[i] = true;
        for (int i = 0; i < starts[cluster + 1] - starts[cluster]; i++)
            block_set(&building->blocks[graph->first_block[cluster] + i / PORTAL_POINTS], i % PORTAL_POINTS,
                      graph, graph->portals[starts[cluster] + i]);
    }
    (void)worker;
}

static PortalBlock *place_blocks(Arena *arena, FlowGraph *graph, const int32_t *starts) {
    int32_t *first_block = ARENA_NEW(arena, int32_t, graph->cluster_count + 1);
    for (int cluster = 0; cluster < graph->cluster_count; cluster++)
        first_block[cluster + 1] =
            first_block[cluster] + range_count(starts[cluster + 1] - starts[cluster], PORTAL_POINTS);
    graph->first_block = first_block;
    return arena_alloc_aligned_raw(arena, (size_t)first_block[graph->cluster_count], sizeof(PortalBlock));
}

const FlowGraph *flow_graph_build(Arena *arena, Worker *worker, const PortalGraph *input) {
    FlowGraph *graph = arena_alloc_aligned(arena, 1, sizeof *graph);
    graph->cluster_count = input->cluster_count;
    shuffles_fill(&graph->shuffles);
    find_origin(graph, input);
    Building building = {
        input, graph,
        gathering_start(worker, range_count(input->portals.count, PORTALS_PER_TASK), sizeof(FlowPortal))};
    worker_for_ranges(worker, input->portals.count, PORTALS_PER_TASK, make_flow_portals, &building);
    graph->flow_portals = building.flow_portals =
        gathering_join(arena, worker, building.gathering, &graph->flow_portal_count);
    graph->portals = building.portals = ARENA_RAW(arena, int32_t, 2 * graph->flow_portal_count);
    building.starts = sort_portals(arena, graph, building.portals);
    building.starts_side = ARENA_NEW(arena, bool, 2 * graph->flow_portal_count);
    graph->blocks = building.blocks = place_blocks(arena, graph, building.starts);
    worker_for_ranges(worker, graph->cluster_count, CLUSTERS_PER_TASK, lay_out_clusters, &building);
    number_sides(arena, &building);
    return graph;
}

CoplanarPortals flow_graph_side(const FlowGraph *graph, int index) {
    const int32_t *portals = graph->portals + graph->first_portal[index];
    CoplanarPortals side = {.winding = undirected(graph, portals[0])->winding,
                            .plane = directed_plane(graph, portals[0]),
                            .cluster = directed_target(graph, directed_reverse(portals[0])),
                            .portal_count = graph->first_portal[index + 1] - graph->first_portal[index],
                            .portals = portals};
    Box box = box_empty();
    for (int i = 0; i < side.portal_count; i++)
        box = box_union(box, portal_box(&undirected(graph, portals[i])->winding));
    int axis = portal_own_axis(&side.winding);
    Frame frame = frame_around(box, plane_of_floats(side.plane), axis);
    set_centre(side.centre, frame.centre);
    if (side.portal_count > 1) side.winding = portal_from_frame(frame, axis);
    side.winding.turn = directed_sign(portals[0]);
    return side;
}
