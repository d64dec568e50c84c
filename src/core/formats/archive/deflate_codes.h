/* What the two directions of RFC 1951 share. */
#pragma once
#include "deflate.h"

enum {
    END_OF_BLOCK = 256,
    LITERAL_CODES = 288,
    DISTANCE_CODES = 30,
    LENGTH_CODES = 19, /* those that describe the other two codes */
    LONGEST_CODE = 15,
    SHORTEST_MATCH = 3,
    LONGEST_MATCH = 258,
    WINDOW_SIZE = 32768,
};
enum { BLOCK_STORED, BLOCK_FIXED, BLOCK_DYNAMIC };

/* The values that one symbol stands for: `base` plus a number of `extra` bits. */
typedef struct {
    int base, extra;
} SymbolRange;

/* `symbol` counts from the one after END_OF_BLOCK. */
static inline SymbolRange length_range(int symbol) {
    if (symbol < 8 || symbol == 28) return (SymbolRange){symbol < 8 ? 3 + symbol : LONGEST_MATCH, 0};
    int extra = symbol / 4 - 1;
    return (SymbolRange){3 + ((4 + symbol % 4) << extra), extra};
}

static inline SymbolRange distance_range(int symbol) {
    if (symbol < 4) return (SymbolRange){1 + symbol, 0};
    int extra = symbol / 2 - 1;
    return (SymbolRange){1 + ((2 + symbol % 2) << extra), extra};
}

static inline int length_code_at(int position) {
    static const uint8_t order[LENGTH_CODES] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                11, 4,  12, 3, 13, 2, 14, 1, 15};
    return order[position];
}

/* The canonical code of each symbol, with its first bit lowest. False if the lengths ask for too many. */
bool deflate_assign_codes(const uint8_t *lengths, int count, uint16_t *codes);
