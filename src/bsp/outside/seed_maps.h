/* What an incremental run keeps of the trees: enough to tell, for entities that have moved, whether the same
 * space would be filled, and which of them stand in the solid. */
#pragma once
#include "bsp/job.h"

/* The spaces that a leaf is part of. Floods do not leave a room; those that detail stops, not a nook. */
typedef struct {
    int32_t room, nook;
} LeafSpaces;

enum { SPACE_SOLID = -1, ROOM_OUTSIDE = 0 };

typedef struct SeedNode SeedNode;

typedef struct SeedMap {
    const Planes *planes; /* the stage's */
    Planes other_planes;
    SeedNode *nodes; /* null if there is no tree */
    int count;
} SeedMap;

/* `spaces` is by node. */
SeedMap seed_map_of(Arena *arena, const Planes *planes, const Tree *tree, const LeafSpaces *spaces);
/* Of a finished tree, in which a leaf's room is solid if it is opaque. */
SeedMap seed_map_of_walls(Arena *arena, const Planes *planes, const Tree *tree);
/* As tree_leaf_at. */
int seed_map_leaf_at(const SeedMap *map, Vec3 point, double *clearance);
/* False for a leaf. */
bool seed_map_node(const SeedMap *map, int at, Plane *plane, int children[2]);
LeafSpaces seed_map_spaces(const SeedMap *map, int leaf);

typedef struct SeedMaps {
    SeedMap rough[MAX_HULLS]; /* as they were flooded */
    SeedMap finished[2];      /* of the first two hulls */
} SeedMaps;

void seed_maps_write(Writer *out, const SeedMaps *maps);
/* The reader is overrun if they are not fit to walk. */
SeedMaps seed_maps_read(Arena *arena, Reader *in, const Planes *planes);
