/* The modes that show a map outside its game: as a scene for other engines, a web page, or pictures. */
#pragma once
#include "mesh_scene.h"
#include "modes/common/mode.h"

bool mode_export_source(ModeRun *run);
bool mode_export_bsp(ModeRun *run);
bool mode_preview(ModeRun *run);
/* The run's .bsp, with the textures and coloured light that lie beside it. */
bool mesh_scene_of_run(ModeRun *run, MeshScene *scene);

/* For a tool's mode_options. */
extern const OptionGroup export_group;

/* .glb, .gltf or .obj. */
bool export_takes(const char *path);
bool export_scene(Arena *arena, const MeshScene *scene, const ExportOptions *options, const char *path,
                  ModeOutput *output, Diag *diag);

/* What follows is for the writers. */

typedef struct {
    /* What makes a node collide and not show: PREFIX, the owner's name, its number, SUFFIX. For a mesh, and a
     * convex shape. Null where names mean nothing. */
    const char *prefixes[2], *suffixes[2];
    bool obj_is_z_up;
    double obj_units_per_metre;
    /* Godot strips digits and _ from a name, and acts on what it then ends in, such as _wheel or _alpha. */
    bool reads_endings;
} Importer;

typedef struct {
    Arena *arena;
    const MeshScene *scene;
    const Importer *importer;
    double metres_per_unit;
} Export;

/* `name`, made harmless to the importer by `ending` if need be. */
const char *export_name(const Export *export, const char *name, const char *ending);
const char *export_node_name(const Export *export, int node);
const char *export_collision_name(const Export *export, int node, int index);
Bytes export_gltf(const Export *export, bool binary);
bool export_obj(const Export *export, const char *path, ModeOutput *output, Diag *diag);

static inline Vec3 vec3_y_up(Vec3 v) { return vec3(v.x, v.z, 0 - v.y); }
/* `prefix`, then `bytes` in base 64. */
const char *export_base64(Arena *arena, const char *prefix, Bytes bytes);
void export_keys(Json *json, const char *key, const Entity *entity);
