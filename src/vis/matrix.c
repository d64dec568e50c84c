/* The operations on a square of bits that are worth doing a word, or a tile of 64 by 64, at a time. */
#include "matrix.h"

enum { TILE = 64 }; /* rows are padded to whole tiles, too */

BitMatrix matrix_create(Arena *arena, Pool *pool, int size) {
    int tiles = (size + TILE - 1) / TILE;
    return (BitMatrix){pool_alloc_zeroed(pool, arena, (size_t)tiles * (size_t)tiles * TILE, sizeof(uint64_t)),
                       size, tiles};
}

/* Swaps the corner quarters of ever smaller squares (Warren, "Hacker's Delight", 7-3). */
static void transpose(uint64_t tile[TILE]) {
    uint64_t mask = 0xffffffff;
    for (int half = TILE / 2; half; half /= 2, mask ^= mask << half)
        for (int row = 0; row < TILE; row = (row + half + 1) & ~half) {
            uint64_t swapped = (tile[row] >> half ^ tile[row + half]) & mask;
            tile[row] ^= swapped << half;
            tile[row + half] ^= swapped;
        }
}

/* Owns the tiles from the diagonal rightward in one band, and their mirror images. */
static void keep_mutual_in_band(void *context, int band, Worker *worker) {
    (void)worker;
    const BitMatrix *matrix = context;
    int top = band * TILE;
    for (int left = top; left < matrix->size; left += TILE) {
        uint64_t tile[TILE];
        for (int i = 0; i < TILE; i++) tile[i] = *matrix_word(matrix, left + i, top);
        transpose(tile);
        for (int i = 0; i < TILE; i++) tile[i] = *matrix_word(matrix, top + i, left) &= tile[i];
        transpose(tile);
        for (int i = 0; i < TILE; i++) *matrix_word(matrix, left + i, top) = tile[i];
    }
}

void matrix_keep_mutual(Pool *pool, const BitMatrix *matrix) {
    BitMatrix context = *matrix;
    pool_for(pool, NULL, matrix->row_words, keep_mutual_in_band, &context);
}

int matrix_list_row(const BitMatrix *matrix, int row, int *columns) {
    int count = 0;
    for (int left = 0; left < matrix->size; left += TILE) {
        int column = left;
        for (uint64_t word = *matrix_word(matrix, row, left); word; word >>= 1) {
            columns[count] = column++;
            count += (int)(word & 1);
        }
    }
    return count;
}
