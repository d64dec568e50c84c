#include "dirt.h"
#include "directions.h"

enum { RINGS = 3, SPOKES = DIRT_RAYS / RINGS };

DirtRays dirt_rays(double angle_degrees, double depth, bool scattered) {
    DirtRays dirt = {.depth = (float)depth};
    for (int i = 0; i < DIRT_RAYS; i++) {
        int spoke = i / RINGS;
        double tilt = angle_degrees * (scattered ? (i + 0.5) / DIRT_RAYS : (i % RINGS + 0.5) / RINGS);
        double turn = scattered ? i * GOLDEN_ANGLE_DEGREES : spoke * 360.0 / SPOKES;
        store_floats(dirt.directions[i], direction_of(turn, 90 - tilt));
    }
    return dirt;
}

float *measure_occlusion(Arena *arena, const Scene *scene, const DirtRays *dirt, const Samples *samples) {
    float *occlusion = ARENA_NEW(arena, float, samples_count(samples));
    TileWalk walk;
    Tile *tile = &walk.tile;
    tile_walk_start(&walk, scene, samples);
    walk.passage.through_sky = true;
    while (tile_walk_next(&walk)) {
        float lost[BUNDLE_RAYS] = {0};
        for (int i = 0; i < DIRT_RAYS; i++) {
            scene->kernels->aim_tilted(tile, dirt->directions[i], dirt->depth);
            passage_begin(&walk.passage, &tile->rays, 0, 1);
            scene->kernels->trace_nearest(&scene->shadows, &tile->rays);
            for (int packet = 0; packet < tile->rays.packet_count; packet++)
                for (int ray = packet * TRACE_WIDTH, lane = 0; lane < TRACE_WIDTH; lane++)
                    lost[ray + lane] += dirt->depth - tile->rays.limit[ray + lane];
        }
        for (int ray = 0; ray < tile->count; ray++)
            occlusion[walk.sample[ray]] = lost[ray] / (DIRT_RAYS * dirt->depth);
    }
    return occlusion;
}
