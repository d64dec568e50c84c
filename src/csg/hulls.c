/* Planes are numbered in the order of the brushes, by one task; the rest is done in small batches of brushes.
 */
#include "hulls.h"
#include "carve.h"
#include "grow.h"
#include "shape.h"

enum { SOLIDS_PER_BATCH = 32 };

typedef struct {
    SolidSet *set;
    int first, end;
} Batch;

typedef struct {
    Scene *scene;
    SolidSet *sets; /* hull * models + model */
    ARRAY(Batch) batches;
} HullWork;

static Solid drawn_solid(Arena *arena, Brush *brush) {
    Solid solid = {.brush = brush, .standing = brush->standing, .box = brush->box};
    solid.planes = ARENA_RAW(arena, int, brush->side_count);
    solid.windings = ARENA_RAW(arena, Winding, brush->side_count);
    solid.sides = arena_alloc(arena, (size_t)brush->side_count, sizeof(BrushSide *));
    for (BrushSide *side = brush->sides; side < brush->sides + brush->side_count; side++) {
        if (!side->winding.count) continue;
        solid.planes[solid.side_count] = side->plane;
        solid.windings[solid.side_count] = side->winding;
        solid.sides[solid.side_count++] = side;
    }
    return solid;
}

/* Without its polygons yet. */
static Solid grown_solid(Arena *arena, PlaneSet *planes, Brush *brush, const Bounds *grown) {
    Solid solid = {.brush = brush, .side_count = grown->count, .planes = ARENA_RAW(arena, int, grown->count)};
    solid.standing = (Standing){.fill = brush->clip_fill,
                                .level = brush->clip_level,
                                .chop_up = CHOP_ALL,
                                .precedence = -brush->clip_level};
    for (int i = 0; i < grown->count; i++)
        solid.planes[i] = plane_set_add(arena, planes, grown->items[i].normal, grown->items[i].point);
    return solid;
}

/* All hulls share one set of planes, in which the first of two near-equal planes stands for both. So a
 * brush's grown plane can move a later brush's side by up to the tolerance, as it does in zhlt's maps. */
static void renumber_sides(Scene *scene, const Planes *alone, Brush *brush, Worker *worker) {
    bool moved = false;
    for (BrushSide *side = brush->sides; side < brush->sides + brush->side_count; side++) {
        if (side->plane < 0) continue;
        Plane before = alone->items[side->plane];
        side->plane = plane_set_add(worker->keep, &scene->planes, side->source->normal, side->source->point);
        Plane after = scene->planes.planes.items[side->plane];
        moved |= before.dist != after.dist || !vec3_near(before.normal, after.normal, 0);
    }
    if (moved) shape_brush(scene, brush, worker);
}

static void gather_solids(void *context, int index, Worker *worker) {
    const HullWork *work = context;
    Scene *scene = work->scene;
    int models = scene->models.count, hulls = scene->target->hull_count;
    const Planes alone = scene->planes.planes;
    scene->planes = (PlaneSet){.normal_epsilon = scene->rules->normal_epsilon,
                               .dist_epsilon = scene->rules->dist_epsilon};
    for (int i = 0; i < hulls * models; i++)
        work->sets[i] =
            (SolidSet){.scene = scene,
                       .planes = &scene->planes.planes,
                       .solids = ARENA_RAW(worker->keep, Solid, scene->models.items[i % models].brush_count)};
    Bounds grown = {0};
    for (Brush *brush = scene->brushes.items; brush < scene->brushes.items + scene->brushes.count; brush++) {
        if (brush->hulls) renumber_sides(scene, &alone, brush, worker);
        for (int hull = 0; hull < hulls; hull++) {
            const HullShape *shape = brush->hull_shapes[hull];
            if (!(brush->hulls >> hull & 1) || (shape && !shape->body.count)) continue;
            if (hull) grow_brush(worker->scratch, scene, brush, hull, &grown);
            SolidSet *set = &work->sets[hull * models + brush->model];
            set->solids[set->count++] = hull ? grown_solid(worker->keep, &scene->planes, brush, &grown)
                                             : drawn_solid(worker->keep, brush);
        }
    }
    (void)index;
}

/* Planes that turn out to bound nothing are dropped. */
static void shape_grown_solids(void *context, int index, Worker *worker) {
    Batch batch = ((HullWork *)context)->batches.items[index];
    for (Solid *solid = batch.set->solids + batch.first; solid < batch.set->solids + batch.end; solid++) {
        if (solid->sides) continue;
        int count = solid->side_count;
        Polytope body = shape_from_planes(worker->scratch, batch.set->planes, solid->planes, count);
        solid->windings = ARENA_RAW(worker->keep, Winding, count);
        polytope_faces(worker->keep, body, solid->windings, count);
        solid->box = polytope_box(body);
        solid->side_count = 0;
        for (int i = 0; i < count; i++) {
            if (!solid->windings[i].count) continue;
            solid->planes[solid->side_count] = solid->planes[i];
            solid->windings[solid->side_count++] = solid->windings[i];
        }
    }
}

static void index_solids(void *context, int index, Worker *worker) {
    SolidSet *set = &((HullWork *)context)->sets[index];
    Box *boxes = ARENA_RAW(worker->scratch, Box, set->count);
    for (int i = 0; i < set->count; i++) boxes[i] = set->solids[i].box;
    set->tree = box_tree_build(worker->keep, worker->scratch, boxes, set->count);
}

static void carve_solids(void *context, int index, Worker *worker) {
    const HullWork *work = context;
    Batch batch = work->batches.items[index];
    double percent = work->scene->options.overlap_percent;
    for (int i = batch.first; i < batch.end; i++) {
        ArenaMark mark = arena_mark(worker->scratch);
        carve_solid(batch.set, i, worker);
        if (percent > 0 && batch.set->solids[i].sides) carve_report_overlaps(batch.set, i, percent, worker);
        arena_rewind(worker->scratch, mark);
    }
}

static StageShape collect_shape(Arena *arena, const SolidSet *set, TextureTable *textures) {
    StageShape shape = {0};
    int polygon_count = 0;
    for (int i = 0; i < set->count; i++) polygon_count += set->solids[i].polygons.count;
    ARRAY_RESERVE(arena, &shape.brushes, set->count);
    ARRAY_RESERVE(arena, &shape.polygons, polygon_count);
    for (const Solid *solid = set->solids; solid < set->solids + set->count; solid++) {
        if (solid->standing.fill != FILL_NOTHING && solid->side_count)
            ARRAY_PUSH(arena, &shape.brushes,
                       (StageBrush){solid->box, solid->planes, solid->side_count, solid->standing.fill,
                                    !solid->sides || !solid->standing.level});
        for (int i = 0; i < solid->polygons.count; i++) {
            StagePolygon polygon = solid->polygons.items[i];
            polygon.texinfo = polygon.flags & POLYGON_DRAWN && solid->sides
                                  ? textures_use_side(textures, solid->brush, solid->sides[polygon.texinfo])
                                  : 0;
            ARRAY_PUSH(arena, &shape.polygons, polygon);
        }
    }
    return shape;
}

void hulls_build(Scene *scene, Pool *pool, TextureTable *textures, Stage *stage) {
    int hulls = scene->target->hull_count, models = scene->models.count;
    HullWork work = {.scene = scene, .sets = ARENA_NEW(scene->arena, SolidSet, hulls * models)};
    pool_for(pool, NULL, 1, gather_solids, &work);
    for (SolidSet *set = work.sets; set < work.sets + (size_t)hulls * (size_t)models; set++)
        for (int first = 0; first < set->count; first += SOLIDS_PER_BATCH)
            ARRAY_PUSH(scene->arena, &work.batches,
                       (Batch){set, first, min_int(first + SOLIDS_PER_BATCH, set->count)});
    pool_for(pool, "growing brushes", work.batches.count, shape_grown_solids, &work);
    pool_for(pool, NULL, hulls * models, index_solids, &work);
    pool_for(pool, "carving", work.batches.count, carve_solids, &work);

    stage->planes = scene->planes.planes;
    for (int hull = 0; hull < hulls; hull++) {
        stage->shapes[hull] = ARENA_RAW(scene->arena, StageShape, models);
        for (int model = 0; model < models; model++)
            stage->shapes[hull][model] =
                collect_shape(scene->arena, &work.sets[hull * models + model], textures);
    }
}
