/* The entities as the engine and the light stage expect to find them. */
#include "core/base/exact_math.h"
#include "core/base/version.h"
#include "core/formats/entities/entity_index.h"
#include "goldsrc.h"

enum { FIRST_SWITCHED_STYLE = 32, SWITCHED_STYLES = 32 };

static void finish_model(Scene *scene, SceneModel *model) {
    Entity *entity = &scene->entities.items[model->entity];
    if (entity_has(entity, "light_origin")) {
        Box drawn = box_empty();
        for (int i = model->first_brush; i < model->first_brush + model->brush_count; i++)
            if (scene->brushes.items[i].hulls && scene->brushes.items[i].chop.contents != BRUSH_NOTHING)
                drawn = box_union(drawn, scene->brushes.items[i].box);
        Vec3 centre = box_centre(box_is_empty(drawn) ? model->box : drawn);
        entity_set_vector(scene->arena, entity, "model_center",
                          vec3(trunc(centre.x), trunc(centre.y), trunc(centre.z)));
    }
    double corners[6];
    if (text_scan_numbers(entity_text(entity, "zhlt_minsmaxs"), corners, 6) < 6) return;
    for (int i = 0; i < 6; i++)
        corners[i] = clamp_to(corners[i] - entity_vector(entity, "origin").at[i % 3], -MAP_REACH, MAP_REACH);
    model->box = (Box){vec3(corners[0], corners[1], corners[2]), vec3(corners[3], corners[4], corners[5])};
}

typedef struct {
    Entity entity;
    int place;
} Placed;

static int compare_places(const void *a, const void *b, const void *context) {
    (void)context;
    return ((const Placed *)a)->place - ((const Placed *)b)->place;
}

/* Each entity with a number in `follows`, not 0, comes to stand after the one of that number. */
static void move_entities(Scene *scene, const int *follows) {
    Entities *entities = &scene->entities;
    Placed *placed = ARENA_RAW(scene->scratch, Placed, entities->count);
    for (int i = 0; i < entities->count; i++)
        placed[i] = (Placed){entities->items[i], follows[i] ? 2 * follows[i] + 1 : 2 * i};
    array_sort(scene->scratch, placed, entities->count, sizeof *placed, compare_places, NULL);
    for (int i = 0; i < entities->count; i++) entities->items[i] = placed[i].entity;
}

/* The engine must meet a model's owner before those that borrow it. */
static void lend_models(Scene *scene) {
    Entities *entities = &scene->entities;
    EntityIndex named = entity_index_make(scene->scratch, entities, "targetname", CASE_MATTERS);
    int *follows = ARENA_NEW(scene->scratch, int, entities->count);
    for (int i = 1; i < entities->count; i++) {
        Entity *borrower = &entities->items[i];
        const char *name = entity_text(borrower, "zhlt_usemodel");
        if (!*name || text_equals_nocase(name, "null")) continue;
        const Entity *owner = entity_index_find(&named, name);
        if (!owner || entity_has(owner, "zhlt_usemodel") || entity_model(owner) < 1) {
            diag_error(scene->diag, entity_key_source(borrower, "zhlt_usemodel"), "no-such-entity",
                       "zhlt_usemodel names \"%s\", but no entity with brushes of its own has that "
                       "targetname; name one that does",
                       name);
            continue;
        }
        entity_set(scene->arena, borrower, "model", entity_text(owner, "model"));
        if (owner > borrower) follows[i] = (int)(owner - entities->items);
    }
    move_entities(scene, follows);
}

/* The game knows none of these classes, but can switch a light. */
static void convert_light_control(Scene *scene, Entity *entity) {
    bool surface = entity_is(entity, "light_surface");
    if (!surface && !entity_is(entity, "light_shadow") && !entity_is(entity, "light_bounce")) return;
    const char *class = entity_has(entity, "convertto") ? entity_text(entity, "convertto") : "light";
    if (surface && !text_starts(class, "light"))
        diag_error(scene->diag, entity_key_source(entity, "convertto"), "bad-key-value",
                   "a light_surface can only become a class that starts with \"light\"; change convertto");
    if (!surface) entity_set(scene->arena, entity, "convertfrom", entity_class(entity));
    if (surface && !entity_has(entity, "_tex")) entity_set(scene->arena, entity, "_tex", "                ");
    entity_set(scene->arena, entity, "classname", class);
    entity_remove(entity, "convertto");
}

/* The game reads only `angles`, to light models. */
static void fold_sun_direction(Scene *scene, const EntityIndex *named, Entity *sun) {
    Vec3 angles = entity_vector(sun, "angles");
    if (entity_number(sun, "pitch", 0) != 0) angles.x = entity_number(sun, "pitch", 0);
    const Entity *target = entity_index_find(named, entity_text(sun, "target"));
    if (target) {
        Vec3 way = vec3_sub(entity_vector(target, "origin"), entity_vector(sun, "origin"));
        angles = vec3_scale(
            vec3(exact_atan2(way.z, sqrt(way.x * way.x + way.y * way.y)), exact_atan2(way.y, way.x), 0),
            180 / PI);
    }
    entity_set_vector(scene->arena, sun, "angles", angles);
    entity_remove(sun, "pitch");
}

/* The game takes its sun from the last light_environment. */
static void place_suns(Scene *scene) {
    Entities *entities = &scene->entities;
    EntityIndex named = entity_index_make(scene->scratch, entities, "targetname", CASE_MATTERS);
    int *follows = ARENA_NEW(scene->scratch, int, entities->count);
    for (int i = 1; i < entities->count; i++) {
        Entity *entity = &entities->items[i];
        if (entity_is(entity, "light_environment") || entity_is(entity, "info_sunlight"))
            fold_sun_direction(scene, &named, entity);
        if (!entity_is(entity, "info_sunlight")) continue;
        entity_set(scene->arena, entity, "classname", "light_environment");
        entity_set(scene->arena, entity, "_fake", "1");
        follows[i] = entities->count;
    }
    move_entities(scene, follows);
}

typedef struct {
    NameIndex named;
    int count;
} Styles;

/* An empty name always gets a new style. */
static int style_for(Scene *scene, Styles *styles, const char *name, const Entity *entity) {
    int known = *name ? name_index_add(scene->scratch, &styles->named, name, styles->count) : styles->count;
    if (known < styles->count) return FIRST_SWITCHED_STYLE + known;
    if (styles->count == SWITCHED_STYLES)
        diag_fail(scene->diag, FAILURE_LIMIT, entity->source, "too-many-styles",
                  "the engine can switch %d groups of lights, and this is one more; give lights that switch "
                  "together one name",
                  SWITCHED_STYLES);
    return FIRST_SWITCHED_STYLE + styles->count++;
}

static void number_styles(Scene *scene) {
    Styles styles = {0};
    for (Entity *entity = scene->entities.items + 1; entity < scene->entities.items + scene->entities.count;
         entity++) {
        const char *name =
            entity_text(entity, entity_has(entity, "zhlt_usestyle") ? "zhlt_usestyle" : "targetname");
        if (text_equals_nocase(entity_text(entity, "zhlt_usestyle"), "null")) name = "";
        int style = entity_int(entity, "style", 0);
        if (text_starts(entity_class(entity), "light") ? *name != 0 : style == -3)
            style = *name ? style_for(scene, &styles, name, entity) : 0;
        else if (!text_starts(entity_class(entity), "light") && (style == -1 || style == -2))
            style = (style == -1 ? 1 : -1) * style_for(scene, &styles, "", entity);
        else
            continue;
        entity_set(scene->arena, entity, "style", text_format(scene->arena, "%d", style));
    }
}

/* One light switches the whole style; the game frees the unnamed ones. */
static void share_light_names(Scene *scene) {
    NameIndex last = {0};
    for (int i = scene->entities.count - 1; i > 0; i--) {
        Entity *light = &scene->entities.items[i];
        if (!entity_has(light, "targetname") ||
            !(entity_is(light, "light") || entity_is(light, "light_spot") ||
              entity_is(light, "light_environment")))
            continue;
        const char *key = text_format(scene->arena, "%d %s", entity_int(light, "style", 0),
                                      entity_text(light, "targetname"));
        if (name_index_add(scene->scratch, &last, key, i) != i) entity_remove(light, "targetname");
    }
}

/* zhlt writes keys last to first and drops empty ones. Maps depend on it where two keys set one field,
 * and where a multi_manager fires several targets at once. */
static void reverse_keys(Scene *scene, Entity *entity) {
    const KeyValue *pairs = ARENA_COPY(scene->arena, KeyValue, entity->pairs.items, entity->pairs.count);
    int count = entity->pairs.count;
    entity->pairs.count = 0;
    while (count--)
        if (*pairs[count].value) entity->pairs.items[entity->pairs.count++] = pairs[count];
}

void goldsrc_finish(Scene *scene) {
    for (int i = 1; i < scene->models.count; i++) finish_model(scene, &scene->models.items[i]);
    lend_models(scene);
    place_suns(scene);
    number_styles(scene);
    for (int i = 0; i < scene->entities.count; i++) convert_light_control(scene, &scene->entities.items[i]);
    if (scene->options.share_light_names) share_light_names(scene);
    entity_set(scene->arena, scene->entities.items, "compiler", "maptools " MAPTOOLS_VERSION);
    for (int i = 0; i < scene->entities.count; i++) reverse_keys(scene, &scene->entities.items[i]);
}
