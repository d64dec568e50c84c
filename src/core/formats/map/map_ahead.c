/* Parsing a .map on many threads: each takes a stretch of the text, and parses the brushes that start in it.
 */
#include "map_ahead.h"
#include "map_edit.h"

enum { STRETCH_BYTES = 1 << 14 };

typedef struct Stretch {
    ARRAY(EarlyBrush) brushes;
    int taken;
    bool has_gap; /* the reader has passed over one of them */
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
        early.texture_count = names.textures.count;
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

static void number_texture(const Stretch *stretch, int texture, Arena *arena, Map *map) {
    const char *name = stretch->textures.items[texture];
    if (!stretch->numbers[texture])
        stretch->numbers[texture] = map_texture(arena, map, name, strlen(name)) + 1;
}

/* In the order of their first use. Unless there is a gap, that needs no look at the sides. */
static void number_textures(const Stretch *stretch, const EarlyBrush *early, Arena *arena, Map *map) {
    for (int i = 0; stretch->has_gap && i < early->brush.side_count; i++)
        number_texture(stretch, early->brush.sides[i].texture, arena, map);
    for (int i = early == stretch->brushes.items ? 0 : early[-1].texture_count;
         !stretch->has_gap && i < early->texture_count; i++)
        number_texture(stretch, i, arena, map);
}

const EarlyBrush *lookahead_take(Lookahead *ahead, const char *start, int line, Arena *arena, Map *map) {
    for (; ahead->at < ahead->count; ahead->at++) {
        for (Stretch *stretch = &ahead->stretches[ahead->at]; stretch->taken < stretch->brushes.count;) {
            EarlyBrush *early = &stretch->brushes.items[stretch->taken];
            if (early->start > start) return NULL;
            stretch->taken++;
            stretch->has_gap |= early->start < start;
            if (early->start < start) continue;
            number_textures(stretch, early, arena, map);
            early->first_line = line;
            map->has_valve_sides |= early->has_valve_sides;
            return early;
        }
    }
    return NULL;
}

static void renumber_stretches(void *context, int first, int end, Worker *worker) {
    for (const Stretch *stretch = (const Stretch *)context + first; first++ < end; stretch++) {
        for (int i = 0; i < stretch->brushes.count; i++) {
            const EarlyBrush *early = &stretch->brushes.items[i];
            for (MapSide *side = early->brush.sides;
                 early->first_line && side < early->brush.sides + early->brush.side_count; side++) {
                side->texture = stretch->numbers[side->texture] - 1;
                side->line += early->first_line;
            }
        }
    }
    (void)worker;
}

void lookahead_finish(const Lookahead *ahead, Pool *pool) {
    enum { STRETCHES_PER_TASK = 16 };
    worker_for_ranges(pool_owner(pool), ahead->count, STRETCHES_PER_TASK, renumber_stretches,
                      ahead->stretches);
}
