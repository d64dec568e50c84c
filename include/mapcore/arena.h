/* Bump allocation. An arena stands for a lifetime; no two threads may use one at the same time. */
#pragma once
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

typedef struct Arena Arena;
typedef struct {
    struct ArenaBlock *block;
    size_t used;
} ArenaMark;

/* Called when the system refuses memory. It must not return, so no allocation is ever null. */
typedef void ArenaExhausted(void *owner, size_t wanted_bytes);

/* A null handler aborts. */
Arena *arena_create(ArenaExhausted *on_exhausted, void *owner);
/* Another arena with the same handler. It is destroyed with `parent`, if not before. */
Arena *arena_create_child(Arena *parent);
void arena_destroy(Arena *arena);
/* Frees all that is in it and in its children. Unlike arena_destroy it leaves the parent alone, so a thread
 * may do this to an arena that another has lent it. */
void arena_empty(Arena *arena);
/* Gives up huge pages for the first megabytes of this arena's family, which saves memory in a run that
 * touches little of it. Call it before there are other threads. */
void arena_start_small(Arena *arena);

/* Uninitialised memory for `count` items, aligned to 16 bytes; the second form clears it. */
void *arena_alloc(Arena *arena, size_t count, size_t item_size);
void *arena_alloc_zeroed(Arena *arena, size_t count, size_t item_size);
/* Aligned to 64 bytes for vector loads; the second form clears it. */
void *arena_alloc_aligned_raw(Arena *arena, size_t count, size_t item_size);
void *arena_alloc_aligned(Arena *arena, size_t count, size_t item_size);
void *arena_copy(Arena *arena, const void *items, size_t count, size_t item_size);

/* Rewinding frees all that was allocated since the mark. */
ArenaMark arena_mark(const Arena *arena);
void arena_rewind(Arena *arena, ArenaMark mark);

#define ARENA_NEW(arena, Type, count) ((Type *)arena_alloc_zeroed(arena, (size_t)(count), sizeof(Type)))
#define ARENA_RAW(arena, Type, count) ((Type *)arena_alloc(arena, (size_t)(count), sizeof(Type)))
#define ARENA_COPY(arena, Type, items, count)                                                                \
    ((Type *)arena_copy(arena, items, (size_t)(count), sizeof(Type)))
