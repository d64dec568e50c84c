/* mapcsg -incremental: the files of the last run, with this run's entities. csg/incremental.c decides whether
 * they will do. */
#pragma once
#include "csg/csg.h"
#include "reuse.h"

/* For CsgOptions; its owner is a Reuse. */
FindShapes csg_reuse_find;
/* In place of writing the stage's files; and after that. */
bool csg_reuse_restore(Reuse *reuse, CsgOutput *csg);
void csg_reuse_keep(Reuse *reuse, const CsgResult *result);
