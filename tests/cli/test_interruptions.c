/* A stage that is killed, or cannot write, leaves the .bsp as it was or as a whole run makes it. */
#include "support/files/plain_wad.h"
#include "support/sketch.h"

enum { KILLS = 4, MAX_TRIES = 100 };

static const char *const stages[] = {"mapcsg", "mapbsp", "mapvis", "maprad"};

/* Makes the folders before and after, round one stage, from the last one's after. */
static void run_stage(Test *t, const char *folder, const char *stage) {
    expect_run(t, folder, JOIN(t, "rm -rf before && cp -R after before && ", stage, " after/m"), FAILURE_NONE,
               "finished");
}

/* Only a kill that strikes between the tool's first line and its end counts, so the wait is varied until
 * enough have. The shell counts to wait, as not every sleep takes fractions. */
static void test_kills(Test *t, const char *folder, const char *stage) {
    test_case(t, "%s is killed at random moments, and then runs again", stage);
    int kills = 0;
    double wait = 2000;
    for (int try = 0; try < MAX_TRIES && kills < KILLS; try++) {
        Ran ran = test_run(t, folder,
                           "rm -rf work && cp -R before work && { %s work/m & i=0; "
                           "while [ $i -lt %d ]; do i=$((i + 1)); done; kill -9 $!; wait $!; }",
                           stage, (int)(wait * test_random(t, 0.5, 1.5)));
        EXPECT(t, ran.status == 0 || ran.status == 137);
        bool had_begun = strstr(ran.output, " thread");
        wait = ran.status != 137 ? wait / 2 : had_begun ? wait : min_of(1.5 * wait + 50, 200000);
        if (ran.status != 137 || !had_begun) continue;
        kills++;
        expect_run(t, folder,
                   JOIN(t,
                        "{ cmp -s work/m.bsp before/m.bsp || cmp work/m.bsp after/m.bsp; } && "
                        "cmp work/m.map before/m.map && ",
                        stage, " work/m && cmp work/m.bsp after/m.bsp"),
                   FAILURE_NONE, "finished");
    }
    EXPECT_EQ(t, kills, KILLS);
}

static void test_full_disk(Test *t, const char *folder, const char *stage) {
    test_case(t, "%s runs out of room", stage);
    const char *command = text_format(
        t->arena,
        "rm -rf work && cp -R before work && (ulimit -f 2; %s -nolog work/m; echo \"status $?\") | cat && "
        "cmp work/m.bsp before/m.bsp && ! ls work | grep tmp",
        stage);
    expect_run(t, folder, command, FAILURE_NONE, "[unwritable-file]");
    expect_run(t, folder, command, FAILURE_NONE, "status 5");
}

/* Nothing is read-only to root, so it runs the stage as nobody, where it can. */
static void test_read_only(Test *t, const char *folder, const char *stage) {
    if (test_run(t, folder, "test $(id -u) != 0 || setpriv --reuid=65534 true").status) return;
    test_case(t, "%s runs in a read-only folder", stage);
    const char *command = text_format(
        t->arena,
        "rm -rf work && cp -R before work && cp \"$(command -v %s)\" work && chmod -R a=rX work && "
        "(cd work; test $(id -u) != 0 || as='setpriv --reuid=65534'; $as ./%s m; echo \"status $?\"); "
        "chmod -R u+w work; cmp work/m.bsp before/m.bsp",
        stage, stage);
    expect_run(t, folder, command, FAILURE_NONE, "[unwritable-file]\n");
    expect_run(t, folder, command, FAILURE_NONE, "status 5");
}

void test_interruptions(Test *t) {
    test_case(t, "a finished map of an older source is there");
    const char *folder = test_folder(t);
    test_write(t, folder, "old.map",
               bytes_of_text(sketch_text(t, "@light origin=0 0 200;_light=255 255 255 200")));
    test_write(t, folder, "new.map",
               bytes_of_text(sketch_text(t, "block stone | @light origin=0 0 200;_light=255 255 255 200")));
    write_plain_wad(t, folder, "m.wad", GAME_QUAKE, "wall stone");
    expect_run(t, folder,
               "mkdir after && cp m.wad after && cp old.map after/m.map && mapcompile after/m && cp new.map "
               "after/m.map",
               FAILURE_NONE, "maprad finished");
    for (size_t i = 0; i < COUNT_OF(stages); i++) {
        test_case(t, "%s runs unhindered", stages[i]);
        run_stage(t, folder, stages[i]);
        test_kills(t, folder, stages[i]);
        test_full_disk(t, folder, stages[i]);
        test_read_only(t, folder, stages[i]);
    }
}
