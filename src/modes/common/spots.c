/* From samples to spots. A hull's surface is chopped into small faces, a finder measures each, and those that
 * touch are joined into one place to report. */
#include "spots.h"
#include "core/base/each.h"

#define SAMPLE_SIZE 32.0
#define TOUCHING 0.25
#define POINT_SPACING 4.0

static void halve(Arena *arena, HullFace face, int times, HullFaces *pieces) {
    Box box = winding_box(face.winding);
    int axis = vec3_major_axis(box_size(box));
    if (!times || box_size(box).at[axis] <= SAMPLE_SIZE) {
        if (face.winding.count) ARRAY_PUSH(arena, pieces, face);
        return;
    }
    WindingHalves halves =
        winding_split(arena, face.winding, (Plane){vec3_axis(axis, 1), box_centre(box).at[axis]}, 0);
    if (halves.front.count) halve(arena, (HullFace){halves.front, face.plane}, times - 1, pieces);
    if (halves.back.count) halve(arena, (HullFace){halves.back, face.plane}, times - 1, pieces);
}

void spots_chop(Arena *arena, HullFace face, HullFaces *pieces) {
    enum { MAX_HALVINGS = 10 };
    /* Slivers come of rounding. */
    if (winding_area(face.winding) > 0.02 * vec3_length(box_size(winding_box(face.winding))))
        halve(arena, face, MAX_HALVINGS, pieces);
}

Spot spot_sample(Arena *arena, Hull hull, HullFace piece, Vec3 origin, const char *kind, double size) {
    piece = hull_face_move(arena, piece, origin);
    return (Spot){kind,
                  hull.model,
                  hull.number,
                  winding_centre(piece.winding),
                  piece.plane.normal,
                  size,
                  winding_area(piece.winding),
                  {ARENA_COPY(arena, HullFace, &piece, 1), 1, 1}};
}

static void absorb(Arena *arena, Spot *spot, const Spot *sample) {
    if (sample->size > spot->size) {
        spot->size = sample->size;
        spot->position = sample->position;
        spot->normal = sample->normal;
    }
    spot->area += sample->area;
    ARRAY_PUSH(arena, &spot->faces, sample->faces.items[0]);
}

void spots_join(Arena *arena, const Spots *samples, Spots *spots) {
    Arena *scratch = arena_create_child(arena);
    HullFaces faces = {0};
    for (int i = 0; i < samples->count; i++) ARRAY_PUSH(scratch, &faces, samples->items[i].faces.items[0]);
    HullSurface surface = hull_surface_of(scratch, faces);
    bool *taken = ARENA_NEW(scratch, bool, samples->count);
    IntArray near = {0};
    for (int i = 0; i < samples->count; i++) {
        if (taken[i]) continue;
        taken[i] = true;
        Spot spot = samples->items[i];
        for (int next = 0; next < spot.faces.count; next++) {
            near.count = 0;
            box_tree_find(scratch, &surface.tree,
                          box_grow(winding_box(spot.faces.items[next].winding), TOUCHING), &near);
            FOR_EACH (const int, other, near) {
                const Spot *sample = &samples->items[*other];
                /* A step is measured in its plane. */
                if (taken[*other] || !text_equals(sample->kind, spot.kind) ||
                    (text_equals(spot.kind, "step") && !vec3_near(sample->normal, spot.normal, 0.001)))
                    continue;
                taken[*other] = true;
                absorb(arena, &spot, sample);
            }
        }
        ARRAY_PUSH(arena, spots, spot);
    }
    arena_destroy(scratch);
}

static int larger_first(const void *a, const void *b, const void *context) {
    (void)context;
    double first = ((const Spot *)a)->size, second = ((const Spot *)b)->size;
    return (first < second) - (first > second);
}

void spots_sort(Arena *scratch, Spots *spots) {
    array_sort(scratch, spots->items, spots->count, sizeof(Spot), larger_first, NULL);
}

static void write_outline(Writer *out, Winding winding) {
    for (int i = 0; i < winding.count; i++) {
        Vec3 from = winding.points[i], to = winding.points[(i + 1) % winding.count];
        int count = (int)clamp_to(vec3_distance(from, to) / POINT_SPACING, 1, 8);
        for (int j = 0; j < 3 * count; j++) {
            int step = j / 3;
            write_decimal(out, vec3_lerp(from, to, (double)step / count).at[j % 3], 2);
            write_8(out, j % 3 < 2 ? ' ' : '\n');
        }
    }
}

/* Editors join the points by lines, and engines show only a few thousand, so a large spot gives a few faces.
 */
Bytes spots_encode_points(Arena *arena, const Spots *spots) {
    enum { MAX_FACES = 8 };
    Writer out = {.arena = arena};
    for (int i = 0; i < spots->count; i++)
        for (int j = 0, count = spots->items[i].faces.count; j < count;
             j += (count + MAX_FACES - 1) / MAX_FACES)
            write_outline(&out, spots->items[i].faces.items[j].winding);
    return bytes_of(&out.bytes);
}
