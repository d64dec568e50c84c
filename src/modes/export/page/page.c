/* The page gets one JSON document. Long lists of numbers stand in it as base 64, of 32-bit words. */
#include "page.h"
#include "core/base/each.h"
#include "core/world/sweep.h"
#include "modes/export/export.h"

#define DATA_PLACE "@MAP@"

static void add_words(Json *json, const char *key, Writer *words) {
    json_text(json, key, export_base64(words->arena, "", bytes_of(&words->bytes)));
    words->bytes.count = 0;
}

static void add_ints(Json *json, const char *key, const IntArray *values) {
    Writer words = {.arena = json->out.arena};
    for (int i = 0; i < values->count; i++) write_32(&words, values->items[i]);
    add_words(json, key, &words);
}

static void add_picture(Json *json, const char *key, Image image) {
    Arena *arena = json->out.arena;
    json_text(json, key,
              image.pixels ? export_base64(arena, "data:image/png;base64,", image_encode_png(arena, image))
                           : NULL);
}

static void add_mesh(Json *json, const Mesh *mesh) {
    Writer words = {.arena = json->out.arena};
    FOR_EACH (const MeshVertex, vertex, mesh->vertices) {
        write_vector_f32(&words, vec3_of_floats(vertex->position));
        for (int i = 0; i < 4; i++) write_f32(&words, (i < 2 ? vertex->uv : vertex->lightmap_uv)[i % 2]);
    }
    json_object(json, NULL);
    json_int(json, "material", mesh->material);
    add_words(json, "vertices", &words);
    add_ints(json, "indices", &mesh->indices);
    add_ints(json, "faces", &mesh->faces);
    json_end_object(json);
}

static void add_scene(Json *json, const MeshScene *scene) {
    json_text(json, "name", scene->name);
    json_number(json, "eyeHeight", scene->eye_height, 3);
    json_number(json, "lightScale", scene->lightmap_scale, 3);
    add_picture(json, "lightmap", scene->lightmap);
    json_array(json, "pictures");
    for (int i = 0; i < scene->materials.count; i++) add_picture(json, NULL, scene->materials.items[i].image);
    json_end_array(json);
    json_array(json, "nodes");
    FOR_EACH (const MeshNode, node, scene->nodes) {
        json_object(json, NULL);
        export_keys(json, "keys", node->entity);
        json_vector(json, "origin", node->origin, 3);
        json_number(json, "yaw", node->yaw, 3);
        json_number(json, "opacity", node->opacity, 3);
        json_bool(json, "additive", node->is_additive);
        json_array(json, "meshes");
        for (int i = 0; i < node->meshes.count; i++) add_mesh(json, &node->meshes.items[i]);
        json_end_array(json);
        json_end_object(json);
    }
    json_end_array(json);
}

static void add_overlay(Json *json, const Overlay *overlay) {
    Writer words = {.arena = json->out.arena};
    FOR_EACH (const Winding, shape, overlay->shapes) {
        write_f32(&words, (float)shape->count);
        for (int i = 0; i < shape->count; i++) write_vector_f32(&words, shape->points[i]);
    }
    json_object(json, NULL);
    json_text(json, "name", overlay->name);
    json_vector(json, "colour", overlay->colour, 3);
    add_words(json, "shapes", &words);
    json_end_object(json);
}

static void add_trees(Json *json, const Bsp *bsp) {
    Writer words = {.arena = json->out.arena};
    for (int i = 0; i < bsp->planes.count; i++) {
        write_vector_f32(&words, bsp_plane(bsp, i).normal);
        write_f32(&words, bsp->planes.items[i].dist);
    }
    add_words(json, "planes", &words);
    FOR_EACH (const BspNode, node, bsp->nodes)
        for (int i = 0; i < 3; i++) write_32(&words, i ? node->children[i - 1] : node->plane);
    add_words(json, "nodes", &words);
    FOR_EACH (const BspClipnode, node, bsp->clipnodes)
        for (int i = 0; i < 3; i++) write_32(&words, i ? node->children[i - 1] : node->plane);
    add_words(json, "clipnodes", &words);
    FOR_EACH (const BspLeaf, leaf, bsp->leaves) {
        write_32(&words, bsp->visibility.size ? leaf->vis_offset : -1);
        write_32(&words, leaf->first_marksurface);
        write_32(&words, leaf->marksurface_count);
    }
    add_words(json, "leaves", &words);
    add_ints(json, "marks", &bsp->marksurfaces);
    json_text(json, "visibility", export_base64(words.arena, "", bsp->visibility));
    json_int(json, "root", bsp->models.items[0].heads[0]);
    json_int(json, "leafCount", bsp->models.items[0].leaf_count);

    Level level = level_of(words.arena, bsp);
    json_array(json, "obstacles");
    FOR_EACH (const Obstacle, obstacle, level.obstacles) {
        json_object(json, NULL);
        json_int(json, "head", hull_head((Hull){bsp, obstacle->model, 1}));
        json_vector(json, "origin", obstacle->origin, 3);
        json_end_object(json);
    }
    json_end_array(json);
}

Bytes page_encode(Arena *arena, const MeshScene *scene, const Overlays *overlays, const Bsp *bsp) {
    const char *place = strstr((const char *)page_template, DATA_PLACE);
    Json json = {.out.arena = arena};
    write_bytes(&json.out, (Bytes){page_template, (size_t)(place - (const char *)page_template)});
    json_object(&json, NULL);
    add_scene(&json, scene);
    json_array(&json, "overlays");
    for (int i = 0; i < overlays->count; i++) add_overlay(&json, &overlays->items[i]);
    json_end_array(&json);
    if (bsp) {
        json_object(&json, "trees");
        add_trees(&json, bsp);
        json_end_object(&json);
    }
    json_end_object(&json);
    write_text(&json.out, place + strlen(DATA_PLACE));
    return bytes_of(&json.out.bytes);
}
