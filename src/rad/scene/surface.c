/* The geometry of one face: its luxel grid, which of the grid's points lie inside its outline, where a
 * point ends up that is carried over an edge on to the next face, and the cutting of a face into cells. */
#include "surface.h"
#include <math.h>

bool luxel_grid_on_plane(LuxelGrid *luxel_grid, Plane plane, const Vec3 axis[2], const double offset[2]) {
    Vec3 across = vec3_cross(axis[0], axis[1]);
    double volume = vec3_dot(across, plane.normal);
    if (!(fabs(volume) > 1e-6 * vec3_length(across) && fabs(volume) > 1e-14)) return false;
    luxel_grid->axis[0] = axis[0];
    luxel_grid->axis[1] = axis[1];
    luxel_grid->step[0] = vec3_scale(vec3_cross(axis[1], plane.normal), 1 / volume);
    luxel_grid->step[1] = vec3_scale(vec3_cross(plane.normal, axis[0]), 1 / volume);
    luxel_grid->origin = vec3_scale(across, plane.dist / volume);
    luxel_grid->origin = luxel_grid_point(luxel_grid, -offset[0], -offset[1]);
    return true;
}

void surface_measure(Surface *surface) {
    Vec3 sum = vec3_splat(0), first = surface->edges[0].start;
    surface->box = box_empty();
    surface->area = 0;
    for (int i = 0; i < surface->edge_count; i++) {
        Edge *edge = &surface->edges[i];
        Vec3 inward = vec3_cross(vec3_sub(edge_end(surface, i), edge->start), surface->plane.normal);
        double length = vec3_length(inward);
        edge->inward = vec3_scale(inward, length > 0.01 ? 1 / length : 0);
        surface->area += vec3_dot(inward, vec3_sub(first, edge->start)) / 2;
        surface->box = box_add(surface->box, edge->start);
        sum = vec3_add(sum, edge->start);
    }
    surface->centre = vec3_scale(sum, 1.0 / surface->edge_count);
}

static double depth_inside(const Edge *edge, Vec3 point) {
    return vec3_dot(edge->inward, vec3_sub(point, edge->start));
}

Run surface_inner_run(const Surface *surface, Vec3 start, Vec3 step, int count, double inset, double reach) {
    double first = 0, last = count - 1;
    for (int i = 0; i < surface->edge_count; i++) {
        const Edge *edge = &surface->edges[i];
        double spare = depth_inside(edge, start) - inset, rate = vec3_dot(edge->inward, step);
        for (int axis = 0; axis < 2 && reach > 0; axis++)
            spare += reach * fabs(vec3_dot(edge->inward, surface->luxel_grid.step[axis]));
        if (rate > 1e-9)
            first = -spare / rate > first ? -spare / rate : first;
        else if (rate < -1e-9)
            last = -spare / rate < last ? -spare / rate : last;
        else if (spare < 0 && vec3_dot(edge->inward, edge->inward) > 0)
            return (Run){0, 0};
    }
    return first <= last ? (Run){(int)ceil(first), (int)last + 1} : (Run){0, 0};
}

static Vec3 nearest_on_edge(const Surface *surface, int edge, Vec3 point) {
    Vec3 start = surface->edges[edge].start, along = vec3_sub(edge_end(surface, edge), start);
    double ahead = vec3_dot(vec3_sub(point, start), along), whole = vec3_dot(along, along);
    return vec3_add(start, vec3_scale(along, ahead <= 0 ? 0 : ahead >= whole ? 1 : ahead / whole));
}

/* The nearest edge that the point lies beyond, or -1. Beyond a corner, a smooth edge is preferred. */
static int edge_crossed(const Surface *surface, Vec3 point, Vec3 *nearest) {
    int best = -1;
    double best_score = INFINITY;
    for (int i = 0; i < surface->edge_count; i++) {
        if (depth_inside(&surface->edges[i], point) >= -ON_OUTLINE_UNITS) continue;
        Vec3 on_edge = nearest_on_edge(surface, i, point), gap = vec3_sub(point, on_edge);
        double score = vec3_dot(gap, gap) - (surface->edges[i].smooth ? 1e-6 : 0);
        if (score < best_score) best = i, best_score = score, *nearest = on_edge;
    }
    return best;
}

static Vec3 carry_across(const Surface *from, const Edge *edge, const Surface *to, Vec3 point,
                         Crossing crossing) {
    if (crossing == CROSS_BY_PROJECTING)
        return vec3_sub(point, vec3_scale(to->plane.normal, plane_distance(to->plane, point)));
    Vec3 onward = vec3_cross(vec3_cross(edge->inward, from->plane.normal), to->plane.normal);
    return vec3_add(point, vec3_scale(vec3_add(edge->inward, onward), -depth_inside(edge, point)));
}

Landing surface_land(const Surface *surfaces, const Surface *from, Vec3 point, Crossing crossing,
                     int max_crossings) {
    for (int crossings = 0;; crossings++) {
        Vec3 nearest = point;
        int index = edge_crossed(from, point, &nearest);
        if (index < 0) return (Landing){from, point, vec3_splat(0)};
        const Edge *edge = &from->edges[index];
        if (!edge->smooth || crossings == max_crossings)
            return (Landing){from, nearest, vec3_sub(nearest, point)};
        point = carry_across(from, edge, &surfaces[edge->across], point, crossing);
        from = &surfaces[edge->across];
    }
}

Vec3 surface_inset(const Surface *surface, Vec3 point, double inset) {
    for (int i = 0; i < surface->edge_count; i++) {
        const Edge *edge = &surface->edges[i];
        double depth = depth_inside(edge, point);
        if (depth >= inset || edge->smooth) continue;
        double room = depth_inside(edge, surface->centre), wanted = room < inset ? room : inset;
        if (depth < wanted) point = vec3_add(point, vec3_scale(edge->inward, wanted - depth));
    }
    return point;
}

CellGrid surface_cell_grid(const Surface *surface, double cell_units, int max) {
    const LuxelGrid *luxel_grid = &surface->luxel_grid;
    double luxel_area = vec3_length(vec3_cross(luxel_grid->step[0], luxel_grid->step[1]));
    CellGrid grid = {0};
    for (int axis = 0; axis < 2; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (int i = 0; i < surface->edge_count; i++) {
            double at = luxel_grid_coordinate(luxel_grid, axis, surface->edges[i].start);
            low = at < low ? at : low;
            high = at > high ? at : high;
        }
        double units = (high - low) * luxel_area / vec3_length(luxel_grid->step[!axis]);
        int count = (int)clamp_float((float)ceil((units - 1) / cell_units), 1, (float)max);
        *(axis ? &grid.rows : &grid.columns) = count;
        grid.start[axis] = low;
        grid.size[axis] = (high - low + 1e-6) / count;
    }
    return grid;
}

Cell cell_of(Winding outline) {
    Cell cell = {vec3_splat(0), 0, outline};
    for (int i = 2; i < outline.count; i++) {
        Vec3 a = outline.points[0], b = outline.points[i - 1], c = outline.points[i];
        double area = vec3_length(vec3_cross(vec3_sub(b, a), vec3_sub(c, a))) / 2;
        cell.centre = vec3_along(cell.centre, vec3_add(vec3_add(a, b), c), area / 3);
        cell.area += area;
    }
    if (cell.area < 1e-6) return (Cell){outline.count ? outline.points[0] : cell.centre, 0, outline};
    cell.centre = vec3_scale(cell.centre, 1 / cell.area);
    return cell;
}

typedef struct {
    double at[2];
} Corner;

/* Keeps the part of a polygon where sign * (at[axis] - limit) is not negative. */
static int clip_corners(const Corner *from, int count, Corner *to, int room, int axis, double limit,
                        double sign) {
    int kept = 0;
    for (int i = 0; i < count && kept + 2 <= room; i++) {
        Corner a = from[i], b = from[i + 1 == count ? 0 : i + 1];
        double da = sign * (a.at[axis] - limit), db = sign * (b.at[axis] - limit);
        if (da >= 0) to[kept++] = a;
        if ((da >= 0) == (db >= 0)) continue;
        double t = da / (da - db);
        to[kept++] = (Corner){{a.at[0] + (b.at[0] - a.at[0]) * t, a.at[1] + (b.at[1] - a.at[1]) * t}};
    }
    return kept;
}

static int clip_to_band(const Corner *from, int count, Corner *to, Corner *spare, int room,
                        const CellGrid *grid, int axis, int band) {
    double low = grid->start[axis] + grid->size[axis] * band;
    count = clip_corners(from, count, spare, room, axis, low, 1);
    return clip_corners(spare, count, to, room, axis, low + grid->size[axis], -1);
}

static Cell make_cell(Arena *arena, const LuxelGrid *luxel_grid, const Corner *corners, int count) {
    Vec3 *points = ARENA_RAW(arena, Vec3, count);
    for (int i = 0; i < count; i++)
        points[i] = luxel_grid_point(luxel_grid, corners[i].at[0], corners[i].at[1]);
    return cell_of((Winding){points, count});
}

Cell *surface_cells(Arena *arena, const Surface *surface, const CellGrid *grid) {
    const LuxelGrid *luxel_grid = &surface->luxel_grid;
    Cell *cells = ARENA_RAW(arena, Cell, grid->columns * grid->rows);
    int room = 2 * surface->edge_count + 8;
    Corner *whole = ARENA_RAW(arena, Corner, 4 * room), *row = whole + room, *cell = row + room,
           *spare = cell + room;
    for (int i = 0; i < surface->edge_count; i++)
        for (int axis = 0; axis < 2; axis++)
            whole[i].at[axis] = luxel_grid_coordinate(luxel_grid, axis, surface->edges[i].start);
    for (int y = 0; y < grid->rows; y++) {
        int row_count = clip_to_band(whole, surface->edge_count, row, spare, room, grid, 1, y);
        for (int x = 0; x < grid->columns; x++) {
            int count = clip_to_band(row, row_count, cell, spare, room, grid, 0, x);
            cells[y * grid->columns + x] = make_cell(arena, luxel_grid, cell, count);
        }
    }

    return cells;
}
