#include "outside.h"
#include "mapcore/digest.h"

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
        rules[i] = fill_seals(tree->nodes[i].filling.structure) ? SIFT_SKIP : SIFT_STOP;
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

/* -1 if it seals. */
static int open_leaf_at(Locator where, Vec3 point, double *clearance) {
    int leaf = where.tree ? tree_leaf_at(where.tree, point, clearance)
                          : seed_map_leaf_at(where.map, point, clearance);
    bool seals = where.tree ? fill_seals(where.tree->nodes[leaf].filling.structure)
                            : seed_map_spaces(where.map, leaf).room < 0;
    return seals ? -1 : leaf;
}

/* A point exactly on a surface is in the solid in hull 0, where a light may sit on an outer wall; in the
 * clip hulls it is in the open, where a monster stands on its floor. */
static bool add_seed(Arena *arena, Locator where, int hull, Seed seed, Seeds *seeds) {
    int before = seeds->count;
    double clearance = 0;
    for (int corner = 0; corner < 8 && clearance < 2 * TREE_EPSILON; corner++) {
        Vec3 nudge = vec3(corner & 1 ? 1 : -1, corner & 2 ? 1.1 : -1.1, corner & 4 ? 1.3 : -1.3);
        seed.leaf = open_leaf_at(where, vec3_along(seed.point, nudge, TREE_EPSILON / 4), &clearance);
        if (seed.leaf >= 0) {
            if (seeds->count == before || seeds->items[seeds->count - 1].leaf != seed.leaf)
                ARRAY_PUSH(arena, seeds, seed);
        } else if (!hull) {
            seeds->count = before;
            break;
        }
    }
    return seeds->count > before;
}

static bool must_be_inside(const Job *job, const Entity *entity) {
    if (!entity_has(entity, "origin") || entity_int(entity, "_nofill", 0) ||
        entity_int(entity, "_lightgrid_hint", 0))
        return false;
    for (int i = 0; i < job->options->void_classes.count; i++)
        if (entity_is(entity, job->options->void_classes.items[i])) return false;
    return job->rules->zero_origin_seeds || !vec3_is_zero(entity_vector(entity, "origin"));
}

static Seeds find_seeds(const Job *job, Arena *arena, Locator where, int hull, double lift) {
    Seeds seeds = {0};
    const Entities *entities = &job->stage->bsp.entities;
    for (const Entity *entity = entities->items + 1; entity < entities->items + entities->count; entity++) {
        if (!must_be_inside(job, entity)) continue;
        Vec3 point = vec3_add(entity_vector(entity, "origin"), vec3(0, 0, lift));
        point = vec3_min(vec3_max(point, vec3_splat(-1e7)), vec3_splat(1e7));
        bool placed = add_seed(arena, where, hull, (Seed){0, point, entity}, &seeds);
        for (int i = 0;
             i < 9 && !placed && job->rules->starts_try_offsets && entity_is(entity, "info_player_start");
             i++) {
            int column = i / 3 - 1, row = i % 3 - 1;
            placed = add_seed(arena, where, hull,
                              (Seed){0, vec3_add(point, vec3(16 * column, 16 * row, 0)), entity}, &seeds);
        }
    }
    return seeds;
}

/* Marks by node what can be reached from `seeds`, or from the outside if they are null. */
static bool *flood(Arena *arena, const Passages *passages, const Seeds *seeds, bool stops_at_detail) {
    const Tree *tree = passages->tree;
    bool *reached = ARENA_NEW(arena, bool, tree->count);
    IntArray waiting = {0};
    for (int i = 0; seeds && i < seeds->count; i++) ARRAY_PUSH(arena, &waiting, seeds->items[i].leaf);
    for (int i = 0; !seeds && i < tree->count; i++)
        if (node_is_leaf(&tree->nodes[i]) && !fill_seals(tree->nodes[i].filling.structure) &&
            leaf_is_outermost(tree, i))
            ARRAY_PUSH(arena, &waiting, i);
    while (waiting.count) {
        int leaf = waiting.items[--waiting.count];
        if (reached[leaf] || (stops_at_detail && tree->nodes[leaf].filling.fill == FILL_SOLID)) continue;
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

/* Which leaves stay open, given the seeds of a sealed map. */
static const bool *find_level(const Job *job, Arena *arena, const Passages *passages, int hull, Seeds seeds,
                              const bool *reached) {
    const Tree *tree = passages->tree;
    bool fills_cavities = hull_fills_cavities(job, hull);
    if (fills_cavities && job->rules->seed_lift == 0) return reached;
    bool *level = flood(arena, passages, NULL, false);
    for (int i = 0; i < tree->count; i++) level[i] = !level[i];
    if (!fills_cavities) return level;
    /* An entity on the ceiling of a closed room keeps it open too. */
    Seeds lowered = find_seeds(job, arena, (Locator){tree}, hull, -job->rules->seed_lift);
    for (int i = 0; i < lowered.count; i++)
        if (level[lowered.items[i].leaf]) ARRAY_PUSH(arena, &seeds, lowered.items[i]);
    return flood(arena, passages, &seeds, false);
}

static void fill_leaves(Tree *tree, const bool *level, const bool *open) {
    for (int i = 0; i < tree->count; i++) {
        Filling *filling = &tree->nodes[i].filling;
        if (!node_is_leaf(&tree->nodes[i]) || fill_seals(filling->structure)) continue;
        if (!level[i]) filling->structure = FILL_SOLID;
        if (!level[i] || !open[i]) filling->fill = FILL_SOLID;
    }
}

const uint8_t *outside_marks(Arena *arena, const Tree *tree) {
    uint8_t *marks = ARENA_RAW(arena, uint8_t, tree->count);
    for (int i = tree->count - 1; i >= 0; i--) {
        const TreeNode *node = &tree->nodes[i];
        marks[i] = node_is_leaf(node) ? (uint8_t)(!fill_seals(node->filling.structure) * MARK_STRUCTURE |
                                                  !fill_seals(node->filling.fill) * MARK_OPEN |
                                                  (node->filling.fill == FILL_SKY) * MARK_SKY)
                                      : marks[node->children[0]] | marks[node->children[1]];
    }
    return marks;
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
        if (!node_is_leaf(&tree->nodes[first]) || fill_seals(tree->nodes[first].filling.structure) ||
            numbers[first] >= 0)
            continue;
        count++;
        for (ARRAY_PUSH(arena, &waiting, first); waiting.count;) {
            int leaf = waiting.items[--waiting.count];
            if (numbers[leaf] >= 0 || (stops_at_detail && tree->nodes[leaf].filling.fill == FILL_SOLID))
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
    return seed_map_of(job->arena, &job->stage->planes, tree, spaces);
}

/* A leak's trail and messages can change with any entity. */
uint64_t outside_digest(uint64_t digest, const Job *job, int hull, const SeedMap *map) {
    enum { ROOM_KEPT = 1, ROOM_REACHED = 2, NOOK_REACHED = 4 };
    const Locator where = {.map = map};
    bool fills_cavities = hull_fills_cavities(job, hull),
         fills_pockets = !hull && job->options->fills_detail_pockets, leaks = false;
    Seeds seeds = find_seeds(job, job->arena, where, hull, job->rules->seed_lift), lowered = {0};
    if (fills_cavities && job->rules->seed_lift != 0)
        lowered = find_seeds(job, job->arena, where, hull, -job->rules->seed_lift);
    uint8_t *marks = ARENA_NEW(job->arena, uint8_t, map->count + 1);
    for (int i = 0; i < seeds.count; i++) {
        LeafSpaces spaces = seed_map_spaces(map, seeds.items[i].leaf);
        leaks |= spaces.room == ROOM_OUTSIDE;
        marks[spaces.room] |= (fills_cavities ? ROOM_KEPT : 0) | (fills_pockets ? ROOM_REACHED : 0);
        if (fills_pockets && spaces.nook >= 0) marks[spaces.nook] |= NOOK_REACHED;
    }
    for (int i = 0; i < lowered.count; i++) {
        int room = seed_map_spaces(map, lowered.items[i].leaf).room;
        if (room > ROOM_OUTSIDE) marks[room] |= ROOM_KEPT;
    }
    const Entities *entities = &job->stage->bsp.entities;
    for (int i = 0; i < entities->count && leaks; i++)
        digest = digest_entity(digest_source(digest, entities->items[i].source), &entities->items[i]);
    return digest_bytes(digest_number(digest, seeds.count > 0), marks, (size_t)map->count + 1);
}

static void fill(const Job *job, Arena *arena, int hull, Tree *tree, Flood *found) {
    Seeds seeds = find_seeds(job, arena, (Locator){tree}, hull, job->rules->seed_lift);
    if (!seeds.count && !hull)
        diag_warning(job->diag, source_file(job->stage->map_path), "no-entity-inside",
                     "no entity stands in the open, so the outside is not filled and mapvis cannot run; "
                     "place a player start in the level");
    SeedMaps *maps = job->options->seed_maps;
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
    const bool *level = find_level(job, arena, &passages, hull, seeds, reached), *open = level;
    if (!hull && job->options->fills_detail_pockets) {
        bool *unshut = flood(arena, &passages, &seeds, true);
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
    fill(job, arena, hull, tree, &found);
    arena_destroy(arena);
    return found;
}
