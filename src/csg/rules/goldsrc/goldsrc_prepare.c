/* Settings that come from the map or from files, and hull shapes. */
#include "core/base/numbers.h"
#include "core/formats/map/map_edit.h"
#include "core/options/compile_parameters.h"
#include "goldsrc.h"

static void switch_key(const Entity *keys, const char *key, bool *option, bool value) {
    if (entity_int(keys, key, 0) == 1) *option = value;
}

static void text_key(const Entity *keys, const char *key, const char **option) {
    if (entity_has(keys, key)) *option = entity_text(keys, key);
}

/* Unlike in zhlt, a key that is absent changes nothing. */
static bool read_compile_parameters(Scene *scene, const Entity *entity) {
    CsgOptions *options = &scene->options;
    const Entity heeded = compile_parameters(entity, options->arguments, scene->diag), *keys = &heeded;
    int mode = entity_int(keys, "hlcsg", 1),
        clip_type = entity_int(keys, "cliptype", (int)options->clip_type);
    if (!mode)
        return diag_error(scene->diag, entity_key_source(keys, "hlcsg"), "stage-turned-off",
                          "info_compile_parameters turns this stage off; set hlcsg to 1");
    options->only_entities |= mode == 2;
    options->clip_type = clip_type >= 0 && clip_type < CLIP_LEGACY ? (ClipType)clip_type : CLIP_LEGACY;
    switch_key(keys, "nocliphull", &options->clip_hulls, false);
    switch_key(keys, "noskyclip", &options->sky_clips, false);
    switch_key(keys, "wadautodetect", &options->drop_unused_wads, true);
    switch_key(keys, "noclipeconomy", &options->clip_economy, false);
    text_key(keys, "wadconfig", &options->wad_config);
    text_key(keys, "wadcfgfile", &options->wad_config_file);
    text_key(keys, "hullfile", &options->hull_file);
    diag_info(scene->diag, "  info_compile_parameters sets what the flags leave open; cliptype is %s",
              clip_type_names[options->clip_type]);
    static const char *const console_keys[] = {"verbose", "estimate", "priority", "texdata"};
    for (size_t i = 0; i < COUNT_OF(console_keys); i++)
        if (entity_int(keys, console_keys[i], 0))
            diag_note(scene->diag, entity_key_source(keys, console_keys[i]), "key-without-effect",
                      "%s has no effect: only flags set how a tool reports and runs", console_keys[i]);
    return true;
}

/* Three lines of full sizes, for hulls 1 to 3; or four of "( mins ) ( maxs )", for hulls 0 to 3. */
static bool read_hull_file(Scene *scene) {
    const char *text = scene_read_file(scene, scene->options.hull_file);
    if (!text) return false;
    TextArray lines = text_lines(scene->arena, text);
    bool corners = lines.count && *lines.items[0] == '(';
    for (int hull = 1; hull < scene->game->hull_count; hull++) {
        int line = hull - !corners;
        Numbers numbers = numbers_read(line < lines.count ? lines.items[line] : "", true);
        bool sound = numbers.count == (corners ? 6 : 3) && numbers.spelling <= SPELLING_RESPELLED;
        for (int i = 0; i < numbers.count; i++) sound &= fabs(numbers.at[i]) <= 4096;
        Vec3 first = vec3(numbers.at[0], numbers.at[1], numbers.at[2]);
        Box box = corners ? (Box){first, vec3(numbers.at[3], numbers.at[4], numbers.at[5])}
                          : (Box){vec3_scale(first, -0.5), vec3_scale(first, 0.5)};
        if (!sound || box.min.x > box.max.x || box.min.y > box.max.y || box.min.z > box.max.z)
            return diag_error(scene->diag, source_file(scene->options.hull_file), "bad-hull-file",
                              "hull %d has no usable size; write three lines \"x y z\" of full sizes, or "
                              "four lines \"( mins ) ( maxs )\"",
                              hull);
        scene->hull_reach[hull] = box;
    }
    return true;
}

static bool has_texture(const Scene *scene, const MapBrush *brush, const char *prefix) {
    for (int i = 0; i < brush->side_count; i++)
        if (text_starts_nocase(scene->map->textures.items[brush->sides[i].texture], prefix)) return true;
    return false;
}

static bool read_hull_shape(Scene *scene, const MapEntity *entity) {
    enum { MAX_SIDES = 64 };
    HullShape shape = {.disabled = entity_int(&entity->keys, "disabled", 0)};
    MapBrush *body = NULL;
    Vec3 centre = entity_vector(&entity->keys, "origin");
    for (int i = 0; i < entity->brushes.count; i++) {
        MapBrush *brush = &entity->brushes.items[i];
        Box box = brush->side_count <= MAX_SIDES ? map_brush_box(scene->scratch, brush) : box_empty();
        bool is_origin = has_texture(scene, brush, "origin");
        if (box_is_empty(box) || (body && !is_origin))
            return diag_error(scene->diag, brush->source, "bad-hull-shape",
                              "an info_hullshape is one closed brush of at most %d sides, and an ORIGIN "
                              "brush; delete or redraw this one",
                              MAX_SIDES);
        if (is_origin)
            centre = box_centre(box);
        else
            body = brush;
    }
    if (body) {
        Transform to_centre = transform_make(vec3_splat(1), vec3_splat(0), vec3_negate(centre));
        map_brush_transform(scene->arena, body, &to_centre);
        shape.body = map_brush_polytope(scene->arena, body);
    }
    name_index_set(scene->arena, &scene->hull_shape_names, entity_text(&entity->keys, "targetname"),
                   scene->hull_shapes.count);
    ARRAY_PUSH(scene->arena, &scene->hull_shapes, shape);
    for (int hull = 1; hull < scene->game->hull_count; hull++)
        if (entity_int(&entity->keys, "defaulthulls", 0) & 1 << hull)
            scene->default_hull_shapes[hull] = scene->hull_shapes.count;
    return true;
}

bool goldsrc_prepare(Scene *scene) {
    for (int i = 0; i < scene->map->entities.count; i++) {
        MapEntity *entity = &scene->map->entities.items[i];
        if (entity_is(&entity->keys, "info_compile_parameters") &&
            !read_compile_parameters(scene, &entity->keys))
            return false;
        if (!entity_is(&entity->keys, "info_hullshape")) continue;
        if (!read_hull_shape(scene, entity)) return false;
        entity_set(scene->arena, &entity->keys, "classname", DISCARDED);
    }
    scene_drop_discarded(scene);
    if (scene->options.null_file && scene->options.use_null_file) {
        const char *text = scene_read_file(scene, scene->options.null_file);
        if (!text) return false;
        TextArray names = text_lines(scene->arena, text);
        for (int i = 0; i < names.count; i++)
            name_index_add(scene->arena, &scene->invisible_names, names.items[i], i);
    }
    return !scene->options.hull_file || read_hull_file(scene);
}
