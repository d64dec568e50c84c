/* Procedural surfaces. Each tiles every PATTERN_SIZE texels, and is the same on every system. */
#pragma once

enum { PATTERN_SIZE = 128 };

typedef struct {
    double tone;   /* 0 to 1, between a material's two colours */
    double shade;  /* multiplies the colour: 1 is plain, joints are darker */
    double height; /* in texels, for the relief that is painted in */
} Grain;

/* `x` and `y` are texels, from 0 to PATTERN_SIZE - 1. */
typedef Grain Pattern(int x, int y);

Pattern pattern_blocks, pattern_bricks, pattern_tiles, pattern_cobbles, pattern_leaves, pattern_plaster,
    pattern_marble, pattern_planks, pattern_plates, pattern_lamp, pattern_water, pattern_clouds;
