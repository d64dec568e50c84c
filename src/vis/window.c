#include "window.h"

static uint32_t way(int from, int to) { return (uint32_t)(from | to << CUT_TO_SHIFT); }

static Cut keep_all(int count) {
    Cut cut;
    for (int i = 0; i < WINDOW_POINTS; i++) cut.points[i] = way(i, i);
    cut.points[0] |= (uint32_t)count << CUT_COUNT_SHIFT;
    return cut;
}

static Cut plan_cut(int count, unsigned kept) {
    int runs = 0, first = 0, length = 0;
    for (int i = 0; i < count; i++) {
        if (!(kept >> i & 1)) continue;
        length++;
        if (kept >> (i + count - 1) % count & 1) continue;
        runs++;
        first = i;
    }
    if (length == 0) return keep_all(0);
    /* A window that is left too large hides nothing. Several runs come from rounding alone. */
    if (runs != 1 || length + 2 > WINDOW_POINTS) return keep_all(count);

    Cut cut;
    for (int i = 0; i < WINDOW_POINTS; i++) cut.points[i] = way(first, (first + count - 1) % count);
    for (int i = 0; i < length; i++) cut.points[1 + i] = way((first + i) % count, (first + i) % count);
    cut.points[1 + length] = way((first + length - 1) % count, (first + length) % count);
    cut.points[0] |= (uint32_t)(length + 2) << CUT_COUNT_SHIFT;
    return cut;
}

void cut_table_fill(CutTable *table) {
    table->cuts[0] = keep_all(0);
    for (int count = 0; count <= WINDOW_POINTS; count++)
        for (unsigned kept = 0; kept < 1u << count; kept++)
            table->cuts[1u << count | kept] = plan_cut(count, kept);
}
