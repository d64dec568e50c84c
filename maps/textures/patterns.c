#include "patterns.h"
#include "mapcore/hash.h"
#include "mapcore/vector.h"

/* From 0 to 1, for a cell of a grid that wraps after `columns` and `rows`. */
static double cell_random(int column, int row, int columns, int rows, int seed) {
    uint64_t cell = (uint64_t)((row + rows) % rows) << 16 | (uint64_t)((column + columns) % columns);
    return (double)(hash_mix(hash_mix(hash_mix(0, (uint64_t)seed), cell), 0) >> 11) * 0x1p-53;
}

static double mix(double a, double b, double share) { return a + (b - a) * share; }

static double smooth_step(double low, double high, double x) {
    x = clamp_to((x - low) / (high - low), 0, 1);
    return x * x * (3 - 2 * x);
}

/* Smooth noise from -0.5 to 0.5, with features `width` by `height` texels large (powers of two). */
static double noise(int x, int y, int width, int height, int seed) {
    double rows[2], across = smooth_step(0, width, x % width);
    for (int i = 0; i < 2; i++) {
        double ends[2];
        for (int j = 0; j < 2; j++)
            ends[j] =
                cell_random(x / width + j, y / height + i, PATTERN_SIZE / width, PATTERN_SIZE / height, seed);
        rows[i] = mix(ends[0], ends[1], across);
    }
    return mix(rows[0], rows[1], smooth_step(0, height, y % height)) - 0.5;
}

/* Noise of every size from `size` down. */
static double fractal(int x, int y, int size, int seed) {
    double sum = 0, weight = 0.7;
    for (; size; size /= 2) {
        sum += weight * noise(x + 3 * size / 4, y + size / 3, size, size, seed + size);
        weight *= 0.62;
    }
    return sum;
}

/* One stone, brick or tile: its own random number, and the distance in texels to its rim. */
typedef struct {
    double random, inset;
} Piece;

static double inset_within(int at, int size) { return min_int(at % size, size - 1 - at % size); }

/* Every other course is moved along by `stagger`. */
static Piece course_piece(int x, int y, int width, int height, int stagger) {
    x += y / height % 2 * stagger;
    return (Piece){cell_random(x / width, y / height, PATTERN_SIZE / width, PATTERN_SIZE / height, width),
                   min_of(inset_within(x, width), inset_within(y, height))};
}

/* The cells round points scattered one to a square of `size` (Worley 1996). */
static Piece scattered_piece(int x, int y, int size, int seed) {
    int cells = PATTERN_SIZE / size;
    double nearest = PATTERN_SIZE, second = PATTERN_SIZE, random = 0;
    for (int i = 0; i < 9; i++) {
        int column = x / size + i % 3 - 1, row = y / size + i / 3 - 1;
        double dx = (column + 0.15 + 0.7 * cell_random(column, row, cells, cells, seed)) * size - x;
        double dy = (row + 0.15 + 0.7 * cell_random(column, row, cells, cells, seed + 1)) * size - y;
        double distance = sqrt(dx * dx + dy * dy);
        second = min_of(second, max_of(distance, nearest));
        if (distance < nearest) random = cell_random(column, row, cells, cells, seed + 2);
        nearest = min_of(nearest, distance);
    }
    return (Piece){random, (second - nearest) / 2};
}

/* Pieces with worn edges `bevel` texels wide, between dark joints. */
static Grain masonry(int x, int y, Piece piece, double bevel, double roughness) {
    double rough = roughness * fractal(x, y, 8, 1),
           raised = smooth_step(-0.5, bevel, piece.inset + 2 * rough);
    return (Grain){0.15 + 0.7 * piece.random + 0.7 * fractal(x, y, 32, 2), mix(0.55, 1, raised) + 0.2 * rough,
                   raised + rough};
}

Grain pattern_blocks(int x, int y) { return masonry(x, y, course_piece(x, y, 64, 32, 32), 2, 0.7); }
Grain pattern_bricks(int x, int y) { return masonry(x, y, course_piece(x, y, 32, 16, 16), 1.5, 0.8); }
Grain pattern_tiles(int x, int y) { return masonry(x, y, course_piece(x, y, 16, 16, 0), 1, 0.15); }
Grain pattern_cobbles(int x, int y) { return masonry(x, y, scattered_piece(x, y, 32, 3), 2, 0.6); }

Grain pattern_leaves(int x, int y) {
    Piece leaf = scattered_piece(x, y, 4, 6);
    return (Grain){leaf.random + fractal(x, y, 16, 9), 0.55 + 0.4 * leaf.random + 0.25 * leaf.inset,
                   leaf.inset};
}

Grain pattern_plaster(int x, int y) {
    return (Grain){0.5 + fractal(x, y, 32, 10) + 0.3 * noise(x, y, 4, 64, 11), 1, 0.5 * fractal(x, y, 4, 12)};
}

Grain pattern_marble(int x, int y) {
    double vein = smooth_step(0, 0.06, fabs(fractal(x, y, 64, 13)));
    return (Grain){0.35 + 0.3 * vein + fractal(x, y, 16, 14), 1, 0.3 * fractal(x, y, 4, 15)};
}

Grain pattern_planks(int x, int y) {
    Piece plank = course_piece(x, y, 16, PATTERN_SIZE, 0);
    int along = y + (int)(plank.random * PATTERN_SIZE);
    double fibres = noise(x, along, 1, 32, 16) + noise(x, along, 4, 64, 17);
    double raised = smooth_step(-0.5, 1, inset_within(x, 16));
    return (Grain){0.25 + 0.5 * plank.random + 0.5 * fibres, mix(0.5, 1, raised),
                   0.6 * raised + 0.2 * fibres};
}

Grain pattern_plates(int x, int y) {
    Grain grain = masonry(x, y, course_piece(x, y, 32, 32, 0), 1, 0.25);
    double dx = inset_within(x, 32) - 5, dy = inset_within(y, 32) - 5;
    grain.height += 2 * smooth_step(6, 0, dx * dx + dy * dy); /* a rivet in each corner */
    return grain;
}

Grain pattern_lamp(int x, int y) {
    double inset = course_piece(x, y, 16, 16, 0).inset;
    return (Grain){smooth_step(0, 7, inset) + 0.3 * fractal(x, y, 4, 18), inset < 1 ? 0.2 : 1, 0};
}

Grain pattern_water(int x, int y) {
    double ripple = scattered_piece(x, y, 32, 19).inset + 7 * fractal(x, y, 16, 22);
    return (Grain){0.25 + 0.5 * smooth_step(3, -1, fabs(ripple)) + 0.6 * fractal(x, y, 32, 23), 1, 0};
}

Grain pattern_clouds(int x, int y) { return (Grain){smooth_step(-0.2, 0.4, fractal(x, y, 32, 24)), 1, 0}; }
