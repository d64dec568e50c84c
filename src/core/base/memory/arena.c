/* A stack of blocks. Rewinding keeps a few, so a loop's scratch seldom goes back to the shared heap. */
#include "mapcore/arena.h"
#include "arena_record.h"
#include "heap.h"
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define ARENA_SANITIZED
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(ARENA_SANITIZED)
#include <sanitizer/asan_interface.h>
enum { GUARD_BYTES = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(at, size) ((void)(at), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(at, size) ((void)(at), (void)(size))
enum { GUARD_BYTES = 0 };
#endif

enum {
    ALIGNMENT = 16,
    VECTOR_ALIGNMENT = 64,
    FIRST_BLOCK = 1 << 14,
    LARGEST_BLOCK = 1 << 17,
    MAX_SPARES = 4
};

typedef struct ArenaBlock {
    struct ArenaBlock *previous;
    size_t size;
    _Alignas(ALIGNMENT) unsigned char bytes[];
} ArenaBlock;

struct Arena {
    ArenaBlock *block, *spares;
    size_t used, next_block_size;
    int spare_count;
    Heap *heap;
    ArenaExhausted *on_exhausted;
    void *owner;
    FileRecord *file_record;
    Arena *parent, *first_child, *next_sibling;
    unsigned char padding[64]; /* keeps the arenas of two threads off one cache line */
};

static _Noreturn void exhausted(ArenaExhausted *handler, void *owner, size_t wanted) {
    if (handler) handler(owner, wanted);
    abort();
}

static Arena *create(Heap *heap, ArenaExhausted *on_exhausted, void *owner) {
    Arena *arena = heap ? malloc(sizeof *arena) : NULL;
    if (!arena) exhausted(on_exhausted, owner, sizeof *arena);
    *arena =
        (Arena){.next_block_size = FIRST_BLOCK, .heap = heap, .on_exhausted = on_exhausted, .owner = owner};
    return arena;
}

Arena *arena_create(ArenaExhausted *on_exhausted, void *owner) {
    return create(heap_create(), on_exhausted, owner);
}

Arena *arena_create_child(Arena *parent) {
    Arena *child = create(parent->heap, parent->on_exhausted, parent->owner);
    child->file_record = parent->file_record;
    child->parent = parent;
    child->next_sibling = parent->first_child;
    parent->first_child = child;
    return child;
}

void arena_set_file_record(Arena *arena, FileRecord *record) { arena->file_record = record; }

FileRecord *arena_file_record(const Arena *arena) { return arena->file_record; }

void arena_start_small(Arena *arena) { heap_start_small(arena->heap); }

static void free_block(const Arena *arena, ArenaBlock *block) {
    size_t size = sizeof *block + block->size;
    ASAN_POISON_MEMORY_REGION(block, size);
    heap_give_back(arena->heap, block, size);
}

static void free_blocks(const Arena *arena, ArenaBlock *block) {
    while (block) {
        ArenaBlock *previous = block->previous;
        free_block(arena, block);
        block = previous;
    }
}

static void free_with_children(Arena *arena) {
    for (Arena *child = arena->first_child, *next; child; child = next) {
        next = child->next_sibling;
        free_with_children(child);
    }
    free_blocks(arena, arena->block);
    free_blocks(arena, arena->spares);
    if (!arena->parent) heap_destroy(arena->heap);
    free(arena);
}

void arena_empty(Arena *arena) {
    for (Arena *child = arena->first_child; child; child = child->next_sibling) arena_empty(child);
    free_blocks(arena, arena->block);
    free_blocks(arena, arena->spares);
    arena->block = arena->spares = NULL;
    arena->spare_count = 0;
}

void arena_destroy(Arena *arena) {
    if (arena->parent) {
        Arena **link = &arena->parent->first_child;
        while (*link != arena) link = &(*link)->next_sibling;
        *link = arena->next_sibling;
    }
    free_with_children(arena);
}

static void push_block(Arena *arena, size_t wanted) {
    ArenaBlock *block = arena->spares;
    if (block && block->size >= wanted) {
        arena->spares = block->previous;
        arena->spare_count--;
    } else {
        size_t size = (sizeof *block + wanted + HEAP_GRAIN - 1) / HEAP_GRAIN * HEAP_GRAIN;
        if (size < arena->next_block_size) size = arena->next_block_size;
        block = heap_take(arena->heap, size);
        if (!block) exhausted(arena->on_exhausted, arena->owner, size);
        ASAN_UNPOISON_MEMORY_REGION(block, sizeof *block);
        block->size = size - sizeof *block;
        ASAN_POISON_MEMORY_REGION(block->bytes, block->size);
        if (arena->next_block_size < LARGEST_BLOCK) arena->next_block_size *= 2;
    }
    block->previous = arena->block;
    arena->block = block;
    arena->used = 0;
}

void *arena_alloc(Arena *arena, size_t count, size_t item_size) {
    size_t safe = (size_t)1 << (sizeof(size_t) * 4 - 1); /* spares the division in the usual case */
    if ((count | item_size) >= safe && item_size && count > SIZE_MAX / 2 / item_size)
        exhausted(arena->on_exhausted, arena->owner, SIZE_MAX);
    size_t size = (count * item_size + GUARD_BYTES + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (!arena->block || arena->block->size - arena->used < size) push_block(arena, size);
    void *memory = arena->block->bytes + arena->used;
    arena->used += size;
    ASAN_UNPOISON_MEMORY_REGION(memory, count * item_size);
    return memory;
}

void *arena_alloc_zeroed(Arena *arena, size_t count, size_t item_size) {
    return memset(arena_alloc(arena, count, item_size), 0, count * item_size);
}

void *arena_alloc_aligned_raw(Arena *arena, size_t count, size_t item_size) {
    unsigned char *memory =
        arena_alloc(arena, count + (VECTOR_ALIGNMENT + item_size - 1) / item_size, item_size);
    return memory + (0 - (uintptr_t)memory) % VECTOR_ALIGNMENT;
}

void *arena_alloc_aligned(Arena *arena, size_t count, size_t item_size) {
    return memset(arena_alloc_aligned_raw(arena, count, item_size), 0, count * item_size);
}

void *arena_copy(Arena *arena, const void *items, size_t count, size_t item_size) {
    void *copy = arena_alloc(arena, count, item_size);
    return count ? memcpy(copy, items, count * item_size) : copy;
}

ArenaMark arena_mark(const Arena *arena) { return (ArenaMark){arena->block, arena->used}; }

void arena_rewind(Arena *arena, ArenaMark mark) {
    while (arena->block != mark.block) {
        ArenaBlock *block = arena->block;
        arena->block = block->previous;
        if (block->size > LARGEST_BLOCK || arena->spare_count == MAX_SPARES) {
            free_block(arena, block);
            continue;
        }
        ASAN_POISON_MEMORY_REGION(block->bytes, block->size);
        block->previous = arena->spares;
        arena->spares = block;
        arena->spare_count++;
    }
    arena->used = mark.used;
    if (mark.block) ASAN_POISON_MEMORY_REGION(mark.block->bytes + mark.used, mark.block->size - mark.used);
}
