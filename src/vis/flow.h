/* Which clusters can see each other through the portals. */
#pragma once
#include "mapcore/portals.h"
#include "mapcore/simd.h"
#include "matrix.h"

/* From the quickest to the tightest. None hides what can be seen. */
typedef enum { FLOW_FAST, FLOW_LOOSE, FLOW_NORMAL, FLOW_FULL } FlowMode;

/* The result is symmetric. A cluster sees itself and its neighbours. The tree of `bsp` only guides the order
 * of the work. */
BitMatrix flow_visibility(Arena *arena, Pool *pool, const Bsp *bsp, const PortalGraph *portals, FlowMode mode,
                          SimdLevel simd);

/* The work of looking out of a cluster through its portals in one plane, in a normal flow. */
typedef struct {
    int64_t beams;
    Vec3 centre;
    int cluster;
} FlowCost;
typedef ARRAY(FlowCost) FlowCosts;

FlowCosts flow_costs(Arena *arena, Pool *pool, const Bsp *bsp, const PortalGraph *portals, SimdLevel simd);
