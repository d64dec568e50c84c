/* The portal graph as the kernels want it: in floats, about the map's centre.
 *
 * A FlowPortal is a portal, or a piece of one that has too many points for a PortalWinding. A directed portal
 * is one that is passed in one direction, and is only a number: 2n goes the way that the plane of FlowPortal
 * n faces, and 2n + 1 the other way. A plain `portal` here is such a number. A cluster's side is all the
 * directed portals by which lines leave it in one plane (CoplanarPortals). */
#pragma once
#include "mapcore/pool.h"
#include "mapcore/portals.h"
#include "vis/flow/kernels/shuffles.h"

typedef struct {
    PortalWinding winding;
    FloatPlane plane; /* sides along the winding's axis */
    float centre[3];
    int32_t clusters[2]; /* where its two portals lead */
    int32_t entries[2];  /* the sides of those clusters that it lies in */
} FlowPortal;

typedef struct {
    float x[PORTAL_POINTS], y[PORTAL_POINTS], z[PORTAL_POINTS];
} Vectors;

static inline void vectors_set(Vectors *vectors, int i, Vec3 vector) {
    vectors->x[i] = (float)vector.x;
    vectors->y[i] = (float)vector.y;
    vectors->z[i] = (float)vector.z;
}

/* Up to eight portals out of one cluster, each with a frame around it. */
typedef struct {
    PlaneLanes planes; /* facing out */
    Vectors centre, half_u, half_v;
    int32_t portals[PORTAL_POINTS];
    unsigned used; /* a bit for each portal */
} PortalBlock;

typedef struct {
    PortalWinding winding; /* around its portals */
    FloatPlane plane;      /* facing out */
    float centre[3];
    int32_t cluster, portal_count;
    const int32_t *portals;
} CoplanarPortals;

typedef struct {
    Shuffles shuffles;
    int cluster_count, flow_portal_count, side_count;
    const FlowPortal *flow_portals;
    const PortalBlock *blocks;
    const int32_t *portals; /* cluster by cluster, and side by side within a cluster */
    /* Where each cluster's blocks and sides start, and each side's portals. A last item says where all end.
     */
    const int32_t *first_block, *first_side, *first_portal;
    Vec3 origin;   /* where in the map these coordinates start */
    float epsilon; /* sight through a narrower gap does not count */
} FlowGraph;

/* Portals without area make no flow portal. */
const FlowGraph *flow_graph_build(Arena *arena, Worker *worker, const PortalGraph *portals);
CoplanarPortals flow_graph_side(const FlowGraph *graph, int index);

static inline int cluster_first_portal(const FlowGraph *graph, int cluster) {
    return graph->first_portal[graph->first_side[cluster]];
}

static inline int directed_reverse(int portal) { return portal ^ 1; }
static inline float directed_sign(int portal) { return (float)(1 - 2 * (portal & 1)); }
static inline const FlowPortal *undirected(const FlowGraph *graph, int portal) {
    return &graph->flow_portals[portal >> 1];
}
static inline int directed_target(const FlowGraph *graph, int portal) {
    return undirected(graph, portal)->clusters[portal & 1];
}
static inline int directed_entry(const FlowGraph *graph, int portal) {
    return undirected(graph, portal)->entries[portal & 1];
}

static inline FloatPlane directed_plane(const FlowGraph *graph, int portal) {
    return float_plane_times(undirected(graph, portal)->plane, directed_sign(portal));
}

static inline void directed_winding(const FlowGraph *graph, int portal, PortalWinding *winding) {
    *winding = undirected(graph, portal)->winding;
    winding->turn = directed_sign(portal);
}
