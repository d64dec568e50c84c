/* The engine turns an autosprite2 quad about the line between its two shortest edges. Which end of such an
 * edge goes left depends on which edge it finds first, and on whether the indices name the edge's lower
 * vertex just before its higher. With the shortest edge from vertex 0 to 1, the indices below keep the quad
 * as it was built. */
#include "core/formats/bsp/ibsp.h"

const int sprite_indices[SPRITE_INDICES] = {0, 1, 3, 3, 1, 2};

/* In floats, as the engine compares them. */
static float squared_length(const BspPoint *corners, int edge) {
    const float *a = corners[edge % SPRITE_CORNERS].at, *b = corners[(edge + 1) % SPRITE_CORNERS].at;
    const float x = a[0] - b[0], y = a[1] - b[1], z = a[2] - b[2];
    return x * x + y * y + z * z;
}

bool sprite_order_corners(BspPoint corners[SPRITE_CORNERS]) {
    int first = 0;
    for (int i = 1; i < SPRITE_CORNERS; i++)
        if (squared_length(corners, i) < squared_length(corners, first)) first = i;
    BspPoint old[SPRITE_CORNERS];
    memcpy(old, corners, sizeof old);
    for (int i = 0; i < SPRITE_CORNERS; i++) corners[i] = old[(first + i) % SPRITE_CORNERS];
    return squared_length(corners, 2) < squared_length(corners, 1) &&
           squared_length(corners, 2) < squared_length(corners, 3);
}
