/* Clipping on the graph of corners, after Sugihara, "A robust and consistent algorithm for intersecting
 * convex polyhedra" (1994): decide once which corners go, and let the topology follow from that. */
#include "mapcore/polytope.h"
#include "mapcore/array.h"
#include <string.h>

#define ON_PLANE 1e-7 /* rounding error, not a tolerance for the mapper's geometry */
#define SAME_POINT 1e-5

enum { ON_STACK = 64 };

/* Unsigned, these divide faster. */
static inline unsigned corner_of(int edge) { return (unsigned)edge / 3; }
static inline unsigned slot_of(int edge) { return (unsigned)edge % 3; }

static inline int twin_of(const Corner *corners, int edge) {
    return corners[corner_of(edge)].twins[slot_of(edge)];
}

static inline int label_of(const Corner *corners, int edge) {
    return corners[corner_of(edge)].labels[slot_of(edge)];
}

/* The next edge round the same face. */
static int next_of(const Corner *corners, int edge) {
    int twin = twin_of(corners, edge);
    return twin + 1 - 3 * (slot_of(twin) == 2);
}

/* Corner i is at the far end of each axis whose bit it has. Slots visit the axes in opposite orders on
 * neighbouring corners, so that every face winds one way. */
Polytope polytope_from_box(Arena *arena, Box box, const int labels[6]) {
    Corner *corners = ARENA_RAW(arena, Corner, 8);
    for (int i = 0; i < 8; i++) {
        int x = i & 1, y = i >> 1 & 1, z = i >> 2;
        int along_x = 3 * (i ^ 1), along_y = 3 * (i ^ 2), along_z = 3 * (i ^ 4);
        Vec3 point = vec3(x ? box.max.x : box.min.x, y ? box.max.y : box.min.y, z ? box.max.z : box.min.z);
        corners[i] = x ^ y ^ z ? (Corner){point,
                                          {along_x + 2, along_y + 1, along_z},
                                          {labels[2 + y], labels[4 + z], labels[x]}}
                               : (Corner){point,
                                          {along_z + 2, along_y + 1, along_x},
                                          {labels[2 + y], labels[x], labels[4 + z]}};
    }
    return (Polytope){corners, 8};
}

Side polytope_side(Polytope polytope, Plane plane) {
    unsigned sides = 0;
    for (int i = 0; i < polytope.count; i++)
        sides |= side_of_distance(plane_distance(plane, polytope.corners[i].point), ON_PLANE);
    return (Side)sides;
}

static inline bool is_same_point(Vec3 a, Vec3 b) {
    Vec3 gap = vec3_abs(vec3_sub(a, b));
    return max_of(gap.x, max_of(gap.y, gap.z)) <= SAME_POINT;
}

/* Stores the face that `first` borders in `points`, without repeats. `visited` may be null. */
static inline Winding walk_face(const Corner *corners, int first, bool *visited, Vec3 *points) {
    int edge = first, count = 0;
    Vec3 last = vec3_splat(INFINITY);
    do {
        const Vec3 *point = &corners[corner_of(edge)].point;
        if (!is_same_point(*point, last)) last = points[count++] = *point;
        if (visited) visited[edge] = true;
        edge = next_of(corners, edge);
    } while (edge != first);
    while (count > 1 && is_same_point(points[count - 1], points[0])) count--;
    return count >= 3 ? (Winding){points, count} : (Winding){0};
}

typedef struct {
    double distance;
    int kept_as; /* -1 if it goes */
} Fate;

static inline Vec3 crossing(Vec3 kept, double kept_distance, Vec3 lost, double lost_distance, Plane plane) {
    Vec3 point = lost_distance <= ON_PLANE
                     ? lost
                     : vec3_lerp(kept, lost, kept_distance / (kept_distance - lost_distance));
    return plane_settle(plane, point);
}

/* Which corners go cannot be foreseen, so lists are made without branches: every item is stored, and the
 * count decides whether the next overwrites it. */
typedef struct {
    Fate *fates;
    int *kept, *cut_edges; /* those leave a kept corner for one that goes */
    int kept_count, cut_count;
} Cutting;

static bool sort_corners(Polytope old, Plane plane, Cutting *cutting) {
    int kept = 0;
    double farthest = 0;
    for (int i = 0; i < old.count; i++) {
        double distance = plane_distance(plane, old.corners[i].point);
        /* Corners on the plane go too, and come back as corners of the cap: no face is left without area. */
        int stays = distance < -ON_PLANE;
        farthest = max_of(farthest, distance);
        cutting->fates[i] = (Fate){distance, kept | (stays - 1)};
        cutting->kept[kept] = i;
        kept += stays;
    }
    cutting->kept_count = kept;
    return farthest > ON_PLANE;
}

static void find_cut_edges(Polytope old, Cutting *cutting) {
    int count = 0;
    for (int i = 0; i < cutting->kept_count; i++) {
        int corner = cutting->kept[i];
        for (int slot = 0; slot < 3; slot++) {
            cutting->cut_edges[count] = 3 * corner + slot;
            count += cutting->fates[corner_of(old.corners[corner].twins[slot])].kept_as < 0;
        }
    }
    cutting->cut_count = count;
}

/* Copies the corners that stay, and ends each of their cut edges in a new corner. */
static void keep_corners(Polytope old, const Cutting *cutting, Plane plane, int label, Corner *corners) {
    const Fate *fates = cutting->fates;
    for (int i = 0; i < cutting->kept_count; i++) {
        const Corner *corner = &old.corners[cutting->kept[i]];
        corners[i] = *corner;
        for (int slot = 0; slot < 3; slot++) {
            int twin = corner->twins[slot], other = (int)corner_of(twin);
            corners[i].twins[slot] = twin + 3 * (fates[other].kept_as - other);
        }
    }
    for (int i = 0, added = cutting->kept_count; i < cutting->cut_count; i++, added++) {
        int edge = cutting->cut_edges[i], from = (int)corner_of(edge), slot = (int)slot_of(edge);
        int twin = old.corners[from].twins[slot], to = (int)corner_of(twin);
        corners[added] = (Corner){crossing(old.corners[from].point, fates[from].distance,
                                           old.corners[to].point, fates[to].distance, plane),
                                  {3 * fates[from].kept_as + slot, edge /* until link_cap */, 0},
                                  {label_of(old.corners, twin), old.corners[from].labels[slot], label}};
        corners[fates[from].kept_as].twins[slot] = 3 * added;
    }
}

/* Each new corner is joined to the one where its face comes back from behind the cut. */
static void link_cap(Polytope old, const Fate *fates, Corner *corners, int first, int end) {
    for (int i = first; i < end; i++) {
        int edge = corners[i].twins[1];
        while (fates[corner_of(twin_of(old.corners, edge))].kept_as < 0) edge = next_of(old.corners, edge);
        int back = twin_of(old.corners, edge), partner = corners[fates[back / 3].kept_as].twins[back % 3] / 3;
        corners[i].twins[1] = 3 * partner + 2;
        corners[partner].twins[2] = 3 * i + 1;
    }
}

Polytope polytope_keep_back(Arena *arena, Polytope polytope, Plane plane, int label, Winding *cap) {
    Fate few_fates[ON_STACK];
    int few_numbers[4 * ON_STACK];
    bool is_small = polytope.count <= ON_STACK;
    Cutting cutting = {is_small ? few_fates : ARENA_RAW(arena, Fate, polytope.count),
                       is_small ? few_numbers : ARENA_RAW(arena, int, 4 * polytope.count)};
    cutting.cut_edges = cutting.kept + polytope.count;
    if (!sort_corners(polytope, plane, &cutting)) return polytope;
    if (!cutting.kept_count) return (Polytope){0};
    find_cut_edges(polytope, &cutting);
    int kept = cutting.kept_count, count = kept + cutting.cut_count;
    Corner *corners = ARENA_RAW(arena, Corner, count);
    keep_corners(polytope, &cutting, plane, label, corners);
    link_cap(polytope, cutting.fates, corners, kept, count);
    if (cap && count > kept)
        *cap = walk_face(corners, 3 * kept + 2, NULL, ARENA_RAW(arena, Vec3, count - kept));
    return (Polytope){corners, count};
}

/* A polytope that is cut where it lies. */
typedef struct {
    ARRAY(Corner) corners;
    ARRAY(double) distances;
    IntArray lost;
} Carving;

static bool is_lost(const Carving *carving, int edge) {
    return carving->distances.items[corner_of(edge)] >= -ON_PLANE;
}

/* Ends each edge from a kept corner to a lost one in a new corner, and joins those as link_cap does. */
static void add_cap(Arena *arena, Carving *carving, Plane plane, int label) {
    ARRAY_RESERVE(arena, &carving->corners, 3 * carving->lost.count);
    Corner *corners = carving->corners.items;
    const double *distances = carving->distances.items;
    int first = carving->corners.count;
    for (int i = 0; i < 3 * carving->lost.count; i++) {
        int to = carving->lost.items[i / 3], twin = 3 * to + i % 3, edge = twin_of(corners, twin),
            from = (int)corner_of(edge);
        if (is_lost(carving, edge)) continue;
        int added = carving->corners.count++;
        corners[added] =
            (Corner){crossing(corners[from].point, distances[from], corners[to].point, distances[to], plane),
                     {edge, next_of(corners, edge) /* until it is joined */, 0},
                     {label_of(corners, twin), label_of(corners, edge), label}};
        corners[from].twins[slot_of(edge)] = 3 * added;
    }
    for (int i = first; i < carving->corners.count; i++) {
        int edge = corners[i].twins[1];
        while (is_lost(carving, twin_of(corners, edge))) edge = next_of(corners, edge);
        int partner = (int)corner_of(twin_of(corners, twin_of(corners, edge)));
        corners[i].twins[1] = 3 * partner + 2;
        corners[partner].twins[2] = 3 * i + 1;
    }
}

/* The last corners move into the gaps. */
static void drop_lost(Carving *carving) {
    Corner *corners = carving->corners.items;
    for (int i = carving->lost.count - 1; i >= 0; i--) {
        int gap = carving->lost.items[i];
        if (gap == --carving->corners.count) continue;
        corners[gap] = corners[carving->corners.count];
        for (int slot = 0; slot < 3; slot++) {
            int twin = corners[gap].twins[slot];
            corners[corner_of(twin)].twins[slot_of(twin)] = 3 * gap + slot;
        }
    }
}

static void cut_in_place(Arena *arena, Carving *carving, Plane plane, int label) {
    int count = carving->corners.count, lost = 0;
    carving->lost.count = 0;
    ARRAY_RESERVE(arena, &carving->distances, count);
    ARRAY_RESERVE(arena, &carving->lost, count);
    bool cuts = false;
    for (int i = 0; i < count; i++) {
        double distance = carving->distances.items[i] =
            plane_distance(plane, carving->corners.items[i].point);
        if (distance < -ON_PLANE) continue;
        carving->lost.items[lost++] = i;
        cuts |= distance > ON_PLANE;
    }
    if (!cuts) return;
    carving->lost.count = lost;
    add_cap(arena, carving, plane, label);
    drop_lost(carving);
}

/* Once it is large, a copy for each cut would take memory by the square of the planes. */
Polytope polytope_keep_behind_all(Arena *arena, Polytope polytope, const Plane *planes, const int *labels,
                                  int count) {
    enum { LARGE = 256 };
    int at = 0;
    for (; at < count && polytope.count && polytope.count < LARGE; at++)
        polytope = polytope_keep_back(arena, polytope, planes[at], labels[at], NULL);
    if (at == count || !polytope.count) return polytope;
    Carving carving = {
        {ARENA_COPY(arena, Corner, polytope.corners, polytope.count), polytope.count, polytope.count}};
    for (; at < count; at++) cut_in_place(arena, &carving, planes[at], labels[at]);
    return (Polytope){carving.corners.items, carving.corners.count};
}

void polytope_faces(Arena *arena, Polytope polytope, Winding *faces, int count) {
    bool few[3 * ON_STACK],
        *visited = polytope.count <= ON_STACK ? few : ARENA_RAW(arena, bool, 3 * polytope.count);
    memset(visited, 0, 3 * (size_t)polytope.count);
    Vec3 few_points[3 * ON_STACK],
        *points = polytope.count <= ON_STACK ? few_points : ARENA_RAW(arena, Vec3, 3 * polytope.count);
    int used = 0;
    for (int i = 0; i < count; i++) faces[i] = (Winding){0};
    for (int edge = 0; edge < 3 * polytope.count; edge++) {
        int label = visited[edge] ? -1 : label_of(polytope.corners, edge);
        if (label < 0 || label >= count) continue;
        Winding face = walk_face(polytope.corners, edge, visited, points + used);
        used += face.count;
        if (!faces[label].count || winding_area(face) > winding_area(faces[label])) faces[label] = face;
    }
    Vec3 *lasting = points == few_points ? ARENA_COPY(arena, Vec3, points, used) : points;
    for (int i = 0; i < count; i++)
        if (faces[i].count) faces[i].points = lasting + (faces[i].points - points);
}

Box polytope_box(Polytope polytope) {
    Box box = box_empty();
    for (int i = 0; i < polytope.count; i++) box = box_add(box, polytope.corners[i].point);
    return box;
}
