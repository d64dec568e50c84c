/* A ray tracer, as the benchmark drives it. */
#pragma once
#include "rad/trace/trace.h"

typedef struct Tracer Tracer;
struct Tracer {
    const char *name;
    const void *kernels, *scene;
    /* As trace_shadows and trace_scattered in kernels.h. */
    void (*shadows)(const Tracer *tracer, Bundle *rays);
    void (*scattered)(const Tracer *tracer, Bundle *rays, int count);
};

typedef ARRAY(Tracer) Tracers;

/* Adds Embree, once with single rays and once with packets. False in a build without it. */
bool add_embree_tracers(Arena *arena, Tracers *tracers, const TraceQuads *quads);
