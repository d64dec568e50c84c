#include "mapcore/winding.h"
#include "test.h"

#define EPSILON 1e-6
enum { TRIALS = 500 };

static Box box_of_radius(double radius) { return (Box){vec3_splat(-radius), vec3_splat(radius)}; }
static Plane x_plane(double dist) { return (Plane){vec3(1, 0, 0), dist}; }

static Plane random_plane(Test *t) {
    Vec3 normal;
    for (int axis = 0; axis < 3; axis++) normal.at[axis] = test_random(t, -1, 1);
    return (Plane){vec3_unit(normal), test_random(t, -50, 50)};
}

static bool has_point(Winding winding, Vec3 point) {
    for (int i = 0; i < winding.count; i++)
        if (vec3_near(winding.points[i], point, 0)) return true;
    return false;
}

static bool same_points(Winding a, Winding b) {
    for (int i = 0; i < a.count; i++)
        if (!has_point(b, a.points[i])) return false;
    return a.count == b.count;
}

static void test_measures(Test *t, Winding square) {
    test_case(t, "a square's measures");
    EXPECT(t, vec3_near(winding_area_vector(square), vec3(0, 0, 400), 0));
    EXPECT(t, vec3_near(winding_area_vector(winding_reverse(t->arena, square)), vec3(0, 0, -400), 0));
    EXPECT(t, vec3_near(winding_centre(square), vec3(0, 0, 3), 0));
    EXPECT(t, vec3_near(box_size(winding_box(square)), vec3(20, 20, 0), 0));

    test_case(t, "seen from above, a floor's corners run clockwise");
    Vec3 first = vec3_sub(square.points[1], square.points[0]),
         second = vec3_sub(square.points[2], square.points[1]);
    EXPECT(t, vec3_cross(first, second).z < 0);

    test_case(t, "an empty winding stays empty");
    WindingHalves halves = winding_split(t->arena, (Winding){0}, x_plane(0), EPSILON);
    EXPECT_EQ(t, halves.front.count + halves.back.count, 0);
    EXPECT_EQ(t, winding_keep_back(t->arena, (Winding){0}, x_plane(0), EPSILON).count, 0);
    EXPECT_EQ(t, winding_area((Winding){0}), 0);
}

static void test_known_cuts(Test *t, Winding square) {
    const struct {
        const char *name;
        Plane plane;
        Side side;
        int front, back, kept; /* corners */
        double back_area;
    } cases[] = {
        {"across", x_plane(5), SIDE_BOTH, 4, 4, 4, 300},
        {"clear behind", x_plane(-11), SIDE_FRONT, 4, 0, 0, 0},
        {"along an edge", x_plane(10), SIDE_BACK, 0, 4, 4, 400},
        {"within epsilon of an edge", x_plane(10 - EPSILON / 2), SIDE_BACK, 0, 4, 4, 400},
        {"through two corners", {vec3_unit(vec3(1, 1, 0)), 0}, SIDE_BOTH, 3, 3, 3, 200},
        {"off one corner", {vec3_unit(vec3(1, 1, 0)), sqrt(50)}, SIDE_BOTH, 3, 5, 5, 350},
        {"in its own plane", {vec3(0, 0, 1), 3}, SIDE_ON, 0, 0, 4, 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_case(t, "a cut %s", cases[i].name);
        WindingHalves halves = winding_split(t->arena, square, cases[i].plane, EPSILON);
        EXPECT_EQ(t, winding_side(square, cases[i].plane, EPSILON), cases[i].side);
        EXPECT_EQ(t, halves.front.count, cases[i].front);
        EXPECT_EQ(t, halves.back.count, cases[i].back);
        EXPECT_NEAR(t, winding_area(halves.back), cases[i].back_area, 1e-9);
        EXPECT_EQ(t, winding_keep_back(t->arena, square, cases[i].plane, EPSILON).count, cases[i].kept);
    }
}

static void test_random_cuts(Test *t) {
    test_case(t, "a plane's winding lies on it and faces its way");
    for (int i = 0; i < TRIALS; i++) {
        Plane plane = random_plane(t);
        Winding winding = winding_from_plane(t->arena, plane, box_of_radius(100));
        EXPECT_EQ(t, winding_side(winding, plane, 1e-9), SIDE_ON);
        EXPECT(t, vec3_near(vec3_unit(winding_area_vector(winding)), plane.normal, 1e-9));
    }

    test_case(t, "halves add up, keep to their sides, and have the same bits however they are cut");
    for (int i = 0; i < TRIALS; i++) {
        Winding winding = winding_from_plane(t->arena, random_plane(t), box_of_radius(100));
        for (int cuts = 0; cuts < 4 && winding.count; cuts++) {
            Plane plane = random_plane(t);
            WindingHalves halves = winding_split(t->arena, winding, plane, EPSILON);
            EXPECT_NEAR(t, winding_area(halves.front) + winding_area(halves.back), winding_area(winding),
                        1e-7);
            EXPECT(t, !(winding_side(halves.front, plane, EPSILON) & SIDE_BACK));
            EXPECT(t, !(winding_side(halves.back, plane, EPSILON) & SIDE_FRONT));
            Winding reversed = winding_reverse(t->arena, winding);
            EXPECT(t, same_points(winding_split(t->arena, reversed, plane_flip(plane), EPSILON).front,
                                  halves.back));
            winding = winding_keep_back(t->arena, winding, plane, EPSILON);
            EXPECT(t, same_points(winding, halves.back));
        }
    }

    test_case(t, "a cut by an axial plane lands exactly on it");
    for (int i = 0; i < TRIALS; i++) {
        Winding winding = winding_from_plane(t->arena, random_plane(t), box_of_radius(100));
        double dist = test_random(t, -50, 50);
        WindingHalves halves = winding_split(t->arena, winding, x_plane(dist), EPSILON);
        if (halves.front.count && halves.back.count) EXPECT_EQ(t, winding_box(halves.back).max.x, dist);
    }
}

void test_winding(Test *t) {
    Winding square = winding_from_plane(t->arena, (Plane){vec3(0, 0, 1), 3}, box_of_radius(10));
    test_measures(t, square);
    test_known_cuts(t, square);
    test_random_cuts(t);

    test_case(t, "a winding that crosses the plane four times has room for every cut");
    const Vec3 zigzag[] = {vec3(-1, 0, 0), vec3(1, 1, 0), vec3(-1, 2, 0), vec3(1, 3, 0)};
    WindingHalves halves = winding_split(t->arena, (Winding){zigzag, 4}, x_plane(0), EPSILON);
    EXPECT(t, halves.front.count == 6 && halves.back.count == 6);
}
