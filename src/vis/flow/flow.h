/* Which clusters can see each other through the portals. */
#pragma once
#include "core/base/simd/simd.h"
#include "core/cache/cache.h"
#include "mapcore/portals.h"
#include "vis/matrix.h"

/* From the quickest to the tightest. None hides what can be seen. */
typedef enum { FLOW_FAST, FLOW_LOOSE, FLOW_NORMAL, FLOW_FULL } FlowMode;

/* The clusters of a group see, and are seen, as one. */
typedef struct {
    int count;
    const int *of_cluster; /* -1 for none; null if there are no groups */
} ClusterGroups;

typedef struct {
    FlowMode mode;
    SimdLevel simd;
    ClusterGroups groups;
    double deadline;    /* by system_seconds; 0 for none */
    const Cache *cache; /* may be null, and then so may `diag` */
    Diag *diag;
    int64_t *beams; /* optional, and not with groups: counts those followed from each side */
} FlowPlan;

typedef struct {
    BitMatrix pvs;
    int unfinished; /* clusters for which time ran out, and that may see more than the mode would allow */
} FlowResult;

/* The result is symmetric. A cluster sees itself and its neighbours. The tree of `bsp` only guides the order
 * of the work. */
FlowResult flow_visibility(Arena *arena, Pool *pool, const Bsp *bsp, const PortalGraph *portals,
                           FlowPlan plan);
