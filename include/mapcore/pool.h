/* Threads. A task writes only what its index owns, so results do not depend on who ran it. */
#pragma once
#include "mapcore/diag.h"

typedef struct Pool Pool;

typedef struct {
    Pool *pool;
    int index;      /* below pool_size, for per-thread state */
    Arena *keep;    /* lives as long as the pool, or until pool_release */
    Arena *scratch; /* rewound after each task */
    Diag *diag;     /* passed on in the order of task indices when the batch ends */
} Worker;

typedef void PoolTask(void *context, int index, Worker *worker);

/* The cores that this process may use. */
int pool_default_size(void);
/* The caller counts as one thread; the others start when there is work for them. */
Pool *pool_create(Arena *arena, int threads, Diag *diag);
void pool_destroy(Pool *pool);
int pool_size(const Pool *pool);

/* Runs `task` for each index below `count`, handing them out in rising order, and waits for them.
 * With a `label`, progress is shown. Tasks must not call this themselves. */
void pool_for(Pool *pool, const char *label, int count, PoolTask *task, void *context);
/* From inside a task: adds one more to the running batch, which waits for it too. */
void pool_spawn(Worker *worker, PoolTask *task, void *context, int index);
/* Whether a task spawned now would soon find a thread. It varies from run to run, so results must not
 * depend on it. */
bool pool_is_hungry(Pool *pool);
/* Frees what every worker's `keep` holds. */
void pool_release(Pool *pool);
