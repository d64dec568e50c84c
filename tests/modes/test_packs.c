/* Packs, and what scripts and CI services get from the tools. */
#include "cli/report.h"
#include "core/base/sha256.h"
#include "mapcore/file.h"
#include "support/files/plain_wad.h"
#include "support/sketch.h"

#define LAMP "@light origin=0 0 200;_light=255 255 255 200"

typedef struct {
    const char *name, *command;
    Failure status;
    const char *part;
} Step;

static void run_steps(Test *t, const char *folder, const Step *steps, size_t count) {
    for (size_t i = 0; i < count; i++) {
        test_case(t, "%s", steps[i].name);
        expect_run(t, folder, JOIN(t, "unset MAKEFLAGS; ", steps[i].command), steps[i].status,
                   steps[i].part ? steps[i].part : "");
    }
}

static void write_map(Test *t, const char *folder, const char *name, const char *wad, const char *sketch) {
    const char *text = sketch_text(t, sketch), *keys = strchr(text, '{') + 1;
    test_write(
        t, folder, name,
        bytes_of_text(text_format(t->arena, "%.*s\n\"_wad\" \"%s\"%s", (int)(keys - text), text, wad, keys)));
}

/* src/a.map and "src/b c.map" use one.wad, and src/d.map uses two.wad. leak.map leaks. */
static const char *make_sources(Test *t) {
    const char *folder = test_folder(t);
    expect_run(t, folder, "mkdir src", FAILURE_NONE, "");
    write_plain_wad(t, folder, "src/one.wad", GAME_GOLDSRC, "wall stone brick");
    write_plain_wad(t, folder, "src/two.wad", GAME_GOLDSRC, "wall stone brick");
    write_map(t, folder, "src/a.map", "one.wad", LAMP);
    write_map(t, folder, "src/b c.map", "one.wad", "block stone |" LAMP);
    write_map(t, folder, "src/d.map", "two.wad", "block brick |" LAMP);
    write_map(t, folder, "leak.map", "src/two.wad", LAMP "| @info_note origin=999 0 0");
    return folder;
}

static void test_folders_and_lists(Test *t) {
    static const Step steps[] = {
        {"a folder", "mapcompile -o out/all src", FAILURE_NONE, "3 compiled, 0 up to date, 0 failed"},
        {"-o leaves the sources' folder clean", "ls src | tr '\\n' ,", FAILURE_NONE,
         "a.map,b c.map,d.map,one.wad,two.wad,"},
        {"a second run writes nothing",
         "ls -liR out >before; mapcompile -o out/all src && ls -liR out | cmp - before", FAILURE_NONE,
         "0 compiled, 3 up to date"},
        {"a touched WAD", "touch src/two.wad; mapcompile -o out/all src | grep '^\\[\\|to date,'",
         FAILURE_NONE, "] src/d.map\n1 compiled, 2 up to date"},
        {"a new NAME.rad",
         "echo 'wall 99' >src/a.rad; cp out/all/a.bsp old; mapcompile -o out/all src && ! cmp -s old "
         "out/all/a.bsp",
         FAILURE_NONE, "1 compiled, 2 up"},
        {"a new NAME.flags", "echo -fast >src/d.flags; mapcompile -o out/all src", FAILURE_NONE,
         "1 compiled, 2 up"},
        {"a deleted map", "rm out/all/a.bsp; mapcompile -o out/all src", FAILURE_NONE, "1 compiled, 2 up"},
        {"deleted stage files", "rm out/all/*.p* out/all/*.b[0-3]; mapcompile -o out/all src", FAILURE_NONE,
         "0 compiled, 3 up"},
        {"a damaged record", "echo >>out/all/d.cache/mapcompile; mapcompile -o out/all src", FAILURE_NONE,
         "1 compiled, 2 up"},
        {"other flags", "mapcompile -o out/all -csg '-tiny 1' src", FAILURE_NONE, "3 compiled"},
        {"shards make the same maps",
         "for i in 1 2; do mapcompile -shard $i/2 -o out/shards src | tail -n 1 | cut -c 1; done; for m in "
         "out/all/*.bsp; do cmp \"$m\" \"out/shards/${m##*/}\" || exit; done",
         FAILURE_NONE, "2\n1\n"},
        {"one broken map fails alone", "mapcompile -o out/all leak.map src", FAILURE_LEAK,
         "FAILED in mapbsp: a leak"},
        {"and is tried again", "mapcompile -o out/all leak.map src", FAILURE_LEAK,
         "0 compiled, 3 up to date, 1 failed"},
        {"a list, with flags and names of its own",
         "printf '%s\\r\\n' '// mine' 'a.map -fast' '' \"'b c' other.bsp -rad '-scale 1'\" 'gone.map' "
         ">src/list.txt; mapcompile -o out/list src/list.txt; code=$?; "
         "test -s out/list/other.bsp && ! cmp -s out/list/a.bsp out/all/a.bsp && exit $code",
         FAILURE_INPUT, "2 compiled, 0 up to date, 1 failed"},
        {"a bad line", "printf 'src/a\\nsrc/b c\\n' >bad.txt; mapcompile bad.txt", FAILURE_USAGE,
         "bad.txt:2: error: a line is one map"},
        {"a stage's bad flag", "mapcompile -o out/list -vis -fats src", FAILURE_USAGE,
         "there is no flag -fats"},
        {"two maps of one name", "cp src/a.map .; mapcompile -o out a.map src", FAILURE_USAGE,
         "would both become out/a.bsp"},
        {"an empty folder", "mkdir empty; mapcompile empty", FAILURE_INPUT, "holds no .map"},
        {"-watch compiles again after a save",
         "cp src/a.map src/w.map; mapcompile -watch -o out src/w >seen & await() { i=0; until [ $(grep -c "
         "^watching seen) = $1 ] || [ $((i += 1)) -gt 20000 ]; do :; done; }; "
         "await 1; cp src/d.map src/w.map; await 2; kill $!; rm src/w.map; grep -c 'maprad finished' seen",
         FAILURE_NONE, "2\n"},
    };
    test_case(t, "three maps");
    run_steps(t, make_sources(t), steps, COUNT_OF(steps));
}

static void test_reports(Test *t) {
    static const Step steps[] = {
        {"each stage takes -o",
         "for s in csg bsp vis rad; do map$s -o out -depfile $s.d 'src/b c.map' || exit; done; cat csg.d",
         FAILURE_NONE, "out/b\\ c.hsz: \\\n  src/b\\ c.map \\\n  src/one.wad\nsrc/b\\ c.map:\n"},
        {"also with the name of the .bsp",
         "maprad -o out 'src/b c.bsp' && mapvis -o again 'out/b c.bsp' && cmp 'out/b c.bsp' 'again/b c.bsp'"},
        {"a stage's JSON", "mapbsp -json -o out 'src/b c' 2>/dev/null", FAILURE_NONE,
         "{\n  \"version\": 1,\n  \"tool\": \"mapbsp\","},
        {"its budgets", "mapbsp -json -o out 'src/b c' 2>/dev/null", FAILURE_NONE,
         "{\"name\": \"models\", \"used\": 1, \"limit\": 431, \"percent\": 0.2}"},
        {"its diagnostics", "mapcsg leak >/dev/null; mapbsp -json leak 2>/dev/null", FAILURE_LEAK,
         "{\"severity\": \"error\", \"name\": \"leak\", \"file\": \"leak.map\", \"line\": "},
        {"a pack's JSON", "mapcompile -json -o out src 2>/dev/null", FAILURE_NONE,
         "\"map\": \"src/d.map\",\n      \"result\": \"compiled\""},
        {"a budget that holds", "mapcompile -o out -budget models=1 -budget all=50% src/a"},
        {"one that does not", "mapcompile -o out -budget lightmap=1% src/a", FAILURE_LIMIT,
         "-budget lightmap=1% allows 0"},
        {"a count", "mapcompile -o out -budget clipnodes=5 src/a", FAILURE_LIMIT, "[over-budget]"},
        {"a budget that is none", "mapbsp -budget clip=5 -o out src/a", FAILURE_USAGE,
         " world-leaves clipnodes "},
        {"JUnit keeps names as text",
         "cp leak.map '<&\"%,.map'; mapcompile -junit j.xml '<&\"%,.map' >/dev/null; cat j.xml", FAILURE_NONE,
         "<failure message=\"mapbsp ended with 3\">&#60;&#38;&#34;%,.map:"},
        {"so do annotations", "mapcompile -annotate '<&\"%,.map'", FAILURE_LEAK,
         "\n::error title=leak,file=<&\"%25%2C.map,line="},
        {"make rebuilds by the depfile",
         "printf 'out/d.bsp:\\n\\tmapcompile -quiet -o out -depfile d.d src/d\\n-include d.d\\n' >Makefile; "
         "rm out/d.bsp; touch -t 200001010000 src/*; make && make -q && "
         "touch -t 203001010000 src/one.wad && make -q && touch -t 203001010000 src/two.wad && ! make -q"},
        {"a jobserver's tokens come back",
         "mkfifo jobs; exec 3<>jobs; printf ab >&3; for a in fifo:jobs 3,3; do MAKEFLAGS=\"-j3 "
         "--jobserver-auth=$a\" mapcompile -noincremental -o out src/a | grep -c 'as make has'; done; "
         "printf '\\n' >&3; read -r left <&3; echo ${#left}",
         FAILURE_NONE, "4\n4\n2\n"},
        {"without tokens the work is still done",
         "exec 3<>jobs; MAKEFLAGS=--jobserver-auth=3,3 mapcompile -noincremental -o out src", FAILURE_NONE,
         "3 compiled"},
        {"a jobserver that was not passed on",
         "MAKEFLAGS=--jobserver-auth=8,9 mapcsg -o out src/a | grep -c 'as make has'; true", FAILURE_NONE,
         "0\n"},
    };
    test_case(t, "three maps to report on");
    run_steps(t, make_sources(t), steps, COUNT_OF(steps));
}

static void test_delivery(Test *t) {
    static const Step steps[] = {
        {"-res lists our own files", "mapcompile -quiet -res -content mod -stock valve e >said; sed 1d e.res",
         FAILURE_NONE,
         "one.wad\nmodels/Tree.mdl\nmodels/TreeT.mdl\nmodels/Tree01.mdl\n\"sound/my "
         "wind.wav\"\nmaps/e_detail.txt\ngfx/detail/grit.tga\n"},
        {"and warns of those that are nowhere", "cat said", FAILURE_NONE,
         "sprites/gone.spr is in no -content or -stock folder"},
        {"or outside the game", "cat said; ! grep 'glow\\|secret' e.res", FAILURE_NONE,
         "../secret.wav is not a path within"},
        {"-strict counts them", "mapcompile -quiet -strict -res -content mod -stock valve e", FAILURE_INPUT,
         "[strict]"},
        {"-zip", "mapcompile -quiet -zip -content mod e && cp e.zip first.zip && mapcompile -quiet -zip "
                 "-content mod e && cmp e.zip first.zip"},
        {"-install takes the maps folder, and clears old light",
         "echo old >mod/maps/e.lit; mapcompile -quiet -install mod e && cmp e.bsp mod/maps/e.bsp && cmp "
         "e.res mod/maps/e.res && test ! -e mod/maps/e.lit"},
        {"a failed map is not installed", "mapcompile -install mod leak; ls mod/maps | grep -c leak; true",
         FAILURE_NONE, "\n0\n"},
        {"a missing game", "mapcompile -install nowhere e", FAILURE_USAGE, "there is no such folder"},
        {"the mapper's own list stays", "echo mine >e.res; mapcompile -res e; test $(cat e.res) = mine",
         FAILURE_NONE, "[own-res-file]"},
    };
    test_case(t, "a map with models and sounds");
    const char *folder = make_sources(t);
    write_map(
        t, folder, "e.map", "src/one.wad",
        "block stone |" LAMP
        "| @cycler origin=0 0 99;model=models/Tree.mdl | @ambient_generic origin=0 0 99;message=*my "
        "wind.wav;noise=../secret.wav |"
        "@env_sprite origin=0 0 99;model=sprites/glow.spr;other=sprites/gone.spr;again=models/tree.mdl");
    expect_run(t, folder,
               "mkdir -p mod/models mod/sound mod/maps mod/gfx/detail valve/sprites && cd mod && echo stone "
               "detail/grit 1 1 >maps/e_detail.txt && "
               "touch models/tree.mdl models/treet.mdl models/tree01.mdl 'sound/my wind.wav' "
               "gfx/detail/grit.tga ../secret.wav ../valve/sprites/glow.spr",
               FAILURE_NONE, "");
    run_steps(t, folder, steps, COUNT_OF(steps));
}

static void test_parts(Test *t) {
    test_case(t, "SHA-256 gives the values of its standard");
    EXPECT_TEXT(t, sha256_text(t->arena, bytes_of_text("abc")),
                "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    EXPECT_TEXT(
        t, sha256_text(t->arena, bytes_of_text("abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq")),
        "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1");
}

void test_packs(Test *t) {
    test_folders_and_lists(t);
    test_reports(t);
    test_delivery(t);
    test_parts(t);
}
