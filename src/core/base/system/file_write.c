/* A file is written beside its place and renamed, so a failure or a kill leaves the old one whole. */
#include "file_record.h"
#include "mapcore/file.h"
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

/* A draft is PATH.PID.tmp. An old file that has made way, and may yet be put back, is PATH.0PID.tmp. */
static const char *temporary_path(Arena *arena, const char *path, bool is_old) {
    return text_format(arena, "%s.%s%d.tmp", path, is_old ? "0" : "", system_process_id());
}

size_t file_temporary_for(const char *name) {
    if (!text_ends_nocase(name, ".tmp")) return 0;
    size_t end = strlen(name) - strlen(".tmp"), at = end;
    while (at && text_is_digit(name[at - 1])) at--;
    return at && at < end && name[at - 1] == '.' ? at - 1 : 0;
}

/* A device or a pipe, such as /dev/stdout, takes what is written; a rename would put a file in its place. */
static bool is_stream(const char *path) { return system_status(path).kind == ENTRY_OTHER; }

static bool save_from(Arena *scratch, const char *path, FileSource *next, void *context) {
    if (is_stream(path)) return write_from(path, "wb", next, context);
    path = file_behind_links(scratch, path);
    const char *temporary = temporary_path(scratch, path, false);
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
    if (!save_from(diag->arena, path, next, context)) return refuse(path, errno, diag);
    file_record_written(diag->arena, path, NULL, 0);
    return true;
}

bool file_write_pieces(const char *path, const Bytes *pieces, int count, Diag *diag) {
    if (!file_save(diag->arena, path, pieces, count)) return refuse(path, errno, diag);
    file_record_written(diag->arena, path, pieces, count);
    return true;
}

bool file_remove(const char *path, Diag *diag) {
    file_record_add(diag->arena, FILE_REMOVED, path, "");
    if (system_status(path).kind != ENTRY_FILE || system_remove(file_behind_links(diag->arena, path)))
        return true;
    return diag_fail(diag, FAILURE_SYSTEM, source_file(path), "unwritable-file",
                     "cannot remove this outdated file (%s); check that the folder is writable",
                     strerror(errno));
}

typedef struct {
    FileOutput file;
    const char *place, *temporary; /* the place is behind any link */
    const char *old;               /* where the old file waits, once it has made way */
    bool is_stream, is_placed;
    int error;
} Draft;

static void write_draft(void *context, int index, Arena *arena) {
    Draft *draft = (Draft *)context + index;
    FileOutput file = draft->file;
    if (!draft->is_stream) file.path = draft->temporary;
    if (file.count && !write_whole(file, "wb")) draft->error = errno ? errno : EIO;
    (void)arena;
}

static bool make_way(Draft *draft, Diag *diag) {
    if (system_status(draft->place).kind != ENTRY_FILE) return true;
    const char *old = temporary_path(diag->arena, draft->place, true);
    if (!system_replace(draft->place, old)) return refuse(draft->file.path, errno, diag);
    draft->old = old;
    return true;
}

static bool put_in_place(Draft *draft, Diag *diag) {
    if (draft->is_stream) return true;
    if (!draft->file.count) return make_way(draft, diag);
    draft->is_placed = system_replace(draft->temporary, draft->place);
    return draft->is_placed || refuse(draft->file.path, errno, diag);
}

/* The first file is never absent, and its rename is the moment that decides. Before it the old others go, and
 * after it the new ones come, to names that are free by then. */
static bool exchange(Draft *drafts, int count, Diag *diag) {
    bool were_held = system_hold_endings(true), done = true;
    for (int i = 1; i < count && done; i++) done = make_way(&drafts[i], diag);
    bool is_decided = done = done && put_in_place(&drafts[0], diag);
    for (int i = 1; i < count && done; i++) done = put_in_place(&drafts[i], diag);
    for (const Draft *draft = drafts; draft < drafts + count; draft++) {
        if (draft->old && is_decided) system_remove(draft->old);
        if (draft->old && !is_decided) system_replace(draft->old, draft->place);
    }
    system_hold_endings(were_held);
    return done;
}

bool file_write_together(Pool *pool, const FileOutput *files, int count, Diag *diag) {
    Draft *drafts = ARENA_RAW(diag->arena, Draft, count);
    for (int i = 0; i < count; i++) {
        const char *place = file_behind_links(diag->arena, files[i].path);
        if (files[i].count && folder_exists(place)) return refuse(files[i].path, EISDIR, diag);
        drafts[i] = (Draft){files[i], place, temporary_path(diag->arena, place, false),
                            .is_stream = is_stream(files[i].path)};
    }
    pool_steps(diag->arena, pool, count, write_draft, drafts);
    bool written = true;
    for (int i = 0; i < count && written; i++)
        written = !drafts[i].error || refuse(files[i].path, drafts[i].error, diag);
    written = written && exchange(drafts, count, diag);
    for (int i = 0; i < count; i++) {
        if (!written && !drafts[i].is_placed) system_remove(drafts[i].temporary);
        if (!written || files[i].is_incidental) continue;
        if (files[i].count)
            file_record_written(diag->arena, files[i].path, files[i].pieces, files[i].count);
        else
            file_record_add(diag->arena, FILE_REMOVED, files[i].path, "");
    }
    return written;
}
