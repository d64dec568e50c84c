/* The .prt file: clusters of leaves, and the openings between them. */
#pragma once
#include "mapcore/bsp.h"

typedef struct {
    Winding winding; /* clockwise seen from clusters[0] */
    int clusters[2];
} Portal;

typedef struct {
    int cluster_count;
    IntArray leaf_clusters; /* item i is the cluster of BSP leaf i + 1, or -1 for none */
    ARRAY(Portal) portals;
} PortalGraph;

typedef enum {
    PORTALS_PRT,      /* PRT1, or PRT2 if a cluster is not exactly one leaf: TrenchBroom, ericw-tools */
    PORTALS_CLUSTERS, /* PRT1 of the clusters alone: for editors only */
    PORTALS_ZHLT,     /* no header, a leaf count per cluster; clusters must own consecutive leaves */
    PORTALS_JACK,     /* the same without those counts: for editors only */
    PORTALS_QUAKE3,   /* PRT1 of the clusters, with q3map's count of walls and flag on each portal */
} PortalDialect;

Bytes portals_encode(Arena *arena, const PortalGraph *graph, PortalDialect dialect);
/* The same, with the help of idle threads. */
struct Worker;
Bytes portals_encode_shared(Arena *arena, struct Worker *worker, const PortalGraph *graph,
                            PortalDialect dialect);

/* Any dialect, checked against the world of `bsp`. `file` names the text in messages. */
bool portals_parse(Arena *arena, const char *text, const char *file, const Bsp *bsp, PortalGraph *graph,
                   Diag *diag);
bool portals_read(Arena *arena, const char *path, const Bsp *bsp, PortalGraph *graph, Diag *diag);
/* The same, with the check shared out among threads. Not from within a task. */
struct Pool;
bool portals_read_shared(Arena *arena, struct Pool *pool, const char *path, const Bsp *bsp,
                         PortalGraph *graph, Diag *diag);
