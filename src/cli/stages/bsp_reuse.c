#include "bsp_reuse.h"
#include "bsp/outside/outside.h"

/* Messages name brush entities by their class and place. The engine decides the order of the faces. */
static uint64_t hash_key(Arena *scratch, uint64_t hash, const CsgOutput *stage, const BspOptions *options) {
    const Entities *entities = &stage->bsp.entities;
    hash = hash_add_text(hash_add_text(hash, entity_text(entities->items, ENGINE_KEY)),
                         entity_text(entities->items, ENGINE_LIMITS_KEY));
    hash = hash_add_number(hash, (uint64_t)options->engine.id);
    for (int i = 0; i < options->engine.limits.count; i++)
        hash = hash_add_text(hash, options->engine.limits.items[i]);
    for (int i = 0; i < entities->count; i++) {
        const Entity *entity = &entities->items[i];
        if (entity_is(entity, "info_compile_parameters") || !bsp_rules(stage->game)->entities_only_seed)
            hash = hash_add_entity(hash_add_source(hash, entity->source), entity);
        else if (entity_model(entity) >= 0)
            hash = hash_add_text(hash_add_source(hash, entity->source),
                                 text_format(scratch, "%s|%s|%s", entity_class(entity),
                                             entity_text(entity, "model"), entity_text(entity, "origin")));
    }
    for (int i = 0; i < options->void_classes.count; i++)
        hash = hash_add_text(hash, options->void_classes.items[i]);
    return hash;
}

static Job job_of(const Reuse *reuse, const CsgOutput *stage, const BspOptions *options) {
    return (Job){.arena = reuse->tool->arena,
                 .diag = reuse->tool->diag,
                 .stage = stage,
                 .options = options,
                 .rules = bsp_rules(stage->game)};
}

static uint64_t hash_fills(const Job *job, const SeedMaps *maps) {
    uint64_t hash = 0;
    for (int hull = 0; hull < MAX_HULLS; hull++)
        if (maps->rough[hull].nodes) hash = outside_hash(hash, job, hull, &maps->rough[hull]);
    return hash;
}

bool bsp_reuse_find(Reuse *reuse, const CsgOutput *stage, uint64_t hash, const BspOptions *options) {
    static const char *const stage_files[] = {".hsz", ".p0", ".p1", ".p2",  ".p3",           ".b0",
                                              ".b1",  ".b2", ".b3", ".bsp", STAGE_FIRST_BSP, NULL};
    reuse->in_key = stage_files;
    reuse->check_warns = true;
    if (!reuse_find(reuse, hash_key(reuse->tool->arena, hash, stage, options))) return false;
    Job job = job_of(reuse, stage, options);
    Reader in = {reuse->notes};
    uint64_t fills = read_unsigned(&in, 8);
    SeedMaps maps = seed_maps_read(job.arena, &in, &stage->planes);
    if (in.overrun || fills != hash_fills(&job, &maps)) return false;
    reuse_repeat_messages(reuse, "entity-in-solid");
    job_check_places(&job, (Locator){.map = &maps.finished[0]},
                     (Locator){.map = maps.finished[1].nodes ? &maps.finished[1] : NULL});
    return true;
}

void bsp_reuse_keep(const Reuse *reuse, const CsgOutput *stage, const BspOptions *options) {
    Job job = job_of(reuse, stage, options);
    Writer notes = {.arena = job.arena};
    write_unsigned(&notes, hash_fills(&job, options->seed_maps), 8);
    seed_maps_write(&notes, options->seed_maps);
    reuse_keep(reuse, entities_text(job.arena, &stage->bsp.entities), bytes_of(&notes.bytes));
}
