/* Welding. Corners that should be one point differ in their last bits, as each came from other cuts, and
 * would leave cracks. So corners that are very near become one vertex. Space is dealt out to tasks in blocks,
 * and the few corners that could weld across blocks come last. */
#include "faces.h"

#define WELD 0.02
enum { FACES_PER_SHARE = 512, MAX_SHARES = 64, ON_BORDER = MAX_SHARES, BLOCK_UNITS = 1024 };

typedef struct {
    float at[3]; /* as the .bsp will have it */
    int corner;
} Leader;

typedef struct {
    ARRAY(Leader) leaders;
    HashIndex index;
    unsigned char padding[64]; /* keeps two tasks off one cache line */
} Share;

typedef struct {
    const Faces *faces;
    const int *first_corners; /* by task */
    Arena **arenas;
    int corner_count, share_count;
    Share *shares;
    /* By corner. */
    const Vec3 **points;
    uint8_t *owners;
    int *leaders;
    int *earlier; /* of a leader: the corner that takes its place, plus one */
} Welder;

typedef struct {
    int64_t x, y, z;
} Cube;

/* Whole numbers lie in the middle of their cubes. */
static Cube cube_of(Vec3 point, double shift) {
    return (Cube){(int64_t)(point.x + shift + 0.4 + 4194304), (int64_t)(point.y + shift + 0.4 + 4194304),
                  (int64_t)(point.z + shift + 0.4 + 4194304)};
}

static uint64_t hash_cube(Cube cube) {
    return hash_mix(hash_mix((uint64_t)cube.x << 32, (uint64_t)cube.y), (uint64_t)cube.z);
}

static Cube block_of(Cube cube) {
    return (Cube){cube.x / BLOCK_UNITS, cube.y / BLOCK_UNITS, cube.z / BLOCK_UNITS};
}

static int owner_of(const Welder *welder, Cube cube) {
    return (int)((hash_cube(block_of(cube)) >> 32) * (uint64_t)welder->share_count >> 32);
}

static void list_corners(void *context, int first, int end, Worker *worker) {
    const Welder *welder = context;
    int corner = welder->first_corners[first / FACES_PER_WELD_TASK];
    for (int i = first; i < end; i++) {
        Winding winding = welder->faces->items[i].winding;
        for (const Vec3 *point = winding.points; point < winding.points + winding.count; point++, corner++) {
            Vec3 snapped = weld_snap(*point);
            Cube low = cube_of(snapped, -WELD), one = block_of(low), other = block_of(cube_of(snapped, WELD));
            bool is_inside = one.x == other.x && one.y == other.y && one.z == other.z;
            welder->points[corner] = point;
            welder->owners[corner] = (uint8_t)(is_inside ? owner_of(welder, low) : ON_BORDER);
        }
    }
    (void)worker;
}

static int find_leader(const Welder *welder, int owner, Vec3 point) {
    Cube low = cube_of(point, -WELD), high = cube_of(point, WELD), at;
    for (at.x = low.x; at.x <= high.x; at.x++) {
        for (at.y = low.y; at.y <= high.y; at.y++) {
            for (at.z = low.z; at.z <= high.z; at.z++) {
                const Share *share = &welder->shares[owner == ON_BORDER ? owner_of(welder, at) : owner];
                for (HashSearch search = hash_search(&share->index, hash_cube(at)); hash_next(&search);) {
                    const Leader *leader = &share->leaders.items[search.value];
                    if (vec3_near(vec3_of_floats(leader->at), point, WELD)) return leader->corner;
                }
            }
        }
    }
    return -1;
}

static void weld_share(void *context, int owner, Worker *worker) {
    const Welder *welder = context;
    Arena *arena = welder->arenas[worker->index];
    const uint8_t *end = welder->owners + welder->corner_count;
    for (const uint8_t *at = welder->owners; (at = memchr(at, owner, (size_t)(end - at))); at++) {
        int corner = (int)(at - welder->owners);
        Vec3 point = weld_snap(*welder->points[corner]);
        int found = find_leader(welder, owner, point);
        welder->leaders[corner] = found < 0 ? corner : found;
        if (found >= 0) continue;
        Cube cube = cube_of(point, 0);
        Share *share = &welder->shares[owner_of(welder, cube)];
        hash_index_add(arena, &share->index, hash_cube(cube), share->leaders.count);
        ARRAY_PUSH(arena, &share->leaders,
                   (Leader){{(float)point.x, (float)point.y, (float)point.z}, corner});
    }
}

static void follow_earlier(void *context, int first, int end, Worker *worker) {
    const Welder *welder = context;
    for (int i = first; i < end; i++)
        if (welder->earlier[welder->leaders[i]]) welder->leaders[i] = welder->earlier[welder->leaders[i]] - 1;
    (void)worker;
}

/* A corner on a border may have joined a group that a later corner leads. */
static void put_leaders_first(Arena *arena, Worker *worker, Welder *welder) {
    enum { CORNERS_PER_TASK = 1 << 14 };
    const uint8_t *end = welder->owners + welder->corner_count;
    for (const uint8_t *at = welder->owners; (at = memchr(at, ON_BORDER, (size_t)(end - at))); at++) {
        int corner = (int)(at - welder->owners), leader = welder->leaders[corner];
        if (leader <= corner) continue;
        if (!welder->earlier) welder->earlier = ARENA_NEW(arena, int, welder->corner_count);
        if (!welder->earlier[leader]) welder->earlier[leader] = corner + 1;
    }
    if (welder->earlier)
        worker_for_ranges(worker, welder->corner_count, CORNERS_PER_TASK, follow_earlier, welder);
}

WeldedCorners weld_find_leaders(Arena *arena, Worker *worker, const Faces *faces) {
    Arena *temporary = arena_create_child(arena);
    int count = 0, shares = min_int(1 + faces->count / FACES_PER_SHARE, MAX_SHARES),
        *firsts = ARENA_RAW(arena, int, range_count(faces->count, FACES_PER_WELD_TASK));
    for (int i = 0; i < faces->count; i++) {
        if (i % FACES_PER_WELD_TASK == 0) firsts[i / FACES_PER_WELD_TASK] = count;
        count += faces->items[i].winding.count;
    }
    Welder welder = {faces,
                     firsts,
                     pool_arenas(worker->pool, temporary),
                     count,
                     shares,
                     ARENA_NEW(temporary, Share, shares),
                     arena_alloc(arena, (size_t)count, sizeof(const Vec3 *)),
                     ARENA_RAW(temporary, uint8_t, count),
                     ARENA_RAW(arena, int, count)};
    worker_for_ranges(worker, faces->count, FACES_PER_WELD_TASK, list_corners, &welder);
    worker_for(worker, shares, weld_share, &welder);
    weld_share(&welder, ON_BORDER, worker);
    put_leaders_first(temporary, worker, &welder);
    arena_destroy(temporary);
    return (WeldedCorners){count, firsts, welder.points, welder.leaders};
}
