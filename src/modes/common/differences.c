/* Each hull's surface is cut by the other's tree. Where the two agree, the other is solid just behind it and
 * open just before it. */
#include "spots.h"

#define SLACK 0.05

/* How far along `way` the hull stays as it is at `from`, within `range`. */
static double run_length(Hull hull, int node, Vec3 from, Vec3 way, PlaneSpan range, bool blocks) {
    while (node >= 0) {
        HullNode at = hull_node(hull, node);
        double start = plane_distance(at.plane, vec3_along(from, way, range.min)),
               end = plane_distance(at.plane, vec3_along(from, way, range.max));
        if ((start < 0) != (end < 0)) {
            double cut = range.min + (range.max - range.min) * start / (start - end);
            double length =
                run_length(hull, at.children[start < 0], from, way, (PlaneSpan){range.min, cut}, blocks);
            if (length < cut) return length;
            range.min = cut;
        }
        node = at.children[end < 0];
    }
    bool same = (contents_bit(hull_leaf_contents(hull, node)) & hull_blockers(hull)) ? blocks : !blocks;
    return same ? range.max : range.min;
}

/* To the hull's surface, along the nearest of the axes and the normal. */
static double depth_at(Hull hull, Vec3 point, Vec3 normal, bool blocks) {
    double depth = LARGEST_SPOT_SIZE;
    for (int i = 0; i < 8; i++) {
        double sign = i % 2 ? 1 : -1;
        Vec3 way = i < 2 ? vec3_scale(normal, sign) : vec3_axis(i / 2 - 1, sign);
        depth = run_length(hull, hull_head(hull), point, way, (PlaneSpan){0, depth}, blocks);
    }
    return depth;
}

typedef struct {
    Arena *arena, *scratch;
    Hull own, other;
    Vec3 origin;
    const char *kinds[2]; /* where only the own is solid, and where only the other is */
    Spots *samples;
} Comparison;

static void compare_face(const Comparison *job, HullFace face) {
    HullFaces parts = {0}, pieces = {0};
    hull_split(job->scratch, job->other, hull_head(job->other), face, &parts);
    for (int i = 0; i < parts.count; i++) {
        Vec3 centre = winding_centre(parts.items[i].winding);
        if (hull_blocks(job->other, vec3_along(centre, face.plane.normal, SLACK)) ||
            !hull_blocks(job->other, vec3_along(centre, face.plane.normal, -SLACK)))
            spots_chop(job->scratch, parts.items[i], &pieces);
    }
    for (int i = 0; i < pieces.count; i++) {
        Vec3 centre = winding_centre(pieces.items[i].winding);
        bool buried = hull_blocks(job->other, vec3_along(centre, face.plane.normal, SLACK));
        Vec3 point = vec3_along(centre, face.plane.normal, buried ? SLACK : -SLACK);
        if (hull_blocks(job->own, point) == hull_blocks(job->other, point)) continue;
        double depth = depth_at(job->other, point, face.plane.normal, buried);
        if (depth > SLACK)
            ARRAY_PUSH(job->arena, job->samples,
                       spot_sample(job->arena, job->own, pieces.items[i], job->origin, job->kinds[buried],
                                   min_of(depth + SLACK, LARGEST_SPOT_SIZE)));
    }
}

static void compare(Comparison job) {
    job.scratch = arena_create_child(job.arena);
    HullFaces faces = hull_surface(job.scratch, job.own, hull_blockers(job.own)).faces;
    ArenaMark mark = arena_mark(job.scratch);
    for (int i = 0; i < faces.count; i++) {
        compare_face(&job, faces.items[i]);
        arena_rewind(job.scratch, mark);
    }
    arena_destroy(job.scratch);
}

Spots spots_of_differences(Arena *arena, const Bsp *here, const Bsp *there, int hull) {
    Spots spots = {0};
    for (int model = 0; model < min_int(here->models.count, there->models.count); model++) {
        const Entity *owner = entities_find(&here->entities, "model", text_format(arena, "*%d", model));
        Vec3 origin = owner ? entity_vector(owner, "origin") : vec3_splat(0);
        for (int number = 0; number < game_of_format(here->format)->hull_count; number++) {
            if (hull != EVERY_HULL && hull != number) continue;
            Hull ours = {here, model, number}, theirs = {there, model, number};
            Spots samples = {0};
            compare((Comparison){arena, NULL, ours, theirs, origin, {"solid-here", "solid-there"}, &samples});
            compare((Comparison){arena, NULL, theirs, ours, origin, {"solid-there", "solid-here"}, &samples});
            spots_join(arena, &samples, &spots);
        }
    }
    spots_sort(arena, &spots);
    return spots;
}
