/* Planes by number, so that "the same plane" is a comparison of integers. Plane id ^ 1 is plane id
 * flipped, and the even one faces along the positive side of its major axis, as engines want. */
#pragma once
#include "mapcore/array.h"
#include "mapcore/hash.h"
#include "mapcore/plane.h"

typedef ARRAY(Plane) Planes;

/* Set the tolerances and leave the rest zero. */
typedef struct {
    double normal_epsilon; /* per component; also how near an axis a normal snaps to it */
    double dist_epsilon;   /* measured at the point given, so that it means the same far from the origin */
    Planes planes;
    HashIndex index;
} PlaneSet;

/* Planes of different families can be kept in different sets, and so be added by different threads. Two
 * normals within the tolerance are of one family, but for a few in a thousand that are far apart in it. */
enum { AXIAL_FAMILIES = 3, PLANE_FAMILIES = 16 };
int plane_family(Vec3 normal, double normal_epsilon);

/* The plane through `point` with the unit `normal`, or the nearest one within the tolerances. */
int plane_set_add(Arena *arena, PlaneSet *set, Vec3 normal, Vec3 point);
