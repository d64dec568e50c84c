/* Half-Life's models (.mdl, version 10), as far as their shadows need them. */
#pragma once
#include "mapcore/texture.h"
#include "mapcore/vector.h"

typedef struct {
    Vec3 corner[3];
    float texel[3][2];
    const Texture *mask; /* if set, light passes its clear texels */
    bool additive;       /* it only brightens what is behind it */
} StudioTriangle;

typedef ARRAY(StudioTriangle) StudioTriangles;

bool studio_is_model(Bytes file);
/* If not, they are in NAMET.mdl. */
bool studio_has_textures(Bytes file);

/* The triangles of a model in the first frame of its first sequence. `textures` is the file that holds those;
 * if it is empty, all are opaque. The result points into it. False if either file is damaged. */
bool studio_read_triangles(Arena *arena, Bytes file, Bytes textures, int body, int skin,
                           StudioTriangles *triangles);
