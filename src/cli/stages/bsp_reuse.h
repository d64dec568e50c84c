/* mapbsp -incremental: the files of the last run, with this run's entities. bsp/outside/incremental.c decides
 * whether they will do. */
#pragma once
#include "bsp/bsp.h"
#include "reuse.h"

/* `csg` needs only its tables, which `hash` stands for. If the last run serves, its messages are
 * repeated, and reuse_restore is what is left to do. */
bool bsp_reuse_find(Reuse *reuse, const CsgOutput *csg, uint64_t hash, const BspOptions *options);
/* After a run with BspOptions.keeps_notes. */
void bsp_reuse_keep(const Reuse *reuse, const CsgOutput *csg, const BspResult *result);
