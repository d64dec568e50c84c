#include "mapcore/file_record.h"
#include "arena_record.h"
#include "mapcore/file.h"
#include <stdatomic.h>

struct FileRecord {
    Arena *arena;
    atomic_flag busy; /* held for a moment, and seldom wanted by two */
    FileUses uses;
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

void file_record_add(Arena *arena, FileUseKind kind, const char *path, const char *detail) {
    if (!arena_file_record(arena)) return;
    uint64_t stamp = kind == FILE_READ ? file_stamp(path) : 0;
    FileRecord *record = take_record(arena);
    FileUse use = {kind, text_copy(record->arena, path, strlen(path)),
                   text_copy(record->arena, detail, strlen(detail)), stamp};
    ARRAY_PUSH(record->arena, &record->uses, use);
    atomic_flag_clear(&record->busy);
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
