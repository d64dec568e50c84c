/* Every model in every hull: shape its brushes as they are in that hull, put their boxes in a tree so that
 * each finds its neighbours, carve them (carve.c), and gather the polygons in the brushes' order. Hull 0 and
 * the clip hulls are built side by side, and each shares out small batches of its brushes. */
#include "carve.h"
#include "csg/scene.h"
#include "csg/textures/textures.h"

enum { BRUSHES_PER_BATCH = 32, THREADS_PER_HULL = 4 };

typedef struct {
    HullModel *set;
    int first, end;
    CsgPolygon *destination;
} Batch;

typedef struct {
    Scene *scene;
    TextureTable *textures;
    CsgOutput *output;
    int lanes; /* tasks for the clip hulls */
} HullWork;

/* One hull. */
typedef struct {
    int index;
    HullModel *sets; /* by model */
    CsgShape *shapes;
    ARRAY(Batch) batches;
    Arena **temporary; /* by worker: what is not needed once the hull is done */
} Hull;

static HullBrush drawn_hull_brush(Arena *arena, Brush *brush) {
    HullBrush hull_brush = {.brush = brush, .chop = brush->chop, .box = brush->box};
    hull_brush.planes = ARENA_RAW(arena, int, brush->side_count);
    hull_brush.windings = ARENA_RAW(arena, Winding, brush->side_count);
    hull_brush.sides = arena_alloc(arena, (size_t)brush->side_count, sizeof(BrushSide *));
    for (BrushSide *side = brush->sides; side < brush->sides + brush->side_count; side++) {
        if (!side->winding.count) continue;
        hull_brush.planes[hull_brush.side_count] = side->plane;
        hull_brush.windings[hull_brush.side_count] = side->winding;
        hull_brush.sides[hull_brush.side_count++] = side;
    }
    return hull_brush;
}

/* Planes that turn out to bound nothing are dropped. */
static HullBrush expanded_hull_brush(Arena *arena, Arena *scratch, const Planes *planes, Brush *brush,
                                     IntArray ids) {
    Polytope body = shape_from_planes(scratch, planes, ids.items, ids.count);
    HullBrush hull_brush = {.brush = brush,
                            .chop = {.contents = brush->clip_contents,
                                     .level = brush->clip_level,
                                     .chop_up = CHOP_ALL,
                                     .precedence = -brush->clip_level},
                            .box = polytope_box(body),
                            .planes = ids.items,
                            .windings = ARENA_RAW(arena, Winding, ids.count)};
    polytope_faces(arena, body, hull_brush.windings, ids.count);
    for (int i = 0; i < ids.count; i++) {
        if (!hull_brush.windings[i].count) continue;
        hull_brush.planes[hull_brush.side_count] = hull_brush.planes[i];
        hull_brush.windings[hull_brush.side_count++] = hull_brush.windings[i];
    }
    return hull_brush;
}

static void list_hull_brushes(Arena *arena, Scene *scene, Hull *hull) {
    for (int model = 0; model < scene->models.count; model++) {
        const SceneModel *owner = &scene->models.items[model];
        HullModel *set = &hull->sets[model];
        *set = (HullModel){scene, &scene->planes.planes, ARENA_RAW(arena, HullBrush, owner->brush_count)};
        for (int i = owner->first_brush; i < owner->first_brush + owner->brush_count; i++)
            if (brush_is_in_hull(&scene->brushes.items[i], hull->index))
                set->hull_brushes[set->count++].brush = &scene->brushes.items[i];
        for (int first = 0; first < set->count; first += BRUSHES_PER_BATCH)
            ARRAY_PUSH(arena, &hull->batches,
                       (Batch){set, first, min_int(first + BRUSHES_PER_BATCH, set->count)});
    }
}

static void shape_hull_brushes(void *context, int index, Worker *worker) {
    const Hull *hull = context;
    Batch batch = hull->batches.items[index];
    for (HullBrush *hull_brush = batch.set->hull_brushes + batch.first;
         hull_brush < batch.set->hull_brushes + batch.end; hull_brush++)
        *hull_brush = hull->index ? expanded_hull_brush(hull->temporary[worker->index], worker->scratch,
                                                        batch.set->planes, hull_brush->brush,
                                                        hull_brush->brush->expanded[hull->index])
                                  : drawn_hull_brush(worker->keep, hull_brush->brush);
}

static bool are_copies(const HullBrush *a, const HullBrush *b) {
    const ChopRules *x = &a->chop, *y = &b->chop;
    return a->side_count == b->side_count &&
           memcmp(a->planes, b->planes, (size_t)a->side_count * sizeof(int)) == 0 &&
           x->contents == y->contents && x->level == y->level && x->chop_up == y->chop_up &&
           x->chop_down == y->chop_down && x->precedence == y->precedence &&
           x->keeps_faces == y->keeps_faces && x->splits_faces == y->splits_faces;
}

/* A brush that was pasted many times on one spot does nothing to others that its last few copies do not. The
 * rest get a box that nothing touches. */
static void set_copies_aside(Arena *scratch, const HullModel *set, Box *boxes) {
    enum { KEPT_COPIES = 4 };
    HashIndex kept = {0};
    hash_index_reserve(scratch, &kept, set->count);
    for (int i = set->count - 1; i >= 0; i--) {
        const HullBrush *hull_brush = &set->hull_brushes[i];
        uint64_t hash = hash_bytes(hull_brush->planes, (size_t)hull_brush->side_count * sizeof(int));
        int copies = 0;
        for (HashSearch search = hash_search(&kept, hash); hash_next(&search);)
            copies += are_copies(hull_brush, &set->hull_brushes[search.value]);
        if (copies < KEPT_COPIES)
            hash_index_add(scratch, &kept, hash, i);
        else
            boxes[i].min = boxes[i].max = vec3_splat(4 * MAP_REACH);
    }
}

static void index_hull_brushes(void *context, int model, Worker *worker) {
    const Hull *hull = context;
    HullModel *set = &hull->sets[model];
    Box *boxes = ARENA_RAW(worker->scratch, Box, set->count);
    for (int i = 0; i < set->count; i++) boxes[i] = set->hull_brushes[i].box;
    set_copies_aside(worker->scratch, set, boxes);
    set->tree = box_tree_build_shared(hull->temporary[worker->index], worker, boxes, set->count);
}

static void carve_hull_brushes(void *context, int index, Worker *worker) {
    const Hull *hull = context;
    Batch batch = hull->batches.items[index];
    for (int i = batch.first; i < batch.end; i++) {
        ArenaMark mark = arena_mark(worker->scratch);
        carve_hull_brush(hull->temporary[worker->index], batch.set, i, worker);
        arena_rewind(worker->scratch, mark);
    }
}

static void number_texinfos(const HullModel *set, TextureTable *textures, Worker *worker) {
    for (int i = 0; i < set->count; i++) {
        const HullBrush *hull_brush = &set->hull_brushes[i];
        for (int j = 0; j < hull_brush->polygons.count; j++) {
            CsgPolygon *polygon = &hull_brush->polygons.items[j];
            if (polygon->flags & POLYGON_DRAWN)
                polygon->texinfo = textures_use_side(textures, hull_brush->brush,
                                                     hull_brush->sides[polygon->texinfo], worker->diag);
        }
    }
}

/* -brushunion: warns of each pair of brushes that share more than `percent` of the smaller one. */
static double shared_volume(Arena *arena, const HullModel *set, const HullBrush *a, const HullBrush *b) {
    int count = a->side_count + b->side_count, *ids = ARENA_RAW(arena, int, count);
    for (int i = 0; i < count; i++) ids[i] = i < a->side_count ? a->planes[i] : b->planes[i - a->side_count];
    Winding *faces = ARENA_RAW(arena, Winding, count);
    polytope_faces(arena, shape_from_planes(arena, set->planes, ids, count), faces, count);
    double volume = 0;
    for (int i = 0; i < count; i++) volume += winding_area(faces[i]) * set->planes->items[ids[i]].dist / 3;
    return volume;
}

static void report_overlaps_of(const HullModel *set, int index, double percent, Worker *worker) {
    Arena *arena = worker->scratch;
    const HullBrush *hull_brush = &set->hull_brushes[index];
    ArenaMark mark = arena_mark(arena);
    IntArray neighbours = {0};
    box_tree_find(arena, &set->tree, hull_brush->box, &neighbours);
    for (int i = 0; i < neighbours.count; i++) {
        const HullBrush *other = &set->hull_brushes[neighbours.items[i]];
        if (other >= hull_brush || other->chop.contents != hull_brush->chop.contents) continue;
        double smaller = min_of(shared_volume(arena, set, hull_brush, hull_brush),
                                shared_volume(arena, set, other, other));
        double share = 100 * shared_volume(arena, set, hull_brush, other) / smaller;
        if (share > percent)
            diag_warning(worker->diag, hull_brush->brush->source->source, "overlapping-brushes",
                         "this brush, at " VEC3_FORMAT
                         ", and brush %d of entity %d share %.0f%% of the smaller; trim or delete one",
                         VEC3_ARGS(box_centre(hull_brush->box)),
                         other->brush->source->source.brush_plus_one - 1,
                         other->brush->source->source.entity_plus_one - 1, share);
    }
    arena_rewind(arena, mark);
}

static void report_overlaps(const HullModel *set, Worker *worker) {
    double percent = set->scene->options.overlap_percent;
    for (int i = 0; i < set->count && percent > 0; i++) report_overlaps_of(set, i, percent, worker);
}

static CsgBrush output_brush(const Scene *scene, const HullBrush *hull_brush) {
    Source source = hull_brush->brush->source->source;
    if (source.file != scene->map->path) source = NO_SOURCE;
    return (CsgBrush){hull_brush->box,
                      hull_brush->planes,
                      hull_brush->side_count,
                      hull_brush->chop.contents,
                      !hull_brush->sides || !hull_brush->chop.level,
                      source.line,
                      source.entity_plus_one,
                      source.brush_plus_one};
}

/* Lists the brushes, and gives each batch its place among the polygons. */
static void start_shapes(Arena *arena, const Hull *hull) {
    for (int first = 0, end = 0; first < hull->batches.count; first = end) {
        const HullModel *set = hull->batches.items[first].set;
        CsgShape *shape = &hull->shapes[set - hull->sets];
        int polygons = 0;
        ARRAY_RESERVE(arena, &shape->brushes, set->count);
        for (const HullBrush *hull_brush = set->hull_brushes; hull_brush < set->hull_brushes + set->count;
             hull_brush++) {
            polygons += hull_brush->polygons.count;
            bool is_listed_whole = set->scene->game->draws_surfaces && hull_brush->chop.level;
            if (hull_brush->chop.contents != BRUSH_NOTHING && hull_brush->side_count && !is_listed_whole)
                ARRAY_PUSH(arena, &shape->brushes, output_brush(set->scene, hull_brush));
        }
        ARRAY_RESERVE(arena, &shape->polygons, polygons + 1);
        for (; end < hull->batches.count && hull->batches.items[end].set == set; end++) {
            Batch *batch = &hull->batches.items[end];
            batch->destination = shape->polygons.items + shape->polygons.count;
            for (int i = batch->first; i < batch->end; i++)
                shape->polygons.count += set->hull_brushes[i].polygons.count;
        }
    }
}

static void collect_polygons(void *context, int index, Worker *worker) {
    Batch batch = ((const Hull *)context)->batches.items[index];
    for (const HullBrush *hull_brush = batch.set->hull_brushes + batch.first;
         hull_brush < batch.set->hull_brushes + batch.end; hull_brush++) {
        for (int i = 0; i < hull_brush->polygons.count; i++, batch.destination++) {
            *batch.destination = hull_brush->polygons.items[i];
            if (!(batch.destination->flags & POLYGON_DRAWN)) batch.destination->texinfo = 0;
        }
    }
    (void)worker;
}

static void build_hull(const HullWork *work, int index, Worker *worker) {
    int models = work->scene->models.count;
    Arena *arena = arena_create_child(worker->scratch);
    Hull hull = {.index = index,
                 .sets = ARENA_RAW(arena, HullModel, models),
                 .shapes = ARENA_NEW(worker->keep, CsgShape, models),
                 .temporary = pool_arenas(worker->pool, arena)};
    list_hull_brushes(arena, work->scene, &hull);
    worker_for(worker, hull.batches.count, shape_hull_brushes, &hull);
    worker_for(worker, models, index_hull_brushes, &hull);
    worker_for(worker, hull.batches.count, carve_hull_brushes, &hull);
    for (int model = 0; !index && model < models; model++) {
        number_texinfos(&hull.sets[model], work->textures, worker);
        report_overlaps(&hull.sets[model], worker);
    }
    start_shapes(worker->keep, &hull);
    worker_for(worker, hull.batches.count, collect_polygons, &hull);
    work->output->shapes[index] = hull.shapes;
    arena_destroy(arena);
}

static void build_lane(void *context, int lane, Worker *worker) {
    const HullWork *work = context;
    int end = lane ? work->scene->game->hull_count : 1;
    for (int hull = lane; hull < end; hull += max_int(work->lanes, 1)) build_hull(work, hull, worker);
}

void hulls_build(Scene *scene, Pool *pool, TextureTable *textures, CsgOutput *output) {
    scene_number_planes(scene, pool);
    /* Where one clip hull keeps the threads busy, the next waits, and uses its memory again. */
    int lanes = min_int(scene->game->hull_count - 1, 1 + pool_size(pool) / THREADS_PER_HULL);
    pool_for(pool, "carving", 1 + lanes, build_lane, &(HullWork){scene, textures, output, lanes});
    output->planes = scene->planes.planes;
}
