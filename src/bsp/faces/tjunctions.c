/* Making vertices of the welded corners, and repairing T-junctions: where a vertex lies in the middle of
 * another face's edge, the renderer shows a sparkling crack, so that face gets the vertex too. */
#include "core/geometry/box_tree.h"
#include "faces.h"
#include <stdatomic.h>

#define ON_EDGE 0.03
enum { FACES_PER_TASK = 128 };

/* What a corner becomes. */
typedef enum {
    CORNER_WELDED, /* its leader's vertex; a leader's own is snapped */
    CORNER_APART,  /* a vertex of its own, just where it is */
} Fate;

typedef struct {
    const Job *job;
    Arena **arenas;
    Faces *faces; /* of one model */
    WeldedCorners corners;
    uint8_t *fates, *assumed; /* by corner; the second are those of the last round */
    atomic_bool has_changed;
    int *first_vertices; /* by task */
    int *numbers;        /* by corner that has a vertex of its own */
    Vertices vertices;
    BoxTree tree;
} Mender;

static Vec3 vertex_at(const Mender *mender, int vertex) {
    return vec3_of_floats(mender->vertices.items[vertex].at);
}

static BspVertex vertex_of(Vec3 point) {
    return (BspVertex){{(float)point.x, (float)point.y, (float)point.z}};
}

/* A face's lightmap, measured when first asked about. */
typedef struct {
    const Job *job;
    const CsgPolygon *polygon;
    Winding winding;
    LightmapLimit limit;
    TexelBox box;
} Lightmap;

/* A vertex that would push the face's lightmap over the limit is not used. */
static bool may_use(Lightmap *map, Vec3 point) {
    if (!map->limit.texinfo) {
        map->limit = lightmap_limit_for(map->job, map->polygon);
        map->box = texel_box_of(&map->limit, map->winding);
    }
    TexelBox grown = texel_box_union(map->box, texel_box_of(&map->limit, (Winding){&point, 1}));
    if (!lightmap_limit_fits(&map->limit, grown)) return false;
    map->box = grown;
    return true;
}

static bool has_own_vertex(const Mender *mender, int corner) {
    return mender->corners.leaders[corner] == corner || mender->fates[corner] == CORNER_APART;
}

static Vec3 place_of(const Mender *mender, const uint8_t *fates, int corner) {
    Vec3 point = *mender->corners.points[corner];
    return fates[corner] == CORNER_APART ? point : weld_snap(point);
}

static void decide_corners(void *context, int first, int end, Worker *worker) {
    Mender *mender = context;
    int task = first / FACES_PER_WELD_TASK, corner = mender->corners.first_corners[task], own = 0;
    for (const Face *face = mender->faces->items + first; face < mender->faces->items + end; face++) {
        Lightmap map = {mender->job, face->polygon, face->winding};
        for (int i = 0; i < face->winding.count; i++, corner++) {
            int leader = mender->corners.leaders[corner];
            Vec3 point = face->winding.points[i],
                 place = leader == corner
                             ? weld_snap(point)
                             : vec3_of_floats(vertex_of(place_of(mender, mender->assumed, leader)).at);
            mender->fates[corner] =
                vec3_near(place, point, 0) || may_use(&map, place) ? CORNER_WELDED : CORNER_APART;
            if (leader == corner && mender->fates[corner] != mender->assumed[corner])
                atomic_store(&mender->has_changed, true);
            own += has_own_vertex(mender, corner);
        }
    }
    mender->first_vertices[task] = own;
    (void)worker;
}

static void make_vertices(void *context, int first, int end, Worker *worker) {
    const Mender *mender = context;
    int task = first / FACES_PER_WELD_TASK, vertex = mender->first_vertices[task];
    int last = end < mender->faces->count ? mender->corners.first_corners[task + 1] : mender->corners.count;
    for (int corner = mender->corners.first_corners[task]; corner < last; corner++) {
        if (!has_own_vertex(mender, corner)) continue;
        mender->vertices.items[vertex] = vertex_of(place_of(mender, mender->fates, corner));
        mender->numbers[corner] = vertex++;
    }
    (void)worker;
}

static bool has_vertex(const IntArray *vertices, int vertex) {
    for (int i = 0; i < vertices->count; i++)
        if (vertices->items[i] == vertex) return true;
    return false;
}

static void list_vertices(void *context, int first, int end, Worker *worker) {
    const Mender *mender = context;
    int corner = mender->corners.first_corners[first / FACES_PER_WELD_TASK];
    for (Face *face = mender->faces->items + first; face < mender->faces->items + end; face++) {
        ARRAY_RESERVE(mender->arenas[worker->index], &face->vertices, face->winding.count);
        for (int i = 0; i < face->winding.count; i++, corner++) {
            int vertex =
                mender->numbers[has_own_vertex(mender, corner) ? corner : mender->corners.leaders[corner]];
            if (!has_vertex(&face->vertices, vertex)) face->vertices.items[face->vertices.count++] = vertex;
        }
    }
}

/* A corner's fate depends on that of its leader, which comes before it. So all are decided as if every leader
 * were snapped, and again for as long as that proves wrong, which is seldom. */
static void weld_faces(Mender *mender, Worker *worker) {
    Arena *arena = arena_create_child(worker->scratch);
    int faces = mender->faces->count, tasks = range_count(faces, FACES_PER_WELD_TASK), count = 0;
    mender->corners = weld_find_leaders(arena, worker, mender->faces);
    mender->fates = ARENA_RAW(arena, uint8_t, mender->corners.count);
    mender->assumed = ARENA_NEW(arena, uint8_t, mender->corners.count);
    mender->first_vertices = ARENA_RAW(arena, int, tasks);
    for (;;) {
        worker_for_ranges(worker, faces, FACES_PER_WELD_TASK, decide_corners, mender);
        if (!atomic_exchange(&mender->has_changed, false)) break;
        memcpy(mender->assumed, mender->fates, (size_t)mender->corners.count);
    }
    for (int i = 0; i < tasks; i++) {
        count += mender->first_vertices[i];
        mender->first_vertices[i] = count - mender->first_vertices[i];
    }
    mender->vertices = (Vertices){ARENA_RAW(mender->arenas[worker->index], BspVertex, count), count, count};
    mender->numbers = ARENA_RAW(arena, int, mender->corners.count);
    worker_for_ranges(worker, faces, FACES_PER_WELD_TASK, make_vertices, mender);
    worker_for_ranges(worker, faces, FACES_PER_WELD_TASK, list_vertices, mender);
    arena_destroy(arena);
}

/* Appends the vertices among `near` that lie on the edge, in order along it. */
static void add_junctions(Arena *arena, const Mender *mender, const Face *face, int edge,
                          const IntArray *near, Lightmap *map, IntArray *outline) {
    Vec3 from = vertex_at(mender, face->vertices.items[edge]);
    Vec3 along = vec3_sub(vertex_at(mender, face->vertices.items[(edge + 1) % face->vertices.count]), from);
    double square = vec3_dot(along, along);
    for (int i = 0, first = outline->count; i < near->count; i++) {
        Vec3 point = vertex_at(mender, near->items[i]), offset = vec3_sub(point, from),
             aside = vec3_cross(offset, along);
        double progress = vec3_dot(offset, along);
        if (progress <= 0 || progress >= square || vec3_dot(aside, aside) > ON_EDGE * ON_EDGE * square)
            continue;
        if (has_vertex(outline, near->items[i]) || !may_use(map, point)) continue;
        ARRAY_PUSH(arena, outline, near->items[i]);
        for (int *at = &outline->items[outline->count - 1]; at > outline->items + first; at--) {
            if (vec3_dot(vec3_sub(vertex_at(mender, at[-1]), from), along) <= progress) break;
            at[0] = at[-1];
            at[-1] = near->items[i];
        }
    }
}

static void repair_face(const Mender *mender, Face *face, IntArray *near, Worker *worker) {
    int count = face->vertices.count, kept = 0;
    Vec3 *corners = ARENA_RAW(worker->scratch, Vec3, count);
    for (int i = 0; i < count; i++) corners[i] = vertex_at(mender, face->vertices.items[i]);
    near->count = 0;
    box_tree_find(worker->scratch, &mender->tree, box_grow(winding_box((Winding){corners, count}), ON_EDGE),
                  near);
    for (int i = 0; i < near->count; i++)
        if (!has_vertex(&face->vertices, near->items[i])) near->items[kept++] = near->items[i];
    near->count = kept;
    if (!kept) return;

    Lightmap map = {mender->job, face->polygon, {corners, count}};
    IntArray outline = {0};
    /* Engines draw a fan from the first vertex, which has no flat triangles if both its edges are whole. */
    int start = 0;
    for (int edge = 0, whole_run = 0; edge < count; edge++) {
        int before = outline.count;
        ARRAY_PUSH(worker->scratch, &outline, face->vertices.items[edge]);
        add_junctions(worker->scratch, mender, face, edge, near, &map, &outline);
        whole_run = outline.count == before + 1 ? whole_run + 1 : 0;
        if (whole_run >= 2) start = before;
    }
    face->vertices = (IntArray){ARENA_RAW(mender->arenas[worker->index], int, outline.count), outline.count,
                                outline.count};
    for (int i = 0; i < outline.count; i++)
        face->vertices.items[i] = outline.items[(start + i) % outline.count];
}

static bool has_area(const Face *face) { return face->vertices.count >= 3; }

static void repair_faces(void *context, int first, int end, Worker *worker) {
    const Mender *mender = context;
    IntArray near = {0};
    for (Face *face = mender->faces->items + first; face < mender->faces->items + end; face++)
        if (has_area(face)) repair_face(mender, face, &near, worker);
}

static Box box_of_vertex(const void *context, int vertex) {
    Vec3 point = vertex_at(context, vertex);
    return (Box){point, point};
}

static IntArray run_of(Arena *arena, const IntArray *vertices, int first, int count) {
    IntArray run = {ARENA_RAW(arena, int, count), count, count};
    for (int i = 0; i < count; i++) run.items[i] = vertices->items[(first + i) % vertices->count];
    return run;
}

static double area_of_run(const Mender *mender, const IntArray *vertices, int first, int count) {
    Vec3 origin = vertex_at(mender, vertices->items[first % vertices->count]), sum = vec3_splat(0),
         previous = sum;
    for (int i = 1; i < count; i++) {
        Vec3 next = vec3_sub(vertex_at(mender, vertices->items[(first + i) % vertices->count]), origin);
        sum = vec3_add(sum, vec3_cross(previous, next));
        previous = next;
    }
    return vec3_length(sum);
}

/* Engines cut up sky and liquids, in arrays of a fixed size. */
static bool has_too_many_edges(const Job *job, const Face *face) {
    int count = face->vertices.count, max = job->options->max_edges;
    if (max >= 3 && count > max) return true;
    if (count <= MAX_WARP_CORNERS - WARP_CUT_CORNERS || !job->csg->bsp.textures.count) return false;
    int texture = job->csg->texinfos.items[face->polygon->texinfo].texture;
    return engine_texture_kind(job->engine, job->csg->bsp.textures.items[texture].name) != TEXTURE_WALL;
}

/* Cuts between opposite vertices, where the smaller half is largest, until the pieces are short enough. */
static void add_within_limit(Arena *arena, const Mender *mender, Face face, Faces *faces) {
    enum { MAX_TRIED = 64 };
    int count = face.vertices.count, half = count / 2, best = 0;
    if (!has_too_many_edges(mender->job, &face)) {
        ARRAY_PUSH(arena, faces, face);
        return;
    }
    double largest = -1;
    for (int first = 0; first < count; first += 1 + count / MAX_TRIED) {
        double smaller = min_of(area_of_run(mender, &face.vertices, first, half + 1),
                                area_of_run(mender, &face.vertices, first + half, count - half + 1));
        if (smaller > largest) best = first;
        largest = max_of(largest, smaller);
    }
    Face other = face;
    other.vertices = run_of(arena, &face.vertices, best + half, count - half + 1);
    face.vertices = run_of(arena, &face.vertices, best, half + 1);
    add_within_limit(arena, mender, face, faces);
    add_within_limit(arena, mender, other, faces);
}

Vertices faces_fix_tjunctions(Arena **arenas, Worker *worker, const Job *job, Faces *faces) {
    Mender mender = {.job = job, .arenas = arenas, .faces = faces};
    weld_faces(&mender, worker);
    if (job->options->fixes_tjunctions) {
        Arena *arena = arena_create_child(worker->scratch);
        mender.tree = box_tree_build_shared(arena, worker, box_of_vertex, &mender, mender.vertices.count);
        worker_for_ranges(worker, faces->count, FACES_PER_TASK, repair_faces, &mender);
        arena_destroy(arena);
    }
    int kept = 0, too_long = 0;
    for (int i = 0; i < faces->count; i++) {
        if (!has_area(&faces->items[i])) continue;
        too_long += has_too_many_edges(job, &faces->items[i]);
        if (kept++ < i) faces->items[kept - 1] = faces->items[i];
    }
    faces->count = kept;
    if (!too_long) return mender.vertices;
    Faces limited = {0};
    ARRAY_RESERVE(arenas[worker->index], &limited, kept + 4 * too_long);
    for (int i = 0; i < kept; i++)
        add_within_limit(arenas[worker->index], &mender, faces->items[i], &limited);
    *faces = limited;
    return mender.vertices;
}
