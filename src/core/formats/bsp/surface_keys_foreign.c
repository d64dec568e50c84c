/* ericw-tools 2 keeps the same keys in NAME.texinfo.json, which has an object for each texinfo:
 *
 *     { "5": { "phong_angle": 89.0, "no_dirt": true, "minlight_color": [255, 0, 0] } } */
#include "mapcore/file.h"
#include "surface_keys.h"

/* Any other name is that of the map's key. */
static const struct {
    const char *name, *key, *value;
} switches[] = {
    {"no_dirt", "_dirt", "-1"},         {"no_shadow", "_shadow", "-1"},        {"no_bounce", "_bounce", "-1"},
    {"no_minlight", "_minlight", "-1"}, {"light_ignore", "_lightignore", "1"},
};

typedef struct {
    Arena *arena;
    const char *at;
} Json;

#define JSON_SPACE " \t\n"

static bool take(Json *json, const char *word) {
    json->at += strspn(json->at, JSON_SPACE);
    if (!text_starts(json->at, word)) return false;
    json->at += strlen(word);
    return true;
}

/* The readers return null for what they cannot read. */
static const char *read_until(Json *json, const char *ends) {
    size_t length = strcspn(json->at, ends);
    json->at += length;
    return *json->at ? text_copy(json->arena, json->at - length, length) : NULL;
}

static const char *read_string(Json *json) {
    const char *text = take(json, "\"") ? read_until(json, "\"\n") : NULL;
    return text && take(json, "\"") ? text : NULL;
}

static const char *read_number(Json *json) {
    double number;
    json->at += strspn(json->at, JSON_SPACE);
    const char *text = read_until(json, ",]}" JSON_SPACE);
    return text && text_is_number(text, &number) ? text : NULL;
}

/* As a map would have it. */
static const char *read_value(Json *json) {
    if (take(json, "true")) return "1";
    if (take(json, "false")) return "0";
    if (*json->at == '"') return read_string(json);
    if (!take(json, "[")) return read_number(json);
    const char *parts[3];
    for (int i = 0; i < 3; i++) {
        parts[i] = read_number(json);
        if (!parts[i] || !take(json, i < 2 ? "," : "]")) return NULL;
    }
    return text_format(json->arena, "%s %s %s", parts[0], parts[1], parts[2]);
}

static void set_key(Arena *arena, Entity *group, const char *name, const char *value) {
    for (size_t i = 0; i < COUNT_OF(switches); i++) {
        if (!text_equals(name, switches[i].name)) continue;
        if (text_equals(value, "1")) entity_set(arena, group, switches[i].key, switches[i].value);
        return;
    }
    const char *key = text_format(arena, "_%s", name);
    if (!entity_has(group, key)) entity_set(arena, group, key, value);
}

static bool read_group(Json *json, Entity *group) {
    entity_set(json->arena, group, "classname", "func_group");
    if (take(json, "null")) return true;
    if (!take(json, "{")) return false;
    if (take(json, "}")) return true;
    do {
        const char *name = read_string(json), *value = name && take(json, ":") ? read_value(json) : NULL;
        if (!value) return false;
        set_key(json->arena, group, name, value);
    } while (take(json, ","));
    return take(json, "}");
}

static bool is_same_group(const Entity *a, const Entity *b) {
    for (int i = 0; i < a->pairs.count; i++)
        if (!text_equals(a->pairs.items[i].value, entity_text(b, a->pairs.items[i].key))) return false;
    return a->pairs.count == b->pairs.count;
}

static bool read_groups(Json *json, SurfaceKeys *keys) {
    if (take(json, "null")) return true;
    if (!take(json, "{")) return false;
    if (take(json, "}")) return true;
    do {
        Entity group = {0};
        double texinfo;
        const char *name = read_string(json);
        if (!name || !text_is_number(name, &texinfo) || texinfo < 0 || texinfo >= keys->of_texinfo.count ||
            !take(json, ":") || !read_group(json, &group))
            return false;
        int same = keys->groups.count - 1;
        while (same >= 0 && !is_same_group(&group, &keys->groups.items[same])) same--;
        keys->of_texinfo.items[(int)texinfo] = same >= 0 ? same : keys->groups.count;
        if (same < 0) ARRAY_PUSH(json->arena, &keys->groups, group);
    } while (take(json, ","));
    return take(json, "}");
}

/* That compiler spends the first texture on "skip", even if no WAD has it. */
static bool is_foreign(const Bsp *bsp) {
    return bsp->textures.count &&
           (bsp->textures.items[0].absent || text_equals_nocase(bsp->textures.items[0].name, "skip"));
}

bool surface_keys_adopt(Arena *arena, Bsp *bsp, const char *path, Diag *diag) {
    if (bsp_extra(bsp, SURFACE_KEYS_LUMP).size || !is_foreign(bsp) || !file_is_there(arena, path))
        return true;
    Arena *scratch = arena_create_child(arena);
    SurfaceKeys keys = {0};
    for (int i = 0; i < bsp->texinfos.count; i++) ARRAY_PUSH(scratch, &keys.of_texinfo, -1);
    Json json = {scratch, file_read_text(scratch, path, diag)};
    bool adopted =
        json.at && (read_groups(&json, &keys) ||
                    diag_error(diag, source_file(path), "damaged-texinfo-file",
                               "this file is damaged, or belongs to another .bsp; run qbsp again, or "
                               "delete it to go without the keys of func_group and func_detail"));
    if (adopted) {
        diag_info(diag, "the keys of func_group and func_detail are taken from %s", path);
        surface_keys_store(arena, bsp, &keys);
    }
    arena_destroy(scratch);
    return adopted;
}
