/* Strings, and numbers in them. libc's conversions follow the locale and round differently between systems,
 * so the same map would not give the same bytes with them. */
#include "mapcore/text.h"
#include "mapcore/hash.h"
#include "mapcore/vector.h"
#include "numbers.h"
#include <stdio.h>

char *text_copy(Arena *arena, const char *text, size_t length) {
    char *copy = ARENA_RAW(arena, char, length + 1);
    if (length) memcpy(copy, text, length);
    copy[length] = 0;
    return copy;
}

char *text_vformat(Arena *arena, const char *format, va_list arguments) {
    va_list measured;
    va_copy(measured, arguments);
    size_t size = (size_t)max_int(vsnprintf(NULL, 0, format, measured), 0) + 1;
    va_end(measured);
    char *text = ARENA_NEW(arena, char, size);
    vsnprintf(text, size, format, arguments);
    return text;
}

char *text_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

int text_compare_nocase(const char *a, const char *b) {
    for (; *a && text_lower(*a) == text_lower(*b); a++) b++;
    return (unsigned char)text_lower(*a) - (unsigned char)text_lower(*b);
}

bool text_starts(const char *text, const char *prefix) { return strncmp(text, prefix, strlen(prefix)) == 0; }

bool text_starts_nocase(const char *text, const char *prefix) {
    for (; *prefix; text++, prefix++)
        if (text_lower(*text) != text_lower(*prefix)) return false;
    return true;
}

bool text_ends_nocase(const char *text, const char *suffix) {
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && text_equals_nocase(text + length - suffix_length, suffix);
}

bool text_contains_nocase(const char *text, const char *part) {
    for (; !text_starts_nocase(text, part); text++)
        if (!*text) return false;
    return true;
}

uint64_t text_hash_nocase(const char *text) {
    uint64_t hash = 0;
    for (; *text; text++) hash = hash * 131 + (unsigned char)text_lower(*text);
    return hash_mix(0, hash);
}

int text_edit_distance(const char *a, const char *b) {
    enum { LONGEST = 40 }; /* only names are compared */
    int rows = min_int((int)strlen(a), LONGEST), columns = min_int((int)strlen(b), LONGEST);
    int cost[LONGEST + 1][LONGEST + 1] = {{0}};
    for (int i = 0; i <= rows; i++) {
        for (int j = 0; j <= columns; j++) {
            cost[i][j] = i + j;
            if (!i || !j) continue;
            int replaced = cost[i - 1][j - 1] + (text_lower(a[i - 1]) != text_lower(b[j - 1]));
            cost[i][j] = min_int(replaced, 1 + min_int(cost[i - 1][j], cost[i][j - 1]));
            if (i > 1 && j > 1 && text_lower(a[i - 1]) == text_lower(b[j - 2]) &&
                text_lower(a[i - 2]) == text_lower(b[j - 1]))
                cost[i][j] = min_int(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

static bool is_blank(char c) { return c && (unsigned char)c <= ' '; }

TextArray text_split(Arena *arena, const char *text, const char *separators) {
    TextArray pieces = {0};
    while (*text) {
        const char *start = text, *end = text + strcspn(text, separators);
        text = end + (*end != 0);
        while (start < end && is_blank(*start)) start++;
        while (start < end && is_blank(end[-1])) end--;
        if (start < end) ARRAY_PUSH(arena, &pieces, text_copy(arena, start, (size_t)(end - start)));
    }
    return pieces;
}

TextArray text_lines(Arena *arena, const char *text) {
    char *bare = text_copy(arena, text, strlen(text));
    for (char *comment = strstr(bare, "//"); comment; comment = strstr(comment, "//"))
        memset(comment, ' ', strcspn(comment, "\n"));
    return text_split(arena, bare, "\n");
}

/* Correctly rounded for up to 15 digits and an exponent within 22, and within two units in the last
 * place beyond that: the same everywhere, which strtod is not. */
static double scale_by_ten(double digits, int exponent) {
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    for (; exponent > 22; exponent -= 22) digits *= 1e22;
    for (; exponent < -22; exponent += 22) digits /= 1e22;
    return exponent < 0 ? digits / powers[-exponent] : digits * powers[exponent];
}

static const char *scan_exponent(const char *text, int *exponent) {
    if (text_lower(*text) != 'e') return text;
    const char *at = text + 1 + (text[1] == '-' || text[1] == '+');
    if (!text_is_digit(*at)) return text;
    int size = 0;
    for (; text_is_digit(*at); at++) size = min_int(size * 10 + (*at - '0'), 9999);
    *exponent += text[1] == '-' ? -size : size;
    return at;
}

const char *text_scan_number(const char *text, double *value) {
    const int64_t full = 100000000000000000;
    bool negative = *text == '-';
    text += negative || *text == '+';
    if (!text_is_digit(text[*text == '.'])) return NULL;
    int64_t digits = 0;
    int exponent = 0;
    for (; text_is_digit(*text); text++) {
        if (digits < full)
            digits = digits * 10 + (*text - '0');
        else
            exponent++;
    }
    if (*text == '.') {
        for (text++; text_is_digit(*text); text++) {
            if (digits >= full) continue;
            digits = digits * 10 + (*text - '0');
            exponent--;
        }
    }
    text = scan_exponent(text, &exponent);
    double size = exponent ? scale_by_ten((double)digits, exponent) : (double)digits;
    if (!isfinite(size)) return NULL;
    *value = negative ? 0 - size : size;
    return text;
}

int text_scan_numbers(const char *text, double *values, int max) {
    Numbers numbers = numbers_read(text, max > 1);
    if (numbers.spelling == SPELLING_NOT_FINITE && numbers.count == 1) return 0;
    int count = min_int(numbers.count, max);
    for (int i = 0; i < count; i++) values[i] = numbers.at[i];
    return count;
}

bool text_is_number(const char *text, double *value) {
    const char *end = text_scan_number(text, value);
    return end && !*end;
}

static int compare_texts(const void *a, const void *b, const void *context) {
    (void)context;
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void texts_sort(Arena *scratch, const TextArray *texts) {
    array_sort(scratch, texts->items, texts->count, sizeof *texts->items, compare_texts, NULL);
}
