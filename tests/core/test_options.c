/* Option tables: flags, keys, -help and the reference page. */
#include "core/options/options.h"
#include "test.h"

typedef struct {
    bool extra, shadows;
    int bounces, mode, level;
    double scale, gamma, soft;
    Vec3 ambient;
    const char *lights;
    TextArray paths;
} Settings;

static const char *const modes[] = {"simple", "precise", NULL};

#define FIELD(name) .offset = offsetof(Settings, name)
static const Option flag_rows[] = {
    {"extra|x", "more samples", FIELD(extra)},
    {"noshadows", "no shadows", FIELD(shadows), .kind = OPTION_OFF},
    {"full", "the highest level", FIELD(level), .kind = OPTION_CONSTANT, .value = 4},
    {"mode", "how to clip", FIELD(mode), .kind = OPTION_CHOICE, .choices = modes},
    {"soft", "blur", FIELD(soft), .kind = OPTION_NUMBER, .optional = true, .value = -1},
    {"lights", "a file", FIELD(lights), .kind = OPTION_TEXT, .placeholder = "FILE"},
    {"path", "a folder", FIELD(paths), .kind = OPTION_LIST},
    {"tone", "a scale", FIELD(scale), .kind = OPTION_NUMBER, .families = FAMILY_BIT(FAMILY_QUAKE)},
    {"tone", "a gamma", FIELD(gamma), .kind = OPTION_NUMBER, .families = FAMILY_BIT(FAMILY_GOLDSRC)},
    {"lit", "colour", FIELD(extra), .families = FAMILY_BIT(FAMILY_QUAKE)},
    {"sparse", "memory is no longer short", .kind = OPTION_IGNORED, .arguments = 1},
};
static const Option key_rows[] = {
    {"bounce", "reflections", FIELD(bounces), .kind = OPTION_INT, .min = 0, .max = 100},
    {"ambient", "light everywhere", FIELD(ambient), .kind = OPTION_VECTOR},
};
static const OptionGroup flag_group = {"Flags", OPTION_ROWS(flag_rows)};
static const OptionGroup key_group = {"Keys", OPTION_ROWS(key_rows), .as_keys = true};
static const OptionGroup *const groups[] = {&flag_group, &key_group};
static const OptionSet option_set = {groups, 2};

typedef struct {
    bool ok;
    Arguments arguments;
    Settings settings;
} Parsed;

/* The words of `line` are separated by commas. */
static Parsed parse(Test *t, const char *line, const Game *game) {
    TextArray words = text_split(t->arena, line, ",");
    Parsed parsed = {.settings = {.shadows = true, .bounces = 8}};
    parsed.ok = options_split(t->arena, option_set, words.count, (char *const *)words.items,
                              &parsed.arguments, t->diag) &&
                options_apply(t->arena, option_set, &parsed.arguments, game, &parsed.settings, t->diag);
    return parsed;
}

/* Starts a case in which `line` must be accepted, and name the one map `name`. */
static Settings accepted(Test *t, const char *line, const char *name) {
    test_case(t, "%s", line);
    Parsed parsed = parse(t, line, game_of(GAME_GOLDSRC));
    if (EXPECT(t, parsed.ok && parsed.arguments.names.count == 1))
        EXPECT_TEXT(t, parsed.arguments.names.items[0], name);
    return parsed.settings;
}

static void test_values(Test *t) {
    EXPECT(t, accepted(t, "-extra,dock", "dock").extra);
    EXPECT(t, accepted(t, "dock,--X", "dock").extra);
    EXPECT(t, !accepted(t, "-extra,0,dock", "dock").extra);
    EXPECT(t, accepted(t, "-extra,0", "0").extra);
    EXPECT(t, !accepted(t, "-noshadows,dock", "dock").shadows);
    EXPECT_EQ(t, accepted(t, "-full,dock", "dock").level, 4);
    EXPECT_EQ(t, accepted(t, "-bounce,1,dock,-bounce,2", "dock").bounces, 2);
    EXPECT_EQ(t, accepted(t, "-mode,PRECISE,dock", "dock").mode, 1);
    EXPECT_EQ(t, accepted(t, "-soft,dock", "dock").soft, -1);
    EXPECT_EQ(t, accepted(t, "-soft,-2.5,dock", "dock").soft, -2.5);
    EXPECT_EQ(t, accepted(t, "-soft,2", "2").soft, -1);
    EXPECT_EQ(t, accepted(t, "-ambient,1,-2,3,dock", "dock").ambient.y, -2);
    EXPECT_EQ(t, accepted(t, "-ambient,1 2 3,dock", "dock").ambient.z, 3);
    EXPECT_TEXT(t, accepted(t, "-lights,my lights.rad,my dock", "my dock").lights, "my lights.rad");
    TextArray paths = accepted(t, "-path,a,dock,-path,b", "dock").paths;
    if (EXPECT_EQ(t, paths.count, 2)) EXPECT_TEXT(t, paths.items[1], "b");
    accepted(t, "-sparse,4,dock", "dock");
    EXPECT_MESSAGE(t, "flag-without-effect", "-sparse has no effect: memory is no longer short");

    test_case(t, "the last position of a flag");
    Arguments arguments = parse(t, "-x,-full,-extra,dock", NULL).arguments;
    EXPECT_EQ(t, options_position(&arguments, "extra|x"), 3);
    EXPECT_EQ(t, options_position(&arguments, "soft"), 0);
}

static void test_refusals(Test *t) {
    static const struct {
        const char *line, *name, *text;
    } cases[] = {
        {"-bonuce,2,dock", "unknown-flag", "the nearest is -bounce"},
        {"-ext,dock", "unknown-flag", "there is no flag -ext"},
        {"dock,-bounce", "bad-flag-value", "-bounce needs a number"},
        {"-bounce,dock", "bad-flag-value", "-bounce needs a number"},
        {"-bounce,2x,dock", "bad-flag-value", "-bounce needs a number"},
        {"-bounce,101,dock", "bad-flag-value", "from 0 to 100, not \"101\""},
        {"-tone,nan,dock", "bad-flag-value", "-tone needs a number"},
        {"-ambient,1,2,dock", "bad-flag-value", "three numbers"},
        {"-mode,presice,dock", "bad-flag-value", "the nearest is precise"},
        {"dock,-lights", "bad-flag-value", "needs a value"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_case(t, "%s is refused", cases[i].line);
        EXPECT(t, !parse(t, cases[i].line, game_of(GAME_QUAKE)).ok);
        EXPECT_MESSAGE(t, cases[i].name, cases[i].text);
        EXPECT_EQ(t, t->diag->failure, FAILURE_USAGE);
    }
}

static void test_games(Test *t) {
    test_case(t, "the game decides what a flag means");
    Settings quake = parse(t, "-tone,2,-lit,dock", game_of(GAME_QUAKE)).settings;
    EXPECT(t, quake.scale == 2 && quake.gamma == 0 && quake.extra);
    EXPECT_EQ(t, t->diag->messages.count, 0);
    Settings goldsrc = parse(t, "-tone,2,-lit,dock", game_of(GAME_GOLDSRC)).settings;
    EXPECT(t, goldsrc.scale == 0 && goldsrc.gamma == 2 && !goldsrc.extra);
    EXPECT_MESSAGE(t, "flag-without-effect", "-lit has no effect: it is not for GoldSrc");

    test_case(t, "before the game is known, only every game's flags are stored");
    Settings early = parse(t, "-tone,2,-bounce,3,-sparse,1,dock", NULL).settings;
    EXPECT(t, early.scale == 0 && early.gamma == 0 && early.bounces == 3);
    EXPECT_EQ(t, t->diag->messages.count, 0);
}

static Settings with_key(Test *t, const char *key, const char *value) {
    test_case(t, "the key \"%s\" \"%s\"", key, value);
    Entity world = {.source = source_line("dock.map", 1)};
    ARRAY_PUSH(t->arena, &world.pairs, (KeyValue){key, value, 7});
    Settings settings = {.bounces = 8};
    options_apply_keys(t->arena, option_set, &world, game_of(GAME_QUAKE), &settings, t->diag);
    return settings;
}

static void test_keys(Test *t) {
    EXPECT_EQ(t, with_key(t, "_bounce", "3").bounces, 3);
    EXPECT_EQ(t, with_key(t, "ambient", "1 2 3").ambient.y, 2);
    EXPECT_EQ(t, with_key(t, "bounce", "").bounces, 8);
    EXPECT(t, !with_key(t, "_extra", "1").extra);
    EXPECT_EQ(t, with_key(t, "_bounce", "500").bounces, 100);
    EXPECT_MESSAGE(t, "bad-key-value", "dock.map:7: warning");
    EXPECT_EQ(t, with_key(t, "_bounce", "many").bounces, 8);
    EXPECT_MESSAGE(t, "bad-key-value", "it is ignored");
}

static void test_pages(Test *t) {
    test_case(t, "-help and the reference show each row");
    Writer help = {.arena = t->arena}, page = help;
    options_write_help(&help, option_set);
    options_write_markdown(&page, option_set);
    const char *help_text = writer_text(&help), *page_text = writer_text(&page);
    for (size_t i = 0; i < COUNT_OF(flag_rows); i++) {
        EXPECT_CONTAINS(t, help_text, flag_rows[i].help);
        EXPECT_CONTAINS(t, page_text, flag_rows[i].help);
    }
    EXPECT_CONTAINS(t, help_text, "\nKeys:\n  -bounce N ");
    EXPECT_CONTAINS(t, help_text, "-soft [X]");
    EXPECT_CONTAINS(t, page_text, "| `-extra, -x` | more samples |\n");
    EXPECT_CONTAINS(t, page_text, "| `-tone X` | Quake: a scale |\n");
}

void test_options(Test *t) {
    test_values(t);
    test_refusals(t);
    test_games(t);
    test_keys(t);
    test_pages(t);
}
