/* Every model in every hull, grown and carved. */
#pragma once
#include "csg/textures/textures.h"

/* Fills stage->shapes, and numbers the alignments that are drawn in `textures`. */
void hulls_build(Scene *scene, Pool *pool, TextureTable *textures, CsgOutput *stage);
/* The BSPX lump BRUSHLIST, with which newer engines collide boxes of any size. */
Bytes brush_list_encode(const Scene *scene);
