/* A square of bits. As the PVS, row A has bit B if cluster A may see cluster B. */
#pragma once
#include "mapcore/pool.h"

typedef struct {
    uint64_t *words;
    int size, row_words;
} BitMatrix;

/* All clear. */
BitMatrix matrix_create(Arena *arena, Pool *pool, int size);
/* Clears each bit whose mirror image across the diagonal is clear. */
void matrix_keep_mutual(Pool *pool, const BitMatrix *matrix);
/* Lists the set columns of a row in `columns`, which has room for `size`; returns how many. */
int matrix_list_row(const BitMatrix *matrix, int row, int *columns);

static inline uint64_t *matrix_word(const BitMatrix *matrix, int row, int column) {
    return &matrix->words[(size_t)row * (size_t)matrix->row_words + (unsigned)column / 64];
}

static inline uint64_t matrix_bit(int column) { return (uint64_t)1 << (unsigned)column % 64; }

static inline bool matrix_has(const BitMatrix *matrix, int row, int column) {
    return (*matrix_word(matrix, row, column) & matrix_bit(column)) != 0;
}

static inline void matrix_set(const BitMatrix *matrix, int row, int column) {
    *matrix_word(matrix, row, column) |= matrix_bit(column);
}

static inline void matrix_clear(const BitMatrix *matrix, int row, int column) {
    *matrix_word(matrix, row, column) &= ~matrix_bit(column);
}

/* `bits` is a row of this matrix, or of one as wide. */
static inline void matrix_add_row(const BitMatrix *matrix, int row, const uint64_t *bits) {
    for (int i = 0; i < matrix->row_words; i++) matrix_word(matrix, row, 0)[i] |= bits[i];
}

static inline bool matrix_row_meets(const BitMatrix *matrix, int row, const uint64_t *bits) {
    for (int i = 0; i < matrix->row_words; i++)
        if (matrix_word(matrix, row, 0)[i] & bits[i]) return true;
    return false;
}

/* Also sets the row's padding, which matrix_keep_mutual clears. */
static inline void matrix_fill_row(const BitMatrix *matrix, int row) {
    memset(matrix_word(matrix, row, 0), 0xff, (size_t)matrix->row_words * sizeof *matrix->words);
}
