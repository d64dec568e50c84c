#include "mapcore/game.h"

#define HULL(radius, bottom, top)                                                                            \
    {                                                                                                        \
        {{-(radius), -(radius), bottom}}, {                                                                  \
            { radius, radius, top }                                                                          \
        }                                                                                                    \
    }

static const Game targets[GAME_COUNT] = {
    {
        .id = GAME_GOLDSRC,
        .name = "goldsrc",
        .title = "GoldSrc",
        .format = BSP_GOLDSRC,
        .hull_count = 4,
        .hulls = {HULL(0, 0, 0), HULL(16, -36, 36), HULL(32, -32, 32), HULL(16, -18, 18)},
        .light_channels = 3,
        .textures_have_palettes = true,
    },
    {
        .id = GAME_QUAKE,
        .name = "quake",
        .title = "Quake",
        .format = BSP_29,
        .hull_count = 3,
        .hulls = {HULL(0, 0, 0), HULL(16, -24, 32), HULL(32, -24, 64)},
        .light_channels = 1,
    },
    {
        .id = GAME_QUAKE3,
        .name = "quake3",
        .title = "Quake 3",
        .format = BSP_46,
        .hull_count = 1,
        .light_channels = 3,
        .files_into_leaves = true,
    },
};

const Game *game_of(GameId game) { return &targets[game]; }

const Game *game_of_format(BspFormatId format) {
    return &targets[format == BSP_GOLDSRC ? GAME_GOLDSRC : format == BSP_46 ? GAME_QUAKE3 : GAME_QUAKE];
}
