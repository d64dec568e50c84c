#include "settings.h"

const char *const stage_tools[STAGE_COUNT] = {"mapcsg", "mapbsp", "mapvis", "maprad"};

#define FIELD(name) .offset = offsetof(Settings, name)
#define TEXT(name, what) FIELD(name), .kind = OPTION_TEXT, .placeholder = (what)
#define LIST(name, what) FIELD(name), .kind = OPTION_LIST, .placeholder = (what)
static const Option map_rows[] = {
    {"fast", "a draft: mapvis -fast, maprad -fast", FIELD(map.preset), .kind = OPTION_CONSTANT,
     .value = PRESET_FAST},
    {"final", "a release: mapvis -full, maprad -extra", FIELD(map.preset), .kind = OPTION_CONSTANT,
     .value = PRESET_FINAL},
    {"game", "the game, where the map does not show it", TEXT(map.game, "NAME")},
    {"wadpath", "a folder to look for WADs in; may be repeated", LIST(map.wad_folders, "DIR")},
    {"gamedir", "a folder of Quake 3's files and .pk3 archives; may be repeated",
     LIST(map.game_folders, "DIR")},
    {"csg", "flags for mapcsg, separated by blanks; double quotes hold a value that has one",
     LIST(map.stage_flags[STAGE_CSG], "FLAGS")},
    {"bsp", "likewise for mapbsp", LIST(map.stage_flags[STAGE_BSP], "FLAGS")},
    {"vis", "likewise for mapvis", LIST(map.stage_flags[STAGE_VIS], "FLAGS")},
    {"rad", "likewise for maprad", LIST(map.stage_flags[STAGE_RAD], "FLAGS")},
    {"o", "write to this folder, not beside the source", TEXT(map.out_folder, "DIR")},
    {"install", "copy the finished map to this folder, or to the maps folder in it",
     TEXT(map.install_folder, "DIR")},
    {"budget", "fail if the map uses more, as in clipnodes=90%; may be repeated",
     LIST(map.budgets, "NAME=AMOUNT")},
    {"res", "write NAME.res, the files that a server must send", FIELD(map.res)},
    {"zip", "that, and NAME.zip, of the map and those files", FIELD(map.zip)},
    {"content", "a folder with your own models/, sound/ and so on, for -res; may be repeated",
     LIST(map.content_folders, "DIR")},
    {"stock", "a folder of files that come with the game, for -res; may be repeated",
     LIST(map.stock_folders, "DIR")},
    {"noincremental", "compile afresh, and neither read nor write NAME.cache", FIELD(map.no_cache)},
    {"incremental", "reuse what did not change (the default)", FIELD(map.no_cache), .kind = OPTION_OFF},
    {"strict", "fail if there is any warning", FIELD(map.strict)},
    {"chart", "passed to every stage", FIELD(map.chart)},
    {"verbose", "likewise", FIELD(map.verbose)},
    {"low", "likewise", FIELD(map.low_priority)},
    {"nolog", "likewise", FIELD(map.no_log)},
    {"simd", "likewise", TEXT(map.simd, "SET")},
};

static const Option run_rows[] = {
    {"watch", "stay, and compile again whenever a source is saved", FIELD(watch)},
    {"threads", "for all maps together; the default is every core, or those that make has to spare",
     FIELD(threads), .kind = OPTION_INT, .min = -1, .max = 1024},
    {"shard", "compile only every Nth map, starting with the Ith", TEXT(shard, "I/N")},
    {"depfile", "write rules for make or ninja that name the files read", TEXT(depfile, "FILE")},
    {"json", "print one JSON document; messages go to standard error", FIELD(json)},
    {"junit", "write a JUnit report, with a case for each map", TEXT(junit_path, "FILE")},
    {"annotate", "repeat warnings and errors as annotations for GitHub Actions", FIELD(annotate)},
    {"pause", "at a console, wait for Enter before ending", FIELD(pause)},
    {"quiet", "show only notes, warnings and errors", FIELD(quiet)},
    {"help|h", "show this text", FIELD(help)},
    {"reference", "show the flags as the manual's tables", FIELD(reference)},
    {"version", "show the version", FIELD(version)},
};

static const OptionGroup map_group = {"For each map", OPTION_ROWS(map_rows)},
                         run_group = {"For the whole run", OPTION_ROWS(run_rows)};
static const OptionGroup *const groups[] = {&map_group, &run_group};
const OptionSet compile_options = {groups, 2}, compile_map_options = {groups, 1};

bool settings_split(Arena *arena, OptionSet set, int count, char *const *words, Arguments *arguments,
                    Diag *diag) {
    Diag *own = diag_create(arena);
    if (options_split(arena, set, count, words, arguments, own)) return true;
    /* The fault is in the first flag after those that were read. */
    const Flag *last = arguments->flags.count ? &arguments->flags.items[arguments->flags.count - 1] : NULL;
    char *const *word = last ? last->values + last->value_count : words;
    while ((*word)[0] != '-' || !(*word)[1]) word++;
    if (diag_find(own, "unknown-flag"))
        return diag_fail(
            diag, FAILURE_USAGE, NO_SOURCE, "unknown-flag",
            "mapcompile has no flag %s%s; give a stage its own as -csg, -bsp, -vis or -rad \"%s\"", *word,
            set.count < compile_options.count ? " for one map" : "", *word);
    diag_add(diag, own->messages.items[0]);
    return false;
}

/* Every game has these flags, so any target will do. */
bool settings_apply(Arena *arena, OptionSet set, const Arguments *arguments, Settings *settings, Diag *diag) {
    return options_apply(arena, set, arguments, target_for_game(GAME_GOLDSRC), settings, diag);
}

Words words_split(Arena *arena, const char *text, const char *quotes) {
    static const char blanks[] = " \t\r\n\v\f";
    Words words = {0};
    for (text += strspn(text, blanks); *text; text += strspn(text, blanks)) {
        const char *closing = strchr(quotes, *text) ? strchr(text + 1, *text) : NULL;
        size_t length = closing ? (size_t)(closing - ++text) : strcspn(text, blanks);
        ARRAY_PUSH(arena, &words, text_copy(arena, text, length));
        text += length + (closing != NULL);
    }
    return words;
}

static void add_switch(Arena *arena, TextArray *flags, const char *flag, bool on) {
    if (on) ARRAY_PUSH(arena, flags, flag);
}

static void add_value(Arena *arena, TextArray *flags, const char *flag, const char *value) {
    add_switch(arena, flags, flag, value);
    add_switch(arena, flags, value, value);
}

static void add_values(Arena *arena, TextArray *flags, const char *flag, const TextArray *values) {
    for (int i = 0; i < values->count; i++) add_value(arena, flags, flag, values->items[i]);
}

TextArray settings_stage_flags(Arena *arena, const MapSettings *settings, StageId stage) {
    static const char *const presets[][STAGE_COUNT] = {
        [PRESET_FAST] = {[STAGE_VIS] = "-fast", "-fast"}, [PRESET_FINAL] = {[STAGE_VIS] = "-full", "-extra"}};
    TextArray flags = {0};
    add_switch(arena, &flags, presets[settings->preset][stage], presets[settings->preset][stage]);
    add_switch(arena, &flags, settings->no_cache ? "-noincremental" : "-incremental", true);
    add_switch(arena, &flags, "-chart", settings->chart);
    add_switch(arena, &flags, "-strict", settings->strict);
    add_switch(arena, &flags, "-verbose", settings->verbose);
    add_switch(arena, &flags, "-low", settings->low_priority);
    add_switch(arena, &flags, "-nolog", settings->no_log);
    add_value(arena, &flags, "-simd", settings->simd);
    add_value(arena, &flags, "-o", settings->out_folder);
    if (stage == STAGE_CSG) {
        add_value(arena, &flags, "-game", settings->game);
        add_values(arena, &flags, "-wadpath", &settings->wad_folders);
        add_values(arena, &flags, "-gamedir", &settings->game_folders);
    }
    if (stage == STAGE_BSP) add_values(arena, &flags, "-budget", &settings->budgets);
    for (int i = 0; i < settings->stage_flags[stage].count; i++) {
        Words words = words_split(arena, settings->stage_flags[stage].items[i], "\"");
        for (int j = 0; j < words.count; j++) ARRAY_PUSH(arena, &flags, words.items[j]);
    }
    return flags;
}
