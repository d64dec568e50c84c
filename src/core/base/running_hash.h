/* A running hash: 64 bits that stand for some data, as the key or the checksum of a cache. Each function
 * adds to a hash, which starts at 0. It is the same only on machines of one byte order, and is not for
 * secrets.
 *
 * It must never shape a compiled map, so it may change freely. hash_bytes (mapcore/hash.h) may not: the
 * names of textures with embedded lightmaps are made from it. That is why there are two. */
#pragma once
#include <stdint.h>
#include <string.h>

uint64_t hash_add_bytes(uint64_t hash, const void *data, size_t size);

static inline uint64_t hash_add_number(uint64_t hash, uint64_t number) {
    hash += number * 0xc2b2ae3d27d4eb4fU + 0x165667b19e3779f9U;
    hash = (hash << 31 | hash >> 33) * 0x9e3779b185ebca87U;
    return hash ^ hash >> 29;
}

static inline uint64_t hash_add_text(uint64_t hash, const char *text) {
    return hash_add_bytes(hash, text, strlen(text));
}

/* For things without padding. */
#define HASH_ADD(hash, thing) hash_add_bytes(hash, &(thing), sizeof(thing))
#define HASH_ADD_ITEMS(hash, array)                                                                          \
    hash_add_bytes(hash, (array).items, (size_t)(array).count * sizeof *(array).items)
#define HASH_ADD_NUMBERS(hash, ...)                                                                          \
    hash_add_bytes(hash, (const double[]){__VA_ARGS__}, sizeof((const double[]){__VA_ARGS__}))
