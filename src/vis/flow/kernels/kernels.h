/* The two ways to find what a face sees, compiled once for each instruction set. */
#pragma once
#include "core/base/simd/simd.h"
#include "vis/flow/beam_queue.h"
#include "vis/matrix.h"

/* How readily beams through one face are merged. Merging saves time and can only add to what is seen. */
typedef struct {
    float merge_growth; /* merge two whose hull holds less than this times the lines of both */
    int beams_per_face; /* merge in any case when this many wait */
} Effort;

typedef struct {
    const CellGraph *graph;
    const Face *faces;
    int face_count; /* SWEEP_FACES at most */
    Effort effort;
    BeamQueue *queue;
    const bool *finished;  /* by cell: whether its row is final */
    const BitMatrix *seen; /* only the rows of the faces' cells are written */
    int64_t *beams;        /* optional: counts those followed from each face */
} Sweep;

typedef struct {
    const CellGraph *graph;
    bool *reached;  /* by cell; all false between calls */
    int32_t *cells; /* room for one more than there are cells */
    const BitMatrix *seen;
} Flood;

typedef struct {
    void (*sweep_faces)(const Sweep *sweep);
    void (*flood_face)(const Flood *flood, const Face *face);
} VisKernels;

extern const VisKernels vis_kernels_plain, vis_kernels_avx2, vis_kernels_avx512, vis_kernels_neon;
