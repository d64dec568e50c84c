/* Numbers as people and editors write them: with a decimal comma, with commas or brackets between them, or
 * as a C library prints the result of a division by zero. Sides, keys and .rad files are all read by this. */
#pragma once
#include <stdbool.h>

/* From the best to the worst. */
typedef enum {
    SPELLING_PLAIN,
    SPELLING_RESPELLED,  /* its meaning is plain, but an engine would misread it */
    SPELLING_WEB_COLOUR, /* #ff8000, which is three numbers */
    SPELLING_AMBIGUOUS,  /* 1,250, which may be a thousand and more; it is read as 1.25 */
    SPELLING_NOT_FINITE, /* nan, inf, 1.#QNAN and the like; it is read as 0 */
    SPELLING_CUT_SHORT,  /* the reading stopped at something that is no number */
} NumberSpelling;

/* One number, in which a comma is a decimal mark. Returns where it ends, or null if there is none. */
const char *number_scan(const char *text, double *value, NumberSpelling *spelling);

enum { MAX_NUMBERS = 12 };

typedef struct {
    double at[MAX_NUMBERS];
    int count;
    NumberSpelling spelling; /* the worst among them */
} Numbers;

/* The first MAX_NUMBERS of a value. In a list, 255,200,100 is three numbers; otherwise it is one. */
Numbers numbers_read(const char *text, bool is_list);
