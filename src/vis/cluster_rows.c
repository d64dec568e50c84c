/* Quake 3 stores a plain row of bits for each cluster. Clusters that see the same become one. */
#include "core/formats/bsp/ibsp.h"
#include "mapcore/hash.h"
#include "steps.h"

/* Gives each cluster its new number, and lists one old cluster for each new. */
static IntArray merge_equal(Arena *arena, const BitMatrix *seen, int *numbers) {
    IntArray kept = {0};
    HashIndex index = {0};
    size_t size = (size_t)seen->row_words * sizeof *seen->words;
    for (int i = 0; i < seen->size; i++) {
        uint64_t hash = hash_bytes(matrix_word(seen, i, 0), size);
        numbers[i] = kept.count;
        for (HashSearch search = hash_search(&index, hash); hash_next(&search);)
            if (!memcmp(matrix_word(seen, kept.items[search.value], 0), matrix_word(seen, i, 0), size))
                numbers[i] = search.value;
        if (numbers[i] < kept.count) continue;
        hash_index_add(arena, &index, hash, kept.count);
        ARRAY_PUSH(arena, &kept, i);
    }
    return kept;
}

bool cluster_rows_store(Arena *arena, Bsp *bsp, const BitMatrix *seen, const PortalGraph *portals,
                        Diag *diag) {
    int *numbers = ARENA_RAW(arena, int, seen->size), *visible = ARENA_RAW(arena, int, seen->size);
    IntArray kept = merge_equal(arena, seen, numbers);
    int row_size = (kept.count + 63) / 64 * 8;
    if ((int64_t)kept.count * row_size > INT32_MAX / 2)
        return diag_fail(
            diag, FAILURE_LIMIT, NO_SOURCE, "too-much-visibility",
            "the visibility data is over 1 GiB, more than a .bsp holds; make small brushes detail");
    Writer rows = {.arena = arena}, unmerged = {.arena = arena};
    write_32(&rows, kept.count);
    write_32(&rows, row_size);
    double pairs = 0;
    for (int i = 0; i < kept.count; i++) {
        write_name(&rows, "", (size_t)row_size);
        uint8_t *row = rows.bytes.items + rows.bytes.count - row_size;
        for (int k = 0, count = matrix_list_row(seen, kept.items[i], visible); k < count; k++) {
            int column = numbers[visible[k]];
            pairs += !ibsp_row_holds(row, column);
            row[column / 8] |= (uint8_t)(1 << column % 8);
        }
    }
    for (int i = 0; i < bsp->leaves.count; i++) {
        int cluster = i ? portals->leaf_clusters.items[i - 1] : -1;
        bsp->leaves.items[i].cluster = cluster < 0 ? -1 : numbers[cluster];
        if (i && kept.count < seen->size) write_32(&unmerged, cluster);
    }
    bsp->visibility = bytes_of(&rows.bytes);
    bsp_set_extra(arena, bsp, IBSP_PORTAL_CLUSTERS_LUMP, bytes_of(&unmerged.bytes));
    diag_info(diag, "%d clusters after merging; one sees %.1f on average", kept.count,
              pairs / max_int(kept.count, 1));
    return true;
}
