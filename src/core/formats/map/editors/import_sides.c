/* Editors let a face bend, and export the plane through three of its corners, which opens gaps beside it.
 * Here such a face becomes the triangles that wrap its corners, so the brush reaches where it was drawn. */
#include "core/formats/map/map_edit.h"
#include "import.h"
#include "mapcore/file.h"

#define FLAT 0.1
#define ROUNDING 0.01
#define NEARLY_PARALLEL 0.9
enum { MAX_REPAIRED_CORNERS = 16 };

static Source brush_source(const Import *import, int entity, int line) {
    return (Source){import->map->path, line, entity + 1,
                    import->map->entities.items[entity].brushes.count + 1};
}

void import_mend_alignment(const Import *import, int entity, int line, double *numbers, int count) {
    map_mend_alignment(numbers, count, brush_source(import, entity, line), import->diag);
}

void import_alignment(const Import *import, int entity, Reader *in, double *numbers, int count) {
    for (int i = 0; i < count; i++) numbers[i] = read_f32(in);
    import_mend_alignment(import, entity, 0, numbers, count);
}

Projection alignment_projection(const double s_axis[4], const double t_axis[4], double s_scale,
                                double t_scale) {
    Projection projection;
    for (int i = 0; i < 4; i++) {
        projection.axes[0][i] = s_axis[i] / (i < 3 && s_scale != 0 ? s_scale : 1);
        projection.axes[1][i] = t_axis[i] / (i < 3 && t_scale != 0 ? t_scale : 1);
    }
    return projection;
}

static PlaneSpan corners_span(const Import *import, const MapSide *side) {
    return winding_span((Winding){import->corners.items, import->corners.count},
                        (Plane){side->normal, vec3_dot(side->normal, side->point)});
}

static double bend_of(const Import *import, const MapSide *side) {
    PlaneSpan span = corners_span(import, side);
    return vec3_is_zero(side->normal) ? INFINITY : max_of(span.max, -span.min);
}

typedef struct {
    MapSide side;
    double area;
} Triangle;

typedef ARRAY(Triangle) Triangles;

static int compare_areas(const void *left, const void *right, const void *context) {
    const Triangle *a = left, *b = right;
    (void)context;
    return (a->area < b->area) - (a->area > b->area);
}

/* Every three corners, the largest first. */
static Triangles list_triangles(Arena *arena, const Import *import, MapSide side) {
    const Vec3 *corners = import->corners.items;
    Triangles triangles = {0};
    for (int a = 0; a < import->corners.count; a++) {
        for (int b = a + 1; b < import->corners.count; b++) {
            for (int c = b + 1; c < import->corners.count; c++) {
                const Vec3 points[3] = {corners[a], corners[b], corners[c]};
                map_side_through(&side, points);
                if (!vec3_is_zero(side.normal))
                    ARRAY_PUSH(arena, &triangles, (Triangle){side, winding_area((Winding){points, 3})});
            }
        }
    }
    array_sort(arena, triangles.items, triangles.count, sizeof *triangles.items, compare_areas, NULL);
    return triangles;
}

/* Returns how many sides stand for the face. */
static int add_repaired(Import *import, MapSide side) {
    Arena *scratch = arena_create_child(import->arena);
    Triangles triangles = list_triangles(scratch, import, side);
    int first = import->sides.count;
    bool is_flat = triangles.count && bend_of(import, &triangles.items->side) <= FLAT;
    for (int i = 0; i < (is_flat ? 1 : triangles.count); i++) {
        const MapSide *part = &triangles.items[i].side;
        bool wanted = is_flat || (corners_span(import, part).max <= ROUNDING &&
                                  vec3_dot(part->normal, triangles.items->side.normal) > NEARLY_PARALLEL);
        for (int j = first; j < import->sides.count; j++)
            wanted &= !vec3_near(import->sides.items[j].normal, part->normal, ROUNDING / 50);
        if (wanted) ARRAY_PUSH(import->arena, &import->sides, *part);
    }
    arena_destroy(scratch);
    return import->sides.count - first;
}

void import_side(Import *import, int entity, const Vec3 points[3], const char *texture, Projection projection,
                 int line) {
    const char *name = path_name(texture);
    MapSide side = {.texture = map_texture(import->arena, import->map, name, strlen(name)), .line = line};
    side_set_projection(import->arena, &side, projection);
    map_side_through(&side, points);
    double bend = import->corners.count >= 3 ? bend_of(import, &side) : 0;
    bool repairs =
        bend > FLAT && (import->repairs || bend == INFINITY) && import->corners.count <= MAX_REPAIRED_CORNERS;
    int added = repairs ? add_repaired(import, side) : 0;
    if (!added) ARRAY_PUSH(import->arena, &import->sides, side);
    if (bend > FLAT && bend < INFINITY && added != 1)
        diag_warning(import->diag, brush_source(import, entity, line), "bent-face",
                     "the face at " VEC3_FORMAT " is %.2f units from flat, and %s; split it in the editor",
                     VEC3_ARGS(points[0]), bend, added ? "is cut into triangles" : "may leave a gap");
    import->corners.count = 0;
}
