/* The validator passes a sound map, and finds each kind of fault that is put into it. */
#include "core/games/engines.h"
#include "support/files/cube_bsp.h"
#include "support/validate.h"

static const char *findings(Test *t, const Bsp *bsp) {
    Findings found = validate_findings(t->arena, bsp);
    Writer out = {.arena = t->arena};
    for (int i = 0; i < found.count; i++)
        write_text(&out, text_format(t->arena, "%s\n", found.items[i].text));
    Diag *diag = diag_create(t->arena);
    if (!found.count) engine_check(t->arena, engine_of(ENGINE_HALF_LIFE), bsp, (EngineCheck){"cube"}, diag);
    return diag->messages.count ? diag->messages.items[0].text : writer_text(&out);
}

/* Makes `change` to a fresh cube, `bsp`. */
#define EXPECT_FOUND(finding, change)                                                                        \
    do {                                                                                                     \
        test_case(t, "finds %s", #change);                                                                   \
        Bsp bsp = cube_bsp(t->arena, BSP_GOLDSRC);                                                           \
        change;                                                                                              \
        EXPECT_CONTAINS(t, findings(t, &bsp), finding);                                                      \
    } while (0)

/* Gives the last face a corner of its own in the middle of its last edge, moved `inwards`. */
static void add_corner(Arena *arena, Bsp *bsp, double inwards) {
    BspFace *face = &bsp->faces.items[bsp->faces.count - 1];
    int from = bsp_face_vertex_index(bsp, face, 3), to = bsp_face_vertex_index(bsp, face, 0);
    Vec3 middle = vec3_lerp(bsp_face_vertex(bsp, face, 3), bsp_face_vertex(bsp, face, 0), 0.5);
    middle = vec3_lerp(middle, vec3(0, 0, CUBE_RADIUS), inwards);
    int added = bsp->vertices.count;
    ARRAY_PUSH(arena, &bsp->vertices, (BspVertex){{(float)middle.x, (float)middle.y, (float)middle.z}});
    const BspEdge halves[] = {{{from, added}}, {{added, to}}};
    bsp->surfedges.count--;
    for (size_t i = 0; i < COUNT_OF(halves); i++) {
        ARRAY_PUSH(arena, &bsp->surfedges, bsp->edges.count);
        ARRAY_PUSH(arena, &bsp->edges, halves[i]);
    }
    face->edge_count++;
}

/* Nodes 1 and 2 change places, and the tree stays the same. */
static void swap_nodes(Bsp *bsp) {
    BspNode *nodes = bsp->nodes.items, first = nodes[1];
    nodes[1] = nodes[2];
    nodes[2] = first;
    nodes[0].children[0] = 2;
    nodes[2].children[1] = 1;
}

static void start_hull_late(Bsp *bsp) {
    bsp->clipnodes.items[0].children[0] = 2;
    bsp->clipnodes.items[1].children[1] = 0;
    bsp->models.items[0].heads[1] = 1;
}

static void test_tree_faults(Test *t) {
    EXPECT_FOUND("a node is out of range", bsp.nodes.items[0].plane = 99);
    EXPECT_FOUND("does not suit", bsp.planes.items[0].type = 1);
    EXPECT_FOUND("does not suit", bsp.planes.items[0].type = 5);
    EXPECT_FOUND("does not suit", bsp.planes.items[0].normal[0] = -1);
    EXPECT_FOUND("not of length 1", bsp.planes.items[0].normal[1] = 0.1F);
    EXPECT_FOUND("leaf 0 is not solid", bsp.leaves.items[0].contents = CONTENTS_EMPTY);
    EXPECT_FOUND("do not know", bsp.leaves.items[1].contents = CONTENTS_CLIP);
    EXPECT_FOUND("out of order", swap_nodes(&bsp));
    EXPECT_FOUND("same child twice", bsp.nodes.items[5].children[1] = -1);
    EXPECT_FOUND("two parents", bsp.nodes.items[0].children[1] = -2);
    EXPECT_FOUND("must come first", bsp.models.items[0].leaf_count = 0);
    EXPECT_FOUND("head is not a node", bsp.models.items[0].heads[0] = -2);
    EXPECT_FOUND("plane of its node", bsp.nodes.items[0].plane = 1);
    EXPECT_FOUND("another node's", bsp.nodes.items[2].first_face = 0);
    EXPECT_FOUND("not those of its nodes", bsp.nodes.items[2].face_count = 0);
    EXPECT_FOUND("another node's or model's", bsp.models.items[0].face_count--);
    EXPECT_FOUND("node 0: its box", bsp.nodes.items[0].box.max.x = 0);
    EXPECT_FOUND("model 0: its box", bsp.models.items[0].box.min.z += 2);
    EXPECT_FOUND("before its head", start_hull_late(&bsp));
    EXPECT_FOUND("has contents -20", bsp.clipnodes.items[0].children[1] = -20);
}

static void test_face_faults(Test *t) {
    EXPECT_FOUND("fewer than three", bsp.faces.items[0].edge_count = 2);
    EXPECT_FOUND("off its plane", bsp.vertices.items[0].at[0] += 0.25F);
    EXPECT_FOUND("not clockwise", bsp.faces.items[0].side = 1);
    EXPECT_FOUND("not convex", add_corner(t->arena, &bsp, 0.01));
    EXPECT_FOUND("T-junction", add_corner(t->arena, &bsp, 0));
    EXPECT_FOUND("edge 0", bsp.surfedges.items[0] = 0);
    EXPECT_FOUND("do not join", bsp.faces.items[0].edge_count = 3);
    EXPECT_FOUND("same direction", bsp.faces.items[1].first_edge = 0);
    EXPECT_FOUND("not listed", bsp.leaves.items[1].marksurface_count--);
    EXPECT_FOUND("outside the box of a leaf", bsp.leaves.items[1].box.max.z = 0);
    EXPECT_FOUND("bad surface extents", bsp.texinfos.items[0].axes[0][1] = 2.1F);
}

static void test_lump_faults(Test *t) {
    static const uint8_t long_run[] = {0, 2}, blind[] = {0, 1};
    EXPECT_FOUND("light outside the lump", bsp.lighting.size--);
    EXPECT_FOUND("light outside the lump", bsp.faces.items[5].styles[1] = 32);
    EXPECT_FOUND("within a luxel", bsp.faces.items[0].light_offset = 1);
    EXPECT_FOUND("gap in its light styles", bsp.faces.items[0].styles[2] = 1);
    EXPECT_FOUND("row is out of range", bsp.leaves.items[1].vis_offset = 1);
    EXPECT_FOUND("row is out of range", bsp.visibility = ((Bytes){long_run, 2}));
    EXPECT_FOUND("does not see itself", bsp.visibility = ((Bytes){blind, 2}));
}

void test_validate(Test *t) {
    for (int format = BSP_GOLDSRC; format <= BSP_2PSB; format++) {
        test_case(t, "a sound map in format %d passes", format);
        Bsp bsp = cube_bsp(t->arena, (BspFormatId)format);
        validate_bsp(t, &bsp);
    }
    test_tree_faults(t);
    test_face_faults(t);
    test_lump_faults(t);
}
