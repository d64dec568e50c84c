/* Paths as text. */
#include "mapcore/file.h"

static bool is_slash(char c) { return c == '/' || c == '\\'; }

static bool has_drive(const char *path) {
    return text_lower(*path) >= 'a' && text_lower(*path) <= 'z' && path[1] == ':';
}

const char *path_name(const char *path) {
    const char *name = has_drive(path) ? path + 2 : path;
    for (; *path; path++)
        if (is_slash(*path)) name = path + 1;
    return name;
}

const char *path_folder(Arena *arena, const char *path) {
    size_t length = (size_t)(path_name(path) - path);
    return length ? text_copy(arena, path, length - (length > 1 && is_slash(path[length - 1]))) : ".";
}

bool path_is_absolute(const char *path) { return is_slash(*path) || has_drive(path); }

const char *path_join(Arena *arena, const char *folder, const char *name) {
    if (path_is_absolute(name) || !*folder || text_equals(folder, ".")) return name;
    return text_format(arena, "%s%s%s", folder, is_slash(folder[strlen(folder) - 1]) ? "" : "/", name);
}

bool path_ends_in_any(const char *path, const char *const *endings) {
    while (*endings && !text_ends_nocase(path, *endings)) endings++;
    return *endings;
}
