/* JSON (RFC 8259) for reports. A map's text may be in any encoding, and the output must still be valid. */
#include "json.h"
#include "mapcore/text.h"
#include <stdio.h>

static void write_string(Writer *out, const char *text) {
    write_8(out, '"');
    for (const uint8_t *at = (const uint8_t *)text; *at; at++) {
        int length = text_utf8_length(at);
        if (length) {
            write_bytes(out, (Bytes){at, (size_t)length});
            at += length - 1;
        } else if (*at < ' ' || *at > '~' || strchr("<>&", *at)) {
            write_text(out, "\\u00");
            write_8(out, "0123456789abcdef"[*at >> 4]);
            write_8(out, "0123456789abcdef"[*at & 15]);
        } else {
            if (*at == '"' || *at == '\\') write_8(out, '\\');
            write_8(out, *at);
        }
    }
    write_8(out, '"');
}

static void new_line(Json *json, int depth) {
    write_8(&json->out, '\n');
    for (int i = 0; i < depth; i++) write_text(&json->out, "  ");
}

static void start_value(Json *json, const char *key) {
    if (json->has_items) write_8(&json->out, ',');
    if (json->depth && json->depth <= json->indented_depth)
        new_line(json, json->depth);
    else if (json->has_items && json->indented_depth)
        write_8(&json->out, ' ');
    json->has_items = true;
    if (!key) return;
    write_string(&json->out, key);
    write_text(&json->out, json->indented_depth ? ": " : ":");
}

static void open_container(Json *json, const char *key, char bracket) {
    start_value(json, key);
    write_8(&json->out, bracket);
    json->depth++;
    json->has_items = false;
}

static void close_container(Json *json, char bracket) {
    if (json->has_items && json->depth <= json->indented_depth) new_line(json, json->depth - 1);
    write_8(&json->out, bracket);
    json->depth--;
    json->has_items = true;
}

void json_object(Json *json, const char *key) { open_container(json, key, '{'); }
void json_end_object(Json *json) { close_container(json, '}'); }
void json_array(Json *json, const char *key) { open_container(json, key, '['); }
void json_end_array(Json *json) { close_container(json, ']'); }

static void write_word(Json *json, const char *key, const char *word) {
    start_value(json, key);
    write_text(&json->out, word);
}

void json_text(Json *json, const char *key, const char *text) {
    start_value(json, key);
    if (text)
        write_string(&json->out, text);
    else
        write_text(&json->out, "null");
}

void json_int(Json *json, const char *key, int64_t value) {
    char digits[24];
    snprintf(digits, sizeof digits, "%lld", (long long)value);
    write_word(json, key, digits);
}

void json_bool(Json *json, const char *key, bool value) { write_word(json, key, value ? "true" : "false"); }

void json_number(Json *json, const char *key, double value, int decimals) {
    start_value(json, key);
    if (isfinite(value))
        write_decimal(&json->out, value, decimals);
    else
        write_text(&json->out, "null");
}

void json_float(Json *json, const char *key, float value) {
    char digits[32];
    snprintf(digits, sizeof digits, "%.9g", value + 0.0);
    char *comma = strchr(digits, ','); /* a program that uses the library may have set a locale */
    if (comma) *comma = '.';
    write_word(json, key, isfinite(value) ? digits : "null");
}

void json_vector(Json *json, const char *key, Vec3 value, int decimals) {
    int indented_depth = json->indented_depth;
    json_array(json, key);
    if (indented_depth >= json->depth) json->indented_depth = -1;
    for (int axis = 0; axis < 3; axis++) json_number(json, NULL, value.at[axis], decimals);
    json_end_array(json);
    json->indented_depth = indented_depth;
}
