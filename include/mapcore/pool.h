/* Threads. A task writes only what its index owns, so results do not depend on who ran it. */
#pragma once
#include "mapcore/diag.h"

typedef struct Pool Pool;

typedef struct Worker {
    Pool *pool;
    int index;      /* below pool_size, for per-thread state */
    Arena *keep;    /* lives as long as the arena of the stage that is running, or else as the pool */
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
/* If make has passed on its jobserver, threads start only as it has jobs to spare. Call it before any work.
 */
bool pool_join_make(Pool *pool);
/* Starts all that it can now, and returns how many there are. */
int pool_start_threads(Pool *pool);

/* Runs `task` for each index below `count`, handing them out in rising order, and waits for them.
 * With a `label`, progress is shown. Tasks call worker_for instead. */
void pool_for(Pool *pool, const char *label, int count, PoolTask *task, void *context);
/* The same from inside a task, to any depth: threads that have nothing else to do join in. Messages count as
 * the outermost task's, in no fixed order, so inner tasks should give none. */
void worker_for(Worker *worker, int count, PoolTask *task, void *context);
/* The same for `count` items, of which each task takes `grain`; so `first / grain` numbers the tasks. Without
 * a `worker` it is a plain loop, and the tasks get none. */
typedef void PoolRange(void *context, int first, int end, Worker *worker);
void worker_for_ranges(Worker *worker, int count, int grain, PoolRange *range, void *context);
static inline int range_count(int count, int grain) { return count / grain + (count % grain > 0); }
/* The worker that the pool's owner is, for calling those two outside any task. Null if `pool` is. */
Worker *pool_owner(Pool *pool);
/* pool_for where `pool` may be null. Each step gets an arena that lasts as `arena` does. */
typedef void PoolStep(void *context, int index, Arena *arena);
void pool_steps(Arena *arena, Pool *pool, int count, PoolStep *step, void *context);
/* An arena for each worker, by its index, that goes when `parent` does. */
Arena **pool_arenas(const Pool *pool, Arena *parent);
/* arena_alloc_zeroed for large arrays, whose first touch takes time. Not from within a task. */
void *pool_alloc_zeroed(Pool *pool, Arena *arena, size_t count, size_t item_size);

/* Seconds of processor time: in all, and along the longest chain of tasks that must follow one another. What
 * the pool's owner does outside tasks is on that chain. */
typedef struct {
    double work, chain;
} Load;

/* Brent's bound, which a scheduler meets if it leaves no core idle while a task waits. It knows nothing of
 * the memory and caches that cores share. */
double load_speed_up(Load load, int cores);

/* One call of pool_for. */
typedef struct {
    const char *label; /* may be null */
    int task_count;
    double serial_seconds; /* since the one before */
    Load load;
} BatchLoad;

typedef struct {
    Load whole;
    double left_out; /* by pool_leave_out */
    ARRAY(BatchLoad) batches;
} PoolLoad;

/* Call it before any work. The load counts from the start of the calling thread. */
void pool_measure(Pool *pool);
/* Runs `step`, which starts no task, without counting it. */
void pool_leave_out(Pool *pool, void (*step)(void *context), void *context);
/* So far, of a pool that is measured. Not from within a task. */
PoolLoad pool_load(Pool *pool);
