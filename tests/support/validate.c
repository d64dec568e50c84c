#include "validate.h"

void validate_bsp(Test *t, const Bsp *bsp) {
    Arena *scratch = arena_create_child(t->arena);
    Findings findings = validate_findings(scratch, bsp);
    Writer all = {.arena = scratch};
    for (int i = 0; i < findings.count; i++)
        write_text(&all, text_format(scratch, "\n    %s", findings.items[i].text));
    test_check(t, !findings.count, __FILE__, __LINE__, "the .bsp is not valid:%s", writer_text(&all));
    arena_destroy(scratch);
}
