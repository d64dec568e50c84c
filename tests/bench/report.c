/* usage: report peers|scaling|crowds RUNS.tsv
 * Prints the runs that the scripts here recorded (see runs.sh) as Markdown tables of medians. */
#include "mapcore/file.h"
#include "mapcore/game.h"
#include <stdio.h>
#include <stdlib.h>

#define OURS "maptools"
#define OWN_INPUT "-"

enum {
    GAME,
    MAP,
    ROW,
    TOOL,
    INPUT,
    KEY_COUNT,
    OUTCOME = KEY_COUNT,
    MICROSECONDS,
    KIB,
    VISIBLE,
    COLUMN_COUNT
};

static const struct {
    const char *name, *title;
} rows[] = {
    {"geometry", "mapcsg + mapbsp"},        {"vis", "mapvis on the peer's .bsp and .prt"},
    {"light", "maprad on the peer's .bsp"}, {"extra", "maprad -extra on the peer's .bsp"},
    {"all", "The whole pipeline"},          {"parse", "Reading a map and making its polygons"},
};

/* Every run of one tool on one job. */
typedef struct {
    const char *const *keys;
    const char *failure; /* null if every run ended well */
    ARRAY(double) times;
    double seconds, mib, visible;
} Result;

typedef ARRAY(Result) Results;

/* A null key matches any. */
static Result *find(const Results *results, const char *const keys[KEY_COUNT]) {
    for (int i = 0; i < results->count; i++) {
        int key = 0;
        while (key < KEY_COUNT && (!keys[key] || text_equals(keys[key], results->items[i].keys[key]))) key++;
        if (key == KEY_COUNT) return &results->items[i];
    }
    return NULL;
}

static int compare_times(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void add_run(Arena *arena, Results *results, const char *const *columns) {
    if (!find(results, columns)) ARRAY_PUSH(arena, results, (Result){.keys = columns});
    Result *result = find(results, columns);
    if (!text_equals(columns[OUTCOME], "ok")) result->failure = columns[OUTCOME];
    ARRAY_PUSH(arena, &result->times, strtod(columns[MICROSECONDS], NULL) / 1e6);
    double *times = result->times.items;
    int count = result->times.count;
    qsort(times, (size_t)count, sizeof *times, compare_times);
    result->seconds = (times[(count - 1) / 2] + times[count / 2]) / 2;
    result->mib = max_of(result->mib, strtod(columns[KIB], NULL) / 1024);
    result->visible = strtod(columns[VISIBLE], NULL);
}

static bool is_good(const Result *result) { return result && !result->failure; }

/* The values of `key` among the results of one game and row, in the order they were first run. */
static TextArray values_of(Arena *arena, const Results *results, int key, const char *game, const char *row) {
    TextArray values = {0};
    for (int i = 0; i < results->count; i++) {
        const char *keys[KEY_COUNT] = {[GAME] = game, [ROW] = row};
        keys[key] = results->items[i].keys[key];
        if (find(results, keys) == &results->items[i]) ARRAY_PUSH(arena, &values, keys[key]);
    }
    return values;
}

static void print_time(const Result *result) {
    if (is_good(result))
        printf(" %.3f |", result->seconds);
    else
        printf(" %s |", result ? result->failure : "");
}

static void print_rule(int number_columns) {
    printf("\n|---|");
    for (int i = 0; i < number_columns; i++) printf("---:|");
    printf("\n");
}

/* One line of a table. Returns our speed as a multiple of the fastest peer's, or 0 if one has none. */
static double print_map(const Results *results, const char *game, const char *row, const char *map,
                        TextArray peers) {
    const Result *fastest = NULL;
    printf("| %s |", map);
    for (int i = 0; i < peers.count; i++) {
        const Result *peer = find(results, (const char *[]){game, map, row, peers.items[i], OWN_INPUT});
        print_time(peer);
        if (is_good(peer) && (!fastest || peer->seconds < fastest->seconds)) fastest = peer;
    }
    const Result *ours =
        fastest ? find(results, (const char *[]){game, map, row, OURS, fastest->keys[TOOL]}) : NULL;
    if (!ours) ours = find(results, (const char *[]){game, map, row, OURS, NULL});
    print_time(ours);
    if (!fastest || !is_good(ours)) {
        if (is_good(ours)) printf(" | %.0f | |", ours->mib);
        printf("\n");
        return 0;
    }
    double ratio = fastest->seconds / ours->seconds;
    printf(" %.1f | %.0f | %.0f |", ratio, ours->mib, fastest->mib);
    if (fastest->visible > 0) printf(" %.3f |", ours->visible / fastest->visible);
    printf("\n");
    return ratio;
}

/* Returns the text for the summary's cell. */
static const char *print_row_table(Arena *arena, const Results *results, const Game *game, size_t row) {
    TextArray maps = values_of(arena, results, MAP, game_names[game->id], rows[row].name);
    TextArray tools = values_of(arena, results, TOOL, game_names[game->id], rows[row].name), peers = {0};
    if (!maps.count) return "";
    for (int i = 0; i < tools.count; i++)
        if (!text_equals(tools.items[i], OURS)) ARRAY_PUSH(arena, &peers, tools.items[i]);
    bool is_vis = text_equals(rows[row].name, "vis");
    printf("\n### %s (%s)\n\n| Map |", rows[row].title, game->title);
    for (int i = 0; i < peers.count; i++) printf(" %s, s |", peers.items[i]);
    printf(" " OURS ", s | Times as fast | MiB | Peer's MiB |%s",
           is_vis ? " Visible sets, of the peer's |" : "");
    print_rule(peers.count + 4 + is_vis);
    double log_sum = 0;
    int compared = 0;
    for (int i = 0; i < maps.count; i++) {
        double ratio = print_map(results, game_names[game->id], rows[row].name, maps.items[i], peers);
        if (ratio > 0) log_sum += log(ratio);
        compared += ratio > 0;
    }
    if (!compared) return "";
    const char *mean = text_format(arena, "%.1f", exp(log_sum / compared));
    return compared == maps.count ? mean
                                  : text_format(arena, "%s (%d of %d maps)", mean, compared, maps.count);
}

static void print_peers(Arena *arena, const Results *results) {
    const char *means[COUNT_OF(rows)][FAMILY_COUNT];
    for (size_t row = 0; row < COUNT_OF(rows); row++)
        for (GameFamily family = 0; family < FAMILY_COUNT; family++)
            means[row][family] = print_row_table(arena, results, game_of_family(family), row);
    printf("\n### Times as fast as the fastest peer (geometric means)\n\n| Stage |");
    for (GameFamily family = 0; family < FAMILY_COUNT; family++)
        printf(" %s |", game_of_family(family)->title);
    print_rule(FAMILY_COUNT);
    for (size_t row = 0; row < COUNT_OF(rows); row++) {
        if (!find(results, (const char *[]){NULL, NULL, rows[row].name, NULL, NULL})) continue;
        printf("| %s |", rows[row].title);
        for (GameFamily family = 0; family < FAMILY_COUNT; family++) printf(" %s |", means[row][family]);
        printf("\n");
    }
}

/* Here a map is named by its brushes, a row by its tool, and a tool by its threads. */
static void print_scaling(Arena *arena, const Results *results) {
    TextArray stages = values_of(arena, results, ROW, NULL, NULL),
              sizes = values_of(arena, results, MAP, NULL, NULL);
    printf(
        "\n| Stage | Brushes | 1 thread, s | 2 threads, s | Speed-up | Serial, %% | MiB | Growth in time | "
        "Growth in memory |");
    print_rule(8);
    for (int stage = 0; stage < stages.count; stage++) {
        const Result *smaller = NULL;
        for (int size = 0; size < sizes.count; size++) {
            const Result *one =
                find(results, (const char *[]){NULL, sizes.items[size], stages.items[stage], "1", NULL});
            const Result *two =
                find(results, (const char *[]){NULL, sizes.items[size], stages.items[stage], "2", NULL});
            printf("| %s | %s |", stages.items[stage], sizes.items[size]);
            print_time(one);
            print_time(two);
            bool whole = is_good(one) && is_good(two);
            /* By Amdahl's law. All that slows two threads counts as serial, so it is an upper bound. */
            if (whole)
                printf(" %.2f | %.0f | %.0f |", one->seconds / two->seconds,
                       max_of(0, 200 * two->seconds / one->seconds - 100), two->mib);
            if (whole && smaller)
                printf(" %.1f | %.1f |", two->seconds / smaller->seconds, two->mib / smaller->mib);
            printf("\n");
            smaller = whole ? two : NULL;
        }
    }
}

/* Each crowd was run with "few" and with "many", which stand in the place of the tool. */
static void print_crowds(Arena *arena, const Results *results) {
    TextArray crowds = values_of(arena, results, MAP, NULL, NULL),
              stages = values_of(arena, results, ROW, NULL, NULL);
    printf("\n| Crowd |");
    for (int stage = 0; stage < stages.count; stage++) printf(" %s, s | Growth |", stages.items[stage]);
    printf(" MiB |");
    print_rule(2 * stages.count + 1);
    for (int crowd = 0; crowd < crowds.count; crowd++) {
        printf("| %s |", crowds.items[crowd]);
        double mib = 0;
        for (int stage = 0; stage < stages.count; stage++) {
            const Result *few =
                find(results, (const char *[]){NULL, crowds.items[crowd], stages.items[stage], "few", NULL});
            const Result *many =
                find(results, (const char *[]){NULL, crowds.items[crowd], stages.items[stage], "many", NULL});
            print_time(many);
            if (is_good(few) && is_good(many)) printf(" %.1f", many->seconds / few->seconds);
            printf(" |");
            if (many) mib = max_of(mib, many->mib);
        }
        printf(" %.0f |\n", mib);
    }
}

int main(int argc, char **argv) {
    Arena *arena = arena_create(NULL, NULL);
    const char *text = argc == 3 ? file_read_text(arena, argv[2], diag_create(arena)) : NULL;
    TextArray lines = text_split(arena, text ? text : "", "\n");
    Results results = {0};
    for (int i = 0; i < lines.count; i++) {
        TextArray columns = text_split(arena, lines.items[i], "\t");
        if (columns.count == COLUMN_COUNT) add_run(arena, &results, columns.items);
    }
    if (!results.count)
        fputs("there are no runs to report; usage: report peers|scaling|crowds RUNS.tsv\n", stderr);
    else if (text_equals(argv[1], "scaling"))
        print_scaling(arena, &results);
    else if (text_equals(argv[1], "crowds"))
        print_crowds(arena, &results);
    else
        print_peers(arena, &results);
    arena_destroy(arena);
    return !results.count;
}
