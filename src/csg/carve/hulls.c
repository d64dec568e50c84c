/* Hull 0 and the clip hulls are built side by side, and each shares out small batches of its brushes. */
#include "hulls.h"
#include "carve.h"
#include "csg/shape.h"

enum { SOLIDS_PER_BATCH = 32, THREADS_PER_HULL = 4 };

typedef struct {
    SolidSet *set;
    int first, end;
    StagePolygon *destination;
} Batch;

typedef struct {
    Scene *scene;
    TextureTable *textures;
    CsgOutput *stage;
    int lanes; /* tasks for the clip hulls */
} HullWork;

/* One hull. */
typedef struct {
    int index;
    SolidSet *sets; /* by model */
    StageShape *shapes;
    ARRAY(Batch) batches;
    Arena **temporary; /* by worker: what is not needed once the hull is done */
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

/* Planes that turn out to bound nothing are dropped. */
static Solid grown_solid(Arena *arena, Arena *scratch, const Planes *planes, Brush *brush, IntArray ids) {
    Polytope body = shape_from_planes(scratch, planes, ids.items, ids.count);
    Solid solid = {.brush = brush,
                   .standing = {.fill = brush->clip_fill,
                                .level = brush->clip_level,
                                .chop_up = CHOP_ALL,
                                .precedence = -brush->clip_level},
                   .box = polytope_box(body),
                   .planes = ids.items,
                   .windings = ARENA_RAW(arena, Winding, ids.count)};
    polytope_faces(arena, body, solid.windings, ids.count);
    for (int i = 0; i < ids.count; i++) {
        if (!solid.windings[i].count) continue;
        solid.planes[solid.side_count] = solid.planes[i];
        solid.windings[solid.side_count++] = solid.windings[i];
    }
    return solid;
}

static void list_solids(Arena *arena, Scene *scene, Hull *hull) {
    for (int model = 0; model < scene->models.count; model++) {
        const SceneModel *owner = &scene->models.items[model];
        SolidSet *set = &hull->sets[model];
        *set = (SolidSet){scene, &scene->planes.planes, ARENA_RAW(arena, Solid, owner->brush_count)};
        for (int i = owner->first_brush; i < owner->first_brush + owner->brush_count; i++)
            if (brush_is_in_hull(&scene->brushes.items[i], hull->index))
                set->solids[set->count++].brush = &scene->brushes.items[i];
        for (int first = 0; first < set->count; first += SOLIDS_PER_BATCH)
            ARRAY_PUSH(arena, &hull->batches,
                       (Batch){set, first, min_int(first + SOLIDS_PER_BATCH, set->count)});
    }
}

static void shape_solids(void *context, int index, Worker *worker) {
    const Hull *hull = context;
    Batch batch = hull->batches.items[index];
    for (Solid *solid = batch.set->solids + batch.first; solid < batch.set->solids + batch.end; solid++)
        *solid = hull->index ? grown_solid(hull->temporary[worker->index], worker->scratch, batch.set->planes,
                                           solid->brush, solid->brush->grown[hull->index])
                             : drawn_solid(worker->keep, solid->brush);
}

static bool are_copies(const Solid *a, const Solid *b) {
    const Standing *x = &a->standing, *y = &b->standing;
    return a->side_count == b->side_count &&
           memcmp(a->planes, b->planes, (size_t)a->side_count * sizeof(int)) == 0 && x->fill == y->fill &&
           x->level == y->level && x->chop_up == y->chop_up && x->chop_down == y->chop_down &&
           x->precedence == y->precedence && x->keeps_faces == y->keeps_faces &&
           x->splits_faces == y->splits_faces;
}

/* A brush that was pasted many times on one spot does nothing to others that its last few copies do not. The
 * rest get a box that nothing touches. */
static void set_copies_aside(Arena *scratch, const SolidSet *set, Box *boxes) {
    enum { KEPT_COPIES = 4 };
    HashIndex kept = {0};
    hash_index_reserve(scratch, &kept, set->count);
    for (int i = set->count - 1; i >= 0; i--) {
        const Solid *solid = &set->solids[i];
        uint64_t hash = hash_bytes(solid->planes, (size_t)solid->side_count * sizeof(int));
        int copies = 0;
        for (HashSearch search = hash_search(&kept, hash); hash_next(&search);)
            copies += are_copies(solid, &set->solids[search.value]);
        if (copies < KEPT_COPIES)
            hash_index_add(scratch, &kept, hash, i);
        else
            boxes[i].min = boxes[i].max = vec3_splat(4 * MAP_REACH);
    }
}

static void index_solids(void *context, int model, Worker *worker) {
    const Hull *hull = context;
    SolidSet *set = &hull->sets[model];
    Box *boxes = ARENA_RAW(worker->scratch, Box, set->count);
    for (int i = 0; i < set->count; i++) boxes[i] = set->solids[i].box;
    set_copies_aside(worker->scratch, set, boxes);
    set->tree = box_tree_build_shared(hull->temporary[worker->index], worker, boxes, set->count);
}

static void carve_solids(void *context, int index, Worker *worker) {
    const Hull *hull = context;
    Batch batch = hull->batches.items[index];
    for (int i = batch.first; i < batch.end; i++) {
        ArenaMark mark = arena_mark(worker->scratch);
        carve_solid(hull->temporary[worker->index], batch.set, i, worker);
        arena_rewind(worker->scratch, mark);
    }
}

static void number_texinfos(const SolidSet *set, TextureTable *textures, Worker *worker) {
    for (int i = 0; i < set->count; i++) {
        const Solid *solid = &set->solids[i];
        for (int j = 0; j < solid->polygons.count; j++) {
            StagePolygon *polygon = &solid->polygons.items[j];
            if (polygon->flags & POLYGON_DRAWN)
                polygon->texinfo =
                    textures_use_side(textures, solid->brush, solid->sides[polygon->texinfo], worker->diag);
        }
    }
}

static void report_overlaps(const SolidSet *set, Worker *worker) {
    double percent = set->scene->options.overlap_percent;
    for (int i = 0; i < set->count && percent > 0; i++) carve_report_overlaps(set, i, percent, worker);
}

static StageBrush stage_brush(const Scene *scene, const Solid *solid) {
    Source source = solid->brush->source->source;
    if (source.file != scene->map->path) source = NO_SOURCE;
    return (StageBrush){solid->box,
                        solid->planes,
                        solid->side_count,
                        solid->standing.fill,
                        !solid->sides || !solid->standing.level,
                        source.line,
                        source.entity_plus_one,
                        source.brush_plus_one};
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
            bool is_filed = set->scene->game->draws_surfaces && solid->standing.level;
            if (solid->standing.fill != BRUSH_NOTHING && solid->side_count && !is_filed)
                ARRAY_PUSH(arena, &shape->brushes, stage_brush(set->scene, solid));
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

static void build_hull(const HullWork *work, int index, Worker *worker) {
    int models = work->scene->models.count;
    Arena *arena = arena_create_child(worker->scratch);
    Hull hull = {.index = index,
                 .sets = ARENA_RAW(arena, SolidSet, models),
                 .shapes = ARENA_NEW(worker->keep, StageShape, models),
                 .temporary = pool_arenas(worker->pool, arena)};
    list_solids(arena, work->scene, &hull);
    worker_for(worker, hull.batches.count, shape_solids, &hull);
    worker_for(worker, models, index_solids, &hull);
    worker_for(worker, hull.batches.count, carve_solids, &hull);
    for (int model = 0; !index && model < models; model++) {
        number_texinfos(&hull.sets[model], work->textures, worker);
        report_overlaps(&hull.sets[model], worker);
    }
    start_shapes(worker->keep, &hull);
    worker_for(worker, hull.batches.count, collect_polygons, &hull);
    work->stage->shapes[index] = hull.shapes;
    arena_destroy(arena);
}

static void build_lane(void *context, int lane, Worker *worker) {
    const HullWork *work = context;
    int end = lane ? work->scene->game->hull_count : 1;
    for (int hull = lane; hull < end; hull += max_int(work->lanes, 1)) build_hull(work, hull, worker);
}

void hulls_build(Scene *scene, Pool *pool, TextureTable *textures, CsgOutput *stage) {
    scene_number_planes(scene, pool);
    /* Where one clip hull keeps the threads busy, the next waits, and uses its memory again. */
    int lanes = min_int(scene->game->hull_count - 1, 1 + pool_size(pool) / THREADS_PER_HULL);
    pool_for(pool, "carving", 1 + lanes, build_lane, &(HullWork){scene, textures, stage, lanes});
    stage->planes = scene->planes.planes;
}
