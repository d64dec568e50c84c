/* Entities that make clusters see more than the portals allow. */
#include "core/base/name_index.h"
#include "steps.h"

enum { NO_CLUSTER = -1, MAX_NEIGHBOUR_STEPS = 16 };

typedef struct {
    Arena *arena;
    const BitMatrix *pvs;
    const Bsp *bsp;
    const PortalGraph *portals;
    Diag *diag;
    NameIndex leaves; /* the last info_leaf of each name */
} Overrides;

static int cluster_of(const Overrides *overrides, const Entity *entity) {
    Vec3 origin = entity_vector(entity, "origin");
    const IntArray *clusters = &overrides->portals->leaf_clusters;
    int leaf = bsp_leaf_at(overrides->bsp, 0, origin);
    if (leaf >= 1 && leaf <= clusters->count && clusters->items[leaf - 1] != NO_CLUSTER)
        return clusters->items[leaf - 1];
    diag_warning(diag_at(overrides->diag, origin), entity->source, "entity-in-solid",
                 "%s at " VEC3_FORMAT " is inside a wall, so it has no effect; move it into the open",
                 entity_class(entity), VEC3_ARGS(origin));
    return NO_CLUSTER;
}

static void apply_overview_point(const Overrides *overrides, const Entity *entity) {
    int cluster = cluster_of(overrides, entity);
    if (cluster == NO_CLUSTER) return;
    bool seen_by_all = entity_int(entity, "reverse", 0) != 0;
    for (int other = 0; other < overrides->pvs->size; other++)
        matrix_set(overrides->pvs, seen_by_all ? other : cluster, seen_by_all ? cluster : other);
}

/* Shows `shown` to `start` and to the clusters up to `steps` portals from it. */
static void show_around(const Overrides *overrides, int start, int steps, int shown) {
    const PortalGraph *graph = overrides->portals;
    ArenaMark mark = arena_mark(overrides->arena);
    uint8_t *ring = ARENA_NEW(overrides->arena, uint8_t, graph->cluster_count); /* 1 + steps from the start */
    ring[start] = 1;
    for (int step = 1; step <= steps; step++)
        for (int i = 0; i < graph->portals.count; i++) {
            const int *ends = graph->portals.items[i].clusters;
            for (int side = 0; side < 2; side++)
                if (ring[ends[side]] == step && !ring[ends[!side]]) ring[ends[!side]] = (uint8_t)(step + 1);
        }
    for (int cluster = 0; cluster < graph->cluster_count; cluster++)
        if (ring[cluster]) matrix_set(overrides->pvs, cluster, shown);
    arena_rewind(overrides->arena, mark);
}

static void apply_info_portal(const Overrides *overrides, const Entity *entity) {
    const char *name = entity_text(entity, "target");
    int target = name_index_find(&overrides->leaves, name);
    if (target < 0) {
        diag_warning(diag_at(overrides->diag, entity_vector(entity, "origin")), entity->source,
                     "missing-target",
                     "info_portal at " VEC3_FORMAT " has the target \"%s\", but no info_leaf has that "
                     "targetname, so it has no effect",
                     VEC3_ARGS(entity_vector(entity, "origin")), name);
        return;
    }
    int from = cluster_of(overrides, entity);
    int shown = cluster_of(overrides, &overrides->bsp->entities.items[target]);
    if (from != NO_CLUSTER && shown != NO_CLUSTER)
        show_around(overrides, from, min_int(entity_int(entity, "neighbor", 0), MAX_NEIGHBOUR_STEPS), shown);
}

void overrides_apply(Arena *arena, const BitMatrix *pvs, const Bsp *bsp, const PortalGraph *portals,
                     Diag *diag) {
    Overrides overrides = {arena, pvs, bsp, portals, diag};
    for (int i = 0; i < bsp->entities.count; i++) {
        const Entity *entity = &bsp->entities.items[i];
        if (entity_is(entity, "info_leaf") && entity_has(entity, "targetname"))
            name_index_set(arena, &overrides.leaves, entity_text(entity, "targetname"), i);
    }
    for (int i = 0; i < bsp->entities.count; i++) {
        const Entity *entity = &bsp->entities.items[i];
        if (entity_is(entity, "info_overview_point")) apply_overview_point(&overrides, entity);
        if (entity_is(entity, "info_portal")) apply_info_portal(&overrides, entity);
    }
}
