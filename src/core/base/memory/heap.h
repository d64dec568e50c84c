/* The memory that a family of arenas shares. Any thread may call these. */
#pragma once
#include <stddef.h>

/* Sizes are multiples of this. */
enum { HEAP_GRAIN = 4096 };

typedef struct Heap Heap;

/* Both give null if the system refuses. */
Heap *heap_create(void);
void *heap_take(Heap *heap, size_t size);
void heap_give_back(Heap *heap, void *memory, size_t size);
/* See arena_start_small. */
void heap_start_small(Heap *heap);
/* After all has been given back. */
void heap_destroy(Heap *heap);
