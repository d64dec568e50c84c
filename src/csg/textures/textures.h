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
/* The texinfo of a drawn side. */
int textures_use_side(TextureTable *table, const Brush *brush, BrushSide *side, Diag *diag);
/* Reads the textures, with their animation frames, into the result. */
bool textures_load(TextureTable *table, CsgResult *result);
/* An error, or a warning if the flags ask for placeholders. `text` says what is missing, and what to do. */
void textures_report_missing(const CsgOptions *options, Diag *diag, Source source, const char *text);
