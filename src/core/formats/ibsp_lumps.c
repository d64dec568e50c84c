/* The records of IBSP 46. Each is described once, for reading and for writing. */
#include "bsp_storage.h"
#include "mapcore/ibsp.h"

typedef struct {
    Reader in;
    Writer *out; /* null while reading */
} Codec;

static inline void code_int(Codec *codec, int32_t *value) {
    if (codec->out)
        write_32(codec->out, *value);
    else
        *value = read_i32(&codec->in);
}

static inline void code_ints(Codec *codec, int32_t *values, int count) {
    for (int i = 0; i < count; i++) code_int(codec, &values[i]);
}

static inline void code_floats(Codec *codec, float *values, int count) {
    for (int i = 0; i < count; i++) {
        if (codec->out)
            write_f32(codec->out, values[i]);
        else
            values[i] = read_f32(&codec->in);
    }
}

static void code_name(Codec *codec, char *name) {
    if (codec->out)
        write_bytes(codec->out, (Bytes){(const uint8_t *)name, SHADER_NAME_SIZE});
    else
        read_whole_name(&codec->in, name, SHADER_NAME_SIZE);
}

/* Whole-number boxes are rounded outwards, as the engine culls by them. */
static void code_box(Codec *codec, Box *box, bool floats) {
    for (int i = 0; i < 6; i++) {
        double *value = &(i < 3 ? &box->min : &box->max)->at[i % 3];
        if (!codec->out)
            *value = floats ? (double)read_f32(&codec->in) : read_i32(&codec->in);
        else if (floats)
            write_f32(codec->out, (float)*value);
        else
            write_32(codec->out,
                     (int64_t)clamp_to(i < 3 ? floor(*value) : ceil(*value), INT32_MIN, INT32_MAX));
    }
}

static void code_shader(Codec *codec, BspShader *shader) {
    code_name(codec, shader->name);
    code_int(codec, (int32_t *)&shader->surface_flags);
    code_int(codec, (int32_t *)&shader->contents);
}

static void code_plane(Codec *codec, BspPlane *plane) {
    code_floats(codec, plane->normal, 3);
    code_floats(codec, &plane->dist, 1);
    if (!codec->out) plane->type = bsp_plane_type(vec3_of_floats(plane->normal));
}

static void code_node(Codec *codec, BspNode *node) {
    code_int(codec, &node->plane);
    code_ints(codec, node->children, 2);
    code_box(codec, &node->box, false);
}

static void code_leaf(Codec *codec, BspLeaf *leaf) {
    code_int(codec, &leaf->cluster);
    code_int(codec, &leaf->area);
    code_box(codec, &leaf->box, false);
    code_int(codec, &leaf->first_marksurface);
    code_int(codec, &leaf->marksurface_count);
    code_int(codec, &leaf->first_brush);
    code_int(codec, &leaf->brush_count);
}

static void code_model(Codec *codec, BspModel *model) {
    code_box(codec, &model->box, true);
    code_int(codec, &model->first_surface);
    code_int(codec, &model->surface_count);
    code_int(codec, &model->first_brush);
    code_int(codec, &model->brush_count);
}

static void code_brush(Codec *codec, BspBrush *brush) {
    code_int(codec, &brush->first_side);
    code_int(codec, &brush->side_count);
    code_int(codec, &brush->shader);
}

static void code_side(Codec *codec, BspSide *side) {
    code_int(codec, &side->plane);
    code_int(codec, &side->shader);
}

static inline void code_point(Codec *codec, BspPoint *point) {
    code_floats(codec, point->at, 3);
    code_floats(codec, point->texture, 2);
    code_floats(codec, point->lightmap, 2);
    code_floats(codec, point->normal, 3);
    if (codec->out) write_bytes(codec->out, (Bytes){point->colour, 4});
    for (int i = 0; i < 4 && !codec->out; i++) point->colour[i] = read_u8(&codec->in);
}

static void code_fog(Codec *codec, BspFog *fog) {
    code_name(codec, fog->shader);
    code_int(codec, &fog->brush);
    code_int(codec, &fog->visible_side);
}

static void code_surface(Codec *codec, BspSurface *surface) {
    int32_t *const fields[] = {&surface->shader,      &surface->fog,         &surface->kind,
                               &surface->first_point, &surface->point_count, &surface->first_index,
                               &surface->index_count, &surface->page};
    for (size_t i = 0; i < COUNT_OF(fields); i++) code_int(codec, fields[i]);
    code_ints(codec, surface->rectangle, 4);
    code_floats(codec, surface->origin, 3);
    for (int i = 0; i < 3; i++) code_floats(codec, surface->vectors[i], 3);
    code_int(codec, &surface->width);
    code_int(codec, &surface->height);
}

enum { IBSP_LUMP_NODES = 3, IBSP_LUMP_LEAVES, IBSP_LUMP_PAGES = 14, IBSP_LUMP_GRID, IBSP_LUMP_VISIBILITY };

/* Writes `bsp` to codec->out, or fills it from codec->in. False if the lump ends within a record. */
static bool code_lump(Arena *arena, Codec *codec, Bsp *bsp, int lump) {
#define RECORDS(array, width, code)                                                                          \
    if (codec->out) {                                                                                        \
        ARRAY_RESERVE(arena, &codec->out->bytes, (size_t)bsp->array.count *(width));                         \
    } else {                                                                                                 \
        bsp->array.capacity = bsp->array.count = (int)(codec->in.bytes.size / (width));                      \
        bsp->array.items = arena_alloc_zeroed(arena, (size_t)bsp->array.count, sizeof *bsp->array.items);    \
    }                                                                                                        \
    for (int i = 0; i < bsp->array.count; i++) code(codec, &bsp->array.items[i]);                            \
    return codec->in.bytes.size % (width) == 0
    switch (lump) {
    case 1: RECORDS(shaders, 72, code_shader);
    case IBSP_LUMP_PLANES: RECORDS(planes, 16, code_plane);
    case IBSP_LUMP_NODES: RECORDS(nodes, 36, code_node);
    case IBSP_LUMP_LEAVES: RECORDS(leaves, 48, code_leaf);
    case 5: RECORDS(marksurfaces, 4, code_int);
    case 6: RECORDS(leaf_brushes, 4, code_int);
    case 7: RECORDS(models, 40, code_model);
    case 8: RECORDS(brushes, 12, code_brush);
    case 9: RECORDS(sides, 8, code_side);
    case IBSP_LUMP_POINTS: RECORDS(points, 44, code_point);
    case 11: RECORDS(indices, 4, code_int);
    case 12: RECORDS(fogs, 72, code_fog);
    default: RECORDS(surfaces, 104, code_surface);
    }
}

static void renumber_leaves(Bsp *bsp, int step) {
    for (int i = 0; i < 2 * bsp->nodes.count; i++) {
        int32_t *child = &bsp->nodes.items[i / 2].children[i % 2];
        if (*child < 0 && *child > INT32_MIN) *child -= step;
    }
}

Bytes ibsp_encode_lump(Arena *arena, const Bsp *bsp, const BspStorage *storage, int lump) {
    if (lump == IBSP_LUMP_PAGES) return bsp->lighting;
    if (lump == IBSP_LUMP_GRID) return bsp->light_grid;
    if (lump == IBSP_LUMP_VISIBILITY) return bsp->visibility;
    Writer out = {.arena = arena};
    Bsp copy = *bsp;
    if (storage->has_added_leaf && lump == IBSP_LUMP_LEAVES) copy.leaves.items++, copy.leaves.count--;
    if (storage->has_added_leaf && lump == IBSP_LUMP_NODES) {
        copy.nodes.items = ARENA_COPY(arena, BspNode, bsp->nodes.items, bsp->nodes.count);
        renumber_leaves(&copy, -1);
    }
    code_lump(arena, &(Codec){.out = &out}, &copy, lump);
    return bytes_of(&out.bytes);
}

/* Leaf 0 stands for the solid in every format, so a file that uses it gets another before it. */
static bool free_first_leaf(Arena *arena, Bsp *bsp) {
    bool used = false;
    for (int i = 0; i < 2 * bsp->nodes.count; i++) used |= bsp->nodes.items[i / 2].children[i % 2] == -1;
    if (!used) return false;
    ARRAY_RESERVE(arena, &bsp->leaves, 1);
    memmove(bsp->leaves.items + 1, bsp->leaves.items, (size_t)bsp->leaves.count++ * sizeof(BspLeaf));
    bsp->leaves.items[0] = (BspLeaf){.cluster = -1, .area = -1};
    renumber_leaves(bsp, 1);
    return true;
}

/* Some compilers leave a leaf for each brush model, outside the tree. Those count as solid. */
static void fill_shared_fields(Bsp *bsp) {
    for (int i = 0; i < bsp->leaves.count; i++) {
        bsp->leaves.items[i].contents = CONTENTS_SOLID;
        bsp->leaves.items[i].vis_offset = -1;
    }
    for (int i = 0; i < 2 * bsp->nodes.count; i++) {
        int leaf = -1 - bsp->nodes.items[i / 2].children[i % 2];
        if (leaf > 0 && leaf < bsp->leaves.count && bsp->leaves.items[leaf].cluster >= 0)
            bsp->leaves.items[leaf].contents = CONTENTS_EMPTY;
    }
    for (int i = 1; i < bsp->models.count; i++) bsp->models.items[i].heads[0] = -1;
    if (bsp->models.count) bsp->models.items[0].leaf_count = bsp->leaves.count - 1;
}

bool ibsp_decode_lumps(Arena *arena, const Bytes *lumps, Bsp *bsp, BspStorage *storage) {
    bool whole = true;
    for (int lump = 1; lump < IBSP_LUMP_PAGES; lump++)
        whole &= code_lump(arena, &(Codec){.in.bytes = lumps[lump]}, bsp, lump);
    bsp->lighting = bytes_kept(arena, lumps[IBSP_LUMP_PAGES]);
    bsp->light_grid = bytes_kept(arena, lumps[IBSP_LUMP_GRID]);
    bsp->visibility = bytes_kept(arena, lumps[IBSP_LUMP_VISIBILITY]);
    storage->has_added_leaf = free_first_leaf(arena, bsp);
    ibsp_mend_points(arena, bsp, storage);
    fill_shared_fields(bsp);
    return whole;
}
