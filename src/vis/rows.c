/* From clusters to leaves: the engine wants a packed row of leaf bits for each leaf. Equal rows are
 * stored once. */
#include "mapcore/hash.h"
#include "steps.h"

enum { CLUSTERS_PER_TASK = 64, LONGEST_RUN = 255 };

typedef struct {
    Bytes packed;
    uint64_t hash;
    int leaves_seen;
    int offset; /* in the lump */
} Row;

typedef struct {
    const BitMatrix *seen;
    const IntArray *members; /* the leaves of each cluster, as bit numbers */
    int row_size;
    Row *rows;      /* by cluster */
    Arena **arenas; /* by worker, for the packed rows */
} Packing;

/* A zero byte is followed by the number of zeros that it stands for. */
static size_t pack_row(const uint8_t *bits, int size, uint8_t *packed) {
    size_t length = 0;
    for (int at = 0; at < size;) {
        int start = at++;
        packed[length++] = bits[start];
        if (bits[start]) continue;
        int end = min_int(size, start + LONGEST_RUN);
        while (end - at >= 8 && !read_unsigned(&(Reader){{bits + at, 8}}, 8)) at += 8;
        while (at < end && !bits[at]) at++;
        packed[length++] = (uint8_t)(at - start);
    }
    return length;
}

static Row make_row(const Packing *packing, int cluster, Worker *worker) {
    ArenaMark mark = arena_mark(worker->scratch);
    int *visible = ARENA_RAW(worker->scratch, int, packing->seen->size);
    uint8_t *bits = ARENA_NEW(worker->scratch, uint8_t, packing->row_size);
    uint8_t *packed = ARENA_RAW(worker->scratch, uint8_t, 2 * packing->row_size);
    Row row = {0};
    for (int i = 0, count = matrix_list_row(packing->seen, cluster, visible); i < count; i++) {
        const IntArray *leaves = &packing->members[visible[i]];
        for (int j = 0; j < leaves->count; j++)
            bits[leaves->items[j] >> 3] |= (uint8_t)(1 << (leaves->items[j] & 7));
        row.leaves_seen += leaves->count;
    }
    size_t length = pack_row(bits, packing->row_size, packed);
    row.packed = (Bytes){ARENA_COPY(packing->arenas[worker->index], uint8_t, packed, length), length};
    row.hash = hash_bytes(packed, length);
    arena_rewind(worker->scratch, mark);
    return row;
}

static void make_rows(void *context, int task, Worker *worker) {
    const Packing *packing = context;
    int end = min_int((task + 1) * CLUSTERS_PER_TASK, packing->seen->size);
    for (int cluster = task * CLUSTERS_PER_TASK; cluster < end; cluster++)
        if (packing->members[cluster].count) packing->rows[cluster] = make_row(packing, cluster, worker);
}

static const Row *find_equal(const HashIndex *index, const Row *rows, const Row *row) {
    for (HashSearch search = hash_search(index, row->hash); hash_next(&search);) {
        Bytes other = rows[search.value].packed;
        if (other.size == row->packed.size && !memcmp(other.data, row->packed.data, other.size))
            return &rows[search.value];
    }
    return NULL;
}

/* Gives each row its offset, and returns the size of the lump; stops once that is too large. */
static size_t place_rows(Arena *arena, Row *rows, int count) {
    HashIndex index = {0};
    size_t size = 0;
    for (int i = 0; i < count && size <= INT32_MAX; i++) {
        if (!rows[i].packed.size) continue;
        const Row *equal = find_equal(&index, rows, &rows[i]);
        rows[i].offset = equal ? equal->offset : (int)size;
        if (equal) continue;
        hash_index_add(arena, &index, rows[i].hash, i);
        size += rows[i].packed.size;
    }
    return size;
}

static const IntArray *list_members(Arena *arena, const PortalGraph *portals) {
    IntArray *members = ARENA_NEW(arena, IntArray, portals->cluster_count);
    for (int leaf = 0; leaf < portals->leaf_clusters.count; leaf++) {
        int cluster = portals->leaf_clusters.items[leaf];
        if (cluster >= 0) ARRAY_PUSH(arena, &members[cluster], leaf);
    }
    return members;
}

bool rows_store(Arena *arena, Pool *pool, Bsp *bsp, const BitMatrix *seen, const PortalGraph *portals,
                Diag *diag) {
    Arena *temporary = arena_create_child(arena);
    Row *rows = ARENA_NEW(temporary, Row, seen->size);
    Packing packing = {seen, list_members(temporary, portals), bsp_vis_row_size(bsp), rows,
                       pool_arenas(pool, temporary)};
    pool_for(pool, NULL, (seen->size + CLUSTERS_PER_TASK - 1) / CLUSTERS_PER_TASK, make_rows, &packing);
    size_t size = place_rows(temporary, rows, seen->size);
    if (size > INT32_MAX)
        return diag_fail(diag, FAILURE_LIMIT, NO_SOURCE, "too-much-visibility",
                         "the visibility data is over 2 GiB, more than a .bsp holds; make small brushes "
                         "detail, or set -maxdistance");

    uint8_t *lump = ARENA_RAW(arena, uint8_t, size);
    double pairs = 0;
    for (int i = 0; i < bsp->leaves.count; i++) bsp->leaves.items[i].vis_offset = -1;
    for (int cluster = 0; cluster < seen->size; cluster++) {
        const IntArray *leaves = &packing.members[cluster];
        const Row *row = &rows[cluster];
        if (leaves->count) memcpy(lump + row->offset, row->packed.data, row->packed.size);
        for (int i = 0; i < leaves->count; i++)
            bsp->leaves.items[leaves->items[i] + 1].vis_offset = row->offset;
        pairs += (double)leaves->count * row->leaves_seen;
    }
    arena_destroy(temporary);
    bsp->visibility = (Bytes){lump, size};
    diag_info(diag, "a leaf sees %.1f leaves on average; %zu bytes of visibility",
              pairs / max_int(portals->leaf_clusters.count, 1), size);
    return true;
}
