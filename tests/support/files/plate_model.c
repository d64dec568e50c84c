#include "plate_model.h"
#include "mapcore/texture.h"

static void write_zeros_to(Writer *out, int offset) {
    while (out->bytes.count < offset) write_8(out, 0);
}

static void write_list(Writer *out, int at, int count, int first) {
    write_32_at(out, at, count);
    write_32_at(out, at + 4, first);
}

Bytes plate_model(Arena *arena, int texture_flags) {
    enum {
        BONE = 244,
        PART = 356,
        SHAPE = 432,
        MESH = 544,
        TEXTURE = 564,
        SKIN = 644,
        VERTEX_BONES = 648,
        POINTS = 652,
        STRIPS = 700,
        PIXELS = 736
    };
    Writer out = {.arena = arena};
    write_text(&out, "IDST");
    write_32(&out, 10);
    write_zeros_to(&out, BONE + 72);
    write_f32(&out, 8);
    write_zeros_to(&out, POINTS);
    for (int i = 0; i < 4; i++) {
        write_f32(&out, i & 1 ? 64 : 0);
        write_f32(&out, i & 2 ? 16 : -16);
        write_f32(&out, 0);
    }
    write_16(&out, 4);
    for (int i = 0; i < 4; i++) {
        write_32(&out, i);
        write_32(&out, i & 1 ? 2 : 0);
    }
    write_zeros_to(&out, PIXELS);
    write_16(&out, TEXTURE_CLEAR_INDEX);
    write_list(&out, 140, 1, BONE);
    write_list(&out, 180, 1, TEXTURE);
    write_32_at(&out, 192, 1);
    write_list(&out, 196, 1, SKIN);
    write_list(&out, 204, 1, PART);
    write_32_at(&out, BONE + 32, -1);
    write_32_at(&out, PART + 64, 1);
    write_list(&out, PART + 68, 1, SHAPE);
    write_list(&out, SHAPE + 72, 1, MESH);
    write_list(&out, SHAPE + 80, 4, VERTEX_BONES);
    write_32_at(&out, SHAPE + 88, POINTS);
    write_list(&out, MESH, 2, STRIPS);
    write_list(&out, TEXTURE + 64, texture_flags, 2);
    write_list(&out, TEXTURE + 72, 1, PIXELS);
    return bytes_of(&out.bytes);
}
