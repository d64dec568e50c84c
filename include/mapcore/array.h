/* Growing arrays in an arena. A zeroed array is empty. Growth moves the items, and leaves the old
 * copy valid until the arena is rewound. The macros evaluate `array` more than once. */
#pragma once
#include "mapcore/arena.h"
#include <stdint.h>

#define ARRAY(Type)                                                                                          \
    struct {                                                                                                 \
        Type *items;                                                                                         \
        int count, capacity;                                                                                 \
    }

typedef ARRAY(int) IntArray;
typedef ARRAY(uint8_t) ByteArray;
typedef ARRAY(const char *) TextArray;

/* Returns storage for at least `wanted` items that holds the first `count` of `items`. */
void *array_grow(Arena *arena, void *items, int count, int *capacity, size_t wanted, size_t item_size);

/* NOLINTNEXTLINE(bugprone-sizeof-expression): an item may be a pointer */
#define ARRAY_ITEM_SIZE(array) sizeof *(array)->items

/* Makes room for `extra` more items. */
#define ARRAY_RESERVE(arena, array, extra)                                                                   \
    ((size_t)(array)->count + (size_t)(extra) > (size_t)(array)->capacity                                    \
         ? (void)((array)->items =                                                                           \
                      array_grow(arena, (array)->items, (array)->count, &(array)->capacity,                  \
                                 (size_t)(array)->count + (size_t)(extra), ARRAY_ITEM_SIZE(array)))          \
         : (void)0)

/* The value may read the array's count, but must not push to the same array. */
#define ARRAY_PUSH(arena, array, ...)                                                                        \
    (ARRAY_RESERVE(arena, array, 1), (array)->items[(array)->count] = (__VA_ARGS__), (void)(array)->count++)

/* Gives an array that was copied by assignment its own items. */
#define ARRAY_UNSHARE(arena, array)                                                                          \
    ((array)->items = arena_copy(arena, (array)->items, (size_t)((array)->capacity = (array)->count),        \
                                 ARRAY_ITEM_SIZE(array)))

/* Stable, so that the order of ties is the same with every C library. `compare` is as qsort's. */
typedef int SortCompare(const void *a, const void *b, const void *context);
void array_sort(Arena *scratch, void *items, int count, size_t item_size, SortCompare *compare,
                const void *context);
