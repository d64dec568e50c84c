/* Writing JSON. Start with {.out.arena = arena}. Each value takes its `key`, which is null in an array and
 * for the document itself. */
#pragma once
#include "mapcore/bytes.h"
#include "mapcore/vector.h"

/* The "version" of what the tools print under -json. It rises when a field goes or changes its meaning. */
enum { JSON_REPORT_VERSION = 1 };

typedef struct {
    Writer out;
    int indented_depth; /* containers down to this depth put each item on a line; 0 gives one line */
    int depth;
    bool has_items;
} Json;

void json_object(Json *json, const char *key);
void json_end_object(Json *json);
void json_array(Json *json, const char *key);
void json_end_array(Json *json);

/* Any bytes: those that are not UTF-8 are read as Latin-1. < > & are escaped too, so the result may stand
 * in a web page's script. A null `text` gives null. */
void json_text(Json *json, const char *key, const char *text);
void json_int(Json *json, const char *key, int64_t value);
void json_bool(Json *json, const char *key, bool value);
/* With at most `decimals` (0 to 9) places; null if it is not finite. */
void json_number(Json *json, const char *key, double value, int decimals);
/* With the digits that read back as the same float. */
void json_float(Json *json, const char *key, float value);
void json_vector(Json *json, const char *key, Vec3 value, int decimals);
