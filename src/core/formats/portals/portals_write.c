/* The .prt file: counts, then a line for each portal with its two clusters and its corners. */
#include "core/base/system/gathering.h"
#include "mapcore/portals.h"

enum { DECIMALS = 6 };

static void write_count(Writer *out, int count, const char *after) {
    write_decimal(out, count, 0);
    write_text(out, after);
}

typedef struct {
    const PortalGraph *graph;
    PortalDialect dialect;
} Encoding;

static void write_portal(Writer *out, const void *context, int index) {
    const Portal *portal = &((const Encoding *)context)->graph->portals.items[index];
    PortalDialect dialect = ((const Encoding *)context)->dialect;
    write_count(out, portal->winding.count, " ");
    for (int side = 0; side < 2; side++) write_count(out, portal->clusters[side], " ");
    if (dialect == PORTALS_QUAKE3) write_text(out, "0 ");
    for (int i = 0; i < portal->winding.count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            write_8(out, axis ? ' ' : '(');
            write_decimal(out, portal->winding.points[i].at[axis], DECIMALS);
        }
        write_text(out, ") ");
    }
    write_8(out, '\n');
}

static bool clusters_are_leaves(const PortalGraph *graph) {
    for (int i = 0; i < graph->leaf_clusters.count; i++)
        if (graph->leaf_clusters.items[i] != i) return false;
    return graph->leaf_clusters.count == graph->cluster_count;
}

Bytes portals_encode(Arena *arena, const PortalGraph *graph, PortalDialect dialect) {
    return portals_encode_shared(arena, NULL, graph, dialect);
}

Bytes portals_encode_shared(Arena *arena, Worker *worker, const PortalGraph *graph, PortalDialect dialect) {
    IntArray *members = ARENA_NEW(arena, IntArray, graph->cluster_count);
    for (int leaf = 0; leaf < graph->leaf_clusters.count; leaf++)
        if (graph->leaf_clusters.items[leaf] >= 0)
            ARRAY_PUSH(arena, &members[graph->leaf_clusters.items[leaf]], leaf);

    Writer out = {.arena = arena};
    bool lists_members = dialect == PORTALS_PRT && !clusters_are_leaves(graph);
    if (dialect == PORTALS_PRT || dialect == PORTALS_CLUSTERS || dialect == PORTALS_QUAKE3)
        write_text(&out, lists_members ? "PRT2\n" : "PRT1\n");
    if (lists_members) write_count(&out, graph->leaf_clusters.count, "\n");
    write_count(&out, graph->cluster_count, "\n");
    write_count(&out, graph->portals.count, "\n");
    if (dialect == PORTALS_QUAKE3) write_text(&out, "0\n");
    for (int i = 0; dialect == PORTALS_ZHLT && i < graph->cluster_count; i++)
        write_count(&out, members[i].count, "\n");
    write_items_shared(&out, worker, graph->portals.count, write_portal, &(Encoding){graph, dialect});
    for (int i = 0; lists_members && i < graph->cluster_count; i++) {
        for (int j = 0; j < members[i].count; j++) write_count(&out, members[i].items[j], " ");
        write_text(&out, "-1\n");
    }
    return bytes_of(&out.bytes);
}
