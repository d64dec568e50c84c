#include "validate.h"
#include "core/formats/bsp_layout.h"
#include "validate_rules.h"

TextArray validate_findings(Arena *arena, const Bsp *bsp) {
    static ValidateRule *const rules[] = {
        validate_planes,   validate_nodes, validate_boxes,     validate_clipnodes, validate_visibility,
        validate_polygons, validate_edges, validate_junctions, validate_marks,     validate_lightmaps,
    };
    TextArray findings = {0};
    const char *damage = bsp_find_damage(arena, bsp);
    if (damage) ARRAY_PUSH(arena, &findings, damage);
    for (size_t i = 0; !damage && i < COUNT_OF(rules); i++) {
        const char *finding = rules[i](arena, bsp);
        if (finding) ARRAY_PUSH(arena, &findings, finding);
    }
    return findings;
}

void validate_bsp(Test *t, const Bsp *bsp) {
    Arena *scratch = arena_create_child(t->arena);
    TextArray findings = validate_findings(scratch, bsp);
    Writer all = {.arena = scratch};
    for (int i = 0; i < findings.count; i++)
        write_text(&all, text_format(scratch, "\n    %s", findings.items[i]));
    test_check(t, !findings.count, __FILE__, __LINE__, "the .bsp is not valid:%s", writer_text(&all));
    arena_destroy(scratch);
}
