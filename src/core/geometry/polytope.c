/* Clipping on the graph of corners, after Sugihara, "A robust and consistent algorithm for intersecting
 * convex polyhedra" (1994): decide once which corners go, and let the topology follow from that. */
#include "mapcore/polytope.h"
#include "mapcore/array.h"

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
    return slot_of(twin) == 2 ? twin - 2 : twin + 1;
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

/* The face that `first` borders, without repeated points. `visited` may be null. */
static Winding walk_face(Arena *arena, const Corner *corners, int first, bool *visited) {
    Vec3 few[ON_STACK];
    ARRAY(Vec3) points = {few, 0, ON_STACK};
    int edge = first;
    do {
        Vec3 point = corners[corner_of(edge)].point;
        if (!points.count || !is_same_point(point, points.items[points.count - 1]))
            ARRAY_PUSH(arena, &points, point);
        if (visited) visited[edge] = true;
        edge = next_of(corners, edge);
    } while (edge != first);
    while (points.count > 1 && is_same_point(points.items[points.count - 1], points.items[0])) points.count--;
    return points.count >= 3 ? winding_copy(arena, (Winding){points.items, points.count}) : (Winding){0};
}

typedef struct {
    double distance;
    int kept_as; /* -1 if it goes */
} Fate;

static Vec3 crossing(Vec3 kept, double kept_distance, Vec3 lost, double lost_distance, Plane plane) {
    Vec3 point = lost_distance <= ON_PLANE
                     ? lost
                     : vec3_lerp(kept, lost, kept_distance / (kept_distance - lost_distance));
    return plane_settle(plane, point);
}

/* Copies the corners that stay, and ends each of their cut edges in a new corner. */
static void keep_corners(Polytope old, const Fate *fates, Plane plane, int label, Corner *corners,
                         int added) {
    for (int i = 0; i < old.count; i++) {
        if (fates[i].kept_as < 0) continue;
        Corner *corner = &corners[fates[i].kept_as];
        *corner = old.corners[i];
        for (int slot = 0; slot < 3; slot++) {
            int twin = corner->twins[slot], other = (int)corner_of(twin);
            if (fates[other].kept_as >= 0) {
                corner->twins[slot] = twin + 3 * (fates[other].kept_as - other);
                continue;
            }
            corners[added] = (Corner){crossing(corner->point, fates[i].distance, old.corners[other].point,
                                               fates[other].distance, plane),
                                      {3 * fates[i].kept_as + slot, 3 * i + slot /* until link_cap */, 0},
                                      {label_of(old.corners, twin), corner->labels[slot], label}};
            corner->twins[slot] = 3 * added++;
        }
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
    Fate few[ON_STACK], *fates = polytope.count <= ON_STACK ? few : ARENA_RAW(arena, Fate, polytope.count);
    int kept = 0;
    bool reaches_front = false;
    for (int i = 0; i < polytope.count; i++) {
        double distance = plane_distance(plane, polytope.corners[i].point);
        reaches_front |= distance > ON_PLANE;
        /* Corners on the plane go too, and come back as corners of the cap: no face is left without area. */
        fates[i] = (Fate){distance, distance < -ON_PLANE ? kept++ : -1};
    }
    if (!reaches_front) return polytope;
    if (!kept) return (Polytope){0};
    int count = kept;
    for (int i = 0; i < polytope.count; i++)
        for (int slot = 0; slot < 3 && fates[i].kept_as < 0; slot++)
            count += fates[corner_of(polytope.corners[i].twins[slot])].kept_as >= 0;
    Corner *corners = ARENA_RAW(arena, Corner, count);
    keep_corners(polytope, fates, plane, label, corners, kept);
    link_cap(polytope, fates, corners, kept, count);
    if (cap && count > kept) *cap = walk_face(arena, corners, 3 * kept + 2, NULL);
    return (Polytope){corners, count};
}

void polytope_faces(Arena *arena, Polytope polytope, Winding *faces, int count) {
    bool few[3 * ON_STACK] = {0},
                 *visited = polytope.count <= ON_STACK ? few : ARENA_NEW(arena, bool, 3 * polytope.count);
    for (int i = 0; i < count; i++) faces[i] = (Winding){0};
    for (int edge = 0; edge < 3 * polytope.count; edge++) {
        int label = visited[edge] ? -1 : label_of(polytope.corners, edge);
        if (label < 0 || label >= count) continue;
        Winding face = walk_face(arena, polytope.corners, edge, visited);
        if (!faces[label].count || winding_area(face) > winding_area(faces[label])) faces[label] = face;
    }
}

Box polytope_box(Polytope polytope) {
    Box box = box_empty();
    for (int i = 0; i < polytope.count; i++) box = box_add(box, polytope.corners[i].point);
    return box;
}
