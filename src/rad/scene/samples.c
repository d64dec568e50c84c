/* Samples that lie close together see nearly the same lights and the same walls. So a lightmap's samples
 * are cut into tiles, each of which chooses its lights once, and sends its rays down the tree together. */
#include "samples.h"
#include <assert.h>

Samples samples_create(Arena *arena, const Surface *surface, int width, int height, int per_luxel) {
    Samples samples = {
        .width = width, .height = height, .per_luxel = per_luxel, .facing = FACING_EVERY_AXIS, .channels = 1};
    samples.items = ARENA_RAW(arena, Sample, width * height);
    samples.live = ARENA_NEW(arena, bool, (size_t)width *(size_t)height);
    if (!surface) return samples;
    samples.model = surface->model;
    samples.facing = surface->material.two_sided ? FACING_BOTH_WAYS : FACING_FRONT;
    samples.channels = surface->material.channels;
    samples.response = surface->material.response;
    samples.luxel_grid = &surface->luxel_grid;
    return samples;
}

Box samples_box(const Samples *samples) {
    float low[4] = {1e30f, 1e30f, 1e30f, 1e30f}, high[4] = {-1e30f, -1e30f, -1e30f, -1e30f};
    for (int i = 0; i < samples_count(samples); i++) {
        if (!samples->live[i]) continue;
        float point[4]; /* the fourth number is not used, but lets compilers work on whole vectors */
        memcpy(point, &samples->items[i], sizeof point);
        for (int axis = 0; axis < 4; axis++) low[axis] = min_float(low[axis], point[axis]);
        for (int axis = 0; axis < 4; axis++) high[axis] = max_float(high[axis], point[axis]);
    }
    return (Box){vec3_of_floats(low), vec3_of_floats(high)};
}

/* A wider tile shares one walk down the tree among more rays, but tries each ray against more quads. */
void tile_walk_start(TileWalk *walk, const Scene *scene, const Samples *samples) {
    int side = samples->per_luxel > 1 ? 16 : 10, room = side * side;
    walk->rows = (samples->height + side - 1) / side;
    int widest = min_int(room / ((samples->height + walk->rows - 1) / walk->rows), 2 * side);
    walk->columns = (samples->width + widest - 1) / widest;
    walk->next = 0;
    walk->samples = samples;
    walk->kernels = scene->kernels;
    walk->tile.facing = samples->facing;
    walk->tile.response = samples->response;
    passage_attach(&walk->passage, &walk->tile.rays, scene, samples->model);
}

static void put_sample(Tile *tile, int ray, const Sample *sample) {
    for (int axis = 0; axis < 3; axis++) {
        tile->rays.origin[axis][ray] = sample->point[axis];
        tile->normal[axis][ray] = sample->normal[axis];
    }
}

static int load_tile(TileWalk *walk, int column, int row) {
    const Samples *samples = walk->samples;
    int left = samples->width * column / walk->columns, right = samples->width * (column + 1) / walk->columns;
    int count = 0, bottom = samples->height * (row + 1) / walk->rows;
    for (int y = samples->height * row / walk->rows; y < bottom; y++) {
        for (int index = y * samples->width + left; index < y * samples->width + right; index++) {
            walk->sample[count] = index;
            count += samples->live[index];
        }
    }
    assert(count <= BUNDLE_RAYS);
    for (int ray = 0; ray < count; ray++) put_sample(&walk->tile, ray, &samples->items[walk->sample[ray]]);
    for (int ray = count; ray % TRACE_WIDTH; ray++)
        put_sample(&walk->tile, ray, &samples->items[walk->sample[count - 1]]);
    return count;
}

bool tile_walk_next(TileWalk *walk) {
    Tile *tile = &walk->tile;
    for (tile->count = 0; !tile->count; walk->next++) {
        if (walk->next == walk->columns * walk->rows) return false;
        tile->count = load_tile(walk, walk->next % walk->columns, walk->next / walk->columns);
    }
    walk->kernels->measure_tile(tile);
    return true;
}
