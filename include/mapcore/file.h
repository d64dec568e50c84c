/* Whole files, and paths. Paths may use either slash. */
#pragma once
#include "mapcore/diag.h"

bool file_exists(const char *path);
/* The contents are followed by a zero byte that `size` does not count. */
bool file_read(Arena *arena, const char *path, Bytes *contents, Diag *diag);
/* As text_decode gives it. Null, with an error, on failure. */
char *file_read_text(Arena *arena, const char *path, Diag *diag);
/* Writes beside `path` and renames, so a failure or a kill leaves the old file whole. */
bool file_write(const char *path, Bytes contents, Diag *diag);
bool file_write_pieces(const char *path, const Bytes *pieces, int count, Diag *diag);
/* True if the file is gone, or never was. */
bool file_remove(const char *path, Diag *diag);

/* The file at `path` as Windows would find it: with either slash, in any case. Null if there is none. */
const char *file_find(Arena *arena, const char *path);
/* The names in `folder` that end in `suffix` (in any case), sorted. */
TextArray file_list(Arena *arena, const char *folder, const char *suffix);

/* What follows the last slash or drive letter. */
const char *path_name(const char *path);
/* What comes before that; "." if nothing does. */
const char *path_folder(Arena *arena, const char *path);
bool path_is_absolute(const char *path);
/* `name` itself if it is absolute. */
const char *path_join(Arena *arena, const char *folder, const char *name);
