/* Strings. Case means ASCII case, and numbers use a point, whatever the locale. */
#pragma once
#include "mapcore/bytes.h"
#include <stdarg.h>

#if defined(__MINGW32__)
#define PRINTF_LIKE(format_at, arguments_at) __attribute__((format(gnu_printf, format_at, arguments_at)))
#elif defined(__GNUC__)
#define PRINTF_LIKE(format_at, arguments_at) __attribute__((format(printf, format_at, arguments_at)))
#else
#define PRINTF_LIKE(format_at, arguments_at)
#endif

static inline char text_lower(char c) { return (char)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c); }
static inline bool text_is_digit(char c) { return c >= '0' && c <= '9'; }
static inline bool text_equals(const char *a, const char *b) { return strcmp(a, b) == 0; }

char *text_copy(Arena *arena, const char *text, size_t length);
char *text_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *text_vformat(Arena *arena, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

int text_compare_nocase(const char *a, const char *b);
static inline bool text_equals_nocase(const char *a, const char *b) { return text_compare_nocase(a, b) == 0; }
bool text_starts(const char *text, const char *prefix);
bool text_starts_nocase(const char *text, const char *prefix);
bool text_ends_nocase(const char *text, const char *suffix);
bool text_contains_nocase(const char *text, const char *part);
uint64_t text_hash_nocase(const char *text);
/* Insertions, deletions, replacements and swaps that turn `a` into `b`, in any case. */
int text_edit_distance(const char *a, const char *b);

/* By their bytes. */
void texts_sort(Arena *scratch, const TextArray *texts);

/* The non-empty pieces between any of `separators`, without the blanks around them. */
TextArray text_split(Arena *arena, const char *text, const char *separators);
/* Likewise the lines, less any // comment. */
TextArray text_lines(Arena *arena, const char *text);

/* Reads a finite decimal number at `text`. Returns where it ends, or null if there is none. */
const char *text_scan_number(const char *text, double *value);
/* Stores up to `max` of what numbers_read finds, and returns how many. A lone nan counts as none. */
int text_scan_numbers(const char *text, double *values, int max);
/* True if all of `text` is one number. */
bool text_is_number(const char *text, double *value);

/* The length of the well-formed UTF-8 sequence of several bytes at `at`, or 0. */
int text_utf8_length(const uint8_t *at);
/* A text file as people save it, made plain: UTF-16 becomes UTF-8, a byte-order mark goes, and every
 * line ends in \n alone. Null if it holds a zero byte, as binary files do. */
char *text_decode(Arena *arena, Bytes file);
/* The same, but may overwrite `text` and the byte after it. */
char *text_decode_in_place(Arena *arena, char *text, size_t size);
