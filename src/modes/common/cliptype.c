/* Each visible slope votes for the growths that put a hull's surface where it is, and each outer edge that
 * calls for a bevel votes on whether it has one. Other brushes hide many of them; those abstain. */
#include "cliptype.h"
#include "core/world/sweep.h"

#define NUDGE 0.05
#define SAME_NORMAL 0.01

typedef struct {
    int slopes, against[GROWTH_COUNT];
    int bevelled[GROWTH_COUNT], bare[GROWTH_COUNT];
} Votes;

Vec3 growth_shift(Growth growth, Box box, Vec3 normal) {
    if (growth == GROWTH_FOOT && normal.z > WALKABLE_NORMAL_Z) return vec3(0, 0, -box.min.z);
    Vec3 shift;
    for (int axis = 0; axis < 3; axis++) {
        double share = fabs(normal.at[axis]);
        if (growth != GROWTH_SQUARE) share = share > 1e-6;
        shift.at[axis] = -share * (normal.at[axis] > 0 ? box.min.at[axis] : box.max.at[axis]);
    }
    return shift;
}

static bool is_surface(Hull hull, Vec3 point, Vec3 normal) {
    Sweep sweep = hull_trace(hull, vec3_along(point, normal, 2 * NUDGE), vec3_along(point, normal, -NUDGE));
    return sweep.hit && !sweep.starts_solid && vec3_near(sweep.plane.normal, normal, 0.001);
}

static bool is_sloped(Vec3 normal) { return fabs(normal.at[vec3_major_axis(normal)]) < 0.999; }

static void vote_on_slope(Hull hull, const HullFace *face, Votes *votes) {
    Vec3 centre = winding_centre(face->winding), normal = face->plane.normal;
    bool fits[GROWTH_COUNT], any = false;
    for (Growth growth = 0; growth < GROWTH_COUNT; growth++)
        any |= fits[growth] =
            is_surface(hull, vec3_add(centre, growth_shift(growth, hull_box(hull), normal)), normal);
    votes->slopes += any;
    for (Growth growth = 0; growth < GROWTH_COUNT; growth++) votes->against[growth] += any && !fits[growth];
}

/* Without the bevel, the hull goes on to where a side that meets at the edge has moved. */
static bool reaches_sides(Hull hull, Growth growth, Vec3 edge, Vec3 at_bevel, Vec3 bevel,
                          const Vec3 sides[2]) {
    Sweep sweep = hull_trace(hull, vec3_along(at_bevel, bevel, 16), vec3_along(at_bevel, bevel, 4 * NUDGE));
    for (int i = 0; i < 2 && sweep.hit && !sweep.starts_solid; i++)
        if (vec3_near(sweep.plane.normal, sides[i], 0.001) &&
            fabs(plane_distance(sweep.plane,
                                vec3_add(edge, growth_shift(growth, hull_box(hull), sides[i])))) < NUDGE)
            return true;
    return false;
}

static void vote_on_edge(Hull hull, Vec3 edge, const Vec3 sides[2], Votes *votes) {
    for (int axis = 0; axis < 3; axis++) {
        if (sides[0].at[axis] * sides[1].at[axis] > -0.001) continue;
        Vec3 bevel = vec3_unit(
            vec3_along(vec3_scale(sides[0], fabs(sides[1].at[axis])), sides[1], fabs(sides[0].at[axis])));
        if (!is_sloped(bevel) || vec3_near(bevel, sides[0], SAME_NORMAL) ||
            vec3_near(bevel, sides[1], SAME_NORMAL))
            continue;
        for (Growth growth = 0; growth < GROWTH_COUNT; growth++) {
            Vec3 point = vec3_add(edge, growth_shift(growth, hull_box(hull), bevel));
            if (is_surface(hull, point, bevel))
                votes->bevelled[growth]++;
            else
                votes->bare[growth] += reaches_sides(hull, growth, edge, point, bevel, sides);
        }
    }
}

static void vote_on_face(Arena *scratch, Hull hull, const HullSurface *visible, const HullFace *face,
                         Votes *votes) {
    Winding winding = face->winding;
    for (hull.number = 1; hull.number < game_of_format(hull.bsp->format)->hull_count; hull.number++)
        vote_on_slope(hull, face, votes);
    for (int i = 0; i < winding.count; i++) {
        Vec3 from = winding.points[i], to = winding.points[(i + 1) % winding.count],
             middle = vec3_lerp(from, to, 0.5);
        HullFaces near = {0};
        if (vec3_distance(from, to) > 1)
            hull_surface_within(scratch, visible, box_grow((Box){middle, middle}, NUDGE), &near);
        for (int j = 0; j < near.count; j++) {
            if (winding_side(winding, near.items[j].plane, NUDGE) != SIDE_BACK) continue;
            const Vec3 sides[2] = {face->plane.normal, near.items[j].plane.normal};
            for (hull.number = 1; hull.number < game_of_format(hull.bsp->format)->hull_count; hull.number++)
                vote_on_edge(hull, middle, sides, votes);
        }
    }
}

static Votes gather_votes(Arena *arena, const Bsp *bsp) {
    Votes votes = {0};
    for (Hull hull = {bsp}; hull.model < bsp->models.count; hull.model++) {
        Arena *scratch = arena_create_child(arena);
        HullSurface visible = hull_surface(scratch, hull, hull_blockers(hull));
        ArenaMark mark = arena_mark(scratch);
        for (int i = 0; i < visible.faces.count; i++) {
            if (is_sloped(visible.faces.items[i].plane.normal))
                vote_on_face(scratch, hull, &visible, &visible.faces.items[i], &votes);
            arena_rewind(scratch, mark);
        }
        arena_destroy(scratch);
    }
    return votes;
}

CliptypeGuess cliptype_guess(Arena *arena, const Bsp *bsp) {
    static const struct {
        const char *name;
        Growth growth;
        bool has_bevels;
    } types[] = {{"simple", GROWTH_BOX, true},
                 {"smallest", GROWTH_BOX, false},
                 {"precise", GROWTH_FOOT, true},
                 {"normalized", GROWTH_SQUARE, true},
                 {"legacy", GROWTH_SQUARE, false}};
    Votes votes = gather_votes(arena, bsp);
    int min =
        min_int(votes.against[GROWTH_BOX], min_int(votes.against[GROWTH_SQUARE], votes.against[GROWTH_FOOT]));
    CliptypeGuess guess = {.slopes = votes.slopes};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        Growth growth = types[i].growth;
        int pro = votes.bevelled[growth], contra = votes.bare[growth];
        /* A neighbour's side can pass for the witness, so a small majority decides nothing. */
        if (votes.against[growth] > 2 * min || (types[i].has_bevels ? contra > 3 * pro : pro > 3 * contra))
            continue;
        if (!guess.names.count) {
            guess.growth = growth;
            guess.edges = pro + contra;
        }
        ARRAY_PUSH(arena, &guess.names, types[i].name);
    }
    return guess;
}
