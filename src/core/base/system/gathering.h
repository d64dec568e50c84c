/* A list that tasks make in parts, whose sizes are not known beforehand. */
#pragma once
#include "mapcore/pool.h"

typedef struct Gathering Gathering;

Gathering *gathering_start(Worker *worker, int part_count, size_t item_size);
/* From a task: keeps a copy of its part. */
void gathering_keep(Gathering *gathering, Worker *worker, int part, const void *items, int count);
/* By the worker that started it, which ends it: the parts in order. */
void *gathering_join(Arena *arena, Worker *worker, Gathering *gathering, int *count);

#define GATHERING_JOIN(arena, worker, gathering, array)                                                      \
    ((array)->items = gathering_join(arena, worker, gathering, &(array)->count),                             \
     (array)->capacity = (array)->count)

/* Appends what `write` makes of each index below `count`, in order. `worker` may be null. */
typedef void WriteItem(Writer *out, const void *context, int index);
void write_items_shared(Writer *out, Worker *worker, int count, WriteItem *write, const void *context);
