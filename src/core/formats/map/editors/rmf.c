/* Worldcraft's and Hammer's .rmf: a tree of objects, each with its children before its own data. */
#include "core/formats/map/map_edit.h"
#include "import.h"

/* What differs between versions. */
typedef struct {
    int tenths;
    size_t name_size, face_spare, keys_spare;
    bool has_axes, has_visgroups; /* the second also brought paths */
} Version;

static const Version versions[] = {
    {8, 16, 0, 0},
    {9, 40, 0, 0},
    {14, 40, 4, 0, false, true},
    {16, 40, 4, 12, false, true},
    {18, 260, 16, 12, false, true},
    {22, 260, 16, 12, true, true},
};

typedef struct {
    Import *import;
    Reader in;
    const Version *version;
    HashIndex hidden_visgroups;
} Rmf;

static char *read_string(Rmf *rmf) { return import_text(rmf->import, &rmf->in, read_u8(&rmf->in)); }

static void read_pairs(Rmf *rmf, Entity *keys) {
    for (int count = import_count(&rmf->in, 2); count && !rmf->in.overrun; count--) {
        char *key = read_string(rmf);
        import_key(rmf->import, keys, key, read_string(rmf), 0);
    }
}

static bool is_hidden_visgroup(const Rmf *rmf, uint32_t id) {
    for (HashSearch search = hash_search(&rmf->hidden_visgroups, id); hash_next(&search);)
        if ((uint32_t)search.value + 1 == id) return true;
    return false;
}

static void read_visgroups(Rmf *rmf) {
    for (int count = import_count(&rmf->in, 140); count; count--) {
        read_bytes(&rmf->in, 132);
        uint32_t id = read_u32(&rmf->in) & INT32_MAX;
        if (!read_u8(&rmf->in) && id && !is_hidden_visgroup(rmf, id))
            hash_index_add(rmf->import->arena, &rmf->hidden_visgroups, id, (int)id - 1);
        read_bytes(&rmf->in, 3);
    }
}

static void read_face(Rmf *rmf, int entity) {
    Reader *in = &rmf->in;
    Import *import = rmf->import;
    char texture[261];
    read_name(in, texture, rmf->version->name_size);
    double
        numbers[11]; /* two axes, the rotation and two scales; or the rotation, two shifts and two scales */
    import_alignment(import, entity, in, numbers, rmf->version->has_axes ? 11 : 5);
    read_bytes(in, rmf->version->face_spare);
    for (int count = import_count(in, 12); count; count--)
        ARRAY_PUSH(import->arena, &import->corners, import_vector(in));
    Vec3 points[3];
    for (int i = 0; i < 3; i++) points[i] = import_vector(in);
    if (in->overrun) return;
    MapSide side;
    map_side_through(&side, points);
    import_side(import, entity, points, texture,
                rmf->version->has_axes
                    ? alignment_projection(numbers, numbers + 4, numbers[9], numbers[10])
                    : projection_standard(side.normal, numbers + 1, numbers[0], numbers + 3),
                0);
}

static void read_entity(Rmf *rmf, int entity) {
    Reader *in = &rmf->in;
    char *classname = read_string(rmf);
    read_u32(in);
    int spawnflags = read_i32(in);
    read_pairs(rmf, import_keys(rmf->import, entity));
    read_bytes(in, rmf->version->keys_spare);
    Vec3 origin = vec3_splat(0);
    if (entity) {
        read_u16(in);
        origin = import_vector(in);
        read_u32(in);
    }
    import_fields(rmf->import, entity, classname, spawnflags, origin);
}

static void read_path(Rmf *rmf) {
    Reader *in = &rmf->in;
    Path path = {.name = import_text(rmf->import, in, 128)};
    path.classname = import_text(rmf->import, in, 128);
    path.direction = read_i32(in);
    for (int count = import_count(in, 148); count && !in->overrun; count--) {
        PathNode node = {.origin = import_vector(in)};
        read_u32(in);
        node.name = import_text(rmf->import, in, 128);
        read_pairs(rmf, &node.keys);
        ARRAY_PUSH(rmf->import->arena, &path.nodes, node);
    }
    import_path(rmf->import, &path);
}

/* An object is hidden with its own visgroup, or with any above it. The oldest versions hide nothing. */
static void read_object(Rmf *rmf, int entity, bool is_hidden, int depth) {
    Reader *in = &rmf->in;
    char type[256];
    read_name(in, type, read_u8(in));
    uint32_t visgroup = read_u32(in);
    if (rmf->version->has_visgroups)
        is_hidden |= is_hidden_visgroup(rmf, visgroup);
    else
        read_bytes(in, visgroup);
    read_bytes(in, 3);
    bool is_entity = text_equals(type, "CMapEntity"), is_solid = text_equals(type, "CMapSolid");
    in->overrun |= depth > MAX_NESTED || !(depth ? is_entity || is_solid || text_equals(type, "CMapGroup")
                                                 : text_equals(type, "CMapWorld"));
    if (is_entity) entity = import_entity(rmf->import, 0);
    int children = import_count(in, 12);
    for (int i = 0; i < children && !in->overrun; i++) read_object(rmf, entity, is_hidden, depth + 1);
    if (is_solid) {
        for (int count = import_count(in, 76); count && !in->overrun; count--) read_face(rmf, entity);
        import_brush(rmf->import, entity, is_hidden, 0);
    }
    if (is_entity || !depth) read_entity(rmf, entity);
    if (is_entity && !children && import_hides(rmf->import, is_hidden))
        import_drop_entity(rmf->import, entity);
}

bool rmf_parse(Import *import, Bytes file) {
    Rmf rmf = {import, {file}};
    double version = read_f32(&rmf.in);
    char magic[4];
    read_name(&rmf.in, magic, 3);
    for (size_t i = 0; i < COUNT_OF(versions); i++)
        if (fabs(10 * version - versions[i].tenths) < 0.5) rmf.version = &versions[i];
    if (!text_equals(magic, "RMF") || !rmf.version)
        return diag_error(import->diag, source_file(import->map->path), "foreign-source",
                          "this is not an .rmf file of version 0.8 to 2.2; export a .map from its editor");
    if (rmf.version->has_visgroups) read_visgroups(&rmf);
    read_object(&rmf, 0, false, 0);
    for (int count = rmf.version->has_visgroups ? import_count(&rmf.in, 264) : 0; count && !rmf.in.overrun;
         count--)
        read_path(&rmf);
    return !rmf.in.overrun || import_damaged(import, &rmf.in);
}
