/* Greedy: the largest piece that is left starts a solid, which takes in its neighbours for as long as one can
 * be fitted round them all. What the solid then holds is cut out of the pieces. */
#include "cover.h"
#include "core/base/each.h"
#include "mapcore/map.h"

/* The far side of a thick wall is this near. */
#define NEIGHBOURHOOD 48.0
#define THINNEST 0.05

typedef struct Remnant {
    Piece piece;
    Box box;
    double size;
    int tried_in; /* the last solid that it was offered to, from 1 */
    bool is_covered;
    struct Remnant *next;
} Remnant;

typedef struct {
    Arena *arena, *growing, *scratch; /* for all solids, for one, and for one attempt */
    const CoverJob *job;
    Mass mass;
    BoxTree tree;       /* of the wanted pieces */
    Remnant **remnants; /* what is left of each */
    int serial;
} Cover;

typedef ARRAY(Remnant *) Remnants;

double piece_width(const Piece *piece) {
    Vec3 size = box_size(piece_box(piece));
    if (piece->cell.count) return min_of(size.x, min_of(size.y, size.z));
    return piece->face.winding.count ? 2 * winding_area(piece->face.winding) / vec3_length(size) : 0;
}

BoxTree pieces_tree(Arena *arena, const Pieces *pieces) {
    Box *boxes = ARENA_RAW(arena, Box, pieces->count);
    for (int i = 0; i < pieces->count; i++) boxes[i] = piece_box(&pieces->items[i]);
    Arena *scratch = arena_create_child(arena);
    BoxTree tree = box_tree_build(arena, scratch, boxes, pieces->count);
    arena_destroy(scratch);
    return tree;
}

Polytope walls_polytope(Arena *arena, const Walls *walls) {
    Polytope body = polytope_from_box(arena, (Box){vec3_splat(-MAP_REACH), vec3_splat(MAP_REACH)},
                                      (int[6]){-1, -1, -1, -1, -1, -1});
    for (int i = 0; i < walls->count; i++)
        body = polytope_keep_back(arena, body, walls->items[i].plane, i, NULL);
    return body;
}

Solid solid_of(Arena *arena, const Walls *walls, Contents contents) {
    Arena *scratch = arena_create_child(arena);
    Piece body = {.cell = walls_polytope(scratch, walls)};
    Winding *faces = ARENA_RAW(scratch, Winding, walls->count);
    polytope_faces(scratch, body.cell, faces, walls->count);
    Solid solid = {.contents = contents};
    bool is_thin = false;
    for (int i = 0; i < walls->count; i++) {
        if (!faces[i].count || winding_area(faces[i]) < 1e-6) continue;
        is_thin |= piece_span(&body, walls->items[i].plane).min > -THINNEST;
        ARRAY_PUSH(arena, &solid.walls, walls->items[i]);
    }
    if (is_thin || solid.walls.count < 4) solid.walls.count = 0;
    arena_destroy(scratch);
    return solid;
}

/* Faces come before volumes. */
static double size_of(const Piece *piece) {
    return piece->cell.count ? -1 / (1 + vec3_length(box_size(piece_box(piece))))
                             : winding_area(piece->face.winding);
}

static void add_remnant(Cover *cover, Remnant **list, Piece piece) {
    if (piece_width(&piece) < cover->job->narrowest) return;
    piece.face.winding = winding_copy(cover->arena, piece.face.winding);
    piece.cell.corners = ARENA_COPY(cover->arena, Corner, piece.cell.corners, piece.cell.count);
    Remnant remnant = {piece, piece_box(&piece), size_of(&piece), .next = *list};
    *list = ARENA_COPY(cover->arena, Remnant, &remnant, 1);
}

static Piece keep_back(Arena *arena, Piece piece, Plane plane) {
    if (piece.cell.count)
        piece.cell = polytope_keep_back(arena, piece.cell, plane, 0, NULL);
    else
        piece.face.winding = winding_keep_back(arena, piece.face.winding, plane, 1e-6);
    return piece;
}

static bool overlaps(Arena *arena, const Walls *walls, Piece piece) {
    if (!piece.cell.count) return walls_contact(arena, walls, &piece.face).part.count;
    for (int i = 0; i < walls->count && piece.cell.count; i++)
        piece = keep_back(arena, piece,
                          (Plane){walls->items[i].plane.normal, walls->items[i].plane.dist - FIT_SLACK});
    return piece.cell.count;
}

static Remnants remnants_near(const Cover *cover, Box box) {
    IntArray near = {0};
    Remnants found = {0};
    box_tree_find(cover->growing, &cover->tree, box, &near);
    for (int i = 0; i < near.count; i++)
        for (Remnant *remnant = cover->remnants[near.items[i]]; remnant; remnant = remnant->next)
            if (!remnant->is_covered && box_overlaps(&remnant->box, &box))
                ARRAY_PUSH(cover->growing, &found, remnant);
    return found;
}

static void subtract(Cover *cover, const Walls *walls) {
    Remnants near =
        remnants_near(cover, box_grow(polytope_box(walls_polytope(cover->growing, walls)), FIT_SLACK));
    ArenaMark mark = arena_mark(cover->scratch);
    for (int i = 0; i < near.count; i++, arena_rewind(cover->scratch, mark)) {
        Piece piece = near.items[i]->piece;
        if (!overlaps(cover->scratch, walls, piece)) continue;
        near.items[i]->is_covered = true;
        FOR_EACH (const Wall, wall, *walls) {
            if (piece_span(&piece, wall->plane).max <= FIT_SLACK) continue;
            add_remnant(cover, &near.items[i]->next,
                        keep_back(cover->scratch, piece, plane_flip(wall->plane)));
            piece = keep_back(cover->scratch, piece, wall->plane);
        }
    }
}

static bool holds(const Walls *walls, const Piece *piece) {
    for (int i = 0; i < walls->count; i++)
        if (piece_span(piece, walls->items[i].plane).max > FIT_SLACK / 2) return false;
    return true;
}

static const Piece *refit(Cover *cover, const Draft *draft, Rigour rigour, Walls *walls) {
    ArenaMark mark = arena_mark(cover->scratch);
    Walls fitted;
    const Piece *obstacle = draft_fit(cover->scratch, draft, &cover->mass, walls, rigour, &fitted);
    if (!obstacle)
        *walls =
            (Walls){ARENA_COPY(cover->growing, Wall, fitted.items, fitted.count), fitted.count, fitted.count};
    arena_rewind(cover->scratch, mark);
    return obstacle;
}

static int larger_first(const void *a, const void *b, const void *context) {
    (void)context;
    double first = (*(Remnant *const *)a)->size, second = (*(Remnant *const *)b)->size;
    return (first < second) - (first > second);
}

static bool take_in(Cover *cover, Remnant *remnant, Draft *draft, Walls *walls) {
    Draft larger = *draft;
    remnant->tried_in = cover->serial;
    if (!draft_add(cover->growing, &larger, &cover->mass, &remnant->piece) ||
        (!holds(walls, &remnant->piece) && refit(cover, &larger, FIT_STRICT, walls)))
        return false;
    *draft = larger;
    return remnant->is_covered = true;
}

/* A new face closes the solid on that side, so each round first goes on along the faces that it has. */
static void grow(Cover *cover, Draft *draft, Walls *walls) {
    for (int stalled = 0; stalled < 2;) {
        Remnants near = remnants_near(cover, box_grow(draft->box, stalled ? NEIGHBOURHOOD : 1));
        array_sort(cover->growing, near.items, near.count, sizeof(Remnant *), larger_first, NULL);
        bool grew = false;
        for (int i = 0; i < near.count; i++) {
            Remnant *remnant = near.items[i];
            bool goes_on = false;
            for (int j = 0; j < draft->faces.count && !goes_on; j++)
                goes_on =
                    vec3_near(draft->faces.items[j].plane.normal, remnant->piece.face.plane.normal, 1e-5);
            if (remnant->tried_in != cover->serial && (stalled || goes_on))
                grew |= take_in(cover, remnant, draft, walls);
        }
        stalled = grew ? 0 : stalled + 1;
    }
}

/* Where a face that is in the way begins or ends. */
static bool divide(Cover *cover, Remnant *seed, const HullFace *obstacle) {
    const double shortest = 0.25;
    for (int i = -1; i < obstacle->winding.count; i++) {
        Plane plane =
            i < 0 ? obstacle->plane : plane_through_edge(obstacle->winding, i, obstacle->plane.normal);
        if (span_side(piece_span(&seed->piece, plane), shortest) != SIDE_BOTH) continue;
        add_remnant(cover, &seed->next, keep_back(cover->growing, seed->piece, plane));
        add_remnant(cover, &seed->next, keep_back(cover->growing, seed->piece, plane_flip(plane)));
        return true;
    }
    return false;
}

static void start_solid(Cover *cover, Remnant *seed, Solids *solids) {
    Draft draft = {0};
    Walls walls = {0};
    seed->is_covered = true;
    cover->serial++;
    draft_add(cover->growing, &draft, &cover->mass, &seed->piece);
    const Piece *obstacle = refit(cover, &draft, FIT_STRICT, &walls);
    if (!obstacle)
        grow(cover, &draft, &walls);
    else if (divide(cover, seed, &obstacle->face))
        return;
    else if (refit(cover, &draft, FIT_ANY_MAPPINGS, &walls))
        refit(cover, &draft, FIT_FORCED, &walls);
    Solid solid = solid_of(cover->arena, &walls, seed->piece.face.contents);
    if (!solid.walls.count) return;
    ARRAY_PUSH(cover->arena, solids, solid);
    subtract(cover, &solid.walls);
}

Solids cover(Arena *arena, const CoverJob *job) {
    Cover state = {arena,
                   arena_create_child(arena),
                   arena_create_child(arena),
                   job,
                   {job->surface, pieces_tree(arena, &job->surface), job->thickness, job->margin},
                   pieces_tree(arena, &job->wanted)};
    state.remnants = arena_alloc_zeroed(arena, (size_t)job->wanted.count, sizeof(Remnant *));
    Remnants seeds = {0};
    for (int i = 0; i < job->wanted.count; i++) {
        add_remnant(&state, &state.remnants[i], job->wanted.items[i]);
        if (state.remnants[i]) ARRAY_PUSH(arena, &seeds, state.remnants[i]);
    }
    array_sort(state.scratch, seeds.items, seeds.count, sizeof(Remnant *), larger_first, NULL);
    ArenaMark mark = arena_mark(state.growing);
    for (int i = 0; i < job->given.count; i++, arena_rewind(state.growing, mark))
        subtract(&state, &job->given.items[i].walls);
    Solids solids = {0};
    for (int i = 0; i < seeds.count; i++)
        for (Remnant *seed = seeds.items[i]; seed; seed = seed->next, arena_rewind(state.growing, mark))
            if (!seed->is_covered) start_solid(&state, seed, &solids);
    arena_destroy(state.growing);
    arena_destroy(state.scratch);
    return solids;
}
