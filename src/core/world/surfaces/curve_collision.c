/* Quake 3 collides with a patch by way of flat facets, which it makes as the map loads and keeps in arrays of
 * fixed size. To know whether a patch fits, the same grid is laid over it here. The planes are an estimate:
 * the engine finds a facet's corners by clipping in floats, and so fails to share planes that are one. On
 * random patches ioquake3 needs 0.7 to 2.4 times as many, the most far from the origin. */
#include "core/base/each.h"
#include "core/formats/bsp/ibsp.h"
#include "core/geometry/plane_set.h"

#define FLAT_ENOUGH 16.0
#define ON_FACET 0.1
enum { MAX_LINES = 256, MAX_PLANES_OF_FACET = 1 + 4 + 6 + 4 * 3 };

/* Lines of `length` points each. */
typedef struct {
    ARRAY(Vec3 *) lines;
    int length;
    int peak; /* the most lines that the engine held while it cut, those yet to be cut included */
} Grid;

static Vec3 *midway(Arena *arena, const Vec3 *a, const Vec3 *b, int length) {
    Vec3 *line = ARENA_RAW(arena, Vec3, length);
    for (int i = 0; i < length; i++) line[i] = vec3_lerp(a[i], b[i], 0.5);
    return line;
}

/* Adds the lines after `start`, up to `end`. A parabola strays from its chord by half as much as its control
 * point does. */
static void cut_span(Arena *arena, Grid *grid, Vec3 *start, Vec3 *control, Vec3 *end, int waiting) {
    bool is_flat = true, repeats = true;
    for (int i = 0; i < grid->length; i++) {
        is_flat &= vec3_distance(vec3_lerp(start[i], end[i], 0.5), control[i]) / 2 < FLAT_ENOUGH;
        repeats &= vec3_near(start[i], end[i], ON_FACET);
    }
    grid->peak = max_int(grid->peak, grid->lines.count + 2 + waiting);
    if (is_flat || grid->peak > MAX_LINES) {
        if (!repeats) ARRAY_PUSH(arena, &grid->lines, end);
        return;
    }
    Vec3 *near = midway(arena, start, control, grid->length),
         *far = midway(arena, control, end, grid->length), *middle = midway(arena, near, far, grid->length);
    cut_span(arena, grid, start, near, middle, waiting + 2);
    cut_span(arena, grid, middle, far, end, waiting);
}

/* Cuts along the lines of `controls`; the lines of the result run across them. */
static Grid cut_along(Arena *arena, const Grid *controls) {
    Grid grid = {.length = controls->lines.count};
    Vec3 *across = ARENA_RAW(arena, Vec3, controls->length * grid.length);
    for (int i = 0; i < controls->length * grid.length; i++)
        across[i] = controls->lines.items[i % grid.length][i / grid.length];
    ARRAY_PUSH(arena, &grid.lines, across);
    for (int i = 0; i + 2 < controls->length; i += 2, across += 2 * grid.length)
        cut_span(arena, &grid, across, across + grid.length, across + 2 * grid.length,
                 controls->length - 3 - i);
    return grid;
}

/* A cell of the grid is one facet if it is flat, and else two. Edge k runs from its corner k. */
typedef struct {
    Vec3 corners[4], normals[2];
} Cell;

static Cell cell_at(const Grid *grid, int line, int point) {
    const Vec3 *first = grid->lines.items[line] + point, *second = grid->lines.items[line + 1] + point;
    Cell cell = {{first[0], first[1], second[1], second[0]}};
    for (int half = 0; half < 2; half++)
        cell.normals[half] = vec3_unit(vec3_cross(vec3_sub(cell.corners[half + 1], cell.corners[0]),
                                                  vec3_sub(cell.corners[half + 2], cell.corners[0])));
    return cell;
}

static bool lies_on(Vec3 point, Vec3 normal, Vec3 origin) {
    return fabs(vec3_dot(vec3_sub(point, origin), normal)) <= ON_FACET;
}

static bool is_flat(const Cell *cell) {
    return lies_on(cell->corners[3], cell->normals[0], cell->corners[0]);
}

/* A facet's own plane, its box, and a bevel along each slanted edge for each axis. */
static void add_facet(Arena *arena, PlaneSet *planes, Winding facet, Vec3 normal) {
    if (vec3_is_zero(normal)) return;
    plane_set_add(arena, planes, normal, facet.points[0]);
    Box box = winding_box(facet);
    for (int axis = 0; axis < 3; axis++) {
        plane_set_add(arena, planes, vec3_axis(axis, 1), box.min);
        plane_set_add(arena, planes, vec3_axis(axis, 1), box.max);
        for (int i = 0; i < facet.count; i++) {
            Vec3 along = vec3_unit(vec3_sub(facet.points[(i + 1) % facet.count], facet.points[i])),
                 bevel = vec3_unit(vec3_cross(along, vec3_axis(axis, 1)));
            if (fabs(along.at[vec3_major_axis(along)]) < 1 - planes->normal_epsilon && !vec3_is_zero(bevel))
                plane_set_add(arena, planes, bevel, facet.points[i]);
        }
    }
}

/* A neighbour's plane bounds a facet. Where there is none, or it is the same plane, an upright one does. */
static void add_borders(Arena *arena, PlaneSet *planes, const Grid *grid, int line, int point) {
    /* By edge: the way to the next cell, and the far corner of its nearer triangle. */
    static const int steps[4][3] = {{-1, 0, 0}, {0, 1, 2}, {1, 0, 2}, {0, -1, 0}};
    Cell cell = cell_at(grid, line, point);
    for (int edge = 0; edge < 4; edge++) {
        Vec3 from = cell.corners[edge], normal = cell.normals[edge / 2],
             upright = vec3_unit(vec3_cross(vec3_sub(cell.corners[(edge + 1) % 4], from), normal));
        int next_line = line + steps[edge][0], next_point = point + steps[edge][1];
        bool is_rim = next_line < 0 || next_point < 0 || next_line + 1 == grid->lines.count ||
                      next_point + 1 == grid->length;
        if (!vec3_is_zero(upright) &&
            (is_rim || lies_on(cell_at(grid, next_line, next_point).corners[steps[edge][2]], normal, from)))
            plane_set_add(arena, planes, upright, from);
    }
}

static int count_planes(Arena *arena, const Grid *grid) {
    PlaneSet planes = {.normal_epsilon = 1e-4, .dist_epsilon = 0.02};
    for (int line = 0; line + 1 < grid->lines.count; line++) {
        for (int point = 0; point + 1 < grid->length; point++) {
            Cell cell = cell_at(grid, line, point);
            bool is_whole = is_flat(&cell) && !vec3_is_zero(cell.normals[0]);
            const Vec3 rest[3] = {cell.corners[2], cell.corners[3], cell.corners[0]};
            add_facet(arena, &planes, (Winding){cell.corners, is_whole ? 4 : 3}, cell.normals[0]);
            if (!is_whole) add_facet(arena, &planes, (Winding){rest, 3}, cell.normals[1]);
            add_borders(arena, &planes, grid, line, point);
        }
    }
    return planes.planes.count / 2;
}

CurveCollision curve_collision(Arena *scratch, const BspPoint *controls, int width, int height,
                               int64_t few_planes) {
    ArenaMark mark = arena_mark(scratch);
    Grid rows = {.length = width};
    for (int y = 0; y < height; y++) {
        ARRAY_PUSH(scratch, &rows.lines, ARENA_RAW(scratch, Vec3, width));
        for (int x = 0; x < width; x++) rows.lines.items[y][x] = vec3_of_floats(controls[y * width + x].at);
    }
    Grid columns = cut_along(scratch, &rows), grid = cut_along(scratch, &columns);
    CurveCollision collision = {.points = {columns.peak, grid.peak}};
    for (int line = 0; line + 1 < grid.lines.count; line++) {
        for (int point = 0; point + 1 < grid.length; point++) {
            Cell cell = cell_at(&grid, line, point);
            collision.facets += is_flat(&cell) ? 1 : 2;
        }
    }
    collision.planes =
        (int64_t)collision.facets * MAX_PLANES_OF_FACET > few_planes ? count_planes(scratch, &grid) : 0;
    arena_rewind(scratch, mark);
    return collision;
}
