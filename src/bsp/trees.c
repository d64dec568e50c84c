/* The world is built twice in each hull. A rough tree of all polygons finds the outside; the real one is
 * built from the polygons that face the level, and takes its contents from the rough one. */
#include "builder.h"
#include "mapcore/box_tree.h"
#include "outside.h"

#define MARGIN 24
/* Above every detail level: what parts sky from solid never cuts open space. */
enum { LEVEL_HIDDEN = 0x10000, POLYGONS_PER_TASK = 256 };

typedef struct {
    const Target *target;
    const Planes *planes;
    const StageShape *shape;
    BoxTree index;
} BrushSpace;

static Fill stronger(const Target *target, Fill a, Fill b) {
    return fill_strength(target, b) > fill_strength(target, a) ? b : a;
}

static Filling filling_of_brushes(const void *context, Vec3 point, Arena *scratch) {
    const BrushSpace *space = context;
    int few[32];
    IntArray near = {few, 0, (int)COUNT_OF(few)};
    box_tree_find(scratch, &space->index, (Box){point, point}, &near);
    Filling filling = {FILL_NOTHING, FILL_NOTHING};
    for (int i = 0; i < near.count && filling.structure != FILL_SOLID; i++) {
        const StageBrush *brush = &space->shape->brushes.items[near.items[i]];
        int side = 0;
        while (side < brush->plane_count &&
               plane_distance(space->planes->items[brush->planes[side]], point) <= CELL_EPSILON)
            side++;
        if (side < brush->plane_count) continue;
        if (fill_contents(brush->fill) != CONTENTS_EMPTY)
            filling.fill = stronger(space->target, filling.fill, brush->fill);
        if (brush->structural) filling.structure = stronger(space->target, filling.structure, brush->fill);
    }
    return filling;
}

static Filling filling_of_tree(const void *context, Vec3 point, Arena *scratch) {
    const Tree *tree = context;
    (void)scratch;
    return tree->nodes[tree_leaf_at(tree, point)].filling;
}

typedef struct {
    int hull, model;
    BrushSpace space;
} Subject;

typedef struct {
    const Job *job;
    ARRAY(Subject) subjects; /* the world's hulls first */
    TreeOrder *orders;
    Tree rough[MAX_HULLS];
} Plan;

static void order_first_tree(void *context, int index, Worker *worker) {
    Plan *plan = context;
    const Job *job = plan->job;
    Subject *subject = &plan->subjects.items[index];
    const StageShape *shape = &job->stage->shapes[subject->hull][subject->model];
    TreeOrder *order = &plan->orders[index];
    *order = (TreeOrder){.planes = &job->stage->planes,
                         .box = box_empty(),
                         .filling_at = filling_of_brushes,
                         .space = &subject->space,
                         .simd = job->options->simd};
    order->style = subject->hull ? TREE_CLIP : TREE_DRAWN;
    order->result = &job->trees[subject->hull][subject->model];
    if (!subject->model) {
        order->style = TREE_ROUGH;
        order->result = &plan->rough[subject->hull];
    }

    Box *boxes = ARENA_RAW(worker->scratch, Box, shape->brushes.count);
    for (int i = 0; i < shape->brushes.count; i++)
        order->box = box_union(order->box, boxes[i] = shape->brushes.items[i].box);
    subject->space = (BrushSpace){job->stage->target, &job->stage->planes, shape,
                                  box_tree_build(worker->keep, worker->scratch, boxes, shape->brushes.count)};
    ARRAY_RESERVE(worker->keep, &order->cuts, shape->polygons.count);
    for (int i = 0; i < shape->polygons.count; i++) {
        const StagePolygon *polygon = &shape->polygons.items[i];
        if (!(polygon->flags & (POLYGON_CUTS | POLYGON_SUGGESTION))) continue;
        order->box = box_union(order->box, winding_box(polygon->winding));
        ARRAY_PUSH(
            worker->keep, &order->cuts,
            cut_make(polygon->winding, polygon->plane, subject->model ? polygon->level : 0, polygon->flags));
    }
    order->box = box_grow(box_is_empty(order->box) ? (Box){0} : order->box, MARGIN);
}

typedef struct {
    const Planes *planes;
    const StageShape *world;
    const Tree *rough;
    const Inside *inside;
    bool drawn;
    int *levels; /* by polygon; -1 if it is not needed */
    bool *shown;
} Sorting;

static bool borders(const Sorting *sorting, const uint8_t *rules, const StagePolygon *polygon, int flip,
                    Arena *scratch) {
    return tree_reaches(scratch, sorting->rough, rules, 0, polygon->winding,
                        sorting->planes->items[polygon->plane ^ flip].normal);
}

static void sort_polygons(void *context, int task, Worker *worker) {
    const Sorting *sorting = context;
    const Inside *inside = sorting->inside;
    const StageShape *world = sorting->world;
    Arena *scratch = worker->scratch;
    for (int i = task * POLYGONS_PER_TASK; i < min_int((task + 1) * POLYGONS_PER_TASK, world->polygons.count);
         i++) {
        const StagePolygon *polygon = &world->polygons.items[i];
        bool open = borders(sorting, inside->open, polygon, 0, scratch);
        /* The inward face of a liquid that ends a hair short of a wall would fight with the wall's. */
        sorting->shown[i] = open && (!(polygon->flags & POLYGON_INWARD) ||
                                     borders(sorting, inside->open, polygon, 1, scratch));
        sorting->levels[i] = polygon->level;
        if (open || polygon->flags & POLYGON_SUGGESTION ||
            borders(sorting, inside->open, polygon, 1, scratch))
            continue;
        if (sorting->drawn && !polygon->level && borders(sorting, inside->structure, polygon, 0, scratch))
            continue;
        bool skirts_sky =
            inside->sky[0] != SIFT_SKIP && (borders(sorting, inside->sky, polygon, 0, scratch) ||
                                            borders(sorting, inside->sky, polygon, 1, scratch));
        sorting->levels[i] = skirts_sky ? LEVEL_HIDDEN : -1;
    }
}

static void order_world_tree(Job *job, Plan *plan, int index, const Inside *inside) {
    int hull = plan->subjects.items[index].hull;
    const StageShape *world = job->stage->shapes[hull];
    int count = world->polygons.count;
    Sorting sorting = {&job->stage->planes,
                       world,
                       &plan->rough[hull],
                       inside,
                       !hull,
                       ARENA_RAW(job->arena, int, count),
                       ARENA_RAW(job->arena, bool, count)};
    pool_for(job->pool, NULL, (count + POLYGONS_PER_TASK - 1) / POLYGONS_PER_TASK, sort_polygons, &sorting);
    if (!hull) job->shown = sorting.shown;

    TreeOrder *order = &plan->orders[index];
    int kept = 0;
    for (int i = 0, cut = 0; i < count; i++) {
        if (!(world->polygons.items[i].flags & (POLYGON_CUTS | POLYGON_SUGGESTION))) continue;
        order->cuts.items[kept] = order->cuts.items[cut++];
        order->cuts.items[kept].level = sorting.levels[i];
        kept += sorting.levels[i] >= 0;
    }
    order->cuts.count = kept;
    order->filling_at = filling_of_tree;
    order->space = &plan->rough[hull];
    order->style = hull ? TREE_CLIP : TREE_DRAWN;
    order->largest_cell = job->options->largest_cell;
    order->result = job->trees[hull];
}

static void report_leak(const Job *job, int hull, const Inside *inside) {
    const Entity *entity = inside->leaker;
    const char *text = text_format(
        job->arena,
        "hull %d leaks: the %s at " VEC3_FORMAT " can reach the outside, by " VEC3_FORMAT
        "; load the .pts or .lin file in the editor, follow it, and close the gap or move the entity inside",
        hull, entity_class(entity), VEC3_ARGS(inside->trail.items[0]),
        VEC3_ARGS(inside->trail.items[inside->trail.count - 2]));
    if (job->options->allows_leak || (hull && !job->rules->clip_leaks_fail))
        diag_warning(job->diag, entity->source, "leak", "%s", text);
    else
        diag_fail(job->diag, FAILURE_LEAK, entity->source, "leak", "%s", text);
}

static bool is_built(const Job *job, int hull) {
    return !hull || (job->options->clip_hulls && (hull != 2 || job->options->hull_2));
}

void job_build_trees(Job *job, BspResult *result) {
    Plan plan = {.job = job};
    int world_trees = 0;
    for (int model = 0; model < job->stage->models.count; model++) {
        for (int hull = 0; hull < job->stage->target->hull_count; hull++) {
            if (!is_built(job, hull)) continue;
            if (!model) job->trees[hull] = ARENA_NEW(job->arena, Tree, job->stage->models.count);
            world_trees += !model;
            ARRAY_PUSH(job->arena, &plan.subjects, (Subject){hull, model});
        }
    }
    plan.orders = ARENA_NEW(job->arena, TreeOrder, plan.subjects.count);
    pool_for(job->pool, NULL, plan.subjects.count, order_first_tree, &plan);
    trees_build(job->arena, job->pool, "finding the outside", plan.orders, world_trees);

    for (int i = 0; i < world_trees; i++) {
        int hull = plan.subjects.items[i].hull;
        Arena *arena = arena_create_child(job->arena);
        /* Without brushes, as after mapcsg's -noclip, a clip hull has nothing to seal. */
        Inside inside = outside_fill(job, arena, hull, &plan.rough[hull],
                                     !hull || job->stage->shapes[hull]->brushes.count);
        if (!hull) result->has_portals = inside.sealed || job->options->keeps_portals;
        if (inside.leaker && !result->leak_trail.count) {
            report_leak(job, hull, &inside);
            result->leak_trail = inside.trail;
        }
        order_world_tree(job, &plan, i, &inside);
        arena_destroy(arena);
        if (inside.leaker && job->options->stops_at_leak) return;
    }
    trees_build(job->arena, job->pool, "building trees", plan.orders, plan.subjects.count);
    result->has_bsp = true;
}
