/* Quake 3's curves: grids of biquadratic Bezier pieces that share their borders. */
#include "core/formats/bsp/ibsp.h"

enum { MAX_STEPS = 16 }; /* along one piece */

typedef struct {
    int first; /* the piece's first control point */
    double weights[3], slopes[3];
} Blend;

static Blend blend_at(double along, int controls) {
    int pieces = controls / 2, piece = min_int((int)(along * pieces), pieces - 1);
    double t = along * pieces - piece, s = 1 - t;
    return (Blend){2 * piece, {s * s, 2 * s * t, t * t}, {-s, s - t, t}};
}

static Vec3 normal_at(const BspPoint *controls, int width, Blend u, Blend v) {
    Vec3 along_u = vec3_splat(0), along_v = along_u;
    for (int i = 0; i < 9; i++) {
        Vec3 at = vec3_of_floats(controls[(v.first + i / 3) * width + u.first + i % 3].at);
        along_u = vec3_along(along_u, at, u.slopes[i % 3] * v.weights[i / 3]);
        along_v = vec3_along(along_v, at, u.weights[i % 3] * v.slopes[i / 3]);
    }
    return vec3_cross(along_u, along_v);
}

BspPoint curve_point(const BspPoint *controls, int width, int height, double u, double v) {
    Blend across = blend_at(u, width), down = blend_at(v, height);
    double sums[11] = {0};
    for (int i = 0; i < 9; i++) {
        const BspPoint *control = &controls[(down.first + i / 3) * width + across.first + i % 3];
        double weight = across.weights[i % 3] * down.weights[i / 3];
        for (int k = 0; k < 3; k++) sums[k] += weight * control->at[k];
        for (int k = 0; k < 2; k++) sums[3 + k] += weight * control->texture[k];
        for (int k = 0; k < 2; k++) sums[5 + k] += weight * control->lightmap[k];
        for (int k = 0; k < 4; k++) sums[7 + k] += weight * control->colour[k];
    }
    /* Where a row has collapsed to a point there is no normal, so that of a place nearby stands in. */
    Vec3 normal = normal_at(controls, width, across, down);
    for (int step = 1; step <= 64 && vec3_length(normal) < 1e-4; step *= 4)
        normal = normal_at(controls, width, blend_at(u + (0.47 - u) * step / 64, width),
                           blend_at(v + (0.53 - v) * step / 64, height));
    normal = vec3_unit(normal);
    BspPoint point = {{(float)sums[0], (float)sums[1], (float)sums[2]},
                      {(float)sums[3], (float)sums[4]},
                      {(float)sums[5], (float)sums[6]},
                      {(float)normal.x, (float)normal.y, (float)normal.z}};
    for (int k = 0; k < 4; k++) point.colour[k] = (uint8_t)min_of(sums[7 + k] + 0.5, 255);
    return point;
}

typedef ARRAY(double) Stops;

/* Where to divide along one direction. A parabola in n steps strays by its bulge over n squared. A piece that
 * is twisted needs steps too, though all its lines be straight. */
static Stops find_stops(Arena *arena, const BspPoint *controls, int count, int stride, int lines,
                        int line_stride, double tolerance) {
    Stops stops = {0};
    for (int first = 0; first + 2 < count; first += 2) {
        double bulge = 0;
        for (int line = 0; line < lines; line++) {
            const BspPoint *at = &controls[line * line_stride + first * stride];
            Vec3 start = vec3_of_floats(at->at), end = vec3_of_floats(at[2 * stride].at);
            bulge =
                max_of(bulge, vec3_distance(vec3_lerp(start, end, 0.5), vec3_of_floats(at[stride].at)) / 2);
            if (line < 2) continue;
            Vec3 back = vec3_sub(vec3_of_floats(at[-2 * line_stride].at), start),
                 far = vec3_sub(vec3_of_floats(at[2 * stride - 2 * line_stride].at), start);
            bulge = max_of(bulge, fabs(vec3_dot(vec3_unit(vec3_cross(vec3_sub(end, start), back)), far)) / 4);
        }
        int steps = (int)clamp_to(ceil(sqrt(bulge / tolerance)), 1, MAX_STEPS);
        for (int step = 0; step < steps; step++)
            ARRAY_PUSH(arena, &stops, (first + 2.0 * step / steps) / (count - 1));
    }
    ARRAY_PUSH(arena, &stops, 1);
    return stops;
}

Triangles ibsp_triangles(Arena *arena, const Bsp *bsp, const BspSurface *surface, double tolerance) {
    if (!surface->point_count) return (Triangles){0};
    const BspPoint *controls = &bsp->points.items[surface->first_point];
    if (surface->kind != SURFACE_CURVE)
        return (Triangles){controls, surface->index_count ? &bsp->indices.items[surface->first_index] : NULL,
                           surface->point_count, surface->index_count};
    int width = surface->width, height = surface->height, count = 0;
    Stops us = find_stops(arena, controls, width, 1, height, width, tolerance),
          vs = find_stops(arena, controls, height, width, width, 1, tolerance);
    BspPoint *points = ARENA_RAW(arena, BspPoint, us.count * vs.count);
    int *indices = ARENA_RAW(arena, int, 6 * us.count * vs.count);
    for (int y = 0, at = 0; y < vs.count; y++) {
        for (int x = 0; x < us.count; x++, at++) {
            points[at] = curve_point(controls, width, height, us.items[x], vs.items[y]);
            const int cell[6] = {at - us.count - 1, at - 1, at, at - us.count - 1, at, at - us.count};
            for (int i = 0; x && y && i < 6; i++) indices[count++] = cell[i];
        }
    }
    return (Triangles){points, indices, us.count * vs.count, count};
}
