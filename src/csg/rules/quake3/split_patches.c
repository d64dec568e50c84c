/* The engine drops a map if one patch needs more facets or planes than it has room for. Such a patch is
 * halved until its pieces fit: between two of its Bezier spans, or within its only one by de Casteljau's
 * method. */
#include "quake3.h"

/* The engine may need this many planes for each that curve_collision counts. */
enum { PLANE_MARGIN = 3 };

static BspPoint midway(const BspPoint *a, const BspPoint *b) {
    BspPoint point = *a;
    store_floats(point.at, vec3_lerp(vec3_of_floats(a->at), vec3_of_floats(b->at), 0.5));
    store_floats(point.normal, vec3_unit(vec3_add(vec3_of_floats(a->normal), vec3_of_floats(b->normal))));
    for (int axis = 0; axis < 2; axis++) point.texture[axis] = (a->texture[axis] + b->texture[axis]) / 2;
    return point;
}

static MapMesh transposed(Arena *arena, MapMesh patch) {
    MapMesh turned = patch;
    turned.width = patch.count / patch.width;
    turned.points = ARENA_RAW(arena, BspPoint, patch.count);
    for (int i = 0; i < patch.count; i++)
        turned.points[i] = patch.points[i % turned.width * patch.width + i / turned.width];
    return turned;
}

/* A patch of three columns, as two spans. A control point has the normal of the place that it stands for. */
static MapMesh with_two_spans(Arena *arena, MapMesh patch) {
    MapMesh wide = patch;
    wide.width = 5;
    wide.count = patch.count / 3 * 5;
    wide.points = ARENA_RAW(arena, BspPoint, wide.count);
    for (int row = 0; row < patch.count / 3; row++) {
        const BspPoint *from = &patch.points[3 * row];
        BspPoint *to = &wide.points[5 * row];
        to[0] = from[0];
        to[1] = midway(&from[0], &from[1]);
        to[3] = midway(&from[1], &from[2]);
        to[4] = from[2];
        to[2] = midway(&to[1], &to[3]);
        memcpy(to[2].normal, from[1].normal, sizeof to[2].normal);
    }
    return wide;
}

static MapMesh columns_of(Arena *arena, MapMesh patch, int first, int count) {
    MapMesh part = patch;
    part.width = count;
    part.count = patch.count / patch.width * count;
    part.points = ARENA_RAW(arena, BspPoint, part.count);
    for (int i = 0; i < part.count; i++)
        part.points[i] = patch.points[i / count * patch.width + first + i % count];
    return part;
}

void patch_split_for_engine(Arena *arena, const Engine *engine, MapMesh patch, Patches *pieces) {
    int64_t planes = engine->limits[BUDGET_PATCH_PLANES];
    CurveCollision needs =
        curve_collision(arena, patch.points, patch.width, patch.count / patch.width, planes);
    if (PLANE_MARGIN * needs.planes <= planes && needs.facets < engine->limits[BUDGET_PATCH_FACETS] &&
        max_int(needs.points[0], needs.points[1]) <= engine->limits[BUDGET_PATCH_POINTS]) {
        ARRAY_PUSH(arena, pieces, patch);
        return;
    }
    bool by_rows = needs.points[1] > needs.points[0];
    if (by_rows) patch = transposed(arena, patch);
    if (patch.width == 3) patch = with_two_spans(arena, patch);
    int seam = patch.width / 4 * 2;
    const MapMesh halves[] = {columns_of(arena, patch, 0, seam + 1),
                              columns_of(arena, patch, seam, patch.width - seam)};
    for (int i = 0; i < 2; i++)
        patch_split_for_engine(arena, engine, by_rows ? transposed(arena, halves[i]) : halves[i], pieces);
}
