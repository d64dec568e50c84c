/* What the files of Quake 3's rules share. */
#pragma once
#include "core/games/engines.h"
#include "core/games/files/shader.h"
#include "csg/textures/textures.h"

/* What one of the map's textures stands for. A name that starts with a slash lacks the usual textures/. */
typedef struct {
    Shader shader;
    int size[2];
    int number_plus_one; /* among the .bsp's shaders */
    bool has_image, is_drawn;
    Source lost_at; /* its first use, if it has neither a script nor an image */
} Skin;

typedef struct {
    const MapMesh *mesh;
    int model, group;
} PlacedMesh;

typedef struct Quake3 {
    Shaders shaders;
    ARRAY(Skin *) skins;      /* by texture */
    ARRAY(PlacedMesh) meshes; /* by model */
    TextArray sources;        /* by shader of the .bsp: the script that it stands for */
    Box grid_box;             /* round the lightgrid brushes */
    bool has_lost_solid;
} Quake3;

/* skins.c */
Skin *skin_of(const Scene *scene, int texture);
int texture_of_shader(const Scene *scene, const char *name);
/* Reads the images' sizes, and makes every side's alignment count texels. */
void skins_measure(Scene *scene);
/* Once it is known which are drawn. */
void skins_report_lost(Scene *scene);
int skin_number(Scene *scene, Bsp *bsp, int texture);
/* The same shader with other surface flags. */
int skin_variant(Scene *scene, Bsp *bsp, int number, uint32_t surface_flags);
/* The group that has the keys of `group`, which may be -1, and those that the shader adds. */
int skin_group(Scene *scene, int group, const Shader *shader);

/* quake3_keys.c */
/* Gives keys and classes their usual spelling, and notes those that have no effect. */
void quake3_read_keys(Scene *scene);
/* The group with what an entity's keys say of its surfaces, or -1. */
int quake3_group_for(Scene *scene, const Entity *keys);
void quake3_make_clones(Scene *scene);
void quake3_override_bounds(Scene *scene);

/* misc_model.c: gives each misc_model, or the entity that it targets, the model's triangles. */
void quake3_place_models(Scene *scene);

/* quake3_brushes.c: the side whose shader gives the brush its contents. */
const BrushSide *quake3_leading_side(const Scene *scene, const Brush *brush);

/* split_curves.c: appends the patch, or pieces of it that are the same surface, each of which the engine can
 * collide with. */
typedef ARRAY(MapMesh) Patches;
void patch_split_for_engine(Arena *arena, const Engine *engine, MapMesh patch, Patches *pieces);

/* quake3_records.c and quake3_meshes.c: what goes into the .bsp whole. */
bool quake3_hand_over(TextureTable *table, CsgResult *result);
void quake3_add_meshes(Scene *scene, Bsp *bsp);
