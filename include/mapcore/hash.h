/* Hashing, and an index from hashes to positions in an array that the caller keeps. */
#pragma once
#include "mapcore/arena.h"
#include <stdbool.h>
#include <stdint.h>

static inline uint64_t hash_mix(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * 0x9e3779b97f4a7c15U + 0x632be59bd9b4e019U;
    return hash ^ (hash >> 29);
}

/* The same on every system. Not for secrets. */
uint64_t hash_bytes(const void *bytes, size_t size);

/* Zeroed is empty. One hash may hold many values, and a value found may belong to another hash, so
 * the caller compares the items themselves. */
typedef struct {
    struct HashSlot {
        uint32_t tag;
        int value_plus_one;
    } * slots;
    int count, capacity;
} HashIndex;

typedef struct {
    const HashIndex *index;
    uint32_t tag, at;
    int value;
} HashSearch;

void hash_index_reserve(Arena *arena, HashIndex *index, int count);
void hash_index_add(Arena *arena, HashIndex *index, uint64_t hash, int value);

/* for (HashSearch s = hash_search(&index, hash); hash_next(&s);) if (same(items[s.value])) ... */
static inline HashSearch hash_search(const HashIndex *index, uint64_t hash) {
    uint32_t tag = (uint32_t)(hash * 0x9e3779b97f4a7c15U >> 32);
    return (HashSearch){index, tag, tag, -1};
}

static inline bool hash_next(HashSearch *search) {
    if (!search->index->capacity) return false;
    for (;;) {
        struct HashSlot slot = search->index->slots[search->at++ & (uint32_t)(search->index->capacity - 1)];
        if (!slot.value_plus_one) return false;
        search->value = slot.value_plus_one - 1;
        if (slot.tag == search->tag) return true;
    }
}
