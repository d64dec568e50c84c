#include "mapcore/file.h"
#include "mapcore/file_record.h"
#include "system.h"
#include <errno.h>
#include <limits.h>

bool file_exists(const char *path) {
    EntryKind kind = system_status(path).kind;
    return kind != ENTRY_NONE && kind != ENTRY_FOLDER;
}

bool folder_exists(const char *path) { return system_status(path).kind == ENTRY_FOLDER; }

bool file_is_there(Arena *arena, const char *path) {
    bool exists = file_exists(path);
    file_record_add(arena, FILE_TESTED, path, exists ? path : "");
    return exists;
}

uint64_t file_stamp(const char *path) { return system_status(path).stamp; }

static bool read_whole(Arena *arena, const char *path, Bytes *contents, Diag *diag) {
    EntryStatus status = system_status(path);
    bool found = status.kind != ENTRY_NONE;
    if (found && (status.kind != ENTRY_FILE || status.size >= INT_MAX))
        return diag_error(diag, source_file(path), "unreadable-file",
                          "this is not an ordinary file under 2 GB; check the name");
    FILE *file = found ? system_open(path, "rb") : NULL;
    if (!file)
        return diag_error(diag, source_file(path), "unreadable-file",
                          "cannot open it (%s); check the name and the folder", strerror(errno));
    uint8_t *data = ARENA_RAW(arena, uint8_t, status.size + 1);
    size_t size = fread(data, 1, (size_t)status.size, file);
    int error = ferror(file) ? errno : 0;
    fclose(file);
    if (error)
        return diag_fail(diag, FAILURE_SYSTEM, source_file(path), "unreadable-file", "cannot read it (%s)",
                         strerror(error));
    data[size] = 0;
    *contents = (Bytes){data, size};
    return true;
}

bool file_read(Arena *arena, const char *path, Bytes *contents, Diag *diag) {
    file_record_add(arena, FILE_READ, path, "");
    return read_whole(arena, path, contents, diag);
}

bool file_load(Arena *arena, const char *path, Bytes *contents) {
    return read_whole(arena, path, contents, &(Diag){.arena = arena});
}

int64_t file_size(const char *path) {
    EntryStatus status = system_status(path);
    return status.kind == ENTRY_FILE ? status.size : -1;
}

Bytes file_read_range(Arena *arena, const char *path, int64_t offset, int64_t size) {
    Bytes range = {0};
    FILE *file = system_open(path, "rb");
    if (!file) return range;
    setvbuf(file, NULL, _IONBF, 0);
    if (fseek(file, 0, SEEK_END) == 0 && offset + size <= ftell(file) &&
        fseek(file, (long)offset, SEEK_SET) == 0) {
        uint8_t *data = ARENA_RAW(arena, uint8_t, size);
        range = (Bytes){data, fread(data, 1, (size_t)size, file)};
    }
    fclose(file);
    return range;
}

char *file_read_text(Arena *arena, const char *path, Diag *diag) {
    Bytes bytes;
    if (!file_read(arena, path, &bytes, diag)) return NULL;
    char *text = text_decode_in_place(arena, (char *)bytes.data, bytes.size);
    if (!text)
        diag_error(diag, source_file(path), "not-text", "this is not a text file; save or export it again");
    return text;
}

static bool write_whole(const char *path, const char *mode, const Bytes *pieces, int count) {
    FILE *file = system_open(path, mode);
    if (!file) return false;
    bool written = true;
    for (int i = 0; i < count && written; i++)
        written = !pieces[i].size || fwrite(pieces[i].data, 1, pieces[i].size, file) == pieces[i].size;
    return fclose(file) == 0 && written;
}

bool file_write(const char *path, Bytes contents, Diag *diag) {
    return file_write_pieces(path, &contents, 1, diag);
}

bool file_save(Arena *scratch, const char *path, const Bytes *pieces, int count) {
    const char *temporary = text_format(scratch, "%s.%d.tmp", path, system_process_id());
    if (write_whole(temporary, "wb", pieces, count) && system_replace(temporary, path)) return true;
    int error = errno;
    system_remove(temporary);
    errno = error;
    return false;
}

bool file_append(const char *path, const Bytes *pieces, int count) {
    return write_whole(path, "ab", pieces, count);
}

void file_discard(const char *path) { system_remove(path); }

bool folder_provide(const char *path) {
    return system_make_folder(path) || errno == EEXIST || folder_exists(path);
}

bool folder_provide_all(const char *path, Diag *diag) {
    for (const char *end = path + strspn(path, "/\\"); *end && !folder_exists(path);
         end += strspn(end, "/\\")) {
        end += strcspn(end, "/\\");
        folder_provide(text_copy(diag->arena, path, (size_t)(end - path)));
    }
    return folder_exists(path) ||
           diag_fail(diag, FAILURE_SYSTEM, source_file(path), "unwritable-file",
                     "cannot make this folder; check its name, and that the one above it is writable");
}

void folder_discard(const char *path) { system_remove_folder(path); }

bool file_write_pieces(const char *path, const Bytes *pieces, int count, Diag *diag) {
    file_record_add(diag->arena, FILE_WRITTEN, path, "");
    if (file_save(diag->arena, path, pieces, count)) return true;
    int error = errno;
    return diag_fail(diag, FAILURE_SYSTEM, source_file(path), "unwritable-file",
                     "cannot write it (%s); check that the folder exists, is writable and has room, and that "
                     "no other program holds the file",
                     strerror(error));
}

bool file_remove(const char *path, Diag *diag) {
    file_record_add(diag->arena, FILE_REMOVED, path, "");
    if (!file_exists(path) || system_remove(path)) return true;
    return diag_fail(diag, FAILURE_SYSTEM, source_file(path), "unwritable-file",
                     "cannot remove this outdated file (%s); check that the folder is writable",
                     strerror(errno));
}

static TextArray list_names(Arena *arena, const char *folder, const char *suffix) {
    TextArray names = {0};
    TextArray all = system_list(arena, folder);
    for (int i = 0; i < all.count; i++)
        if (text_ends_nocase(all.items[i], suffix)) ARRAY_PUSH(arena, &names, all.items[i]);
    texts_sort(arena, &names);
    return names;
}

TextArray file_list(Arena *arena, const char *folder, const char *suffix) {
    file_record_add(arena, FILE_LISTED, folder, suffix);
    return list_names(arena, folder, suffix);
}

static const char *find_in_folder(Arena *arena, const char *folder, const char *name) {
    const char *exact = path_join(arena, folder, name);
    if (system_status(exact).kind != ENTRY_NONE) return exact;
    TextArray similar = list_names(arena, folder, name);
    for (int i = 0; i < similar.count; i++)
        if (text_equals_nocase(similar.items[i], name)) return path_join(arena, folder, similar.items[i]);
    return NULL;
}

static const char *find_in_any_case(Arena *arena, const char *path) {
    if (file_exists(path)) return path;
    TextArray parts = text_split(arena, path, "/\\");
    const char *found = *path == '/' || *path == '\\' ? "/" : ".";
    for (int i = 0; found && i < parts.count; i++) found = find_in_folder(arena, found, parts.items[i]);
    return found && file_exists(found) ? found : NULL;
}

const char *file_find(Arena *arena, const char *path) {
    const char *found = find_in_any_case(arena, path);
    file_record_add(arena, FILE_SOUGHT, path, found ? found : "");
    return found;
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
