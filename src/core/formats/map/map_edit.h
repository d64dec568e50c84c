/* Building and changing a Map: what its readers, and the stage that prepares it, need beyond mapcore/map.h.
 */
#pragma once
#include "core/base/name_index.h"
#include "mapcore/map.h"

/* What the commas in the sides of one file have shown so far. */
typedef struct {
    bool are_decimal, are_in_doubt;
    Source first_in_doubt;
} CommaSigns;

/* A number of a side, as number_scan reads it; but one that is not finite is NaN. */
const char *map_scan_number(CommaSigns *commas, const char *text, Source source, double *value);
/* Sets those that are not finite to 0, which as a scale means 1, and warns. Returns whether there were any.
 */
bool map_mend_alignment(double *numbers, int count, Source source, Diag *diag);
/* Once a file is read: mends the numbers in its keys, and refuses commas that are still in doubt. */
bool map_settle_numbers(Arena *arena, Pool *pool, const CommaSigns *commas, const MapEntities *entities,
                        Diag *diag);

static inline void side_set_projection(Arena *arena, MapSide *side, Projection projection) {
    side->shared_projection = ARENA_COPY(arena, Projection, &projection, 1);
}

/* An error, and so false, if it has one. */
bool map_refuse_patches(const Map *map, Diag *diag);
/* The entities of another file without patches, with their textures numbered as in `map`. */
bool map_import(Arena *arena, Map *map, const char *path, MapEntities *entities, Diag *diag);
/* A repeated key keeps its first place, and its last value. */
void map_merge_repeated_keys(Arena *scratch, Entity *keys);
int map_texture(Arena *arena, Map *map, const char *name, size_t length);
/* The first entity of each targetname. */
NameIndex map_index_names(Arena *arena, const Map *map, bool ignores_case);
/* For the games whose textures have no folders. It holds for later imports too. */
void map_drop_folders(Arena *arena, Map *map);
/* Gives each side the texture `numbers`[its own]. */
void map_renumber_textures(Map *map, const int *numbers);

/* Sets the plane from three points that run clockwise. */
static inline void map_side_through(MapSide *side, const Vec3 points[3]) {
    Vec3 across = vec3_cross(vec3_sub(points[0], points[1]), vec3_sub(points[2], points[1]));
    side->normal = vec3_dot(across, across) > 1e-18 ? vec3_unit(across) : vec3_splat(0);
    side->point = points[0];
}

/* The standard syntax, where the texture lies on the axial plane nearest to the side's. */
Projection projection_standard(Vec3 normal, const double shift[2], double rotation_degrees,
                               const double scale[2]);
/* Which of three planes that is. */
int projection_standard_plane(Vec3 normal);
static inline Projection projection_of_world(Vec3 normal) {
    return projection_standard(normal, (double[2]){0, 0}, 0, (double[2]){1, 1});
}
/* A standard projection as Quake 3's editors have it, for whom normals within 0.0001 tie. */
Projection projection_with_loose_ties(const Projection *standard, Vec3 normal);
/* QuArK's //TX1 and //TX2, where the side's three points place the texture. */
Projection projection_quark(const Vec3 points[3], bool swapped);
/* False if the texture would be smeared along one direction of the side. */
bool projection_spans(const Projection *projection, Vec3 normal);

/* point -> columns[0] * x + columns[1] * y + columns[2] * z + offset */
typedef struct {
    Vec3 columns[3], offset;
} Transform;

/* Scales, turns by (pitch, yaw, roll) in degrees, then moves. No scale may be zero. */
Transform transform_make(Vec3 scale, Vec3 angles, Vec3 offset);
/* The textures move with the brush. */
void map_brush_transform(Arena *arena, MapBrush *brush, const Transform *transform);
void map_mesh_transform(MapMesh *mesh, const Transform *transform);
