/* A light that the game switches, or a shadow that it switches, needs a style of its own. */
#include "quake.h"
#include <assert.h>

typedef struct {
    const RadJob *job;
    EntityIndex named;
    TextArray names; /* by style, from the first; "" for an unnamed shadow */
} Styles;

static bool style_for(Styles *styles, const Entity *entity, const char *name, int *style) {
    const QuakeOptions *options = &styles->job->options->quake;
    int at = *name ? 0 : styles->names.count;
    while (at < styles->names.count && !text_equals(styles->names.items[at], name)) at++;
    *style = options->first_style + at;
    if (at == styles->names.count) ARRAY_PUSH(styles->job->arena, &styles->names, name);
    return *style < options->style_limit ||
           diag_fail(diag_at(styles->job->diag, entity_position(entity)), FAILURE_LIMIT, entity->source,
                     "too-many-switchable-lights",
                     "the %s at " VEC3_FORMAT
                     " needs a style, and all from %d to %d are taken; give lights that switch together "
                     "one targetname, or raise _compilerstyle_max if the engine allows",
                     entity_class(entity), VEC3_ARGS(entity_position(entity)), options->first_style,
                     options->style_limit - 1);
}

static bool keeps_style(const Styles *styles, const Entity *entity, const char *key) {
    const QuakeOptions *options = &styles->job->options->quake;
    int style = entity_int(entity, key, -1);
    return options->only_entities && style >= options->first_style && style < options->style_limit;
}

/* Under -onlyents the lightmaps stay, so the styles that entities have stay too, and a new one is none of
 * those. */
static void reserve_styles(Styles *styles, const Entity *entity, const char *key) {
    if (!keeps_style(styles, entity, key)) return;
    int at = entity_int(entity, key, 0) - styles->job->options->quake.first_style;
    assert(at >= 0);
    while (styles->names.count <= at) ARRAY_PUSH(styles->job->arena, &styles->names, "");
    if (!*styles->names.items[at]) styles->names.items[at] = entity_text(entity, "targetname");
}

static bool set_style(Styles *styles, Entity *entity, const char *name, const char *key) {
    int style;
    if (keeps_style(styles, entity, key)) return true;
    if (!style_for(styles, entity, name, &style)) return false;
    entity_set(styles->job->arena, entity, key, text_format(styles->job->arena, "%d", style));
    return true;
}

static bool style_light(Styles *styles, Entity *light) {
    const char *name = entity_text(light, "targetname"), *shadow = key_text(light, "switchableshadow_target");
    Entities *entities = &styles->job->bsp->entities;
    if (*name && !set_style(styles, light, name, "style")) return false;
    IntArray named = name_lists_find(&styles->named.numbers, shadow);
    for (int i = 0; i < named.count; i++)
        if (entity_model(&entities->items[named.items[i]]) > 0)
            entity_set(styles->job->arena, &entities->items[named.items[i]], "switchshadstyle",
                       entity_text(light, "style"));
    return true;
}

bool quake_assign_styles(const RadJob *job) {
    Entities *entities = &job->bsp->entities;
    Styles styles = {job, entity_index_make(job->arena, entities, "targetname", CASE_MATTERS)};
    for (const Entity *entity = entities->items; entity < entities->items + entities->count; entity++)
        reserve_styles(&styles, entity,
                       text_starts(entity_class(entity), "light") ? "style" : "switchshadstyle");
    for (Entity *entity = entities->items; entity < entities->items + entities->count; entity++) {
        if (text_starts(entity_class(entity), "light")) {
            if (!style_light(&styles, entity)) return false;
        } else if (key_is_on(entity, "switchableshadow") && entity_model(entity) > 0) {
            if (!set_style(&styles, entity, entity_text(entity, "targetname"), "switchshadstyle"))
                return false;
        }
    }
    return true;
}

int quake_style_of_name(const QuakeBake *bake, const char *name) {
    IntArray named = name_lists_find(&bake->scene->named.numbers, name);
    for (int i = 0; i < named.count; i++) {
        const Entity *entity = &bake->scene->bsp->entities.items[named.items[i]];
        if (text_starts(entity_class(entity), "light")) return entity_int(entity, "style", 0);
    }
    return 0;
}
