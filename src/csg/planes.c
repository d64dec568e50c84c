/* All hulls share one set of planes, in which the first of two near-equal planes stands for both. So a
 * brush's expanded plane can move a later brush's side by up to the tolerance, as it does in zhlt's maps.
 *
 * Order matters only within a family of planes: threads list what the brushes ask for, one task sorts out
 * each family, and the numbers follow the brushes. */
#include "scene.h"

enum { BRUSHES_PER_BATCH = 128, MAX_ROUNDS = 16 };
#define UNNOTICED 1e-4 /* a side that moves less leaves its expanded planes as they are */

typedef struct {
    Vec3 normal, point;
    int in_family;
    uint8_t family;
    bool is_new;
} Request;

typedef struct {
    ARRAY(Request) requests;
    int *by_family, starts[PLANE_FAMILIES + 1]; /* indices of the requests */
    int new_counts[PLANE_FAMILIES], first_number;
    bool has_moved;
} Batch;

typedef struct {
    Scene *scene;
    int batch_count;
    Planes old_planes;
    Arena **arenas;
    Batch *batches;
    const Plane *planes[PLANE_FAMILIES];
    int *numbers[PLANE_FAMILIES]; /* by pair of planes in the family */
} Numbering;

static void list_brush(const Numbering *work, Brush *brush, Batch *batch, Bounds *expanded, Worker *worker) {
    for (BrushSide *side = brush->sides; side < brush->sides + brush->side_count; side++)
        if (side->plane >= 0)
            ARRAY_PUSH(worker->scratch, &batch->requests,
                       (Request){side->source->normal, side->source->point});
    for (int hull = 1; hull < work->scene->game->hull_count; hull++) {
        if (!brush_is_in_hull(brush, hull)) continue;
        expand_brush(worker->scratch, work->scene, brush, hull, expanded);
        IntArray *ids = &brush->expanded[hull];
        ids->count = 0;
        ARRAY_RESERVE(worker->keep, ids, expanded->count);
        for (int i = 0; i < expanded->count; i++)
            ARRAY_PUSH(worker->scratch, &batch->requests,
                       (Request){expanded->items[i].normal, expanded->items[i].point});
        ids->count = expanded->count;
    }
}

static void list_requests(void *context, int index, Worker *worker) {
    const Numbering *work = context;
    const Scene *scene = work->scene;
    Batch *batch = &work->batches[index];
    Bounds expanded = {0};
    ARRAY_RESERVE(worker->scratch, &batch->requests, 1536);
    for (int i = index * BRUSHES_PER_BATCH;
         i < min_int((index + 1) * BRUSHES_PER_BATCH, scene->brushes.count); i++)
        if (scene->brushes.items[i].hulls)
            list_brush(work, &scene->brushes.items[i], batch, &expanded, worker);
    int count = batch->requests.count, places[PLANE_FAMILIES];
    Request *requests = batch->requests.items =
        ARENA_COPY(work->arenas[worker->index], Request, batch->requests.items, count);
    for (int i = 0; i < count; i++) {
        requests[i].family = (uint8_t)plane_family(requests[i].normal, scene->rules->normal_epsilon);
        batch->starts[requests[i].family + 1]++;
    }
    for (int i = 0; i < PLANE_FAMILIES; i++) batch->starts[i + 1] += places[i] = batch->starts[i];
    batch->by_family = ARENA_RAW(work->arenas[worker->index], int, count);
    for (int i = 0; i < count; i++) batch->by_family[places[requests[i].family]++] = i;
}

static void sort_family(void *context, int family, Worker *worker) {
    Numbering *work = context;
    const CsgRules *rules = work->scene->rules;
    PlaneSet set = {.normal_epsilon = rules->normal_epsilon, .dist_epsilon = rules->dist_epsilon};
    for (Batch *batch = work->batches; batch < work->batches + work->batch_count; batch++) {
        int known = set.planes.count;
        for (int i = batch->starts[family]; i < batch->starts[family + 1]; i++) {
            Request *request = &batch->requests.items[batch->by_family[i]];
            int before = set.planes.count;
            request->in_family = plane_set_add(worker->scratch, &set, request->normal, request->point);
            request->is_new = set.planes.count > before;
        }
        batch->new_counts[family] = set.planes.count - known;
    }
    Arena *arena = work->arenas[worker->index];
    work->planes[family] = ARENA_COPY(arena, Plane, set.planes.items, set.planes.count);
    work->numbers[family] = ARENA_RAW(arena, int, set.planes.count / 2);
}

static void number_new_planes(void *context, int index, Worker *worker) {
    const Numbering *work = context;
    const Batch *batch = &work->batches[index];
    for (int i = 0, number = batch->first_number; i < batch->requests.count; i++) {
        const Request *request = &batch->requests.items[i];
        if (!request->is_new) continue;
        work->numbers[request->family][request->in_family / 2] = number;
        for (int facing = 0; facing < 2; facing++)
            work->scene->planes.planes.items[number++] =
                work->planes[request->family][(request->in_family & ~1) + facing];
    }
    (void)worker;
}

static int answer_to(const Numbering *work, const Request *request) {
    return work->numbers[request->family][request->in_family / 2] + request->in_family % 2;
}

/* In the order of list_brush. */
static void answer_requests(void *context, int index, Worker *worker) {
    const Numbering *work = context;
    const Scene *scene = work->scene;
    Batch *batch = &work->batches[index];
    const Request *request = batch->requests.items;
    for (int i = index * BRUSHES_PER_BATCH;
         i < min_int((index + 1) * BRUSHES_PER_BATCH, scene->brushes.count); i++) {
        Brush *brush = &scene->brushes.items[i];
        bool moved = false;
        for (BrushSide *side = brush->sides; brush->hulls && side < brush->sides + brush->side_count;
             side++) {
            if (side->plane < 0) continue;
            Plane before = work->old_planes.items[side->plane];
            side->plane = answer_to(work, request++);
            Plane after = scene->planes.planes.items[side->plane];
            moved |= before.dist != after.dist || !vec3_near(before.normal, after.normal, 0);
            batch->has_moved |= fabs(plane_distance(before, side->source->point) -
                                     plane_distance(after, side->source->point)) > UNNOTICED ||
                                !vec3_near(before.normal, after.normal, UNNOTICED / 1024);
        }
        for (int hull = 1; hull < scene->game->hull_count; hull++)
            for (int j = 0; brush_is_in_hull(brush, hull) && j < brush->expanded[hull].count; j++)
                brush->expanded[hull].items[j] = answer_to(work, request++);
        if (moved) shape_brush(scene, brush, worker);
    }
}

/* Returns whether a side has moved. */
static bool number_once(Scene *scene, Pool *pool) {
    Arena *temporary = arena_create_child(scene->arena);
    int count = (scene->brushes.count + BRUSHES_PER_BATCH - 1) / BRUSHES_PER_BATCH, total = 0;
    Numbering work = {scene, count, scene->planes.planes, pool_arenas(pool, temporary),
                      ARENA_NEW(temporary, Batch, count)};
    pool_for(pool, NULL, count, list_requests, &work);
    pool_for(pool, NULL, PLANE_FAMILIES, sort_family, &work);
    for (int i = 0; i < count; i++) {
        work.batches[i].first_number = total;
        for (int family = 0; family < PLANE_FAMILIES; family++) total += work.batches[i].new_counts[family];
    }
    scene->planes = (PlaneSet){.planes = {ARENA_RAW(scene->arena, Plane, total), total, total}};
    pool_for(pool, NULL, count, number_new_planes, &work);
    pool_for(pool, NULL, count, answer_requests, &work);
    bool has_moved = false;
    for (int i = 0; i < count; i++) has_moved |= work.batches[i].has_moved;
    arena_destroy(temporary);
    return has_moved;
}

/* A brush that has moved must be expanded again, which may move later ones. Real maps settle in a few rounds.
 */
void scene_number_planes(Scene *scene, Pool *pool) {
    int rounds = 1;
    while (number_once(scene, pool) && rounds < MAX_ROUNDS) rounds++;
    diag_detail(scene->diag, "  %d planes, settled in %d rounds", scene->planes.planes.count / 2, rounds);
}
