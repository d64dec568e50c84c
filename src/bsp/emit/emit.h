/* Turning trees and faces into the lumps of a .bsp. */
#pragma once
#include "bsp/faces/faces.h"

typedef struct {
    const Job *job;
    Bsp *bsp;
    HashIndex plane_index;
    int *plane_numbers; /* plus one, by pair of mapcsg's planes */
} Emitter;

int emit_plane(Emitter *emitter, const TreeNode *node);

/* The clusters of the world: the subtrees that only detail divides. */
typedef struct {
    int count;
    int *of_node; /* -1 above the clusters, and in solid ones */
} Clusters;

/* Fills `graph` but for its leaves, if it is not null. */
Clusters clusters_find(const Job *job, PortalGraph *graph);

/* Appends a model with its nodes, leaves and marksurfaces. For the world,
 * pass its clusters, and get each leaf's in `leaf_clusters`. */
void emit_model(Emitter *emitter, int model, const Faces *faces, const Clusters *clusters,
                IntArray *leaf_clusters);
/* Appends the faces of the model last emitted. */
void emit_faces(Emitter *emitter, int model, const Faces *faces);
/* The edges of every model's faces. It touches no other lump, so it may run beside the two above. */
void emit_edges(const Job *job, Arena *arena, Arena *scratch, const Faces *faces, Bsp *bsp);
/* Drops the texinfos that no face uses, and stores the surface keys. */
void emit_texinfos(Emitter *emitter);

/* A clipnode to be added at a solid leaf, which lies wholly behind it. brinks.c says why. */
typedef struct {
    int leaf, node; /* the plane is that of this node */
    bool flipped;   /* the solid is in front of it */
    bool replaces_node;
    Contents outside;
} BrinkFix;

typedef ARRAY(BrinkFix) BrinkFixes;

/* By model. Each has them in the order of their leaves; within a leaf, from the top down. Null if the
 * repairs are off. */
const BrinkFixes *brink_fixes_find(const Job *job, int hull);
void emit_clip_hulls(Emitter *emitter, const BrinkFixes *const fixes[MAX_HULLS]);

/* Widens the format if the map has outgrown it, and reorders the faces if that saves lightmap pages that are
 * short. Keeps `usage` true. */
void limits_fit(const Job *job, Bsp *bsp, Usage *usage);
