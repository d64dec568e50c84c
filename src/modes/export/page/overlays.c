/* What the page can draw over the map as outlines: hulls, portals, snags and a leak's trail. */
#include "cli/files/map_files.h"
#include "core/base/each.h"
#include "core/world/sweep.h"
#include "modes/common/spots.h"
#include "page.h"

typedef struct {
    const char *name;
    Vec3 colour;
    const char *why_empty;
    ARRAY(Winding) shapes; /* one of two points is a line */
} Overlay;

static Overlay hull_overlay(Arena *arena, const Level *level, int number) {
    static const Vec3 colours[MAX_HULLS] = {{{1, 1, 1}},     {{0.2, 0.8, 1}},  {{1, 0.6, 0.1}},
                                            {{0.5, 1, 0.3}}, {{1, 0.4, 0.8}},  {{1, 1, 0.3}},
                                            {{0.6, 0.5, 1}}, {{0.7, 0.7, 0.7}}};
    Overlay overlay = {text_format(arena, "Hull %d", number), colours[number], "it has no surface"};
    FOR_EACH (const Obstacle, obstacle, level->obstacles) {
        Hull hull = {level->bsp, obstacle->model, number};
        HullFaces faces = hull_surface(arena, hull, hull_blockers(hull)).faces;
        for (int i = 0; i < faces.count; i++)
            ARRAY_PUSH(arena, &overlay.shapes,
                       hull_face_move(arena, faces.items[i], obstacle->origin).winding);
    }
    return overlay;
}

static Overlay snag_overlay(Arena *arena, const Bsp *bsp, int hull) {
    Overlay overlay = {"Snags", {{1, 0.2, 0.2}}, "the map has none"};
    Spots spots = spots_of_snags(arena, bsp, hull > 0 ? hull : 1);
    for (int i = 0; i < spots.count; i++)
        for (int j = 0; j < spots.items[i].faces.count; j++)
            ARRAY_PUSH(arena, &overlay.shapes, spots.items[i].faces.items[j].winding);
    return overlay;
}

/* The page is of use without them, so a file that does not fit the map only gives a note. */
static Overlay portal_overlay(const Page *page) {
    const ModeRun *run = page->run;
    Overlay overlay = {"Portals", {{0.8, 0.4, 1}}, "there was no .prt of this map at export"};
    const char *path = tool_source_path(run->tool, ".prt");
    PortalGraph graph;
    if (!file_exists(path)) return overlay;
    if (portals_read(run->arena, path, &run->bsp, &graph, diag_create(run->arena)))
        for (int i = 0; i < graph.portals.count; i++)
            ARRAY_PUSH(run->arena, &overlay.shapes, graph.portals.items[i].winding);
    else
        diag_note(run->diag, source_file(path), "stale-portals",
                  "this does not fit the .bsp, so no portals are shown");
    return overlay;
}

static Overlay trail_overlay(const Page *page) {
    const ModeRun *run = page->run;
    Overlay overlay = {"Leak trail", {{1, 0, 0}}, "there was no .pts at export"};
    const char *path = map_file(run->arena, page->stem, ".pts");
    const char *text = file_read_text(run->arena, path, diag_create(run->arena));
    TextArray lines = text_split(run->arena, text ? text : "", "\n");
    Vec3 ends[2] = {0};
    int count = 0;
    for (int i = 0; i < lines.count; i++) {
        if (text_scan_numbers(lines.items[i], ends[1].at, 3) < 3) continue;
        if (count++) ARRAY_PUSH(run->arena, &overlay.shapes, winding_copy(run->arena, (Winding){ends, 2}));
        ends[0] = ends[1];
    }
    return overlay;
}

static void add_overlay(Page *page, Overlay overlay) {
    FOR_EACH (const Winding, shape, overlay.shapes) {
        write_f32(&page->words, (float)shape->count);
        for (int i = 0; i < shape->count; i++) write_vector_f32(&page->words, shape->points[i]);
    }
    json_object(&page->json, NULL);
    json_text(&page->json, "name", overlay.name);
    json_vector(&page->json, "colour", overlay.colour, 3);
    json_text(&page->json, "whyEmpty", overlay.why_empty);
    page_add_words(page, "shapes");
    json_end_object(&page->json);
}

void page_add_overlays(Page *page) {
    const Bsp *bsp = &page->run->bsp;
    const Game *game = game_of_bsp(bsp);
    json_array(&page->json, "overlays");
    if (!game->collides_with_brushes) {
        Level level = level_of(page->arena, bsp);
        for (int hull = 0; hull < game->hull_count; hull++)
            add_overlay(page, hull_overlay(page->arena, &level, hull));
        add_overlay(page, snag_overlay(page->arena, bsp, page->run->options.hull));
    }
    add_overlay(page, portal_overlay(page));
    add_overlay(page, trail_overlay(page));
    json_end_array(&page->json);
}
