/* Finding and reading files, and making folders. */
#include "mapcore/file.h"
#include "file_record.h"
#include "mapcore/pool.h"
#include "system.h"
#include <errno.h>
#include <limits.h>
#include <stdatomic.h>

enum { PART_BYTES = 256 << 10 };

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

typedef struct {
    const char *path;
    uint8_t *data;
    size_t size;
    atomic_bool failed;
} Parts;

static void read_part(void *context, int index, Worker *worker) {
    Parts *parts = context;
    size_t first = (size_t)index * PART_BYTES, left = parts->size - first,
           size = left < PART_BYTES ? left : PART_BYTES;
    FILE *file = system_open(parts->path, "rb");
    if (!file || fseek(file, (long)first, SEEK_SET) != 0 || fread(parts->data + first, 1, size, file) != size)
        atomic_store(&parts->failed, true);
    if (file) fclose(file);
    (void)worker;
}

/* False if it is not worth it, or the parts may not be of one whole file. */
static bool read_in_parts(Pool *pool, Parts *parts, uint64_t stamp) {
    int count = (int)((parts->size + PART_BYTES - 1) / PART_BYTES);
    if (!pool || pool_size(pool) == 1 || count < 3) return false;
    pool_for(pool, NULL, count, read_part, parts);
    return !atomic_load(&parts->failed) && file_stamp(parts->path) == stamp;
}

static bool read_whole(Arena *arena, Pool *pool, const char *path, Bytes *contents, Diag *diag) {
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
    size_t size = (size_t)status.size;
    if (!read_in_parts(pool, &(Parts){path, data, size}, status.stamp)) size = fread(data, 1, size, file);
    int error = ferror(file) ? errno : 0;
    fclose(file);
    if (error)
        return diag_fail(diag, FAILURE_SYSTEM, source_file(path), "unreadable-file", "cannot read it (%s)",
                         strerror(error));
    data[size] = 0;
    *contents = (Bytes){data, size};
    return true;
}

bool file_read_shared(Arena *arena, Pool *pool, const char *path, Bytes *contents, Diag *diag) {
    file_record_add(arena, FILE_READ, path, "");
    return read_whole(arena, pool, path, contents, diag);
}

bool file_read(Arena *arena, const char *path, Bytes *contents, Diag *diag) {
    return file_read_shared(arena, NULL, path, contents, diag);
}

bool file_load(Arena *arena, const char *path, Bytes *contents) {
    return read_whole(arena, NULL, path, contents, &(Diag){.arena = arena});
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
    return file_read_text_shared(arena, NULL, path, diag);
}

char *file_read_text_shared(Arena *arena, Pool *pool, const char *path, Diag *diag) {
    Bytes bytes;
    if (!file_read_shared(arena, pool, path, &bytes, diag)) return NULL;
    char *text = text_decode_in_place(arena, (char *)bytes.data, bytes.size);
    if (!text)
        diag_error(diag, source_file(path), "not-text", "this is not a text file; save or export it again");
    return text;
}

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
