/* The light stage: gives a compiled map its lightmaps. */
#pragma once
#include "core/base/simd/simd.h"
#include "core/cache/cache.h"
#include "core/games/engines.h"
#include "mapcore/bsp.h"
#include "mapcore/pool.h"
#include "options.h"

typedef struct {
    Arena *arena;
    Pool *pool;
    Diag *diag;
    SimdLevel simd;
    const RadOptions *options;
    Bsp *bsp; /* changed in place */

    /* Where to look for WADs, .rad files and models. Either may be null. */
    const char *map_path; /* without an extension */
    const char *program_folder;
    const char *output_path; /* where mapcsg left NAME.wa_, if not at map_path */

    const Cache *cache;   /* may be null */
    const Engine *engine; /* null for the game's usual one */
} RadJob;

static inline const Engine *rad_engine(const RadJob *job) {
    return job->engine ? job->engine : engine_for(game_of_format(job->bsp->format), -1);
}

/* The files that go beside the .bsp; empty where there is to be none. */
typedef struct {
    Bytes lit, lux;
} RadFiles;

bool rad_light(const RadJob *job, RadFiles *files);

/* Errs toward yes. */
bool rad_entity_may_change_light(const Entity *entity);
/* The hash of all that the stage may read of the entities; and the same less the lamps. */
uint64_t rad_hash_entities(Arena *scratch, const Entities *entities);
uint64_t rad_hash_scenery(Arena *scratch, const Entities *entities);
