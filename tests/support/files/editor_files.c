#include "editor_files.h"
#include "mapcore/text.h"
#include "mapcore/vector.h"

enum { SIDES = 6, HIDDEN_VISGROUP = 9, PATH_NODES = 3 };

static const struct {
    const char *classname;
    bool has_brush, is_hidden;
} entities[] = {{"light"}, {"func_wall", true}, {"func_door", true, true}, {"info_null", false, true}};

/* Clockwise from outside, for -X +X -Y +Y -Z +Z. */
static Vec3 corner_of(EditorScene scene, int side, int index) {
    static const int corners[SIDES][4] = {{0, 2, 6, 4}, {1, 5, 7, 3}, {0, 4, 5, 1},
                                          {2, 3, 7, 6}, {0, 1, 3, 2}, {4, 6, 7, 5}};
    int corner = corners[side][index];
    return vec3(corner & 1 ? 64 : 0, corner & 2 ? 32 : 0,
                (corner & 4 ? 16 : 0) + (corner == 7 ? scene.corner_lift : 0));
}

static void write_floats(Writer *out, const char *text) {
    double numbers[12];
    for (int i = 0, count = text_scan_numbers(text, numbers, 12); i < count; i++)
        write_f32(out, (float)numbers[i]);
}

static void write_point(Writer *out, Vec3 point) {
    for (int axis = 0; axis < 3; axis++) write_f32(out, (float)point.at[axis]);
}

static void write_zeros(Writer *out, size_t count) { write_name(out, "", count); }

static void rmf_string(Writer *out, const char *text) {
    write_8(out, (int64_t)strlen(text) + 1);
    write_name(out, text, strlen(text) + 1);
}

static void rmf_head(Writer *out, const char *type, bool is_hidden, int children) {
    rmf_string(out, type);
    write_32(out, is_hidden ? HIDDEN_VISGROUP : 0);
    write_zeros(out, 3);
    write_32(out, children);
}

static void rmf_solid(Writer *out, EditorScene scene) {
    rmf_head(out, "CMapSolid", false, 0);
    write_32(out, SIDES);
    for (int side = 0; side < SIDES; side++) {
        write_name(out, "stone", scene.version >= 18 ? 260 : 40);
        write_floats(out, scene.version >= 22 ? "1 0 0 5 0 -1 0 7 30 0.5 4" : "0 5 7 0.5 4");
        write_zeros(out, scene.version >= 18 ? 16 : 4);
        write_32(out, 4);
        for (int i = 0; i < 7; i++) write_point(out, corner_of(scene, side, i % 4));
    }
}

static void rmf_pair(Writer *out, const char *key, const char *value) {
    write_32(out, 1);
    rmf_string(out, key);
    rmf_string(out, value);
}

static void rmf_keys(Writer *out, EditorScene scene, const char *classname) {
    rmf_string(out, classname);
    write_32(out, 0);
    write_32(out, 4);
    rmf_pair(out, "targetname", "lamp");
    write_zeros(out, scene.version >= 16 ? 12 : 0);
}

static void write_rmf(Writer *out, EditorScene scene) {
    write_f32(out, (float)scene.version / 10);
    write_text(out, "RMF");
    write_32(out, 1);
    write_name(out, "out of the way", 132);
    write_32(out, HIDDEN_VISGROUP);
    write_32(out, 0);
    rmf_head(out, "CMapWorld", false, 2 + COUNT_OF(entities));
    rmf_solid(out, scene);
    rmf_head(out, "CMapGroup", true, 1);
    rmf_solid(out, scene);
    for (size_t i = 0; i < COUNT_OF(entities); i++) {
        rmf_head(out, "CMapEntity", entities[i].is_hidden, entities[i].has_brush);
        if (entities[i].has_brush) rmf_solid(out, scene);
        rmf_keys(out, scene, entities[i].classname);
        write_16(out, 0);
        write_floats(out, "1 2 3 0");
    }
    rmf_keys(out, scene, "worldspawn");
    write_32(out, scene.path_direction_plus_one > 0);
    if (!scene.path_direction_plus_one) return;
    write_name(out, "p", 128);
    write_name(out, "path_corner", 128);
    write_32(out, scene.path_direction_plus_one - 1);
    write_32(out, PATH_NODES);
    for (int i = 0; i < PATH_NODES; i++) {
        write_point(out, vec3(100 * i, 0, 0));
        write_32(out, PATH_NODES - i);
        write_name(out, i == 1 ? "turn" : "", 128);
        rmf_pair(out, "wait", "2");
    }
}

static void jmf_string(Writer *out, const char *text) {
    write_32(out, (int64_t)strlen(text));
    write_text(out, text);
}

static void jmf_pair(Writer *out, const char *key, const char *value) {
    write_32(out, 1);
    jmf_string(out, key);
    jmf_string(out, value);
}

static void jmf_brush(Writer *out, EditorScene scene, bool is_hidden) {
    write_32(out, 0);
    write_32(out, is_hidden ? 8 : 0);
    write_zeros(out, 16);
    write_32(out, SIDES);
    for (int side = 0; side < SIDES; side++) {
        write_32(out, 0);
        write_32(out, 4);
        write_floats(out, "1 0 0 5 0 -1 0 7 0.5 4 30");
        write_zeros(out, 20);
        write_name(out, "stone", 64);
        write_zeros(out, 20);
        for (int i = 3; i >= 0; i--) {
            write_point(out, corner_of(scene, side, i));
            write_zeros(out, 12);
        }
    }
}

static void jmf_entity(Writer *out, EditorScene scene, const char *classname, bool is_hidden, int brushes) {
    jmf_string(out, classname);
    write_floats(out, "1 2 3");
    write_32(out, is_hidden ? 8 : 0);
    write_zeros(out, 12);
    for (int i = 0; i < 13; i++) jmf_string(out, "special");
    write_32(out, 4);
    write_zeros(out, 76);
    jmf_pair(out, "targetname", "lamp");
    write_32(out, 0);
    write_32(out, brushes);
    for (int i = 0; i < brushes; i++) jmf_brush(out, scene, is_hidden || i);
}

static void jmf_path(Writer *out, EditorScene scene) {
    jmf_string(out, "path_corner");
    jmf_string(out, "p");
    write_32(out, scene.path_direction_plus_one - 1);
    write_zeros(out, 8);
    write_32(out, PATH_NODES);
    for (int i = 0; i < PATH_NODES; i++) {
        jmf_string(out, i == 1 ? "turn" : "");
        write_32(out, -1);
        write_point(out, vec3(100 * i, 0, 0));
        write_zeros(out, 20);
        jmf_pair(out, "wait", "2");
    }
}

static void write_jmf(Writer *out, EditorScene scene) {
    write_text(out, "JHMF");
    write_32(out, scene.version);
    write_32(out, 1);
    jmf_string(out, "C:/maps/a.map");
    write_zeros(out, (scene.version >= 122 ? 3 * 36 : 0) + 8);
    for (int i = 0; i < 6; i++) write_f32(out, (float)(i < 3 ? -scene.cordon_reach : scene.cordon_reach));
    write_zeros(out, 4);
    write_32(out, scene.path_direction_plus_one > 0);
    if (scene.path_direction_plus_one) jmf_path(out, scene);
    jmf_entity(out, scene, "worldspawn", false, 2);
    for (size_t i = 0; i < COUNT_OF(entities); i++)
        jmf_entity(out, scene, entities[i].classname, entities[i].is_hidden, entities[i].has_brush);
}

static void vmf_solid(Writer *out, EditorScene scene) {
    write_text(out, "solid\n{\n");
    for (int side = 0; side < SIDES; side++) {
        write_text(out, "side\n{\n\"plane\" \"");
        for (int i = 0; i < 3; i++) {
            Vec3 point = corner_of(scene, side, i);
            write_text(out, text_format(out->arena, i < 2 ? VEC3_FORMAT " " : VEC3_FORMAT, VEC3_ARGS(point)));
        }
        write_text(out,
                   side ? "\"\n\"material\" \"WALLS/stone\"\n" : "\"\n\"material\" \"TOOLS/TOOLSNODRAW\"\n");
        write_text(out, "\"uaxis\" \"[1 0 0 5] 0.5\"\n\"vaxis\" \"[0 -1 0 7] 4\"\n}\n");
    }
    write_text(out, "}\n");
}

static void write_vmf(Writer *out, EditorScene scene) {
    write_text(out, "versioninfo\n{\n}\nworld\n{\n\"id\" \"1\"\n\"classname\" \"worldspawn\"\n");
    vmf_solid(out, scene);
    write_text(out, "hidden\n{\n");
    vmf_solid(out, scene);
    write_text(out, "}\n}\n");
    for (size_t i = 0; i < COUNT_OF(entities); i++) {
        write_text(
            out,
            text_format(out->arena,
                        "%sentity\n{\n\"classname\" \"%s\"\n\"spawnflags\" \"4\"\n\"targetname\" \"lamp\"\n",
                        entities[i].is_hidden ? "hidden\n{\n" : "", entities[i].classname));
        if (entities[i].has_brush)
            vmf_solid(out, scene);
        else
            write_text(out, "\"origin\" \"1 2 3\"\n");
        write_text(out, entities[i].is_hidden ? "}\n}\n" : "}\n");
    }
}

Bytes editor_file(Arena *arena, const char *name, EditorScene scene) {
    Writer out = {.arena = arena};
    if (text_ends_nocase(name, ".rmf")) write_rmf(&out, scene);
    if (text_ends_nocase(name, ".jmf")) write_jmf(&out, scene);
    if (text_ends_nocase(name, ".vmf")) write_vmf(&out, scene);
    return bytes_of(&out.bytes);
}
