/* Recompiling after an edit to the entities alone. They shape the trees only through the space that the flood
 * from them reaches. So a run notes which connected region each leaf is in, and its result will do for as
 * long as mapcsg's shapes are the same and the entities stand in the same regions. */
#include "core/cache/cache.h"
#include "outside.h"

/* Messages name brush entities by their class and place. The engine decides the order of the faces. */
uint64_t bsp_hash_input(Arena *scratch, uint64_t hash, const CsgOutput *csg, const BspOptions *options) {
    const Entities *entities = &csg->bsp.entities;
    hash = hash_add_text(hash_add_text(hash, entity_text(entities->items, ENGINE_KEY)),
                         entity_text(entities->items, ENGINE_LIMITS_KEY));
    hash = hash_add_number(hash, (uint64_t)options->engine.id);
    for (int i = 0; i < options->engine.limits.count; i++)
        hash = hash_add_text(hash, options->engine.limits.items[i]);
    for (int i = 0; i < entities->count; i++) {
        const Entity *entity = &entities->items[i];
        if (entity_is(entity, "info_compile_parameters") || !bsp_rules(csg->game)->entities_only_occupy)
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

static uint64_t hash_floods(const Job *job, const RegionMaps *maps) {
    uint64_t hash = 0;
    for (int hull = 0; hull < job->csg->game->hull_count; hull++)
        if (maps->rough[hull].nodes) hash = outside_hash(hash, job, hull, &maps->rough[hull]);
    return hash;
}

Bytes job_write_notes(const Job *job) {
    Writer notes = {.arena = job->arena};
    write_unsigned(&notes, hash_floods(job, job->region_maps), 8);
    region_maps_write(&notes, job->region_maps);
    return bytes_of(&notes.bytes);
}

bool bsp_notes_hold(Arena *arena, const CsgOutput *csg, const BspOptions *options, Bytes notes, Diag *diag) {
    Job job = {.arena = arena, .diag = diag, .csg = csg, .options = options, .rules = bsp_rules(csg->game)};
    Reader in = {notes};
    uint64_t floods = read_unsigned(&in, 8);
    RegionMaps maps = region_maps_read(arena, &in, &csg->planes);
    if (in.overrun || floods != hash_floods(&job, &maps)) return false;
    job_check_places(&job, (Locator){.map = &maps.finished[0]},
                     (Locator){.map = maps.finished[1].nodes ? &maps.finished[1] : NULL});
    return true;
}
