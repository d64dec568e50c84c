/* Four chains of digest_number run side by side, which is several times as fast as one. */
#include "digest.h"

enum { CHAINS = 4, WORD = sizeof(uint64_t), STRIDE = CHAINS * WORD };

static inline uint64_t word_at(const uint8_t *at, size_t size) {
    uint64_t word = 0;
    memcpy(&word, at, size);
    return word;
}

uint64_t digest_bytes(uint64_t digest, const void *data, size_t size) {
    const uint8_t *at = data;
    digest = digest_number(digest, size);
    if (size >= STRIDE) {
        uint64_t chains[CHAINS] = {digest, digest + 1, digest + 2, digest + 3};
        for (; size >= STRIDE; size -= STRIDE, at += STRIDE) {
            chains[0] = digest_number(chains[0], word_at(at, WORD));
            chains[1] = digest_number(chains[1], word_at(at + WORD, WORD));
            chains[2] = digest_number(chains[2], word_at(at + WORD + WORD, WORD));
            chains[3] = digest_number(chains[3], word_at(at + STRIDE - WORD, WORD));
        }
        for (int i = 0; i < CHAINS; i++) digest = digest_number(digest, chains[i]);
    }
    for (; size >= WORD; size -= WORD, at += WORD) digest = digest_number(digest, word_at(at, WORD));
    return size ? digest_number(digest, word_at(at, size)) : digest;
}

uint64_t digest_entity(uint64_t digest, const Entity *entity) {
    digest = digest_number(digest, (uint64_t)entity->pairs.count);
    for (int i = 0; i < entity->pairs.count; i++)
        digest = digest_text(digest_text(digest, entity->pairs.items[i].key), entity->pairs.items[i].value);
    return digest;
}

uint64_t digest_source(uint64_t digest, Source source) {
    return DIGEST_NUMBERS(digest_text(digest, source.file ? source.file : ""), source.line,
                          source.entity_plus_one, source.brush_plus_one);
}
