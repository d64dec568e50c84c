#include "bsp_storage.h"
#include "mapcore/file.h"

typedef struct {
    Reader in;
    BspLayout layout;
    int count; /* of records */
} LumpReader;

static int32_t read_index(LumpReader *r) {
    return (int32_t)read_unsigned(&r->in, (size_t)r->layout.index_size);
}

/* A 16-bit child is negative only where no node has that number. */
static int32_t read_child(LumpReader *r) {
    int32_t child = read_index(r);
    return r->layout.index_size == 2 && child >= r->count ? child - 0x10000 : child;
}

static void read_floats(Reader *in, float *values, int count) {
    for (int i = 0; i < count; i++) values[i] = read_f32(in);
}

static Box read_box(Reader *in, bool floats) {
    Box box;
    for (int i = 0; i < 6; i++)
        (i < 3 ? &box.min : &box.max)->at[i % 3] = floats ? (double)read_f32(in) : read_i16(in);
    return box;
}

static void read_plane(LumpReader *r, BspPlane *plane) {
    read_floats(&r->in, plane->normal, 3);
    plane->dist = read_f32(&r->in);
    plane->type = read_i32(&r->in);
}

static void read_vertex(LumpReader *r, BspVertex *vertex) { read_floats(&r->in, vertex->at, 3); }

static void read_node(LumpReader *r, BspNode *node) {
    node->plane = read_i32(&r->in);
    for (int i = 0; i < 2; i++) node->children[i] = read_child(r);
    node->box = read_box(&r->in, r->layout.float_boxes);
    node->first_face = read_index(r);
    node->face_count = read_index(r);
}

static void read_texinfo(LumpReader *r, BspTexinfo *texinfo) {
    for (int i = 0; i < 2; i++) read_floats(&r->in, texinfo->axes[i], 4);
    texinfo->texture = read_i32(&r->in);
    texinfo->flags = read_i32(&r->in);
}

static void read_face(LumpReader *r, BspFace *face) {
    face->plane = read_index(r);
    face->side = read_index(r);
    face->first_edge = read_i32(&r->in);
    face->edge_count = read_index(r);
    face->texinfo = read_index(r);
    for (int i = 0; i < FACE_STYLES; i++) face->styles[i] = read_u8(&r->in);
    face->light_offset = read_i32(&r->in);
}

static void read_clipnode(LumpReader *r, BspClipnode *node) {
    node->plane = read_i32(&r->in);
    for (int i = 0; i < 2; i++) node->children[i] = read_child(r);
}

static void read_leaf(LumpReader *r, BspLeaf *leaf) {
    *leaf = (BspLeaf){.contents = read_i32(&r->in)};
    leaf->vis_offset = read_i32(&r->in);
    leaf->box = read_box(&r->in, r->layout.float_boxes);
    leaf->first_marksurface = read_index(r);
    leaf->marksurface_count = read_index(r);
    for (int i = 0; i < AMBIENT_COUNT; i++) leaf->ambient[i] = read_u8(&r->in);
}

static void read_mark(LumpReader *r, int *mark) { *mark = read_index(r); }

static void read_edge(LumpReader *r, BspEdge *edge) {
    for (int i = 0; i < 2; i++) edge->vertices[i] = read_index(r);
}

static void read_surfedge(LumpReader *r, int *surfedge) { *surfedge = read_i32(&r->in); }

static void read_model(LumpReader *r, BspModel *model) {
    *model = (BspModel){.box = read_box(&r->in, true)};
    read_floats(&r->in, model->origin, 3);
    for (int i = 0; i < MAX_HULLS; i++) model->heads[i] = read_i32(&r->in);
    model->leaf_count = read_i32(&r->in);
    model->first_face = read_i32(&r->in);
    model->face_count = read_i32(&r->in);
}

typedef struct {
    const Bytes *lumps;
    Bsp *bsp;
    bool is_ragged[LUMP_COUNT];
} Decoding;

static void decode_lump(void *context, int lump, Arena *arena) {
    Decoding *decoding = context;
    Bsp *bsp = decoding->bsp;
    Bytes bytes = decoding->lumps[lump];
    LumpReader r = {{.bytes = bytes}, bsp_lump_layout(bsp->storage, lump)};
    size_t index = (size_t)r.layout.index_size, box = r.layout.float_boxes ? 24 : 12, size = 1;
#define READ_RECORDS(array, record_size, read_record)                                                        \
    size = (record_size);                                                                                    \
    ARRAY_RESERVE(arena, &bsp->array, bytes.size / size);                                                    \
    bsp->array.count = r.count = (int)(bytes.size / size);                                                   \
    for (size_t i = 0, count = bytes.size / size; i < count; i++) read_record(&r, &bsp->array.items[i])
    switch (lump) {
    case LUMP_PLANES: READ_RECORDS(planes, 20, read_plane); break;
    case LUMP_VERTICES: READ_RECORDS(vertices, 12, read_vertex); break;
    case LUMP_NODES: READ_RECORDS(nodes, 4 + 4 * index + box, read_node); break;
    case LUMP_TEXINFOS: READ_RECORDS(texinfos, 40, read_texinfo); break;
    case LUMP_FACES: READ_RECORDS(faces, 12 + 4 * index, read_face); break;
    case LUMP_CLIPNODES: READ_RECORDS(clipnodes, 4 + 2 * index, read_clipnode); break;
    case LUMP_LEAVES: READ_RECORDS(leaves, 12 + 2 * index + box, read_leaf); break;
    case LUMP_MARKSURFACES: READ_RECORDS(marksurfaces, index, read_mark); break;
    case LUMP_EDGES: READ_RECORDS(edges, 2 * index, read_edge); break;
    case LUMP_SURFEDGES: READ_RECORDS(surfedges, 4, read_surfedge); break;
    case LUMP_MODELS: READ_RECORDS(models, 64, read_model); break;
    case LUMP_VISIBILITY: bsp->visibility = bytes_kept(arena, bytes); break;
    case LUMP_LIGHTING: bsp->lighting = bytes_kept(arena, bytes); break;
    default: break;
    }
    decoding->is_ragged[lump] = bytes.size % size;
}

static bool read_records(Arena *arena, Pool *pool, const Bytes *lumps, Bsp *bsp) {
    Decoding decoding = {lumps, bsp};
    pool_steps(arena, pool, LUMP_COUNT, decode_lump, &decoding);
    return !memchr(decoding.is_ragged, true, LUMP_COUNT);
}

/* As Xash3D tells them from narrow ones. */
static bool has_wide_clipnodes(const BspStorage *storage, size_t lump_size) {
    return storage->lump_count == MAX_LUMPS && (lump_size % 8 || lump_size / 12 >= INT16_MAX);
}

static const char *read_lumps(Arena *arena, Pool *pool, Bytes bytes, const char *file, BspStorage *storage,
                              Bsp *bsp, Diag *diag) {
    Bytes lumps[MAX_LUMPS];
    if (!bsp_find_lumps(arena, bytes, file, storage, lumps, bsp, diag)) return "it is cut short";
    bsp->entity_text = bytes_kept(arena, lumps[LUMP_ENTITIES]);
    storage->wide_clipnodes = has_wide_clipnodes(storage, lumps[LUMP_CLIPNODES].size);
    bool is_ibsp = bsp->format == BSP_46;
    if (!(is_ibsp ? ibsp_decode_lumps(arena, lumps, bsp, storage) : read_records(arena, pool, lumps, bsp)))
        return "a lump ends in the middle of a record";
    return is_ibsp || bsp_read_textures(arena, lumps[LUMP_TEXTURES], file, storage, bsp, diag)
               ? NULL
               : "its list of textures is cut short";
}

static bool refuse(const char *file, const char *damage, Diag *diag) {
    return diag_error(diag, source_file(file), "damaged-bsp",
                      "%s; compile the map again with mapcsg and mapbsp", damage);
}

static bool decode(Arena *arena, Pool *pool, Bytes bytes, const char *file, BspStorage *storage, Bsp *bsp,
                   Diag *diag) {
    *bsp = (Bsp){.storage = storage};
    Reader in = {.bytes = bytes};
    uint32_t version = read_u32(&in);
    while (bsp->format < BSP_46 && bsp_layout(bsp->format).version != version) bsp->format++;
    if (bsp_layout(bsp->format).version != version ||
        (bsp->format == BSP_46 && read_u32(&in) != IBSP_VERSION))
        return diag_error(diag, source_file(file), "foreign-bsp",
                          "this is not a GoldSrc or Quake .bsp, nor one of Quake 3; compile the map with "
                          "mapcsg and mapbsp");
    *storage = bsp_usual_storage(bsp->format);
    const char *damage = read_lumps(arena, pool, bytes, file, storage, bsp, diag);
    if (damage) return refuse(file, damage, diag);
    Arena *scratch = arena_create_child(arena);
    const char *text = text_copy(scratch, (const char *)bsp->entity_text.data, bsp->entity_text.size);
    bool parsed = entities_parse(arena, text, file, &bsp->entities, diag);
    arena_destroy(scratch);
    return parsed;
}

bool bsp_parse_unchecked(Arena *arena, Bytes bytes, const char *file, Bsp *bsp, Diag *diag) {
    BspStorage storage;
    bool decoded = decode(arena, NULL, bytes, file, &storage, bsp, diag);
    bsp->storage = NULL;
    bsp->entity_text = (Bytes){0};
    return decoded;
}

static bool is_sound(Arena *arena, Pool *pool, const char *file, BspStorage *storage, Bsp *bsp, Diag *diag) {
    Arena *scratch = arena_create_child(arena);
    const char *damage = bsp_find_damage(scratch, pool, bsp);
    if (damage && bsp_mend_unused(arena, bsp, storage)) {
        const char *harmless = damage;
        damage = bsp_find_damage(scratch, pool, bsp);
        if (!damage)
            diag_warning(diag, source_file(file), "damaged-bsp",
                         "%s, but nothing depends on that, so it stays as it is", harmless);
    }
    arena_destroy(scratch);
    return !damage || refuse(file, damage, diag);
}

bool bsp_parse(Arena *arena, Bytes bytes, const char *file, Bsp *bsp, Diag *diag) {
    BspStorage *storage = ARENA_NEW(arena, BspStorage, 1);
    return decode(arena, NULL, bytes, file, storage, bsp, diag) &&
           is_sound(arena, NULL, file, storage, bsp, diag);
}

bool bsp_read_shared(Arena *arena, Pool *pool, const char *path, Bsp *bsp, Diag *diag) {
    Bytes bytes;
    BspStorage *storage = ARENA_NEW(arena, BspStorage, 1);
    Arena *scratch = arena_create_child(arena);
    bool read = file_read_shared(scratch, pool, path, &bytes, diag) &&
                decode(arena, pool, bytes, path, storage, bsp, diag);
    arena_destroy(scratch);
    return read && is_sound(arena, pool, path, storage, bsp, diag);
}

bool bsp_read(Arena *arena, const char *path, Bsp *bsp, Diag *diag) {
    return bsp_read_shared(arena, NULL, path, bsp, diag);
}
