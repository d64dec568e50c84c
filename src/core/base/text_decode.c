/* Text files in the encodings and line ends that editors and Windows produce. */
#include "mapcore/text.h"

static void write_utf8(Writer *out, uint32_t code) {
    if (code < 0x80) {
        write_8(out, code);
        return;
    }
    int trailing = 1 + (code >= 0x800) + (code >= 0x10000);
    write_8(out, (0xff80U >> trailing) | code >> 6 * trailing);
    while (trailing--) write_8(out, 0x80 | (code >> 6 * trailing & 0x3f));
}

static uint32_t utf16_unit(Bytes file, size_t at, bool big_endian) {
    return at + 1 < file.size ? (uint32_t)file.data[at + !big_endian] << 8 | file.data[at + big_endian] : 0;
}

static Bytes from_utf16(Arena *arena, Bytes file, bool big_endian) {
    Writer out = {.arena = arena};
    for (size_t at = 0; at + 1 < file.size; at += 2) {
        uint32_t code = utf16_unit(file, at, big_endian), low = utf16_unit(file, at + 2, big_endian);
        if ((code & 0xfc00) == 0xd800 && (low & 0xfc00) == 0xdc00) {
            code = 0x10000 + ((code & 0x3ff) << 10) + (low & 0x3ff);
            at += 2;
        }
        write_utf8(&out, code);
    }
    return bytes_of(&out.bytes);
}

/* By its mark, or by two ASCII characters. */
static bool is_utf16(Bytes file, bool big_endian) {
    uint32_t first = utf16_unit(file, 0, big_endian), second = utf16_unit(file, 2, big_endian);
    return first == 0xfeff || (first && first < 0x80 && second && second < 0x80);
}

char *text_decode(Arena *arena, Bytes file) {
    char *copy = ARENA_RAW(arena, char, file.size + 1);
    if (file.size) memcpy(copy, file.data, file.size);
    return text_decode_in_place(arena, copy, file.size);
}

char *text_decode_in_place(Arena *arena, char *text, size_t size) {
    Bytes file = {(const uint8_t *)text, size};
    if (is_utf16(file, false) || is_utf16(file, true)) {
        file = from_utf16(arena, file, !is_utf16(file, false));
        text = ARENA_RAW(arena, char, file.size + 1);
    }
    if (file.size >= 3 && memcmp(file.data, "\xef\xbb\xbf", 3) == 0)
        file = (Bytes){file.data + 3, file.size - 3};
    /* DOS ended text with Ctrl-Z, and some tools leave the terminator in. */
    while (file.size && (file.data[file.size - 1] == 0 || file.data[file.size - 1] == 0x1a)) file.size--;
    if (file.size && memchr(file.data, 0, file.size)) return NULL;
    char *to = text;
    for (size_t at = 0; at < file.size;) {
        const uint8_t *stop = memchr(file.data + at, '\r', file.size - at);
        size_t length = stop ? (size_t)(stop - file.data) - at : file.size - at;
        if (to != (const char *)file.data + at) memmove(to, file.data + at, length);
        to += length;
        at += length + 1;
        if (stop && (at == file.size || file.data[at] != '\n')) *to++ = '\n';
    }
    *to = 0;
    return text;
}

int text_utf8_length(const uint8_t *at) {
    static const uint32_t min[] = {0, 0, 0x80, 0x800, 0x10000};
    if (at[0] < 0xc0 || at[0] >= 0xf8) return 0;
    int length = 2 + (at[0] >= 0xe0) + (at[0] >= 0xf0);
    uint32_t code = at[0] & (0x7fU >> length);
    for (int i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80) return 0;
        code = code << 6 | (at[i] & 0x3fU);
    }
    return code >= min[length] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) ? length : 0;
}
