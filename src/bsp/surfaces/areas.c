/* Areas are what stays connected when areaportal brushes count as walls. Every side of such a brush is on a
 * node, so a portal is wholly in it, on it or outside it. */
#include "core/base/sets.h"
#include "surfaces.h"

#define ON_SIDE 0.05

/* A portal on the surface of an areaportal brush. */
typedef struct {
    int brush, inner, outer; /* the last two are clusters */
} Gate;

typedef ARRAY(Gate) Gates;

static bool find_gate(const Bsp *bsp, const IntArray *brushes, const Portal *portal, Gate *gate) {
    Vec3 centre = winding_centre(portal->winding),
         step = vec3_scale(vec3_unit(winding_area_vector(portal->winding)), ON_SIDE);
    for (int i = 0; i < brushes->count; i++) {
        const BspBrush *brush = &bsp->brushes.items[brushes->items[i]];
        bool front_is_in = ibsp_brush_height(bsp, brush, vec3_add(centre, step)) < 0;
        if (front_is_in == (ibsp_brush_height(bsp, brush, vec3_sub(centre, step)) < 0)) continue;
        *gate = (Gate){brushes->items[i], portal->clusters[!front_is_in], portal->clusters[front_is_in]};
        return true;
    }
    return false;
}

/* The inside of the brush joins the first of the areas that it touches. */
static void settle_brush(const Job *job, int brush, const Gates *gates, int *sets) {
    IntArray touched = {0};
    for (int i = 0; i < gates->count; i++) {
        int area = sets_find(sets, gates->items[i].outer), known = 0;
        while (known < touched.count && touched.items[known] != area) known++;
        if (gates->items[i].brush == brush && known == touched.count) ARRAY_PUSH(job->arena, &touched, area);
    }
    for (int i = 0; i < gates->count; i++)
        if (gates->items[i].brush == brush && touched.count)
            sets_join(sets, gates->items[i].inner, touched.items[0]);
    const Bsp *bsp = &job->csg->bsp;
    if (touched.count != 2)
        diag_warning(job->diag, source_file(job->csg->map_path), "bad-areaportal",
                     "the areaportal at " VEC3_FORMAT
                     " touches %d area%s, and must part two; let it fill its doorway, and give every other "
                     "way between the two sides one too",
                     VEC3_ARGS(box_centre(ibsp_brush_box(bsp, &bsp->brushes.items[brush]))), touched.count,
                     touched.count == 1 ? "" : "s");
}

const int *areas_find(const Job *job, const PortalGraph *graph) {
    const Bsp *bsp = &job->csg->bsp;
    IntArray brushes = {0};
    for (int i = 0; i < bsp->models.items[0].brush_count; i++)
        if (bsp->shaders.items[bsp->brushes.items[i].shader].contents & IBSP_AREAPORTAL)
            ARRAY_PUSH(job->arena, &brushes, i);
    int *areas = ARENA_NEW(job->arena, int, graph->cluster_count),
        *sets = sets_create(job->arena, graph->cluster_count), count = 0;
    Gates gates = {0};
    for (int i = 0; i < graph->portals.count && brushes.count; i++) {
        const Portal *portal = &graph->portals.items[i];
        Gate gate;
        if (find_gate(bsp, &brushes, portal, &gate))
            ARRAY_PUSH(job->arena, &gates, gate);
        else
            sets_join(sets, portal->clusters[0], portal->clusters[1]);
    }
    for (int i = 0; i < brushes.count; i++) settle_brush(job, brushes.items[i], &gates, sets);
    /* Rooms that no areaportal touches can share an area, as visibility keeps them apart. */
    int *numbers = ARENA_NEW(job->arena, int, graph->cluster_count);
    for (int i = 0; i < gates.count; i++)
        if (!numbers[sets_find(sets, gates.items[i].outer)])
            numbers[sets_find(sets, gates.items[i].outer)] = ++count;
    for (int i = 0; i < graph->cluster_count; i++) areas[i] = max_int(numbers[sets_find(sets, i)] - 1, 0);
    if (count > IBSP_MAX_AREAS)
        diag_fail(job->diag, FAILURE_LIMIT, source_file(job->csg->map_path), "engine-limit",
                  "the map has %d areas, and the engine takes %d; remove some areaportals", count,
                  IBSP_MAX_AREAS);
    return areas;
}

/* What is left of a portal, of which the polygon may cover a part. */
static void keep_uncovered(const Job *job, Portal portal, const CsgPolygon *blind, PortalGraph *kept) {
    Plane plane = job->csg->planes.items[blind->plane];
    int untouched = kept->portals.count;
    Winding covered = winding_side(portal.winding, plane, ON_SIDE) == SIDE_ON ? portal.winding : (Winding){0};
    for (int i = 0; i < blind->winding.count && covered.count; i++) {
        Vec3 from = blind->winding.points[i], to = blind->winding.points[(i + 1) % blind->winding.count];
        Vec3 outward = vec3_unit(vec3_cross(plane.normal, vec3_sub(to, from)));
        WindingHalves halves =
            winding_split(job->arena, covered, (Plane){outward, vec3_dot(outward, from)}, ON_SIDE);
        if (halves.front.count)
            ARRAY_PUSH(job->arena, &kept->portals,
                       (Portal){halves.front, {portal.clusters[0], portal.clusters[1]}});
        covered = halves.back;
    }
    if (covered.count) return;
    kept->portals.count = untouched;
    ARRAY_PUSH(job->arena, &kept->portals, portal);
}

void portals_drop_on_antiportals(const Job *job, PortalGraph *graph) {
    const CsgShape *world = job->csg->shapes[0];
    for (int i = 0; i < world->polygons.count; i++) {
        if (!(world->polygons.items[i].flags & POLYGON_ANTIPORTAL)) continue;
        PortalGraph kept = {0};
        for (int k = 0; k < graph->portals.count; k++)
            keep_uncovered(job, graph->portals.items[k], &world->polygons.items[i], &kept);
        graph->portals = kept.portals;
    }
}
