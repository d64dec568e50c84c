/* Telling the level from the void round it. */
#pragma once
#include "seed_maps.h"

/* Floods the world's `tree` from the entities. Unless the flood gets out, what it misses turns solid. */
Flood outside_fill(const Job *job, int hull, Tree *tree);
/* Adds all that decides what outside_fill does to the tree that `map` was made of. */
uint64_t outside_hash(uint64_t hash, const Job *job, int hull, const SeedMap *map);

enum {
    MARK_STRUCTURE = 1, /* inside the level, detail or not */
    MARK_OPEN = 2,      /* and not shut away by detail */
    MARK_SKY = 4,
};

/* For tree_marks_before. */
const uint8_t *outside_marks(Arena *arena, const Tree *tree);

typedef struct {
    int leaf;
    Vec3 point;
    const Entity *entity;
} Seed;

typedef ARRAY(Seed) Seeds;

/* Where the flood starts. */
Seeds seeds_find(const Job *job, Arena *arena, Locator where, int hull);
/* The open leaves in which the game may put an entity, with repeats. Some may be outside. */
IntArray seeds_held_leaves(const Job *job, Arena *arena, Locator where, int hull);

/* The links that a flood may pass, listed by leaf. */
typedef struct {
    const Tree *tree;
    Links links;
    int *first; /* by node, and one more */
    int *listed;
} Passages;

static inline int passage_end(const Passages *passages, int at, int leaf) {
    const Link *link = &passages->links.items[passages->listed[at]];
    return link->cells[link->cells[0] == leaf];
}

bool leaf_is_outermost(const Tree *tree, int leaf);
bool line_is_clear(Arena *arena, const Tree *tree, Vec3 from, Vec3 to);
/* Sets the holes and the strays. */
void leak_find_holes(Arena *arena, Arena *scratch, const Passages *passages, const Seeds *seeds,
                     Flood *flood);
/* The shortest way from any seed to the outside, which must exist. */
const Seed *leak_find_trail(Arena *arena, const Passages *passages, const Seeds *seeds, Trail *trail);
