#include "outside.h"
#include "core/cache/cache.h"

/* A flood does not pass an opening narrower than this: editors' rounding leaves such cracks everywhere. */
#define HAIRLINE 0.04

bool leaf_is_outermost(const Tree *tree, int leaf) {
    const Box *box = &tree->nodes[leaf].box;
    for (int axis = 0; axis < 3; axis++)
        if (box->min.at[axis] < tree->box.min.at[axis] + 1 || box->max.at[axis] > tree->box.max.at[axis] - 1)
            return true;
    return false;
}

static Passages find_passages(const Job *job, Arena *arena, const Tree *tree, bool with_windings) {
    uint8_t *rules = ARENA_RAW(arena, uint8_t, tree->count);
    for (int i = 0; i < tree->count; i++)
        rules[i] = contents_seal(tree->nodes[i].contents.structure) ? SIFT_SKIP : SIFT_STOP;
    tree_spread_skips(tree, rules);
    Passages passages = {tree, tree_links(arena, job->worker, tree, rules, HAIRLINE, with_windings),
                         ARENA_NEW(arena, int, tree->count + 1)};
    int ends = 2 * passages.links.count;
    passages.listed = ARENA_RAW(arena, int, ends);
    for (int i = 0; i < ends; i++) passages.first[passages.links.items[i / 2].cells[i % 2]]++;
    for (int i = 1; i <= tree->count; i++) passages.first[i] += passages.first[i - 1];
    for (int i = 0; i < ends; i++)
        passages.listed[--passages.first[passages.links.items[i / 2].cells[i % 2]]] = i / 2;
    return passages;
}

/* Marks by node what can be reached from `seeds`, or from the outside if they are null. */
static bool *flood(Arena *arena, const Passages *passages, const Seeds *seeds, bool stops_at_detail) {
    const Tree *tree = passages->tree;
    bool *reached = ARENA_NEW(arena, bool, tree->count);
    IntArray waiting = {0};
    for (int i = 0; seeds && i < seeds->count; i++) ARRAY_PUSH(arena, &waiting, seeds->items[i].leaf);
    for (int i = 0; !seeds && i < tree->count; i++)
        if (node_is_leaf(&tree->nodes[i]) && !contents_seal(tree->nodes[i].contents.structure) &&
            leaf_is_outermost(tree, i))
            ARRAY_PUSH(arena, &waiting, i);
    while (waiting.count) {
        int leaf = waiting.items[--waiting.count];
        if (reached[leaf] || (stops_at_detail && tree->nodes[leaf].contents.with_detail == BRUSH_SOLID))
            continue;
        reached[leaf] = true;
        for (int at = passages->first[leaf]; at < passages->first[leaf + 1]; at++)
            if (!reached[passage_end(passages, at, leaf)])
                ARRAY_PUSH(arena, &waiting, passage_end(passages, at, leaf));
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

static Seeds with_leaves(Arena *arena, Seeds seeds, const IntArray *leaves, const bool *allowed) {
    Seeds more = {ARENA_COPY(arena, Seed, seeds.items, seeds.count), seeds.count, seeds.count};
    for (int i = 0; i < leaves->count; i++)
        if (allowed[leaves->items[i]]) ARRAY_PUSH(arena, &more, (Seed){leaves->items[i]});
    return more;
}

/* Which leaves stay open, given the seeds of a sealed map, what they reach, and the leaves that entities
 * hold. */
static const bool *find_level(const Job *job, Arena *arena, const Passages *passages, int hull, Seeds seeds,
                              const bool *reached, const IntArray *held) {
    bool fills_cavities = hull_fills_cavities(job, hull), holds_more = false;
    for (int i = 0; i < held->count; i++) holds_more |= !reached[held->items[i]];
    if (fills_cavities && !holds_more) return reached;
    bool *enclosed = flood(arena, passages, NULL, false);
    for (int i = 0; i < passages->tree->count; i++) enclosed[i] = !enclosed[i];
    if (!fills_cavities) return enclosed;
    seeds = with_leaves(arena, seeds, held, enclosed);
    return flood(arena, passages, &seeds, false);
}

static void fill_leaves(Tree *tree, const bool *level, const bool *open) {
    for (int i = 0; i < tree->count; i++) {
        LeafContents *contents = &tree->nodes[i].contents;
        if (!node_is_leaf(&tree->nodes[i]) || contents_seal(contents->structure)) continue;
        if (!level[i]) contents->structure = BRUSH_SOLID;
        if (!level[i] || !open[i]) contents->with_detail = BRUSH_SOLID;
    }
}

const uint8_t *outside_marks(Arena *arena, const Tree *tree) {
    uint8_t *marksurfaces = ARENA_RAW(arena, uint8_t, tree->count);
    for (int i = tree->count - 1; i >= 0; i--) {
        const TreeNode *node = &tree->nodes[i];
        marksurfaces[i] = node_is_leaf(node)
                              ? (uint8_t)(!contents_seal(node->contents.structure) * MARK_STRUCTURE |
                                          !contents_seal(node->contents.with_detail) * MARK_OPEN |
                                          (node->contents.with_detail == BRUSH_SKY) * MARK_SKY)
                              : marksurfaces[node->children[0]] | marksurfaces[node->children[1]];
    }
    return marksurfaces;
}

/* Numbers the spaces that floods fill, from 1; those that reach the outside are all 0. */
static const int32_t *number_spaces(Arena *arena, const Passages *passages, bool stops_at_detail) {
    const Tree *tree = passages->tree;
    const bool *outside = flood(arena, passages, NULL, stops_at_detail);
    int32_t *numbers = ARENA_RAW(arena, int32_t, tree->count), count = 0;
    for (int i = 0; i < tree->count; i++)
        numbers[i] = outside[i] && !stops_at_detail ? ROOM_OUTSIDE : SPACE_SOLID;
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
            for (int at = passages->first[leaf]; at < passages->first[leaf + 1]; at++)
                ARRAY_PUSH(arena, &waiting, passage_end(passages, at, leaf));
        }
    }
    return numbers;
}

static SeedMap map_spaces(const Job *job, Arena *arena, int hull, const Passages *passages) {
    const Tree *tree = passages->tree;
    const int32_t *rooms = number_spaces(arena, passages, false),
                  *nooks = !hull && job->options->fills_detail_pockets ? number_spaces(arena, passages, true)
                                                                       : rooms;
    LeafSpaces *spaces = ARENA_RAW(arena, LeafSpaces, tree->count);
    for (int i = 0; i < tree->count; i++) spaces[i] = (LeafSpaces){rooms[i], nooks[i]};
    return seed_map_of(job->arena, &job->csg->planes, tree, spaces);
}

/* A leak's trail and messages can change with any entity. */
uint64_t outside_hash(uint64_t hash, const Job *job, int hull, const SeedMap *map) {
    enum { ROOM_KEPT = 1, ROOM_REACHED = 2, NOOK_REACHED = 4, NOOK_HELD = 8 };
    const Locator where = {.map = map};
    bool fills_cavities = hull_fills_cavities(job, hull),
         fills_pockets = !hull && job->options->fills_detail_pockets, leaks = false;
    Seeds seeds = seeds_find(job, job->arena, where, hull);
    IntArray held = seeds_held_leaves(job, job->arena, where, hull);
    uint8_t *marksurfaces = ARENA_NEW(job->arena, uint8_t, map->count + 1);
    for (int i = 0; i < seeds.count; i++) {
        LeafSpaces spaces = seed_map_spaces(map, seeds.items[i].leaf);
        leaks |= spaces.room == ROOM_OUTSIDE;
        marksurfaces[spaces.room] |= (fills_cavities ? ROOM_KEPT : 0) | (fills_pockets ? ROOM_REACHED : 0);
        if (fills_pockets && spaces.nook >= 0) marksurfaces[spaces.nook] |= NOOK_REACHED;
    }
    for (int i = 0; i < held.count; i++) {
        LeafSpaces spaces = seed_map_spaces(map, held.items[i]);
        if (spaces.room == ROOM_OUTSIDE) continue;
        if (fills_cavities) marksurfaces[spaces.room] |= ROOM_KEPT;
        if (fills_pockets && spaces.nook >= 0) marksurfaces[spaces.nook] |= NOOK_HELD;
    }
    const Entities *entities = &job->csg->bsp.entities;
    for (int i = 0; i < entities->count && leaks; i++)
        hash = hash_add_entity(hash_add_source(hash, entities->items[i].source), &entities->items[i]);
    return hash_add_bytes(hash_add_number(hash, seeds.count > 0), marksurfaces, (size_t)map->count + 1);
}

static void flood_and_fill(const Job *job, Arena *arena, int hull, Tree *tree, Flood *found) {
    Seeds seeds = seeds_find(job, arena, (Locator){tree}, hull);
    if (!seeds.count && !hull)
        diag_warning(job->diag, source_file(job->csg->map_path), "no-entity-inside",
                     "no entity stands in the open, so the outside is not filled and mapvis cannot run; "
                     "place a player start in the level");
    SeedMaps *maps = job->seed_maps;
    if (!seeds.count && !maps) return;
    Passages passages = find_passages(job, arena, tree, false);
    if (maps) maps->rough[hull] = map_spaces(job, arena, hull, &passages);
    if (!seeds.count) return;
    const bool *reached = flood(arena, &passages, &seeds, false);
    if (any_outermost(tree, reached)) {
        passages = find_passages(job, arena, tree, true);
        found->leaker = leak_find_trail(job->arena, &passages, &seeds, &found->trail)->entity;
        leak_find_holes(job->arena, arena, &passages, &seeds, found);
        return;
    }
    IntArray held = seeds_held_leaves(job, arena, (Locator){tree}, hull);
    const bool *level = find_level(job, arena, &passages, hull, seeds, reached, &held), *open = level;
    if (!hull && job->options->fills_detail_pockets) {
        Seeds occupants = with_leaves(arena, seeds, &held, reached);
        bool *unshut = flood(arena, &passages, &occupants, true);
        for (int i = 0; i < tree->count; i++) unshut[i] |= !reached[i]; /* a closed room is no pocket */
        /* If every entity is inside detail, nothing tells the level from a pocket. */
        for (int i = 0; i < seeds.count; i++)
            if (unshut[seeds.items[i].leaf]) open = unshut;
    }
    fill_leaves(tree, level, open);
    found->sealed = true;
}

Flood outside_fill(const Job *job, int hull, Tree *tree) {
    Arena *arena = arena_create_child(job->arena);
    Flood found = {0};
    flood_and_fill(job, arena, hull, tree, &found);
    arena_destroy(arena);
    return found;
}
