/* Making vertices of the welded corners, and repairing T-junctions: where a vertex lies in the middle of
 * another face's edge, the renderer shows a sparkling crack, so that face gets the vertex too. */
#include "core/geometry/box_tree.h"
#include "faces.h"

#define ON_EDGE 0.03
enum { FACES_PER_TASK = 256 };

typedef struct {
    const Job *job;
    Bsp *bsp;
    Faces *faces; /* of one model */
    int first_vertex;
    BoxTree tree;
} Mender;

static Vec3 vertex_at(const Mender *mender, int vertex) {
    return vec3_of_floats(mender->bsp->vertices.items[vertex].at);
}

static int add_vertex(Mender *mender, Vec3 point) {
    ARRAY_PUSH(mender->job->arena, &mender->bsp->vertices,
               (BspVertex){{(float)point.x, (float)point.y, (float)point.z}});
    return mender->bsp->vertices.count - 1;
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

/* `shared` is the vertex of the corner's group, plus one. */
static int vertex_for(Mender *mender, Lightmap *map, Vec3 point, int *shared) {
    Vec3 place = *shared ? vertex_at(mender, *shared - 1) : weld_snap(point);
    bool moves = vec3_near(place, point, 0) || may_use(map, place);
    if (*shared) return moves ? *shared - 1 : add_vertex(mender, point);
    *shared = add_vertex(mender, moves ? place : point) + 1;
    return *shared - 1;
}

static bool has_vertex(const IntArray *vertices, int vertex) {
    for (int i = 0; i < vertices->count; i++)
        if (vertices->items[i] == vertex) return true;
    return false;
}

static void weld_faces(Mender *mender) {
    Faces *faces = mender->faces;
    Arena *arena = arena_create_child(mender->job->temporary);
    IntArray leaders = weld_find_leaders(arena, mender->job->worker, faces);
    int kept = 0, corner = 0, *shared = ARENA_NEW(arena, int, leaders.count);
    ARRAY_RESERVE(mender->job->arena, &mender->bsp->vertices, 2 * faces->count);
    for (int i = 0; i < faces->count; i++) {
        Face face = faces->items[i];
        Lightmap map = {mender->job, face.polygon, face.winding};
        ARRAY_RESERVE(mender->job->arena, &face.vertices, face.winding.count);
        for (int j = 0; j < face.winding.count; j++) {
            int vertex = vertex_for(mender, &map, face.winding.points[j], &shared[leaders.items[corner++]]);
            if (!has_vertex(&face.vertices, vertex)) face.vertices.items[face.vertices.count++] = vertex;
        }
        if (face.vertices.count >= 3) faces->items[kept++] = face;
    }
    faces->count = kept;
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
        if (!has_vertex(&face->vertices, mender->first_vertex + near->items[i]))
            near->items[kept++] = mender->first_vertex + near->items[i];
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
    face->vertices = (IntArray){ARENA_RAW(worker->keep, int, outline.count), outline.count, outline.count};
    for (int i = 0; i < outline.count; i++)
        face->vertices.items[i] = outline.items[(start + i) % outline.count];
}

static void repair_faces(void *context, int task, Worker *worker) {
    const Mender *mender = context;
    IntArray near = {0};
    for (int i = task * FACES_PER_TASK; i < min_int((task + 1) * FACES_PER_TASK, mender->faces->count); i++)
        repair_face(mender, &mender->faces->items[i], &near, worker);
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
static void add_within_limit(const Mender *mender, Face face, Faces *faces) {
    enum { MAX_TRIED = 64 };
    Arena *arena = mender->job->arena;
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
    add_within_limit(mender, face, faces);
    add_within_limit(mender, other, faces);
}

void faces_fix_tjunctions(const Job *job, Faces *faces, Bsp *bsp) {
    Mender mender = {.job = job, .bsp = bsp, .faces = faces, .first_vertex = bsp->vertices.count};
    weld_faces(&mender);
    if (job->options->fixes_tjunctions) {
        Arena *arena = arena_create_child(job->arena);
        int count = bsp->vertices.count - mender.first_vertex;
        Box *boxes = ARENA_RAW(arena, Box, count);
        for (int i = 0; i < count; i++)
            boxes[i].min = boxes[i].max = vertex_at(&mender, mender.first_vertex + i);
        mender.tree = box_tree_build_shared(arena, job->worker, boxes, count);
        worker_for(job->worker, (faces->count + FACES_PER_TASK - 1) / FACES_PER_TASK, repair_faces, &mender);
        arena_destroy(arena);
    }
    bool any = false;
    for (int i = 0; i < faces->count; i++) any |= has_too_many_edges(job, &faces->items[i]);
    if (!any) return;
    Faces limited = {0};
    ARRAY_RESERVE(job->arena, &limited, faces->count);
    for (int i = 0; i < faces->count; i++) add_within_limit(&mender, faces->items[i], &limited);
    *faces = limited;
}
