/* Writing .zip files. They hold no dates, so the same files give the same bytes. */
#pragma once
#include "mapcore/diag.h"

typedef struct {
    ARRAY(Bytes) pieces;
    Writer directory;
    int64_t size;
    int count;
} ZipWriter;

static inline ZipWriter zip_writer_start(Arena *arena) { return (ZipWriter){.directory.arena = arena}; }
/* `contents` must last until the archive is saved. */
void zip_writer_add(ZipWriter *zip, const char *name, Bytes contents);
/* Leaves the whole archive in `pieces`; `path` names it in a message. */
bool zip_writer_finish(ZipWriter *zip, const char *path, Diag *diag);
/* That, and writes it. */
bool zip_writer_save(ZipWriter *zip, const char *path, Diag *diag);
/* Whether the archive is as this writer left it: an entry that another program adds has a date. */
bool zip_writer_made(Arena *scratch, const char *path);
