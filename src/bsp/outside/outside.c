/* Filling the outside. Nobody sees the backs of a level's outer walls, so the void round it is made solid and
 * those faces go. Which leaves are the level is found by a flood through the tree's portals, from the leaves
 * that have an entity in them. If the flood reaches the edge of the tree's box, the map leaks and nothing is
 * filled. */
#include "outside.h"
#include "core/cache/step_cache.h"

/* A flood does not pass an opening narrower than this: editors' rounding leaves such cracks everywhere. */
#define HAIRLINE 0.04

bool leaf_is_outermost(const Tree *tree, int leaf) {
    const Box *box = &tree->nodes[leaf].box;
    for (int axis = 0; axis < 3; axis++)
        if (box->min.at[axis] < tree->box.min.at[axis] + 1 || box->max.at[axis] > tree->box.max.at[axis] - 1)
            return true;
    return false;
}

static LeafPortals find_leaf_portals(const Job *job, Arena *arena, const Tree *tree, bool with_windings) {
    uint8_t *rules = ARENA_RAW(arena, uint8_t, tree->count);
    for (int i = 0; i < tree->count; i++)
        rules[i] = contents_seal(tree->nodes[i].contents.structure) ? FILTER_SKIP : FILTER_STOP;
    tree_spread_skips(tree, rules);
    LeafPortals leaf_portals = {tree, tree_portals(arena, job->worker, tree, rules, HAIRLINE, with_windings),
                                ARENA_NEW(arena, int, tree->count + 1)};
    int ends = 2 * leaf_portals.portals.count;
    leaf_portals.listed = ARENA_RAW(arena, int, ends);
    for (int i = 0; i < ends; i++) leaf_portals.first[leaf_portals.portals.items[i / 2].cells[i % 2]]++;
    for (int i = 1; i <= tree->count; i++) leaf_portals.first[i] += leaf_portals.first[i - 1];
    for (int i = 0; i < ends; i++)
        leaf_portals.listed[--leaf_portals.first[leaf_portals.portals.items[i / 2].cells[i % 2]]] = i / 2;
    return leaf_portals;
}

/* Marks by node what can be reached from `occupants`, or from the outside if they are null. */
static bool *flood(Arena *arena, const LeafPortals *leaf_portals, const Occupants *occupants,
                   bool stops_at_detail) {
    const Tree *tree = leaf_portals->tree;
    bool *reached = ARENA_NEW(arena, bool, tree->count);
    IntArray waiting = {0};
    for (int i = 0; occupants && i < occupants->count; i++)
        ARRAY_PUSH(arena, &waiting, occupants->items[i].leaf);
    for (int i = 0; !occupants && i < tree->count; i++)
        if (node_is_leaf(&tree->nodes[i]) && !contents_seal(tree->nodes[i].contents.structure) &&
            leaf_is_outermost(tree, i))
            ARRAY_PUSH(arena, &waiting, i);
    while (waiting.count) {
        int leaf = waiting.items[--waiting.count];
        if (reached[leaf] || (stops_at_detail && tree->nodes[leaf].contents.with_detail == BRUSH_SOLID))
            continue;
        reached[leaf] = true;
        for (int at = leaf_portals->first[leaf]; at < leaf_portals->first[leaf + 1]; at++)
            if (!reached[leaf_beyond(leaf_portals, at, leaf)])
                ARRAY_PUSH(arena, &waiting, leaf_beyond(leaf_portals, at, leaf));
    }
    return reached;
}

static bool any_outermost(const Tree *tree, const bool *reached) {
    for (int i = 0; i < tree->count; i++)
        if (reached[i] && leaf_is_outermost(tree, i)) return true;
    return false;
}

static bool hull_fills_cavities(const Job *job, int hull) {
    return job->options->fills_cavities && job->options->flood_type != FLOOD_OUTSIDE &&
           (!hull || job->rules->fills_clip_cavities);
}

static Occupants with_leaves(Arena *arena, Occupants occupants, const IntArray *leaves, const bool *allowed) {
    Occupants more = {ARENA_COPY(arena, Occupant, occupants.items, occupants.count), occupants.count,
                      occupants.count};
    for (int i = 0; i < leaves->count; i++)
        if (allowed[leaves->items[i]]) ARRAY_PUSH(arena, &more, (Occupant){leaves->items[i]});
    return more;
}

/* Which leaves stay open, given the occupants of a sealed map, what they reach, and the leaves that entities
 * hold. */
static const bool *find_level(const Job *job, Arena *arena, const LeafPortals *leaf_portals, int hull,
                              Occupants occupants, const bool *reached, const IntArray *held) {
    bool fills_cavities = hull_fills_cavities(job, hull), holds_more = false;
    for (int i = 0; i < held->count; i++) holds_more |= !reached[held->items[i]];
    if (fills_cavities && !holds_more) return reached;
    bool *enclosed = flood(arena, leaf_portals, NULL, false);
    for (int i = 0; i < leaf_portals->tree->count; i++) enclosed[i] = !enclosed[i];
    if (!fills_cavities) return enclosed;
    occupants = with_leaves(arena, occupants, held, enclosed);
    return flood(arena, leaf_portals, &occupants, false);
}

/* What is not in the level turns solid. So does, for the engine but not for mapvis, what detail shuts in. */
static void fill_leaves(Tree *tree, const bool *level, const bool *open) {
    for (int i = 0; i < tree->count; i++) {
        LeafContents *contents = &tree->nodes[i].contents;
        if (!node_is_leaf(&tree->nodes[i]) || contents_seal(contents->structure)) continue;
        if (!level[i]) contents->structure = BRUSH_SOLID;
        if (!level[i] || !open[i]) contents->with_detail = BRUSH_SOLID;
    }
}

const uint8_t *outside_marks(Arena *arena, const Tree *tree) {
    uint8_t *marks = ARENA_RAW(arena, uint8_t, tree->count);
    for (int i = tree->count - 1; i >= 0; i--) {
        const TreeNode *node = &tree->nodes[i];
        marks[i] = node_is_leaf(node) ? (uint8_t)(!contents_seal(node->contents.structure) * MARK_STRUCTURE |
                                                  !contents_seal(node->contents.with_detail) * MARK_OPEN |
                                                  (node->contents.with_detail == BRUSH_SKY) * MARK_SKY)
                                      : marks[node->children[0]] | marks[node->children[1]];
    }
    return marks;
}

/* Numbers the connected regions, from 1; those that reach the outside are all 0. */
static const int32_t *number_regions(Arena *arena, const LeafPortals *leaf_portals, bool stops_at_detail) {
    const Tree *tree = leaf_portals->tree;
    const bool *outside = flood(arena, leaf_portals, NULL, stops_at_detail);
    int32_t *numbers = ARENA_RAW(arena, int32_t, tree->count), count = 0;
    for (int i = 0; i < tree->count; i++)
        numbers[i] = outside[i] && !stops_at_detail ? ROOM_OUTSIDE : REGION_SOLID;
    IntArray waiting = {0};
    for (int first = 0; first < tree->count; first++) {
        if (!node_is_leaf(&tree->nodes[first]) || contents_seal(tree->nodes[first].contents.structure) ||
            numbers[first] >= 0)
            continue;
        count++;
        for (ARRAY_PUSH(arena, &waiting, first); waiting.count;) {
            int leaf = waiting.items[--waiting.count];
            if (numbers[leaf] >= 0 ||
                (stops_at_detail && tree->nodes[leaf].contents.with_detail == BRUSH_SOLID))
                continue;
            numbers[leaf] = count;
            for (int at = leaf_portals->first[leaf]; at < leaf_portals->first[leaf + 1]; at++)
                ARRAY_PUSH(arena, &waiting, leaf_beyond(leaf_portals, at, leaf));
        }
    }
    return numbers;
}

static RegionMap map_regions(const Job *job, Arena *arena, int hull, const LeafPortals *leaf_portals) {
    const Tree *tree = leaf_portals->tree;
    const int32_t *rooms = number_regions(arena, leaf_portals, false),
                  *nooks = !hull && job->options->fills_detail_pockets
                               ? number_regions(arena, leaf_portals, true)
                               : rooms;
    LeafRegions *regions = ARENA_RAW(arena, LeafRegions, tree->count);
    for (int i = 0; i < tree->count; i++) regions[i] = (LeafRegions){rooms[i], nooks[i]};
    return region_map_of(job->arena, &job->csg->planes, tree, regions);
}

/* A leak's path and messages can change with any entity. */
uint64_t outside_hash(uint64_t hash, const Job *job, int hull, const RegionMap *map) {
    enum { ROOM_KEPT = 1, ROOM_REACHED = 2, NOOK_REACHED = 4, NOOK_HELD = 8 };
    const Locator where = {.map = map};
    bool fills_cavities = hull_fills_cavities(job, hull),
         fills_pockets = !hull && job->options->fills_detail_pockets, leaks = false;
    Occupants occupants = occupants_find(job, job->arena, where, hull);
    IntArray held = occupants_held_leaves(job, job->arena, where, hull);
    uint8_t *marks = ARENA_NEW(job->arena, uint8_t, map->count + 1);
    for (int i = 0; i < occupants.count; i++) {
        LeafRegions regions = region_map_regions(map, occupants.items[i].leaf);
        leaks |= regions.room == ROOM_OUTSIDE;
        marks[regions.room] |= (fills_cavities ? ROOM_KEPT : 0) | (fills_pockets ? ROOM_REACHED : 0);
        if (fills_pockets && regions.nook >= 0) marks[regions.nook] |= NOOK_REACHED;
    }
    for (int i = 0; i < held.count; i++) {
        LeafRegions regions = region_map_regions(map, held.items[i]);
        if (regions.room == ROOM_OUTSIDE) continue;
        if (fills_cavities) marks[regions.room] |= ROOM_KEPT;
        if (fills_pockets && regions.nook >= 0) marks[regions.nook] |= NOOK_HELD;
    }
    CacheCodec codec = {.mode = CACHE_HASH, .hash = hash};
    if (leaks) cache_put_entities(&codec, job->all_entities);
    return hash_add_bytes(hash_add_number(codec.hash, occupants.count > 0), marks, (size_t)map->count + 1);
}

static void flood_and_fill(const Job *job, Arena *arena, int hull, Tree *tree, FloodResult *found) {
    Occupants occupants = occupants_find(job, arena, (Locator){tree}, hull);
    if (!occupants.count && !hull)
        diag_warning(job->diag, source_file(job->csg->map_path), "no-entity-inside",
                     "no entity stands in the open, so the outside is not filled and mapvis cannot run; "
                     "place a player start in the level");
    RegionMaps *maps = job->region_maps;
    if (!occupants.count && !maps) return;
    LeafPortals leaf_portals = find_leaf_portals(job, arena, tree, false);
    if (maps) maps->rough[hull] = map_regions(job, arena, hull, &leaf_portals);
    if (!occupants.count) return;
    const bool *reached = flood(arena, &leaf_portals, &occupants, false);
    if (any_outermost(tree, reached)) {
        leaf_portals = find_leaf_portals(job, arena, tree, true);
        found->leaker = leak_find_path(job->arena, &leaf_portals, &occupants, &found->path)->entity;
        leak_find_holes(job->arena, arena, &leaf_portals, &occupants, found);
        return;
    }
    IntArray held = occupants_held_leaves(job, arena, (Locator){tree}, hull);
    const bool *level = find_level(job, arena, &leaf_portals, hull, occupants, reached, &held), *open = level;
    if (!hull && job->options->fills_detail_pockets) {
        Occupants holders = with_leaves(arena, occupants, &held, reached);
        bool *unshut = flood(arena, &leaf_portals, &holders, true);
        for (int i = 0; i < tree->count; i++) unshut[i] |= !reached[i]; /* a closed room is no pocket */
        /* If every entity is inside detail, nothing tells the level from a pocket. */
        for (int i = 0; i < occupants.count; i++)
            if (unshut[occupants.items[i].leaf]) open = unshut;
    }
    fill_leaves(tree, level, open);
    found->sealed = true;
}

FloodResult outside_fill(const Job *job, int hull, Tree *tree) {
    Arena *arena = arena_create_child(job->arena);
    FloodResult found = {0};
    flood_and_fill(job, arena, hull, tree, &found);
    arena_destroy(arena);
    return found;
}
