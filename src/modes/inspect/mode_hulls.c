/* -trace, -snags, -diff and -simulate. */
#include "core/world/sweep.h"
#include "mapcore/file.h"
#include "modes.h"
#include "modes/physics/script.h"
#include "modes/physics/spots.h"

#define FARTHEST 1e7

/* X Y Z X Y Z [HULL] */
static bool trace_line(Probe *probe, const Level *level, const char *line, Source source) {
    TextArray words = text_split(probe->arena, line, " \t()");
    double numbers[7] = {[6] = probe->options.hull == EVERY_HULL ? 1 : probe->options.hull};
    if (!words.count) return true;
    bool readable = words.count == 6 || words.count == 7;
    for (int i = 0; readable && i < words.count; i++)
        readable = text_is_number(words.items[i], &numbers[i]) && fabs(numbers[i]) < FARTHEST;
    int hull = readable ? (int)numbers[6] : -1, hull_count = game_of_format(probe->bsp.format)->hull_count;
    if (hull < 0 || hull >= hull_count || hull != numbers[6])
        return diag_error(probe->diag, source, "bad-script",
                          "a trace is X Y Z X Y Z, and perhaps a hull from 0 to %d", hull_count - 1);
    SweepPath path = {probe->arena};
    Sweep sweep = sweep_level(level, hull, vec3(numbers[0], numbers[1], numbers[2]),
                              vec3(numbers[3], numbers[4], numbers[5]), &path);
    Answer *answer = &probe->answer;
    answer_row(answer);
    answer_int(answer, "hull", hull);
    answer_number(answer, "fraction", sweep.fraction, 7);
    answer_vector(answer, "end", sweep.end, 5);
    answer_bool(answer, "starts_solid", sweep.starts_solid);
    answer_int(answer, "model", sweep.model);
    if (sweep.hit) {
        answer_vector(answer, "normal", sweep.plane.normal, 6);
        answer_number(answer, "dist", sweep.plane.dist, 5);
        answer_int(answer, "node", sweep.node);
    }
    answer_ints(answer, "passed", &path.nodes);
    return true;
}

bool mode_trace(Probe *probe) {
    const char *given = probe->options.trace;
    bool is_point = text_scan_numbers(given, (double[3]){0}, 3) == 3;
    if (is_point != (options_position(&probe->tool->arguments, "to") > 0))
        return diag_fail(probe->diag, FAILURE_USAGE, NO_SOURCE, "usage",
                         "give -trace X Y Z -to X Y Z, or -trace FILE");
    Lines lines = {
        is_point ? text_format(probe->arena, "%s %.9g %.9g %.9g", given, VEC3_ARGS(probe->options.trace_end))
                 : file_read_text(probe->arena, given, probe->diag),
        source_file(is_point ? "-trace" : given)};
    if (!lines.rest) return false;
    Level level = level_of(probe->arena, &probe->bsp);
    answer_list(&probe->answer, "traces");
    for (const char *line; (line = lines_next(probe->arena, &lines));)
        if (!trace_line(probe, &level, line, lines.source)) return false;
    answer_end_list(&probe->answer);
    return true;
}

static bool report_spots(Probe *probe, const char *key, const Spots *spots, const char *point_file) {
    Answer *answer = &probe->answer;
    if (point_file && !text_ends_nocase(point_file, ".pts"))
        return diag_fail(probe->diag, FAILURE_USAGE, NO_SOURCE, "bad-flag-value",
                         "-pointfile takes a name that ends in .pts");
    answer_int(answer, "count", spots->count);
    answer_list(answer, key);
    for (int i = 0; i < spots->count && (!probe->options.top || i < probe->options.top); i++) {
        const Spot *spot = &spots->items[i];
        answer_row(answer);
        answer_text(answer, "kind", spot->kind);
        answer_int(answer, "hull", spot->hull);
        answer_number(answer, "size", spot->size, 2);
        answer_vector(answer, "position", spot->position, 2);
        answer_vector(answer, "normal", spot->normal, 3);
        answer_number(answer, "area", spot->area, 1);
        answer_int(answer, "model", spot->model);
    }
    answer_end_list(answer);
    if (!point_file) return true;
    return spots->count ? answer_file(answer, "point_file", point_file,
                                      spots_encode_points(probe->arena, spots), probe->diag)
                        : file_remove(point_file, probe->diag);
}

bool mode_snags(Probe *probe) {
    if (!probe->options.hull)
        return diag_fail(probe->diag, FAILURE_USAGE, NO_SOURCE, "bad-flag-value",
                         "hull 0 is the visible surface; name a clip hull");
    Spots spots = spots_of_snags(probe->arena, &probe->bsp, probe->options.hull);
    return report_spots(probe, "snags", &spots,
                        probe->options.point_file ? probe->options.point_file
                                                  : tool_path(probe->tool, ".snags.pts"));
}

bool mode_diff(Probe *probe) {
    const char *path = probe->options.diff;
    Bsp other;
    if (!probe_read(probe->arena, path, &(Bytes){0}, &other, probe->diag)) return false;
    if (game_of_format(other.format) != game_of_format(probe->bsp.format))
        return diag_error(probe->diag, source_file(path), "foreign-bsp",
                          "this map is for another game, whose hulls have other sizes");
    if (other.models.count != probe->bsp.models.count)
        diag_warning(probe->diag, source_file(path), "stale-bsp",
                     "this map has %d models, not %d, so they may be paired wrongly", other.models.count,
                     probe->bsp.models.count);
    Spots spots = spots_of_differences(probe->arena, &probe->bsp, &other, probe->options.hull);
    return report_spots(probe, "differences", &spots, probe->options.point_file);
}

bool mode_simulate(Probe *probe) {
    const char *given = probe->options.simulate;
    bool is_file = file_exists(given) || !strpbrk(given, " ;") || strpbrk(given, "/\\");
    const char *text = is_file ? file_read_text(probe->arena, given, probe->diag) : given;
    return text && script_run(probe->arena, &probe->bsp, text, is_file ? given : "-simulate",
                              probe->tool->verbose, &probe->answer, probe->diag);
}
