/* A comma may be a decimal mark, part two numbers, or group thousands. Each word is judged alone: its only
 * mark is a decimal one, several marks part a list or group one number, and a comma at its end parts it from
 * the next. */
#include "numbers.h"
#include "mapcore/text.h"
#include <stdlib.h>

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdefABCDEF"
#define NO_BREAK_SPACE "\xc2\xa0"
#define MINUS_SIGN "\xe2\x88\x92"
#define INFINITY_SIGN "\xe2\x88\x9e"

enum { LONGEST_NUMBER = 63 };

static bool is_alphanumeric(char c) {
    return text_is_digit(c) || (text_lower(c) >= 'a' && text_lower(c) <= 'z');
}

static const char *skip_alphanumerics(const char *text) {
    while (is_alphanumeric(*text)) text++;
    return text;
}

/* The end of `word` if `text` starts with it as a whole, or null. */
static const char *after_word(const char *text, const char *word) {
    return text_starts_nocase(text, word) && !is_alphanumeric(text[strlen(word)]) ? text + strlen(word)
                                                                                  : NULL;
}

/* Microsoft's older libraries print 1.#QNAN and -1.#IND00, and the newer -nan(ind). */
static const char *scan_not_finite(const char *text) {
    static const char *const words[] = {"nan", "inf", "infinity", INFINITY_SIGN};
    text += *text == '-' || *text == '+';
    if (text_starts(text, "1.#") || text_starts(text, "1,#")) return skip_alphanumerics(text + 3);
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        const char *end = after_word(text, words[i]);
        if (end && *end == '(' && *skip_alphanumerics(end + 1) == ')') return skip_alphanumerics(end + 1) + 1;
        if (end) return end;
    }
    return NULL;
}

/* The end of 1,250 or 12,345,678, or null. */
static const char *scan_thousands(const char *text) {
    text += *text == '-' || *text == '+';
    size_t first = strspn(text, DIGITS);
    if (first < 1 || first > 3 || *text == '0' || text[first] != ',') return NULL;
    for (text += first; *text == ',' && text_is_digit(text[1]); text += 4)
        if (strspn(text + 1, DIGITS) != 3) return NULL;
    return text[-4] == ',' ? text : NULL;
}

/* Reads the number from `text` to `end`, with each comma replaced by `mark`, or left out for 0. */
static bool read_with_commas(const char *text, const char *end, char mark, double *value) {
    char plain[LONGEST_NUMBER + 1], *to = plain;
    if (end - text > LONGEST_NUMBER) return false;
    for (; text < end; text++)
        if (*text != ',' || mark) *to++ = (char)(*text == ',' ? mark : *text);
    *to = 0;
    return text_is_number(plain, value);
}

static const char *scan_without_commas(const char *text, double *value, NumberSpelling *spelling) {
    const char *end = scan_not_finite(text);
    *spelling = end ? SPELLING_NOT_FINITE : SPELLING_PLAIN;
    *value = 0;
    return end ? end : text_scan_number(text, value);
}

const char *number_scan(const char *text, double *value, NumberSpelling *spelling) {
    const char *end = scan_without_commas(text, value, spelling);
    if (!end || *end != ',' || !text_is_digit(end[1])) return end;
    double fraction;
    const char *whole_end = text_scan_number(end + 1, &fraction);
    if (!whole_end || !read_with_commas(text, whole_end, '.', value)) return end;
    *spelling = scan_thousands(text) == whole_end ? SPELLING_AMBIGUOUS : SPELLING_RESPELLED;
    return whole_end;
}

static void add_spelling(Numbers *numbers, NumberSpelling spelling) {
    if (spelling > numbers->spelling) numbers->spelling = spelling;
}

static void add_number(Numbers *numbers, double value, NumberSpelling spelling) {
    if (numbers->count < MAX_NUMBERS) numbers->at[numbers->count++] = value;
    add_spelling(numbers, spelling);
}

static const char *skip_gap(const char *text, Numbers *numbers) {
    for (;; text++) {
        if (text_is_digit(*text) || *text == '-') return text;
        if (*text && (unsigned char)*text <= ' ') continue;
        if (text_starts(text, NO_BREAK_SPACE))
            text++;
        else if (!*text || !strchr(numbers->count ? "()[];," : "([", *text))
            return text;
        add_spelling(numbers, SPELLING_RESPELLED);
    }
}

/* A switch as a word, or hexadecimal digits. */
static const char *scan_other_spelling(const char *text, bool is_list, Numbers *numbers) {
    static const char *const switches[] = {"false", "true", "no", "yes", "off", "on"};
    for (size_t i = 0; i < COUNT_OF(switches) && !is_list; i++) {
        if (!after_word(text, switches[i])) continue;
        add_number(numbers, (double)(i % 2), SPELLING_RESPELLED);
        return after_word(text, switches[i]);
    }
    const char *digits = text + (*text == '#' ? 1 : text_starts_nocase(text, "0x") ? 2 : 0);
    size_t length = digits > text ? strspn(digits, HEX_DIGITS) : 0;
    if (*text == '#' ? !is_list || length != 6 : length < 1 || length > 8) return NULL;
    unsigned long bits = strtoul(digits, NULL, 16);
    for (int shift = 16; shift >= 0 && *text == '#'; shift -= 8)
        add_number(numbers, (double)(bits >> shift & 255), SPELLING_WEB_COLOUR);
    if (*text != '#') add_number(numbers, (double)bits, SPELLING_RESPELLED);
    return digits + length;
}

/* Whether the word has a comma between digits, and another such or a point. */
static bool has_several_marks(const char *word) {
    int commas = 0, points = 0;
    for (; text_is_digit(*word) || (*word && strchr("+-.,eE", *word)); word++) {
        commas += *word == ',' && word[1] && strchr(DIGITS "-.", word[1]);
        points += *word == '.';
    }
    return commas && commas + points > 1;
}

/* `in_run` is set while commas part the numbers of one word. */
static const char *scan_next(const char *text, bool is_list, bool *in_run, Numbers *numbers) {
    const char *end = scan_other_spelling(text, is_list, numbers);
    if (end) return end;
    bool negative = text_starts(text, MINUS_SIGN);
    if (negative) text += strlen(MINUS_SIGN);
    double value;
    NumberSpelling spelling = SPELLING_RESPELLED;
    *in_run |= has_several_marks(text);
    if (*in_run && !is_list && (end = scan_thousands(text))) {
        if (*end == '.') end += 1 + strspn(end + 1, DIGITS);
        if (!read_with_commas(text, end, 0, &value)) return NULL;
    } else if (!(end = (*in_run ? scan_without_commas : number_scan)(text, &value, &spelling))) {
        return NULL;
    }
    *in_run &= *end == ',' && (unsigned char)end[1] > ' ';
    add_number(numbers, negative ? 0 - value : value, spelling);
    if (negative) add_spelling(numbers, SPELLING_RESPELLED);
    return end;
}

Numbers numbers_read(const char *text, bool is_list) {
    Numbers numbers = {0};
    bool in_run = false;
    while (numbers.count < MAX_NUMBERS && *(text = skip_gap(text, &numbers))) {
        const char *end = text_scan_number(text, &numbers.at[numbers.count]);
        if (end && (!*end || *end == ' ')) { /* nearly all are so */
            numbers.count++;
            in_run = false;
        } else if (!(end = scan_next(text, is_list, &in_run, &numbers))) {
            numbers.spelling = SPELLING_CUT_SHORT;
            break;
        }
        text = end;
    }
    return numbers;
}
