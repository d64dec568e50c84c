/* What became of a face's shadow rays. When one light changes, the face is lit anew, but the rays to the
 * other lights end as they did. */
#pragma once
#include "mapcore/bytes.h"
#include "mapcore/hash.h"
#include "rad/scene/samples.h"

typedef struct ShadowLog {
    Bytes old;
    HashIndex index; /* into `old` */
    Writer written;  /* the outcomes of this run, found or traced */
    uint64_t call;   /* tells apart the face's calls of add_direct_light */
    uint64_t tile;   /* and with that, the samples whose rays are being traced */
} ShadowLog;

ShadowLog shadow_log_start(Arena *arena, Bytes old);

void shadow_log_start_tile(ShadowLog *log, const TileWalk *walk);
/* Stands for the tile's live rays, aimed at `light`. */
uint64_t shadow_log_key(const ShadowLog *log, const Bundle *rays, const Light *light);
/* If their outcome is known, leaves live those that arrive, and says whether there are any. */
bool shadow_log_find(const ShadowLog *log, uint64_t key, Bundle *rays, bool *any_arrive);
/* `aimed` is the live bits from before. */
void shadow_log_add(ShadowLog *log, uint64_t key, const uint8_t *aimed, const Bundle *rays, bool any_arrive);
