/* Wavefront OBJ: NAME.obj, NAME.mtl and NAME_textures/. It has no place for lightmaps, lights or keys. */
#include "core/base/each.h"
#include "export.h"
#include "mapcore/file.h"

typedef struct {
    const Export *export;
    Writer out;
    int vertex_count;
    bool *is_used; /* by material */
} Obj;

static void write_numbers(Writer *out, const char *command, Vec3 numbers, int count) {
    write_text(out, command);
    for (int i = 0; i < count; i++) {
        write_8(out, ' ');
        write_decimal(out, numbers.at[i], 6);
    }
    write_8(out, '\n');
}

static const char *material_name(const Export *export, int material) {
    return text_format(export->arena, "%s_%d",
                       mesh_plain_name(export->arena, export->scene->materials.items[material].name),
                       material);
}

static void write_mesh(Obj *obj, const Mesh *mesh, Vec3 origin) {
    const Export *export = obj->export;
    bool z_up = export->importer->obj_is_z_up;
    Writer *out = &obj->out;
    if (mesh->material != NO_MATERIAL) {
        obj->is_used[mesh->material] = true;
        write_text(out, text_format(export->arena, "usemtl %s\n", material_name(export, mesh->material)));
    }
    FOR_EACH (const MeshVertex, vertex, mesh->vertices) {
        Vec3 normal = vec3_of_floats(vertex->normal),
             position = vec3_scale(vec3_add(vec3_of_floats(vertex->position), origin),
                                   export->metres_per_unit * export->importer->obj_units_per_metre);
        write_numbers(out, "v", z_up ? position : vec3_y_up(position), 3);
        write_numbers(out, "vt", vec3(vertex->uv[0], 1 - vertex->uv[1], 0), 2);
        write_numbers(out, "vn", z_up ? normal : vec3_y_up(normal), 3);
    }
    for (int i = 0; i < mesh->indices.count; i++) {
        if (i % 3 == 0) write_8(out, 'f');
        for (int part = 0; part < 3; part++) {
            write_8(out, part ? '/' : ' ');
            write_decimal(out, obj->vertex_count + mesh->indices.items[i] + 1, 0);
        }
        if (i % 3 == 2) write_8(out, '\n');
    }
    obj->vertex_count += mesh->vertices.count;
}

/* Collision shapes would show, unless the importer knows them by name. */
static void write_node(Obj *obj, int index) {
    const Export *export = obj->export;
    const MeshNode *node = &export->scene->nodes.items[index];
    if (node->meshes.count && node->opacity > 0) {
        write_text(&obj->out, text_format(export->arena, "o %s\n", export_node_name(export, index)));
        for (int i = 0; i < node->meshes.count; i++) write_mesh(obj, &node->meshes.items[i], node->origin);
    }
    for (int i = 0;
         i < node->collisions.count && export->importer->prefixes[export->scene->has_convex_collisions];
         i++) {
        write_text(&obj->out, text_format(export->arena, "o %s\n", export_collision_name(export, index, i)));
        write_mesh(obj, &node->collisions.items[i], node->origin);
    }
}

static bool write_material(const Export *export, int index, const char *folder, Writer *library, Diag *diag) {
    Arena *arena = export->arena;
    Image image = export->scene->materials.items[index].image;
    const char *name = material_name(export, index);
    write_text(library, text_format(arena, "newmtl %s\nKd %s\nKs 0 0 0\n", name,
                                    image.pixels ? "1 1 1" : "0.5 0.5 0.5"));
    if (!image.pixels) return true;
    for (int i = 0; i < 2 - image_is_opaque(image); i++)
        write_text(library,
                   text_format(arena, "%s %s/%s.png\n", i ? "map_d" : "map_Kd", path_name(folder), name));
    if (!folder_provide_all(folder, diag)) return false;
    return file_write(text_format(arena, "%s/%s.png", folder, name), image_encode_png(arena, image), diag);
}

bool export_obj(const Export *export, const char *path, ModeOutput *output, Diag *diag) {
    Arena *arena = export->arena;
    const MeshScene *scene = export->scene;
    char *stem = text_copy(arena, path, strlen(path) - strlen(".obj"));
    /* Blanks separate the names in these files. */
    for (char *at = stem + (path_name(stem) - stem); *at; at++)
        if ((uint8_t)*at <= ' ' || *at == '#') *at = '_';
    Obj obj = {export, {.arena = arena}, .is_used = ARENA_NEW(arena, bool, scene->materials.count)};
    write_text(&obj.out, text_format(arena, "mtllib %s.mtl\n", path_name(stem)));
    for (int i = 0; i < scene->nodes.count; i++) write_node(&obj, i);
    Writer library = {.arena = arena};
    for (int i = 0; i < scene->materials.count; i++)
        if (obj.is_used[i] &&
            !write_material(export, i, text_format(arena, "%s_textures", stem), &library, diag))
            return false;
    return output_file(output, "materials", text_format(arena, "%s.mtl", stem), bytes_of(&library.bytes),
                       diag) &&
           output_file(output, "scene", path, bytes_of(&obj.out.bytes), diag);
}
