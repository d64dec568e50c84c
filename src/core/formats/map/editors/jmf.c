/* J.A.C.K.'s .jmf: tables, paths, and then entities with their brushes to the end of the file. */
#include "import.h"

enum { FLAG_HIDDEN = 8, TEXTURE_BLOCK_SIZE = 128, PATCH_POINTS_SIZE = 32 * 32 * 36 };

static char *read_string(Import *import, Reader *in) {
    return import_text(import, in, (size_t)max_int(read_i32(in), 0));
}

static void skip_string(Reader *in) { read_bytes(in, (size_t)max_int(read_i32(in), 0)); }

static void skip_list(Reader *in, size_t item_size) {
    read_bytes(in, (size_t)import_count(in, item_size) * item_size);
}

static void read_pairs(Import *import, Reader *in, Entity *keys) {
    for (int count = import_count(in, 8); count && !in->overrun; count--) {
        char *key = read_string(import, in);
        import_key(import, keys, key, read_string(import, in), 0);
    }
}

static void read_tables(Map *map, Reader *in, int version) {
    for (int exports = import_count(in, 4); exports; exports--) skip_string(in);
    for (int background = 0; background < 3 && version >= 122; background++) {
        skip_string(in);
        read_bytes(in, 32);
    }
    skip_list(in, 20); /* groups */
    for (int visgroups = import_count(in, 13); visgroups; visgroups--) {
        skip_string(in);
        read_bytes(in, 9);
    }
    map->cordon.min = import_vector(in); /* nothing says whether it is on */
    map->cordon.max = import_vector(in);
    skip_list(in, 32); /* cameras */
}

static Path read_path(Import *import, Reader *in) {
    Path path = {.classname = read_string(import, in)};
    path.name = read_string(import, in);
    path.direction = read_i32(in);
    read_bytes(in, 8);
    for (int count = import_count(in, 44); count && !in->overrun; count--) {
        PathNode node = {.name = read_string(import, in)};
        char *fired = read_string(import, in);
        node.origin = import_vector(in);
        Vec3 angles = import_vector(in);
        read_bytes(in, 8);
        if (*fired) import_key(import, &node.keys, text_format(import->arena, "message"), fired, 0);
        if (!vec3_is_zero(angles)) entity_set_vector(import->arena, &node.keys, "angles", angles);
        read_pairs(import, in, &node.keys);
        ARRAY_PUSH(import->arena, &path.nodes, node);
    }
    return path;
}

/* The stored plane is too coarse; the editor's export, too, takes three corners. */
static void read_face(Import *import, Reader *in, int entity) {
    read_u32(in);
    int count = import_count(in, 24);
    double numbers[10]; /* two axes and two scales */
    import_alignment(import, entity, in, numbers, 10);
    read_bytes(in, 24);
    char texture[65];
    read_name(in, texture, 64);
    read_bytes(in, 20);
    if (count < 3 || in->overrun) {
        read_bytes(in, (size_t)count * 24);
        return;
    }
    ARRAY_RESERVE(import->arena, &import->corners, count);
    Vec3 *corners = import->corners.items;
    for (int i = count - 1; i >= 0; i--) {
        corners[i] = import_vector(in);
        read_bytes(in, 12);
    }
    import->corners.count = count;
    const Vec3 points[3] = {corners[count - 2], corners[count - 1], corners[count - 3]};
    import_side(import, entity, points, texture,
                alignment_projection(numbers, numbers + 4, numbers[8], numbers[9]), 0);
}

static void read_brush(Import *import, Reader *in, int entity, bool is_hidden) {
    int patches = import_count(in, PATCH_POINTS_SIZE);
    is_hidden |= (read_u32(in) & FLAG_HIDDEN) != 0;
    read_bytes(in, 12);
    skip_list(in, 4);
    for (int count = import_count(in, 156); count && !in->overrun; count--) read_face(import, in, entity);
    read_bytes(in, (size_t)patches * (12 + TEXTURE_BLOCK_SIZE + PATCH_POINTS_SIZE));
    if (!patches) {
        import_brush(import, entity, is_hidden, 0);
        return;
    }
    diag_warning(import->diag, import_keys(import, entity)->source, "no-equivalent",
                 "these games have no curved patches, so one is left out; build it from brushes");
    import->sides.count = 0;
    if (entity) ARRAY_PUSH(import->arena, &import->emptied, entity);
}

static void read_entity(Import *import, Reader *in, int entity) {
    char *classname = read_string(import, in);
    Vec3 origin = import_vector(in);
    bool is_hidden = entity && read_u32(in) & FLAG_HIDDEN;
    read_bytes(in, entity ? 12 : 16);
    for (int special = 0; special < 13; special++) skip_string(in);
    int spawnflags = read_i32(in);
    read_bytes(in, 12 + 36 + 28);
    read_pairs(import, in, import_keys(import, entity));
    skip_list(in, 4);
    int brushes = import_count(in, 28);
    for (int i = 0; i < brushes && !in->overrun; i++) read_brush(import, in, entity, is_hidden);
    import_fields(import, entity, classname, spawnflags, origin);
    if (!brushes && import_hides(import, is_hidden)) import_drop_entity(import, entity);
}

bool jmf_parse(Import *import, Bytes file) {
    Reader in = {file};
    char magic[5];
    read_name(&in, magic, 4);
    int version = read_i32(&in);
    if (!text_equals(magic, "JHMF") || version < 121 || version > 122)
        return diag_error(import->diag, source_file(import->map->path), "foreign-source",
                          "this is not a .jmf file of version 121 or 122; export a .map from its editor");
    read_tables(import->map, &in, version);
    ARRAY(Path) paths = {0};
    for (int count = import_count(&in, 24); count && !in.overrun; count--)
        ARRAY_PUSH(import->arena, &paths, read_path(import, &in));
    read_entity(import, &in, 0);
    while (in.at < file.size && !in.overrun) read_entity(import, &in, import_entity(import, 0));
    for (int i = 0; i < paths.count; i++) import_path(import, &paths.items[i]);
    return !in.overrun || import_damaged(import, &in);
}
