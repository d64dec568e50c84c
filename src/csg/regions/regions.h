/* Brushes and flags that mark out space. */
#pragma once
#include "csg/scene.h"

/* Cuts the map down as -region, its region and antiregion brushes, or its cordon ask. */
bool scene_apply_regions(Scene *scene);
/* A place in `region` where a player can stand, as far as the map's brushes tell. */
bool region_find_start(const Scene *scene, Box region, Vec3 *start);
Box region_player_box(const Scene *scene);

/* Turns each func_viscluster's brushes into keys. */
void scene_mark_visclusters(Scene *scene);
