#include "bsp_storage.h"
#include "mapcore/each.h"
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
    write_index(w, leaf->first_marksurface);
    write_index(w, leaf->marksurface_count);
    write_bytes(&w->out, (Bytes){leaf->ambient, AMBIENT_COUNT});
}

static void write_mark(LumpWriter *w, const int *mark) { write_index(w, *mark); }

static void write_edge(LumpWriter *w, const BspEdge *edge) {
    for (int i = 0; i < 2; i++) write_index(w, edge->vertices[i]);
}

static void write_surfedge(LumpWriter *w, const int *surfedge) { write_32(&w->out, *surfedge); }

static void write_model(LumpWriter *w, const BspModel *model) {
    write_box(&w->out, model->box, true);
    write_floats(&w->out, model->origin, 3);
    for (int i = 0; i < MAX_HULLS; i++) write_32(&w->out, model->heads[i]);
    write_32(&w->out, model->leaf_count);
    write_32(&w->out, model->first_face);
    write_32(&w->out, model->face_count);
}

/* Records take about as much room on disk as in memory, or less. */
static Bytes encode_lump(Arena *arena, const Bsp *bsp, const BspStorage *storage, int lump) {
    if (lump == LUMP_ENTITIES) return entities_lump(arena, &bsp->entities, bsp->entity_text);
    if (bsp->format == BSP_46) return ibsp_encode_lump(arena, bsp, storage, lump);
    LumpWriter w = {{arena, {ARENA_RAW(arena, uint8_t, 0)}}, bsp_lump_layout(storage, lump)};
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
    case LUMP_MARKSURFACES: WRITE_RECORDS(marksurfaces, write_mark); break;
    case LUMP_EDGES: WRITE_RECORDS(edges, write_edge); break;
    case LUMP_SURFEDGES: WRITE_RECORDS(surfedges, write_surfedge); break;
    case LUMP_MODELS: WRITE_RECORDS(models, write_model); break;
    case LUMP_VISIBILITY: return bsp->visibility;
    case LUMP_LIGHTING: return bsp->lighting;
    case LUMP_TEXTURES: return bsp_encode_textures(arena, bsp, storage);
    default: return bsp->xash_lumps[lump - LUMP_COUNT];
    }
    return bytes_of(&w.out.bytes);
}

/* A number that a tool has set since stays. `bytes` are those that encode_lump has just made. */
static void undo_mends(Bytes bytes, const BspStorage *storage, int lump) {
    FOR_EACH (const Mend, mend, storage->mends) {
        if (mend->lump != lump || mend->offset >= bytes.size ||
            read_f32(&(Reader){bytes, mend->offset}) != mend->safe)
            continue;
        write_32_at(&(Writer){.bytes.items = (uint8_t *)bytes.data}, (int)mend->offset, mend->stored_bits);
    }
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
        write_bytes(&out, (Bytes){(const uint8_t *)bsp->extras.items[i].name, BSPX_NAME_SIZE});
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

bool bsp_fits(const Bsp *bsp, BspFormatId format, const char **excess) {
    BspLayout layout = bsp_layout(format);
    int face_planes = 0;
    for (int i = 0; i < bsp->faces.count; i++)
        face_planes = max_int(face_planes, bsp->faces.items[i].plane + 1);
    /* A file that was read is for an engine that takes it, so there only the fields' widths count. */
    bool was_read = bsp->storage && bsp->storage->format == format;
    int max_read_clipnodes = was_read && bsp->storage->wide_clipnodes ? INT32_MAX : 0xfff0;
    const struct {
        const char *name;
        int count, max, max_read;
    } fields[] = {
        {"nodes", bsp->nodes.count, 32767, 65536 - bsp->leaves.count},
        {"leaves", bsp->leaves.count, 32767, 65536},
        {"faces", bsp->faces.count, 65535, 65536},
        {"marksurfaces", bsp->marksurfaces.count, 65535, 65536},
        {"vertices", bsp->vertices.count, 65536, 65536},
        {"texinfos", bsp->texinfos.count, 32767, 65536},
        {"planes", face_planes, 32768, 65536},
        {"clipnodes", bsp->clipnodes.count, layout.max_clipnodes, max_read_clipnodes},
    };
    *excess = !was_read && !layout.float_boxes && has_far_vertex(bsp) ? "coordinates" : NULL;
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (layout.index_size == 2 && fields[i].count > (was_read ? fields[i].max_read : fields[i].max))
            *excess = fields[i].name;
    return !*excess;
}

typedef struct {
    const Bsp *bsp;
    const BspStorage *storage;
    Bytes lumps[MAX_LUMPS];
} Encoding;

static void encode_step(void *context, int lump, Arena *arena) {
    Encoding *encoding = context;
    encoding->lumps[lump] = encode_lump(arena, encoding->bsp, encoding->storage, lump);
    undo_mends(encoding->lumps[lump], encoding->storage, lump);
}

/* With empty directories. */
static Writer start_header(Arena *arena, const BspStorage *storage) {
    Writer head = {.arena = arena};
    write_name(&head, "", (size_t)bsp_header_size(storage));
    write_32_at(&head, 0, bsp_layout(storage->format).version);
    if (storage->format == BSP_46) write_32_at(&head, 4, IBSP_VERSION);
    if (storage->lump_count < MAX_LUMPS) return head;
    write_32_at(&head, XASH_START, XASH_MAGIC);
    write_32_at(&head, XASH_START + 4, XASH_VERSION);
    return head;
}

static bool encode_pieces(Pieces *file, Pool *pool, const Bsp *bsp, Diag *diag) {
    const char *excess;
    if (!bsp_fits(bsp, bsp->format, &excess))
        return diag_fail(diag, FAILURE_LIMIT, NO_SOURCE, "format-limit",
                         "the map's %s exceed what its .bsp format can store; simplify the map%s", excess,
                         bsp->format == BSP_29 ? ", or give mapcsg -bsp2" : "");
    const BspStorage usual = bsp_usual_storage(bsp->format),
                     *storage = bsp->storage && bsp->storage->format == bsp->format ? bsp->storage : &usual;
    Writer head = start_header(file->arena, storage);
    add_padded(file, bytes_of(&head.bytes));
    Encoding encoding = {bsp, storage};
    pool_steps(file->arena, pool, storage->lump_count, encode_step, &encoding);
    for (int i = 0; i < storage->lump_count; i++) {
        int lump = storage->order[i], entry = bsp_entry_offset(storage, lump);
        add_padded(file, storage->gaps[lump]);
        write_32_at(&head, entry, file->size);
        write_32_at(&head, entry + 4, (int64_t)encoding.lumps[lump].size);
        add_padded(file, encoding.lumps[lump]);
    }
    add_extras(file, bsp);
    ARRAY_PUSH(file->arena, &file->pieces, storage->tail);
    file->size += (int64_t)storage->tail.size;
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
