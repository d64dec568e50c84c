/* No work is lost, and no wrong map is left with exit code 0: plans, provenance, side files and transactions.
 * test_days.c mixes all of this at random. */
#define _XOPEN_SOURCE 700
#include "cli/files/map_files.h"
#include "cli/stages/stage_cache.h"
#include "core/base/system/system.h"
#include "support/runs/process.h"
#include "support/runs/shell.h"
#include "support/sketch.h"
#include <signal.h>

#define LAMP "@light origin=0 0 64;_light=255 200 200 60"
#define RED_LAMP "@light origin=0 0 64;_color=1 0 0"
#define OUTSIDE "| @info_note origin=500 0 0"
/* The command must fail as a usage error, and change no file. */
#define UNTOUCHED(command)                                                                                   \
    "before=$(snapshot); " command "; code=$?; test \"$before\" = \"$(snapshot)\" && exit $code"
#define BY_HAND(flags) "for s in csg bsp vis rad; do map$s " flags " || exit; done; "

/* m (GoldSrc) and q (Quake) are compiled, with copies in good/. The .src files are other versions of them. */
static const char *compiled_maps(Test *t) {
    const char *folder = shell_folder(t);
    shell_write_map(t, folder, "m.map", "wad=goldsrc.wad;message=old", LAMP);
    shell_write_map(t, folder, "new.src", "wad=goldsrc.wad;message=renewed",
                    "box 0 0 0 16 16 16 stone |" LAMP);
    shell_write_map(t, folder, "leak.src", "wad=goldsrc.wad", LAMP OUTSIDE);
    shell_write_map(t, folder, "keys.src", "wad=goldsrc.wad",
                    LAMP "| @info_compile_parameters hlvis=1;hlrad=1;nocliphull=1;cliptype=3");
    shell_write_map(t, folder, "q.map", "wad=quake.wad", RED_LAMP);
    shell_write_map(t, folder, "white.src", "wad=quake.wad", "@light origin=0 0 64");
    shell_write_map(t, folder, "qleak.src", "wad=quake.wad", RED_LAMP OUTSIDE);
    expect_run(t, folder, "mapcompile m q && mkdir -p good game/maps && cp m.bsp q.bsp q.lit good",
               FAILURE_NONE, "2 compiled");
    return folder;
}

static const ShellCase plans[] = {
    {"a bad flag for the last stage", UNTOUCHED("mapcompile q -rad -nosuch"), FAILURE_USAGE,
     "no flag -nosuch"},
    {"a bad value", UNTOUCHED("mapcompile q -vis '-level 9'"), FAILURE_USAGE, "-level takes"},
    {"a stray word", UNTOUCHED("mapcompile q -bsp 'leakonly'"), FAILURE_USAGE, "\"leakonly\" is no flag"},
    {"a mode among a stage's flags", UNTOUCHED("mapcompile q -bsp -info"), FAILURE_USAGE, "run it alone"},
    {"a bad flag for one map of a pack",
     "echo '-csg -x' >q.flags; cp new.src m.map;" UNTOUCHED("mapcompile ."), FAILURE_USAGE,
     "q.map: error: mapcsg does not take"},
    {"-junit over a list", "echo m >all.txt;" UNTOUCHED("mapcompile -junit all.txt all.txt q"), FAILURE_USAGE,
     "would overwrite"},
    {"-logfile over a WAD", UNTOUCHED("maprad -logfile goldsrc.wad m"), FAILURE_USAGE, "would overwrite"},
    {"-logfile over a script", "echo 'mapcsg m' >go.sh;" UNTOUCHED("maprad -logfile go.sh m"), FAILURE_USAGE,
     "would overwrite"},
    {"-depfile over a product", UNTOUCHED("mapcompile -depfile ./game/../m.lux m"), FAILURE_USAGE,
     "writes too"},
    {"reports replace their own kind",
     "for i in 1 2; do mapcompile -junit j -depfile d -rad '-logfile l' m || exit; done"},
    {"a report to a device", "mapcompile -quiet -junit /dev/null m && test -c /dev/null"},
    {"an output that is a link to the source", "rm m.bsp; ln -s m.map m.bsp;" UNTOUCHED("mapcompile m"),
     FAILURE_USAGE, "[file-exists]"},
    {"two maps for one game", "mkdir a; cp m.map a;" UNTOUCHED("mapcompile -install game m a"), FAILURE_USAGE,
     "would both become game/maps/m.bsp"},
    {"two spellings of one folder",
     "mkdir a; cp m.map a; ln -s game link; printf 'm -o game/new\\na/m -o ./link/new/\\n' "
     ">all.txt;" UNTOUCHED("mapcompile all.txt"),
     FAILURE_USAGE, "all.txt:2: error: m.map and a/m.map would both become"},
    {"*.bsp", UNTOUCHED("mapvis *.bsp || maprad *.bsp || mapcompile *.bsp"), FAILURE_USAGE,
     "holds another map"},
    {"the same walls with other entities",
     "sed s/.old.$/\\\"night\\\"/ m.map >n.map; mapcompile n;" UNTOUCHED("maprad m.bsp n.bsp"), FAILURE_USAGE,
     "holds another map"},
    {"a copy is renewed",
     "maprad m.bsp lit.bsp && cp new.src m.map && mapcompile m && maprad m.bsp lit.bsp && cmp m.bsp lit.bsp"},
    {"any source becomes test.bsp",
     "for n in q m; do mapcompile $n test.bsp && cmp test.bsp $n.bsp || exit; done; test ! -e test.lit"},
    {"an output name keeps the .rad files",
     "mkdir a; cp m.map a; for r in lights m; do echo 'stone 255 255 255 40' >a/$r.rad; mapcompile a/m && "
     "mapcompile a/m game/n.bsp && "
     "! cmp -s a/m.bsp m.bsp && cmp a/m.bsp game/n.bsp && maprad game/n.bsp && cmp a/m.bsp game/n.bsp && rm "
     "a/$r.rad || exit; done"},
    {"so does an editor's export",
     "echo 'stone 255 255 255 40' >m.rad; mkdir b; cp m.map b; mapcompile m;" BY_HAND(
         "-o b b/m.map m.bsp") "cmp m.bsp b/m.bsp"},
    {"but not a map that only gets another name",
     "mkdir a; cp m.map a; echo 'stone 9 9 9 400' >a/m.rad; mapcompile a/m && mapcompile -o a a/m n.bsp && "
     "cmp a/m.bsp a/n.bsp"},
    {"Quake's lights.rad lies beside the source",
     "mkdir a; cp q.map a; echo 'stone 0 255 0 99' >a/lights.rad; mapcompile a/q && ! cmp -s a/q.lit q.lit"},
    {"so may entities.void",
     "mkdir a; cp leak.src a/m.map; echo info_note >a/entities.void; mapcompile -o out a/m"},
    {"and the folders of NAME.flags",
     "mkdir -p a/wads; mv m.map a; mv goldsrc.wad a/wads; echo -wadpath wads >a/m.flags; mapcompile a/m"},
    {"a file of lights that is not there", "maprad -lights gone m", FAILURE_INPUT, "[missing-file]"},
    {"a bad flag is reported in JSON too",
     "for t in mapvis mapcompile; do $t -x -json q 2>/dev/null; done | grep -c '\"name\": \"unknown-flag' | "
     "sed s/^/n:/",
     FAILURE_NONE, "n:2"},
    {"a .rad beside the output", "touch game/m.rad; mapcompile -o game m", FAILURE_NONE, "[misplaced-file]"},
    {"names like flags", "mv m.map ./-old.map; mapcompile . && mapcompile -old.map && mapcompile -- -old && "
                         "cmp ./-old.bsp m.bsp"},
    {"names like comments",
     "cp m.map '#1.map'; cp m.map ./-2.map; printf '%s\\n' '#1.map' '#m.map' '-2' '\"#1\" -o \"#out\" # not "
     "m' >all.txt; mapcompile all.txt && test -s '#out/#1.bsp'",
     FAILURE_NONE, "3 compiled, 0 up"},
    {"names like patterns", "cp m.map 'a[1].map'; mapcompile -depfile d 'a[1]'; cat d", FAILURE_NONE,
     "  a\\[1].map \\"},
    {"-final outranks NAME.flags", "mapcompile -final m; cp m.bsp final; echo '-vis -fast -rad -fast' "
                                   ">m.flags; mapcompile -final m && cmp m.bsp final"},
    {"the map outranks no flag", "cp keys.src m.map; mapcompile m", FAILURE_NONE, "asks for fast visibility"},
    {"flags outrank the map",
     "sed 's/\"hlvis\" \"1/\"hlvis\" \"3/; s/\"hlrad\" \"1/\"hlrad\" \"2/; s/hull\" \"1/hull\" \"0/; "
     "s/type\" \"3/type\" \"4/' keys.src >k.map; cp keys.src m.map; "
     "mapcompile -final -csg '-noclip 0 -cliptype legacy' -bsp '-noclip 0' -rad '-bounce 8' m k && cmp -l "
     "m.bsp k.bsp | wc -l | tr -d ' ' | sed s/^/differ:/",
     FAILURE_NONE, "differ:4\n"},
    {"-leakonly stops only at a leak",
     "for v in 0 1; do rm m.bsp; mapcompile -bsp \"-leakonly $v\" m && cmp m.bsp good/m.bsp || exit; done"},
    {"-litonly would leave a new map unlit",
     "mapcompile -rad -litonly q; code=$?; cmp q.bsp good/q.bsp && exit $code", FAILURE_USAGE},
    {"the source that was saved last",
     "cp new.src n.map; mapcsg -convert m.rmf n.map; touch -t 200001010000 m.map; mkdir a; cp -p m.map m.rmf "
     "a; mapcompile a && mapcompile m && "
     "grep -q renewed a/m.bsp && grep -q renewed m.bsp && mapcsg m.map",
     FAILURE_NONE, "[newer-source]"},
    {"an export that was saved with it",
     "cp new.src n.map; touch m.map; mapcsg -convert m.rmf n.map; mapcompile m && cmp m.bsp good/m.bsp"},
};

#define ALL_REFUSE "for s in bsp vis rad; do ! map$s $f m || exit; done; cmp m.bsp good/m.bsp"

static const ShellCase provenances[] = {
    {"a mistyped flag stops the later stages", "cp new.src m.map; mapcsg -nowadtexturs m;" ALL_REFUSE,
     FAILURE_NONE, "[earlier-failure]"},
    {"though the source is the same, and no log is kept", "f=-nolog; mapcsg $f -wadpth . m;" ALL_REFUSE},
    {"or the map is another compiler's", "rm -r m.cache; mapcsg -x m;" ALL_REFUSE},
    {"a mapvis that fails stops maprad",
     "mapbsp m; mapvis -fats m; ! maprad m && mapvis m && maprad m && cmp m.bsp good/m.bsp", FAILURE_NONE,
     "mapvis failed on this map"},
    {"but not on a map that may leak",
     "cp leak.src m.map; mapcsg m && mapbsp -allowleak m && ! mapvis m && maprad m"},
    {"mapbsp does not take the old map's entities",
     "sed s/\\\"old/\\\"new/ m.map >n; mv n m.map; mapcsg m; rm m.bs_; mapbsp m", FAILURE_INPUT,
     "m.bs_: error: "},
    {"a save stops them", BY_HAND("m") "cp new.src m.map;" ALL_REFUSE, FAILURE_NONE,
     "m.map: error: this has changed"},
    {"also after mapcompile", "cp new.src m.map;" ALL_REFUSE},
    {"without a record the times tell", "rm -r m.cache; touch -t 200001010000 m.bsp; maprad m", FAILURE_INPUT,
     "[stale-bsp]"},
    {"a save of the same text does not",
     "touch -t 203001010000 m.map; mapbsp m && mapvis m && maprad m && cmp m.bsp good/m.bsp"},
    {"-allowstale", "cp new.src m.map; mapcsg m; maprad -allowstale m && cmp m.bsp good/m.bsp"},
    {"a map that another takes in", "cp white.src a.map; mapcsg -add a.map q && echo >>a.map && mapbsp q",
     FAILURE_INPUT, "a.map: error: this has changed"},
    {"another source's files", "mapcsg q test.bsp; mapbsp m.map test.bsp", FAILURE_INPUT,
     "was compiled from q.map"},
    {"a folder that has moved", "mkdir a; mv m.* a; cd a; maprad m && cp ../new.src m.map && maprad m",
     FAILURE_INPUT, "this has changed"},
    {"a map that another compiler has replaced",
     "cp new.src m.map; mapcompile m n.bsp; cp n.bsp m.bsp; mapvis m"},
    {"relighting needs the WADs",
     "rm goldsrc.wad; maprad m && cmp m.bsp good/m.bsp && rm -r m.cache && maprad m", FAILURE_INPUT,
     "stone is in no WAD"},
    {"-o with the name of an older .bsp",
     "cp new.src m.map; mapcsg -o out m.map; for s in bsp vis rad; do map$s -o out m.bsp || exit; done; "
     "mapcompile m && cmp m.bsp out/m.bsp"},
    {"-o goes on with its copy",
     "mapbsp m; mapvis -o out m.bsp && maprad -o out m.bsp && cmp out/m.bsp good/m.bsp"},
    {"a copy takes its side files along", "echo old | tee c.lux >c.pts; mapvis q.bsp c.bsp && cmp c.lit "
                                          "q.lit && cmp c.prt q.prt && test ! -e c.lux -a ! -e c.pts"},
    {"so does -litonly", "maprad -litonly q.bsp c.bsp && cmp c.bsp q.bsp && test -s c.lit"},
    {"and -import", "mapbsp -export q.ent q && mapbsp -import q.ent q.bsp c.bsp && cmp c.lit q.lit"},
    {"a new map takes the old .res and .zip away",
     "mapcompile -zip m; cp new.src m.map; mapcompile m; test ! -e m.res -a ! -e m.zip"},
    {"the same map does not", "mapcompile -zip m; mapcompile m; test -s m.res -a -s m.zip"},
    {"new light takes only the .zip", "mapcompile -zip m; maprad -scale 3 m; test -s m.res -a ! -e m.zip"},
};

static const ShellCase transactions[] = {
    {"a leak leaves the last good map",
     "cp qleak.src q.map; mapcompile q; code=$?; cmp q.bsp good/q.bsp && cmp q.lit good/q.lit && test -s "
     "q.pts -a -s q.lin -a -s q.leak.bsp && exit $code",
     FAILURE_LEAK, "q.bsp is as it was; wrote q.err, .leak.bsp, .lin and .pts"},
    {"whose files go with it",
     "cp m.map sealed; cp leak.src m.map; mapcompile m; cp sealed m.map; mapcompile m; ls -d m.* | tr '\\n' "
     "' '",
     FAILURE_NONE, "\nm.bsp m.cache m.ext m.jack.prt m.log m.map m.prt "},
    {"a map of that name stays", "cp m.map m.leak.map; mapcompile . && cp leak.src m.map && ! mapcompile m "
                                 "&& mapcsg m && cmp m.leak.bsp good/m.bsp"},
    {"-allowleak gives a lit map", "cp leak.src m.map; mapcompile -bsp -allowleak m && test -s m.pts -a ! -e "
                                   "m.prt && cp m.bsp lit && maprad m && cmp m.bsp lit"},
    {"a fault of the last stage leaves the last good map",
     "echo 'stone 1 1 1 9' >m.rad; mapcompile -rad '-lights gone' m; code=$?; cmp m.bsp good/m.bsp "
     "&& exit $code",
     FAILURE_INPUT},
    {"so does a budget",
     "cp new.src m.map; mapcompile -budget faces=6 m; code=$?; cmp m.bsp good/m.bsp && exit $code",
     FAILURE_LIMIT, "\nm.bsp: error: "},
    {"make tries a failed map again",
     "rm m.bsp; echo x >m.res; printf 'm.bsp:\\n\\tmapcompile -depfile m.d -zip m\\n-include m.d\\n' "
     ">Makefile; make; cp good/m.bsp .; make -q",
     1},
    {"a folder in the way of one file",
     "mkdir m.lit; cp q.map m.map; mapcompile m; code=$?; cmp m.bsp good/m.bsp && exit $code",
     FAILURE_SYSTEM},
    {"a link into the game", "rm q.bsp; ln -s game/maps/g.bsp q.bsp; mapcompile q && test -h q.bsp && cmp "
                             "game/maps/g.bsp good/q.bsp && cmp game/maps/g.lit good/q.lit && "
                             "cp white.src q.map && " BY_HAND("q") "test -h q.bsp -a ! -e game/maps/g.lit"},
    {"that -install names too",
     "rm q.bsp; ln -s game/maps/q.bsp q.bsp; mapcompile -install game q && cmp game/maps/q.lit good/q.lit"},
    {"a stage installs the map with its light",
     "maprad -install game q && cmp game/maps/q.lit good/q.lit && cp white.src q.map && ! maprad -install "
     "game q && mapcsg q && mapbsp q && "
     "maprad -install game/maps/. q && cmp q.bsp game/maps/q.bsp && test ! -e game/maps/q.lit"},
    {"a log that cannot be written", "rm m.log; mkdir m.log; mapvis m", FAILURE_SYSTEM,
     "cannot write the log"},
    {"the folder stays clean", BY_HAND("m") "mapcompile m >said; ls -d m.* | tr '\\n' ' '; tail -n 1 said",
     FAILURE_NONE, "\nm.bsp m.cache m.ext m.jack.prt m.log m.map m.prt m.map compiled in "},
    {"the last line", "mapcompile -o out -install game q | tail -n 1", FAILURE_NONE,
     " s; wrote game/maps/q.bsp, game/maps/q.lit, out/q.bsp, .lit and .prt\n"},
    {"-clean removes all that was made",
     "mapcompile -clean . && touch m.rad m.txt m.b9 && echo mine | tee q.res >q.zip; before=$(snapshot); "
     "mapcompile -zip -install game m; " BY_HAND(
         "q") "cp m.map sealed; cp leak.src m.map; mapcompile m; mv sealed m.map; touch m.bsp.77.tmp; "
              "mapcompile -clean -install game . && test \"$before\" = \"$(snapshot)\" && test ! -e m.cache"},
    {"but no map from elsewhere",
     "cp new.src n.map; mapcompile n; cp n.bsp m.bsp; mapcompile -clean m && cmp m.bsp n.bsp && test ! -e "
     "m.log",
     FAILURE_NONE, "so it stays"},
};

static TextArray words_of(Test *t, const char *command) { return text_split(t->arena, command, " "); }

static void test_unread_output(Test *t, const char *folder) {
    static const char *const commands[] = {"mapcompile -json m", "mapbsp -json -info m", "mapvis m",
                                           "maprad -version", "mapcompile -help"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        test_case(t, "%s fails if its output cannot be written", commands[i]);
        TextArray words = words_of(t, commands[i]);
        Ran ran =
            process_finish(t->arena, process_start(t, folder, &words, (Hardship){.lacks_reader = true}));
        EXPECT_EQ(t, ran.status, FAILURE_SYSTEM);
        EXPECT_CONTAINS(t, ran.output, "standard output could not be written");
    }
}

static bool comes_to_exist(const char *path) {
    for (int tries = 0; tries < 20000 && !file_exists(path); tries++) system_sleep(0.001);
    return file_exists(path);
}

/* The log is a pipe that nobody opens, at which maprad waits for good. */
static void test_endings(Test *t, const char *folder) {
    static const int signals[] = {SIGTERM, SIGKILL};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        test_case(t, "signal %d to mapcompile ends its stage, and leaves the last good map", signals[i]);
        expect_run(t, folder, "rm -rf m.cache m.err stuck; mkfifo stuck", FAILURE_NONE, "");
        TextArray words = words_of(t, "mapcompile m -rad");
        ARRAY_PUSH(t->arena, &words, "-scale 3 -logfile stuck");
        Process process = process_start(t, folder, &words, (Hardship){0});
        EXPECT(t, comes_to_exist(path_join(t->arena, folder, "m.cache/mapvis")));
        system_sleep(0.05);
        kill(process.id, signals[i]);
        EXPECT_EQ(t, process_finish(t->arena, process).status, -1);
        expect_run(t, folder, "rm stuck; cmp m.bsp good/m.bsp && test ! -e m.err", FAILURE_NONE, "");
    }
}

static void test_waiting(Test *t, const char *folder) {
    static const char *const commands[] = {"mapcompile m", "mapcsg m", "mapbsp m", "maprad m.bsp copy.bsp"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        test_case(t, "%s waits for another run on the map", commands[i]);
        MapLock lock = map_lock_take(t->arena, path_join(t->arena, folder, "m"), false, t->diag);
        TextArray words = words_of(t, commands[i]);
        Process process = process_start(t, folder, &words, (Hardship){0});
        EXPECT(t, lock.held && process_says_something(process));
        map_lock_release(&lock);
        Ran ran = process_finish(t->arena, process);
        EXPECT_EQ(t, ran.status, 0);
        EXPECT_CONTAINS(t, ran.output, "waiting for another run on m");
    }
}

static void test_what_is_cached(Test *t) {
    static const char *const none[] = {NULL};
    test_case(t, "the cache keeps what a run wrote, not what lies there afterwards");
    Arena *arena = arena_create_child(t->arena);
    file_record_start(arena);
    const char *stem = path_join(arena, test_folder(t), "m");
    Tool tool = {&(Command){"stage"}, arena,          t->pool,      diag_create(arena),
                 .output = stem,      .passed = stem, .home = stem, .program_folder = "."};
    Cache cache = {CACHE_KEEPS, JOIN(t, stem, ".cache")};
    StageCache first = {&tool, &cache, none}, second = first;
    EXPECT(t, !stage_cache_find(&first, 1) &&
                  file_write(tool_path(&tool, ".lit"), bytes_of_text("ours"), tool.diag));
    test_write(t, ".", tool_path(&tool, ".lit"), bytes_of_text("theirs"));
    stage_cache_keep(&first, "", (Bytes){0});
    if (EXPECT(t, stage_cache_find(&second, 1) && second.outputs.count == 1))
        EXPECT_EQ(t, second.outputs.items[0].contents.size, strlen("ours"));
}

static void test_model_bounds(Test *t) {
#define BAR "| box 0 16 16 48 24 24 stone"
    static const char *const edits[][3] = {{"wad=goldsrc.wad",
                                            "@func_wall" BAR "| box 0 0 0 48 48 40 boundingbox",
                                            "@func_wall" BAR "| box 0 0 0 48 48 60 boundingbox"},
                                           {"wad=goldsrc.wad", "@func_wall zhlt_minsmaxs=0 0 0 48 48 40" BAR,
                                            "@func_wall zhlt_minsmaxs=0 0 0 48 48 60" BAR},
                                           {"wad=quake.wad", "@func_wall" BAR, "@rotate_object" BAR}};
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        test_case(t, "an incremental compile follows the bounds of %s", edits[i][2]);
        const char *folder = shell_folder(t);
        shell_write_map(t, folder, "m.map", edits[i][0], edits[i][1]);
        shell_write_map(t, folder, "new", edits[i][0], edits[i][2]);
        expect_run(t, folder,
                   "mapcompile m && cp new m.map && mapcompile m && mapcompile -noincremental m clean.bsp && "
                   "cmp m.bsp clean.bsp",
                   FAILURE_NONE, "");
    }
}

void test_jobs(Test *t) {
    test_case(t, "two compiled maps");
    const char *folder = compiled_maps(t);
    RUN_SHELL_CASES(t, folder, plans);
    RUN_SHELL_CASES(t, folder, provenances);
    RUN_SHELL_CASES(t, folder, transactions);
    test_unread_output(t, folder);
    test_endings(t, folder);
    test_waiting(t, folder);
    test_what_is_cached(t);
    test_model_bounds(t);
}
