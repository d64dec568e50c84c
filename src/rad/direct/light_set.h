/* Lights, arranged so that a face quickly finds the few that can reach it. */
#pragma once
#include "rad/scene/pvs.h"

/* Where many dim lights reach a tile, only some are traced, and stand in for the rest. The noise that this
 * adds is kept in proportion to the larger of `absolute` and `relative` times the tile's darkest sample. */
typedef struct {
    float absolute, relative;
} Tolerance;

typedef struct {
    Lights points; /* all but the suns, in the order of their leaves */
    Lights suns;
    LightBlock *blocks;
    Box *reach;         /* of each group of blocks */
    int *first_in_leaf; /* into `points`; leaf 0 has the lights that no PVS rules out */
    /* Bit rows, laid out as a PVS is: the leaves that have lights, and those that show sky. The second is
     * null if it is not worth asking. */
    uint32_t *lit_row, *sky_row;
    float cutoff; /* less light than this is none */
    Tolerance tolerance;
    uint64_t *hashes, suns_hash; /* for light_cache.h: of each of the points, and of all suns */
    uint64_t
        *hash_sums; /* the same, weighted by the place in the leaf, and summed over the points before each */
} LightSet;

LightSet light_set_build(Arena *arena, const Scene *scene, const Lights *lights, float cutoff,
                         Tolerance tolerance);

static inline bool light_set_is_empty(const LightSet *set) { return !set->points.count && !set->suns.count; }

/* The lights that may reach some place. */
typedef struct {
    const LightSet *set;
    ARRAY(BlockChoice) blocks;
    bool sees_sky;
} LightChoice;

LightChoice light_set_choose(Arena *arena, const LightSet *set, const PvsRow *pvs, Box box);

/* Changes with any light that the PVS does not rule out. */
uint64_t light_set_hash_in_pvs(const LightSet *set, const PvsRow *pvs);

/* Warns that a surface had to do without a style, naming the nearest light that has it. */
void warn_of_lost_style(Diag *diag, const Scene *scene, const LightSet *set, const Surface *surface,
                        int style, int style_count);
