/* What a run did with files. The record goes with a family of arenas, so each function of file.h that is
 * given one of those, or a Diag in one, adds to it, from any thread. */
#pragma once
#include "mapcore/bytes.h"
#include <stdbool.h>

typedef enum {
    FILE_READ,
    FILE_TESTED, /* by file_is_there */
    FILE_SOUGHT, /* by file_find */
    FILE_LISTED, /* a folder */
    FILE_WRITTEN,
    FILE_REMOVED, /* whether or not it was there */
    FILE_USE_KINDS
} FileUseKind;

typedef struct {
    FileUseKind kind;
    const char *path;
    const char *detail; /* where the file was found, or the suffix that was listed; otherwise "" */
    uint64_t stamp;     /* file_stamp, from before it was read */
    Bytes contents;     /* that were written, if the record keeps them */
} FileUse;

typedef ARRAY(FileUse) FileUses;

/* For `arena`, and the children that it gets from now on. */
void file_record_start(Arena *arena);
/* Does nothing in a family without a record. The texts are copied. */
void file_record_add(Arena *arena, FileUseKind kind, const char *path, const char *detail);
/* The same for a file that was written. */
void file_record_written(Arena *arena, const char *path, const Bytes *pieces, int count);
/* From now on the contents are kept of the files that are written whole, and whose names end in one of
 * `endings`, which ends in null; or of all, if it is null. */
void file_record_keep(Arena *arena, const char *const *endings);
/* The uses so far, in order, with repeats. */
FileUses file_record_uses(Arena *arena);
/* Forgets all but the first `count`. No other thread may be using files. */
void file_record_rewind(Arena *arena, int count);
