/* Growing an array, and sorting one. The sort is our own merge sort because qsort is not stable: equal items
 * would come out in an order that differs between systems, and so would the map. */
#include "mapcore/array.h"
#include <limits.h>
#include <string.h>

void *array_grow(Arena *arena, void *items, int count, int *capacity, size_t wanted, size_t item_size) {
    size_t size = 2 * (size_t)*capacity;
    if (size < 4) size = 4;
    if (size > INT_MAX) size = INT_MAX;
    if (size < wanted) size = wanted;
    /* More than a count can hold is reported as more than memory can. */
    void *grown = arena_alloc(arena, size > INT_MAX ? SIZE_MAX : size, item_size);
    if (count) memcpy(grown, items, (size_t)count * item_size);
    *capacity = (int)size;
    return grown;
}

typedef struct {
    size_t item_size;
    SortCompare *compare;
    const void *context;
} Order;

static void merge(const Order *order, const char *left, const char *right, const char *end, char *to) {
    const char *left_end = right;
    while (left < left_end && right < end) {
        const char **next = order->compare(left, right, order->context) <= 0 ? &left : &right;
        memcpy(to, *next, order->item_size);
        *next += order->item_size;
        to += order->item_size;
    }
    memcpy(to, left, (size_t)(left_end - left));
    memcpy(to + (left_end - left), right, (size_t)(end - right));
}

void array_sort(Arena *scratch, void *items, int count, size_t item_size, SortCompare *compare,
                const void *context) {
    if (count < 2) return;
    const Order order = {item_size, compare, context};
    ArenaMark mark = arena_mark(scratch);
    size_t total = (size_t)count * item_size;
    char *from = items, *to = arena_alloc(scratch, total, 1);
    for (size_t run = item_size; run < total; run *= 2) {
        for (size_t start = 0; start < total; start += 2 * run) {
            size_t middle = start + run < total ? start + run : total;
            size_t end = middle + run < total ? middle + run : total;
            merge(&order, from + start, from + middle, from + end, to + start);
        }
        char *merged = to;
        to = from;
        from = merged;
    }
    if (from != items) memcpy(items, from, total);
    arena_rewind(scratch, mark);
}
