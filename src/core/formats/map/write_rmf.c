/* Hammer's .rmf, version 2.2. */
#include "core/base/each.h"
#include "source_write.h"

enum { LONGEST_STRING = 254, TEXTURE_FIELD = 260, KIND_BRUSH = 0, KIND_POINT = 2 };

static void write_string(Writer *out, const char *text) {
    size_t length = strlen(text) < LONGEST_STRING ? strlen(text) : LONGEST_STRING;
    write_8(out, (int64_t)length + 1);
    write_name(out, text, length);
    write_8(out, 0);
}

static void write_head(Writer *out, const char *type, int children) {
    write_string(out, type);
    write_32(out, 0); /* no visgroup */
    write_unsigned(out, 0xdcb400, 3);
    write_32(out, children);
}

static void write_solids(Writer *out, const DrawnEntity *entity) {
    FOR_EACH (const DrawnBrush, brush, entity->brushes) {
        write_head(out, "CMapSolid", 0);
        write_32(out, brush->count);
        FOR_EACH (const DrawnSide, side, *brush) {
            write_name(out, side->texture, TEXTURE_FIELD);
            for (int axis = 0; axis < 2; axis++) {
                write_vector_f32(out, side->axes[axis]);
                write_f32(out, (float)side->shifts[axis]);
            }
            write_vector_f32(out, vec3(0, side->scales[0], side->scales[1])); /* after the rotation */
            write_name(out, "", 16);
            write_32(out, side->winding.count);
            for (int i = 0; i < side->winding.count; i++) write_vector_f32(out, side->winding.points[i]);
            for (int i = 0; i < 3; i++) write_vector_f32(out, side->points[i]);
        }
    }
}

static void write_keys(Writer *out, const Entity *keys, bool is_point, Diag *diag) {
    write_string(out, entity_class(keys));
    write_32(out, 0);
    write_32(out, entity_int(keys, "spawnflags", 0));
    int count_at = out->bytes.count, count = 0;
    write_32(out, 0);
    FOR_EACH (const KeyValue, pair, keys->pairs) {
        if (text_equals(pair->key, "classname") || text_equals(pair->key, "spawnflags") ||
            text_equals(pair->key, "mapversion") || (is_point && text_equals(pair->key, "origin")))
            continue;
        if (strlen(pair->key) > LONGEST_STRING || strlen(pair->value) > LONGEST_STRING)
            diag_warning(diag, entity_key_source(keys, pair->key), "long-key",
                         "%.40s is cut to the 254 bytes that a .rmf holds", pair->key);
        write_string(out, pair->key);
        write_string(out, pair->value);
        count++;
    }
    write_32_at(out, count_at, count);
    write_name(out, "", 12);
}

void drawing_write_rmf(Writer *out, const Drawing *drawing, Diag *diag) {
    const DrawnEntity *world = drawing->entities.items;
    write_f32(out, 2.2F);
    write_text(out, "RMF");
    write_32(out, 0); /* visgroups */
    write_head(out, "CMapWorld", world->brushes.count + drawing->entities.count - 1);
    write_solids(out, world);
    for (const DrawnEntity *entity = world + 1; entity < world + drawing->entities.count; entity++) {
        bool is_point = !entity->brushes.count;
        write_head(out, "CMapEntity", entity->brushes.count);
        write_solids(out, entity);
        write_keys(out, entity->keys, is_point, diag);
        write_16(out, is_point ? KIND_POINT : KIND_BRUSH);
        write_vector_f32(out, entity_vector(entity->keys, "origin"));
        write_32(out, 0);
    }
    write_keys(out, world->keys, false, diag);
    write_32(out, 0); /* paths */
    write_name(out, "DOCINFO", 8);
    write_f32(out, 0.2F);
    write_32(out, -1); /* no active camera */
    write_32(out, 0);
}
