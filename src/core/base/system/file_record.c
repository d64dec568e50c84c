/* The list of the files that a run read, sought and wrote. Depfiles and the stage cache are made from it. */
#include "file_record.h"
#include "core/base/memory/arena_record.h"
#include "mapcore/file.h"
#include <stdatomic.h>

struct FileRecord {
    Arena *arena;
    atomic_flag busy; /* held for a moment, and seldom wanted by two */
    FileUses uses;
    bool keeps_contents;
    const char *const *kept_endings;
};

static FileRecord *take_record(const Arena *arena) {
    FileRecord *record = arena_file_record(arena);
    while (record && atomic_flag_test_and_set(&record->busy)) {
    }
    return record;
}

void file_record_start(Arena *arena) {
    FileRecord *record = ARENA_NEW(arena, FileRecord, 1);
    record->arena = arena_create_child(arena);
    atomic_flag_clear(&record->busy);
    arena_set_file_record(arena, record);
}

static void add_use(Arena *arena, FileUse use, const Bytes *pieces, int count) {
    FileRecord *record = take_record(arena);
    use.path = text_copy(record->arena, use.path, strlen(use.path));
    use.detail = text_copy(record->arena, use.detail, strlen(use.detail));
    size_t size = 0;
    for (int i = 0; i < count; i++) size += pieces[i].size;
    Writer out = {.arena = record->arena};
    ARRAY_RESERVE(out.arena, &out.bytes, size);
    for (int i = 0; i < count; i++) write_bytes(&out, pieces[i]);
    use.contents = bytes_of(&out.bytes);
    ARRAY_PUSH(record->arena, &record->uses, use);
    atomic_flag_clear(&record->busy);
}

void file_record_add(Arena *arena, FileUseKind kind, const char *path, const char *detail) {
    if (arena_file_record(arena))
        add_use(arena, (FileUse){kind, path, detail, kind == FILE_READ ? file_stamp(path) : 0}, NULL, 0);
}

void file_record_written(Arena *arena, const char *path, const Bytes *pieces, int count) {
    const FileRecord *record = arena_file_record(arena);
    if (!record) return;
    bool keeps =
        record->keeps_contents && (!record->kept_endings || path_ends_in_any(path, record->kept_endings));
    add_use(arena, (FileUse){FILE_WRITTEN, path, ""}, pieces, keeps ? count : 0);
}

void file_record_keep(Arena *arena, const char *const *endings) {
    FileRecord *record = arena_file_record(arena);
    if (!record) return;
    record->keeps_contents = true;
    record->kept_endings = endings;
}

FileUses file_record_uses(Arena *arena) {
    FileRecord *record = take_record(arena);
    if (!record) return (FileUses){0};
    int count = record->uses.count;
    FileUses uses = {ARENA_COPY(arena, FileUse, record->uses.items, count), count, count};
    atomic_flag_clear(&record->busy);
    return uses;
}

void file_record_rewind(Arena *arena, int count) {
    FileRecord *record = arena_file_record(arena);
    if (record) record->uses.count = count;
}
