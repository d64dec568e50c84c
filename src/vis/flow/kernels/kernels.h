/* The two ways to find what a side sees, compiled once for each instruction set. */
#pragma once
#include "core/base/simd/simd.h"
#include "vis/flow/beam_queue.h"
#include "vis/matrix.h"

/* How readily beams through one side are merged. Merging saves time and can only add to what is seen. */
typedef struct {
    float merge_growth; /* merge two whose hull holds less than this times the lines of both */
    int beams_per_side; /* merge in any case when this many wait */
} Effort;

typedef struct {
    const FlowGraph *graph;
    const CoplanarPortals *sides;
    int side_count; /* SWEEP_SIDES at most */
    Effort effort;
    BeamQueue *queue;
    const bool *finished; /* by cluster: whether its row is final */
    const BitMatrix *pvs;
    uint64_t *rows[SWEEP_SIDES]; /* get what each side sees */
    int64_t *beams;              /* optional: counts those followed from each side */
} Sweep;

typedef struct {
    const FlowGraph *graph;
    bool *reached;     /* by cluster; all false between calls */
    int32_t *clusters; /* room for one more than there are clusters */
    const BitMatrix *pvs;
} MightSee;

typedef struct {
    void (*sweep_sides)(const Sweep *sweep);
    void (*flood_from_side)(const MightSee *flood, const CoplanarPortals *side);
} VisKernels;

extern const VisKernels vis_kernels_plain, vis_kernels_avx2, vis_kernels_avx512, vis_kernels_neon;
