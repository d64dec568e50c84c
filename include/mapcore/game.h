/* The games that maps are compiled for. Each stage keeps its own rules in a table indexed by Game. */
#pragma once
#include "mapcore/vector.h"

typedef enum { GAME_GOLDSRC, GAME_QUAKE, GAME_QUAKE3, GAME_COUNT } GameId;
#define GAME_BIT(game) (1U << (game))

enum { MAX_HULLS = 4 };

typedef enum { BSP_GOLDSRC, BSP_29, BSP_2, BSP_2PSB, BSP_46 } BspFormatId;

typedef struct {
    GameId id;
    const char *name;   /* as -game takes it */
    const char *title;  /* for messages */
    BspFormatId format; /* the usual one */
    int hull_count;
    Box hulls[MAX_HULLS]; /* the box that moves through each hull, about its origin */
    int light_channels;   /* bytes per luxel in the lighting lump */
    bool textures_have_palettes;
    /* Only structure divides space. Brushes, which are what collides, and surfaces are filed whole into the
     * leaves that they touch, and visibility is by cluster. */
    bool files_into_leaves;
} Game;

const Game *game_of(GameId game);
const Game *game_of_format(BspFormatId format);
