#include "csg_output.h"

static const struct {
    Contents contents;
    int strength[FAMILY_COUNT];
} fills[BRUSH_COUNT] = {
#define FILL(name, contents, goldsrc, quake)                                                                 \
    [BRUSH_##name] = {CONTENTS_##contents,                                                                   \
                      {[FAMILY_GOLDSRC] = (goldsrc), [FAMILY_QUAKE] = (quake), [FAMILY_QUAKE3] = (quake)}}
    FILL(SOLID, SOLID, 20, 20),
    FILL(SKY, SKY, 10, 19),
    FILL(WALL, SOLID, 18, 18),
    FILL(FENCE, SOLID, 17, 17),
    FILL(VISBLOCKER, EMPTY, 16, 16),
    FILL(WATER, WATER, 13, 11),
    FILL(SLIME, SLIME, 12, 12),
    FILL(LAVA, LAVA, 11, 13),
    FILL(CURRENT_0, CURRENT_0, 8, 8),
    FILL(CURRENT_90, CURRENT_90, 7, 7),
    FILL(CURRENT_180, CURRENT_180, 6, 6),
    FILL(CURRENT_270, CURRENT_270, 5, 5),
    FILL(CURRENT_UP, CURRENT_UP, 4, 4),
    FILL(CURRENT_DOWN, CURRENT_DOWN, 3, 3),
    FILL(TRANSLUCENT, TRANSLUCENT, 2, 2),
    FILL(ILLUSIONARY, EMPTY, 1, 1),
    FILL(NOTHING, EMPTY, 0, 0),
};

int contents_priority(const Game *game, BrushContents fill) { return fills[fill].strength[game->family]; }

Contents contents_in_file(BrushContents fill) { return fills[fill].contents; }
