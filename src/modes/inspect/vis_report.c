/* mapvis -report: where a map is slow to draw, by the faces in each leaf's PVS; and where it is slow to
 * compile, by the work that the flow does for each portal. */
#include "core/world/sight.h"
#include "inspect.h"
#include "vis/vis.h"

typedef struct {
    int leaf;
    Sight sight;
    Vec3 position;
} View;

static int more_faces_first(const void *a, const void *b, const void *context) {
    (void)context;
    return ((const View *)b)->sight.faces - ((const View *)a)->sight.faces;
}

/* A point that is in the leaf: the middle of its box, or else one just before one of its faces. */
static bool find_point(Arena *arena, const Bsp *bsp, View *view) {
    const BspLeaf *leaf = &bsp->leaves.items[view->leaf];
    view->position = box_centre(leaf->box);
    for (int i = 0; bsp_leaf_at(bsp, 0, view->position) != view->leaf; i++) {
        if (i == leaf->marksurface_count) return false;
        const BspFace *face = &bsp->faces.items[bsp->marksurfaces.items[leaf->first_marksurface + i]];
        if (face->edge_count)
            view->position = vec3_add(winding_centre(bsp_face_winding(arena, bsp, face)),
                                      bsp_face_plane(bsp, face).normal);
    }
    return true;
}

/* Leaves that share a row count once. */
static void report_views(Arena *arena, const Bsp *bsp, int top, ModeOutput *output) {
    ARRAY(View) views = {0};
    bool *is_counted = ARENA_NEW(arena, bool, bsp->visibility.size);
    for (int i = 1; i <= bsp->models.items[0].leaf_count; i++) {
        const BspLeaf *leaf = &bsp->leaves.items[i];
        View view = {i};
        if (leaf->contents == CONTENTS_SOLID || leaf->contents == CONTENTS_SKY ||
            (size_t)leaf->vis_offset >= bsp->visibility.size || is_counted[leaf->vis_offset] ||
            !find_point(arena, bsp, &view))
            continue;
        is_counted[leaf->vis_offset] = true;
        view.sight = sight_from_leaf(arena, bsp, i);
        ARRAY_PUSH(arena, &views, view);
    }
    array_sort(arena, views.items, views.count, sizeof(View), more_faces_first, NULL);
    output_int(output, "world_faces", bsp->models.items[0].face_count);
    output_list(output, "viewpoints");
    for (int i = 0; i < views.count && (!top || i < top); i++) {
        output_row(output);
        output_int(output, "faces", views.items[i].sight.faces);
        output_int(output, "leaves", views.items[i].sight.leaves);
        output_vector(output, "position", views.items[i].position, 2);
        output_int(output, "leaf", views.items[i].leaf);
    }
    output_end_list(output);
}

static int costlier_first(const void *a, const void *b, const void *context) {
    (void)context;
    int64_t first = ((const FlowCost *)a)->beams, second = ((const FlowCost *)b)->beams;
    return (first < second) - (first > second);
}

static void report_portals(Tool *tool, const Bsp *bsp, const PortalGraph *portals, int top,
                           ModeOutput *output) {
    FlowCosts costs = flow_costs(tool->arena, tool->pool, bsp, portals, tool->simd);
    int64_t total = 0;
    for (int i = 0; i < costs.count; i++) total += costs.items[i].beams;
    array_sort(tool->arena, costs.items, costs.count, sizeof(FlowCost), costlier_first, NULL);
    output_int(output, "beams", total);
    output_list(output, "portals");
    for (int i = 0; i < costs.count && (!top || i < top); i++) {
        output_row(output);
        output_int(output, "beams", costs.items[i].beams);
        output_number(output, "percent", 100.0 * (double)costs.items[i].beams / (double)total, 2);
        output_vector(output, "position", costs.items[i].centre, 0);
        output_int(output, "from_cluster", costs.items[i].cluster);
    }
    output_end_list(output);
}

bool mode_vis_report(ModeRun *run) {
    int top = run->options.top < 0 ? 10 : run->options.top;
    PortalGraph portals;
    if (!run->bsp.visibility.size)
        diag_note(run->diag, source_file(run->path), "stale-bsp",
                  "the map has no visibility, so every place draws all of it; run mapvis");
    report_views(run->arena, &run->bsp, top, &run->output);
    if (!vis_stage_read_portals(run->tool, &run->bsp, &portals)) return false;
    report_portals(run->tool, &run->bsp, &portals, top, &run->output);
    return true;
}
