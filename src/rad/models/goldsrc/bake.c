#include "bake.h"
#include "goldsrc.h"
#include "rad/recall.h"
#include "rad/scene/smoothing.h"

enum { MAX_LUXELS = 257 }; /* along a side; mapbsp checks the chosen engine's lower limit */

/* vhlt's form factors add up to a little less than 1, and maps were lit to look right with that. */
#define BOUNCE_EFFICIENCY 0.99f
#define GATE 1e-5f /* a hundred of these make the first step above black */

static bool build_scene(Bake *bake) {
    Scene *scene = &bake->scene;
    if (!scene_start(scene, bake->job)) return false;
    if (bake->options->textures && !scene_find_textures(scene, bake->job)) return false;
    goldsrc_place_models(bake);
    if (!scene_add_surfaces(scene, MAX_LUXELS) || !goldsrc_assign_materials(bake)) return false;
    smooth_surfaces(scene, SMOOTH_BY_EDGES);
    shadows_add_boundaries(scene, 0, (Caster){.shadows = SHADOWS_ALL, .channels = 1});
    if (bake->options->studio_shadows && !goldsrc_add_studio_shadows(bake)) return false;
    shadows_build(scene);
    return true;
}

static bool find_lights(Bake *bake) {
    const Scene *scene = &bake->scene;
    for (int style = 1; style < GOLDSRC_STYLES; style++) bake->coring[style] = (float)bake->options->coring;
    if (!goldsrc_add_entity_lights(bake) || !goldsrc_add_texture_lights(bake)) return false;
    Tolerance tolerance = {0.02f, bake->options->extra ? 0.03f : 0.05f};
    bake->sample_set = light_set_build(scene->arena, scene, &bake->sample_lights, GATE, tolerance);
    bake->patch_set = light_set_build(scene->arena, scene, &bake->patch_lights, GATE, tolerance);
    if (light_set_is_empty(&bake->sample_set) && light_set_is_empty(&bake->patch_set) &&
        !bake->sky_parts.count)
        diag_warning(scene->diag, NO_SOURCE, "no-lights",
                     "the map has no lights; add a light entity or a texture light");
    return true;
}

static void create_patches(Bake *bake) {
    const Scene *scene = &bake->scene;
    double *cell_units = ARENA_RAW(scene->arena, double, scene->surface_count);
    for (int i = 0; i < scene->surface_count; i++)
        cell_units[i] =
            bake->options->subdivide ? max_of(bake->options->chop * bake->rules[i].chop_scale, 1) : TRACE_FAR;
    bake->patches = patches_create(scene, cell_units);
}

static void find_nearby_patches(void *context, int surface, Worker *worker) {
    Bake *bake = context;
    if (bake->scene.surfaces[surface].lit) patches_find_nearby(worker, &bake->patches, &bake->scene, surface);
}

static void add_sky_and_bounce(Bake *bake) {
    const GoldsrcOptions *options = bake->options;
    GatherRules rules = {.reflectors = bake->reflectors,
                         .sky_parts = bake->sky_parts,
                         .bounces = options->bounces,
                         .efficiency = BOUNCE_EFFICIENCY,
                         .back_offset = (float)(options->depth + 2 * SAMPLE_LIFT),
                         .panes = !options->tinted_bounce       ? PANES_CLEAR
                                  : options->coloured_transfers ? PANES_TINT
                                                                : PANES_DIM,
                         .coloured_bounce = options->coloured_transfers,
                         .quality = (float)options->bounce_quality * (options->extra  ? 2
                                                                      : options->fast ? 0.5f
                                                                                      : 1)};
    scene_for_surfaces(&bake->scene, NULL, find_nearby_patches, bake);
    Lights highlights = gather_light(&bake->scene, &bake->patches, &rules);
    if (!highlights.count) return;
    bake->highlight_set =
        light_set_build(bake->scene.arena, &bake->scene, &highlights, 10 * GATE, (Tolerance){0.05f, 0.1f});
    scene_for_surfaces(&bake->scene, "highlights", goldsrc_add_highlights, bake);
}

static uint64_t hash_rules(const Bake *bake) {
    uint64_t hash = HASH_ADD_NUMBERS(HASH_ADD(0, bake->coring), bake->has_negative_lights,
                                     light_set_is_empty(&bake->patch_set));
    for (int i = 0; i < bake->environments.count && !bake->options->sky_fix; i++) {
        int entity = bake->environments.items[i];
        hash = HASH_ADD_NUMBERS(hash, entity,
                                VEC3_ARGS(entity_position(&bake->scene.bsp->entities.items[entity])));
    }
    return hash;
}

static bool map_forbids_lighting(const RadJob *job) {
    const Entity *parameters = entities_find(&job->bsp->entities, "classname", "info_compile_parameters");
    if (!parameters || entity_int(parameters, "hlrad", 1)) return false;
    diag_note(job->diag, parameters->source, "stage-skipped",
              "info_compile_parameters has \"hlrad\" \"0\", so the map is not lit");
    return true;
}

/* Xash3D's own compilers can choose another size of luxel. */
static bool has_usual_luxels(const RadJob *job) {
    enum { RECORD_SIZE = 22, STEP_AT = 16, OTHER_LUXELS = 2 | 8 /* flags of a texinfo */ };
    const Bsp *bsp = job->bsp;
    Bytes records = bsp->xash_lumps[XASH_FACE_INFO];
    bool is_usual = true;
    for (size_t at = 0; at + RECORD_SIZE <= records.size; at += RECORD_SIZE)
        is_usual &= read_u16(&(Reader){records, at + STEP_AT}) == LUXEL_TEXELS;
    for (int i = 0; i < bsp->texinfos.count && records.size; i++)
        is_usual &= !(bsp->texinfos.items[i].flags & OTHER_LUXELS);
    return is_usual || diag_error(job->diag, source_file(bsp->entities.items->source.file), "foreign-bsp",
                                  "this Xash3D map has luxels of its own size, which maprad cannot make; "
                                  "light it with the compiler that built it");
}

/* Other compilers' lumps that are laid out like the old lightmaps would no longer fit. */
static void drop_old_light(const RadJob *job) {
    static const char *const names[] = {"RGBLIGHTING", "LIGHTINGDIR", "LIGHTING_E5BGR9", "DECOUPLED_LM",
                                        "LMSHIFT",     "LMOFFSET",    "LMSTYLE",         "LMSTYLE16"};
    Bsp *bsp = job->bsp;
    int count = bsp->extras.count;
    for (size_t i = 0; i < COUNT_OF(names); i++) bsp_set_extra(job->arena, bsp, names[i], (Bytes){0});
    if (count > bsp->extras.count || bsp->xash_lumps[XASH_LIGHT_DIRECTIONS].size ||
        bsp->xash_lumps[XASH_SHADOWS].size)
        diag_info(job->diag, "the extra lumps that go with the old lightmaps are removed with them");
    bsp->xash_lumps[XASH_LIGHT_DIRECTIONS] = bsp->xash_lumps[XASH_SHADOWS] = (Bytes){0};
}

bool goldsrc_bake(const RadJob *job, RadFiles *files) {
    (void)files;
    if (map_forbids_lighting(job)) return true;
    if (!has_usual_luxels(job)) return false;
    drop_old_light(job);
    goldsrc_undo_embedded_lightmaps(job->bsp);
    Bake bake = {.job = job, .options = &job->options->goldsrc};
    if (!build_scene(&bake) || !find_lights(&bake)) return false;
    create_patches(&bake);
    diag_info(job->diag, "%d faces, %d patches, %d lights", bake.scene.surface_count, bake.patches.count,
              bake.sample_lights.count + bake.patch_lights.count);

    bake.faces = ARENA_NEW(job->arena, FaceLight, bake.scene.surface_count);
    bake.dirt = dirt_rays(80, bake.options->occlusion_depth, true);
    recall_open(&bake.scene, job, hash_rules(&bake));
    scene_for_surfaces(&bake.scene, "direct light", goldsrc_light_surface_directly, &bake);
    patches_join(&bake.scene, &bake.patches);
    add_sky_and_bounce(&bake);

    const Vec3 gamma = bake.options->colour_gamma;
    for (int i = 0; i < 3; i++)
        bake.gamma[i] =
            i && gamma.at[i] == gamma.x ? bake.gamma[0] : power_table(job->arena, 256, gamma.at[i]);
    scene_for_surfaces(&bake.scene, NULL, goldsrc_encode_surface, &bake);
    step_cache_close(bake.scene.steps, true, job->diag);
    return goldsrc_store_lightmaps(&bake) && goldsrc_embed_lightmaps(&bake);
}
