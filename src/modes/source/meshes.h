/* A source map as a scene for other engines: the carved polygons, and a convex shape for each solid brush. */
#pragma once
#include "csg/csg.h"
#include "modes/export/export.h"

bool csg_mesh_scene(Tool *tool, Map *map, const Game *game, CsgOptions options, bool with_collisions,
                    MeshScene *scene);
