/* Entities stand inside the level, so a start is sought under and round those, from the region's middle out.
 * Where there are none, a grid is tried, on which a place must have a roof to count as inside. */
#include "core/formats/entities/entity_kinds.h"
#include "core/geometry/box_tree.h"
#include "regions.h"

#define STEP 8
#define GAP 1

enum { GRID_SIDE = 24 };

typedef struct {
    const MapBrush *brush;
    bool bears; /* a player can stand on it */
} Obstacle;

typedef struct {
    Arena *arena;
    Box player, room; /* where the player's origin may be */
    ARRAY(Obstacle) obstacles;
    ARRAY(Box) boxes;
    BoxTree index;
    IntArray near;
} Search;

Box region_player_box(const Scene *scene) {
    static const Box without_hulls = {{{-16, -16, -24}}, {{16, 16, 32}}};
    const Box *reach = &scene->hull_reach[1];
    return scene->game->hull_count > 1 ? (Box){vec3_negate(reach->max), vec3_negate(reach->min)}
                                       : without_hulls;
}

static void add_obstacles(Search *search, const Scene *scene, const MapEntity *entity) {
    bool is_world = entity == scene->map->entities.items || scene->rules->joins_world(&entity->keys);
    for (int k = 0; k < entity->brushes.count; k++) {
        const MapBrush *brush = &entity->brushes.items[k];
        bool is_hint = !brush->side_count,
             bears = is_world && !strstr(entity_class(&entity->keys), "illusionary");
        for (int i = 0; i < brush->side_count; i++) {
            const char *name = scene->map->textures.items[brush->sides[i].texture];
            TextureMeaning meaning = scene->rules->texture_meaning(scene, name);
            /* Shaders are not read yet, so those go by their usual names. */
            is_hint |= meaning.traits & SIDE_HINT ||
                       (text_starts_nocase(name, "common/") && text_contains_nocase(name, "hint"));
            bears &= !contents_are_liquid(meaning.contents) && meaning.contents != BRUSH_SKY;
        }
        if (is_hint) continue;
        ARRAY_PUSH(search->arena, &search->obstacles, (Obstacle){brush, bears});
        ARRAY_PUSH(search->arena, &search->boxes, map_brush_box(scene->scratch, brush));
    }
}

/* It errs toward touching, near a sloped edge. */
static bool touches(const MapBrush *brush, Box box) {
    for (int i = 0; i < brush->side_count; i++) {
        const MapSide *side = &brush->sides[i];
        if (box_span(&box, (Plane){side->normal, vec3_dot(side->normal, side->point)}).min > 0) return false;
    }
    return true;
}

typedef enum { MEETS_NOTHING, MEETS_GROUND, MEETS_OTHER } Meeting;

static Meeting what_meets(Search *search, Box box) {
    search->near.count = 0;
    box_tree_find(search->arena, &search->index, box, &search->near);
    Meeting meeting = MEETS_NOTHING;
    for (int i = 0; i < search->near.count && meeting != MEETS_OTHER; i++) {
        const Obstacle *obstacle = &search->obstacles.items[search->near.items[i]];
        if (touches(obstacle->brush, box)) meeting = obstacle->bears ? MEETS_GROUND : MEETS_OTHER;
    }
    return meeting;
}

static Meeting player_meets(Search *search, Vec3 origin) {
    return what_meets(search, box_grow(box_move(search->player, origin), GAP));
}

/* Lowers `point` until it is just above the ground. */
static bool find_ground(Search *search, Vec3 *point) {
    if (!box_holds(search->room, *point) || player_meets(search, *point)) return false;
    while (point->z >= search->room.min.z) {
        Meeting below = player_meets(search, vec3(point->x, point->y, point->z - STEP));
        if (below) return below == MEETS_GROUND;
        point->z -= STEP;
    }
    return false;
}

static bool try_near(Search *search, Vec3 origin, Vec3 *start) {
    static const Vec3 moves[] = {{{0, 0, 2}},   {{0, 0, 40}}, {{0, 0, -48}}, {{40, 0, 8}},
                                 {{-40, 0, 8}}, {{0, 40, 8}}, {{0, -40, 8}}};
    for (size_t i = 0; i < COUNT_OF(moves); i++) {
        Vec3 point = vec3_add(origin, moves[i]);
        *start = vec3(round(point.x), round(point.y), round(point.z));
        Box way = box_add((Box){origin, origin}, *start); /* so that it is not beyond a thin wall */
        if (!what_meets(search, way) && find_ground(search, start)) return true;
    }
    return false;
}

static bool try_under_roof(Search *search, Vec3 point, Vec3 *start) {
    *start = vec3(round(point.x), round(point.y), round(point.z));
    return find_ground(search, start) &&
           what_meets(search, (Box){*start, vec3(start->x, start->y, MAP_REACH)});
}

static int nearer_first(const void *a, const void *b, const void *context) {
    const Vec3 *middle = context;
    double first = vec3_distance(*(const Vec3 *)a, *middle),
           second = vec3_distance(*(const Vec3 *)b, *middle);
    return (first > second) - (first < second);
}

typedef ARRAY(Vec3) Points;

static bool try_all(Search *search, Points points, bool (*try)(Search *, Vec3, Vec3 *), Vec3 *start) {
    Vec3 middle = box_centre(search->room);
    array_sort(search->arena, points.items, points.count, sizeof *points.items, nearer_first, &middle);
    for (int i = 0; i < points.count; i++)
        if (try(search, points.items[i], start)) return true;
    return false;
}

bool region_find_start(const Scene *scene, Box region, Vec3 *start) {
    Search search = {arena_create_child(scene->arena), region_player_box(scene)};
    search.room = box_grow(
        (Box){vec3_sub(region.min, search.player.min), vec3_sub(region.max, search.player.max)}, -GAP);
    Points origins = {0}, grid = {0};
    const MapEntities *entities = &scene->map->entities;
    for (int k = 0; k < entities->count; k++) {
        const MapEntity *entity = &entities->items[k];
        if (!text_starts(entity_class(&entity->keys), "trigger_") &&
            !entity_is(&entity->keys, VISCLUSTER_CLASS))
            add_obstacles(&search, scene, entity);
        if (!entity->brushes.count && entity_has(&entity->keys, "origin") &&
            box_holds(region, entity_vector(&entity->keys, "origin")))
            ARRAY_PUSH(search.arena, &origins, entity_vector(&entity->keys, "origin"));
    }
    search.index = box_tree_build(search.arena, search.arena, search.boxes.items, search.boxes.count);
    for (int i = 0; i < GRID_SIDE * GRID_SIDE * GRID_SIDE; i++) {
        int x = i % GRID_SIDE, y = i / GRID_SIDE % GRID_SIDE, z = i / (GRID_SIDE * GRID_SIDE);
        Vec3 share = vec3_scale(vec3(x + 0.5, y + 0.5, z + 0.5), 1.0 / GRID_SIDE);
        ARRAY_PUSH(search.arena, &grid, vec3_add(search.room.min, vec3_mul(share, box_size(search.room))));
    }
    bool found = try_all(&search, origins, try_near, start) || try_all(&search, grid, try_under_roof, start);
    arena_destroy(search.arena);
    return found;
}
