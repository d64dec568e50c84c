/* A hull is stored as a tree of planes, with no faces. To find its shape, a box is cut by each plane on the
 * way down: what reaches a leaf is a convex cell, and the surface is where solid cells meet open ones. */
#include "hull.h"

#define ON_NODE 0.001
/* Clip brushes, and all that grows, may reach beyond a model's box. */
#define BEYOND_BOX 1024.0
#define FARTHEST 1048576.0

enum { DEEPEST = 1500, MAX_NODES_UNSHARED = 1 << 24 };

int hull_head(Hull hull) {
    int head = hull.bsp->models.items[hull.model].heads[hull.number];
    return hull.number && head >= hull.bsp->clipnodes.count ? CONTENTS_EMPTY : head;
}

HullNode hull_node(Hull hull, int index) {
    const Bsp *bsp = hull.bsp;
    int plane = hull.number ? bsp->clipnodes.items[index].plane : bsp->nodes.items[index].plane;
    const int32_t *children =
        hull.number ? bsp->clipnodes.items[index].children : bsp->nodes.items[index].children;
    return (HullNode){hull.planes ? hull.planes[plane] : bsp_plane(bsp, plane), {children[0], children[1]}};
}

Contents hull_leaf_contents(Hull hull, int child) {
    return (Contents)(hull.number ? child : hull.bsp->leaves.items[-1 - child].contents);
}

Contents hull_contents_below(Hull hull, int node, Vec3 point) {
    while (node >= 0) {
        HullNode at = hull_node(hull, node);
        node = at.children[plane_distance(at.plane, point) < 0];
    }
    return hull_leaf_contents(hull, node);
}

Contents hull_contents(Hull hull, Vec3 point) { return hull_contents_below(hull, hull_head(hull), point); }

const char *contents_name(Contents contents) {
    static const char *const names[] = {"empty",      "solid",        "water",       "slime",
                                        "lava",       "sky",          "origin",      "clip",
                                        "current-0",  "current-90",   "current-180", "current-270",
                                        "current-up", "current-down", "translucent"};
    return contents_bit(contents) > 1 ? names[-1 - contents] : "unknown";
}

Box hull_box(Hull hull) { return game_of_bsp(hull.bsp)->hulls[hull.number]; }

ContentsSet hull_blockers(Hull hull) {
    return contents_bit(CONTENTS_SOLID) | (hull.number ? 0 : contents_bit(CONTENTS_SKY));
}

bool hull_blocks(Hull hull, Vec3 point) {
    return contents_bit(hull_contents(hull, point)) & hull_blockers(hull);
}

/* Counts `left` down for each node, once for every way that leads to it. */
static bool is_walkable(Hull hull, int node, int depth, int *left) {
    if (node < 0) return true;
    HullNode at = hull_node(hull, node);
    return depth < DEEPEST && --*left > 0 && is_walkable(hull, at.children[0], depth + 1, left) &&
           is_walkable(hull, at.children[1], depth + 1, left);
}

bool hull_check_trees(const Bsp *bsp, const char *file, Diag *diag) {
    int left = MAX_NODES_UNSHARED;
    for (Hull hull = {bsp}; hull.model < bsp->models.count; hull.model++)
        for (hull.number = 0; hull.number < game_of_format(bsp->format)->hull_count; hull.number++)
            if (!is_walkable(hull, hull_head(hull), 0, &left))
                return diag_error(
                    diag, source_file(file), "damaged-bsp",
                    "hull %d of model %d is deeper or larger than any compiler makes; compile the map again",
                    hull.number, hull.model);
    return true;
}

HullFace hull_face_move(Arena *arena, HullFace face, Vec3 by) {
    Vec3 *points = ARENA_RAW(arena, Vec3, face.winding.count);
    for (int i = 0; i < face.winding.count; i++) points[i] = vec3_add(face.winding.points[i], by);
    face.winding.points = points;
    face.plane.dist += vec3_dot(face.plane.normal, by);
    return face;
}

void hull_split(Arena *arena, Hull hull, int node, HullFace face, HullFaces *parts) {
    while (node >= 0) {
        HullNode at = hull_node(hull, node);
        Side side = winding_side(face.winding, at.plane, ON_NODE);
        if (side != SIDE_BOTH) {
            node = at.children[side == SIDE_ON ? vec3_dot(at.plane.normal, face.plane.normal) > 0
                                               : side == SIDE_BACK];
            continue;
        }
        WindingHalves halves = winding_split(arena, face.winding, at.plane, ON_NODE);
        int first = parts->count;
        if (halves.front.count)
            hull_split(arena, hull, at.children[0], (HullFace){halves.front, face.plane}, parts);
        if (halves.back.count)
            hull_split(arena, hull, at.children[1], (HullFace){halves.back, face.plane}, parts);
        if (parts->count == first + 2 && parts->items[first].contents == parts->items[first + 1].contents) {
            parts->items[first].winding = face.winding;
            parts->count--;
        }
        return;
    }
    face.contents = hull_leaf_contents(hull, node);
    ARRAY_PUSH(arena, parts, face);
}

typedef struct {
    Arena *arena, *scratch;
    Hull hull;
    ContentsSet inside;
    HullFaces *faces;
    Polytopes *cells;
} Walk;

/* The parts of `face` that have the inside behind them, in the subtree `behind`, and not so in `before`. */
static void add_boundary(const Walk *walk, HullFace face, int behind, int before) {
    HullFaces backs = {0}, fronts = {0};
    hull_split(walk->scratch, walk->hull, behind, face, &backs);
    for (int i = 0; i < backs.count; i++) {
        if (!(contents_bit(backs.items[i].contents) & walk->inside)) continue;
        fronts.count = 0;
        hull_split(walk->scratch, walk->hull, before,
                   (HullFace){backs.items[i].winding, plane_flip(face.plane)}, &fronts);
        for (int j = 0; j < fronts.count; j++)
            if (!(contents_bit(fronts.items[j].contents) & walk->inside))
                ARRAY_PUSH(walk->arena, walk->faces,
                           (HullFace){winding_copy(walk->arena, fronts.items[j].winding), face.plane,
                                      backs.items[i].contents});
    }
}

static void visit(const Walk *walk, int node, Polytope cell) {
    if (!cell.count) return;
    if (node < 0) {
        if (walk->cells && contents_bit(hull_leaf_contents(walk->hull, node)) & walk->inside)
            ARRAY_PUSH(walk->arena, walk->cells,
                       (Polytope){ARENA_COPY(walk->arena, Corner, cell.corners, cell.count), cell.count});
        return;
    }
    ArenaMark mark = arena_mark(walk->scratch);
    HullNode at = hull_node(walk->hull, node);
    for (int side = 0; side < 2; side++) {
        HullFace cap = {.plane = side ? at.plane : plane_flip(at.plane)};
        Polytope half = polytope_keep_back(walk->scratch, cell, cap.plane, 0, &cap.winding);
        if (cap.winding.count && walk->faces) add_boundary(walk, cap, at.children[side], at.children[!side]);
        visit(walk, at.children[side], half);
        arena_rewind(walk->scratch, mark);
    }
}

static void walk_cells(Walk walk) {
    Box box = box_grow(walk.hull.bsp->models.items[walk.hull.model].box, BEYOND_BOX);
    for (int axis = 0; axis < 3; axis++) {
        box.min.at[axis] = clamp_to(floor(box.min.at[axis]), -FARTHEST, FARTHEST - 1);
        box.max.at[axis] = clamp_to(ceil(box.max.at[axis]), box.min.at[axis] + 1, FARTHEST);
    }
    walk.scratch = arena_create_child(walk.arena);
    visit(&walk, hull_head(walk.hull), polytope_from_box(walk.scratch, box, (int[6]){0}));
    arena_destroy(walk.scratch);
}

HullSurface hull_surface_of(Arena *arena, HullFaces faces) {
    Arena *scratch = arena_create_child(arena);
    Box *boxes = ARENA_RAW(scratch, Box, faces.count);
    for (int i = 0; i < faces.count; i++) boxes[i] = winding_box(faces.items[i].winding);
    HullSurface surface = {faces, box_tree_build(arena, scratch, boxes, faces.count)};
    arena_destroy(scratch);
    return surface;
}

HullSurface hull_surface(Arena *arena, Hull hull, ContentsSet inside) {
    HullFaces faces = {0};
    walk_cells((Walk){arena, .hull = hull, .inside = inside, .faces = &faces});
    return hull_surface_of(arena, faces);
}

void hull_surface_within(Arena *arena, const HullSurface *surface, Box box, HullFaces *parts) {
    IntArray near = {0};
    box_tree_find(arena, &surface->tree, box, &near);
    for (int i = 0; i < near.count; i++) {
        HullFace face = surface->faces.items[near.items[i]];
        for (int side = 0; side < 6 && face.winding.count; side++)
            face.winding = winding_keep_back(arena, face.winding, box_side(box, side), 1e-6);
        if (face.winding.count) ARRAY_PUSH(arena, parts, face);
    }
}

Polytopes hull_cells(Arena *arena, Hull hull, ContentsSet inside) {
    Polytopes cells = {0};
    walk_cells((Walk){arena, .hull = hull, .inside = inside, .cells = &cells});
    return cells;
}

bool entity_blocks_players(const Entity *entity) {
    static const char *const passable[] = {"trigger_",
                                           "env_",
                                           "game_",
                                           "func_illusionary",
                                           "func_water",
                                           "func_ladder",
                                           "func_friction",
                                           "func_buyzone",
                                           "func_bomb_",
                                           "func_hostage_",
                                           "func_monsterclip",
                                           "func_mortar_field",
                                           "func_vip_",
                                           "func_escape",
                                           "func_tankcontrols",
                                           "func_traincontrols"};
    for (size_t i = 0; i < COUNT_OF(passable); i++)
        if (text_starts(entity_class(entity), passable[i])) return false;
    return entity_int(entity, "skin", 0) >= 0; /* a negative skin is the contents of a volume */
}
