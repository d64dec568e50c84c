/* A texture's name is the only place in a GoldSrc .bsp where a painted copy can say which face's texture
 * it replaced, and it has just 15 characters. These functions write and read that. */
#include "baked_names.h"
#include "mapcore/text.h"

#define MARK "_rad"
enum { DECIMAL_DIGITS = 5, SHORT_DIGITS = 3, SHORT_BASE = 62 };

/* After a long prefix the number is in base 62, with this added so that it starts with a letter. */
enum { SHORT_BIAS = 10 * SHORT_BASE * SHORT_BASE };
static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

bool texture_is_water(const Texture *texture) {
    const char *name = texture->name;
    return *name == '!' || *name == '*' || text_starts_nocase(name, "water") ||
           text_starts_nocase(name, "laser");
}

static size_t prefix_length(const char *name) {
    size_t masked = *name == '{';
    return text_starts_nocase(name + masked, "scroll") ? masked + strlen("scroll") : 1;
}

bool texture_scrolls(const Texture *texture) { return prefix_length(texture->name) > 1; }

void baked_name(char name[TEXTURE_NAME_SIZE + 1], const Texture *original, int texinfo, uint64_t tag) {
    size_t length = prefix_length(original->name);
    memset(name, 0, TEXTURE_NAME_SIZE + 1);
    memcpy(name, original->name, length);
    if (length == 1 && *name != '{') *name = texture_is_water(original) ? '!' : '_';
    memcpy(name + length, MARK, sizeof MARK);
    int base = length == 1 ? 10 : SHORT_BASE, count = length == 1 ? DECIMAL_DIGITS : SHORT_DIGITS,
        number = length == 1 ? texinfo : texinfo + SHORT_BIAS;
    char *next = name + strlen(name) + count;
    for (int i = 1; i <= count; i++, number /= base) next[-i] = digits[number % base];
    for (; next < name + TEXTURE_NAME_SIZE - 1; tag /= BAKED_NAME_LETTERS)
        *next++ = text_lower(digits[tag % BAKED_NAME_LETTERS]);
}

int baked_name_texinfo(const char *name) {
    size_t length = prefix_length(name);
    if (!*name || (length == 1 && !strchr("_{!", *name)) || !text_starts_nocase(name + length, MARK))
        return -1;
    const char *at = name + length + strlen(MARK);
    int base = length == 1 ? 10 : SHORT_BASE, number = 0;
    for (int i = 0; i < (length == 1 ? DECIMAL_DIGITS : SHORT_DIGITS); i++) {
        const char *digit = memchr(digits, at[i], (size_t)base);
        if (!digit) return -1;
        number = number * base + (int)(digit - digits);
    }
    return length == 1 ? number : number >= SHORT_BIAS ? number - SHORT_BIAS : -1;
}
