/* The brush that covers most of a piece bites first, and each part that is left keeps only the brushes that
 * reach it. Most sides are gone after a bite or two, and the other brushes are never examined. */
#include "bite.h"
#include <assert.h>

/* With more bites than this, those that miss are weeded out before any is taken. */
enum { FEW_BITES = 48 };
/* More neighbours than this, or planes in one bite, call for other methods. */
enum { CROWD = 128 };

typedef ARRAY(Vec3) Points;

/* A piece, and the bites that it has still to meet. */
typedef struct {
    Piece piece;
    const int *bites;
    int bite_count;
} Waiting;

typedef struct {
    Worker *worker;
    const SolidSet *set;
    const Solid *solid;
    Bite *bites;   /* one for each neighbour */
    bool *is_gone; /* by side: known to be removed whole */
    Piece side;
    ARRAY(Waiting) waiting;
    Polygons kept;
} Carver;

/* About the area that two boxes share; 0 where they meet only along an edge. */
static inline double shared_area(const Box *a, const Box *b) {
    Vec3 size = vec3_sub(vec3_min(a->max, b->max), vec3_max(a->min, b->min));
    double min = min_of(size.x, min_of(size.y, size.z)),
           middle = max_of(min_of(size.x, size.y), min_of(max_of(size.x, size.y), size.z)),
           max = max_of(size.x, max_of(size.y, size.z));
    return ((min >= -CARVE_EPSILON) & (middle >= CARVE_EPSILON)) * middle * max;
}

static void examine(Carver *carver, Bite *bite) {
    if (bite->effect == EFFECT_UNKNOWN)
        bite_examine(carver->worker->scratch, carver->set, carver->solid, &carver->side, bite);
}

/* Drops the bites that cannot reach the piece, and takes out the largest. Null if none is left. */
static Bite *take_bite(Carver *carver, Waiting *at) {
    int *kept = ARENA_RAW(carver->worker->scratch, int, at->bite_count), count = 0, best = 0;
    double largest = 0;
    for (int i = 0; i < at->bite_count; i++) {
        Bite *bite = &carver->bites[at->bites[i]];
        double size = shared_area(&at->piece.box, &bite->box) * bite->weight * (bite->effect != EFFECT_NONE);
        best = size > largest ? count : best;
        largest = max_of(largest, size);
        kept[count] = at->bites[i];
        count += size > 0;
    }
    if (!count) return NULL;
    Bite *bite = &carver->bites[kept[best]];
    kept[best] = kept[count - 1];
    at->bites = kept;
    at->bite_count = count - 1;
    for (int i = 0; count > FEW_BITES && i < count; i++) examine(carver, &carver->bites[kept[i]]);
    examine(carver, bite);
    return bite;
}

static void apply_effect(const SolidSet *set, const Bite *bite, StagePolygon *piece) {
    BrushContents fill = bite->solid->standing.fill;
    const Game *game = set->scene->game;
    if (bite->effect == EFFECT_HIDE) piece->flags &= ~(unsigned)POLYGON_DRAWN;
    if (bite->effect == EFFECT_PATCH)
        piece->patch ^= (int)(hash_mix(1, (uint64_t)(bite->solid - set->solids)) >> 33);
    if (bite->effect == EFFECT_FRONT && contents_priority(game, fill) > contents_priority(game, piece->front))
        piece->front = fill;
}

static bool misses(const Planes *planes, const Bite *bite, const Piece *piece) {
    if (bite->effect == EFFECT_NONE ||
        (bite->effect != EFFECT_REMOVE && !(piece->polygon.flags & POLYGON_DRAWN)))
        return true;
    for (int i = 0; i < bite->plane_count; i++)
        if (piece_span(piece, planes->items[bite->planes[i]]).min >= -CARVE_EPSILON) return true;
    return false;
}

static void set_winding(Piece *piece, Winding winding) {
    piece->polygon.winding = winding;
    piece->box = winding_box(winding);
}

/* Leaves only the front half in the arena, and the back in `room`, which is used again for the next plane. */
static WindingHalves split_into(Arena *arena, Winding winding, Plane plane, Points *room) {
    ARRAY_RESERVE(arena, room, 4 * winding.count); /* even if every edge is cut */
    ArenaMark mark = arena_mark(arena);
    WindingHalves halves = winding_split(arena, winding, plane, CARVE_EPSILON);
    assert(room->items);
    Vec3 *back = room->items, *front = back + halves.back.count;
    if (halves.back.count) memmove(back, halves.back.points, (size_t)halves.back.count * sizeof(Vec3));
    if (halves.front.count) memmove(front, halves.front.points, (size_t)halves.front.count * sizeof(Vec3));
    arena_rewind(arena, mark);
    return (WindingHalves){winding_copy(arena, (Winding){front, halves.front.count}),
                           {back, halves.back.count}};
}

/* The parts outside the bite go to wait, and `at` becomes the part inside; it stays whole if the bite misses.
 * Returns whether anything is left of it. */
static bool bite_piece(Carver *carver, const Bite *bite, Waiting *at) {
    const Planes *planes = carver->set->planes;
    if (misses(planes, bite, &at->piece)) return true;
    int untouched = carver->waiting.count;
    Winding inside = at->piece.polygon.winding;
    Points room = {0};
    for (int i = 0; i < bite->plane_count && inside.count; i++) {
        Plane plane = planes->items[bite->planes[i]];
        if (box_span(&at->piece.box, plane).max <= CARVE_EPSILON) continue;
        WindingHalves halves = bite->plane_count > CROWD
                                   ? split_into(carver->worker->scratch, inside, plane, &room)
                                   : winding_split(carver->worker->scratch, inside, plane, CARVE_EPSILON);
        inside = halves.back;
        if (!halves.front.count) continue;
        ARRAY_PUSH(carver->worker->scratch, &carver->waiting, *at);
        set_winding(&carver->waiting.items[carver->waiting.count - 1].piece, halves.front);
    }
    if (!inside.count) {
        carver->waiting.count = untouched;
        return true;
    }
    if (bite->effect == EFFECT_REMOVE) return false;
    set_winding(&at->piece, inside);
    apply_effect(carver->set, bite, &at->piece.polygon);
    return true;
}

static void keep_piece(Carver *carver, unsigned traits, StagePolygon piece) {
    Worker *worker = carver->worker;
    double tiny_area = carver->set->scene->options.tiny_area;
    piece.winding = winding_copy(worker->keep, piece.winding);
    if (tiny_area > 0 && winding_area(piece.winding) < tiny_area) piece.flags &= ~(unsigned)POLYGON_DRAWN;
    if (piece.flags & POLYGON_DRAWN && traits & SIDE_TWO_SIDED) {
        StagePolygon back = piece;
        back.winding = winding_reverse(worker->keep, piece.winding);
        back.plane ^= 1;
        back.flags = (piece.flags & ~(unsigned)POLYGON_CUTS) | POLYGON_INWARD;
        if (contents_are_liquid(carver->solid->standing.fill)) back.front = carver->solid->standing.fill;
        ARRAY_PUSH(worker->scratch, &carver->kept, back);
    }
    if (piece.front == BRUSH_SKY) piece.flags &= ~(unsigned)POLYGON_DRAWN;
    ARRAY_PUSH(worker->scratch, &carver->kept, piece);
}

static void start_side(Carver *carver, StagePolygon side, const IntArray *neighbours) {
    carver->side = (Piece){side, winding_box(side.winding)};
    for (int i = 0; i < neighbours->count; i++) carver->bites[i].effect = EFFECT_UNKNOWN;
    carver->waiting.count = 0;
    ARRAY_PUSH(carver->worker->scratch, &carver->waiting,
               (Waiting){carver->side, neighbours->items, neighbours->count});
}

/* The next piece that outlasts all the bites, if there is one. */
static inline bool next_piece(Carver *carver, StagePolygon *piece) {
    while (carver->waiting.count) {
        Waiting at = carver->waiting.items[--carver->waiting.count];
        const Bite *bite = take_bite(carver, &at);
        while (bite && bite_piece(carver, bite, &at)) bite = take_bite(carver, &at);
        if (bite) continue;
        *piece = at.piece.polygon;
        return true;
    }
    return false;
}

/* Where faces need not lie on nodes, one whole face is cheaper to draw than its pieces. */
static void keep_whole_if_seen(Carver *carver, StagePolygon side, const IntArray *neighbours) {
    side.flags &= POLYGON_DRAWN;
    StagePolygon piece = {0};
    if (side.flags) start_side(carver, side, neighbours);
    while (side.flags && !piece.flags && next_piece(carver, &piece)) continue;
    if (piece.flags) keep_piece(carver, 0, side);
}

/* Its flags are 0 if it neither shows nor divides space. */
static inline StagePolygon whole_side(const Solid *solid, int index) {
    unsigned traits = solid->sides ? solid->sides[index]->traits : 0;
    StagePolygon side = {.winding = solid->windings[index],
                         .plane = solid->planes[index],
                         .level = solid->standing.level,
                         .texinfo = index};
    if (solid->standing.fill == BRUSH_NOTHING && !(traits & (SIDE_DRAWN | SIDE_HINT))) return side;
    side.flags = POLYGON_CUTS | (traits & SIDE_DRAWN ? POLYGON_DRAWN : 0) |
                 (traits & SIDE_HINT ? POLYGON_HINT : 0) | (traits & SIDE_UNMARKED ? POLYGON_UNMARKED : 0);
    side.flags |= traits & SIDE_BLINDS ? POLYGON_BLINDS : 0;
    return side;
}

static void carve_side(Carver *carver, int index, const IntArray *neighbours) {
    const Solid *solid = carver->solid;
    unsigned traits = solid->sides ? solid->sides[index]->traits : 0;
    StagePolygon side = whole_side(solid, index), piece = side;
    piece.flags = POLYGON_SUGGESTION;
    if (traits & SIDE_SUGGESTS) keep_piece(carver, 0, piece);
    if (!side.flags || carver->is_gone[index]) return;
    if (carver->set->scene->game->draws_surfaces) {
        keep_whole_if_seen(carver, side, neighbours);
        if (side.level) return;
        side.flags &= ~(unsigned)POLYGON_DRAWN;
    }
    for (start_side(carver, side, neighbours); next_piece(carver, &piece);) keep_piece(carver, traits, piece);
}

/* Makes a bite of each solid in `near`, which then lists the bites. */
static void start_bites(Carver *carver, IntArray *near) {
    carver->bites = ARENA_RAW(carver->worker->scratch, Bite, near->count);
    int count = 0;
    for (int i = 0; i < near->count; i++) {
        const Solid *other = &carver->set->solids[near->items[i]];
        if (other == carver->solid) continue;
        carver->bites[count] = bite_start(carver->set, carver->solid, other);
        near->items[count] = count;
        count++;
    }
    near->count = count;
}

/* Marks the sides that a random sample of the neighbours removes. Returns whether any is left. */
static bool outlasts_sample(Carver *carver, Box reach, int size) {
    const Solid *solid = carver->solid;
    IntArray sample = {0};
    for (int i = 0; i < size; i++) {
        int other = box_tree_pick(&carver->set->tree, reach,
                                  hash_mix((uint64_t)(solid - carver->set->solids), (uint64_t)(size + i)));
        if (other >= 0) ARRAY_PUSH(carver->worker->scratch, &sample, other);
    }
    start_bites(carver, &sample);
    bool is_left = false;
    for (int i = 0; i < solid->side_count; i++) {
        StagePolygon side = whole_side(solid, i);
        if (carver->is_gone[i] || !side.flags) continue;
        start_side(carver, side, &sample);
        carver->is_gone[i] = !next_piece(carver, &side);
        is_left |= !carver->is_gone[i];
    }
    return is_left;
}

/* In a heap of brushes each touches all the others, but a few of them bury most. So before a long list of
 * neighbours is made, samples of growing size may show that none is needed. */
static IntArray find_neighbours(Carver *carver) {
    Arena *scratch = carver->worker->scratch;
    Box reach = box_grow(carver->solid->box, CARVE_EPSILON);
    IntArray near = {0};
    ARRAY_RESERVE(scratch, &near, 64);
    for (int max = CROWD; !box_tree_find_few(scratch, &carver->set->tree, reach, max, &near); max *= 4) {
        near.count = 0;
        if (!outlasts_sample(carver, reach, max / 8)) break;
    }
    return near;
}

void carve_solid(Arena *arena, const SolidSet *set, int index, Worker *worker) {
    Solid *solid = &set->solids[index];
    Carver carver = {.worker = worker,
                     .set = set,
                     .solid = solid,
                     .is_gone = ARENA_NEW(worker->scratch, bool, solid->side_count)};
    ARRAY_RESERVE(worker->scratch, &carver.waiting, 16);
    ARRAY_RESERVE(worker->scratch, &carver.kept, 16);
    IntArray near = find_neighbours(&carver);
    start_bites(&carver, &near);
    for (int i = 0; i < solid->side_count; i++) carve_side(&carver, i, &near);
    int count = carver.kept.count;
    solid->polygons = (Polygons){ARENA_COPY(arena, StagePolygon, carver.kept.items, count), count, count};
}
