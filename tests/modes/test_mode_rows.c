/* What the dispatcher does for every row of a tool's table of modes. */
#include "support/runs/shell.h"

void test_mode_rows(Test *t) {
    static const ShellCase cases[] = {
        {"mapbsp takes one mode", "mapbsp -info -snags m", FAILURE_USAGE, "-snags is a second mode"},
        {"mapcsg takes one mode", "mapcsg -convert a.vmf -export a.glb m", FAILURE_USAGE,
         "-convert is a second mode"},
        {"two forms of one flag are one mode", "mapbsp -trace 0 0 48 -to 0 0 -48 m", FAILURE_NONE,
         "normal 0 0 1"},
        {"a flag of compiles is a mode only with a file's name", "mapcsg -convert valve m", FAILURE_NONE,
         "mapcsg finished"},
        {"a mode that reads nothing needs no map", "mkdir art && mapcsg -makewad a.txt art", FAILURE_USAGE,
         "ends in .wad"},
        {"a mode that needs clip hulls refuses a map without",
         "mapcsg -game quake3 -placeholders m && mapbsp m && mapbsp -info m && mapbsp -snags m",
         FAILURE_INPUT, "[foreign-bsp]"},
        {"a hull that the game lacks is refused", "mapbsp -snags -hull 5 m", FAILURE_USAGE, "no such -hull"},
        {"six hulls are probed, and their files cleaned away",
         "mapcsg -game hexen2 m && mapbsp m && test -f m.p5 && mapbsp -snags -hull 5 m && mapcompile -clean "
         "m && "
         "! ls m.[pb][0-9]",
         FAILURE_NONE, "count: 0"},
    };
    test_case(t, "a compiled map is there");
    const char *folder = shell_folder(t);
    shell_write_map(t, folder, "m.map", "wad=quake.wad", "@light origin=0 0 64");
    expect_run(t, folder, "mapcsg m && mapbsp m", FAILURE_NONE, "mapbsp finished");
    RUN_SHELL_CASES(t, folder, cases);
}
