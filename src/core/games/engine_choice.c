/* Which engine a map is for, and which of its limits a mod has changed. The mapper says so with flags or with
 * keys; mapbsp leaves its flags in the .bsp in the form of those keys. */
#include "budget.h"

#define FLAGS_LUMP "ENGINE"

static Entity keys_of_flags(Arena *arena, const EngineFlags *flags) {
    Entity keys = {0};
    Writer limits = {.arena = arena};
    for (int i = 0; i < flags->limits.count; i++)
        write_text(&limits, text_format(arena, "%s ", flags->limits.items[i]));
    if (flags->id >= 0) entity_set(arena, &keys, ENGINE_KEY, engine_names[flags->id]);
    if (flags->limits.count) entity_set(arena, &keys, ENGINE_LIMITS_KEY, writer_text(&limits));
    return keys;
}

void engine_record_flags(Arena *arena, const EngineFlags *flags, Bsp *bsp) {
    Entity keys = keys_of_flags(arena, flags);
    const char *text = keys.pairs.count ? entities_text(arena, &(Entities){&keys, 1, 1}) : "";
    bsp_set_extra(arena, bsp, FLAGS_LUMP, bytes_of_text(text));
}

static Entity recorded_keys(Arena *arena, const Bsp *bsp) {
    Bytes lump = bsp_extra(bsp, FLAGS_LUMP);
    Entities found = {0};
    if (lump.size)
        entities_parse(arena, text_copy(arena, (const char *)lump.data, lump.size), NULL, &found,
                       diag_create(arena));
    return found.count ? found.items[0] : (Entity){0};
}

/* Only a map's own keys have a file. */
static bool refuse(const Entity *keys, const char *key, const char *flag, const char *fault, Diag *diag) {
    if (keys->source.file)
        return diag_error(diag, entity_key_source(keys, key), "bad-key-value", "%s %s", key, fault);
    return diag_fail(diag, FAILURE_USAGE, NO_SOURCE, "bad-flag-value", "%s %s", flag, fault);
}

static bool take_engine(Arena *arena, const Entity *keys, const Game *game, Engine *engine, Diag *diag) {
    const char *name = entity_text(keys, ENGINE_KEY), *others = "";
    *engine = *engine_named(game, name);
    engine->only_warns = text_equals_nocase(name, engine_names[ENGINE_ANY]);
    if (!*name || engine->only_warns) return true;
    for (int id = 0; id < ENGINE_COUNT; id++) {
        if (engine_of((EngineId)id)->game != game->id) continue;
        if (text_equals_nocase(name, engine_names[id])) return true;
        others = text_format(arena, "%s%s, ", others, engine_names[id]);
    }
    return refuse(
        keys, ENGINE_KEY, "-engine",
        text_format(arena, "%s does not run %s maps; choose one of %sor any", name, game->title, others),
        diag);
}

static bool take_limits(Arena *arena, const Entity *keys, Engine *engine, Diag *diag) {
    TextArray settings = text_split(arena, entity_text(keys, ENGINE_LIMITS_KEY), " ,;");
    for (int i = 0; i < settings.count; i++) {
        BudgetRule rule;
        if (!budget_read_rule(arena, settings.items[i], &rule) || rule.is_percent)
            return refuse(keys, ENGINE_LIMITS_KEY, "-limit",
                          text_format(arena, "takes NAME=COUNT, not \"%s\"; the names are%s",
                                      settings.items[i], budget_keys(arena)),
                          diag);
        engine->limits[rule.budget] = (int64_t)min_of(rule.amount, INT32_MAX);
    }
    return true;
}

bool engine_choose(Arena *arena, const Bsp *bsp, const EngineFlags *flags, Engine *engine, Diag *diag) {
    const Entity layers[] = {bsp->entities.items[0], recorded_keys(arena, bsp), keys_of_flags(arena, flags)};
    size_t naming = COUNT_OF(layers) - 1;
    while (naming && !entity_has(&layers[naming], ENGINE_KEY)) naming--;
    if (!take_engine(arena, &layers[naming], game_of_format(bsp->format), engine, diag)) return false;
    for (size_t i = 0; i < COUNT_OF(layers); i++)
        if (!take_limits(arena, &layers[i], engine, diag)) return false;
    return true;
}
