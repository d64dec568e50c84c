/* The BSPX lumps that tell an engine more about each face. */
#include "quake.h"

enum { USUAL_SHIFT = 4 };

Bytes quake_encode_decoupled(const QuakeBake *bake, const int32_t *offsets) {
    const Scene *scene = bake->scene;
    Writer out = {.arena = scene->arena};
    for (int i = 0; i < scene->surface_count; i++) {
        const Surface *surface = &scene->surfaces[i];
        const LuxelGrid luxel_grid = surface->lit ? surface->luxel_grid : (LuxelGrid){0};
        write_16(&out, luxel_grid.width);
        write_16(&out, luxel_grid.height);
        write_32(&out, offsets[i]);
        for (int axis = 0; axis < 2; axis++) {
            for (int k = 0; k < 3; k++) write_f32(&out, (float)luxel_grid.axis[axis].at[k]);
            write_f32(&out,
                      (float)luxel_grid_coordinate(&luxel_grid, axis, scene->models[surface->model].offset));
        }
    }
    return bytes_of(&out.bytes);
}

Bytes quake_encode_offsets(const QuakeBake *bake, const int32_t *offsets) {
    Writer out = {.arena = bake->scene->arena};
    for (int i = 0; i < bake->scene->surface_count; i++) write_32(&out, offsets[i]);
    return bytes_of(&out.bytes);
}

Bytes quake_encode_shifts(const QuakeBake *bake) {
    Writer out = {.arena = bake->scene->arena};
    for (int i = 0; i < bake->scene->surface_count; i++)
        write_8(&out, bake->scene->surfaces[i].lit && bake->rules[i].shift != UNSET ? bake->rules[i].shift
                                                                                    : USUAL_SHIFT);
    return bytes_of(&out.bytes);
}

Bytes quake_encode_styles(const QuakeBake *bake) {
    int max = 0;
    for (int i = 0; i < bake->scene->surface_count; i++) max = max_int(max, bake->faces[i].luxels.count);
    Writer out = {.arena = bake->scene->arena};
    for (int i = 0; i < bake->scene->surface_count && max > FACE_STYLES; i++) {
        const Layers *luxels = &bake->faces[i].luxels;
        for (int k = 0; k < max; k++) write_8(&out, k < luxels->count ? luxels->items[k].style : NO_STYLE);
    }
    return bytes_of(&out.bytes);
}

/* A flat face's corners share their three vectors. Engines find a corner's by the number of its surfedge. */
Bytes quake_encode_normals(const QuakeBake *bake) {
    const Scene *scene = bake->scene;
    Writer vectors = {.arena = scene->arena};
    int *firsts = ARENA_NEW(scene->arena, int, scene->bsp->surfedges.count);
    write_32(&vectors, 0);
    int count = 0;
    for (int i = 0; i < scene->surface_count; i++) {
        const Surface *surface = &scene->surfaces[i];
        for (int corner = 0; corner < scene->bsp->faces.items[i].edge_count; corner++) {
            if (!corner || surface->normals) {
                Vec3 normal = surface->normals ? surface->normals[corner].start : surface->plane.normal;
                write_vector_f32(&vectors, normal);
                for (int axis = 0; axis < 2; axis++) {
                    Vec3 along = vec3_of_floats(scene->occluders.items[i].texel_axes[axis]);
                    write_vector_f32(&vectors,
                                     vec3_unit(vec3_along(along, normal, -vec3_dot(along, normal))));
                }
                count += 3;
            }
            firsts[scene->bsp->faces.items[i].first_edge + corner] = count - 3;
        }
    }
    write_32_at(&vectors, 0, count);
    for (int i = 0; i < 3 * scene->bsp->surfedges.count; i++) write_32(&vectors, firsts[i / 3] + i % 3);
    return bytes_of(&vectors.bytes);
}
