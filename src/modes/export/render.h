/* Pictures of a scene, drawn without a graphics card. */
#pragma once
#include "core/world/sight.h"
#include "mesh_scene.h"

/* `fov_degrees` is from left to right. */
Image render_view(Arena *arena, const MeshScene *scene, Viewpoint eye, double fov_degrees, int width,
                  int height);

typedef struct {
    Image image;
    Vec3 centre;
    double units_per_pixel;
} Overview;

/* From straight above, with +X to the right and +Y up. Ceilings face away, so they do not show. */
Overview render_overview(Arena *arena, const MeshScene *scene, int width, int height);
