/* A BSP tree gives a near-to-far order from any point (Fuchs, Kedem and Naylor, "On Visible Surface
 * Generation by A Priori Tree Structures", 1980). This one is the map's own, cut down to the planes that part
 * one cluster's middle from another's. */
#include "order.h"

typedef struct {
    Vec3 inside;
    int cluster;
} Site;

/* The sites that lie under one node of the order, and one of the map's tree. */
typedef struct {
    int node, bsp_child;
    Site *sites;
    int count;
} SiteGroup;

static Site site_of(const FlowGraph *graph, int cluster) {
    int first = cluster_first_portal(graph, cluster), end = cluster_first_portal(graph, cluster + 1);
    Vec3 sum = vec3_splat(0);
    for (int i = first; i < end; i++) {
        Vec3 centre = vec3_of_floats(undirected(graph, graph->portals[i])->centre);
        sum =
            vec3_add(sum, vec3_along(centre, plane_of_floats(directed_plane(graph, graph->portals[i])).normal,
                                     -graph->epsilon));
    }
    return (Site){vec3_scale(sum, 1.0 / max_int(end - first, 1)), cluster};
}

/* Puts the sites in front of `plane` first, and returns how many they are. */
static int partition_sites(SiteGroup group, Plane plane) {
    int front = 0;
    for (int i = 0; i < group.count; i++) {
        Site site = group.sites[i];
        if (plane_distance(plane, site.inside) < 0) continue;
        group.sites[i] = group.sites[front];
        group.sites[front++] = site;
    }
    return front;
}

/* Goes down the map's tree to the first plane that divides the group, and returns the size of the front
 * half. If there is none, any halves will do. */
static int divide(const FlowGraph *graph, const Bsp *bsp, SiteGroup *group, Plane *plane) {
    while (group->bsp_child >= 0) {
        const BspNode *node = &bsp->nodes.items[group->bsp_child];
        *plane = bsp_plane(bsp, node->plane);
        plane->dist = -plane_distance(*plane, graph->origin);
        int front = partition_sites(*group, *plane);
        if (front > 0 && front < group->count) return front;
        group->bsp_child = node->children[front == 0];
    }
    *plane = (Plane){vec3_splat(0), 1};
    return group->count / 2;
}

ClusterOrder order_build(Arena *arena, const FlowGraph *graph, const Bsp *bsp) {
    ClusterOrder order = {.node_of_cluster = ARENA_NEW(arena, int32_t, graph->cluster_count)};
    Site *sites = ARENA_RAW(arena, Site, graph->cluster_count);
    for (int cluster = 0; cluster < graph->cluster_count; cluster++) sites[cluster] = site_of(graph, cluster);
    ARRAY_RESERVE(arena, &order.nodes, 2 * graph->cluster_count);
    ARRAY_PUSH(arena, &order.nodes, (OrderNode){0});

    ARRAY(SiteGroup) stack = {0};
    ARRAY_PUSH(arena, &stack, (SiteGroup){0, bsp->models.items[0].heads[0], sites, graph->cluster_count});
    while (stack.count) {
        SiteGroup group = stack.items[--stack.count];
        if (group.count == 1) order.node_of_cluster[group.sites[0].cluster] = group.node;
        if (group.count <= 1) continue;
        Plane plane;
        int front = divide(graph, bsp, &group, &plane);
        for (int half = 0; half < 2; half++) {
            int count = half ? group.count - front : front;
            int child = group.bsp_child < 0 ? -1 : bsp->nodes.items[group.bsp_child].children[half];
            ARRAY_PUSH(arena, &stack,
                       (SiteGroup){order.nodes.count, child, group.sites + half * front, count});
            ARRAY_PUSH(arena, &order.nodes,
                       (OrderNode){floats_of_plane(half ? plane_flip(plane) : plane), group.node,
                                   group.count - count});
        }
    }
    return order;
}
