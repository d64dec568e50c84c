/* 64 bits that stand for some data, as the keys and checksums of caches. Each function adds to a digest,
 * which starts at 0. They are the same only on machines of one byte order, and are not for secrets. */
#pragma once
#include "mapcore/entity.h"

uint64_t digest_bytes(uint64_t digest, const void *data, size_t size);

static inline uint64_t digest_number(uint64_t digest, uint64_t number) {
    digest += number * 0xc2b2ae3d27d4eb4fU + 0x165667b19e3779f9U;
    digest = (digest << 31 | digest >> 33) * 0x9e3779b185ebca87U;
    return digest ^ digest >> 29;
}

static inline uint64_t digest_text(uint64_t digest, const char *text) {
    return digest_bytes(digest, text, strlen(text));
}

/* For things without padding. */
#define DIGEST_OF(digest, thing) digest_bytes(digest, &(thing), sizeof(thing))
#define DIGEST_ITEMS(digest, array)                                                                          \
    digest_bytes(digest, (array).items, (size_t)(array).count * sizeof *(array).items)
#define DIGEST_NUMBERS(digest, ...)                                                                          \
    digest_bytes(digest, (const double[]){__VA_ARGS__}, sizeof((const double[]){__VA_ARGS__}))

/* Its keys and values, in order. */
uint64_t digest_entity(uint64_t digest, const Entity *entity);
uint64_t digest_source(uint64_t digest, Source source);
