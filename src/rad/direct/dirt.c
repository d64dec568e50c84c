/* Real corners are darker than lights alone make them, as little bounced light finds its way in. Dirt
 * fakes that cheaply: each sample casts short rays over its hemisphere, and is darkened by how soon they
 * hit something. */
#include "dirt.h"
#include "rad/directions.h"

enum { RINGS = 3, SPOKES = DIRT_RAYS / RINGS };

DirtRays dirt_rays(double angle_degrees, double depth, bool scattered) {
    DirtRays dirt = {.depth = (float)depth};
    for (int i = 0; i < DIRT_RAYS; i++) {
        int spoke = i / RINGS;
        double tilt = angle_degrees * (scattered ? (i + 0.5) / DIRT_RAYS : (i % RINGS + 0.5) / RINGS);
        double turn = scattered ? i * GOLDEN_ANGLE_DEGREES : spoke * 360.0 / SPOKES;
        Vec3 direction = direction_of(turn, 90 - tilt);
        for (int axis = 0; axis < 3; axis++) dirt.directions.at[axis][i] = (float)direction.at[axis];
    }
    return dirt;
}

float *measure_occlusion(Arena *arena, const Scene *scene, const DirtRays *dirt, const Samples *samples) {
    float *occlusion = ARENA_NEW(arena, float, samples_count(samples));
    TileWalk walk;
    Tile *tile = &walk.tile;
    tile_walk_start(&walk, scene, samples);
    walk.passage.is_dirt = true;
    while (tile_walk_next(&walk)) {
        float lost[BUNDLE_RAYS];
        scene->kernels->measure_dirt(&scene->shadows, tile, dirt, lost);
        for (int ray = 0; ray < tile->count; ray++)
            occlusion[walk.sample[ray]] = lost[ray] / (DIRT_RAYS * dirt->depth);
    }
    return occlusion;
}
