/* Writing the files between mapcsg and mapbsp, as csg_files.h lays them out. Blocks are encoded by many
 * threads, a few at a time, so that a whole file is never in memory. */
#include "csg_files.h"
#include "mapcore/file.h"

static void write_vector(Writer *out, Vec3 vector) {
    for (int axis = 0; axis < 3; axis++) write_f64(out, vector.at[axis]);
}

static void write_box(Writer *out, Box box) {
    write_vector(out, box.min);
    write_vector(out, box.max);
}

static void write_string(Writer *out, const char *text) {
    write_32(out, (int64_t)strlen(text));
    write_text(out, text);
}

static void write_brush(Writer *out, const CsgBrush *brush) {
    write_box(out, brush->box);
    write_8(out, brush->contents);
    write_8(out, brush->structural);
    write_32(out, brush->line);
    write_32(out, brush->entity_plus_one);
    write_32(out, brush->brush_plus_one);
    write_32(out, brush->plane_count);
    for (int i = 0; i < brush->plane_count; i++) write_32(out, brush->planes[i]);
}

static void write_polygon(Writer *out, const CsgPolygon *polygon) {
    const Vec3 *points = polygon->winding.points, *end = points + polygon->winding.count;
    bool as_floats = true;
    for (const Vec3 *at = points; at < end; at++)
        as_floats &= ((float)at->x == at->x) & ((float)at->y == at->y) & ((float)at->z == at->z);
    write_32(out, polygon->plane);
    write_8(out, polygon->flags | (as_floats ? STORED_AS_FLOATS : 0));
    write_8(out, polygon->front);
    write_16(out, polygon->level);
    write_32(out, polygon->texinfo);
    write_32(out, polygon->merge_group);
    write_32(out, polygon->winding.count);
    for (const Vec3 *at = points; at < end && !as_floats; at++) write_vector(out, *at);
    for (const Vec3 *at = points; at < end && as_floats; at++)
        for (int axis = 0; axis < 3; axis++) write_f32(out, (float)at->at[axis]);
}

/* mapbsp mingles these with its own records, so a second run could not take them from the .bsp. */
static void write_listed(Writer *out, const CsgOutput *csg) {
    Bsp listed = csg->bsp;
    listed.entities.count = 0;
    Bytes bytes = {0};
    bsp_encode(out->arena, &listed, &bytes, diag_create(out->arena));
    write_32(out, (int64_t)bytes.size);
    write_bytes(out, bytes);
}

static void write_entity_sources(Writer *out, const Entities *entities) {
    write_32(out, entities->count);
    for (int i = 0; i < entities->count; i++) {
        write_32(out, entities->items[i].source.line);
        write_32(out, entities->items[i].source.entity_plus_one);
    }
}

static void write_model_bounds(Writer *out, const CsgOutput *csg) {
    write_32(out, csg->models.count);
    for (int i = 0; i < csg->models.count; i++) write_box(out, csg->models.items[i]);
}

static void write_tables(Writer *out, const CsgOutput *csg) {
    write_entity_sources(out, &csg->bsp.entities);
    write_model_bounds(out, csg);
    write_32(out, csg->bsp.format);
    write_32(out, csg->bsp.textures.count);
    write_unsigned(out, first_bsp_hash(&csg->bsp, csg->bsp.textures.count), 8);
    write_string(out, csg->map_path);
    if (csg->game->draws_surfaces) write_listed(out, csg);
    for (int hull = 0; hull < csg->game->hull_count; hull++) write_box(out, csg->hull_boxes[hull]);
    write_32(out, csg->planes.count / 2);
    for (int i = 0; i < csg->planes.count; i += 2) {
        write_vector(out, csg->planes.items[i].normal);
        write_f64(out, csg->planes.items[i].dist);
    }
    write_32(out, csg->texinfos.count);
    for (int i = 0; i < csg->texinfos.count; i++) {
        const BspTexinfo *texinfo = &csg->texinfos.items[i];
        for (int j = 0; j < 8; j++) write_f32(out, texinfo->axes[j / 4][j % 4]);
        write_32(out, texinfo->texture);
        write_32(out, texinfo->flags);
        write_32(out, csg->surface_keys.of_texinfo.items[i]);
    }
    write_string(out, entities_text(out->arena, &csg->surface_keys.groups));
    for (int i = 0; i < 2 * csg->game->hull_count; i++)
        for (int model = 0; model < csg->models.count; model++)
            write_32(out, records_in_model(csg, hull_file(i), model));
}

static Writer start_block(Arena *arena, size_t likely_size) {
    Writer out = {.arena = arena};
    ARRAY_RESERVE(arena, &out.bytes, likely_size);
    write_name(&out, "", BLOCK_HEADER_SIZE);
    return out;
}

static uint64_t finish_block(Writer *out) {
    int size = out->bytes.count - BLOCK_HEADER_SIZE;
    uint64_t hash = hash_bytes(out->bytes.items + BLOCK_HEADER_SIZE, (size_t)size);
    write_32_at(out, 0, size);
    write_32_at(out, 4, (uint32_t)hash);
    write_32_at(out, 8, (uint32_t)(hash >> 32));
    return hash;
}

static Bytes file_header(Arena *arena) {
    Writer out = {.arena = arena};
    write_text(&out, CSG_FILE_MAGIC);
    write_32(&out, CSG_FILE_VERSION);
    return bytes_of(&out.bytes);
}

/* A file is encoded and written a few blocks at a time, in the same memory. */
enum { BLOCKS_PER_WAVE = 16 };

typedef struct {
    const CsgOutput *csg;
    HullFile file;
    Worker *worker;
    Bytes header; /* empty once it is written */
    int first_block, block_count;
    uint64_t hash;
    /* Of the wave. */
    Writer writers[BLOCKS_PER_WAVE];
    Bytes pieces[1 + BLOCKS_PER_WAVE];
    uint64_t hashes[BLOCKS_PER_WAVE];
} Encoding;

static void encode_block(void *context, int index, Worker *worker) {
    Encoding *encoding = context;
    const CsgOutput *csg = encoding->csg;
    Writer out = encoding->writers[index];
    out.bytes.count = 0;
    ARRAY_RESERVE(out.arena, &out.bytes, 112 * RECORDS_PER_BLOCK);
    write_name(&out, "", BLOCK_HEADER_SIZE);
    int block = encoding->first_block + index;
    int at = block * RECORDS_PER_BLOCK, left = RECORDS_PER_BLOCK;
    for (int model = 0; model < csg->models.count && left; model++) {
        const CsgShape *shape = &csg->shapes[encoding->file.hull][model];
        int count = records_in_model(csg, encoding->file, model);
        for (; at < count && left; at++, left--) {
            if (encoding->file.has_brushes)
                write_brush(&out, &shape->brushes.items[at]);
            else
                write_polygon(&out, &shape->polygons.items[at]);
        }
        at -= count;
    }
    encoding->hashes[index] = finish_block(&out);
    encoding->writers[index] = out;
    (void)worker;
}

static int encode_wave(void *context, const Bytes **pieces) {
    Encoding *encoding = context;
    int blocks = min_int(encoding->block_count - encoding->first_block, BLOCKS_PER_WAVE), count = 0;
    worker_for(encoding->worker, blocks, encode_block, encoding);
    if (encoding->header.size) encoding->pieces[count++] = encoding->header;
    encoding->header.size = 0;
    for (int i = 0; i < blocks; i++) {
        encoding->pieces[count++] = bytes_of(&encoding->writers[i].bytes);
        encoding->hash = hash_mix(encoding->hash, encoding->hashes[i]);
    }
    encoding->first_block += blocks;
    *pieces = encoding->pieces;
    return count;
}

typedef struct {
    const CsgOutput *csg;
    const char *name;
    Writer tables;
    uint64_t hashes[2 * MAX_HULLS];
} Writing;

static void write_records(Writing *writing, int index, Worker *worker) {
    Arena *arena = arena_create_child(worker->scratch);
    HullFile file = hull_file(index);
    Encoding encoding = {writing->csg, file, worker, file_header(arena),
                         .block_count = blocks_for_records(records_in_file(writing->csg, file))};
    for (int i = 0; i < BLOCKS_PER_WAVE; i++) encoding.writers[i].arena = arena_create_child(arena);
    /* Some file systems flush a file that replaces another, which these are not worth. */
    const char *path = hull_file_path(worker->diag->arena, writing->name, file);
    if (file_remove(path, worker->diag)) file_write_from(path, encode_wave, &encoding, worker->diag);
    writing->hashes[index] = encoding.hash;
    arena_destroy(arena);
}

/* One thread writes each file, so the largest go first: the polygons of the clip hulls. */
static void write_part(void *context, int index, Worker *worker) {
    Writing *writing = context;
    int hulls = writing->csg->game->hull_count;
    if (index < 2 * hulls)
        write_records(writing, 2 * (hulls - 1 - index % hulls) + index / hulls, worker);
    else
        write_tables(&writing->tables, writing->csg);
}

bool csg_output_write(Pool *pool, const CsgOutput *csg, const char *name, Diag *diag) {
    Arena *arena = arena_create_child(diag->arena);
    int errors = diag->error_count, files = 2 * csg->game->hull_count;
    Writing writing = {csg, name, start_block(arena, 24 * (size_t)csg->planes.count)};
    pool_for(pool, NULL, 1 + files, write_part, &writing);
    for (int i = 0; i < files; i++) write_unsigned(&writing.tables, writing.hashes[i], 8);
    finish_block(&writing.tables);
    const Bytes parts[] = {file_header(arena), bytes_of(&writing.tables.bytes)};
    bool written = diag->error_count == errors &&
                   bsp_write(&csg->bsp, text_format(arena, "%s" FIRST_BSP_ENDING, name), diag) &&
                   file_write_pieces(text_format(diag->arena, "%s.hsz", name), parts, 2, diag);
    arena_destroy(arena);
    return written;
}

Bytes csg_tables_for_entities(Arena *arena, Bytes old, const CsgOutput *csg) {
    Writer file = {.arena = arena}, block = start_block(arena, old.size);
    write_bytes(&file, file_header(arena));
    Reader in = {old};
    read_bytes(&in, (size_t)file.bytes.count + BLOCK_HEADER_SIZE);
    skip_entity_sources(&in);
    read_bytes(&in, (size_t)STORED_BOX_SIZE * read_u32(&in));
    write_entity_sources(&block, &csg->bsp.entities);
    write_model_bounds(&block, csg);
    write_bytes(&block, read_bytes(&in, old.size - in.at));
    finish_block(&block);
    write_bytes(&file, bytes_of(&block.bytes));
    return bytes_of(&file.bytes);
}
