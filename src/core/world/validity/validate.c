/* Runs the rules for a map's format, and collects what breaks them. */
#include "validate.h"
#include "core/formats/bsp/bsp_layout.h"
#include "validate_rules.h"

Findings validate_findings(Arena *arena, const Bsp *bsp) {
    static const struct {
        const char *name;
        ValidateRule *check;
        bool is_harmful, is_for_ibsp;
    } rules[] = {
        {"planes", validate_planes},
        {"nodes", validate_nodes},
        {"boxes", validate_boxes},
        {"clipnodes", validate_clipnodes, true},
        {"visibility", validate_visibility, true},
        {"polygons", validate_polygons},
        {"edges", validate_edges},
        {"extents", validate_extents},
        {"junctions", validate_junctions},
        {"marks", validate_marks},
        {"lightmaps", validate_lightmaps, true},
        {"brushes", validate_brushes, true, true},
        {"surfaces", validate_surfaces, true, true},
        {"clusters", validate_clusters, true, true},
        {"grid", validate_grid, false, true},
        {"filing", validate_filing, false, true},
        {"junctions", validate_seams, false, true},
    };
    Findings findings = {0};
    const char *damage = bsp_find_damage(arena, NULL, bsp);
    if (damage) ARRAY_PUSH(arena, &findings, (Finding){"indices", damage, true});
    for (size_t i = 0; !damage && i < COUNT_OF(rules); i++) {
        const char *text = rules[i].is_for_ibsp == bsp_has_surfaces(bsp) ? rules[i].check(arena, bsp) : NULL;
        if (text) ARRAY_PUSH(arena, &findings, (Finding){rules[i].name, text, rules[i].is_harmful});
    }
    return findings;
}
