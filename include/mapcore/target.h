/* The games that maps are compiled for. Each stage keeps its own rules in a table indexed by Game. */
#pragma once
#include "mapcore/vector.h"

typedef enum { GAME_GOLDSRC, GAME_QUAKE, GAME_QUAKE3, GAME_COUNT } Game;
#define GAME_BIT(game) (1U << (game))

enum { MAX_HULLS = 4 };

typedef enum { BSP_GOLDSRC, BSP_29, BSP_2, BSP_2PSB, BSP_46 } BspFormat;

typedef struct {
    Game game;
    const char *name;  /* as -game takes it */
    const char *title; /* for messages */
    BspFormat format;  /* the usual one */
    int hull_count;
    Box hulls[MAX_HULLS]; /* the box that moves through each hull, about its origin */
    int light_channels;   /* bytes per luxel in the lighting lump */
    bool textures_have_palettes;
    /* Only structure divides space. Brushes, which are what collides, and surfaces are filed whole into the
     * leaves that they touch, and visibility is by cluster. */
    bool files_into_leaves;
} Target;

const Target *target_for_game(Game game);
const Target *target_for_format(BspFormat format);
