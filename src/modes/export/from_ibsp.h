/* A Quake 3 map as a scene. */
#pragma once
#include "core/games/files/shader.h"
#include "mesh_scene.h"

/* Each shader is shown as one picture. */
MeshScene mesh_scene_of_ibsp(Arena *arena, const char *name, const Bsp *bsp, Shaders *shaders, Diag *diag);
/* Gives the nodes that block players the sides of their brushes, and their curves. */
void mesh_scene_add_ibsp_collisions(Arena *arena, MeshScene *scene, const Bsp *bsp);
