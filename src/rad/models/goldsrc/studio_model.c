/* A model casts a shadow by its triangles, which a .mdl holds as strips and fans on a skeleton. This poses
 * the bones as the first sequence begins, and lists the triangles of the chosen body and skin. Every
 * offset is checked, as the file is the user's. */
#include "studio_model.h"
#include "frame.h"

/* Where fields lie in their records. A list is a count, then the offset of its first record. */
enum {
    HEADER_SIZE = 244,
    VERSION = 10,
    BONES_AT = 140,
    SEQUENCES_AT = 164,
    TEXTURES_AT = 180,
    SKIN_SLOTS_AT = 192,
    SKINS_AT = 196,
    PARTS_AT = 204
};
enum { BONE_SIZE = 112, BONE_PARENT_AT = 32, BONE_VALUES_AT = 64, BONE_SCALES_AT = 88, BONE_CHANNELS = 6 };
enum { SEQUENCE_ANIMATION_AT = 124, SEQUENCE_GROUP_AT = 156 };
enum { PART_SIZE = 76, PART_CHOICES_AT = 64, PART_BASE_AT = 68, PART_SHAPES_AT = 72 };
enum { SHAPE_SIZE = 112, SHAPE_MESHES_AT = 72, SHAPE_VERTICES_AT = 80, SHAPE_POINTS_AT = 88 };
enum { MESH_SIZE = 20, MESH_STRIPS_AT = 4, MESH_SLOT_AT = 8, STRIP_CORNER_SIZE = 8 };
enum {
    TEXTURE_SIZE = 80,
    TEXTURE_FLAGS_AT = 64,
    TEXTURE_WIDTH_AT = 68,
    TEXTURE_HEIGHT_AT = 72,
    TEXTURE_PIXELS_AT = 76
};
enum { ADDITIVE_FLAG = 0x20, MASKED_FLAG = 0x40 };

typedef struct {
    Arena *arena;
    Reader file, textures;
    int skin;
    const Frame *bones;
    int bone_count;
    int64_t records_left; /* records that are shared could make a small file take for ever */
    StudioTriangles *triangles;
} Poser;

static Reader *seek(Reader *in, int64_t offset) {
    in->overrun |= offset < 0 || (uint64_t)offset > in->bytes.size;
    in->at = in->overrun ? in->bytes.size : (size_t)offset;
    return in;
}

static int64_t int_at(Reader *in, int64_t offset) { return read_i32(seek(in, offset)); }

static double float_at(Reader *in, int64_t offset) {
    double value = read_f32(seek(in, offset));
    in->overrun |= !(fabs(value) < 1e7);
    return in->overrun ? 0 : value;
}

/* Where record `index` of the list at `list` starts. */
static int64_t record_at(Reader *in, int64_t list, int64_t index, int record_size) {
    in->overrun |= index < 0 || index >= int_at(in, list);
    return int_at(in, list + 4) + index * record_size;
}

static bool take_record(Poser *poser) {
    poser->file.overrun |= poser->records_left-- <= 0;
    return !poser->file.overrun;
}

bool studio_is_model(Bytes file) {
    return file.size >= HEADER_SIZE && memcmp(file.data, "IDST", 4) == 0 &&
           int_at(&(Reader){file}, 4) == VERSION;
}

bool studio_has_textures(Bytes file) { return int_at(&(Reader){file}, TEXTURES_AT) > 0; }

/* Each channel of a bone's animation is a list of runs, whose first value follows a two-byte head. */
static double first_frame_value(Reader *in, int64_t animation, int channel) {
    int offset = read_u16(seek(in, animation + 2 * (int64_t)channel));
    return offset ? read_i16(seek(in, animation + offset + 2)) : 0;
}

static void pose_bones(Poser *poser) {
    Reader *in = &poser->file;
    int64_t sequence = int_at(in, SEQUENCES_AT + 4);
    /* A sequence of another group is in another file; the bones' own pose stands in for it. */
    bool animated = int_at(in, SEQUENCES_AT) > 0 && int_at(in, sequence + SEQUENCE_GROUP_AT) == 0;
    ARRAY(Frame) bones = {0};
    for (int64_t i = 0; i < int_at(in, BONES_AT) && take_record(poser); i++) {
        int64_t bone = record_at(in, BONES_AT, i, BONE_SIZE), parent = int_at(in, bone + BONE_PARENT_AT);
        double values[BONE_CHANNELS];
        for (int k = 0; k < BONE_CHANNELS; k++) {
            double steps =
                animated ? first_frame_value(
                               in, int_at(in, sequence + SEQUENCE_ANIMATION_AT) + i * 2 * BONE_CHANNELS, k)
                         : 0;
            values[k] = float_at(in, bone + BONE_VALUES_AT + 4 * (int64_t)k);
            values[k] += steps * float_at(in, bone + BONE_SCALES_AT + 4 * (int64_t)k);
        }
        Frame frame = frame_turned(vec3(values[0], values[1], values[2]),
                                   vec3_scale(vec3(values[3], values[4], values[5]), 180 / PI));
        in->overrun |= parent >= i;
        if (parent >= 0 && parent < i) frame = frame_within(&bones.items[parent], frame);
        ARRAY_PUSH(poser->arena, &bones, frame);
    }
    poser->bones = bones.items;
    poser->bone_count = bones.count;
}

/* A triangle with no corners yet, and the texture that the skin has in `slot`. */
static StudioTriangle textured_triangle(Poser *poser, int64_t slot) {
    Reader *in = &poser->textures;
    StudioTriangle triangle = {0};
    if (!in->bytes.size) return triangle;
    int64_t skin = poser->skin >= 0 && poser->skin < int_at(in, SKINS_AT) ? poser->skin : 0;
    int64_t row = int_at(in, SKINS_AT + 4) + 2 * skin * int_at(in, SKIN_SLOTS_AT);
    int64_t record = record_at(in, TEXTURES_AT, read_i16(seek(in, row + 2 * slot)), TEXTURE_SIZE);
    triangle.additive = int_at(in, record + TEXTURE_FLAGS_AT) & ADDITIVE_FLAG;
    if (!(int_at(in, record + TEXTURE_FLAGS_AT) & MASKED_FLAG)) return triangle;
    Texture *mask = ARENA_NEW(poser->arena, Texture, 1);
    mask->width = (int)int_at(in, record + TEXTURE_WIDTH_AT);
    mask->height = (int)int_at(in, record + TEXTURE_HEIGHT_AT);
    Bytes pixels = {0};
    in->overrun |= mask->width <= 0 || !bytes_slice(in->bytes, int_at(in, record + TEXTURE_PIXELS_AT),
                                                    (int64_t)mask->width * mask->height, &pixels);
    mask->mips[0] = pixels.data;
    triangle.mask = mask;
    return triangle;
}

static void read_corner(Poser *poser, int64_t shape, int64_t at, StudioTriangle *triangle, int corner) {
    Reader *in = &poser->file;
    int64_t vertex = read_u16(seek(in, at));
    for (int i = 0; i < 2; i++) triangle->texel[corner][i] = read_i16(seek(in, at + (i ? 6 : 4)));
    int bone = read_u8(seek(in, record_at(in, shape + SHAPE_VERTICES_AT, vertex, 1)));
    Vec3 point;
    for (int axis = 0; axis < 3; axis++)
        point.at[axis] = float_at(in, int_at(in, shape + SHAPE_POINTS_AT) + 4 * (3 * vertex + axis));
    in->overrun |= bone >= poser->bone_count;
    if (!in->overrun) triangle->corner[corner] = frame_point(&poser->bones[bone], point);
}

/* A strip starts with its number of corners, which for a fan is negative. */
static void read_mesh(Poser *poser, int64_t shape, int64_t mesh) {
    Reader *in = &poser->file;
    StudioTriangle triangle = textured_triangle(poser, int_at(in, mesh + MESH_SLOT_AT));
    int64_t at = int_at(in, mesh + MESH_STRIPS_AT);
    for (int count; (count = read_i16(seek(in, at)));) {
        at += 2;
        for (int i = 0; i < max_int(count, -count) && take_record(poser); i++, at += STRIP_CORNER_SIZE) {
            read_corner(poser, shape, at, &triangle, count > 0 || !i ? i % 3 : 2 - i % 2);
            if (i >= 2) ARRAY_PUSH(poser->arena, poser->triangles, triangle);
        }
    }
}

/* `body` is a number with a digit for each part, which picks one of its shapes. */
static void read_part(Poser *poser, int64_t part, int body) {
    Reader *in = &poser->file;
    int64_t choices = int_at(in, part + PART_CHOICES_AT), base = int_at(in, part + PART_BASE_AT);
    if (choices <= 0) return;
    int64_t shape =
        int_at(in, part + PART_SHAPES_AT) + (base > 0 && body > 0 ? body / base % choices : 0) * SHAPE_SIZE;
    for (int64_t i = 0; i < int_at(in, shape + SHAPE_MESHES_AT) && take_record(poser); i++)
        read_mesh(poser, shape, record_at(in, shape + SHAPE_MESHES_AT, i, MESH_SIZE));
}

bool studio_read_triangles(Arena *arena, Bytes file, Bytes textures, int body, int skin,
                           StudioTriangles *triangles) {
    Poser poser = {.arena = arena,
                   .file = {file},
                   .textures = {textures},
                   .skin = skin,
                   .records_left = (int64_t)file.size / 4,
                   .triangles = triangles};
    if (!studio_is_model(file) || (textures.size && !studio_is_model(textures))) return false;
    pose_bones(&poser);
    for (int64_t i = 0; i < int_at(&poser.file, PARTS_AT) && take_record(&poser); i++)
        read_part(&poser, record_at(&poser.file, PARTS_AT, i, PART_SIZE), body);
    return !poser.file.overrun && !poser.textures.overrun;
}
