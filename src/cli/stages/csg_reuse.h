/* mapcsg -incremental. The source is read every time, and the entities are made anew; the polygons, brushes
 * and textures of the last run stand for as long as the scene's brushes are the same. */
#pragma once
#include "csg/scene.h"
#include "reuse.h"

typedef struct CsgReuse {
    Reuse stage;
    bool is_found;
    Writer notes;
} CsgReuse;

/* After scene_read. If the last run serves, the scene gets all that `finish` reads of the steps between. */
bool csg_reuse_find(CsgReuse *reuse, Scene *scene, int *texture_count);
/* After those steps, if it did not. */
void csg_reuse_note(CsgReuse *reuse, const Scene *scene, int texture_count);

/* In place of writing the stage's files; and after that. */
bool csg_reuse_restore(CsgReuse *reuse, CsgOutput *stage);
void csg_reuse_keep(const CsgReuse *reuse, const CsgOutput *stage);
