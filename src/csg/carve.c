/* Each side is cut by the brushes that reach it. What a brush does to a side is decided once, on the
 * whole side: deciding piece by piece could let two nearly coplanar sides each remove the other. */
#include "carve.h"
#include "shape.h"

/* Far below mapbsp's tolerance: a gap or an overlap that survives here is closed there. */
#define CARVE_EPSILON 0.001
#define NEARLY_PARALLEL 0.99

typedef enum { CONTACT_INSIDE, CONTACT_TOUCHING /* face to face */, CONTACT_COINCIDENT } Contact;

typedef enum {
    EFFECT_NONE,
    EFFECT_REMOVE,
    EFFECT_HIDE,  /* not drawn, but still divides space */
    EFFECT_FRONT, /* has this brush's fill in front */
    EFFECT_PATCH, /* becomes a face of its own */
} Effect;

/* The part of a side that lies behind all of `planes`, and what becomes of it. */
typedef struct {
    Effect effect;
    int solid;
    const int *planes;
    int plane_count;
    double area;
    Box box;
} Bite;

typedef ARRAY(Bite) Bites;

static Effect effect_in_front(Fill fill) {
    return fill_is_liquid(fill) || fill == FILL_SKY ? EFFECT_FRONT : EFFECT_NONE;
}

static Effect effect_of_fill(const SolidSet *set, const Solid *own, const Solid *other, Contact contact) {
    const Standing *a = &own->standing, *b = &other->standing;
    int lead = a->fill == b->fill
                   ? 0
                   : fill_strength(set->scene->target, b->fill) - fill_strength(set->scene->target, a->fill);
    bool chops = b->level - b->chop_down <= a->level + a->chop_up;
    if (lead < 0) return contact == CONTACT_COINCIDENT ? EFFECT_NONE : effect_in_front(b->fill);
    if (lead == 0 && contact == CONTACT_COINCIDENT)
        return (a->precedence != b->precedence ? b->precedence > a->precedence : other > own) ? EFFECT_REMOVE
                                                                                              : EFFECT_NONE;
    if (lead == 0) return chops && !a->keeps_faces && !b->keeps_faces ? EFFECT_REMOVE : EFFECT_NONE;
    if (contact == CONTACT_INSIDE && !fill_seals(b->fill) && !set->scene->rules->weaker_loses_faces)
        return effect_in_front(b->fill);
    return chops ? EFFECT_REMOVE : EFFECT_NONE;
}

static Effect effect_on(const SolidSet *set, const Solid *own, unsigned flags, const Solid *other,
                        Contact contact) {
    const Standing *b = &other->standing;
    if (b->splits_faces) return flags & POLYGON_DRAWN ? EFFECT_PATCH : EFFECT_NONE;
    if (b->fill == FILL_NOTHING) return EFFECT_NONE;
    if (flags & POLYGON_HINT) return fill_seals(b->fill) && !b->level ? EFFECT_REMOVE : EFFECT_NONE;
    Effect effect = effect_of_fill(set, own, other, contact);
    /* Detail hides the structure, but the structure still seals the map. */
    if (effect == EFFECT_REMOVE && own->sides && !own->standing.level && b->level) effect = EFFECT_HIDE;
    return effect == EFFECT_REMOVE || flags & POLYGON_DRAWN ? effect : EFFECT_NONE;
}

/* Returns the part of `winding` in `other`. Planes nearly parallel to it come last, so that they are
 * compared over the shared part only, which is the same from either brush. */
static Winding find_shared_part(Arena *arena, const SolidSet *set, Winding winding, int plane_id,
                                const Solid *other, Contact *contact, IntArray *cutting) {
    Vec3 normal = set->planes->items[plane_id].normal;
    for (int parallel = 0; parallel < 2; parallel++) {
        for (int i = 0; i < other->side_count; i++) {
            Plane plane = set->planes->items[other->planes[i]];
            double facing = vec3_dot(plane.normal, normal);
            if ((fabs(facing) > NEARLY_PARALLEL) != parallel) continue;
            Side side = winding_side(winding, plane, CARVE_EPSILON);
            if (side == SIDE_FRONT || (side == SIDE_ON && !parallel)) return (Winding){0};
            if (side == SIDE_ON) *contact = facing > 0 ? CONTACT_COINCIDENT : CONTACT_TOUCHING;
            if (side != SIDE_BOTH) continue;
            winding = winding_keep_back(arena, winding, plane, CARVE_EPSILON);
            ARRAY_PUSH(arena, cutting, other->planes[i]);
        }
    }
    return winding;
}

/* Boxes that meet only along an edge of the side share none of its area. */
static bool boxes_share_area(const Box *side, const Box *other) {
    int apart = 0;
    for (int axis = 0; axis < 3; axis++) {
        double shared =
            min_of(side->max.at[axis], other->max.at[axis]) - max_of(side->min.at[axis], other->min.at[axis]);
        apart += (shared < CARVE_EPSILON) + (shared < -CARVE_EPSILON);
    }
    return apart < 2;
}

/* Returns false if one brush removes all of the side. */
static bool find_bites(Arena *arena, const SolidSet *set, const Solid *own, const StagePolygon *side,
                       const IntArray *neighbours, Bites *bites) {
    Box box = winding_box(side->winding);
    for (int i = 0; i < neighbours->count; i++) {
        const Solid *other = &set->solids[neighbours->items[i]];
        if (other == own || !boxes_share_area(&box, &other->box)) continue;
        Contact contact = CONTACT_INSIDE;
        IntArray cutting = {0};
        Winding shared = find_shared_part(arena, set, side->winding, side->plane, other, &contact, &cutting);
        Effect effect = shared.count ? effect_on(set, own, side->flags, other, contact) : EFFECT_NONE;
        if (effect == EFFECT_NONE) continue;
        if (effect == EFFECT_REMOVE && !cutting.count) return false;
        Bite bite = {effect,        neighbours->items[i], cutting.items,
                     cutting.count, winding_area(shared), winding_box(shared)};
        /* Removals first, and large ones before small: the fewest pieces. */
        ARRAY_PUSH(arena, bites, bite);
        for (Bite *at = &bites->items[bites->count - 1]; at > bites->items; at--) {
            if (at[-1].effect != effect ? at[-1].effect < effect : at[-1].area >= bite.area) break;
            at[0] = at[-1];
            at[-1] = bite;
        }
    }
    return true;
}

static void apply_effect(const SolidSet *set, const Bite *bite, StagePolygon *piece) {
    Fill fill = set->solids[bite->solid].standing.fill;
    const Target *target = set->scene->target;
    if (bite->effect == EFFECT_HIDE) piece->flags &= ~(unsigned)POLYGON_DRAWN;
    if (bite->effect == EFFECT_PATCH)
        piece->patch = (int)(hash_mix((uint64_t)piece->patch, (uint64_t)bite->solid) >> 33);
    if (bite->effect == EFFECT_FRONT && fill_strength(target, fill) > fill_strength(target, piece->front))
        piece->front = fill;
}

/* Appends what is left of `piece` to `pieces`; the piece stays whole if the bite misses it. */
static void bite_piece(Arena *arena, const SolidSet *set, const Bite *bite, StagePolygon piece,
                       Polygons *pieces) {
    int untouched = pieces->count;
    Box box = winding_box(piece.winding);
    StagePolygon inside = piece;
    if (!boxes_share_area(&box, &bite->box) ||
        (bite->effect != EFFECT_REMOVE && !(piece.flags & POLYGON_DRAWN)))
        inside.winding.count = 0;
    for (int i = 0; i < bite->plane_count && inside.winding.count; i++) {
        WindingHalves halves =
            winding_split(arena, inside.winding, set->planes->items[bite->planes[i]], CARVE_EPSILON);
        inside.winding = halves.front;
        if (halves.front.count) ARRAY_PUSH(arena, pieces, inside);
        inside.winding = halves.back;
    }
    if (!inside.winding.count) {
        pieces->count = untouched;
        ARRAY_PUSH(arena, pieces, piece);
    } else if (bite->effect != EFFECT_REMOVE) {
        apply_effect(set, bite, &inside);
        ARRAY_PUSH(arena, pieces, inside);
    }
}

static void keep_piece(Worker *worker, const Scene *scene, Solid *solid, unsigned traits, StagePolygon piece,
                       Polygons *kept) {
    piece.winding = winding_copy(worker->keep, piece.winding);
    if (scene->options.tiny_area > 0 && winding_area(piece.winding) < scene->options.tiny_area)
        piece.flags &= ~(unsigned)POLYGON_DRAWN;
    if (piece.flags & POLYGON_DRAWN && traits & SIDE_TWO_SIDED) {
        StagePolygon back = piece;
        back.winding = winding_reverse(worker->keep, piece.winding);
        back.plane ^= 1;
        back.flags = (piece.flags & ~(unsigned)POLYGON_CUTS) | POLYGON_INWARD;
        if (fill_is_liquid(solid->standing.fill)) back.front = solid->standing.fill;
        ARRAY_PUSH(worker->scratch, kept, back);
    }
    if (piece.front == FILL_SKY) piece.flags &= ~(unsigned)POLYGON_DRAWN;
    ARRAY_PUSH(worker->scratch, kept, piece);
}

static void carve_side(const SolidSet *set, Solid *solid, int index, const IntArray *neighbours,
                       Polygons *kept, Worker *worker) {
    Arena *arena = worker->scratch;
    unsigned traits = solid->sides ? solid->sides[index]->traits : 0;
    StagePolygon side = {.winding = solid->windings[index],
                         .plane = solid->planes[index],
                         .flags = POLYGON_SUGGESTION,
                         .level = solid->standing.level,
                         .texinfo = index};
    if (traits & SIDE_SUGGESTS) keep_piece(worker, set->scene, solid, 0, side, kept);
    if (solid->standing.fill == FILL_NOTHING && !(traits & (SIDE_DRAWN | SIDE_HINT))) return;
    side.flags = POLYGON_CUTS | (traits & SIDE_DRAWN ? POLYGON_DRAWN : 0) |
                 (traits & SIDE_HINT ? POLYGON_HINT : 0) | (traits & SIDE_UNMARKED ? POLYGON_UNMARKED : 0);

    Bites bites = {0};
    if (!find_bites(arena, set, solid, &side, neighbours, &bites)) return;
    Polygons pieces = {0}, next = {0};
    ARRAY_PUSH(arena, &pieces, side);
    for (int i = 0; i < bites.count; i++) {
        next.count = 0;
        for (int j = 0; j < pieces.count; j++)
            bite_piece(arena, set, &bites.items[i], pieces.items[j], &next);
        Polygons spare = pieces;
        pieces = next;
        next = spare;
    }
    for (int i = 0; i < pieces.count; i++)
        keep_piece(worker, set->scene, solid, traits, pieces.items[i], kept);
}

void carve_solid(const SolidSet *set, int index, Worker *worker) {
    Solid *solid = &set->solids[index];
    IntArray neighbours = {0};
    Polygons kept = {0};
    ARRAY_RESERVE(worker->scratch, &neighbours, 64);
    ARRAY_RESERVE(worker->scratch, &kept, 16);
    box_tree_find(worker->scratch, &set->tree, box_grow(solid->box, CARVE_EPSILON), &neighbours);
    for (int i = 0; i < solid->side_count; i++) carve_side(set, solid, i, &neighbours, &kept, worker);
    solid->polygons =
        (Polygons){ARENA_COPY(worker->keep, StagePolygon, kept.items, kept.count), kept.count, kept.count};
}

static double shared_volume(Arena *arena, const SolidSet *set, const Solid *a, const Solid *b) {
    int count = a->side_count + b->side_count, *ids = ARENA_RAW(arena, int, count);
    for (int i = 0; i < count; i++) ids[i] = i < a->side_count ? a->planes[i] : b->planes[i - a->side_count];
    Winding *faces = ARENA_RAW(arena, Winding, count);
    polytope_faces(arena, shape_from_planes(arena, set->planes, ids, count), faces, count);
    double volume = 0;
    for (int i = 0; i < count; i++) volume += winding_area(faces[i]) * set->planes->items[ids[i]].dist / 3;
    return volume;
}

void carve_report_overlaps(const SolidSet *set, int index, double percent, Worker *worker) {
    Arena *arena = worker->scratch;
    const Solid *solid = &set->solids[index];
    IntArray neighbours = {0};
    box_tree_find(arena, &set->tree, solid->box, &neighbours);
    for (int i = 0; i < neighbours.count; i++) {
        const Solid *other = &set->solids[neighbours.items[i]];
        if (other >= solid || other->standing.fill != solid->standing.fill) continue;
        double smaller =
            min_of(shared_volume(arena, set, solid, solid), shared_volume(arena, set, other, other));
        double share = 100 * shared_volume(arena, set, solid, other) / smaller;
        if (share > percent)
            diag_warning(worker->diag, solid->brush->source->source, "overlapping-brushes",
                         "this brush, at " VEC3_FORMAT
                         ", and the one on line %d share %.0f%% of the smaller; trim or delete one",
                         VEC3_ARGS(box_centre(solid->box)), other->brush->source->source.line, share);
    }
}
