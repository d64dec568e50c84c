/* The player's box is put on each piece of a clip hull's surface, and compared with the surface of hull 0. */
#include "core/base/each.h"
#include "core/world/sweep.h"
#include "spots.h"

/* Compilers merge planes that are 0.04 apart. */
#define SLACK 0.1

typedef struct {
    Arena *scratch;
    HullSurface visible;
} Search;

static bool touches(const Search *search, Box box) {
    HullFaces parts = {0};
    hull_surface_within(search->scratch, &search->visible, box, &parts);
    return parts.count > 0;
}

/* How far `box` can grow before it touches. */
static double clearance(const Search *search, Box box) {
    double clear = SLACK, blocked = 1;
    while (!touches(search, box_grow(box, blocked))) {
        clear = blocked;
        blocked *= 2;
        if (clear >= LARGEST_SPOT_SIZE) return clear;
    }
    while (blocked - clear > 0.004) {
        double middle = (clear + blocked) / 2;
        *(touches(search, box_grow(box, middle)) ? &blocked : &clear) = middle;
    }
    return blocked;
}

static Vec3 foremost(Winding winding, Vec3 normal) {
    double max = winding_span(winding, (Plane){normal}).max;
    Vec3 sum = vec3_splat(0);
    int count = 0;
    for (int i = 0; i < winding.count; i++) {
        if (vec3_dot(winding.points[i], normal) < max - 0.01) continue;
        sum = vec3_add(sum, winding.points[i]);
        count++;
    }
    return vec3_scale(sum, 1.0 / count);
}

/* Whether something visible in `box` comes to an end along `normal`: a face, an edge or a corner to run into.
 */
static bool shows_obstacle(const Search *search, Box box, Vec3 normal) {
    HullFaces parts = {0};
    hull_surface_within(search->scratch, &search->visible, box_grow(box, SLACK), &parts);
    for (int i = 0; i < parts.count; i++) {
        Vec3 tip = foremost(parts.items[i].winding, normal);
        HullFaces around = {0};
        hull_surface_within(search->scratch, &search->visible, box_grow((Box){tip, tip}, 4 * SLACK), &around);
        bool goes_on = false;
        for (int j = 0; j < around.count; j++)
            goes_on |=
                winding_span(around.items[j].winding, (Plane){normal, vec3_dot(normal, tip)}).max > SLACK / 4;
        if (!goes_on || vec3_near(parts.items[i].plane.normal, normal, 0.001)) return true;
    }
    return false;
}

/* Its narrowest width, across any of its edges. */
static void measure_step(Spot *spot) {
    enum { FACES_TRIED = 16 };
    spot->size = INFINITY;
    Box box = box_empty();
    FOR_EACH (const HullFace, face, spot->faces) {
        box = box_union(box, winding_box(face->winding));
        for (int i = 0; i < face->winding.count && face - spot->faces.items < FACES_TRIED; i++) {
            Vec3 edge =
                vec3_sub(face->winding.points[(i + 1) % face->winding.count], face->winding.points[i]);
            if (vec3_length(edge) < 0.001) continue;
            PlaneSpan all = {INFINITY, -INFINITY};
            for (int j = 0; j < spot->faces.count; j++) {
                PlaneSpan span = winding_span(spot->faces.items[j].winding,
                                              (Plane){vec3_unit(vec3_cross(edge, spot->normal))});
                all = (PlaneSpan){min_of(all.min, span.min), max_of(all.max, span.max)};
            }
            spot->size = min_of(spot->size, all.max - all.min);
        }
    }
    spot->position = box_centre(box);
}

static void sample_face(Arena *arena, const Search *search, Hull hull, Vec3 origin, HullFace face,
                        Spots *samples) {
    HullFaces pieces = {0};
    bool walkable = face.plane.normal.z > WALKABLE_NORMAL_Z;
    spots_chop(search->scratch, face, &pieces);
    FOR_EACH (const HullFace, piece, pieces) {
        ArenaMark mark = arena_mark(search->scratch);
        Box box = box_move(hull_box(hull), winding_centre(piece->winding));
        if (!touches(search, box_grow(box, SLACK)))
            ARRAY_PUSH(arena, samples,
                       spot_sample(arena, hull, *piece, origin, walkable ? "ledge" : "wall",
                                   clearance(search, box)));
        else if (!walkable && touches(search, box_grow(box, -SLACK)) &&
                 !shows_obstacle(search, box, face.plane.normal))
            ARRAY_PUSH(arena, samples, spot_sample(arena, hull, *piece, origin, "step", 0));
        arena_rewind(search->scratch, mark);
    }
}

static void search_hull(Arena *arena, const Search *search, Hull hull, Vec3 origin, Spots *spots) {
    HullFaces faces = hull_surface(search->scratch, hull, hull_blockers(hull)).faces;
    Spots samples = {0};
    ArenaMark mark = arena_mark(search->scratch);
    for (int i = 0; i < faces.count; i++) {
        sample_face(arena, search, hull, origin, faces.items[i], &samples);
        arena_rewind(search->scratch, mark);
    }
    spots_join(arena, &samples, spots);
}

Spots spots_of_snags(Arena *arena, const Bsp *bsp, int hull) {
    Spots found = {0}, spots = {0};
    Level level = level_of(arena, bsp);
    for (int i = 0; i < level.obstacles.count; i++) {
        Obstacle obstacle = level.obstacles.items[i];
        Hull drawn = {bsp, obstacle.model};
        Search search = {arena_create_child(arena)};
        search.visible = hull_surface(search.scratch, drawn, hull_blockers(drawn));
        for (int number = 1; number < game_of_format(bsp->format)->hull_count; number++)
            if (hull == EVERY_HULL || hull == number)
                search_hull(arena, &search, (Hull){bsp, obstacle.model, number}, obstacle.origin, &found);
        arena_destroy(search.scratch);
    }
    for (int i = 0; i < found.count; i++) {
        if (text_equals(found.items[i].kind, "step")) measure_step(&found.items[i]);
        if (found.items[i].size >= SLACK) ARRAY_PUSH(arena, &spots, found.items[i]);
    }
    spots_sort(arena, &spots);
    return spots;
}
