/* mapbsp: an engine must soon find what is at a point, what a move hits, and what to draw first. A binary
 * space partition answers all three: a tree of planes whose leaves are convex cells, each wholly solid, empty
 * or liquid. This stage makes one for each model in each hull. See docs/internals/bsp.md.
 *
 * build_hull below is the stage in order:
 *   1. build a rough tree, flood it from the entities to find the outside or a leak (outside/), and build the
 *      real tree from the polygons that face the level (tree/trees.c; tree/splitter.c chooses each plane);
 *   2. in hull 0, cut the polygons into faces (faces/), or for Quake 3 into surfaces (surfaces/), and find
 * the clusters and the portals between them for mapvis (portals.c);
 *   3. in a clip hull, find the places where a player would catch (emit/brinks.c);
 *   4. write it all as the lumps of a .bsp (emit/).
 *
 * Each hull is one task, so that the steps of one that cannot be shared out run beside those of another. */
#include "bsp/outside/region_maps.h"
#include "bsp/surfaces/surfaces.h"

typedef struct {
    Job job, hull_jobs[MAX_HULLS];
    FloodResult floods[MAX_HULLS];
    const BrinkFixes *fixes[MAX_HULLS];
    Emitter emitter;
    BspResult *result;
} Run;

static bool is_built(const Job *job, int hull) {
    return !hull || (job->options->clip_hulls && (hull != 2 || job->options->hull_2));
}

typedef struct {
    const Job *job;
    Emitter *emitter;
    BspResult *result;
    Faces *faces;
    Clusters clusters;
    Arena *second_arena; /* for the task that runs beside the job's own */
} Drawn;

static void mend_or_find_clusters(void *context, int task, Worker *worker) {
    Drawn *drawn = context;
    Job job = *drawn->job;
    job.worker = worker;
    if (task) {
        job.arena = drawn->second_arena;
        drawn->clusters = clusters_find(&job, drawn->result->has_portals ? &drawn->result->portals : NULL);
        return;
    }
    for (int model = 0; model < job.csg->models.count; model++)
        faces_fix_tjunctions(&job, &drawn->faces[model], &drawn->result->bsp);
}

static void emit_models_or_edges(void *context, int task, Worker *worker) {
    const Drawn *drawn = context;
    Bsp *bsp = &drawn->result->bsp;
    if (task) {
        emit_edges(drawn->job, drawn->second_arena, worker->scratch, drawn->faces, bsp);
        return;
    }
    ARRAY_PUSH(drawn->job->arena, &bsp->leaves, (BspLeaf){.contents = CONTENTS_SOLID, .vis_offset = -1});
    for (int model = 0; model < drawn->job->csg->models.count; model++) {
        emit_model(drawn->emitter, model, &drawn->faces[model], model ? NULL : &drawn->clusters,
                   &drawn->result->portals.leaf_clusters);
        emit_faces(drawn->emitter, model, &drawn->faces[model]);
    }
    emit_texinfos(drawn->emitter);
}

static void emit_drawn_hull(const Job *job, Emitter *emitter, BspResult *result) {
    Drawn drawn = {job, emitter, result, faces_make(job), .second_arena = arena_create_child(job->arena)};
    worker_for(job->worker, 2, mend_or_find_clusters, &drawn);
    worker_for(job->worker, 2, emit_models_or_edges, &drawn);
}

static void build_hull(void *context, int hull, Worker *worker) {
    Run *run = context;
    if (!run->job.trees[hull]) return;
    Job *job = &run->hull_jobs[hull];
    job->worker = worker;
    job->diag = worker->diag;
    run->floods[hull] = job_build_trees(job, hull);
    if (!hull) run->result->has_portals = run->floods[hull].sealed || job->options->keeps_portals;
    if (run->floods[hull].leaker && job->options->stops_at_leak) return;
    RegionMaps *maps = job->region_maps;
    if (maps && hull < (int)COUNT_OF(maps->finished))
        maps->finished[hull] = region_map_of_walls(job->arena, &job->csg->planes, job->trees[hull]);
    if (hull) {
        run->fixes[hull] = brink_fixes_find(job, hull);
        return;
    }
    if (job->csg->game->draws_surfaces)
        emit_leaf_lists(&run->emitter, &run->result->portals);
    else
        emit_drawn_hull(job, &run->emitter, run->result);
    run->result->usage = engine_measure(job->arena, job->engine, &run->result->bsp, false);
}

typedef struct {
    Arena *arena;
    const Context *context;
    const CsgOutput *csg;
    const BspOptions *options;
    BspResult *result;
} BspCall;

static bool run_steps(void *job) {
    const BspCall *call = job;
    Arena *arena = call->arena;
    Diag *diag = call->context->diag;
    const CsgOutput *csg = call->csg;
    const BspOptions *options = call->options;
    BspResult *result = call->result;
    Bsp *bsp = &result->bsp;
    *result = (BspResult){.bsp = csg->bsp};
    ARRAY_UNSHARE(arena, &bsp->extras);
    engine_record_flags(arena, &options->engine, bsp);
    Engine engine;
    CsgOutput shown = job_shown_input(arena, csg);
    shown.bsp.extras = bsp->extras;
    if (!engine_choose(arena, &shown.bsp, &options->engine, &engine, diag)) return false;
    Run run = {.job = {.arena = arena,
                       .temporary = arena_create_child(arena),
                       .diag = diag,
                       .csg = &shown,
                       .all_entities = &csg->bsp.entities,
                       .options = options,
                       .rules = bsp_rules(csg->game),
                       .engine = &engine,
                       .region_maps = options->keeps_notes ? ARENA_NEW(arena, RegionMaps, 1) : NULL},
               .emitter = {.job = &run.hull_jobs[0],
                           .bsp = bsp,
                           .plane_numbers = ARENA_NEW(arena, int, csg->planes.count / 2)},
               .result = result};
    int hulls = csg->game->hull_count;
    for (int hull = 0; hull < hulls; hull++)
        if (is_built(&run.job, hull)) run.job.trees[hull] = ARENA_NEW(arena, Tree, csg->models.count);
    for (int hull = 0; hull < hulls; hull++) {
        run.hull_jobs[hull] = run.job;
        run.hull_jobs[hull].arena = arena_create_child(arena);
        run.hull_jobs[hull].temporary = arena_create_child(run.job.temporary);
    }
    pool_for(call->context->pool, "building hulls", hulls, build_hull, &run);
    for (int hull = 0; hull < hulls && !result->leak_path.count; hull++) {
        if (!run.floods[hull].leaker) continue;
        job_report_leak(&run.job, hull, &run.floods[hull]);
        result->leak_path = run.floods[hull].path;
        if (options->stops_at_leak) return false;
    }
    job_check_places(&run.job, (Locator){run.job.trees[0]}, (Locator){run.job.trees[1]});
    run.emitter.job = &run.job;
    if (hulls > 1) emit_clip_hulls(&run.emitter, run.fixes);

    diag_info(diag, "  %d faces, %d leaves, %d clipnodes, %d portals", bsp->faces.count + bsp->surfaces.count,
              bsp->leaves.count, bsp->clipnodes.count, result->portals.portals.count);
    limits_fit(&run.job, bsp, &result->usage);
    result->has_bsp = true;
    if (options->keeps_notes) result->notes = job_write_notes(&run.job);
    arena_destroy(run.job.temporary);
    return !diag->error_count;
}

bool bsp_run(Arena *arena, const Context *context, const CsgOutput *csg, const BspOptions *options,
             BspResult *result) {
    return context_run(arena, context, run_steps, &(BspCall){arena, context, csg, options, result});
}
