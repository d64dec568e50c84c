/* A tree that puts the clusters in order from near to far, as seen from any point. A sweep that follows it
 * has merged the beams into a cluster before it goes on from there. Any other order would only be slower. */
#pragma once
#include "graph.h"

typedef struct {
    FloatPlane plane; /* that of its parent, facing it */
    int32_t parent;   /* the root, node 0, is its own */
    int32_t sibling_clusters;
} OrderNode;

typedef struct {
    ARRAY(OrderNode) nodes;
    int32_t *node_of_cluster;
} ClusterOrder;

/* Takes the planes from the world's tree. */
ClusterOrder order_build(Arena *arena, const FlowGraph *graph, const Bsp *bsp);
