/* Reading the files between mapcsg and mapbsp, as csg_files.h lays them out. The hashes catch accidents.
 * Counts, indices and coordinates are checked as well, by marking the reader as overrun, so that no file can
 * steer mapbsp out of bounds. */
#include "core/base/running_hash.h"
#include "core/formats/bsp/bsp_layout.h"
#include "csg_files.h"
#include "mapcore/file.h"

#define FARTHEST 1e8

static int read_below(Reader *in, size_t size, int64_t limit) {
    uint64_t value = read_unsigned(in, size);
    in->overrun |= value >= (uint64_t)limit;
    return in->overrun ? 0 : (int)value;
}

/* A count of records of at least `record_size` bytes. */
static int read_count(Reader *in, size_t record_size) {
    return read_below(in, 4, (int64_t)((in->bytes.size - in->at) / record_size) + 1);
}

static double read_coordinate(Reader *in) {
    double value = read_f64(in);
    in->overrun |= !(fabs(value) < FARTHEST);
    return value;
}

static Vec3 read_vector(Reader *in) {
    Vec3 vector;
    for (int axis = 0; axis < 3; axis++) vector.at[axis] = read_coordinate(in);
    return vector;
}

static Box read_box(Reader *in) {
    Vec3 min = read_vector(in);
    return (Box){min, read_vector(in)};
}

static const char *read_string(Arena *arena, Reader *in) {
    Bytes text = read_bytes(in, (size_t)read_count(in, 1));
    return text_copy(arena, (const char *)text.data, text.size);
}

static CsgBrush read_brush(Arena *arena, Reader *in, const CsgOutput *csg) {
    CsgBrush brush = {.box = read_box(in)};
    brush.contents = (BrushContents)read_below(in, 1, BRUSH_COUNT);
    brush.structural = read_u8(in);
    brush.line = read_below(in, 4, INT32_MAX);
    brush.entity_plus_one = read_below(in, 4, INT32_MAX);
    brush.brush_plus_one = read_below(in, 4, INT32_MAX);
    brush.plane_count = read_count(in, 4);
    int *planes = ARENA_RAW(arena, int, brush.plane_count);
    for (int i = 0; i < brush.plane_count; i++) planes[i] = read_below(in, 4, csg->planes.count);
    brush.planes = planes;
    return brush;
}

static void read_planes(Arena *arena, Reader *in, CsgOutput *csg) {
    int count = read_count(in, 32);
    ARRAY_RESERVE(arena, &csg->planes, 2 * count);
    while (count--) {
        Plane plane = {.normal = read_vector(in)};
        plane.dist = read_coordinate(in);
        in->overrun |= fabs(vec3_length(plane.normal) - 1) > 1e-6;
        ARRAY_PUSH(arena, &csg->planes, plane);
        ARRAY_PUSH(arena, &csg->planes, plane_flip(plane));
    }
}

static double read_short_coordinate(Reader *in) {
    double value = read_f32(in);
    in->overrun |= !(fabs(value) < FARTHEST);
    return value;
}

static CsgPolygon read_polygon(Arena *arena, Reader *in, const CsgOutput *csg) {
    CsgPolygon polygon = {.plane = read_below(in, 4, csg->planes.count)};
    unsigned flags = read_u8(in);
    polygon.flags = flags & ~(unsigned)STORED_AS_FLOATS;
    polygon.front = (BrushContents)read_below(in, 1, BRUSH_COUNT);
    polygon.level = read_u16(in);
    polygon.texinfo = read_below(in, 4, polygon.flags & POLYGON_DRAWN ? csg->texinfos.count : 1);
    polygon.merge_group = read_i32(in);
    int count = read_count(in, 12);
    in->overrun |= count < 3;
    Vec3 *points = ARENA_RAW(arena, Vec3, count);
    for (int i = 0; i < count; i++)
        for (int axis = 0; axis < 3; axis++)
            points[i].at[axis] = flags & STORED_AS_FLOATS ? read_short_coordinate(in) : read_coordinate(in);
    polygon.winding = (Winding){points, count};
    return polygon;
}

static void read_texinfos(Arena *arena, Reader *in, CsgOutput *csg) {
    for (int count = read_count(in, 44); count; count--) {
        BspTexinfo texinfo;
        for (int i = 0; i < 8; i++) {
            texinfo.axes[i / 4][i % 4] = read_f32(in);
            in->overrun |= !isfinite(texinfo.axes[i / 4][i % 4]);
        }
        texinfo.texture = read_below(in, 4, csg->bsp.textures.count + csg->bsp.shaders.count);
        texinfo.flags = read_i32(in);
        ARRAY_PUSH(arena, &csg->texinfos, texinfo);
        ARRAY_PUSH(arena, &csg->surface_keys.of_texinfo, read_i32(in));
    }
    SurfaceKeys *keys = &csg->surface_keys;
    in->overrun |= !entities_parse(arena, read_string(arena, in), NULL, &keys->groups, diag_create(arena));
    for (int i = 0; i < keys->of_texinfo.count; i++)
        in->overrun |= keys->of_texinfo.items[i] >= keys->groups.count;
}

/* After -onlyents the entities may be others, and then their lines are not known. */
static void read_entity_sources(Reader *in, const char *map_path, Entities *entities) {
    int count = read_count(in, 8);
    for (int i = 0; i < count; i++) {
        Source source = source_line(map_path, read_below(in, 4, INT32_MAX));
        source.entity_plus_one = read_below(in, 4, INT32_MAX);
        if (count == entities->count) entities->items[i].source = source;
    }
}

static void read_record_counts(Arena *arena, Reader *in, CsgOutput *csg) {
    for (int hull = 0; hull < csg->game->hull_count; hull++) {
        CsgShape *shapes = csg->shapes[hull] = ARENA_NEW(arena, CsgShape, csg->models.count);
        for (int i = 0; i < csg->models.count; i++) shapes[i].polygons.count = read_below(in, 4, INT32_MAX);
        for (int i = 0; i < csg->models.count; i++) shapes[i].brushes.count = read_below(in, 4, INT32_MAX);
    }
}

static void read_listed(Arena *arena, Reader *in, Bsp *bsp) {
    Bsp listed;
    in->overrun |= !bsp_parse_unchecked(arena, read_bytes(in, (size_t)read_count(in, 1)), NULL, &listed,
                                        diag_create(arena)) ||
                   listed.format != bsp->format || listed.nodes.count || listed.leaves.count ||
                   ibsp_find_damage(&listed);
    listed.entities = bsp->entities;
    if (!in->overrun) *bsp = listed;
}

static void read_tables(Arena *arena, Reader *in, CsgOutput *csg) {
    Bsp *bsp = &csg->bsp;
    Reader sources = *in;
    skip_entity_sources(in);
    for (int count = read_count(in, STORED_BOX_SIZE); count; count--)
        ARRAY_PUSH(arena, &csg->models, read_box(in));
    BspFormatId format = (BspFormatId)read_below(in, 4, BSP_FORMAT_COUNT);
    bsp->textures.count = read_below(in, 4, bsp->textures.count + 1);
    in->overrun |= read_unsigned(in, 8) != first_bsp_hash(bsp, bsp->textures.count);
    bsp->format = format;
    csg->game = game_of_bsp(bsp);
    csg->map_path = read_string(arena, in);
    if (csg->game->draws_surfaces) read_listed(arena, in, bsp);
    for (int hull = 0; hull < csg->game->hull_count; hull++) csg->hull_boxes[hull] = read_box(in);
    in->overrun |= !csg->models.count || !bsp->entities.count;
    for (int i = 0; i < bsp->entities.count; i++)
        in->overrun |= entity_model(&bsp->entities.items[i]) >= csg->models.count;
    read_planes(arena, in, csg);
    read_texinfos(arena, in, csg);
    in->overrun |= csg->game->draws_surfaces && bsp->models.count != csg->models.count;
    for (int i = 0; i < bsp->surfaces.count; i++)
        in->overrun |= bsp->surfaces.items[i].page >= csg->surface_keys.groups.count;
    read_entity_sources(&sources, csg->map_path, &bsp->entities);
    in->overrun |= sources.overrun;
    read_record_counts(arena, in, csg);
}

static bool refuse(const char *path, const char *fault, Diag *diag) {
    return diag_error(diag, source_file(path), "bad-stage-file", "%s; run mapcsg on the map, then mapbsp",
                      fault);
}

static bool open_file(Arena *arena, const char *path, Reader *in, Diag *diag) {
    *in = (Reader){0};
    if (!file_exists(path)) return refuse(path, "this file is missing", diag);
    if (!file_read(arena, path, &in->bytes, diag)) return false;
    char magic[sizeof CSG_FILE_MAGIC];
    read_name(in, magic, sizeof magic - 1);
    if (!text_equals(magic, CSG_FILE_MAGIC)) return refuse(path, "this file is not from mapcsg", diag);
    return read_u32(in) == CSG_FILE_VERSION || refuse(path, "this file is from another release", diag);
}

typedef struct {
    Reader in;
    uint64_t hash;
} Block;

static Block read_block(Reader *in) {
    size_t size = read_u32(in);
    Block block = {.hash = read_unsigned(in, 8)};
    block.in.bytes = read_bytes(in, size);
    return block;
}

static bool is_whole(const Block *block) {
    return block->hash == hash_bytes(block->in.bytes.data, block->in.bytes.size);
}

typedef struct {
    const CsgOutput *csg;
    Arena **arenas; /* by worker */
    int count;
    ARRAY(Block) blocks;
    CsgBrush *brushes; /* or */
    CsgPolygon *polygons;
} Decoding;

static void decode_block(void *context, int index, Worker *worker) {
    const Decoding *decoding = context;
    Block block = decoding->blocks.items[index];
    block.in.overrun = !is_whole(&block);
    int end = min_int((index + 1) * RECORDS_PER_BLOCK, decoding->count);
    for (int i = index * RECORDS_PER_BLOCK; i < end && !block.in.overrun; i++) {
        if (decoding->brushes)
            decoding->brushes[i] = read_brush(decoding->arenas[worker->index], &block.in, decoding->csg);
        else
            decoding->polygons[i] = read_polygon(decoding->arenas[worker->index], &block.in, decoding->csg);
    }
    decoding->blocks.items[index] = block;
}

static void make_room(Arena *arena, const CsgOutput *csg, HullFile file, Decoding *decoding) {
    if (file.has_brushes)
        decoding->brushes = ARENA_RAW(arena, CsgBrush, decoding->count);
    else
        decoding->polygons = ARENA_RAW(arena, CsgPolygon, decoding->count);
    for (int model = 0, first = 0; model < csg->models.count; first += records_in_model(csg, file, model++)) {
        CsgShape *shape = &csg->shapes[file.hull][model];
        if (file.has_brushes)
            shape->brushes.items = decoding->brushes + first;
        else
            shape->polygons.items = decoding->polygons + first;
    }
}

typedef struct {
    const CsgOutput *csg;
    const char *name;
    uint64_t hashes[2 * MAX_HULLS];
    Arena **arenas; /* by worker */
} Reading;

/* Returns what is wrong with the file, if anything. */
static const char *decode_file(const Reading *reading, int index, Reader *in, Worker *worker) {
    const char *damaged = "this file is damaged";
    Decoding decoding = {reading->csg, reading->arenas};
    uint64_t hash = 0;
    while (in->at < in->bytes.size && !in->overrun) {
        ARRAY_PUSH(worker->scratch, &decoding.blocks, read_block(in));
        hash = hash_mix(hash, decoding.blocks.items[decoding.blocks.count - 1].hash);
    }
    if (in->overrun) return damaged;
    if (hash != reading->hashes[index]) return "this file is from another run than the .hsz";
    int64_t count = records_in_file(reading->csg, hull_file(index));
    if (count > (int64_t)(in->bytes.size / sizeof(Box)) || blocks_for_records(count) != decoding.blocks.count)
        return damaged;
    decoding.count = (int)count;
    make_room(reading->arenas[worker->index], reading->csg, hull_file(index), &decoding);
    worker_for(worker, decoding.blocks.count, decode_block, &decoding);
    for (int i = 0; i < decoding.blocks.count; i++)
        if (decoding.blocks.items[i].in.overrun) return damaged;
    return NULL;
}

static void read_records(void *context, int index, Worker *worker) {
    const Reading *reading = context;
    const char *path = hull_file_path(worker->diag->arena, reading->name, hull_file(index));
    Reader in;
    if (!open_file(worker->scratch, path, &in, worker->diag)) return;
    const char *fault = decode_file(reading, index, &in, worker);
    if (fault) refuse(path, fault, worker->diag);
}

/* `block` gets the bytes of the tables. */
static bool start_reading(Arena *arena, const char *name, CsgOutput *csg, Reading *reading, Bytes *block,
                          Diag *diag) {
    *csg = (CsgOutput){0};
    const char *bsp_path = text_format(arena, "%s" FIRST_BSP_ENDING, name),
               *path = text_format(arena, "%s.hsz", name);
    if (!file_exists(bsp_path)) bsp_path = text_format(arena, "%s.bsp", name);
    Reader in;
    if (!open_file(arena, path, &in, diag)) return false;
    Block tables = read_block(&in);
    if (in.overrun || !is_whole(&tables)) return refuse(path, "this file is damaged", diag);
    Bytes bytes;
    Bsp old;
    if (!file_exists(bsp_path)) return refuse(bsp_path, "this file is missing", diag);
    if (!file_read(arena, bsp_path, &bytes, diag) || !bsp_parse_unchecked(arena, bytes, bsp_path, &old, diag))
        return false;
    /* mapbsp may have run before: take only what mapcsg put there. */
    csg->bsp = (Bsp){.format = old.format, .entities = old.entities, .textures = old.textures};
    bsp_set_extra(arena, &csg->bsp, "BRUSHLIST", bsp_extra(&old, "BRUSHLIST"));
    bsp_set_extra(arena, &csg->bsp, GAME_LUMP, bsp_extra(&old, GAME_LUMP));
    read_tables(arena, &tables.in, csg);
    *reading = (Reading){csg, name};
    *block = tables.in.bytes;
    for (int i = 0; i < 2 * csg->game->hull_count; i++) reading->hashes[i] = read_unsigned(&tables.in, 8);
    return !tables.in.overrun || refuse(bsp_path, "this file does not belong with the .hsz beside it", diag);
}

bool csg_output_read(Arena *arena, Pool *pool, const char *name, CsgOutput *csg, Diag *diag) {
    Reading reading;
    Bytes tables;
    if (!start_reading(arena, name, csg, &reading, &tables, diag)) return false;
    int errors = diag->error_count;
    reading.arenas = pool_arenas(pool, arena);
    pool_for(pool, NULL, 2 * csg->game->hull_count, read_records, &reading);
    return diag->error_count == errors;
}

bool csg_output_read_tables(Arena *arena, const char *name, CsgOutput *csg, uint64_t *hash, Diag *diag) {
    Reading reading;
    Reader in = {0};
    if (!start_reading(arena, name, csg, &reading, &in.bytes, diag)) return false;
    skip_entity_sources(&in);
    Bsp first = csg->bsp;
    first.entities.count = 0;
    Arena *scratch = arena_create_child(arena);
    Bytes file;
    bool is_encoded = bsp_encode(scratch, &first, &file, diag);
    if (is_encoded)
        *hash = hash_add_bytes(hash_add_bytes(0, file.data, file.size), in.bytes.data + in.at,
                               in.bytes.size - in.at);
    arena_destroy(scratch);
    return is_encoded;
}
