/* Touching a page for the first time can cost a short run a quarter of its time. So memory comes from a few
 * large regions, in huge pages where the system has them, and what was used before is handed out first.
 * Where that is in pieces too small for a large block, the system gets as many idle pages back as the block
 * takes new ones. */
#include "heap.h"
#include "core/base/system/system.h"
#include "core/base/system/threads.h"
#include <stdlib.h>
#include <string.h>

enum {
    REGION_BYTES = 32 << 20,
    LARGE_BLOCK = 4 << 20,
    LEAST_RELEASED = 64 << 10,
    SMALL_RUN_BYTES = 2 << 20 /* a run that needs no more is not worth a huge page */
};

typedef struct {
    unsigned char *start;
    size_t size;
} Stretch;

typedef struct Region {
    struct Region *previous;
} Region;

/* By address; no two touch. */
typedef struct {
    Stretch *items;
    size_t count, capacity;
} Stretches;

struct Heap {
    Lock lock;
    Region *regions;
    Stretches warm; /* given back, and still in memory */
    Stretches cold; /* untouched, or released to the system */
};

Heap *heap_create(void) {
    Heap *heap = calloc(1, sizeof *heap);
    if (heap) lock_create(&heap->lock);
    return heap;
}

void heap_destroy(Heap *heap) {
    for (Region *region = heap->regions, *previous; region; region = previous) {
        previous = region->previous;
        free(region);
    }
    lock_destroy(&heap->lock);
    free(heap->warm.items);
    free(heap->cold.items);
    free(heap);
}

static void *take_front(Stretch *stretch, size_t size) {
    stretch->start += size;
    stretch->size -= size;
    return stretch->start - size;
}

static void remove_spare(Stretches *spares, size_t index) {
    memmove(spares->items + index, spares->items + index + 1, (--spares->count - index) * sizeof(Stretch));
}

/* If the list cannot grow, the stretch lies idle until the heap goes. */
static void insert_spare(Stretches *spares, size_t index, Stretch stretch) {
    if (spares->count == spares->capacity) {
        size_t capacity = 2 * spares->capacity + 64;
        Stretch *grown = realloc(spares->items, capacity * sizeof *grown);
        if (!grown) return;
        spares->items = grown;
        spares->capacity = capacity;
    }
    memmove(spares->items + index + 1, spares->items + index, (spares->count++ - index) * sizeof(Stretch));
    spares->items[index] = stretch;
}

static void add_spare(Stretches *spares, Stretch stretch) {
    size_t index = 0;
    for (size_t end = spares->count; index < end;) {
        size_t middle = (index + end) / 2;
        if ((uintptr_t)spares->items[middle].start < (uintptr_t)stretch.start)
            index = middle + 1;
        else
            end = middle;
    }
    if (index < spares->count && stretch.start + stretch.size == spares->items[index].start) {
        stretch.size += spares->items[index].size;
        remove_spare(spares, index);
    }
    if (index && spares->items[index - 1].start + spares->items[index - 1].size == stretch.start)
        spares->items[index - 1].size += stretch.size;
    else
        insert_spare(spares, index, stretch);
}

/* The smallest that is large enough. */
static void *take_spare(Stretches *spares, size_t size) {
    Stretch *best = NULL;
    for (size_t i = 0; i < spares->count && !(best && best->size == size); i++)
        if (spares->items[i].size >= size && (!best || spares->items[i].size < best->size))
            best = &spares->items[i];
    if (!best) return NULL;
    void *memory = take_front(best, size);
    if (!best->size) remove_spare(spares, (size_t)(best - spares->items));
    return memory;
}

static bool add_region(Heap *heap, size_t wanted) {
    size_t size = wanted + 2 * HEAP_GRAIN > REGION_BYTES ? wanted + 2 * HEAP_GRAIN : REGION_BYTES;
    Region *region = malloc(size);
    if (!region) return false;
    size_t small = heap->regions ? 0 : SMALL_RUN_BYTES;
    system_choose_pages((unsigned char *)region + small, size - small, true);
    region->previous = heap->regions;
    heap->regions = region;
    size_t skipped = HEAP_GRAIN + (0 - (uintptr_t)region) % HEAP_GRAIN; /* so that blocks are whole pages */
    add_spare(&heap->cold, (Stretch){(unsigned char *)region + skipped, size - 2 * HEAP_GRAIN});
    return true;
}

void heap_start_small(Heap *heap) {
    if (heap->regions) system_choose_pages(heap->regions, REGION_BYTES, false);
}

/* The largest stretches first, as each takes a call. */
static void release_warm(Heap *heap, size_t wanted) {
    for (size_t least = REGION_BYTES / 2, released = 0; least >= LEAST_RELEASED; least /= 4) {
        size_t kept = 0;
        for (size_t i = 0; i < heap->warm.count; i++) {
            Stretch stretch = heap->warm.items[i];
            if (stretch.size < least || released >= wanted) {
                heap->warm.items[kept++] = stretch;
                continue;
            }
            size_t size = stretch.size < wanted - released ? stretch.size : wanted - released;
            Stretch part = {take_front(&stretch, size), size};
            system_release_pages(part.start, part.size);
            add_spare(&heap->cold, part);
            released += size;
            if (stretch.size) heap->warm.items[kept++] = stretch;
        }
        heap->warm.count = kept;
    }
}

static void *take_cold(Heap *heap, size_t size) {
    void *memory = take_spare(&heap->cold, size);
    if (!memory && add_region(heap, size)) memory = take_spare(&heap->cold, size);
    if (memory && size >= LARGE_BLOCK) release_warm(heap, size);
    return memory;
}

void *heap_take(Heap *heap, size_t size) {
    lock_take(&heap->lock);
    void *memory = take_spare(&heap->warm, size);
    if (!memory) memory = take_cold(heap, size);
    lock_release(&heap->lock);
    return memory;
}

void heap_give_back(Heap *heap, void *memory, size_t size) {
    lock_take(&heap->lock);
    add_spare(&heap->warm, (Stretch){memory, size});
    lock_release(&heap->lock);
}
