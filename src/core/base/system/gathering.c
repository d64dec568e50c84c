/* Each part waits in an arena of the thread that made it, until a sum of the sizes gives it its place. */
#include "gathering.h"
#include <string.h>

enum { BYTES_PER_TASK = 1 << 18 };

typedef struct {
    const void *items;
    size_t size, place;
} Part;

struct Gathering {
    Arena *arena, **arenas; /* the second by worker */
    Part *parts;
    int part_count;
    size_t item_size;
    unsigned char *whole;
};

Gathering *gathering_start(Worker *worker, int part_count, size_t item_size) {
    Arena *arena = arena_create_child(worker->scratch);
    Gathering gathering = {arena, pool_arenas(worker->pool, arena), ARENA_NEW(arena, Part, part_count),
                           part_count, item_size};
    return ARENA_COPY(arena, Gathering, &gathering, 1);
}

void gathering_keep(Gathering *gathering, Worker *worker, int part, const void *items, int count) {
    if (count)
        gathering->parts[part] =
            (Part){arena_copy(gathering->arenas[worker->index], items, (size_t)count, gathering->item_size),
                   (size_t)count * gathering->item_size};
}

static void place_parts(void *context, int first, int end, Worker *worker) {
    const Gathering *gathering = context;
    for (const Part *part = gathering->parts + first; part < gathering->parts + end; part++)
        if (part->size) memcpy(gathering->whole + part->place, part->items, part->size);
    (void)worker;
}

/* Returns the size of all. */
static size_t find_places(const Gathering *gathering) {
    size_t size = 0;
    for (int i = 0; i < gathering->part_count; size += gathering->parts[i++].size)
        gathering->parts[i].place = size;
    return size;
}

static void join_at(void *whole, size_t size, Worker *worker, Gathering *gathering) {
    gathering->whole = whole;
    worker_for_ranges(worker, gathering->part_count,
                      1 + gathering->part_count / (int)(1 + size / BYTES_PER_TASK), place_parts, gathering);
    arena_destroy(gathering->arena);
}

void *gathering_join(Arena *arena, Worker *worker, Gathering *gathering, int *count) {
    size_t size = find_places(gathering);
    *count = (int)(size / gathering->item_size);
    void *whole = arena_alloc(arena, size, 1);
    join_at(whole, size, worker, gathering);
    return whole;
}

enum { ITEMS_PER_TASK = 256 };

typedef struct {
    WriteItem *write;
    const void *context;
    Gathering *gathering;
} Writing;

static void write_some(void *context, int first, int end, Worker *worker) {
    const Writing *writing = context;
    Writer out = {.arena = worker->scratch};
    for (int i = first; i < end; i++) writing->write(&out, writing->context, i);
    gathering_keep(writing->gathering, worker, first / ITEMS_PER_TASK, out.bytes.items, out.bytes.count);
}

void write_items_shared(Writer *out, Worker *worker, int count, WriteItem *write, const void *context) {
    for (int i = 0; !worker && i < count; i++) write(out, context, i);
    if (!worker) return;
    Writing writing = {write, context, gathering_start(worker, range_count(count, ITEMS_PER_TASK), 1)};
    worker_for_ranges(worker, count, ITEMS_PER_TASK, write_some, &writing);
    size_t size = find_places(writing.gathering);
    ARRAY_RESERVE(out->arena, &out->bytes, size + size / 8 + 1);
    join_at(out->bytes.items + out->bytes.count, size, worker, writing.gathering);
    out->bytes.count += (int)size;
}
