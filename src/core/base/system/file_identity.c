/* Telling files by what they are, not by how their names are spelt: through links, "." and "..". */
#include "mapcore/file.h"
#include "system.h"

enum { MAX_LINKS = 40 }; /* in a row; more are a loop */

const char *file_behind_links(Arena *arena, const char *path) {
    const char *text;
    for (int links = 0; links < MAX_LINKS && (text = system_link_text(arena, path)); links++)
        path = path_join(arena, path_folder(arena, path), text);
    return path;
}

/* What does not exist yet is added, as it is written, to the real path of what does. */
static const char *real_or_future_path(Arena *arena, const char *path) {
    const char *real = system_real_path(arena, path), *folder = path_folder(arena, path),
               *name = path_name(path);
    if (real || text_equals(folder, path)) return real ? real : path;
    folder = real_or_future_path(arena, folder);
    if (text_equals(name, "..")) return path_folder(arena, folder);
    return !*name || text_equals(name, ".") ? folder : path_join(arena, folder, name);
}

const char *file_place(Arena *arena, const char *path) {
    return real_or_future_path(arena, file_behind_links(arena, path));
}

bool file_is_same(Arena *scratch, const char *a, const char *b) {
    if (text_equals(a, b)) return true;
    uint64_t one = system_status(a).identity, other = system_status(b).identity;
    return one && other ? one == other : text_equals(file_place(scratch, a), file_place(scratch, b));
}

const char *file_way_from(Arena *arena, const char *folder, const char *path) {
    const char *from = path_join(arena, file_place(arena, folder), ""),
               *to = path_join(arena, file_place(arena, path_folder(arena, path)), path_name(path));
    size_t shared = 0;
    for (size_t i = 0; from[i] && from[i] == to[i]; i++)
        if (from[i] == '/') shared = i + 1;
    if (shared <= strspn(from, "/")) return to;
    const char *way = to + shared;
    for (const char *at = from + shared; (at = strchr(at, '/')); at++) way = text_format(arena, "../%s", way);
    return way;
}

const char *file_at_way(Arena *arena, const char *folder, const char *way) {
    const char *path = path_join(arena, folder, way), *near = file_way_from(arena, ".", path);
    return path_is_absolute(folder) && text_starts(near, "../") ? file_way_from(arena, "/", path) : near;
}
