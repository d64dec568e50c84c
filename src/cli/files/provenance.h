/* A map's provenance: which source its files were made from, and how far the stages have come with it.
 * Editors run every stage whatever became of the last, so each stage asks this before it trusts its input.
 *
 * It is kept beside the map, as NAME.from, or by mapcompile in NAME.cache. In the .bsp it would tell players
 * of the mapper's folders, and make the bytes depend on the source's layout. */
#pragma once
#include "core/base/system/file_record.h"
#include "mapcore/pool.h"
#include "mapcore/text.h"

typedef enum {
    PROGRESS_UNKNOWN, /* there is no record, as for another compiler's map */
    PROGRESS_IN_MAPCSG,
    PROGRESS_AWAITS_MAPBSP,
    PROGRESS_IN_MAPBSP,
    PROGRESS_LEAKS, /* from here on, there is a .bsp of the sources */
    PROGRESS_BUILT,
} Progress;

typedef struct {
    const char *path;
    uint64_t hash;
} SourceFile;

typedef struct {
    int stage;       /* a StageId */
    Message message; /* without the mapper's folders */
} StageMessage;

/* Its texts are null where they are not known. */
typedef struct {
    Progress progress;
    bool is_in_mapvis;         /* which may be left out, but has begun and not finished */
    uint64_t geometry;         /* of the .bsp, to notice that another program has replaced it */
    ARRAY(SourceFile) sources; /* the map, and then those that it takes in */
    const char *home;          /* the stem at which NAME.rad and the like lie */
    const char *passed;        /* the stem at which mapcsg left its files */
    const char *original;      /* the stem of the .bsp that a later stage made this one of */
    uint64_t original_stamp;
    ARRAY(StageMessage) messages; /* of the stages that have run, for the page */
} Provenance;

#define PROVENANCE_IN_CACHE ".cache/published"

/* What no stage after mapbsp changes in a .bsp. 0 if there is no such file. */
uint64_t provenance_geometry(Arena *scratch, const char *stem);
enum { GEOMETRY_OF_NO_TREE = 1 }; /* as in the .bsp that mapcsg leaves for editors */
/* A record that is damaged, or from another release, is none. */
Provenance provenance_read(Arena *arena, const char *path);
/* That of the .bsp which is at `stem` now, or of a compile that has begun there. */
Provenance provenance_of(Arena *arena, const char *stem);
/* For a file at `path`. Its names start there, so the folder may be moved or copied. */
Bytes provenance_encode(Arena *arena, const Provenance *provenance, const char *path);

/* Those among `uses`, as they were read. */
void provenance_take_sources(Arena *arena, Pool *pool, Provenance *provenance, const FileUses *uses);
/* The first that has other contents now, or null. One that is gone has not changed. */
const char *provenance_changed_source(Arena *scratch, Pool *pool, const Provenance *provenance);
/* Whether the source is at `stem`. */
bool provenance_has_source(Arena *scratch, const Provenance *provenance, const char *stem);
/* Whether the .bsp at `stem` holds nothing but the one at `original`, or what a stage made of that. */
bool provenance_is_copy(Arena *scratch, const char *stem, const char *original);
