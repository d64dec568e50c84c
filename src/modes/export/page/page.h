/* One web page that holds a map, and the program that shows it. */
#pragma once
#include "modes/export/mesh_scene.h"

typedef struct {
    const char *name;
    Vec3 colour;
    ARRAY(Winding) shapes; /* one of two points is a line */
} Overlay;
typedef ARRAY(Overlay) Overlays;

/* The trees of `bsp` let the page walk, and show the visible set. Without one it only flies. */
Bytes page_encode(Arena *arena, const MeshScene *scene, const Overlays *overlays, const Bsp *bsp);

/* The text of page.html, with that of the .js files in its script, as the Makefile joins them. */
extern const unsigned char page_template[];
