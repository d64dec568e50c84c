/* Parsing a .map on many threads: each takes a stretch of the text, and parses the brushes that start in it.
 */
#include "map_ahead.h"
#include "map_edit.h"

enum { STRETCH_BYTES = 1 << 14 };

typedef struct Stretch {
    ARRAY(EarlyBrush) brushes;
    int taken;
    TextArray textures;
    int *numbers; /* of those in the map, plus one */
} Stretch;

typedef struct {
    const char *text;
    size_t size;
    Stretch *stretches;
    Arena **lasting, **temporary;
} Work;

static void parse_stretch(void *context, int index, Worker *worker) {
    const Work *work = context;
    Stretch *stretch = &work->stretches[index];
    Arena *temporary = work->temporary[worker->index], *faults = arena_create_child(worker->scratch);
    Diag *diag = diag_create(faults);
    Map names = {.path = ""};
    Mappings mappings = {0};
    size_t first = (size_t)index * STRETCH_BYTES;
    const char *at = work->text + first,
               *end = work->size - first > STRETCH_BYTES ? at + STRETCH_BYTES : work->text + work->size;
    while (at < end && (at = memchr(at, '{', (size_t)(end - at)))) {
        EarlyBrush early = {.start = ++at};
        if (at[strspn(at, " \t\n")] != '(') continue;
        if (!map_parse_early(work->lasting[worker->index], &names, &mappings, work->text + work->size, &early,
                             diag))
            break;
        ARRAY_PUSH(temporary, &stretch->brushes, early);
        at = early.end;
    }
    stretch->textures = names.textures;
    stretch->numbers = ARENA_NEW(temporary, int, names.textures.count);
    arena_destroy(faults);
}

Lookahead lookahead_start(Arena *arena, Arena *scratch, Pool *pool, const char *text) {
    if (!pool || pool_size(pool) == 1) return (Lookahead){0};
    size_t size = strlen(text);
    int count = (int)(size / STRETCH_BYTES) + 1;
    Work work = {text, size, ARENA_NEW(scratch, Stretch, count), pool_arenas(pool, arena),
                 pool_arenas(pool, scratch)};
    pool_for(pool, NULL, count, parse_stretch, &work);
    return (Lookahead){work.stretches, count, 0};
}

static void renumber(const Stretch *stretch, const MapBrush *brush, int line, Arena *arena, Map *map) {
    for (MapSide *side = brush->sides; side < brush->sides + brush->side_count; side++) {
        const char *name = stretch->textures.items[side->texture];
        int *number = &stretch->numbers[side->texture];
        if (!*number) *number = map_texture(arena, map, name, strlen(name)) + 1;
        side->texture = *number - 1;
        side->line += line;
    }
}

const EarlyBrush *lookahead_take(Lookahead *ahead, const char *start, int line, Arena *arena, Map *map) {
    for (; ahead->at < ahead->count; ahead->at++) {
        for (Stretch *stretch = &ahead->stretches[ahead->at]; stretch->taken < stretch->brushes.count;) {
            const EarlyBrush *early = &stretch->brushes.items[stretch->taken];
            if (early->start > start) return NULL;
            stretch->taken++;
            if (early->start < start) continue;
            renumber(stretch, &early->brush, line, arena, map);
            map->has_valve_sides |= early->has_valve_sides;
            return early;
        }
    }
    return NULL;
}
