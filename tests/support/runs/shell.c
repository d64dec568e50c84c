#include "shell.h"
#include "support/sketch.h"

const char *shell_folder(Test *t) {
    const char *folder = test_folder(t);
    expect_run(t, folder, "cp \"$TEST_BUILD/maps/goldsrc.wad\" \"$TEST_BUILD/maps/quake.wad\" .",
               FAILURE_NONE, "");
    return folder;
}

void shell_write_map(Test *t, const char *folder, const char *name, const char *keys, const char *sketch) {
    const char *room =
        "box -64 -64 -8 64 64 0 stone | box -64 -64 96 64 64 104 stone | box -72 -64 0 -64 64 96 stone |"
        "box 64 -64 0 72 64 96 stone | box -64 -72 0 64 -64 96 stone | box -64 64 0 64 72 96 stone";
    const char *text = JOIN(t, "bare | @worldspawn ", keys, "|", room, "|", sketch,
                            "| @info_player_start origin=-32 -32 40");
    test_write(t, folder, name, bytes_of_text(sketch_text(t, text)));
}

void shell_cases_run(Test *t, const char *folder, const ShellCase *cases, size_t count) {
    const char *start =
        "snapshot() { find . -type f -exec cksum {} + | sort; }; unset MAKEFLAGS; rm -rf \"$PWD-copy\" && "
        "cp -RPp . \"$PWD-copy\" && cd \"$PWD-copy\" || exit 99; ";
    for (size_t i = 0; i < count; i++) {
        if (!test_case(t, "%s", cases[i].name)) continue;
        expect_run(t, folder, JOIN(t, start, cases[i].command), cases[i].status,
                   cases[i].part ? cases[i].part : "");
    }
}
