/* The textures and alignments that the drawn sides use. */
#pragma once
#include "csg/scene.h"

typedef struct {
    const char *name;
    Source first_use;
} TextureUse;

typedef struct TextureTable {
    Scene *scene;
    CsgOutput *output; /* gets the texinfos and their groups */
    HashIndex texinfo_index;
    int *slots; /* by the map's texture: its place in `uses`, plus one */
    ARRAY(TextureUse) uses;
} TextureTable;

TextureTable textures_start(Scene *scene, CsgOutput *output);

/* A drawn side that looks unlike those before it, or has a fault to be told. */
typedef struct {
    const Brush *brush;
    const BrushSide *side;
    int group;
    BspTexinfo texinfo; /* its texture is the map's */
    bool spans, can_be_lit;
    int number; /* once it is in the table */
} SideTexinfo;

typedef struct {
    ARRAY(SideTexinfo) distinct;
    HashIndex index;
} SideTexinfos;

/* Threads sort out the sides of a few brushes each. Returns the side's place among `sides`. */
int texinfos_add_side(Arena *arena, SideTexinfos *sides, const Brush *brush, const BrushSide *side);
/* Numbers them, and reports their faults. */
void textures_use_texinfos(TextureTable *table, const SideTexinfos *sides, Diag *diag);
/* Reads the textures, with their animation frames, into the result. */
bool textures_load(TextureTable *table, CsgResult *result);
/* An error, or a warning if the flags ask for placeholders. `text` says what is missing, and what to do. */
void textures_report_missing(const CsgOptions *options, Diag *diag, Source source, const char *text);
