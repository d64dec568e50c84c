/* Writing hull 0's tree. A node whose two leaves nothing tells apart is dropped, and all solid leaves become
 * leaf 0. Each other leaf lists the faces that look into it, its marksurfaces: the engine draws those of the
 * leaves in the PVS. */
#include "emit.h"

/* `plane` faces the way that its even id does. */
static int add_plane(Emitter *emitter, Plane plane) {
    BspPlane stored = bsp_plane_of(plane);
    uint64_t hash = hash_bytes(&stored, sizeof stored);
    for (HashSearch search = hash_search(&emitter->plane_index, hash); hash_next(&search);) {
        Plane known = bsp_plane(emitter->bsp, search.value);
        if (known.dist == stored.dist && vec3_near(known.normal, vec3_of_floats(stored.normal), 0))
            return search.value;
    }
    hash_index_add(emitter->job->arena, &emitter->plane_index, hash, emitter->bsp->planes.count);
    ARRAY_PUSH(emitter->job->arena, &emitter->bsp->planes, stored);
    return emitter->bsp->planes.count - 1;
}

int emit_plane(Emitter *emitter, const TreeNode *node) {
    if (node->plane_id < 0) return add_plane(emitter, node->plane);
    int *number = &emitter->plane_numbers[node->plane_id / 2];
    if (!*number) *number = add_plane(emitter, node->plane) + 1;
    return *number - 1;
}

/* What is known of a tree's node on its way out. */
typedef struct {
    int first_face, face_count;
    bool is_leaf; /* or has collapsed into one */
    BrushContents contents;
    Box box;
    int number; /* as a node's child names it */
} Outgoing;

typedef struct {
    Emitter *emitter;
    const Tree *tree;
    Outgoing *nodes;
    const Clusters *clusters;
    int first_leaf;
    IntArray *leaf_clusters;
} ModelWork;

/* A node goes when nothing tells its two leaves apart. */
static void collapse(ModelWork *work) {
    for (int i = work->tree->count - 1; i >= 0; i--) {
        const TreeNode *node = &work->tree->nodes[i];
        Outgoing *out = &work->nodes[i];
        if (node_is_leaf(node)) {
            out->is_leaf = true;
            out->contents =
                contents_are_opaque(node->contents.with_detail) ? BRUSH_SOLID : node->contents.with_detail;
            out->box = out->contents == BRUSH_SOLID ? box_empty() : node->box;
            continue;
        }
        const Outgoing *front = &work->nodes[node->children[0]], *back = &work->nodes[node->children[1]];
        bool parts_clusters = work->clusters && node->structural;
        out->is_leaf =
            front->is_leaf && back->is_leaf && front->contents == back->contents &&
            (front->contents == BRUSH_SOLID || (!out->face_count && !parts_clusters && !node->hint));
        out->contents = front->contents;
        out->box = box_union(front->box, back->box);
    }
}

static int add_leaf(ModelWork *work, BrushContents contents, Box box, int cluster) {
    Bsp *bsp = work->emitter->bsp;
    Arena *arena = work->emitter->job->arena;
    if (contents == BRUSH_SOLID) return -1;
    if (work->clusters) ARRAY_PUSH(arena, work->leaf_clusters, cluster);
    ARRAY_PUSH(arena, &bsp->leaves,
               (BspLeaf){.contents = contents_in_file(contents), .vis_offset = -1, .box = box});
    return -bsp->leaves.count;
}

static void number_nodes(ModelWork *work, int first_face) {
    Bsp *bsp = work->emitter->bsp;
    for (int i = 0; i < work->tree->count; i++) {
        const TreeNode *node = &work->tree->nodes[i];
        Outgoing *out = &work->nodes[i];
        if (i && work->nodes[node->parent].is_leaf) {
            out->number = work->nodes[node->parent].number;
            continue;
        }
        out->number = out->is_leaf ? add_leaf(work, out->contents, out->box,
                                              work->clusters ? work->clusters->of_node[i] : -1)
                                   : bsp->nodes.count;
        if (i)
            bsp->nodes.items[work->nodes[node->parent].number]
                .children[work->tree->nodes[node->parent].children[1] == i] = out->number;
        if (!out->is_leaf)
            ARRAY_PUSH(work->emitter->job->arena, &bsp->nodes,
                       (BspNode){.plane = emit_plane(work->emitter, node),
                                 .box = box_empty(),
                                 .first_face = first_face + out->first_face,
                                 .face_count = out->face_count});
    }
}

/* Engines need a head node, with two different children, even where there is nothing to divide. */
static void add_lone_node(ModelWork *work) {
    int cluster = work->clusters ? work->clusters->of_node[0] : -1, first = work->nodes[0].number;
    BspNode node = {.plane = add_plane(work->emitter, (Plane){vec3(0, 0, 1), work->tree->box.min.z}),
                    .box = work->tree->box};
    node.children[0] = first;
    node.children[1] = add_leaf(work, BRUSH_NOTHING, work->tree->box, cluster);
    ARRAY_PUSH(work->emitter->job->arena, &work->emitter->bsp->nodes, node);
}

static double gap_between(Box a, Box b) {
    return vec3_length(vec3_max(vec3_max(vec3_sub(a.min, b.max), vec3_sub(b.min, a.max)), vec3_splat(0)));
}

/* Engines pass over the marks of solid leaves, so an open leaf draws what is inside a fence: the nearest
 * of its own cluster, or else the nearest of all. */
static int find_host(const ModelWork *work, int fence) {
    const Bsp *bsp = work->emitter->bsp;
    const int *clusters = work->leaf_clusters->items;
    int first = fence, end = fence + 1, host = fence;
    while (first > 1 && clusters[first - 2] == clusters[fence - 1]) first--;
    while (end < bsp->leaves.count && clusters[end - 1] == clusters[fence - 1]) end++;
    for (int pass = 0; pass < 2 && host == fence; pass++, first = 1, end = bsp->leaves.count) {
        double min = INFINITY;
        for (int i = first; i < end; i++) {
            const BspLeaf *leaf = &bsp->leaves.items[i];
            double gap = gap_between(leaf->box, bsp->leaves.items[fence].box);
            if (leaf->contents == CONTENTS_SOLID || leaf->contents == CONTENTS_SKY || gap >= min) continue;
            min = gap;
            host = i;
        }
    }
    return host;
}

static void add_marks(ModelWork *work, const Faces *faces, int first_face) {
    Bsp *bsp = work->emitter->bsp;
    Arena *arena = work->emitter->job->arena;
    int count = bsp->leaves.count - work->first_leaf, *hosts = ARENA_RAW(arena, int, count);
    IntArray *marksurfaces = ARENA_NEW(arena, IntArray, count);
    for (int i = 0; i < count; i++) {
        int leaf = work->first_leaf + i;
        hosts[i] = work->clusters && bsp->leaves.items[leaf].contents == CONTENTS_SOLID
                       ? find_host(work, leaf)
                       : leaf;
    }
    for (int i = 0; i < faces->count; i++) {
        const Face *face = &faces->items[i];
        for (int j = 0; j < face->leaves.count && !(face->polygon->flags & POLYGON_UNMARKED); j++) {
            int leaf = -1 - work->nodes[face->leaves.items[j]].number, host = hosts[leaf - work->first_leaf];
            IntArray *list = &marksurfaces[host - work->first_leaf];
            if (!list->count || list->items[list->count - 1] != first_face + i)
                ARRAY_PUSH(arena, list, first_face + i);
            if (host != leaf)
                bsp->leaves.items[host].box =
                    box_union(bsp->leaves.items[host].box, winding_box(face->winding));
        }
    }
    for (int i = 0; i < count; i++) {
        bsp->leaves.items[work->first_leaf + i].first_marksurface = bsp->marksurfaces.count;
        bsp->leaves.items[work->first_leaf + i].marksurface_count = marksurfaces[i].count;
        for (int j = 0; j < marksurfaces[i].count; j++)
            ARRAY_PUSH(arena, &bsp->marksurfaces, marksurfaces[i].items[j]);
    }
}

static void measure_nodes(Bsp *bsp, int first_node, const Faces *faces, int first_face) {
    for (int i = bsp->nodes.count - 1; i >= first_node; i--) {
        BspNode *node = &bsp->nodes.items[i];
        for (int j = 0; j < node->face_count; j++)
            node->box =
                box_union(node->box, winding_box(faces->items[node->first_face - first_face + j].winding));
        for (int side = 0; side < 2; side++) {
            int child = node->children[side];
            if (child != -1)
                node->box = box_union(node->box, child >= 0 ? bsp->nodes.items[child].box
                                                            : bsp->leaves.items[-1 - child].box);
        }
    }
}

void emit_model(Emitter *emitter, int model, const Faces *faces, const Clusters *clusters,
                IntArray *leaf_clusters) {
    Bsp *bsp = emitter->bsp;
    const Tree *tree = &emitter->job->trees[0][model];
    ModelWork work = {
        emitter,           tree,         ARENA_NEW(emitter->job->arena, Outgoing, tree->count), clusters,
        bsp->leaves.count, leaf_clusters};
    BspModel record = {.box = emitter->job->csg->models.items[model],
                       .heads = {bsp->nodes.count},
                       .first_face = bsp->faces.count,
                       .face_count = faces->count};
    for (int i = faces->count - 1; i >= 0; i--) {
        work.nodes[faces->items[i].node].first_face = i;
        work.nodes[faces->items[i].node].face_count++;
    }
    ARRAY_RESERVE(emitter->job->arena, &bsp->nodes, tree->count / 2 + 1);
    ARRAY_RESERVE(emitter->job->arena, &bsp->leaves, tree->count / 2 + 2);
    collapse(&work);
    number_nodes(&work, record.first_face);
    if (work.nodes[0].is_leaf) add_lone_node(&work);
    add_marks(&work, faces, record.first_face);
    measure_nodes(bsp, record.heads[0], faces, record.first_face);
    bsp->nodes.items[record.heads[0]].box = tree->box;
    record.leaf_count = bsp->leaves.count - work.first_leaf;
    ARRAY_PUSH(emitter->job->arena, &bsp->models, record);
}
