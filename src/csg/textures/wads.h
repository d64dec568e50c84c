/* The WADs that a map draws its textures from. */
#pragma once
#include "core/games/engines.h"
#include "csg/scene.h"
#include "mapcore/wad.h"

typedef struct {
    Wad wad;
    bool embedded;     /* its pixels go into the .bsp */
    bool is_preferred; /* as it is embedded by choice */
    bool listed;       /* named by the map or a configuration, not merely found in a -wadpath folder */
    bool used;         /* it supplies a texture */
    bool needed;       /* and that is not embedded */
} WadSource;

typedef struct {
    Scene *scene;
    ARRAY(WadSource) sources;
    TextArray not_found;
    bool searched_folders;
} WadList;

/* The path of the first WAD of the map's key that can be found, or null. */
const char *wads_first_path(Arena *arena, const Map *map, const CsgOptions *options);
bool wads_open(Scene *scene, WadList *list);
/* The WAD that supplies `name`, or null. If the listed ones lack it and `widely` is set, every WAD in the
 * -wadpath folders is tried. The pointer is good until the next call. */
WadSource *wads_find(WadList *list, const char *name, bool widely);
/* Once it is known which are used: embeds those that the engine could not open, or that the key has no room
 * for. */
void wads_embed_unreachable(WadList *list, const Engine *engine);
/* Whether another WAD that the engine opens has a different texture of this name. Either might win there. */
bool wads_disagree(const WadList *list, int source, const char *name);
/* Sets worldspawn's wad key to the bare names that the engine must open. */
void wads_write_key(WadList *list);
