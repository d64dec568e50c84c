#define _POSIX_C_SOURCE 200809L /* NOLINT: the name is the C library's */
#include "mapcore/file.h"
#include "system.h"
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <sys/stat.h>

bool file_exists(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && !S_ISDIR(status.st_mode);
}

bool file_read(Arena *arena, const char *path, Bytes *contents, Diag *diag) {
    struct stat status;
    bool found = stat(path, &status) == 0;
    if (found && (!S_ISREG(status.st_mode) || status.st_size >= INT_MAX))
        return diag_error(diag, source_file(path), "unreadable-file",
                          "this is not an ordinary file under 2 GB; check the name");
    FILE *file = found ? fopen(path, "rb") : NULL;
    if (!file)
        return diag_error(diag, source_file(path), "unreadable-file",
                          "cannot open it (%s); check the name and the folder", strerror(errno));
    uint8_t *data = ARENA_RAW(arena, uint8_t, status.st_size + 1);
    size_t size = fread(data, 1, (size_t)status.st_size, file);
    int error = ferror(file) ? errno : 0;
    fclose(file);
    if (error)
        return diag_fail(diag, FAILURE_SYSTEM, source_file(path), "unreadable-file", "cannot read it (%s)",
                         strerror(error));
    data[size] = 0;
    *contents = (Bytes){data, size};
    return true;
}

char *file_read_text(Arena *arena, const char *path, Diag *diag) {
    Bytes bytes;
    if (!file_read(arena, path, &bytes, diag)) return NULL;
    char *text = text_decode_in_place(arena, (char *)bytes.data, bytes.size);
    if (!text)
        diag_error(diag, source_file(path), "not-text", "this is not a text file; save or export it again");
    return text;
}

static bool write_whole(const char *path, const Bytes *pieces, int count) {
    FILE *file = fopen(path, "wb");
    if (!file) return false;
    bool written = true;
    for (int i = 0; i < count && written; i++)
        written = !pieces[i].size || fwrite(pieces[i].data, 1, pieces[i].size, file) == pieces[i].size;
    return fclose(file) == 0 && written;
}

bool file_write(const char *path, Bytes contents, Diag *diag) {
    return file_write_pieces(path, &contents, 1, diag);
}

bool file_write_pieces(const char *path, const Bytes *pieces, int count, Diag *diag) {
    const char *temporary = text_format(diag->arena, "%s.%d.tmp", path, system_process_id());
    if (write_whole(temporary, pieces, count) && rename(temporary, path) == 0) return true;
    int error = errno;
    remove(temporary);
    return diag_fail(diag, FAILURE_SYSTEM, source_file(path), "unwritable-file",
                     "cannot write it (%s); check that the folder exists, is writable and has room",
                     strerror(error));
}

bool file_remove(const char *path, Diag *diag) {
    if (!file_exists(path) || remove(path) == 0) return true;
    return diag_fail(diag, FAILURE_SYSTEM, source_file(path), "unwritable-file",
                     "cannot remove this outdated file (%s); check that the folder is writable",
                     strerror(errno));
}

static int compare_names(const void *a, const void *b, const void *context) {
    (void)context;
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

TextArray file_list(Arena *arena, const char *folder, const char *suffix) {
    TextArray names = {0};
    DIR *listing = opendir(folder);
    if (!listing) return names;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (text_ends_nocase(entry->d_name, suffix))
            ARRAY_PUSH(arena, &names, text_copy(arena, entry->d_name, strlen(entry->d_name)));
    closedir(listing);
    array_sort(arena, names.items, names.count, sizeof *names.items, compare_names, NULL);
    return names;
}

static const char *find_in_folder(Arena *arena, const char *folder, const char *name) {
    struct stat status;
    const char *exact = path_join(arena, folder, name);
    if (stat(exact, &status) == 0) return exact;
    TextArray similar = file_list(arena, folder, name);
    for (int i = 0; i < similar.count; i++)
        if (text_equals_nocase(similar.items[i], name)) return path_join(arena, folder, similar.items[i]);
    return NULL;
}

const char *file_find(Arena *arena, const char *path) {
    if (file_exists(path)) return path;
    TextArray parts = text_split(arena, path, "/\\");
    const char *found = *path == '/' || *path == '\\' ? "/" : ".";
    for (int i = 0; found && i < parts.count; i++) found = find_in_folder(arena, found, parts.items[i]);
    return found && file_exists(found) ? found : NULL;
}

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
