/* One run of the stage, as its steps share it. */
#pragma once
#include "bsp_stage.h"
#include "tree.h"

typedef struct {
    Arena *arena;
    Pool *pool;
    Diag *diag;
    const Stage *stage;
    const BspOptions *options;
    const BspRules *rules;
    Tree *trees[MAX_HULLS]; /* by model; null for a hull that is not built */
    const bool *shown;      /* by polygon of the world's hull 0: whether it looks into the level */
} Job;

/* Builds every tree, with the world's outside filled. Sets the result's trail and `has_portals`. */
void job_build_trees(Job *job, BspResult *result);
