/* Planes are numbered in the order of the brushes, by one task. Then each hull is a task, which shares out
 * small batches of its brushes. */
#include "hulls.h"
#include "carve.h"
#include "grow.h"
#include "shape.h"

enum { SOLIDS_PER_BATCH = 32 };

typedef struct {
    SolidSet *set;
    int first, end;
    StagePolygon *destination;
} Batch;

typedef struct {
    Scene *scene;
    SolidSet *sets; /* hull * models + model */
    TextureTable *textures;
    Stage *stage;
} HullWork;

/* One hull. */
typedef struct {
    SolidSet *sets; /* by model */
    StageShape *shapes;
    ARRAY(Batch) batches;
    Arena **passing; /* by worker: what is not needed once the hull is done */
} Hull;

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
    const Hull *hull = context;
    Batch batch = hull->batches.items[index];
    Arena *arena = hull->passing[worker->index];
    for (Solid *solid = batch.set->solids + batch.first; solid < batch.set->solids + batch.end; solid++) {
        int count = solid->side_count;
        Polytope body = shape_from_planes(worker->scratch, batch.set->planes, solid->planes, count);
        solid->windings = ARENA_RAW(arena, Winding, count);
        polytope_faces(arena, body, solid->windings, count);
        solid->box = polytope_box(body);
        solid->side_count = 0;
        for (int i = 0; i < count; i++) {
            if (!solid->windings[i].count) continue;
            solid->planes[solid->side_count] = solid->planes[i];
            solid->windings[solid->side_count++] = solid->windings[i];
        }
    }
}

static void index_solids(void *context, int model, Worker *worker) {
    const Hull *hull = context;
    SolidSet *set = &hull->sets[model];
    Box *boxes = ARENA_RAW(worker->scratch, Box, set->count);
    for (int i = 0; i < set->count; i++) boxes[i] = set->solids[i].box;
    set->tree = box_tree_build(hull->passing[worker->index], worker->scratch, boxes, set->count);
}

static void carve_solids(void *context, int index, Worker *worker) {
    const Hull *hull = context;
    Batch batch = hull->batches.items[index];
    for (int i = batch.first; i < batch.end; i++) {
        ArenaMark mark = arena_mark(worker->scratch);
        carve_solid(hull->passing[worker->index], batch.set, i, worker);
        arena_rewind(worker->scratch, mark);
    }
}

static void number_texinfos(const SolidSet *set, TextureTable *textures, Worker *worker) {
    double percent = set->scene->options.overlap_percent;
    for (int i = 0; i < set->count; i++) {
        const Solid *solid = &set->solids[i];
        for (int j = 0; j < solid->polygons.count; j++) {
            StagePolygon *polygon = &solid->polygons.items[j];
            if (polygon->flags & POLYGON_DRAWN)
                polygon->texinfo =
                    textures_use_side(textures, solid->brush, solid->sides[polygon->texinfo], worker->diag);
        }
        if (percent > 0) carve_report_overlaps(set, i, percent, worker);
    }
}

/* Lists the brushes, and gives each batch its place among the polygons. */
static void start_shapes(Arena *arena, const Hull *hull) {
    for (int first = 0, end = 0; first < hull->batches.count; first = end) {
        const SolidSet *set = hull->batches.items[first].set;
        StageShape *shape = &hull->shapes[set - hull->sets];
        int polygons = 0;
        ARRAY_RESERVE(arena, &shape->brushes, set->count);
        for (const Solid *solid = set->solids; solid < set->solids + set->count; solid++) {
            polygons += solid->polygons.count;
            if (solid->standing.fill != FILL_NOTHING && solid->side_count)
                ARRAY_PUSH(arena, &shape->brushes,
                           (StageBrush){solid->box, solid->planes, solid->side_count, solid->standing.fill,
                                        !solid->sides || !solid->standing.level});
        }
        ARRAY_RESERVE(arena, &shape->polygons, polygons + 1);
        for (; end < hull->batches.count && hull->batches.items[end].set == set; end++) {
            Batch *batch = &hull->batches.items[end];
            batch->destination = shape->polygons.items + shape->polygons.count;
            for (int i = batch->first; i < batch->end; i++)
                shape->polygons.count += set->solids[i].polygons.count;
        }
    }
}

static void collect_polygons(void *context, int index, Worker *worker) {
    Batch batch = ((const Hull *)context)->batches.items[index];
    for (const Solid *solid = batch.set->solids + batch.first; solid < batch.set->solids + batch.end;
         solid++) {
        for (int i = 0; i < solid->polygons.count; i++, batch.destination++) {
            *batch.destination = solid->polygons.items[i];
            if (!(batch.destination->flags & POLYGON_DRAWN)) batch.destination->texinfo = 0;
        }
    }
    (void)worker;
}

static void build_hull(void *context, int index, Worker *worker) {
    const HullWork *work = context;
    int models = work->scene->models.count;
    Arena *arena = arena_create_child(worker->scratch);
    Hull hull = {.sets = work->sets + (ptrdiff_t)index * models,
                 .shapes = ARENA_NEW(worker->keep, StageShape, models),
                 .passing = pool_arenas(worker->pool, arena)};
    for (SolidSet *set = hull.sets; set < hull.sets + models; set++)
        for (int first = 0; first < set->count; first += SOLIDS_PER_BATCH)
            ARRAY_PUSH(arena, &hull.batches,
                       (Batch){set, first, min_int(first + SOLIDS_PER_BATCH, set->count)});
    if (index) worker_for(worker, hull.batches.count, shape_grown_solids, &hull);
    worker_for(worker, models, index_solids, &hull);
    worker_for(worker, hull.batches.count, carve_solids, &hull);
    for (int model = 0; !index && model < models; model++)
        number_texinfos(&hull.sets[model], work->textures, worker);
    start_shapes(worker->keep, &hull);
    worker_for(worker, hull.batches.count, collect_polygons, &hull);
    work->stage->shapes[index] = hull.shapes;
    arena_destroy(arena);
}

void hulls_build(Scene *scene, Pool *pool, TextureTable *textures, Stage *stage) {
    int hulls = scene->target->hull_count;
    HullWork work = {scene, ARENA_NEW(scene->arena, SolidSet, hulls * scene->models.count), textures, stage};
    pool_for(pool, NULL, 1, gather_solids, &work);
    pool_for(pool, "carving", hulls, build_hull, &work);
    stage->planes = scene->planes.planes;
}
