/* Tables that let a kernel cut a winding, or add a point to it, without a branch. */
#pragma once
#include "vis/flow/portal_winding.h"

/* A word for each point of the result. Its low three bits name a point of the old winding. */
typedef struct {
    uint32_t points[PORTAL_POINTS];
} Shuffle;

enum {
    SHUFFLE_TOWARD_SHIFT = 3, /* a cut's point lies on the way to the old one that these bits name */
    SHUFFLE_NEW_POINT = 1 << 6,
    SHUFFLE_COUNT_SHIFT = 8, /* the first word also holds the new count */
};

/* Both are indexed by `1 << count | bits`. */
typedef struct {
    Shuffle cuts[2 << PORTAL_POINTS];      /* a bit for each point that stays */
    Shuffle additions[2 << PORTAL_POINTS]; /* a bit for each edge that goes; count 0 if it cannot be done */
} Shuffles;

void shuffles_fill(Shuffles *shuffles);

static inline int shuffle_count(const Shuffle *shuffle) {
    return (int)(shuffle->points[0] >> SHUFFLE_COUNT_SHIFT);
}
