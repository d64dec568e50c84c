/* The engines that run compiled maps, and how much of their limits a map uses. */
#pragma once
#include "mapcore/bsp.h"

typedef enum {
    ENGINE_HALF_LIFE,
    ENGINE_SVEN_COOP,
    ENGINE_XASH,
    ENGINE_QUAKE,
    ENGINE_QUAKESPASM,
    ENGINE_QUAKE3,
    ENGINE_COUNT
} EngineId;
/* As -engine takes them. Ends in null. */
extern const char *const engine_names[ENGINE_COUNT + 1];

typedef enum {
    BUDGET_MODELS,
    BUDGET_PLANES,
    BUDGET_VERTICES,
    BUDGET_NODES,
    BUDGET_LEAVES,
    BUDGET_WORLD_LEAVES,
    BUDGET_CLIPNODES,
    BUDGET_FACES,
    BUDGET_MARKS,
    BUDGET_TEXINFOS,
    BUDGET_TEXTURES,
    BUDGET_EXTENT,
    BUDGET_LIGHTMAP_PAGES,
    BUDGET_COUNT
} Budget;

typedef struct {
    const char *title;
    Game game;
    bool reads_wide_formats;
    int64_t limits[BUDGET_COUNT]; /* 0 where only the file format limits it */
    int entity_reach;             /* the farthest coordinate that its network protocol carries; 0 for any */
} Engine;

typedef struct {
    int64_t used[BUDGET_COUNT];
} Usage;

const Engine *engine_of(EngineId id);
/* The engine `id`, or the target's usual one if that is negative. */
const Engine *engine_for(const Target *target, int id);
/* Likewise by its name, which may be null or another game's. */
const Engine *engine_named(const Target *target, const char *name);
const char *budget_name(Budget budget);
/* The lower of the engine's and the format's; INT32_MAX if neither has one. */
int64_t engine_limit(const Engine *engine, BspFormat format, Budget budget);

/* Whether the face takes room in the lightmap pages. */
bool engine_lights_face(const Bsp *bsp, const BspFace *face);
/* Lightmap pages are slow to count. Unless `exact`, that is done only where they come near the limit, and
 * elsewhere the figure is a lower bound. */
Usage engine_measure(Arena *scratch, const Engine *engine, const Bsp *bsp, bool exact);
/* Reports every budget as a table. */
void engine_chart(Arena *scratch, const Engine *engine, const Bsp *bsp, Diag *diag);
