#include "carved_world.h"
#include "support/files/cube_bsp.h"

#define EPSILON 1e-7
enum { SOLID_CHILD = -1, DEEPEST = 32 };

typedef struct {
    Arena *arena;
    World world;
} Carver;

static Carver start_carving(Arena *arena, BspFormatId format, Box box) {
    Carver carver = {arena, {.bsp = cube_bsp(arena, format), .box = box}};
    carver.world.bsp.nodes.count = 0;
    carver.world.bsp.leaves.count = 1;
    carver.world.bsp.visibility = (Bytes){0};
    return carver;
}

static int add_node(Carver *carver, Plane plane) {
    Bsp *bsp = &carver->world.bsp;
    Vec3 normal = plane.normal;
    ARRAY_PUSH(carver->arena, &bsp->planes,
               (BspPlane){{(float)normal.x, (float)normal.y, (float)normal.z}, (float)plane.dist, 3});
    ARRAY_PUSH(carver->arena, &bsp->nodes, (BspNode){.plane = bsp->planes.count - 1});
    return bsp->nodes.count - 1;
}

static int join(Carver *carver, int node, int front, int back) {
    carver->world.bsp.nodes.items[node].children[0] = front;
    carver->world.bsp.nodes.items[node].children[1] = back;
    return node;
}

static int add_leaf(Carver *carver, int cluster) {
    ARRAY_PUSH(carver->arena, &carver->world.bsp.leaves,
               (BspLeaf){.contents = CONTENTS_EMPTY, .vis_offset = -1});
    ARRAY_PUSH(carver->arena, &carver->world.portals.leaf_clusters, cluster);
    return -carver->world.bsp.leaves.count;
}

/* With `detail`, that plane divides it. */
static int add_cluster(Carver *carver, const Plane *detail) {
    int cluster = carver->world.portals.cluster_count++;
    if (!detail) return add_leaf(carver, cluster);
    int node = add_node(carver, *detail), front = add_leaf(carver, cluster);
    return join(carver, node, front, add_leaf(carver, cluster));
}

static int cluster_under(const World *world, int child) {
    if (child < 0) return child == SOLID_CHILD ? -1 : world->portals.leaf_clusters.items[-2 - child];
    const int32_t *children = world->bsp.nodes.items[child].children;
    bool two_leaves = children[0] < SOLID_CHILD && children[1] < SOLID_CHILD;
    return two_leaves && cluster_under(world, children[0]) == cluster_under(world, children[1])
               ? cluster_under(world, children[0])
               : -1;
}

/* Passes a winding down the subtree in front of it, and each piece then down the one behind. */
static void filter_portal(Carver *carver, Winding winding, int front, int back) {
    World *world = &carver->world;
    if (winding.count < 3 || front == SOLID_CHILD || back == SOLID_CHILD) return;
    Portal portal = {winding, {cluster_under(world, front), cluster_under(world, back)}};
    if (portal.clusters[0] >= 0 && portal.clusters[1] >= 0) {
        ARRAY_PUSH(carver->arena, &world->portals.portals, portal);
        return;
    }
    bool in_front = portal.clusters[0] < 0;
    const BspNode *node = &world->bsp.nodes.items[in_front ? front : back];
    WindingHalves halves =
        winding_split(carver->arena, winding, bsp_plane(&world->bsp, node->plane), EPSILON);
    for (int side = 0; side < 2; side++)
        filter_portal(carver, side ? halves.back : halves.front, in_front ? node->children[side] : front,
                      in_front ? back : node->children[side]);
}

/* The subtree is what lies behind all of `walls`. */
static void make_portals(Carver *carver, int child, Plane *walls, int wall_count) {
    const World *world = &carver->world;
    if (child < 0 || cluster_under(world, child) >= 0) return;
    const BspNode *node = &world->bsp.nodes.items[child];
    Plane plane = bsp_plane(&world->bsp, node->plane);
    Winding winding = winding_from_plane(carver->arena, plane, box_grow(world->box, 1));
    for (int i = 0; i < wall_count && winding.count; i++)
        winding = winding_keep_back(carver->arena, winding, walls[i], EPSILON);
    filter_portal(carver, winding, node->children[0], node->children[1]);
    for (int side = 0; side < 2; side++) {
        walls[wall_count] = side ? plane : plane_flip(plane);
        make_portals(carver, node->children[side], walls, wall_count + 1);
    }
}

static World finish_carving(Carver *carver, int root) {
    World *world = &carver->world;
    Plane walls[6 + DEEPEST];
    for (int axis = 0; axis < 3; axis++) {
        walls[2 * axis] = (Plane){vec3_axis(axis, 1), world->box.max.at[axis]};
        walls[2 * axis + 1] = (Plane){vec3_axis(axis, -1), -world->box.min.at[axis]};
    }
    make_portals(carver, root, walls, 6);
    world->bsp.models.items[0].heads[0] = root;
    world->bsp.models.items[0].leaf_count = world->bsp.leaves.count - 1;
    return *world;
}

static int plan_width(const char *plan) { return (int)strcspn(plan, "\n"); }

static int carve_plan(Carver *carver, const char *plan, Box box) {
    Vec3 size = box_size(box);
    int axis = size.y > size.x, tiles = (int)size.at[axis] / TILE_SIZE;
    if (tiles == 1) {
        char tile = plan[(int)box.min.y / TILE_SIZE * (plan_width(plan) + 1) + (int)box.min.x / TILE_SIZE];
        Plane level = {vec3_axis(2, 1), 0.25 * TILE_SIZE};
        return tile == '#' ? SOLID_CHILD : add_cluster(carver, tile == ':' ? &level : NULL);
    }
    Box front = box, back = box;
    front.min.at[axis] = back.max.at[axis] = box.min.at[axis] + (tiles >> 1) * TILE_SIZE;
    int node = add_node(carver, (Plane){vec3_axis(axis, 1), front.min.at[axis]});
    int in_front = carve_plan(carver, plan, front);
    return join(carver, node, in_front, carve_plan(carver, plan, back));
}

World world_from_plan(Arena *arena, BspFormatId format, const char *plan) {
    int width = plan_width(plan), height = (int)strlen(plan) / (width + 1);
    Box box = {vec3_splat(0), vec3_scale(vec3(width, height, 1), TILE_SIZE)};
    Carver carver = start_carving(arena, format, box);
    return finish_carving(&carver, carve_plan(&carver, plan, box));
}

Vec3 plan_point(const char *plan, char letter) {
    int at = (int)(strchr(plan, letter) - plan), stride = plan_width(plan) + 1, row = at / stride;
    return vec3_scale(vec3(at % stride + 0.5, row + 0.5, 0.5), TILE_SIZE);
}

Vec3 random_point_in(Test *t, Box box) {
    Vec3 point;
    for (int axis = 0; axis < 3; axis++) point.at[axis] = test_random(t, box.min.at[axis], box.max.at[axis]);
    return point;
}

static Plane random_plane(Test *t, const WorldRecipe *recipe, const Vec3 *points, int count) {
    Box box = box_empty();
    for (int i = 0; i < count; i++) box = box_add(box, points[i]);
    Vec3 through = vec3_lerp(winding_centre((Winding){points, count}), points[0], 0.3);
    int axis = vec3_major_axis(box_size(box));
    Plane plane = {vec3_axis(axis, 1), through.at[axis]};
    if (test_random(t, 0, 1) < recipe->slanted_share) {
        plane.normal =
            vec3_unit(vec3_add(plane.normal, random_point_in(t, (Box){vec3_splat(-1), vec3_splat(1)})));
        plane.dist = vec3_dot(plane.normal, through);
    } else if (recipe->grid) {
        plane.dist = recipe->grid * floor(plane.dist / recipe->grid + 0.5);
    }
    return plane;
}

/* `points` are scattered through the subtree's space, so a plane that divides them divides it. */
static int carve_at_random(Carver *carver, Test *t, const WorldRecipe *recipe, Vec3 *points, int count,
                           int depth) {
    Plane plane = random_plane(t, recipe, points, count);
    int front = 0;
    for (int i = 0; i < count; i++) {
        Vec3 point = points[i];
        if (plane_distance(plane, point) <= 0) continue;
        points[i] = points[front];
        points[front++] = point;
    }
    bool divides = front > 1 && front < count - 1;
    if (divides && depth < recipe->depth) {
        int node = add_node(carver, plane),
            in_front = carve_at_random(carver, t, recipe, points, front, depth + 1);
        return join(carver, node, in_front,
                    carve_at_random(carver, t, recipe, points + front, count - front, depth + 1));
    }
    if (test_random(t, 0, 1) < recipe->solid_share) return SOLID_CHILD;
    return add_cluster(carver, divides && test_random(t, 0, 1) < recipe->detail_share ? &plane : NULL);
}

World world_at_random(Test *t, WorldRecipe recipe) {
    int count = 24 << recipe.depth;
    Vec3 *points = ARENA_RAW(t->arena, Vec3, count);
    for (int i = 0; i < count; i++) points[i] = random_point_in(t, recipe.box);
    Carver carver = start_carving(t->arena, BSP_2, recipe.box);
    return finish_carving(&carver, carve_at_random(&carver, t, &recipe, points, count, 0));
}

bool world_sees(Arena *arena, const Bsp *bsp, Vec3 from, Vec3 to) {
    int viewer = bsp_leaf_at(bsp, 0, from), bit = bsp_leaf_at(bsp, 0, to) - 1;
    uint8_t *row = ARENA_RAW(arena, uint8_t, bsp_vis_row_size(bsp));
    return viewer > 0 && bit >= 0 && bsp_vis_row(bsp, viewer, row) && row[bit / 8] >> bit % 8 & 1;
}
