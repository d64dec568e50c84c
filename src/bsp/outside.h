/* Telling the level from the void round it. */
#pragma once
#include "job.h"

typedef struct {
    bool sealed;        /* and filled */
    uint8_t *structure; /* SiftRules that report the leaves inside the level, detail or not */
    uint8_t *open;      /* those of them that detail does not shut away */
    uint8_t *sky;
    Trail trail; /* if it leaks */
    const Entity *leaker;
} Inside;

/* Floods the world's `tree` from the entities. Unless the flood gets out, what it misses turns solid. */
Inside outside_fill(const Job *job, Arena *arena, int hull, Tree *tree, bool floods);

typedef struct {
    int leaf;
    Vec3 point;
    const Entity *entity;
} Seed;

typedef ARRAY(Seed) Seeds;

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
/* The shortest way from any seed to the outside, which must exist. */
const Seed *leak_find_trail(Arena *arena, const Passages *passages, const Seeds *seeds, Trail *trail);
