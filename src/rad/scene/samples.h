/* Points at which light is measured, and their division into tiles. */
#pragma once
#include "rad/direct/shadows.h"

typedef struct {
    float point[3], normal[3];
} Sample;

/* A grid of samples, and how they take light. */
typedef struct {
    Sample *items;
    bool *live; /* the others are skipped */
    int width, height;
    int per_luxel; /* along a side */

    int model;
    Facing facing;
    uint32_t channels;
    const float *response;
    const LuxelGrid *luxel_grid; /* null for points in open air */
    const float *occlusion;      /* by sample, from 0 in the open to 1; null for none */
} Samples;

static inline int samples_count(const Samples *samples) { return samples->width * samples->height; }

static inline void samples_set(Samples *samples, int index, Vec3 point, Vec3 normal) {
    store_floats(samples->items[index].point, point);
    store_floats(samples->items[index].normal, normal);
    samples->live[index] = true;
}

/* A grid with no live sample yet: on a surface, or in open air if that is null. */
Samples samples_create(Arena *arena, const Surface *surface, int width, int height, int per_luxel);
/* Round the live samples. */
Box samples_box(const Samples *samples);

typedef struct {
    Tile tile;
    Passage passage;
    int sample[BUNDLE_RAYS + 1]; /* for each of the tile's rays */
    const Samples *samples;
    const Kernels *kernels;
    int columns, rows, next;
} TileWalk;

/* for (tile_walk_start(&walk, ...); tile_walk_next(&walk);) visits every live sample once. */
void tile_walk_start(TileWalk *walk, const Scene *scene, const Samples *samples);
bool tile_walk_next(TileWalk *walk);
