/* Texture projections, and moving and measuring brushes as they were drawn. */
#include "core/base/exact_math.h"
#include "core/formats/bsp/ibsp.h"
#include "map_edit.h"

static Vec3 axis_of(const Projection *projection, int axis) {
    return vec3(projection->axes[axis][0], projection->axes[axis][1], projection->axes[axis][2]);
}

static void set_axis(Projection *projection, int axis, Vec3 direction, double shift) {
    for (int i = 0; i < 3; i++) projection->axes[axis][i] = direction.at[i];
    projection->axes[axis][3] = shift;
}

typedef struct {
    int across, up;
} TextureAxes;

/* Ties go to the floor, then to the X wall. */
static inline TextureAxes nearest_axes(Vec3 normal, double tie) {
    Vec3 size = vec3_abs(normal);
    bool floor = size.z + tie >= size.x && size.z + tie >= size.y;
    return (TextureAxes){!floor && size.x + tie >= size.y, floor ? 1 : 2};
}

int projection_standard_plane(Vec3 normal) {
    TextureAxes on = nearest_axes(normal, 0);
    return on.across + on.up - 1;
}

Projection projection_with_loose_ties(const Projection *standard, Vec3 normal) {
    TextureAxes from = nearest_axes(normal, 0), to = nearest_axes(normal, 1e-4);
    Projection projection = {0};
    for (int axis = 0; axis < 2; axis++) {
        projection.axes[axis][to.across] = standard->axes[axis][from.across];
        projection.axes[axis][to.up] = standard->axes[axis][from.up];
        projection.axes[axis][3] = standard->axes[axis][3];
    }
    return projection;
}

Projection projection_standard(Vec3 normal, const double shift[2], double rotation_degrees,
                               const double scale[2]) {
    TextureAxes on = nearest_axes(normal, 0);
    int across = on.across, up = on.up;
    double sine = 0, cosine = 1;
    if (rotation_degrees != 0) {
        sine = exact_sin_degrees(rotation_degrees);
        cosine = exact_cos_degrees(rotation_degrees);
    }
    Projection projection = {0};
    for (int axis = 0; axis < 2; axis++) {
        double size_of_texel = scale[axis] != 0 ? scale[axis] : 1;
        projection.axes[axis][across] = (axis ? sine : cosine) / size_of_texel;
        projection.axes[axis][up] = (axis ? -cosine : sine) / size_of_texel;
        projection.axes[axis][3] = shift[axis];
    }
    return projection;
}

Projection projection_quark(const Vec3 points[3], bool swapped) {
    Vec3 s_edge = vec3_sub(points[swapped ? 1 : 2], points[0]),
         t_edge = vec3_sub(points[0], points[swapped ? 2 : 1]);
    Vec3 normal = vec3_cross(s_edge, t_edge);
    double square = vec3_dot(normal, normal);
    Vec3 axes[2] = {vec3_cross(t_edge, normal), vec3_cross(normal, s_edge)};
    Projection projection = {0};
    for (int axis = 0; axis < 2 && square > 0; axis++) {
        Vec3 direction = vec3_scale(axes[axis], 128 / square);
        set_axis(&projection, axis, direction, -vec3_dot(direction, points[0]));
    }
    return projection;
}

bool projection_spans(const Projection *projection, Vec3 normal) {
    for (int i = 0; i < 8; i++)
        if (!(fabs(projection->axes[i / 4][i % 4]) < 1e9)) return false;
    return fabs(vec3_dot(vec3_unit(vec3_cross(axis_of(projection, 0), axis_of(projection, 1))), normal)) >=
           1e-4;
}

static Vec3 turn(Vec3 v, int axis, double degrees) {
    int a = (axis + 1) % 3, b = (axis + 2) % 3;
    double sine = exact_sin_degrees(degrees), cosine = exact_cos_degrees(degrees);
    Vec3 turned = v;
    turned.at[a] = v.at[a] * cosine - v.at[b] * sine;
    turned.at[b] = v.at[a] * sine + v.at[b] * cosine;
    return turned;
}

Transform transform_make(Vec3 scale, Vec3 angles, Vec3 offset) {
    Transform transform = {.offset = offset};
    for (int axis = 0; axis < 3; axis++)
        transform.columns[axis] =
            turn(turn(turn(vec3_axis(axis, scale.at[axis]), 0, angles.z), 1, angles.x), 2, angles.y);
    return transform;
}

static Vec3 combine(const Vec3 columns[3], Vec3 weights) {
    return vec3_along(vec3_along(vec3_scale(columns[0], weights.x), columns[1], weights.y), columns[2],
                      weights.z);
}

/* Normals and texture axes are gradients, so they go through the inverse transpose. */
static void find_gradients(const Vec3 columns[3], Vec3 gradients[3]) {
    double volume = vec3_dot(columns[0], vec3_cross(columns[1], columns[2]));
    for (int i = 0; i < 3; i++)
        gradients[i] = vec3_scale(vec3_cross(columns[(i + 1) % 3], columns[(i + 2) % 3]), 1 / volume);
}

void map_mesh_transform(MapMesh *mesh, const Transform *transform) {
    Vec3 gradients[3];
    find_gradients(transform->columns, gradients);
    for (BspPoint *point = mesh->points; point < mesh->points + mesh->count; point++) {
        Vec3 at = vec3_add(combine(transform->columns, vec3_of_floats(point->at)), transform->offset);
        store_floats(point->at, vec3_min(vec3_max(at, vec3_splat(-MAP_REACH)), vec3_splat(MAP_REACH)));
        store_floats(point->normal, vec3_unit(combine(gradients, vec3_of_floats(point->normal))));
    }
}

void map_brush_transform(Arena *arena, MapBrush *brush, const Transform *transform) {
    const Vec3 *columns = transform->columns;
    Vec3 gradients[3];
    find_gradients(columns, gradients);
    for (MapSide *side = brush->sides; side < brush->sides + brush->side_count; side++) {
        side->point = vec3_add(combine(columns, side->point), transform->offset);
        side->normal = vec3_unit(combine(gradients, side->normal));
        Projection projection = side_projection(side);
        for (int axis = 0; axis < 2; axis++) {
            Vec3 direction = combine(gradients, axis_of(&projection, axis));
            set_axis(&projection, axis, direction,
                     projection.axes[axis][3] - vec3_dot(direction, transform->offset));
        }
        side_set_projection(arena, side, projection);
    }
}

Polytope map_brush_polytope(Arena *arena, const MapBrush *brush) {
    static const int unlabelled[6] = {-1, -1, -1, -1, -1, -1};
    Plane *planes = ARENA_RAW(arena, Plane, brush->side_count);
    int *labels = ARENA_RAW(arena, int, brush->side_count);
    for (int i = 0; i < brush->side_count; i++) {
        planes[i] = (Plane){brush->sides[i].normal, vec3_dot(brush->sides[i].normal, brush->sides[i].point)};
        labels[i] = i;
    }
    Polytope polytope = polytope_keep_behind_all(
        arena, polytope_from_box(arena, (Box){vec3_splat(-MAP_REACH), vec3_splat(MAP_REACH)}, unlabelled),
        planes, labels, brush->side_count);
    for (int i = 0; i < 3 * polytope.count; i++)
        if (polytope.corners[i / 3].labels[i % 3] < 0) return (Polytope){0};
    return polytope;
}

Box map_brush_box(Arena *scratch, const MapBrush *brush) {
    ArenaMark mark = arena_mark(scratch);
    Box box = polytope_box(map_brush_polytope(scratch, brush));
    arena_rewind(scratch, mark);
    /* So that a centre meant to be whole is not truncated to the number below. */
    for (int axis = 0; axis < 3 && !box_is_empty(box); axis++) {
        box.min.at[axis] = round(box.min.at[axis] * 65536) / 65536;
        box.max.at[axis] = round(box.max.at[axis] * 65536) / 65536;
    }
    return box;
}
