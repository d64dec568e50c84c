/* Touching a page for the first time can cost a short run a quarter of its time. So memory comes from a few
 * large regions, in huge pages where the system has them, and what was used before is handed out first. */
#include "heap.h"
#include "core/base/system/system.h"
#include "core/base/system/threads.h"
#include <stdlib.h>
#include <string.h>

enum {
    REGION_BYTES = 32 << 20,
    LARGEST_SHARED = 24 << 20, /* larger blocks come from the system, and go back to it */
    SMALL_RUN_BYTES = 2 << 20  /* a run that needs no more is not worth a huge page */
};

typedef struct {
    unsigned char *start;
    size_t size;
} Stretch;

typedef struct Region {
    struct Region *previous;
} Region;

struct Heap {
    Lock lock;
    Region *regions;
    Stretch fresh;  /* the untouched end of the newest region */
    Stretch *spare; /* by address; no two touch */
    size_t spare_count, spare_capacity;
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
    free(heap->spare);
    free(heap);
}

static void *take_front(Stretch *stretch, size_t size) {
    stretch->start += size;
    stretch->size -= size;
    return stretch->start - size;
}

static void remove_spare(Heap *heap, size_t index) {
    memmove(heap->spare + index, heap->spare + index + 1, (--heap->spare_count - index) * sizeof(Stretch));
}

/* If the list cannot grow, the stretch lies idle until the heap goes. */
static void insert_spare(Heap *heap, size_t index, Stretch stretch) {
    if (heap->spare_count == heap->spare_capacity) {
        size_t capacity = 2 * heap->spare_capacity + 64;
        Stretch *grown = realloc(heap->spare, capacity * sizeof *grown);
        if (!grown) return;
        heap->spare = grown;
        heap->spare_capacity = capacity;
    }
    memmove(heap->spare + index + 1, heap->spare + index, (heap->spare_count++ - index) * sizeof(Stretch));
    heap->spare[index] = stretch;
}

static void add_spare(Heap *heap, Stretch stretch) {
    size_t index = 0;
    for (size_t end = heap->spare_count; index < end;) {
        size_t middle = (index + end) / 2;
        if ((uintptr_t)heap->spare[middle].start < (uintptr_t)stretch.start)
            index = middle + 1;
        else
            end = middle;
    }
    if (index < heap->spare_count && stretch.start + stretch.size == heap->spare[index].start) {
        stretch.size += heap->spare[index].size;
        remove_spare(heap, index);
    }
    if (index && heap->spare[index - 1].start + heap->spare[index - 1].size == stretch.start)
        heap->spare[index - 1].size += stretch.size;
    else
        insert_spare(heap, index, stretch);
}

/* The smallest that is large enough. */
static void *take_spare(Heap *heap, size_t size) {
    Stretch *best = NULL;
    for (size_t i = 0; i < heap->spare_count && !(best && best->size == size); i++)
        if (heap->spare[i].size >= size && (!best || heap->spare[i].size < best->size))
            best = &heap->spare[i];
    if (!best) return NULL;
    void *memory = take_front(best, size);
    if (!best->size) remove_spare(heap, (size_t)(best - heap->spare));
    return memory;
}

static bool add_region(Heap *heap) {
    Region *region = malloc(REGION_BYTES);
    if (!region) return false;
    size_t small = heap->regions ? 0 : SMALL_RUN_BYTES;
    system_choose_pages((unsigned char *)region + small, REGION_BYTES - small, true);
    if (heap->fresh.size) add_spare(heap, heap->fresh);
    region->previous = heap->regions;
    heap->regions = region;
    heap->fresh = (Stretch){(unsigned char *)region + HEAP_GRAIN, REGION_BYTES - HEAP_GRAIN};
    return true;
}

void heap_start_small(Heap *heap) {
    if (heap->regions) system_choose_pages(heap->regions, REGION_BYTES, false);
}

void *heap_take(Heap *heap, size_t size) {
    lock_take(&heap->lock);
    void *memory = size <= LARGEST_SHARED ? take_spare(heap, size) : malloc(size);
    if (size > LARGEST_SHARED && memory) system_choose_pages(memory, size, true);
    if (size <= LARGEST_SHARED && !memory && (heap->fresh.size >= size || add_region(heap)))
        memory = take_front(&heap->fresh, size);
    lock_release(&heap->lock);
    return memory;
}

void heap_give_back(Heap *heap, void *memory, size_t size) {
    if (size > LARGEST_SHARED) {
        free(memory);
        return;
    }
    lock_take(&heap->lock);
    add_spare(heap, (Stretch){memory, size});
    lock_release(&heap->lock);
}
