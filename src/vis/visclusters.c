/* func_viscluster: a mapper's promise that the clusters in a volume all see about the same. They become a
 * group, which shares one row, so the flow need not start from the portals inside it. mapcsg leaves the
 * volume's planes in the entity's keys. */
#include "core/formats/entities/entity_kinds.h"
#include "steps.h"

typedef struct {
    int brush;
    Plane plane;
} BoundingSide;

typedef ARRAY(BoundingSide) Volume;

bool is_viscluster(const Entity *entity) {
    return entity_has(entity, VISCLUSTER_KEY) ||
           (entity_is(entity, VISCLUSTER_CLASS) && entity_model(entity) > 0);
}

static int compare_brushes(const void *a, const void *b, const void *context) {
    (void)context;
    return ((const BoundingSide *)a)->brush - ((const BoundingSide *)b)->brush;
}

static Volume read_volume(Arena *arena, const Entity *entity) {
    Volume volume = {0};
    for (int i = 0; i < entity->pairs.count; i++) {
        const KeyValue *pair = &entity->pairs.items[i];
        double numbers[5];
        if (text_starts(pair->key, VISCLUSTER_SIDE_PREFIX) && text_scan_numbers(pair->value, numbers, 5) == 5)
            ARRAY_PUSH(arena, &volume,
                       (BoundingSide){(int)clamp_to(numbers[0], 0, 1e9),
                                      {vec3(numbers[1], numbers[2], numbers[3]), numbers[4]}});
    }
    array_sort(arena, volume.items, volume.count, sizeof *volume.items, compare_brushes, NULL);
    return volume;
}

static bool volume_holds(const Volume *volume, Vec3 point) {
    bool is_inside = true;
    for (int i = 0; i < volume->count; i++) {
        is_inside &= plane_distance(volume->items[i].plane, point) <= 0;
        if (i + 1 < volume->count && volume->items[i + 1].brush == volume->items[i].brush) continue;
        if (is_inside) return true;
        is_inside = true;
    }
    return false;
}

/* Another compiler leaves it a brush entity. */
static bool covers(const Bsp *bsp, const Entity *entity, const Volume *volume, Vec3 point) {
    int model = entity_model(entity);
    if (model < 1) return volume_holds(volume, point);
    return box_holds(box_move(bsp->models.items[model].box, entity_vector(entity, "origin")), point);
}

static const Box *cluster_boxes(Arena *arena, const Bsp *bsp, const PortalGraph *portals) {
    Box *boxes = ARENA_RAW(arena, Box, portals->cluster_count);
    for (int i = 0; i < portals->cluster_count; i++) boxes[i] = box_empty();
    for (int i = 0; i < portals->leaf_clusters.count; i++) {
        int cluster = portals->leaf_clusters.items[i];
        if (cluster >= 0) boxes[cluster] = box_union(boxes[cluster], bsp->leaves.items[i + 1].box);
    }
    return boxes;
}

ClusterGroups groups_find(Arena *arena, const Bsp *bsp, const PortalGraph *portals, Diag *diag) {
    int count = 0, *groups = NULL;
    const Box *boxes = NULL;
    for (int k = 0; k < bsp->entities.count; k++) {
        const Entity *entity = &bsp->entities.items[k];
        if (!is_viscluster(entity)) continue;
        if (!groups) {
            boxes = cluster_boxes(arena, bsp, portals);
            groups = ARENA_RAW(arena, int, portals->cluster_count);
            memset(groups, -1, (size_t)portals->cluster_count * sizeof *groups);
        }
        Volume volume = read_volume(arena, entity);
        int covered = 0;
        for (int i = 0; i < portals->cluster_count; i++) {
            if (groups[i] >= 0 || box_is_empty(boxes[i]) ||
                !covers(bsp, entity, &volume, box_centre(boxes[i])))
                continue;
            groups[i] = count;
            covered++;
        }
        count++;
        if (covered > 1)
            diag_info(diag, "a " VISCLUSTER_CLASS " joins %d clusters", covered);
        else
            diag_note(diag, entity->source, "key-without-effect",
                      "this " VISCLUSTER_CLASS
                      " holds the middles of fewer than two clusters, so it joins nothing; make it larger");
    }
    return (ClusterGroups){count, groups};
}

void groups_join(Arena *scratch, ClusterGroups groups, const BitMatrix *pvs) {
    if (!groups.count) return;
    size_t words = (size_t)groups.count * (size_t)pvs->row_words;
    BitMatrix members = {ARENA_NEW(scratch, uint64_t, words), pvs->size, pvs->row_words};
    BitMatrix sights = {ARENA_NEW(scratch, uint64_t, words), pvs->size, pvs->row_words};
    for (int i = 0; i < pvs->size; i++) {
        if (groups.of_cluster[i] < 0) continue;
        matrix_set(&members, groups.of_cluster[i], i);
        matrix_add_row(&sights, groups.of_cluster[i], matrix_word(pvs, i, 0));
    }
    for (int i = 0; i < pvs->size; i++) {
        if (groups.of_cluster[i] >= 0) matrix_add_row(pvs, i, matrix_word(&sights, groups.of_cluster[i], 0));
        for (int group = 0; group < groups.count; group++)
            if (matrix_row_meets(pvs, i, matrix_word(&members, group, 0)))
                matrix_add_row(pvs, i, matrix_word(&members, group, 0));
    }
}
