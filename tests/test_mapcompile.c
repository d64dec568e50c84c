/* What mapcompile passes to each stage. It runs beside stand-ins, which print their arguments. */
#include "test.h"

static const char stand_in[] = "#!/bin/sh\n"
                               "printf %s \"${0##*/map}\"\n"
                               "printf '<%s>' \"$@\"\n"
                               "printf ' '\n"
                               "[ \"${0##*/map}\" != \"$FAILING\" ] || exit 3\n";

static const char *install_stand_ins(Test *t) {
    const char *folder = test_folder(t);
    test_write(t, folder, "stand-in", bytes_of_text(stand_in));
    Ran ran = test_run(t, folder,
                       "chmod +x stand-in && mkdir 'my bin' && cp \"$TEST_BUILD/bin/mapcompile\" 'my bin' && "
                       "for stage in csg bsp vis rad; do cp stand-in \"my bin/map$stage\"; done && "
                       "ln -s 'my bin/mapcompile' link && cp link alone");
    EXPECT_EQ(t, ran.status, 0);
    return folder;
}

void test_mapcompile(Test *t) {
    static const struct {
        const char *command;
        int status;
        const char *output;
    } cases[] = {
        {"'my bin/mapcompile' m", 0, "csg<m> bsp<m> vis<m> rad<m> "},
        {"./link 'a b.map' 'c d.bsp'", 0, "vis<a b.map><c d.bsp> rad<a b.map><c d.bsp> "},
        {"./link -fast m", 0, "csg<m> bsp<m> vis<-fast><m> rad<-fast><m> "},
        {"./link m -fast -final", 0, "csg<m> bsp<m> vis<-full><m> rad<-extra><m> "},
        {"./link -rad '-extra 0' m -final", 0, "rad<-extra><-extra><0><m> "},
        {"./link -threads 3 m -chart", 0, "bsp<-threads><3><m><-chart> vis<-threads><3><m><-chart> "},
        {"./link -game quake -wadpath 'a b' -wadpath -fast m", 0,
         "csg<-game><quake><-wadpath><a b><-wadpath><-fast><m> bsp<m> vis<m> "},
        {"./link -csg ' -a  1 ' -bsp '' -vis -b -vis -c -rad -vis m", 0,
         "csg<-a><1><m> bsp<m> vis<-b><-c><m> rad<-vis><m> "},
        {"./link -rad '-lights \"my lamps.rad\" -x' m", 0, "rad<-lights><my lamps.rad><-x><m> "},
        {"./link -rad '* $HOME $(x) `y`; a\\b \"' '$z *'", 0, "rad<*><$HOME><$(x)><`y`;><a\\b><\"><$z *> "},
        {"./link -csg -onlyents m && echo end", 0, "csg<-onlyents><m> end"},
        {"FAILING=bsp ./link m; echo \"code $?\"", 0, "csg<m> bsp<m> code 3"},
        {"FAILING=rad ./link m", 3, "rad<m> "},
        {"./link -help", 0, "usage: mapcompile"},
        {"./link -fast", 2, "name a map"},
        {"./link m -threads", 2, "-threads needs a value"},
        {"./link -extra m", 2, "-rad \"-extra\""},
        {"./alone m", 5, "mapcsg is not in ."},
    };
    const char *folder = NULL;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_case(t, "%s", cases[i].command);
        if (!folder) folder = install_stand_ins(t);
        Ran ran = test_run(t, folder, "%s", cases[i].command);
        EXPECT_EQ(t, ran.status, cases[i].status);
        EXPECT_CONTAINS(t, ran.output, cases[i].output);
    }
}
