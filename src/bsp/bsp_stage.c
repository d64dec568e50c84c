/* The stage, step by step. */
#include "emit.h"

bool bsp_compile(Arena *arena, Pool *pool, const Stage *stage, const BspOptions *options, BspResult *result,
                 Diag *diag) {
    Job job = {.arena = arena,
               .pool = pool,
               .diag = diag,
               .stage = stage,
               .options = options,
               .rules = bsp_rules(stage->target)};
    Bsp *bsp = &result->bsp;
    *result = (BspResult){.bsp = stage->bsp};
    bsp->extras.items = ARENA_COPY(arena, BspxLump, bsp->extras.items, bsp->extras.count);
    bsp->extras.capacity = bsp->extras.count;
    job_build_trees(&job, result);
    if (!result->has_bsp) return false;

    Faces *faces = faces_make(&job);
    Clusters clusters = clusters_find(&job, result->has_portals ? &result->portals : NULL);
    Emitter emitter = {.job = &job, .bsp = bsp};
    ARRAY_PUSH(arena, &bsp->leaves, (BspLeaf){.contents = CONTENTS_SOLID, .vis_offset = -1});
    ARRAY_PUSH(arena, &bsp->edges, (BspEdge){{0, 0}}); /* edge 0 has no negative, so it is never used */
    for (int model = 0; model < stage->models.count; model++) {
        faces_stitch(&job, &faces[model], bsp);
        emit_model(&emitter, model, &faces[model], model ? NULL : &clusters, &result->portals.leaf_clusters);
        emit_faces(&emitter, model, &faces[model]);
    }
    emit_texinfos(&emitter);
    emit_clip_hulls(&emitter);

    diag_info(diag, "  %d faces, %d leaves, %d clipnodes, %d portals", bsp->faces.count, bsp->leaves.count,
              bsp->clipnodes.count, result->portals.portals.count);
    result->has_bsp = limits_check(&job, bsp);
    return !diag->error_count;
}
