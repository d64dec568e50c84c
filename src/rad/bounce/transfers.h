/* A transfer is one ray of a patch, and the patch or piece of sky that it hit: a way by which light comes
 * in. */
#pragma once
#include "mapcore/bytes.h"

typedef struct {
    int32_t source;
    uint8_t style;  /* of a switchable shadow on the way, or 0 */
    uint8_t dim[3]; /* what is lost on the way, in 255ths */
} Transfer;

/* One for each ray, in the hemisphere's order and side by side; then one for each bounce-only face that a ray
 * crossed. */
typedef ARRAY(Transfer) Transfers;

/* For the step cache, where they would take most of the room. */
Bytes transfers_pack(Arena *arena, Transfers transfers);
Transfers transfers_unpack(Arena *arena, Bytes packed);
