/* The hash catches accidents. Counts, indices and coordinates are checked as well, by marking the
 * reader as overrun, so that no file can steer mapbsp out of bounds. */
#include "bsp_layout.h"
#include "mapcore/file.h"
#include "stage_layout.h"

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

static StageBrush read_brush(Arena *arena, Reader *in, const Stage *stage) {
    StageBrush brush = {.box = read_box(in)};
    brush.fill = (Fill)read_below(in, 1, FILL_COUNT);
    brush.structural = read_u8(in);
    brush.plane_count = read_count(in, 4);
    int *planes = ARENA_RAW(arena, int, brush.plane_count);
    for (int i = 0; i < brush.plane_count; i++) planes[i] = read_below(in, 4, stage->planes.count);
    brush.planes = planes;
    return brush;
}

static void read_planes(Arena *arena, Reader *in, Stage *stage) {
    int count = read_count(in, 32);
    ARRAY_RESERVE(arena, &stage->planes, 2 * count);
    while (count--) {
        Plane plane = {.normal = read_vector(in)};
        plane.dist = read_coordinate(in);
        in->overrun |= fabs(vec3_length(plane.normal) - 1) > 1e-6;
        ARRAY_PUSH(arena, &stage->planes, plane);
        ARRAY_PUSH(arena, &stage->planes, plane_flip(plane));
    }
}

static void read_brushes(Arena *arena, Reader *in, Stage *stage, int hull) {
    stage->shapes[hull] = ARENA_NEW(arena, StageShape, stage->models.count);
    for (StageShape *shape = stage->shapes[hull]; shape < stage->shapes[hull] + stage->models.count;
         shape++) {
        int count = read_count(in, 54);
        ARRAY_RESERVE(arena, &shape->brushes, count);
        while (count--) ARRAY_PUSH(arena, &shape->brushes, read_brush(arena, in, stage));
    }
}

static StagePolygon read_polygon(Arena *arena, Reader *in, const Stage *stage) {
    StagePolygon polygon = {.plane = read_below(in, 4, stage->planes.count)};
    polygon.flags = read_u8(in);
    polygon.front = (Fill)read_below(in, 1, FILL_COUNT);
    polygon.level = read_u16(in);
    polygon.texinfo = read_below(in, 4, polygon.flags & POLYGON_DRAWN ? stage->texinfos.count : 1);
    polygon.patch = read_i32(in);
    int count = read_count(in, 24);
    in->overrun |= count < 3;
    Vec3 *points = ARENA_RAW(arena, Vec3, count);
    for (int i = 0; i < count; i++) points[i] = read_vector(in);
    polygon.winding = (Winding){points, count};
    return polygon;
}

static void read_polygons(Arena *arena, Reader *in, Stage *stage, int hull) {
    for (StageShape *shape = stage->shapes[hull]; shape < stage->shapes[hull] + stage->models.count;
         shape++) {
        int count = read_count(in, 92);
        ARRAY_RESERVE(arena, &shape->polygons, count);
        while (count--) ARRAY_PUSH(arena, &shape->polygons, read_polygon(arena, in, stage));
    }
}

static void read_texinfos(Arena *arena, Reader *in, Stage *stage) {
    for (int count = read_count(in, 44); count; count--) {
        BspTexinfo texinfo;
        for (int i = 0; i < 8; i++) {
            texinfo.axes[i / 4][i % 4] = read_f32(in);
            in->overrun |= !isfinite(texinfo.axes[i / 4][i % 4]);
        }
        texinfo.texture = read_below(in, 4, stage->bsp.textures.count);
        texinfo.flags = read_i32(in);
        ARRAY_PUSH(arena, &stage->texinfos, texinfo);
        ARRAY_PUSH(arena, &stage->surface_keys.of_texinfo, read_i32(in));
    }
    SurfaceKeys *keys = &stage->surface_keys;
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

static void read_tables(Arena *arena, Reader *in, Stage *stage) {
    Bsp *bsp = &stage->bsp;
    BspFormat format = (BspFormat)read_below(in, 4, BSP_2PSB + 1);
    bsp->textures.count = read_below(in, 4, bsp->textures.count + 1);
    in->overrun |= read_unsigned(in, 8) != stage_bsp_hash(bsp, bsp->textures.count);
    bsp->format = format;
    stage->target = target_for_format(format);
    stage->map_path = read_string(arena, in);
    for (int hull = 0; hull < MAX_HULLS; hull++) stage->hull_boxes[hull] = read_box(in);
    for (int count = read_count(in, 48); count; count--) ARRAY_PUSH(arena, &stage->models, read_box(in));
    in->overrun |= !stage->models.count || !bsp->entities.count;
    for (int i = 0; i < bsp->entities.count; i++)
        in->overrun |= entity_model(&bsp->entities.items[i]) >= stage->models.count;
    read_planes(arena, in, stage);
    read_texinfos(arena, in, stage);
    read_entity_sources(in, stage->map_path, &bsp->entities);
}

static bool refuse(const char *path, const char *fault, Diag *diag) {
    return diag_error(diag, source_file(path), "bad-stage-file", "%s; run mapcsg on the map, then mapbsp",
                      fault);
}

/* `list`, if there is one, gives the hash that the file must have. */
static bool open_file(Arena *arena, const char *path, Reader *list, Reader *in, Diag *diag) {
    *in = (Reader){0};
    if (!file_exists(path)) return refuse(path, "this file is missing", diag);
    if (!file_read(arena, path, &in->bytes, diag)) return false;
    char magic[sizeof STAGE_MAGIC];
    read_name(in, magic, sizeof magic - 1);
    if (!text_equals(magic, STAGE_MAGIC)) return refuse(path, "this file is not from mapcsg", diag);
    if (read_u32(in) != STAGE_VERSION) return refuse(path, "this file is from another release", diag);
    uint64_t hash = read_unsigned(in, 8);
    if (in->overrun || hash != hash_bytes(in->bytes.data + in->at, in->bytes.size - in->at))
        return refuse(path, "this file is damaged", diag);
    return !list || read_unsigned(list, 8) == hash ||
           refuse(path, "this file is from another run than the .hsz", diag);
}

static bool read_hulls(Arena *arena, Arena *scratch, Reader *list, const char *name, Stage *stage,
                       Diag *diag) {
    for (int i = 0; i < 2 * stage->target->hull_count; i++) {
        ArenaMark mark = arena_mark(scratch);
        const char *path = text_format(scratch, "%s.%c%d", name, i % 2 ? 'p' : 'b', i / 2);
        Reader in;
        if (!open_file(scratch, path, list, &in, diag)) return false;
        (i % 2 ? read_polygons : read_brushes)(arena, &in, stage, i / 2);
        if (in.overrun) return refuse(path, "this file is damaged", diag);
        arena_rewind(scratch, mark);
    }
    return true;
}

bool stage_read(Arena *arena, const char *name, Stage *stage, Diag *diag) {
    *stage = (Stage){0};
    const char *bsp_path = text_format(arena, "%s.bsp", name);
    Reader tables;
    Bytes bytes;
    Bsp old;
    if (!open_file(arena, text_format(arena, "%s.hsz", name), NULL, &tables, diag)) return false;
    if (!file_exists(bsp_path)) return refuse(bsp_path, "this file is missing", diag);
    if (!file_read(arena, bsp_path, &bytes, diag) || !bsp_parse_unchecked(arena, bytes, bsp_path, &old, diag))
        return false;
    /* mapbsp may have run before: take only what mapcsg put there. */
    stage->bsp = (Bsp){.format = old.format, .entities = old.entities, .textures = old.textures};
    bsp_set_extra(arena, &stage->bsp, "BRUSHLIST", bsp_extra(&old, "BRUSHLIST"));
    read_tables(arena, &tables, stage);
    if (tables.overrun) return refuse(bsp_path, "this file does not belong with the .hsz beside it", diag);
    Arena *scratch = arena_create_child(arena);
    bool read = read_hulls(arena, scratch, &tables, name, stage, diag);
    arena_destroy(scratch);
    return read;
}
