#include "vis_report.h"
#include "core/world/sight.h"
#include "mapcore/file.h"
#include "modes/common/answer.h"
#include "vis/vis.h"

typedef struct {
    bool report;
    int top;
} ReportOptions;

static const Option mode_rows[] = {
    {"report", "list the places that draw the most faces, and the portals that cost mapvis the most",
     .offset = offsetof(ReportOptions, report)}};
static const Option setting_rows[] = {{"top", "list this many of each (10); 0 for all",
                                       .offset = offsetof(ReportOptions, top), .kind = OPTION_INT,
                                       .max = 1e9}};
static const OptionGroup mode_group = {"A mode, which leaves NAME.bsp as it is", OPTION_ROWS(mode_rows)};
static const OptionGroup setting_group = {"Flags of -report", OPTION_ROWS(setting_rows)};
static const OptionGroup *const groups[] = {&mode_group, &setting_group};
const OptionSet vis_modes = {groups, COUNT_OF(groups)};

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
static void report_views(Arena *arena, const Bsp *bsp, int top, Answer *answer) {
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
    answer_int(answer, "world_faces", bsp->models.items[0].face_count);
    answer_list(answer, "viewpoints");
    for (int i = 0; i < views.count && (!top || i < top); i++) {
        answer_row(answer);
        answer_int(answer, "faces", views.items[i].sight.faces);
        answer_int(answer, "leaves", views.items[i].sight.leaves);
        answer_vector(answer, "position", views.items[i].position, 2);
        answer_int(answer, "leaf", views.items[i].leaf);
    }
    answer_end_list(answer);
}

static int costlier_first(const void *a, const void *b, const void *context) {
    (void)context;
    int64_t first = ((const FlowCost *)a)->beams, second = ((const FlowCost *)b)->beams;
    return (first < second) - (first > second);
}

static void report_portals(Tool *tool, const Bsp *bsp, const PortalGraph *portals, int top, Answer *answer) {
    FlowCosts costs = flow_costs(tool->arena, tool->pool, bsp, portals, tool->simd);
    int64_t total = 0;
    for (int i = 0; i < costs.count; i++) total += costs.items[i].beams;
    array_sort(tool->arena, costs.items, costs.count, sizeof(FlowCost), costlier_first, NULL);
    answer_int(answer, "beams", total);
    answer_list(answer, "portals");
    for (int i = 0; i < costs.count && (!top || i < top); i++) {
        answer_row(answer);
        answer_int(answer, "beams", costs.items[i].beams);
        answer_number(answer, "percent", 100.0 * (double)costs.items[i].beams / (double)total, 2);
        answer_vector(answer, "position", costs.items[i].centre, 0);
        answer_int(answer, "from_cluster", costs.items[i].cluster);
    }
    answer_end_list(answer);
}

bool vis_find_portals(Tool *tool, const Bsp *bsp, PortalGraph *portals) {
    const char *path = tool_source_path(tool, ".prt");
    if (file_is_there(tool->arena, path))
        return portals_read_shared(tool->arena, tool->pool, path, bsp, portals, tool->diag);
    if (!portals_from_tree(tool->arena, tool->pool, bsp, path, portals, tool->diag)) return false;
    diag_info(tool->diag, "there is no %s, so the portals are made from the map's tree", path);
    return true;
}

static bool run(Tool *tool, Answer *answer) {
    ReportOptions options = {.top = 10};
    Bsp bsp;
    PortalGraph portals;
    const char *path = tool_input_bsp(tool);
    if (!options_apply(tool->arena, vis_modes, &tool->arguments, NULL, &options, tool->diag) ||
        !bsp_read(tool->arena, path, &bsp, tool->diag))
        return false;
    if (!bsp.visibility.size)
        diag_note(tool->diag, source_file(path), "stale-bsp",
                  "the map has no visibility, so every place draws all of it; run mapvis");
    report_views(tool->arena, &bsp, options.top, answer);
    if (!vis_find_portals(tool, &bsp, &portals)) return false;
    report_portals(tool, &bsp, &portals, options.top, answer);
    return true;
}

bool vis_report_run(Tool *tool) {
    Answer answer = answer_start(tool->arena, tool->json);
    return answer_finish(&answer, tool, run(tool, &answer));
}
