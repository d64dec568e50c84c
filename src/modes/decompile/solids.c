/* The world needs only its surface covered, as a compiler fills what is behind. Entities and liquids need
 * their volume. */
#include "solids.h"
#include "core/base/each.h"

#define WALL_THICKNESS 16.0
/* Grown brushes match a clip hull no better than this. */
#define CLIP_SLACK 0.15

typedef struct {
    Arena *arena;
    Hull hull;
    Mappings mappings;
    Solids solids;
} Model;

static void add_solids(Model *model, Solids solids) {
    for (int i = 0; i < solids.count; i++) ARRAY_PUSH(model->arena, &model->solids, solids.items[i]);
}

/* `filling` may lie under `over` too, which hides it. */
static CoverJob job_for(const Model *model, ContentsSet filling, ContentsSet over) {
    CoverJob job = {.thickness = WALL_THICKNESS, .narrowest = FIT_SLACK};
    HullFaces faces = hull_surface(model->arena, model->hull, filling | over).faces;
    for (int i = 0; i < faces.count; i++) {
        if (contents_bit(faces.items[i].contents) & filling)
            mappings_apply(model->arena, &model->mappings, faces.items[i], &job.surface);
        else
            ARRAY_PUSH(model->arena, &job.surface, (Piece){faces.items[i], MAPPING_ANY});
    }
    for (int i = 0; i < job.surface.count; i++)
        if (contents_bit(job.surface.items[i].face.contents) & filling)
            ARRAY_PUSH(model->arena, &job.wanted, job.surface.items[i]);
    return job;
}

static void want_cells(Arena *arena, CoverJob *job, Polytopes cells, Contents contents) {
    for (int i = 0; i < cells.count; i++)
        ARRAY_PUSH(arena, &job->wanted, (Piece){{.contents = contents}, MAPPING_ANY, cells.items[i]});
}

/* An entity that was buried behind the new, thinner walls would stand in the void, and leak. Compilers look
 * at its origin, or one unit above. */
static void bury_entities(Model *model, CoverJob job) {
    const Entities *entities = &model->hull.bsp->entities;
    job.wanted = (Pieces){0};
    job.given = model->solids;
    job.margin = vec3_splat(4);
    Polytopes cells = {0};
    for (const Entity *entity = entities->items + 1; entity < entities->items + entities->count; entity++) {
        for (int i = 0; i < 16 && entity_has(entity, "origin"); i++) {
            Vec3 point =
                vec3_add(entity_vector(entity, "origin"),
                         vec3(i & 1 ? 0.2 : -0.2, i & 2 ? 0.2 : -0.2, (i & 4 ? 0.2 : -0.2) + (i >> 3)));
            if (hull_blocks(model->hull, point) &&
                box_holds((Box){vec3_splat(-65000), vec3_splat(65000)}, point))
                ARRAY_PUSH(model->arena, &cells,
                           polytope_from_box(model->arena, box_grow((Box){point, point}, 2 * FIT_SLACK),
                                             (int[6]){0}));
        }
    }
    want_cells(model->arena, &job, cells, CONTENTS_SOLID);
    add_solids(model, cover(model->arena, &job));
}

static void add_opaque(Model *model) {
    Hull hull = model->hull;
    CoverJob job = job_for(model, hull_blockers(hull), 0);
    if (hull.model)
        want_cells(model->arena, &job, hull_cells(model->arena, hull, hull_blockers(hull)), CONTENTS_SOLID);
    add_solids(model, cover(model->arena, &job));
    if (!hull.model) bury_entities(model, job);
}

static ContentsSet contents_below(Hull hull, int node) {
    if (node < 0) return contents_bit(hull_leaf_contents(hull, node));
    HullNode at = hull_node(hull, node);
    return contents_below(hull, at.children[0]) | contents_below(hull, at.children[1]);
}

static void add_liquids(Model *model) {
    Hull hull = model->hull;
    ContentsSet present = contents_below(hull, hull_head(hull)) & ~hull_blockers(hull);
    for (Contents liquid = CONTENTS_WATER; liquid >= CONTENTS_TRANSLUCENT; liquid--) {
        if (!(present & contents_bit(liquid))) continue;
        CoverJob job = job_for(model, contents_bit(liquid), hull_blockers(hull));
        want_cells(model->arena, &job, hull_cells(model->arena, hull, contents_bit(liquid)), liquid);
        add_solids(model, cover(model->arena, &job));
    }
}

/* Faces with the same open space on both sides. */
static void add_illusions(Model *model) {
    Hull hull = model->hull;
    CoverJob job = {.thickness = 1, .narrowest = 0.25};
    FOR_EACH (const Piece, face, model->mappings.faces) {
        Vec3 centre = winding_centre(face->face.winding), normal = face->face.plane.normal;
        Contents before = hull_contents(hull, vec3_along(centre, normal, FIT_SLACK));
        if (!(contents_bit(before) & hull_blockers(hull)) && piece_width(face) > job.narrowest &&
            before == hull_contents(hull, vec3_along(centre, normal, -FIT_SLACK)))
            ARRAY_PUSH(model->arena, &job.wanted, *face);
    }
    job.surface = job.wanted;
    add_solids(model, cover(model->arena, &job));
}

/* Without bevels, and by the largest offset, so that it holds the solid's clip hull under every cliptype. */
static Solid grown(Arena *arena, const Solid *solid, Box mover) {
    Solid result = {0};
    Box box = polytope_box(walls_polytope(arena, &solid->walls));
    for (int i = 0; i < 6 + solid->walls.count; i++) {
        Plane plane = i < 6 ? box_side(box, i) : solid->walls.items[i - 6].plane;
        plane.dist += vec3_dot(plane.normal, growth_shift(GROWTH_BOX, mover, plane.normal)) + CLIP_SLACK;
        ARRAY_PUSH(arena, &result.walls, (Wall){plane, MAPPING_ANY});
    }
    return result;
}

/* What the solids do not explain of the smallest clip hull is covered there, and then shrunk. */
static void add_clips(Model *model, Growth growth) {
    Arena *arena = model->arena;
    Hull hull = model->hull;
    hull.number = game_of_format(hull.bsp->format)->smallest_hull;
    CoverJob job = {.thickness = 8, .margin = box_size(hull_box(hull)), .narrowest = 1};
    HullFaces faces = hull_surface(arena, hull, hull_blockers(hull)).faces;
    for (int i = 0; i < faces.count; i++)
        ARRAY_PUSH(arena, &job.surface, (Piece){faces.items[i], MAPPING_ANY});
    job.wanted = job.surface;
    FOR_EACH (const Solid, solid, model->solids)
        ARRAY_PUSH(arena, &job.given, grown(arena, solid, hull_box(hull)));
    Solids found = cover(arena, &job);
    for (int i = 0; i < found.count; i++) {
        Walls *walls = &found.items[i].walls;
        FOR_EACH (Wall, wall, *walls)
            wall->plane.dist -=
                vec3_dot(wall->plane.normal, growth_shift(growth, hull_box(hull), wall->plane.normal));
        Solid clip = solid_of(arena, walls, CONTENTS_CLIP);
        if (clip.walls.count) ARRAY_PUSH(arena, &model->solids, clip);
    }
}

Solids solids_of_model(Arena *arena, Hull hull, const int *mapping_numbers, Growth growth) {
    Model model = {arena, hull, mappings_of_model(arena, hull, mapping_numbers)};
    add_opaque(&model);
    add_clips(&model, growth);
    add_liquids(&model);
    add_illusions(&model);
    return model.solids;
}
