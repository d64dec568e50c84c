/* The stage, step by step. */
#include "csg_reuse.h"
#include "hulls.h"
#include "image_units.h"
#include "mapcore/entity_index.h"
#include "wads.h"

static const CsgRules *const rules_of_game[GAME_COUNT] = {
    [GAME_GOLDSRC] = &goldsrc_rules, [GAME_QUAKE] = &quake_rules, [GAME_QUAKE3] = &quake3_rules};

/* Its textures are all in folders, and it names no WAD. */
static bool looks_like_quake3(const Map *map) {
    int in_folders = 0;
    for (int i = 0; i < map->textures.count; i++) in_folders += strchr(map->textures.items[i], '/') != NULL;
    const Entity *world = &map->entities.items[0].keys;
    return map->first_patch.file || ((map->first_brush_def.file || 2 * in_folders > map->textures.count) &&
                                     !entity_has(world, "wad") && !entity_has(world, "_wad"));
}

const Target *csg_choose_target(Arena *arena, const Map *map, const CsgOptions *options,
                                const char **reason) {
    static const struct {
        const char *word;
        Game game;
    } editor_games[] = {
        {"Half-Life", GAME_GOLDSRC}, {"Counter-Strike", GAME_GOLDSRC}, {"Sven", GAME_GOLDSRC},
        {"Quake 3", GAME_QUAKE3},    {"Quake III", GAME_QUAKE3},       {"Quake", GAME_QUAKE},
    };
    *reason = "as the flags say";
    if (options->game != NOT_CHOSEN) return target_for_game((Game)options->game);
    if (options->format != NOT_CHOSEN) return target_for_format((BspFormat)options->format);
    *reason = "from the editor's comment; -game overrides it";
    for (size_t i = 0; i < COUNT_OF(editor_games); i++)
        if (text_contains_nocase(map->editor_game, editor_games[i].word))
            return target_for_game(editor_games[i].game);
    *reason = "from the kind of WAD; -game overrides it";
    const char *path = wads_first_path(arena, map, options);
    Wad wad;
    if (path && wad_open(arena, path, &wad, diag_create(arena)))
        return target_for_game(wad.has_palettes ? GAME_GOLDSRC : GAME_QUAKE);
    *reason = "from the brush syntax; -game overrides it";
    if (looks_like_quake3(map)) return target_for_game(GAME_QUAKE3);
    return target_for_game(map->has_valve_sides || !map->textures.count ? GAME_GOLDSRC : GAME_QUAKE);
}

static Scene start_scene(Arena *arena, Map *map, const Target *target, const CsgOptions *options,
                         Diag *diag) {
    Scene scene = {.arena = arena,
                   .scratch = arena_create_child(arena),
                   .diag = diag,
                   .target = target,
                   .rules = rules_of_game[target->game],
                   .options = *options,
                   .map = map};
    scene.planes =
        (PlaneSet){.normal_epsilon = scene.rules->normal_epsilon, .dist_epsilon = scene.rules->dist_epsilon};
    /* A floor rises by how far the box hangs below its origin. */
    for (int hull = 0; hull < target->hull_count; hull++)
        scene.hull_reach[hull] =
            (Box){vec3_negate(target->hulls[hull].max), vec3_negate(target->hulls[hull].min)};
    return scene;
}

bool csg_make_plain(Arena *arena, Map *map, const Target *target, const CsgOptions *options, Diag *diag) {
    if (!map_refuse_patches(map, diag)) return false;
    if (map->first_brush_def.file) map_drop_folders(arena, map);
    Scene scene = start_scene(arena, map, target, options, diag);
    const MapBrush *unsized = scene_count_in_texels(&scene);
    return !unsized ||
           diag_error(diag, unsized->source, "missing-texture",
                      "a brushDef's alignment depends on the size of its textures, and one of these is in "
                      "none of the WADs; give its folder with -wadpath");
}

/* The steps that take the time. */
static bool make_shapes(Scene *scene, Pool *pool, CsgResult *result) {
    const CsgOptions *options = &scene->options;
    Stage *stage = &result->stage;
    if (!scene_shape(scene, pool)) return false;
    if (result->only_entities) {
        entity_remove(scene->entities.items, "wad");
        entity_remove(scene->entities.items, "_wad");
        return true;
    }
    if (options->brush_list || options->brush_list_only)
        bsp_set_extra(scene->arena, &stage->bsp, "BRUSHLIST", brush_list_encode(scene));
    for (int i = 0; i < scene->brushes.count && (!options->clip_hulls || options->brush_list_only); i++)
        scene->brushes.items[i].hulls &= 1;
    TextureTable textures = textures_start(scene, stage);
    hulls_build(scene, pool, &textures, stage);
    return scene->rules->load_textures(&textures, result);
}

bool csg_compile(Arena *arena, Pool *pool, Map *map, const Target *target, const CsgOptions *options,
                 CsgResult *result, Diag *diag) {
    Stage *stage = &result->stage;
    *result = (CsgResult){.stage = {.target = target, .map_path = map->path}};
    stage->bsp.format = options->format == NOT_CHOSEN ? target->format : (BspFormat)options->format;
    if (target_for_format(stage->bsp.format) != target)
        return diag_fail(diag, FAILURE_USAGE, NO_SOURCE, "bad-flag-value",
                         "the .bsp format asked for is not one of %s's; drop that flag, or change -game",
                         target->title);

    if (!target->files_into_leaves) {
        if (!map_refuse_patches(map, diag)) return false;
        map_drop_folders(arena, map);
    }

    Scene scene = start_scene(arena, map, target, options, diag);
    scene.pool = pool;
    if (!scene_read(&scene)) return false;
    if (!target->files_into_leaves) scene_count_in_texels(&scene);
    result->only_entities = scene.options.only_entities;
    CsgReuse *reuse = result->only_entities ? NULL : options->reuse;
    int texture_count;
    if (!reuse || !csg_reuse_find(reuse, &scene, &texture_count)) {
        if (!make_shapes(&scene, pool, result)) return false;
        texture_count = stage->bsp.textures.count + stage->bsp.shaders.count;
        if (reuse) csg_reuse_note(reuse, &scene, texture_count);
    }
    scene.rules->finish(&scene);
    scene_check_entities(&scene);

    stage->bsp.entities = scene.entities;
    stage->surface_keys.groups = scene.groups;
    for (int i = 0; i < scene.models.count; i++) ARRAY_PUSH(arena, &stage->models, scene.models.items[i].box);
    for (int hull = 0; hull < MAX_HULLS; hull++)
        stage->hull_boxes[hull] =
            (Box){vec3_negate(scene.hull_reach[hull].max), vec3_negate(scene.hull_reach[hull].min)};
    diag_info(diag, "  %d entities, %d models, %d brushes, %d textures", scene.entities.count,
              scene.models.count, scene.brushes.count, texture_count);
    return !diag->error_count;
}

static bool is_named_light(const Entity *entity) {
    return text_starts(entity_class(entity), "light") && entity_has(entity, "targetname");
}

typedef struct {
    EntityIndex by_name, by_model;
} OldEntities;

/* The lightmaps know a switched light by the number that it had when they were made. */
static void match_styles(Arena *arena, const CsgRules *rules, const OldEntities *old, Entity *entity,
                         Diag *diag) {
    bool is_light = is_named_light(entity);
    if (!is_light && entity_model(entity) < 1) return;
    const char *key = is_light ? "style" : "switchshadstyle", *identity = is_light ? "targetname" : "model";
    const EntityIndex *index = is_light ? &old->by_name : &old->by_model;
    IntArray twins = name_lists_find(&index->numbers, entity_text(entity, identity));
    for (int i = 0; i < twins.count; i++) {
        const Entity *twin = &index->entities[twins.items[i]];
        if (is_named_light(twin) != is_light || !entity_has(twin, key)) continue;
        if (!rules->numbers_styles)
            entity_set(arena, entity, key, entity_text(twin, key));
        else if (is_light && entity_int(entity, key, 0) != entity_int(twin, key, 0))
            diag_warning(
                diag, entity->source, "stale-bsp",
                "the switched lights have changed, so \"%s\" would switch the wrong ones; run maprad again",
                entity_text(entity, identity));
        return;
    }
}

/* The engine discards a light grid that does not fit the key, which maprad may have raised. */
static void keep_grid_size(Arena *arena, const Entity *old_world, Bsp *bsp, Diag *diag) {
    if (!text_equals(entity_text(old_world, "gridsize"), entity_text(bsp->entities.items, "gridsize")))
        diag_note(diag, entity_key_source(bsp->entities.items, "gridsize"), "key-without-effect",
                  "gridsize stays as the light grid was made; to change it, compile without -onlyents");
    if (entity_has(old_world, "gridsize"))
        entity_set(arena, bsp->entities.items, "gridsize", entity_text(old_world, "gridsize"));
    else
        entity_remove(bsp->entities.items, "gridsize");
}

bool csg_replace_entities(Arena *arena, const CsgResult *result, Bsp *bsp, Diag *diag) {
    const Stage *stage = &result->stage;
    const Entity *old_world = bsp->entities.items;
    if (target_for_format(bsp->format) != stage->target || stage->models.count != bsp->models.count)
        return diag_error(
            diag, source_file(old_world->source.file), "stale-bsp",
            "this is a %s file with %d models, and the map is for %s with %d; compile it without -onlyents",
            target_for_format(bsp->format)->title, bsp->models.count, stage->target->title,
            stage->models.count);
    const OldEntities old = {entity_index_make(arena, &bsp->entities, "targetname", CASE_MATTERS),
                             entity_index_make(arena, &bsp->entities, "model", CASE_MATTERS)};
    bsp->entities = stage->bsp.entities;
    if (entity_has(old_world, "wad"))
        entity_set(arena, bsp->entities.items, "wad", entity_text(old_world, "wad"));
    if (bsp->light_grid.size) keep_grid_size(arena, old_world, bsp, diag);
    for (int i = 1; i < bsp->entities.count; i++) {
        match_styles(arena, rules_of_game[stage->target->game], &old, &bsp->entities.items[i], diag);
        int model = entity_model(&bsp->entities.items[i]);
        /* Compilers pad the bounds differently, by a unit or two. */
        if (model > 0 &&
            !vec3_near(box_centre(stage->models.items[model]), box_centre(bsp->models.items[model].box), 2))
            diag_warning(diag, bsp->entities.items[i].source, "stale-bsp",
                         "the brushes of this %s are not where the .bsp has them; compile without -onlyents",
                         entity_class(&bsp->entities.items[i]));
    }
    return true;
}
