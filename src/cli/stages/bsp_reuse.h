/* mapbsp -incremental. Entities shape the trees only through the space that floods from them reach, so the
 * last result stands for as long as that, and what mapcsg made of the brushes, is the same. */
#pragma once
#include "bsp/outside/seed_maps.h"
#include "reuse.h"

/* `stage` needs only its tables, which `hash` stands for. If the last run serves, its messages are
 * repeated, and reuse_restore is what is left to do. */
bool bsp_reuse_find(Reuse *reuse, const CsgOutput *stage, uint64_t hash, const BspOptions *options);
/* After a run that was given `options->seed_maps`. */
void bsp_reuse_keep(const Reuse *reuse, const CsgOutput *stage, const BspOptions *options);
