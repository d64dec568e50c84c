/* -info, -check and -point. */
#include "core/formats/bsp/bsp_layout.h"
#include "core/world/sight.h"
#include "core/world/validity/validate.h"
#include "mapcore/file.h"
#include "modes.h"
#include "modes/common/cliptype.h"

static bool choose_engine(const Probe *probe, Engine *engine) {
    return engine_choose(probe->arena, &probe->bsp, &probe->tool->engine_flags, engine, probe->diag);
}

static void report_lump(Answer *answer, const char *name, size_t size) {
    answer_row(answer);
    answer_text(answer, "name", name);
    answer_int(answer, "bytes", (int64_t)size);
}

static void report_lumps(Probe *probe) {
    const BspFormat *format = bsp_format(probe->bsp.format);
    answer_list(&probe->answer, "lumps");
    for (int i = 0; i < format->lumps->count; i++)
        report_lump(&probe->answer, format->lumps->rows[i].name,
                    read_u32(&(Reader){probe->file, (size_t)bsp_directory_entry(format, i) + 4}));
    for (int i = 0; i < probe->bsp.extras.count; i++)
        report_lump(&probe->answer, probe->bsp.extras.items[i].name, probe->bsp.extras.items[i].data.size);
    answer_end_list(&probe->answer);
}

static void report_budgets(Probe *probe, const Engine *engine) {
    Answer *answer = &probe->answer;
    Usage usage = engine_measure(probe->arena, engine, &probe->bsp, true);
    answer_text(answer, "engine", engine->title);
    answer_list(answer, "budgets");
    for (Budget budget = 0; budget < BUDGET_COUNT; budget++) {
        int64_t limit = engine_limit(engine, probe->bsp.format, budget);
        if (!budget_is_listed(engine, budget)) continue;
        answer_row(answer);
        answer_text(answer, "name", budget_name(budget));
        answer_int(answer, "used", usage.used[budget]);
        if (limit == INT32_MAX) continue;
        answer_int(answer, "limit", limit);
        answer_number(answer, "percent", 100.0 * (double)usage.used[budget] / (double)limit, 1);
    }
    answer_end_list(answer);
}

static void report_textures(Probe *probe) {
    const Bsp *bsp = &probe->bsp;
    Answer *answer = &probe->answer;
    int *faces = ARENA_NEW(probe->arena, int, bsp->textures.count);
    for (int i = 0; i < bsp->faces.count; i++)
        faces[bsp->texinfos.items[bsp->faces.items[i].texinfo].texture]++;
    answer_list(answer, "textures");
    for (int i = 0; i < bsp->textures.count; i++) {
        const Texture *texture = &bsp->textures.items[i];
        answer_row(answer);
        answer_text(answer, "name", texture->name);
        answer_int(answer, "width", texture->width);
        answer_int(answer, "height", texture->height);
        answer_int(answer, "faces", faces[i]);
        answer_bool(answer, "embedded", texture->mips[0] != NULL);
    }
    answer_end_list(answer);
    TextArray wads = text_split(probe->arena, entity_text(bsp->entities.items, "wad"), ";");
    answer_texts(answer, "wads", &wads);
}

static void report_shaders(Probe *probe) {
    const Bsp *bsp = &probe->bsp;
    Answer *answer = &probe->answer;
    int *surfaces = ARENA_NEW(probe->arena, int, bsp->shaders.count), curves = 0, clusters = -1, areas = -1;
    for (int i = 0; i < bsp->surfaces.count; i++) {
        surfaces[bsp->surfaces.items[i].shader]++;
        curves += bsp->surfaces.items[i].kind == SURFACE_CURVE;
    }
    for (int i = 1; i < bsp->leaves.count; i++) {
        clusters = max_int(clusters, bsp->leaves.items[i].cluster);
        areas = max_int(areas, bsp->leaves.items[i].area);
    }
    answer_int(answer, "brushes", bsp->brushes.count);
    answer_int(answer, "curves", curves);
    answer_int(answer, "fogs", bsp->fogs.count);
    answer_int(answer, "clusters", (int64_t)clusters + 1);
    answer_int(answer, "areas", (int64_t)areas + 1);
    answer_list(answer, "shaders");
    for (int i = 0; i < bsp->shaders.count; i++) {
        answer_row(answer);
        answer_text(answer, "name", bsp->shaders.items[i].name);
        answer_int(answer, "surfaces", surfaces[i]);
        answer_int(answer, "surface_flags", bsp->shaders.items[i].surface_flags);
        answer_int(answer, "contents", bsp->shaders.items[i].contents);
    }
    answer_end_list(answer);
}

bool mode_info(Probe *probe) {
    const Bsp *bsp = &probe->bsp;
    Answer *answer = &probe->answer;
    Engine engine;
    if (!choose_engine(probe, &engine)) return false;
    answer_text(answer, "game", game_names[game_of_format(bsp->format)->id]);
    answer_text(answer, "format", bsp_format(bsp->format)->name);
    answer_int(answer, "bytes", (int64_t)probe->file.size);
    answer_int(answer, "entities", bsp->entities.count);
    answer_vector(answer, "mins", bsp->models.items[0].box.min, 3);
    answer_vector(answer, "maxs", bsp->models.items[0].box.max, 3);
    if (game_of_format(bsp->format)->has_cliptypes) {
        CliptypeGuess guess = cliptype_guess(probe->arena, bsp);
        answer_texts(answer, "possible_cliptypes", &guess.names);
        answer_int(answer, "slopes_measured", guess.slopes);
        answer_int(answer, "edges_measured", guess.edges);
    }
    report_lumps(probe);
    report_budgets(probe, &engine);
    (bsp_has_surfaces(bsp) ? report_shaders : report_textures)(probe);
    return true;
}

bool mode_check(Probe *probe) {
    Engine engine;
    if (!choose_engine(probe, &engine)) return false;
    Source source = source_file(probe->path);
    Findings findings = validate_findings(probe->arena, &probe->bsp);
    TextArray rules = {0};
    for (int i = 0; i < findings.count; i++) {
        ARRAY_PUSH(probe->arena, &rules, findings.items[i].rule);
        if (findings.items[i].is_harmful)
            diag_error(probe->diag, source, "invalid-bsp", "%s; compile the map again",
                       findings.items[i].text);
        else
            diag_warning(probe->diag, source, "untidy-bsp", "%s", findings.items[i].text);
    }
    /* A player's WADs lie in the game's folder, above that of the maps. */
    TextArray folders = probe->options.wad_folders;
    ARRAY_PUSH(probe->arena, &folders, path_folder(probe->arena, probe->path));
    ARRAY_PUSH(probe->arena, &folders, path_join(probe->arena, path_folder(probe->arena, probe->path), ".."));
    engine_check(probe->arena, &engine, &probe->bsp,
                 (EngineCheck){probe->path, .warns = true, .wad_folders = &folders, .broken_rules = &rules},
                 probe->diag);
    answer_texts(&probe->answer, "broken_rules", &rules);
    answer_bool(&probe->answer, "valid", !probe->diag->error_count);
    return !probe->diag->error_count;
}

static void report_contents(Probe *probe, const Entity *entity) {
    int model = max_int(entity_model(entity), 0);
    Vec3 point =
        model ? vec3_sub(probe->options.point, entity_vector(entity, "origin")) : probe->options.point;
    TextArray names = {0};
    bool is_inside = !model;
    for (int hull = 0; hull < game_of_format(probe->bsp.format)->hull_count; hull++) {
        Contents contents = bsp_contents_at(&probe->bsp, model, hull, point);
        is_inside |= contents != CONTENTS_EMPTY;
        ARRAY_PUSH(probe->arena, &names, contents_name(contents));
    }
    if (!is_inside) return;
    answer_row(&probe->answer);
    answer_int(&probe->answer, "model", model);
    answer_text(&probe->answer, "classname", entity_class(entity));
    answer_texts(&probe->answer, "hulls", &names);
}

bool mode_point(Probe *probe) {
    const Bsp *bsp = &probe->bsp;
    Answer *answer = &probe->answer;
    int leaf = bsp_leaf_at(bsp, 0, probe->options.point);
    Sight sight = sight_from_leaf(probe->arena, bsp, leaf);
    answer_int(answer, "leaf", leaf);
    answer_vector(answer, "mins", bsp->leaves.items[leaf].box.min, 3);
    answer_vector(answer, "maxs", bsp->leaves.items[leaf].box.max, 3);
    answer_list(answer, "contents");
    for (int i = 0; i < bsp->entities.count; i++)
        if (!i || entity_model(&bsp->entities.items[i]) > 0) report_contents(probe, &bsp->entities.items[i]);
    answer_end_list(answer);
    answer_int(answer, "leaves_seen", sight.leaves);
    answer_int(answer, "world_leaves", bsp->models.items[0].leaf_count);
    answer_int(answer, "faces_seen", sight.faces);
    answer_int(answer, "world_faces", bsp->models.items[0].face_count);
    return true;
}
