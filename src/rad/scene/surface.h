/* The faces of a map as the light stage sees them: where they stand, where their luxels lie, and which of
 * them join smoothly. Surface i is face i of the .bsp. */
#pragma once
#include "mapcore/arena.h"
#include "mapcore/winding.h"
#include "rad/rgb.h"
#include <stdint.h>

enum { NO_SURFACE = -1 };

#define ON_OUTLINE_UNITS 0.01 /* a point this far outside a face still counts as on it */

/* A grid of luxels on a plane. */
typedef struct {
    Vec3 origin, step[2]; /* luxel (i, j) lies at origin + i * step[0] + j * step[1] */
    Vec3 axis[2];         /* and point p at luxel coordinate axis . (p - origin) */
    int width, height;
} LuxelGrid;

typedef struct {
    Vec3 start;
    Vec3 inward; /* unit, in the surface's plane; zero for an edge of no length */
    int vertex;  /* the number of `start` in the .bsp */
    int across;  /* the surface that shares the edge, or NO_SURFACE */
    bool smooth; /* light carries on across it */
} Edge;

typedef struct {
    Vec3 start, middle, end;
} EdgeNormals;

/* What the keys, flags and texture of a face mean to the engine. */
#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wpadded" /* its bytes are hashed whole, as part of a cache's key */
typedef struct {
    /* Two faces are smoothed together if their groups are equal and the cosine between their normals is at
     * least both of their limits. */
    float smooth_cosine;
    float concave_cosine;       /* the limit where they form a hollow */
    float other_texture_cosine; /* a further limit where their textures differ */
    int smooth_group;
    int join_class; /* faces of different classes are not joined, even when coplanar */

    bool two_sided;
    bool takes_dirt;
    bool unused[6];
    uint32_t channels;     /* the lights that reach it */
    const float *response; /* see Tile */
} Material;
#pragma GCC diagnostic pop

typedef struct {
    Edge *edges;
    EdgeNormals *normals; /* for each edge; null if the surface is shaded flat */
    int edge_count;
    int model, texinfo, texture;
    bool lit; /* it has a lightmap */
    Plane plane;
    Vec3 centre; /* the mean of the corners */
    double area;
    Box box;
    LuxelGrid luxel_grid;
    Material material;
} Surface;

static inline Vec3 luxel_grid_point(const LuxelGrid *luxel_grid, double i, double j) {
    return vec3_add(luxel_grid->origin,
                    vec3_add(vec3_scale(luxel_grid->step[0], i), vec3_scale(luxel_grid->step[1], j)));
}

static inline double luxel_grid_coordinate(const LuxelGrid *luxel_grid, int axis, Vec3 point) {
    return vec3_dot(luxel_grid->axis[axis], vec3_sub(point, luxel_grid->origin));
}

static inline int luxel_grid_size(const LuxelGrid *luxel_grid) {
    return luxel_grid->width * luxel_grid->height;
}

/* The luxel grid on `plane` whose coordinates are axis . p + offset. False if the axes do not span the plane.
 */
bool luxel_grid_on_plane(LuxelGrid *luxel_grid, Plane plane, const Vec3 axis[2], const double offset[2]);

static inline Vec3 edge_end(const Surface *surface, int edge) {
    return surface->edges[edge + 1 == surface->edge_count ? 0 : edge + 1].start;
}

/* Fills in all that follows from the plane and the starts of the edges. */
void surface_measure(Surface *surface);

/* Of the points start + i * step, those from `first` up to but not including `end` are at least `inset`
 * units inside the outline, or can be brought there by moving `reach` luxels along each axis. */
typedef struct {
    int first, end;
} Run;
static inline bool run_holds(Run run, int i) { return i >= run.first && i < run.end; }
Run surface_inner_run(const Surface *surface, Vec3 start, Vec3 step, int count, double inset, double reach);

/* Where a point ends up that is carried across smooth edges. */
typedef struct {
    const Surface *surface;
    Vec3 point; /* on that surface */
    Vec3 pull;  /* zero, or how far the point had to be moved back because a hard edge was in the way */
} Landing;

typedef enum {
    CROSS_BY_PROJECTING, /* the point drops on to the next plane */
    CROSS_BY_UNFOLDING,  /* it keeps its distance from the edge */
} Crossing;

/* Follows `point`, which is on the plane of `from`, over at most `max_crossings` edges. */
Landing surface_land(const Surface *surfaces, const Surface *from, Vec3 point, Crossing crossing,
                     int max_crossings);

/* Moves a point of the surface until it is `inset` units from the hard edges, as far as there is room. */
Vec3 surface_inset(const Surface *surface, Vec3 point, double inset);

/* A surface cut into equal cells along its luxel grid. Cells that miss it have no area. */
typedef struct {
    int columns, rows;
    double start[2], size[2]; /* in luxels */
} CellGrid;

typedef struct {
    Vec3 centre;
    double area;
    Winding outline;
} Cell;

/* Finds the centre of mass and the area. */
Cell cell_of(Winding outline);

/* The grid whose cells are at most `cell_units` wide, with no more than `max` along a side. */
CellGrid surface_cell_grid(const Surface *surface, double cell_units, int max);
Cell *surface_cells(Arena *arena, const Surface *surface, const CellGrid *grid);
