#include "bsp_layout.h"
#include "mapcore/file.h"

typedef struct {
    Writer out;
    BspLayout layout;
} LumpWriter;

static void write_index(LumpWriter *w, int32_t index) {
    write_unsigned(&w->out, (uint32_t)index, w->layout.index_size);
}

static void write_floats(Writer *out, const float *values, int count) {
    for (int i = 0; i < count; i++) write_f32(out, values[i]);
}

/* Whole-number boxes are rounded outwards, as engines cull by them. */
static void write_box(Writer *out, Box box, bool floats) {
    for (int i = 0; i < 6; i++) {
        double value = i < 3 ? box.min.at[i] : box.max.at[i - 3];
        if (floats)
            write_f32(out, (float)value);
        else
            write_16(out, (int64_t)clamp_to(i < 3 ? floor(value) : ceil(value), INT16_MIN, INT16_MAX));
    }
}

static void write_plane(LumpWriter *w, const BspPlane *plane) {
    write_floats(&w->out, plane->normal, 3);
    write_f32(&w->out, plane->dist);
    write_32(&w->out, plane->type);
}

static void write_vertex(LumpWriter *w, const BspVertex *vertex) { write_floats(&w->out, vertex->at, 3); }

static void write_node(LumpWriter *w, const BspNode *node) {
    write_32(&w->out, node->plane);
    for (int i = 0; i < 2; i++) write_index(w, node->children[i]);
    write_box(&w->out, node->box, w->layout.float_boxes);
    write_index(w, node->first_face);
    write_index(w, node->face_count);
}

static void write_texinfo(LumpWriter *w, const BspTexinfo *texinfo) {
    for (int i = 0; i < 2; i++) write_floats(&w->out, texinfo->axes[i], 4);
    write_32(&w->out, texinfo->texture);
    write_32(&w->out, texinfo->flags);
}

static void write_face(LumpWriter *w, const BspFace *face) {
    write_index(w, face->plane);
    write_index(w, face->side);
    write_32(&w->out, face->first_edge);
    write_index(w, face->edge_count);
    write_index(w, face->texinfo);
    write_bytes(&w->out, (Bytes){face->styles, FACE_STYLES});
    write_32(&w->out, face->light_offset);
}

static void write_clipnode(LumpWriter *w, const BspClipnode *node) {
    write_32(&w->out, node->plane);
    for (int i = 0; i < 2; i++) write_index(w, node->children[i]);
}

static void write_leaf(LumpWriter *w, const BspLeaf *leaf) {
    write_32(&w->out, leaf->contents);
    write_32(&w->out, leaf->vis_offset);
    write_box(&w->out, leaf->box, w->layout.float_boxes);
    write_index(w, leaf->first_mark);
    write_index(w, leaf->mark_count);
    write_bytes(&w->out, (Bytes){leaf->ambient, AMBIENT_COUNT});
}

static void write_mark(LumpWriter *w, const int *mark) { write_index(w, *mark); }

static void write_edge(LumpWriter *w, const BspEdge *edge) {
    for (int i = 0; i < 2; i++) write_index(w, edge->vertices[i]);
}

static void write_surfedge(LumpWriter *w, const int *surfedge) { write_32(&w->out, *surfedge); }

static void write_model(LumpWriter *w, const BspModel *model) {
    write_box(&w->out, model->box, true);
    write_name(&w->out, "", 12); /* an origin that is always zero */
    for (int i = 0; i < MAX_HULLS; i++) write_32(&w->out, model->heads[i]);
    write_32(&w->out, model->leaf_count);
    write_32(&w->out, model->first_face);
    write_32(&w->out, model->face_count);
}

static void write_textures(Writer *out, const Bsp *bsp) {
    size_t size = 4;
    for (int i = 0; i < bsp->textures.count; i++) {
        const Texture *texture = &bsp->textures.items[i];
        size += 1024 + (texture->mips[0] ? (size_t)texture->width * (size_t)texture->height * 4 / 3 : 0);
    }
    ARRAY_RESERVE(out->arena, &out->bytes, size);
    write_32(out, bsp->textures.count);
    for (int i = 0; i < bsp->textures.count; i++) write_32(out, -1);
    for (int i = 0; i < bsp->textures.count; i++) {
        if (bsp->textures.items[i].absent) continue;
        write_32_at(out, 4 + 4 * i, out->bytes.count);
        texture_write(out, &bsp->textures.items[i], target_for_format(bsp->format)->textures_have_palettes);
        write_padding(out, 4);
    }
}

/* Records take about as much room on disk as in memory, or less. */
static Bytes encode_lump(Arena *arena, const Bsp *bsp, int lump) {
    if (bsp->format == BSP_46 && lump != LUMP_ENTITIES) return ibsp_encode_lump(arena, bsp, lump);
    LumpWriter w = {{arena, {ARENA_RAW(arena, uint8_t, 0)}}, bsp_layout(bsp->format)};
#define WRITE_RECORDS(array, write_record)                                                                   \
    ARRAY_RESERVE(arena, &w.out.bytes, (size_t)bsp->array.count * sizeof *bsp->array.items);                 \
    for (int i = 0; i < bsp->array.count; i++) write_record(&w, &bsp->array.items[i])
    switch (lump) {
    case LUMP_PLANES: WRITE_RECORDS(planes, write_plane); break;
    case LUMP_VERTICES: WRITE_RECORDS(vertices, write_vertex); break;
    case LUMP_NODES: WRITE_RECORDS(nodes, write_node); break;
    case LUMP_TEXINFOS: WRITE_RECORDS(texinfos, write_texinfo); break;
    case LUMP_FACES: WRITE_RECORDS(faces, write_face); break;
    case LUMP_CLIPNODES: WRITE_RECORDS(clipnodes, write_clipnode); break;
    case LUMP_LEAVES: WRITE_RECORDS(leaves, write_leaf); break;
    case LUMP_MARKS: WRITE_RECORDS(marks, write_mark); break;
    case LUMP_EDGES: WRITE_RECORDS(edges, write_edge); break;
    case LUMP_SURFEDGES: WRITE_RECORDS(surfedges, write_surfedge); break;
    case LUMP_MODELS: WRITE_RECORDS(models, write_model); break;
    case LUMP_VISIBILITY: return bsp->visibility;
    case LUMP_LIGHTING: return bsp->lighting;
    case LUMP_TEXTURES: write_textures(&w.out, bsp); break;
    default: {
        Bytes text = bytes_of_text(entities_text(arena, &bsp->entities));
        return (Bytes){text.data, text.size + 1};
    }
    }
    return bytes_of(&w.out.bytes);
}

/* The file in pieces, so that the large lumps need no copy. */
typedef struct {
    Arena *arena;
    ARRAY(Bytes) pieces;
    int64_t size;
} Pieces;

static void add_padded(Pieces *file, Bytes bytes) {
    static const uint8_t zeros[4] = {0};
    Bytes padding = {zeros, (0 - bytes.size) % 4};
    ARRAY_PUSH(file->arena, &file->pieces, bytes);
    ARRAY_PUSH(file->arena, &file->pieces, padding);
    file->size += (int64_t)(bytes.size + padding.size);
}

static void add_extras(Pieces *file, const Bsp *bsp) {
    if (!bsp->extras.count) return;
    Writer out = {.arena = file->arena};
    write_text(&out, "BSPX");
    write_32(&out, bsp->extras.count);
    int64_t offset = file->size + 8 + (int64_t)bsp->extras.count * (BSPX_NAME_SIZE + 8);
    for (int i = 0; i < bsp->extras.count; i++) {
        int64_t size = (int64_t)bsp->extras.items[i].data.size;
        write_name(&out, bsp->extras.items[i].name, BSPX_NAME_SIZE);
        write_32(&out, offset);
        write_32(&out, size);
        offset += (size + 3) / 4 * 4;
    }
    add_padded(file, bytes_of(&out.bytes));
    for (int i = 0; i < bsp->extras.count; i++) add_padded(file, bsp->extras.items[i].data);
}

static bool has_far_vertex(const Bsp *bsp) {
    for (int i = 0; i < bsp->vertices.count; i++)
        for (int axis = 0; axis < 3; axis++)
            if (fabs(bsp->vertices.items[i].at[axis]) > -(double)INT16_MIN) return true;
    return false;
}

bool bsp_fits(const Bsp *bsp, BspFormat format, const char **excess) {
    BspLayout layout = bsp_layout(format);
    int face_planes = 0;
    for (int i = 0; i < bsp->faces.count; i++)
        face_planes = max_int(face_planes, bsp->faces.items[i].plane + 1);
    const struct {
        const char *name;
        int count, most;
    } fields[] = {
        {"nodes", bsp->nodes.count, 32767},       {"leaves", bsp->leaves.count, 32768},
        {"faces", bsp->faces.count, 65535},       {"marksurfaces", bsp->marks.count, 65535},
        {"vertices", bsp->vertices.count, 65536}, {"texinfos", bsp->texinfos.count, 32767},
        {"planes", face_planes, 32768},           {"clipnodes", bsp->clipnodes.count, layout.most_clipnodes},
    };
    *excess = !layout.float_boxes && has_far_vertex(bsp) ? "coordinates" : NULL;
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (layout.index_size == 2 && fields[i].count > fields[i].most) *excess = fields[i].name;
    return !*excess;
}

typedef struct {
    const Bsp *bsp;
    Bytes lumps[IBSP_LUMP_COUNT];
} Encoding;

static void encode_step(void *context, int lump, Arena *arena) {
    Encoding *encoding = context;
    encoding->lumps[lump] = encode_lump(arena, encoding->bsp, lump);
}

static bool encode_pieces(Pieces *file, Pool *pool, const Bsp *bsp, Diag *diag) {
    /* The customary order, which some older tools take for granted. */
    static const Lump order[LUMP_COUNT] = {LUMP_PLANES,     LUMP_LEAVES,   LUMP_VERTICES,  LUMP_NODES,
                                           LUMP_TEXINFOS,   LUMP_FACES,    LUMP_CLIPNODES, LUMP_MARKS,
                                           LUMP_SURFEDGES,  LUMP_EDGES,    LUMP_MODELS,    LUMP_LIGHTING,
                                           LUMP_VISIBILITY, LUMP_ENTITIES, LUMP_TEXTURES};
    const char *excess;
    if (!bsp_fits(bsp, bsp->format, &excess))
        return diag_fail(
            diag, FAILURE_LIMIT, NO_SOURCE, "format-limit",
            "the map's %s exceed what its .bsp format can store; simplify the map, or for Quake use -bsp2",
            excess);
    Writer head = {.arena = file->arena};
    write_32(&head, bsp_layout(bsp->format).version);
    bool is_ibsp = bsp->format == BSP_46;
    if (is_ibsp) write_32(&head, IBSP_VERSION);
    int table = head.bytes.count, count = is_ibsp ? IBSP_LUMP_COUNT : LUMP_COUNT;
    write_name(&head, "", (size_t)8 * (size_t)count);
    add_padded(file, bytes_of(&head.bytes));
    Encoding encoding = {bsp};
    pool_steps(file->arena, pool, count, encode_step, &encoding);
    for (int i = 0; i < count; i++) {
        int number = is_ibsp ? i : (int)order[i];
        Bytes lump = encoding.lumps[number];
        write_32_at(&head, table + 8 * number, file->size);
        write_32_at(&head, table + 8 * number + 4, (int64_t)lump.size);
        add_padded(file, lump);
    }
    add_extras(file, bsp);
    return file->size < INT32_MAX ||
           diag_fail(diag, FAILURE_LIMIT, NO_SOURCE, "format-limit",
                     "the .bsp would be over 2 GiB, more than its format can store; simplify the map");
}

bool bsp_encode(Arena *arena, const Bsp *bsp, Bytes *bytes, Diag *diag) {
    Pieces file = {.arena = arena};
    if (!encode_pieces(&file, NULL, bsp, diag)) return false;
    Writer out = {.arena = arena};
    ARRAY_RESERVE(arena, &out.bytes, file.size);
    for (int i = 0; i < file.pieces.count; i++) write_bytes(&out, file.pieces.items[i]);
    *bytes = bytes_of(&out.bytes);
    return true;
}

bool bsp_write(const Bsp *bsp, const char *path, Diag *diag) {
    return bsp_write_shared(NULL, bsp, path, diag);
}

bool bsp_write_shared(Pool *pool, const Bsp *bsp, const char *path, Diag *diag) {
    return bsp_write_with(pool, bsp, path, NULL, 0, diag);
}

bool bsp_write_with(Pool *pool, const Bsp *bsp, const char *path, const FileOutput *others, int count,
                    Diag *diag) {
    Pieces file = {.arena = arena_create_child(diag->arena)};
    bool written = encode_pieces(&file, pool, bsp, diag);
    FileOutput *files = ARENA_RAW(file.arena, FileOutput, 1 + count);
    files[0] = (FileOutput){path, file.pieces.items, file.pieces.count};
    for (int i = 0; i < count; i++) files[1 + i] = others[i];
    written = written && file_write_together(pool, files, 1 + count, diag);
    arena_destroy(file.arena);
    return written;
}
