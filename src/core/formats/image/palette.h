/* Fitting a palette to a picture. */
#pragma once
#include "mapcore/texture.h"

typedef struct {
    uint8_t channel[3];
    int32_t place; /* in the picture */
} Pixel;

/* Chooses up to `max` colours, and sets indices[place] for every pixel. Reorders the pixels. */
void palette_fit(Pixel *pixels, int count, int max, uint8_t palette[PALETTE_SIZE], uint8_t *indices);
