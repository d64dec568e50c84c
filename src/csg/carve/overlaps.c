/* -brushunion: brushes that lie mostly inside each other. */
#include "carve.h"
#include "csg/shape.h"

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
    ArenaMark mark = arena_mark(arena);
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
                         ", and brush %d of entity %d share %.0f%% of the smaller; trim or delete one",
                         VEC3_ARGS(box_centre(solid->box)), other->brush->source->source.brush_plus_one - 1,
                         other->brush->source->source.entity_plus_one - 1, share);
    }
    arena_rewind(arena, mark);
}
