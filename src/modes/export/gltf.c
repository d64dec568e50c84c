/* glTF 2.0, with the lights of KHR_lights_punctual. Each of the document's lists is written on its own. */
#include "core/base/each.h"
#include "core/base/exact_math.h"
#include "export.h"

typedef enum { NODES, MESHES, MATERIALS, TEXTURES, IMAGES, ACCESSORS, VIEWS, LIGHTS, LIST_COUNT } List;
enum { GL_UNSIGNED_INT = 5125, GL_FLOAT = 5126, GL_ARRAY_BUFFER = 34962, GL_ELEMENT_ARRAY_BUFFER = 34963 };

typedef struct {
    int material;
    double opacity;
} Finish;

typedef struct {
    const Export *export;
    Json lists[LIST_COUNT];
    int counts[LIST_COUNT];
    Writer buffer;
    ARRAY(Finish) finishes; /* by glTF material */
    int *textures_plus_one; /* by the scene's material */
    int lightmap;           /* its texture, or -1 */
} Gltf;

static Json *open_item(Gltf *gltf, List list) {
    json_object(&gltf->lists[list], NULL);
    return &gltf->lists[list];
}

/* Returns its index. */
static int close_item(Gltf *gltf, List list) {
    json_end_object(&gltf->lists[list]);
    return gltf->counts[list]++;
}

static void add_floats(Json *json, const char *key, const double *values, int count) {
    json_array(json, key);
    for (int i = 0; i < count; i++) json_float(json, NULL, (float)values[i]);
    json_end_array(json);
}

/* Of what the buffer has gained since `start`. */
static int add_view(Gltf *gltf, int start, int target) {
    Json *json = open_item(gltf, VIEWS);
    json_int(json, "buffer", 0);
    json_int(json, "byteOffset", start);
    json_int(json, "byteLength", gltf->buffer.bytes.count - start);
    if (target) json_int(json, "target", target);
    write_padding(&gltf->buffer, 4);
    return close_item(gltf, VIEWS);
}

static int add_accessor(Gltf *gltf, int start, int width, const Box *bounds) {
    static const char *const types[] = {NULL, "SCALAR", "VEC2", "VEC3"};
    Json *json = open_item(gltf, ACCESSORS);
    json_int(json, "count", (gltf->buffer.bytes.count - start) / 4 / width);
    json_int(json, "bufferView",
             add_view(gltf, start, width == 1 ? GL_ELEMENT_ARRAY_BUFFER : GL_ARRAY_BUFFER));
    json_int(json, "componentType", width == 1 ? GL_UNSIGNED_INT : GL_FLOAT);
    json_text(json, "type", types[width]);
    if (bounds) {
        add_floats(json, "min", bounds->min.at, 3);
        add_floats(json, "max", bounds->max.at, 3);
    }
    return close_item(gltf, ACCESSORS);
}

static int add_vectors(Gltf *gltf, const Mesh *mesh, bool normals) {
    int start = gltf->buffer.bytes.count;
    Box box = {vec3_splat(INFINITY), vec3_splat(-INFINITY)};
    FOR_EACH (const MeshVertex, vertex, mesh->vertices) {
        Vec3 v =
            vec3_y_up(normals ? vec3_of_floats(vertex->normal)
                              : vec3_scale(vec3_of_floats(vertex->position), gltf->export->metres_per_unit));
        for (int axis = 0; axis < 3; axis++) write_f32(&gltf->buffer, (float)v.at[axis]);
        box = box_add(box, v);
    }
    return add_accessor(gltf, start, 3, normals ? NULL : &box);
}

static int add_coordinates(Gltf *gltf, const Mesh *mesh, bool of_lightmap) {
    int start = gltf->buffer.bytes.count;
    for (int i = 0; i < 2 * mesh->vertices.count; i++) {
        const MeshVertex *vertex = &mesh->vertices.items[i / 2];
        write_f32(&gltf->buffer, (of_lightmap ? vertex->lightmap_uv : vertex->uv)[i % 2]);
    }
    return add_accessor(gltf, start, 2, NULL);
}

static int add_texture(Gltf *gltf, const char *name, Image image) {
    int start = gltf->buffer.bytes.count;
    write_bytes(&gltf->buffer, image_encode_png(gltf->export->arena, image));
    Json *json = open_item(gltf, IMAGES);
    json_text(json, "name", mesh_plain_name(gltf->export->arena, name));
    json_text(json, "mimeType", "image/png");
    json_int(json, "bufferView", add_view(gltf, start, 0));
    json_int(open_item(gltf, TEXTURES), "source", close_item(gltf, IMAGES));
    return close_item(gltf, TEXTURES);
}

static void refer_to_texture(Json *json, const char *key, int texture, int coordinates) {
    json_object(json, key);
    json_int(json, "index", texture);
    json_int(json, "texCoord", coordinates);
    json_end_object(json);
}

/* glTF has no lightmaps. Importers keep a texture for occlusion, and its coordinates, so it goes there. */
static int material_for(Gltf *gltf, Finish finish) {
    for (int i = 0; i < gltf->finishes.count; i++)
        if (gltf->finishes.items[i].material == finish.material &&
            gltf->finishes.items[i].opacity == finish.opacity)
            return i;
    ARRAY_PUSH(gltf->export->arena, &gltf->finishes, finish);
    bool is_shown = finish.material != NO_MATERIAL;
    MeshMaterial material =
        is_shown ? gltf->export->scene->materials.items[finish.material] : (MeshMaterial){"collision"};
    Json *json = open_item(gltf, MATERIALS);
    json_text(json, "name", export_name(gltf->export, material.name, "_m"));
    json_object(json, "pbrMetallicRoughness");
    double grey = material.image.pixels ? 1 : 0.25;
    add_floats(json, "baseColorFactor", (double[4]){grey, grey, grey, finish.opacity}, 4);
    json_int(json, "metallicFactor", 0);
    if (material.image.pixels) {
        int *texture = &gltf->textures_plus_one[finish.material];
        if (!*texture) *texture = 1 + add_texture(gltf, material.name, material.image);
        refer_to_texture(json, "baseColorTexture", *texture - 1, 0);
    }
    json_end_object(json);
    if (is_shown && gltf->lightmap >= 0) refer_to_texture(json, "occlusionTexture", gltf->lightmap, 1);
    if (finish.opacity < 1 || !image_is_opaque(material.image))
        json_text(json, "alphaMode", finish.opacity > 0 && finish.opacity < 1 ? "BLEND" : "MASK");
    return close_item(gltf, MATERIALS);
}

static int add_mesh(Gltf *gltf, const char *name, const Mesh *meshes, int count, double opacity) {
    Json *json = open_item(gltf, MESHES);
    json_text(json, "name", name);
    json_array(json, "primitives");
    for (const Mesh *mesh = meshes; mesh < meshes + count; mesh++) {
        json_object(json, NULL);
        json_object(json, "attributes");
        json_int(json, "POSITION", add_vectors(gltf, mesh, false));
        if (mesh->material != NO_MATERIAL) {
            json_int(json, "NORMAL", add_vectors(gltf, mesh, true));
            json_int(json, "TEXCOORD_0", add_coordinates(gltf, mesh, false));
            if (gltf->lightmap >= 0) json_int(json, "TEXCOORD_1", add_coordinates(gltf, mesh, true));
        }
        json_end_object(json);
        int start = gltf->buffer.bytes.count;
        for (int i = 0; i < mesh->indices.count; i++) write_32(&gltf->buffer, mesh->indices.items[i]);
        json_int(json, "indices", add_accessor(gltf, start, 1, NULL));
        json_int(json, "material", material_for(gltf, (Finish){mesh->material, opacity}));
        json_end_object(json);
    }
    json_end_array(json);
    return close_item(gltf, MESHES);
}

/* A lamp of 200 gives pi lux, which viewers show as full light, at 128 units; so does a sun of 200. */
static int add_light(Gltf *gltf, MeshLight light) {
    static const char *const kinds[] = {
        [MESH_LIGHT_POINT] = "point", [MESH_LIGHT_SPOT] = "spot", [MESH_LIGHT_SUN] = "directional"};
    double reach = light.kind == MESH_LIGHT_SUN ? 1 : 128 * gltf->export->metres_per_unit;
    Json *json = open_item(gltf, LIGHTS);
    json_text(json, "type", kinds[light.kind]);
    json_vector(json, "color", vec3_min(vec3_max(light.colour, vec3_splat(0)), vec3_splat(1)), 4);
    json_number(json, "intensity", min_of(light.brightness, 1e6) / 200 * PI * reach * reach, 4);
    if (light.kind == MESH_LIGHT_SPOT) {
        double outer = clamp_to(max_of(light.inner_degrees, light.outer_degrees), 1, 89.9);
        json_object(json, "spot");
        json_number(json, "innerConeAngle", clamp_to(light.inner_degrees, 0, outer - 0.5) * PI / 180, 5);
        json_number(json, "outerConeAngle", outer * PI / 180, 5);
        json_end_object(json);
    }
    return close_item(gltf, LIGHTS);
}

/* A node looks along its -Z. */
static void add_rotation(Json *json, const MeshNode *node) {
    double yaw = (fmod(node->yaw, 360) - 90) / 2, pitch = fmod(node->pitch, 360) / 2;
    double sy = exact_sin_degrees(yaw), cy = exact_cos_degrees(yaw), sp = exact_sin_degrees(pitch),
           cp = exact_cos_degrees(pitch);
    add_floats(json, "rotation", (double[4]){cy * sp, sy * cp, -sy * sp, cy * cp}, 4);
}

static void add_collision(Gltf *gltf, int owner, int index) {
    const char *name = export_collision_name(gltf->export, owner, index);
    Json *json = open_item(gltf, NODES);
    json_text(json, "name", name);
    json_int(json, "mesh",
             add_mesh(gltf, name, &gltf->export->scene->nodes.items[owner].collisions.items[index], 1, 0));
    json_object(json, "extras");
    json_text(json, "collision", gltf->export->scene->has_convex_collisions ? "convex" : "mesh");
    json_end_object(json);
    close_item(gltf, NODES);
}

static int add_node(Gltf *gltf, int index) {
    const MeshNode *node = &gltf->export->scene->nodes.items[index];
    const char *name = export_node_name(gltf->export, index);
    for (int i = 0; i < node->collisions.count; i++) add_collision(gltf, index, i);
    Json *json = open_item(gltf, NODES);
    json_text(json, "name", name);
    add_floats(json, "translation", vec3_y_up(vec3_scale(node->origin, gltf->export->metres_per_unit)).at, 3);
    if (node->meshes.count)
        json_int(json, "mesh", add_mesh(gltf, name, node->meshes.items, node->meshes.count, node->opacity));
    if (node->collisions.count) {
        json_array(json, "children");
        for (int i = node->collisions.count; i > 0; i--) json_int(json, NULL, gltf->counts[NODES] - i);
        json_end_array(json);
    }
    if (!node->meshes.count && !node->collisions.count) add_rotation(json, node);
    if (node->light.kind != MESH_LIGHT_NONE && node->light.brightness > 0) {
        json_object(json, "extensions");
        json_object(json, "KHR_lights_punctual");
        json_int(json, "light", add_light(gltf, node->light));
        json_end_object(json);
        json_end_object(json);
    }
    export_keys(json, "extras", node->entity);
    return close_item(gltf, NODES);
}

/* The format forbids an empty one. */
static void add_list(Json *json, const Gltf *gltf, List list) {
    static const char *const keys[LIST_COUNT] = {"nodes",  "meshes",    "materials",   "textures",
                                                 "images", "accessors", "bufferViews", "lights"};
    if (!gltf->counts[list]) return;
    json_array(json, keys[list]);
    write_bytes(&json->out, bytes_of(&gltf->lists[list].out.bytes));
    json_end_array(json);
}

static void add_scene(Json *json, Gltf *gltf) {
    const MeshScene *scene = gltf->export->scene;
    json_int(json, "scene", 0);
    json_array(json, "scenes");
    json_object(json, NULL);
    json_text(json, "name", export_name(gltf->export, scene->name, "_s"));
    json_array(json, "nodes");
    for (int i = 0; i < scene->nodes.count; i++) json_int(json, NULL, add_node(gltf, i));
    json_end_array(json);
    json_object(json, "extras");
    json_number(json, "units_per_metre", 1 / gltf->export->metres_per_unit, 6);
    if (gltf->lightmap >= 0) json_number(json, "lightmap_scale", scene->lightmap_scale, 6);
    json_end_object(json);
    json_end_object(json);
    json_end_array(json);
}

static void add_extensions(Json *json, const Gltf *gltf) {
    json_array(json, "extensionsUsed");
    json_text(json, NULL, "KHR_lights_punctual");
    json_end_array(json);
    json_object(json, "extensions");
    json_object(json, "KHR_lights_punctual");
    add_list(json, gltf, LIGHTS);
    json_end_object(json);
    json_end_object(json);
}

static Bytes binary_container(Writer *text, Bytes buffer) {
    Writer out = {.arena = text->arena};
    while (text->bytes.count % 4) write_8(text, ' ');
    write_text(&out, "glTF");
    write_32(&out, 2);
    write_32(&out, 0);
    write_32(&out, text->bytes.count);
    write_text(&out, "JSON");
    write_bytes(&out, bytes_of(&text->bytes));
    if (buffer.size) {
        write_32(&out, (int64_t)buffer.size);
        write_name(&out, "BIN", 4);
        write_bytes(&out, buffer);
    }
    write_32_at(&out, 8, out.bytes.count);
    return bytes_of(&out.bytes);
}

Bytes export_gltf(const Export *export, bool binary) {
    Arena *arena = export->arena;
    const MeshScene *scene = export->scene;
    Gltf gltf = {export, .buffer.arena = arena,
                 .textures_plus_one = ARENA_NEW(arena, int, scene->materials.count)};
    for (List list = 0; list < LIST_COUNT; list++) gltf.lists[list].out.arena = arena;
    gltf.lightmap = scene->lightmap.pixels ? add_texture(&gltf, "lightmap", scene->lightmap) : -1;
    Json json = {.out.arena = arena};
    json_object(&json, NULL);
    json_object(&json, "asset");
    json_text(&json, "version", "2.0");
    json_text(&json, "generator", "maptools " MAPTOOLS_VERSION);
    json_end_object(&json);
    add_scene(&json, &gltf);
    for (List list = 0; list < LIGHTS; list++) add_list(&json, &gltf, list);
    if (gltf.counts[LIGHTS]) add_extensions(&json, &gltf);
    Bytes buffer = bytes_of(&gltf.buffer.bytes);
    if (buffer.size) {
        json_array(&json, "buffers");
        json_object(&json, NULL);
        json_int(&json, "byteLength", (int64_t)buffer.size);
        if (!binary)
            json_text(&json, "uri", export_base64(arena, "data:application/octet-stream;base64,", buffer));
        json_end_object(&json);
        json_end_array(&json);
    }
    json_end_object(&json);
    return binary ? binary_container(&json.out, buffer) : bytes_of(&json.out.bytes);
}
