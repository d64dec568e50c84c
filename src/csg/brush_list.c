/* The BSPX lump BRUSHLIST. Clip hulls fit only a few sizes of box; with the brushes themselves, newer engines
 * collide any. For each model: i32 version, model, brushes and planes. For each brush: its box, i16 contents,
 * u16 count, and that many sloped planes, bevels included. */
#include "csg/carve/carve.h"

static Contents listed_contents(const Brush *brush) {
    if (!brush->hulls) return CONTENTS_EMPTY;
    return brush->chop.contents == BRUSH_NOTHING && brush->clip_contents == BRUSH_SOLID
               ? CONTENTS_CLIP
               : contents_in_file(brush->chop.contents);
}

static void write_brush(Writer *out, const Brush *brush) {
    for (int i = 0; i < 6; i++) write_f32(out, (float)(i < 3 ? brush->box.min : brush->box.max).at[i % 3]);
    write_16(out, listed_contents(brush));
    write_16(out, brush->bound_count - AXIAL_BOUNDS);
    for (const Bound *bound = brush->bounds + AXIAL_BOUNDS; bound < brush->bounds + brush->bound_count;
         bound++) {
        for (int axis = 0; axis < 3; axis++) write_f32(out, (float)bound->normal.at[axis]);
        write_f32(out, (float)vec3_dot(bound->normal, bound->point));
    }
}

Bytes brush_list_encode(const Scene *scene) {
    Writer out = {.arena = scene->arena};
    for (int i = 0; i < scene->models.count; i++) {
        const SceneModel *model = &scene->models.items[i];
        write_32(&out, 1);
        write_32(&out, i);
        int counts_at = out.bytes.count, brushes = 0, planes = 0;
        write_unsigned(&out, 0, 8);
        for (int j = 0; j < model->brush_count; j++) {
            const Brush *brush = &scene->brushes.items[model->first_brush + j];
            if (listed_contents(brush) == CONTENTS_EMPTY) continue;
            write_brush(&out, brush);
            brushes++;
            planes += brush->bound_count - AXIAL_BOUNDS;
        }
        write_32_at(&out, counts_at, brushes);
        write_32_at(&out, counts_at + 4, planes);
    }
    return bytes_of(&out.bytes);
}
