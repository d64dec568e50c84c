/* A file is written beside its place and renamed, so a failure or a kill leaves the old one whole. */
#include "mapcore/file.h"
#include "mapcore/file_record.h"
#include "mapcore/pool.h"
#include "system.h"
#include <errno.h>

static bool write_from(const char *path, const char *mode, FileSource *next, void *context) {
    FILE *file = system_open(path, mode);
    if (!file) return false;
    bool written = true;
    const Bytes *pieces;
    for (int count; written && (count = next(context, &pieces));)
        for (int i = 0; i < count && written; i++)
            written = !pieces[i].size || fwrite(pieces[i].data, 1, pieces[i].size, file) == pieces[i].size;
    return fclose(file) == 0 && written;
}

static int all_at_once(void *context, const Bytes **pieces) {
    FileOutput *left = context;
    int count = left->count;
    *pieces = left->pieces;
    left->count = 0;
    return count;
}

static bool write_whole(FileOutput file, const char *mode) {
    return write_from(file.path, mode, all_at_once, &file);
}

bool file_write(const char *path, Bytes contents, Diag *diag) {
    return file_write_pieces(path, &contents, 1, diag);
}

static const char *temporary_path(Arena *arena, const char *path) {
    return text_format(arena, "%s.%d.tmp", path, system_process_id());
}

static bool save_from(Arena *scratch, const char *path, FileSource *next, void *context) {
    const char *temporary = temporary_path(scratch, path);
    if (write_from(temporary, "wb", next, context) && system_replace(temporary, path)) return true;
    int error = errno;
    system_remove(temporary);
    errno = error;
    return false;
}

bool file_save(Arena *scratch, const char *path, const Bytes *pieces, int count) {
    return save_from(scratch, path, all_at_once, &(FileOutput){path, pieces, count});
}

bool file_append(const char *path, const Bytes *pieces, int count) {
    return write_whole((FileOutput){path, pieces, count}, "ab");
}

void file_discard(const char *path) { system_remove(path); }

static bool refuse(const char *path, int error, Diag *diag) {
    return diag_fail(diag, FAILURE_SYSTEM, source_file(path), "unwritable-file",
                     "cannot write it (%s); check that the folder exists, is writable and has room, and that "
                     "no other program holds the file",
                     strerror(error));
}

bool file_write_from(const char *path, FileSource *next, void *context, Diag *diag) {
    file_record_add(diag->arena, FILE_WRITTEN, path, "");
    return save_from(diag->arena, path, next, context) || refuse(path, errno, diag);
}

bool file_write_pieces(const char *path, const Bytes *pieces, int count, Diag *diag) {
    return file_write_from(path, all_at_once, &(FileOutput){path, pieces, count}, diag);
}

bool file_remove(const char *path, Diag *diag) {
    file_record_add(diag->arena, FILE_REMOVED, path, "");
    if (!file_exists(path) || system_remove(path)) return true;
    return diag_fail(diag, FAILURE_SYSTEM, source_file(path), "unwritable-file",
                     "cannot remove this outdated file (%s); check that the folder is writable",
                     strerror(errno));
}

typedef struct {
    FileOutput file;
    const char *temporary;
    int error;
} Draft;

static void write_draft(void *context, int index, Arena *arena) {
    Draft *draft = (Draft *)context + index;
    if (draft->file.count &&
        !write_whole((FileOutput){draft->temporary, draft->file.pieces, draft->file.count}, "wb"))
        draft->error = errno ? errno : EIO;
    (void)arena;
}

static bool put_in_place(const Draft *draft, Diag *diag) {
    const char *path = draft->file.path;
    if (!draft->file.count) return file_remove(path, diag);
    file_record_add(diag->arena, FILE_WRITTEN, path, "");
    return system_replace(draft->temporary, path) || refuse(path, errno, diag);
}

bool file_write_together(Pool *pool, const FileOutput *files, int count, Diag *diag) {
    Draft *drafts = ARENA_RAW(diag->arena, Draft, count);
    for (int i = 0; i < count; i++) drafts[i] = (Draft){files[i], temporary_path(diag->arena, files[i].path)};
    pool_steps(diag->arena, pool, count, write_draft, drafts);
    bool written = true;
    for (int i = 0; i < count && written; i++)
        written = !drafts[i].error || refuse(files[i].path, drafts[i].error, diag);
    for (int i = 0; i < count && written; i++) written = put_in_place(&drafts[i], diag);
    for (int i = 0; i < count && !written; i++) system_remove(drafts[i].temporary);
    return written;
}
