/* The solid starts as a box round the draft, cut by the draft's own faces. Each part of the surface that
 * still reaches into it is then shut out by one more plane: its own if the draft is behind that, so that the
 * solid gains a real face, or else one through an edge. What is left holds no surface, so it is all inside
 * the mass. */
#include "fit.h"
#include "core/base/each.h"

/* A solid reaches at least this far behind the middle of each face. */
#define MIN_DEPTH 0.05
#define SHORTEST_EDGE 0.05

Box piece_box(const Piece *piece) {
    return piece->cell.count ? polytope_box(piece->cell) : winding_box(piece->face.winding);
}

PlaneSpan piece_span(const Piece *piece, Plane plane) {
    PlaneSpan span = winding_span(piece->face.winding, plane);
    for (int i = 0; i < piece->cell.count; i++) {
        double distance = plane_distance(plane, piece->cell.corners[i].point);
        span = (PlaneSpan){min_of(span.min, distance), max_of(span.max, distance)};
    }
    return span;
}

Plane plane_through_edge(Winding winding, int edge, Vec3 along) {
    Vec3 from = winding.points[edge],
         normal = vec3_cross(along, vec3_sub(winding.points[(edge + 1) % winding.count], from));
    if (vec3_length(normal) < SHORTEST_EDGE) return (Plane){0};
    normal = vec3_unit(normal);
    for (int axis = 0; axis < 3; axis++)
        if (fabs(normal.at[axis]) < 1e-8) normal.at[axis] = 0;
    return (Plane){normal, vec3_dot(normal, from)};
}

static bool lies_on(const HullFace *face, Plane plane) {
    return vec3_dot(face->plane.normal, plane.normal) > 0.9999 &&
           winding_side(face->winding, plane, FIT_SLACK) == SIDE_ON;
}

Contact walls_contact(Arena *arena, const Walls *walls, const HullFace *face) {
    Contact contact = {face->winding, -1};
    for (int i = 0; i < walls->count && contact.part.count; i++) {
        Plane plane = walls->items[i].plane;
        if (!lies_on(face, plane))
            contact.part =
                winding_keep_back(arena, contact.part, (Plane){plane.normal, plane.dist - FIT_SLACK}, 1e-6);
        else if (contact.wall < 0)
            contact.wall = i;
    }
    return contact;
}

/* The newest points are the likeliest to stick out. */
static bool is_behind(const Draft *draft, Plane plane) {
    if (box_span(&draft->box, plane).max <= FIT_SLACK / 2) return true;
    for (int i = draft->points.count - 1; i >= 0; i--)
        if (plane_distance(plane, draft->points.items[i]) > FIT_SLACK / 2) return false;
    return true;
}

static bool mappings_agree(int a, int b) { return a == b || a == MAPPING_ANY || b == MAPPING_ANY; }

static bool contents_agree(const Draft *draft, const Piece *piece) {
    return piece->mapping == MAPPING_ANY || piece->face.contents == draft->pieces.items[0].face.contents;
}

static void add_point(Arena *arena, Draft *draft, Vec3 point) {
    ARRAY_PUSH(arena, &draft->points, point);
    draft->box = box_add(draft->box, point);
}

bool draft_add(Arena *arena, Draft *draft, const Mass *mass, const Piece *piece) {
    const HullFace *face = &piece->face;
    bool is_new_face = !piece->cell.count;
    FOR_EACH (const Wall, wall, draft->faces) {
        if (piece_span(piece, wall->plane).max > FIT_SLACK) return false;
        if (piece->cell.count || !lies_on(face, wall->plane)) continue;
        if (!mappings_agree(wall->mapping, piece->mapping)) return false;
        is_new_face = false;
    }
    if (!draft->pieces.count)
        draft->box = draft->reach = box_empty();
    else if (face->contents != draft->pieces.items[0].face.contents ||
             (is_new_face && !is_behind(draft, face->plane)))
        return false;

    ARRAY_PUSH(arena, &draft->pieces, *piece);
    if (is_new_face) ARRAY_PUSH(arena, &draft->faces, (Wall){face->plane, piece->mapping});
    Box box = piece_box(piece);
    Vec3 heart = box_centre(box);
    for (int i = 0; i < piece->cell.count; i++) add_point(arena, draft, piece->cell.corners[i].point);
    if (!piece->cell.count) {
        for (int i = 0; i < face->winding.count; i++) add_point(arena, draft, face->winding.points[i]);
        add_point(arena, draft, vec3_along(winding_centre(face->winding), face->plane.normal, -MIN_DEPTH));
        heart = vec3_along(winding_centre(face->winding), face->plane.normal, -mass->thickness / 2);
        int axis = vec3_major_axis(face->plane.normal);
        box =
            box_union(box, box_move(box, vec3_axis(axis, face->plane.normal.at[axis] > 0 ? -mass->thickness
                                                                                         : mass->thickness)));
    }
    draft->heart_sum = vec3_add(draft->heart_sum, heart);
    draft->reach =
        box_union(draft->reach, (Box){vec3_sub(box.min, mass->margin), vec3_add(box.max, mass->margin)});
    return true;
}

typedef struct {
    const Draft *draft;
    HullFace obstacle;
    Vec3 heart;
    Plane best;
    double score;
} Cut;

/* A good cut leaves the solid thick, and is simple to edit. */
static void consider(Cut *cut, Plane plane) {
    for (int side = 0; side < 2 && !vec3_is_zero(plane.normal); side++, plane = plane_flip(plane)) {
        double depth = -plane_distance(plane, cut->heart);
        int zeros = (plane.normal.x == 0) + (plane.normal.y == 0) + (plane.normal.z == 0);
        double score = min_of(depth, 4) + 2 * zeros + depth / 65536;
        if (score <= cut->score || winding_span(cut->obstacle.winding, plane).min < -FIT_SLACK / 2 ||
            lies_on(&cut->obstacle, plane) || !is_behind(cut->draft, plane))
            continue;
        cut->best = plane;
        cut->score = score;
    }
}

static void consider_edges(Cut *cut, const HullFace *face, Vec3 other_normal) {
    for (int i = 0; i < face->winding.count; i++) {
        for (int axis = 0; axis < 3; axis++)
            consider(cut, plane_through_edge(face->winding, i, vec3_axis(axis, 1)));
        consider(cut, plane_through_edge(face->winding, i, face->plane.normal));
        consider(cut, plane_through_edge(face->winding, i, other_normal));
    }
}

static bool find_cut(const Draft *draft, const Walls *hints, const HullFace *face, Winding part,
                     Plane *plane) {
    enum { RECENT_PIECES = 3 };
    Cut cut = {draft,
               {part, face->plane},
               vec3_scale(draft->heart_sum, 1.0 / draft->pieces.count),
               .score = -INFINITY};
    Box box = winding_box(face->winding);
    for (int side = 0; side < 6; side++) consider(&cut, box_side(box, side));
    for (int i = 0; i < hints->count; i++) consider(&cut, hints->items[i].plane);
    consider_edges(&cut, face, draft->pieces.items[0].face.plane.normal);
    for (int i = max_int(draft->pieces.count - RECENT_PIECES, 0); i < draft->pieces.count; i++)
        consider_edges(&cut, &draft->pieces.items[i].face, face->plane.normal);
    *plane = cut.best;
    return cut.score > -INFINITY;
}

static void add_wall(Arena *arena, Walls *walls, Plane plane) {
    FOR_EACH (const Wall, wall, *walls)
        if (vec3_near(wall->plane.normal, plane.normal, 1e-7) && wall->plane.dist < plane.dist + FIT_SLACK)
            return;
    if (!vec3_is_zero(plane.normal)) ARRAY_PUSH(arena, walls, (Wall){plane, MAPPING_ANY});
}

/* The box round a large slope is mostly behind it, so such a solid gets a back that is parallel to its face.
 */
static void add_back(Arena *arena, const Draft *draft, const Mass *mass, Box box, Walls *walls) {
    const double needless_depth = 64;
    Plane face = draft->faces.items[0].plane;
    double depth = ceil(-winding_span((Winding){draft->points.items, draft->points.count}, face).min) +
                   mass->thickness + vec3_dot(vec3_abs(face.normal), mass->margin);
    if (-box_span(&box, face).min > depth + needless_depth)
        add_wall(arena, walls, plane_flip((Plane){face.normal, face.dist - depth}));
}

static Box start_walls(Arena *arena, const Draft *draft, const Mass *mass, Rigour rigour, Walls *walls) {
    Box box = draft->reach;
    for (int axis = 0; axis < 3; axis++) {
        box.min.at[axis] = floor(box.min.at[axis] + FIT_SLACK / 4);
        box.max.at[axis] = ceil(box.max.at[axis] - FIT_SLACK / 4);
    }
    *walls = (Walls){ARENA_COPY(arena, Wall, draft->faces.items, draft->faces.count), draft->faces.count,
                     draft->faces.count};
    for (int side = 0; side < 6; side++) add_wall(arena, walls, box_side(box, side));
    if (!draft->faces.count) return box;
    add_back(arena, draft, mass, box, walls);
    if (rigour == FIT_FORCED) {
        const HullFace *face = &draft->pieces.items[0].face;
        add_wall(arena, walls, plane_flip((Plane){face->plane.normal, face->plane.dist - 1}));
        for (int i = 0; i < face->winding.count; i++)
            add_wall(arena, walls, plane_through_edge(face->winding, i, face->plane.normal));
    }
    return box;
}

const Piece *draft_fit(Arena *arena, const Draft *draft, const Mass *mass, const Walls *hints, Rigour rigour,
                       Walls *walls) {
    IntArray near = {0};
    box_tree_find(arena, &mass->tree, box_grow(start_walls(arena, draft, mass, rigour, walls), FIT_SLACK),
                  &near);
    int count = 0;
    for (int i = 0; i < near.count; i++) {
        const HullFace *face = &mass->surface.items[near.items[i]].face;
        Contact contact = walls_contact(arena, walls, face);
        if (!contact.part.count) continue;
        near.items[count++] = near.items[i];
        if (contact.wall < 0 && is_behind(draft, face->plane))
            ARRAY_PUSH(arena, walls, (Wall){face->plane, MAPPING_ANY});
    }
    for (int i = 0; i < count; i++) {
        const Piece *piece = &mass->surface.items[near.items[i]];
        Contact contact = walls_contact(arena, walls, &piece->face);
        if (!contact.part.count) continue;
        Wall *wall = contact.wall < 0 ? NULL : &walls->items[contact.wall];
        Plane plane;
        if (wall && mappings_agree(wall->mapping, piece->mapping) && contents_agree(draft, piece)) {
            if (wall->mapping == MAPPING_ANY) wall->mapping = piece->mapping;
        } else if (find_cut(draft, hints, &piece->face, contact.part, &plane)) {
            ARRAY_PUSH(arena, walls, (Wall){plane, MAPPING_ANY});
        } else if (rigour == FIT_STRICT || (rigour == FIT_ANY_MAPPINGS && !wall)) {
            return piece;
        }
    }
    return NULL;
}
