/* Whole files, and paths. Paths may use either slash. */
#pragma once
#include "mapcore/diag.h"

bool file_exists(const char *path);
/* The same, for an optional input: it goes into the record of files (file_record.h), as caches need. */
bool file_is_there(Arena *arena, const char *path);
/* Changes when the file is written or replaced. 0 if there is none. */
uint64_t file_stamp(const char *path);
/* The contents are followed by a zero byte that `size` does not count. */
bool file_read(Arena *arena, const char *path, Bytes *contents, Diag *diag);
/* -1 if it cannot be opened. */
int64_t file_size(const char *path);
/* Empty, or short, if the file does not hold the range. */
Bytes file_read_range(Arena *arena, const char *path, int64_t offset, int64_t size);
/* As text_decode gives it. Null, with an error, on failure. */
char *file_read_text(Arena *arena, const char *path, Diag *diag);
/* Writes beside `path` and renames, so a failure or a kill leaves the old file whole. A symbolic link stays,
 * and the file that it leads to is the one that is written or removed. */
bool file_write(const char *path, Bytes contents, Diag *diag);
bool file_write_pieces(const char *path, const Bytes *pieces, int count, Diag *diag);
/* The same for contents that are made as they are written. `next` returns how many pieces it has set, and 0
 * at the end; they need last only until it is called again. */
typedef int FileSource(void *context, const Bytes **pieces);
bool file_write_from(const char *path, FileSource *next, void *context, Diag *diag);
/* True if the file is gone, or never was. */
bool file_remove(const char *path, Diag *diag);

/* The same with the work shared out among threads, if `pool` is not null. Not from within a task. */
struct Pool;
bool file_read_shared(Arena *arena, struct Pool *pool, const char *path, Bytes *contents, Diag *diag);
char *file_read_text_shared(Arena *arena, struct Pool *pool, const char *path, Diag *diag);

typedef struct FileOutput {
    const char *path;
    const Bytes *pieces;
    int count;          /* 0 removes the file */
    bool is_incidental; /* it stays out of the record of files */
} FileOutput;

/* Empty contents remove the file, so that none is left from another run. */
static inline FileOutput file_output(const char *path, const Bytes *contents) {
    return (FileOutput){path, contents, contents->size > 0};
}

/* A file, and those that belong with it. After a failure all are as they were. A kill may leave some of the
 * others missing, but never one beside a first that it does not belong with. */
bool file_write_together(struct Pool *pool, const FileOutput *files, int count, Diag *diag);
/* The length of the name that `name` is a temporary file for, such as a kill leaves; 0 if it is none. */
size_t file_temporary_for(const char *name);

/* For caches, which a run can do without: these give no message, and stay out of the record of files. */
bool file_load(Arena *arena, const char *path, Bytes *contents);
bool file_save(Arena *scratch, const char *path, const Bytes *pieces, int count);
bool file_append(const char *path, const Bytes *pieces, int count);
void file_discard(const char *path);
/* Makes the folder if it is not there. */
bool folder_provide(const char *path);
/* Only if it is empty. */
void folder_discard(const char *path);

bool folder_exists(const char *path);
/* Makes it, and those above it, if they are not there. */
bool folder_provide_all(const char *path, Diag *diag);

/* Whether two names, however they are spelt or linked, mean one file or folder, or would once it is made. */
bool file_is_same(Arena *scratch, const char *a, const char *b);
/* Where the symbolic links at `path` end, whether or not a file is there; `path` itself if it is no link. */
const char *file_behind_links(Arena *arena, const char *path);
/* One spelling for all names of a place: from the root, through every link. It need not exist. */
const char *file_place(Arena *arena, const char *path);
/* The way from `folder` to `path`, whose own name stays even if it is a link. Absolute if there is none. */
const char *file_way_from(Arena *arena, const char *folder, const char *path);
/* Where that `way` leads, as it is best shown: from the working folder, unless `folder` is absolute and it
 * lies outside that. */
const char *file_at_way(Arena *arena, const char *folder, const char *way);

/* The file at `path` as Windows would find it: with either slash, in any case. Null if there is none. */
const char *file_find(Arena *arena, const char *path);
/* The names in `folder` that end in `suffix` (in any case), sorted. */
TextArray file_list(Arena *arena, const char *folder, const char *suffix);

/* What follows the last slash or drive letter. */
const char *path_name(const char *path);
/* What comes before that; "." if nothing does. */
const char *path_folder(Arena *arena, const char *path);
bool path_is_absolute(const char *path);
/* In any case. `endings` ends in null. */
bool path_ends_in_any(const char *path, const char *const *endings);
/* `name` itself if it is absolute. */
const char *path_join(Arena *arena, const char *folder, const char *name);
