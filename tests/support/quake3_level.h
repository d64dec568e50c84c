/* Compiling small Quake 3 maps, and asking them what the engine would. */
#pragma once
#include "compile.h"
#include "core/formats/bsp/ibsp.h"
#include "support/files/quake3_files.h"

/* A game folder with test_shader_script, the square models as models/plate/plate.*, and two images:
 * test/white, and test/pane, whose left half is clear green and whose right half is opaque red. */
const char *quake3_game(Test *t);
/* As compile_text. */
Compiled quake3_compile(Test *t, const char *game, const char *map_text);
/* The brush, marked as detail. */
const char *text_detail(Test *t, const char *brush);

typedef struct {
    int surface; /* -1 if there is none */
    BspPoint point;
} Found;

/* The world's surface that holds `place` and looks about along `normal`, and its attributes there. */
Found surface_at(Test *t, const Bsp *bsp, Vec3 place, Vec3 normal);
/* The contents of the brushes that a box touches, found through the tree. */
uint32_t contents_in_box(const Bsp *bsp, Vec3 centre, Vec3 half);
