#include "order.h"

typedef struct {
    Vec3 inside;
    int cell;
} Site;

/* The sites that lie under one node of the order, and one of the map's tree. */
typedef struct {
    int node, bsp_child;
    Site *sites;
    int count;
} Group;

static Site site_of(const CellGraph *graph, int cell) {
    int first = cell_first_gate(graph, cell), end = cell_first_gate(graph, cell + 1);
    Vec3 sum = vec3_splat(0);
    for (int i = first; i < end; i++) {
        Vec3 centre = vec3_of_floats(gate_opening(graph, graph->gates[i])->centre);
        sum = vec3_add(sum, vec3_along(centre, plane_of_floats(gate_plane(graph, graph->gates[i])).normal,
                                       -graph->epsilon));
    }
    return (Site){vec3_scale(sum, 1.0 / max_int(end - first, 1)), cell};
}

/* Puts the sites in front of `plane` first, and returns how many they are. */
static int partition_sites(Group group, Plane plane) {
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
static int divide(const CellGraph *graph, const Bsp *bsp, Group *group, Plane *plane) {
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

CellOrder order_build(Arena *arena, const CellGraph *graph, const Bsp *bsp) {
    CellOrder order = {.node_of_cell = ARENA_NEW(arena, int32_t, graph->cell_count)};
    Site *sites = ARENA_RAW(arena, Site, graph->cell_count);
    for (int cell = 0; cell < graph->cell_count; cell++) sites[cell] = site_of(graph, cell);
    ARRAY_RESERVE(arena, &order.nodes, 2 * graph->cell_count);
    ARRAY_PUSH(arena, &order.nodes, (OrderNode){0});

    ARRAY(Group) stack = {0};
    ARRAY_PUSH(arena, &stack, (Group){0, bsp->models.items[0].heads[0], sites, graph->cell_count});
    while (stack.count) {
        Group group = stack.items[--stack.count];
        if (group.count == 1) order.node_of_cell[group.sites[0].cell] = group.node;
        if (group.count <= 1) continue;
        Plane plane;
        int front = divide(graph, bsp, &group, &plane);
        for (int side = 0; side < 2; side++) {
            int count = side ? group.count - front : front;
            int child = group.bsp_child < 0 ? -1 : bsp->nodes.items[group.bsp_child].children[side];
            ARRAY_PUSH(arena, &stack, (Group){order.nodes.count, child, group.sites + side * front, count});
            ARRAY_PUSH(arena, &order.nodes,
                       (OrderNode){floats_of_plane(side ? plane_flip(plane) : plane), group.node,
                                   group.count - count});
        }
    }
    return order;
}
