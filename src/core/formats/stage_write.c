#include "mapcore/file.h"
#include "stage_layout.h"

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

static void write_brushes(Writer *out, const Stage *stage, int hull) {
    for (const StageShape *shape = stage->shapes[hull]; shape < stage->shapes[hull] + stage->models.count;
         shape++) {
        write_32(out, shape->brushes.count);
        for (int i = 0; i < shape->brushes.count; i++) {
            const StageBrush *brush = &shape->brushes.items[i];
            write_box(out, brush->box);
            write_8(out, brush->fill);
            write_8(out, brush->structural);
            write_32(out, brush->plane_count);
            for (int j = 0; j < brush->plane_count; j++) write_32(out, brush->planes[j]);
        }
    }
}

static void write_polygons(Writer *out, const Stage *stage, int hull) {
    for (const StageShape *shape = stage->shapes[hull]; shape < stage->shapes[hull] + stage->models.count;
         shape++) {
        write_32(out, shape->polygons.count);
        for (int i = 0; i < shape->polygons.count; i++) {
            const StagePolygon *polygon = &shape->polygons.items[i];
            write_32(out, polygon->plane);
            write_8(out, polygon->flags);
            write_8(out, polygon->front);
            write_16(out, polygon->level);
            write_32(out, polygon->texinfo);
            write_32(out, polygon->patch);
            write_32(out, polygon->winding.count);
            for (int j = 0; j < polygon->winding.count; j++) write_vector(out, polygon->winding.points[j]);
        }
    }
}

static void write_tables(Writer *out, const Stage *stage) {
    write_32(out, stage->bsp.format);
    write_32(out, stage->bsp.textures.count);
    write_unsigned(out, stage_bsp_hash(&stage->bsp, stage->bsp.textures.count), 8);
    write_string(out, stage->map_path);
    for (int hull = 0; hull < MAX_HULLS; hull++) write_box(out, stage->hull_boxes[hull]);
    write_32(out, stage->models.count);
    for (int i = 0; i < stage->models.count; i++) write_box(out, stage->models.items[i]);
    write_32(out, stage->planes.count / 2);
    for (int i = 0; i < stage->planes.count; i += 2) {
        write_vector(out, stage->planes.items[i].normal);
        write_f64(out, stage->planes.items[i].dist);
    }
    write_32(out, stage->texinfos.count);
    for (int i = 0; i < stage->texinfos.count; i++) {
        const BspTexinfo *texinfo = &stage->texinfos.items[i];
        for (int j = 0; j < 8; j++) write_f32(out, texinfo->axes[j / 4][j % 4]);
        write_32(out, texinfo->texture);
        write_32(out, texinfo->flags);
        write_32(out, stage->surface_keys.of_texinfo.items[i]);
    }
    write_string(out, entities_text(out->arena, &stage->surface_keys.groups));
    write_32(out, stage->bsp.entities.count);
    for (int i = 0; i < stage->bsp.entities.count; i++) {
        write_32(out, stage->bsp.entities.items[i].source.line);
        write_32(out, stage->bsp.entities.items[i].source.entity_plus_one);
    }
}

static void start_file(Writer *out) {
    out->bytes.count = 0;
    write_text(out, STAGE_MAGIC);
    write_32(out, STAGE_VERSION);
    write_unsigned(out, 0, 8);
}

/* Adds the file's hash to `list`, if there is one. */
static bool finish_file(Writer *out, const char *path, Writer *list, Diag *diag) {
    uint64_t hash =
        hash_bytes(out->bytes.items + STAGE_HEADER_SIZE, (size_t)out->bytes.count - STAGE_HEADER_SIZE);
    write_32_at(out, STAGE_HEADER_SIZE - 8, (uint32_t)hash);
    write_32_at(out, STAGE_HEADER_SIZE - 4, (uint32_t)(hash >> 32));
    if (list) write_unsigned(list, hash, 8);
    return file_write(path, bytes_of(&out->bytes), diag);
}

static bool write_files(Arena *arena, const Stage *stage, const char *name, Diag *diag) {
    Writer tables = {.arena = arena}, out = {.arena = arena};
    start_file(&tables);
    write_tables(&tables, stage);
    ARRAY_RESERVE(arena, &out.bytes, 192 * (size_t)stage->shapes[0]->polygons.count);
    for (int hull = 0; hull < stage->target->hull_count; hull++) {
        start_file(&out);
        write_brushes(&out, stage, hull);
        if (!finish_file(&out, text_format(arena, "%s.b%d", name, hull), &tables, diag)) return false;
        start_file(&out);
        write_polygons(&out, stage, hull);
        if (!finish_file(&out, text_format(arena, "%s.p%d", name, hull), &tables, diag)) return false;
    }
    return finish_file(&tables, text_format(arena, "%s.hsz", name), NULL, diag) &&
           bsp_write(&stage->bsp, text_format(arena, "%s.bsp", name), diag);
}

bool stage_write(const Stage *stage, const char *name, Diag *diag) {
    Arena *arena = arena_create_child(diag->arena);
    bool written = write_files(arena, stage, name, diag);
    arena_destroy(arena);
    return written;
}
