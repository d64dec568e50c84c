/* A .prt does not say which .bsp it belongs to, and a stale one gives visibility that hides the wrong things.
 * So a point on each side of each portal is dropped through the tree, to see that it lands in the cluster
 * named. */
#include "portals_fit.h"

/* Rounding can move the centre of a narrower portal out of its clusters. */
#define MIN_TELLING_WIDTH 1.0
/* Clear of the rounding of a .bsp's planes, yet inside nearly any cluster. */
#define INSIDE_DEPTH 0.02
/* Compilers take planes this near to each other for one. */
#define SLIVER_DEPTH 0.2

enum { PORTALS_PER_STEP = 128 };

static Vec3 point_beside(const Portal *portal, int side, double depth) {
    Vec3 front = vec3_unit(winding_area_vector(portal->winding));
    return vec3_along(winding_centre(portal->winding), front, side ? -depth : depth);
}

/* Detail may fill a cluster right up to its portals, so solid leaves tell nothing. */
static bool may_be_in(const PortalGraph *graph, int leaf, int cluster) {
    return leaf < 1 || leaf > graph->leaf_clusters.count || graph->leaf_clusters.items[leaf - 1] < 0 ||
           graph->leaf_clusters.items[leaf - 1] == cluster;
}

/* Gives up, and says yes, where too many planes meet. */
static bool is_near_cluster(const PortalGraph *graph, const Bsp *bsp, Vec3 point, int cluster) {
    enum { MAX_BRANCHES = 64 };
    int stack[MAX_BRANCHES] = {bsp->models.items[0].heads[0]};
    for (int depth = 1; depth;) {
        int at = stack[--depth];
        while (at >= 0 && depth < MAX_BRANCHES) {
            const BspNode *node = &bsp->nodes.items[at];
            double height = plane_distance(bsp_plane(bsp, node->plane), point);
            if (fabs(height) < SLIVER_DEPTH) stack[depth++] = node->children[height >= 0];
            at = node->children[height < 0];
        }
        if (at >= 0 || may_be_in(graph, -1 - at, cluster)) return true;
    }
    return false;
}

/* A cluster can be too thin to hold a point. Then it must be near, and the portal not turned round. */
static bool side_fits(const PortalGraph *graph, const Bsp *bsp, const Portal *portal, int side) {
    if (may_be_in(graph, bsp_leaf_at(bsp, 0, point_beside(portal, side, INSIDE_DEPTH)),
                  portal->clusters[side]))
        return true;
    int beyond = bsp_leaf_at(bsp, 0, point_beside(portal, side, SLIVER_DEPTH));
    bool turned = beyond >= 1 && beyond <= graph->leaf_clusters.count &&
                  graph->leaf_clusters.items[beyond - 1] == portal->clusters[!side];
    return !turned && is_near_cluster(graph, bsp, winding_centre(portal->winding), portal->clusters[side]);
}

typedef struct {
    const PortalGraph *graph;
    const Bsp *bsp;
    int *misfits; /* by step: its first, or -1 */
} Fitting;

static void fit_portals(void *context, int step, Arena *arena) {
    const Fitting *fitting = context;
    const PortalGraph *graph = fitting->graph;
    int end = min_int((step + 1) * PORTALS_PER_STEP, graph->portals.count), misfit = -1;
    for (int i = step * PORTALS_PER_STEP; i < end && misfit < 0; i++) {
        const Portal *portal = &graph->portals.items[i];
        double length = vec3_length(box_size(winding_box(portal->winding)));
        if (winding_area(portal->winding) <= MIN_TELLING_WIDTH * length) continue;
        if (!side_fits(graph, fitting->bsp, portal, 0) || !side_fits(graph, fitting->bsp, portal, 1))
            misfit = i;
    }
    fitting->misfits[step] = misfit;
    (void)arena;
}

int portals_find_misfit(Arena *arena, Pool *pool, const PortalGraph *graph, const Bsp *bsp) {
    int steps = (graph->portals.count + PORTALS_PER_STEP - 1) / PORTALS_PER_STEP;
    Fitting fitting = {graph, bsp, ARENA_RAW(arena, int, steps)};
    pool_steps(arena, pool, steps, fit_portals, &fitting);
    for (int i = 0; i < steps; i++)
        if (fitting.misfits[i] >= 0) return fitting.misfits[i];
    return -1;
}

/* A point inside a cluster. */
typedef struct {
    Vec3 at;
    int cluster, portal_count;
} Marker;

typedef struct {
    int node;         /* as a node's child */
    int first, count; /* the markers in it */
    int cluster;      /* -1 until it is known */
} Subtree;

/* A sliver along a wall may be thinner than the usual depth. */
static Vec3 point_inside(const Bsp *bsp, const Portal *portal, int side) {
    Vec3 deep = point_beside(portal, side, INSIDE_DEPTH),
         shallow = point_beside(portal, side, INSIDE_DEPTH / 20);
    return !bsp_leaf_at(bsp, 0, deep) && bsp_leaf_at(bsp, 0, shallow) ? shallow : deep;
}

/* Clusters are convex, so the mean of points inside one is inside it. */
static int make_markers(const PortalGraph *graph, const Bsp *bsp, Marker *markers) {
    for (int i = 0; i < graph->portals.count; i++)
        for (int side = 0; side < 2; side++) {
            Marker *marker = &markers[graph->portals.items[i].clusters[side]];
            marker->at = vec3_add(marker->at, point_inside(bsp, &graph->portals.items[i], side));
            marker->portal_count++;
        }
    int count = 0;
    for (int i = 0; i < graph->cluster_count; i++) {
        Marker sum = markers[i];
        if (sum.portal_count)
            markers[count++] = (Marker){vec3_scale(sum.at, 1.0 / sum.portal_count), i, sum.portal_count};
    }
    return count;
}

/* Puts the markers in front of `plane` first, and returns how many they are. */
static int partition(Marker *markers, int count, Plane plane) {
    int front = 0;
    for (int i = 0; i < count; i++) {
        Marker marker = markers[i];
        if (plane_distance(plane, marker.at) < 0) continue;
        markers[i] = markers[front];
        markers[front++] = marker;
    }
    return front;
}

/* Each cluster is a subtree, so a subtree that holds one marker belongs to that marker's cluster. */
void portals_place_leaves(Arena *arena, PortalGraph *graph, const Bsp *bsp) {
    Marker *markers = ARENA_NEW(arena, Marker, graph->cluster_count);
    ARRAY(Subtree) stack = {0};
    Subtree world = {bsp->models.items[0].heads[0], 0, make_markers(graph, bsp, markers), -1};
    ARRAY_PUSH(arena, &stack, world);
    while (stack.count) {
        Subtree tree = stack.items[--stack.count];
        if (tree.node == -1) continue; /* the solid leaf */
        if (tree.cluster < 0 && !tree.count) tree.cluster = graph->cluster_count++;
        if (tree.cluster < 0 && (tree.count == 1 || tree.node < 0))
            tree.cluster = markers[tree.first].cluster;
        if (tree.node < 0) {
            int index = -2 - tree.node;
            if (index < graph->leaf_clusters.count) graph->leaf_clusters.items[index] = tree.cluster;
            continue;
        }
        const BspNode *node = &bsp->nodes.items[tree.node];
        int front = partition(markers + tree.first, tree.count, bsp_plane(bsp, node->plane));
        ARRAY_PUSH(arena, &stack,
                   (Subtree){node->children[1], tree.first + front, tree.count - front, tree.cluster});
        ARRAY_PUSH(arena, &stack, (Subtree){node->children[0], tree.first, front, tree.cluster});
    }
}
