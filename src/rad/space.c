#include "space.h"

enum { OPEN = -1, BLOCKED = -2 };

typedef struct {
    Arena *arena;
    const Bsp *bsp;
    Nearby *nearby;
    Vec3 centre, half; /* of the box, in the model's space */
    Vec3 offset;
    bool is_world;
} Pruner;

/* A solid leaf of its own, rather than the shared leaf 0, is a fence: faces inside it are seen and lit. */
static int prune_leaf(const Pruner *pruner, int leaf) {
    if (leaf == 0 || pruner->bsp->leaves.items[leaf].contents == CONTENTS_SKY) return BLOCKED;
    if (pruner->is_world) ARRAY_PUSH(pruner->arena, &pruner->nearby->leaves, leaf);
    return OPEN;
}

static int prune(const Pruner *pruner, int at) {
    while (at >= 0) {
        const BspNode *node = &pruner->bsp->nodes.items[at];
        Plane plane = bsp_plane(pruner->bsp, node->plane);
        double height = plane_distance(plane, pruner->centre);
        if (fabs(height) > vec3_dot(vec3_abs(plane.normal), pruner->half)) {
            at = node->children[height < 0];
            continue;
        }
        int front = prune(pruner, node->children[0]), back = prune(pruner, node->children[1]);
        if (front == back) return front;
        plane.dist += vec3_dot(plane.normal, pruner->offset);
        ARRAY_PUSH(pruner->arena, &pruner->nearby->nodes, (NearbyNode){plane, {front, back}});
        return pruner->nearby->nodes.count - 1;
    }
    return prune_leaf(pruner, -1 - at);
}

static void add_model(Arena *arena, Nearby *nearby, const Scene *scene, int model, Box box) {
    Vec3 offset = scene->models[model].offset;
    Pruner pruner = {
        arena,  scene->bsp, nearby, vec3_sub(box_centre(box), offset), vec3_scale(box_size(box), 0.5),
        offset, !model};
    int root = prune(&pruner, scene->bsp->models.items[model].heads[0]);
    if (root != OPEN) ARRAY_PUSH(arena, &nearby->roots, root);
}

Nearby nearby_space(Arena *arena, const Scene *scene, Box box) {
    Nearby nearby = {0};
    if (box_is_empty(box)) return nearby;
    add_model(arena, &nearby, scene, 0, box);
    for (int i = 0; i < scene->solid_models.count; i++) {
        int model = scene->solid_models.items[i];
        Box bounds = box_grow(box_move(scene->bsp->models.items[model].box, scene->models[model].offset), 2);
        if (box_overlaps(&bounds, &box)) add_model(arena, &nearby, scene, model, box);
    }
    return nearby;
}

static bool is_clear(const NearbyNode *nodes, int at, Vec3 point, double margin) {
    while (at >= 0) {
        double height = plane_distance(nodes[at].plane, point);
        if (fabs(height) < margin && !is_clear(nodes, nodes[at].children[height >= 0], point, margin))
            return false;
        at = nodes[at].children[height < 0];
    }
    return at == OPEN;
}

bool nearby_is_clear(const Nearby *nearby, Vec3 point, double margin) {
    for (int i = 0; i < nearby->roots.count; i++)
        if (!is_clear(nearby->nodes.items, nearby->roots.items[i], point, margin)) return false;
    return true;
}

static bool is_liquid(int contents) {
    return contents != CONTENTS_EMPTY && contents != CONTENTS_SOLID && contents != CONTENTS_SKY;
}

static bool has_row(const Scene *scene, int leaf) {
    const Bsp *bsp = scene->bsp;
    const BspLeaf *data = &bsp->leaves.items[leaf];
    return leaf > 0 && leaf <= bsp->models.items[0].leaf_count && data->vis_offset >= 0 &&
           (size_t)data->vis_offset < bsp->visibility.size && data->contents != CONTENTS_SKY &&
           !(scene->liquids_block_sight && is_liquid(data->contents));
}

/* Merges a compressed row with `view` into `merged`. Returns the new count, or -1 if the row is cut short. */
static int merge_row(const Bsp *bsp, int offset, View view, ViewByte *merged) {
    const uint8_t *in = bsp->visibility.data + offset, *end = bsp->visibility.data + bsp->visibility.size;
    int count = 0, old = 0;
    for (int at = 0, size = bsp_vis_row_size(bsp); at < size;) {
        if (in == end || (!*in && in + 1 == end)) return -1;
        uint8_t bits = *in++;
        if (!bits) {
            at += *in++;
            continue;
        }
        while (old < view.count && view.bytes[old].at < at) merged[count++] = view.bytes[old++];
        if (old < view.count && view.bytes[old].at == at) bits |= view.bytes[old++].bits;
        merged[count++] = (ViewByte){at++, bits};
    }
    while (old < view.count) merged[count++] = view.bytes[old++];
    return count;
}

View view_from(Arena *arena, const Scene *scene, const Nearby *nearby) {
    const Bsp *bsp = scene->bsp;
    const View everything = {.sees_everything = true};
    if (!bsp->visibility.size) return everything;
    ViewByte *buffers[2] = {ARENA_RAW(arena, ViewByte, bsp_vis_row_size(bsp)),
                            ARENA_RAW(arena, ViewByte, bsp_vis_row_size(bsp))};
    View view = {0};
    for (int i = 0, last_offset = -1, turn = 0; i < nearby->leaves.count; i++) {
        int leaf = nearby->leaves.items[i], offset = bsp->leaves.items[leaf].vis_offset;
        if (!has_row(scene, leaf)) return everything;
        if (offset == last_offset) continue; /* the leaves of a cluster share a row */
        int count = merge_row(bsp, offset, view, buffers[turn]);
        if (count < 0) return everything;
        view = (View){.bytes = buffers[turn], .count = count};
        turn = !turn;
        last_offset = offset;
    }
    return view;
}

bool view_holds(const View *view, int leaf) {
    for (int i = 0; leaf && i < view->count; i++)
        if (view->bytes[i].at == (leaf - 1) / 8) return view->bytes[i].bits >> (leaf - 1) % 8 & 1;
    return !leaf || view->sees_everything;
}

int leaf_of_light(const Scene *scene, Vec3 point) {
    int leaf = bsp_leaf_at(scene->bsp, 0, point);
    return has_row(scene, leaf) ? leaf : 0;
}

bool liquids_block_sight(const Scene *scene) {
    const Bsp *bsp = scene->bsp;
    Arena *scratch = arena_create_child(scene->arena);
    ViewByte *row = ARENA_RAW(scratch, ViewByte, bsp_vis_row_size(bsp));
    bool sees_air = false;
    int last = min_int(bsp->models.items[0].leaf_count, bsp->leaves.count - 1);
    for (int leaf = 1; leaf <= last && !sees_air; leaf++) {
        if (!is_liquid(bsp->leaves.items[leaf].contents) || !has_row(scene, leaf)) continue;
        int count = merge_row(bsp, bsp->leaves.items[leaf].vis_offset, (View){0}, row);
        for (int i = 0; i < 8 * count; i++) {
            int seen = 8 * row[i / 8].at + i % 8 + 1;
            sees_air |= row[i / 8].bits >> i % 8 & 1 && seen <= last &&
                        bsp->leaves.items[seen].contents == CONTENTS_EMPTY;
        }
    }
    arena_destroy(scratch);
    return !sees_air;
}
