/* Open addressing with linear probing, at most half full. */
#include "mapcore/hash.h"
#include "mapcore/bytes.h"

uint64_t hash_bytes(const void *bytes, size_t size) {
    Reader in = {.bytes = {bytes, size}};
    uint64_t hash = hash_mix(0, size);
    while (size - in.at >= 8) hash = hash_mix(hash, read_unsigned(&in, 8));
    size_t left = size - in.at;
    if (size < 8) return hash_mix(hash, left ? read_unsigned(&in, left) : 0);
    in.at = size - 8; /* a read of fixed size is much quicker */
    return hash_mix(hash, read_unsigned(&in, 8) >> 8 >> 8 * (7 - left));
}

static void place(HashIndex *index, struct HashSlot slot) {
    uint32_t mask = (uint32_t)index->capacity - 1, at = slot.tag & mask;
    while (index->slots[at].value_plus_one) at = (at + 1) & mask;
    index->slots[at] = slot;
}

void hash_index_reserve(Arena *arena, HashIndex *index, int count) {
    if (count <= index->capacity / 2) return;
    HashIndex old = *index;
    index->capacity = 16;
    while (index->capacity / 2 < count) index->capacity *= 2;
    index->slots = ARENA_NEW(arena, struct HashSlot, index->capacity);
    for (int i = 0; i < old.capacity; i++)
        if (old.slots[i].value_plus_one) place(index, old.slots[i]);
}

void hash_index_add(Arena *arena, HashIndex *index, uint64_t hash, int value) {
    hash_index_reserve(arena, index, ++index->count);
    place(index, (struct HashSlot){hash_search(index, hash).tag, value + 1});
}
