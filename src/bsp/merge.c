/* Two convex polygons merge when they share a whole edge and stay convex at both of its ends. */
#include "faces.h"

#define SAME_POINT 0.01
#define STRAIGHT 0.005

/* How far `middle` stands out from the line between its neighbours. */
static double bulge(Vec3 before, Vec3 middle, Vec3 after, Vec3 normal) {
    Vec3 chord = vec3_sub(after, before);
    double length = vec3_length(chord);
    return length > SAME_POINT ? vec3_dot(vec3_cross(normal, chord), vec3_sub(middle, before)) / length : -1;
}

static Vec3 point_at(Winding winding, int index) { return winding.points[index % winding.count]; }

/* Edge i of `a` is edge j of `b`, backwards. */
static Winding join_at(Arena *arena, Winding a, int i, Winding b, int j, Vec3 normal) {
    double start = bulge(point_at(a, i + a.count - 1), a.points[i], point_at(b, j + 2), normal);
    double end = bulge(point_at(b, j + b.count - 1), b.points[j], point_at(a, i + 2), normal);
    if (start < -STRAIGHT || end < -STRAIGHT) return (Winding){0};
    Vec3 *points = ARENA_RAW(arena, Vec3, a.count + b.count - 2);
    int count = 0;
    for (int k = end > STRAIGHT ? 1 : 2; k < a.count + (start > STRAIGHT); k++)
        points[count++] = point_at(a, i + k);
    for (int k = 2; k < b.count; k++) points[count++] = point_at(b, j + k);
    return count >= 3 ? (Winding){points, count} : (Winding){0};
}

static Winding join(Arena *arena, Winding a, Winding b, Vec3 normal) {
    for (int i = 0; i < a.count; i++)
        for (int j = 0; j < b.count; j++)
            if (vec3_near(a.points[i], b.points[j + 1 == b.count ? 0 : j + 1], SAME_POINT) &&
                vec3_near(point_at(a, i + 1), b.points[j], SAME_POINT))
                return join_at(arena, a, i, b, j, normal);
    return (Winding){0};
}

void windings_merge(Arena *arena, Windings *windings, Vec3 normal, const LightGrid *grid) {
    if (windings->count < 2) return;
    Box *boxes = ARENA_RAW(arena, Box, windings->count);
    int kept = 0;
    for (int i = 0; i < windings->count; i++) {
        Winding winding = windings->items[i];
        Box box = box_grow(winding_box(winding), SAME_POINT);
        for (int j = kept - 1; j >= 0; j--) {
            Winding joined = box_overlaps(&box, &boxes[j]) ? join(arena, winding, windings->items[j], normal)
                                                           : (Winding){0};
            if (!joined.count || (grid && !light_grid_fits(grid, texel_box_of(grid, joined)))) continue;
            winding = joined;
            box = box_union(box, boxes[j]);
            windings->items[j] = windings->items[--kept];
            boxes[j] = boxes[kept];
            j = kept;
        }
        windings->items[kept] = winding;
        boxes[kept++] = box;
    }
    windings->count = kept;
}
