/* Four chains of hash_add_number run side by side, which is several times as fast as one. */
#include "running_hash.h"

enum { CHAINS = 4, WORD = sizeof(uint64_t), STRIDE = CHAINS * WORD };

static inline uint64_t word_at(const uint8_t *at, size_t size) {
    uint64_t word = 0;
    memcpy(&word, at, size);
    return word;
}

uint64_t hash_add_bytes(uint64_t hash, const void *data, size_t size) {
    const uint8_t *at = data;
    hash = hash_add_number(hash, size);
    if (size >= STRIDE) {
        uint64_t chains[CHAINS] = {hash, hash + 1, hash + 2, hash + 3};
        for (; size >= STRIDE; size -= STRIDE, at += STRIDE) {
            chains[0] = hash_add_number(chains[0], word_at(at, WORD));
            chains[1] = hash_add_number(chains[1], word_at(at + WORD, WORD));
            chains[2] = hash_add_number(chains[2], word_at(at + WORD + WORD, WORD));
            chains[3] = hash_add_number(chains[3], word_at(at + STRIDE - WORD, WORD));
        }
        for (int i = 0; i < CHAINS; i++) hash = hash_add_number(hash, chains[i]);
    }
    for (; size >= WORD; size -= WORD, at += WORD) hash = hash_add_number(hash, word_at(at, WORD));
    return size ? hash_add_number(hash, word_at(at, size)) : hash;
}
