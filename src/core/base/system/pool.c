/* Tasks are claimed through their batch's atomic counter. The thread that posted a batch works on it, and
 * then, until its helpers are done, on other inner batches. It wakes or starts two helpers at most, and each
 * of those two more, so that a batch costs its poster little however many threads there are.
 *
 * Cancelling unwinds one level at a time. Each batch hands out no more tasks, and waits for those in
 * progress, as they may read its poster's stack. Only then is the poster abandoned, by a longjmp to the loop
 * that runs it as a task, or from the outermost batch to context_run. */
#include "mapcore/pool.h"
#include "core/base/context.h"
#include "meter.h"
#include "system.h"
#include "threads.h"
#include <math.h>
#include <setjmp.h>

enum { STACK_BYTES = 16 << 20, CLEARED_PER_TASK = 1 << 20, CALLED_AT_ONCE = 2 };

typedef struct Batch {
    PoolTask *task;   /* or */
    PoolRange *range; /* with `grain` of the `items` in each task */
    void *context;
    int count, items, grain;
    const char *label;
    const struct Batch *outer; /* whose task posted it, if any did */
    int outer_task;
    struct Seat *poster;
    atomic_int next, done;

    /* These change only under the lock. */
    int helpers;
    double longest_chain;
    struct Batch *later;
} Batch;

typedef struct {
    Message message;
    int task;
} HeldMessage;

typedef struct Seat {
    Worker worker;
    Thread thread;
    bool has_thread;
    const Batch *batch; /* of the task that it is in */
    int task;
    Meter meter;
    jmp_buf *on_cancel; /* where this thread goes to abandon what it is running */
    ARRAY(HeldMessage) held;
    Condition called;

    /* These change only under the lock. */
    bool is_asleep;
    const Batch *awaited;      /* null while it has no task to go back to */
    unsigned char padding[64]; /* keeps `task` off the next thread's cache line */
} Seat;

struct Pool {
    Arena *arena;
    Diag *diag;
    Seat *seats;
    int size;
    const atomic_bool *cancelled; /* null unless a stage that can be cancelled is running */
    Tokens *tokens;               /* of make; each thread but the first needs one */
    bool is_measured;
    PoolLoad load; /* as the last batch ended */
    Lock lock;

    /* These change only under the lock. */
    Batch *batches;                /* oldest first, as those tend to have the largest tasks */
    int started, sleepers, idlers; /* the last are asleep with no task to go back to */
    bool closing;
};

static void hold_message(void *owner, const Message *message) {
    Seat *seat = owner;
    ARRAY_PUSH(seat->worker.diag->arena, &seat->held, (HeldMessage){*message, seat->task});
}

static bool is_cancelled(const Pool *pool) {
    return pool->cancelled && atomic_load_explicit(pool->cancelled, memory_order_relaxed);
}

/* Returns what `work` does, or false if it is abandoned. */
static bool run_until_cancelled(Seat *seat, bool (*work)(void *), void *argument) {
    if (!seat->worker.pool->cancelled) return work(argument);
    jmp_buf here, *outer = seat->on_cancel;
    volatile bool result = false;
    seat->on_cancel = &here;
    if (!setjmp(here)) result = work(argument);
    seat->on_cancel = outer;
    return result;
}

typedef struct {
    Seat *seat;
    Batch *batch;
    double longest_chain;
} Claimant;

static bool claim_and_run(void *argument) {
    Claimant *claimant = argument;
    Seat *seat = claimant->seat;
    Batch *batch = claimant->batch;
    Pool *pool = seat->worker.pool;
    for (int index;
         (index = atomic_fetch_add_explicit(&batch->next, 1, memory_order_relaxed)) < batch->count;) {
        if (is_cancelled(pool)) return false;
        ArenaMark mark = arena_mark(seat->worker.scratch);
        seat->task = batch->outer ? batch->outer_task : index;
        seat->meter.chain = 0;
        if (batch->range)
            batch->range(batch->context, index * batch->grain,
                         index + 1 < batch->count ? (index + 1) * batch->grain : batch->items, &seat->worker);
        else
            batch->task(batch->context, index, &seat->worker);
        arena_rewind(seat->worker.scratch, mark);
        if (pool->is_measured) {
            meter_count(&seat->meter);
            claimant->longest_chain = fmax(claimant->longest_chain, seat->meter.chain);
        }
        if (!batch->label) continue;
        int done = atomic_fetch_add_explicit(&batch->done, 1, memory_order_relaxed) + 1;
        if (seat == pool->seats && done < batch->count)
            pool->diag->progress(pool->diag->owner, batch->label, done, batch->count);
    }
    return true;
}

/* Returns the longest chain in any that it ran. */
static double run_tasks(Seat *seat, Batch *batch) {
    const Batch *outer = seat->batch;
    int outer_task = seat->task;
    double outer_chain = seat->meter.chain;
    Claimant claimant = {seat, batch};
    ArenaMark mark = arena_mark(seat->worker.scratch);
    seat->batch = batch;
    if (!run_until_cancelled(seat, claim_and_run, &claimant)) {
        atomic_store_explicit(&batch->next, batch->count, memory_order_relaxed);
        arena_rewind(seat->worker.scratch, mark);
    }
    seat->batch = outer;
    seat->task = outer_task;
    seat->meter.chain = outer_chain;
    return claimant.longest_chain;
}

static int unclaimed(const Batch *batch) {
    int left = batch->count - atomic_load_explicit(&batch->next, memory_order_relaxed);
    return left > 0 ? left : 0;
}

/* From here to `serve`, all is called and left with the lock held. */
static void wake(Pool *pool, Seat *seat) {
    if (!seat->is_asleep) return;
    seat->is_asleep = false;
    pool->sleepers--;
    pool->idlers -= !seat->awaited;
    condition_wake_all(&seat->called);
}

static void fall_asleep(Pool *pool, Seat *seat, const Batch *awaited) {
    seat->awaited = awaited;
    seat->is_asleep = true;
    pool->sleepers++;
    pool->idlers += !awaited;
    while (seat->is_asleep) condition_wait(&seat->called, &pool->lock);
}

static void serve(void *argument);

/* If the system refuses a thread, those that exist do its share. */
static bool start_thread(Pool *pool) {
    if (pool->started == pool->size || (pool->tokens && !system_tokens_take(pool->tokens))) return false;
    Seat *seat = &pool->seats[pool->started];
    seat->thread = (Thread){serve, seat, pool->started++};
    lock_release(&pool->lock);
    seat->has_thread = thread_start(&seat->thread, STACK_BYTES);
    lock_take(&pool->lock);
    return seat->has_thread;
}

static bool wake_one(Pool *pool, bool only_idle) {
    for (Seat *seat = pool->seats; seat < pool->seats + pool->started; seat++) {
        if (!seat->is_asleep || (only_idle && seat->awaited)) continue;
        wake(pool, seat);
        return true;
    }
    return false;
}

/* For the tasks that wait, less the `own` that the caller is about to take. */
static void call_helpers(Pool *pool, int own) {
    if (!pool->sleepers && pool->started == pool->size) return;
    int wanted = -own;
    for (const Batch *batch = pool->batches; batch && wanted < CALLED_AT_ONCE; batch = batch->later)
        wanted += unclaimed(batch);
    for (int i = 0; i < wanted && i < CALLED_AT_ONCE; i++)
        if (!(pool->idlers && wake_one(pool, true)) && !start_thread(pool) && !wake_one(pool, false)) return;
}

static bool is_within(const Batch *batch, const Batch *outer) {
    while (batch && batch != outer) batch = batch->outer;
    return batch != NULL;
}

/* A thread that waits for a batch can go on only when the task that it takes meanwhile has ended. So it
 * leaves unrelated tasks to the idle, if there are any. */
static Batch *find_batch(const Pool *pool, const Batch *awaited) {
    Batch *batch = pool->batches;
    while (batch &&
           (!unclaimed(batch) || (awaited && (pool->idlers ? !is_within(batch, awaited) : !batch->outer))))
        batch = batch->later;
    return batch;
}

/* Helps with one batch, or sleeps until it is called. */
static void help(Pool *pool, Seat *seat, const Batch *awaited) {
    Batch *batch = find_batch(pool, awaited);
    if (!batch) {
        fall_asleep(pool, seat, awaited);
        return;
    }
    batch->helpers++;
    if (pool->is_measured) meter_skip(&seat->meter);
    call_helpers(pool, 1);
    lock_release(&pool->lock);
    double chain = run_tasks(seat, batch);
    lock_take(&pool->lock);
    batch->longest_chain = fmax(batch->longest_chain, chain);
    if (!--batch->helpers && batch->poster->awaited == batch) wake(pool, batch->poster);
}

static void serve(void *argument) {
    Seat *seat = argument;
    Pool *pool = seat->worker.pool;
    lock_take(&pool->lock);
    while (!pool->closing) help(pool, seat, NULL);
    lock_release(&pool->lock);
}

static void give_keep_and_diag(Seat *seat, Arena *parent) {
    seat->worker.keep = arena_create_child(parent);
    seat->worker.diag = diag_create(parent);
    seat->worker.diag->sink = hold_message;
    seat->worker.diag->owner = seat;
}

Pool *pool_create(Arena *arena, int threads, Diag *diag) {
    arena = arena_create_child(arena);
    Pool *pool = ARENA_NEW(arena, Pool, 1);
    pool->arena = arena;
    pool->diag = diag;
    pool->size = threads;
    pool->started = 1;
    pool->seats = ARENA_NEW(arena, Seat, threads);
    lock_create(&pool->lock);
    for (int i = 0; i < threads; i++) {
        Worker *worker = &pool->seats[i].worker;
        *worker = (Worker){.pool = pool, .index = i};
        worker->scratch = arena_create_child(arena);
        condition_create(&pool->seats[i].called);
        give_keep_and_diag(&pool->seats[i], arena);
    }
    return pool;
}

void pool_destroy(Pool *pool) {
    lock_take(&pool->lock);
    pool->closing = true;
    for (int i = 1; i < pool->started; i++) wake(pool, &pool->seats[i]);
    lock_release(&pool->lock);
    for (int i = 1; i < pool->started; i++)
        if (pool->seats[i].has_thread) thread_join(&pool->seats[i].thread);
    if (pool->tokens) system_tokens_close(pool->tokens);
    for (int i = 0; i < pool->size; i++) condition_destroy(&pool->seats[i].called);
    lock_destroy(&pool->lock);
    arena_destroy(pool->arena);
}

bool pool_join_make(Pool *pool) {
    const char *flags = system_variable(pool->arena, "MAKEFLAGS"), *address = NULL;
    TextArray words = text_split(pool->arena, flags ? flags : "", " ");
    for (int i = 0; i < words.count && !text_equals(words.items[i], "--"); i++)
        if (text_starts(words.items[i], "--jobserver-auth=") ||
            text_starts(words.items[i], "--jobserver-fds="))
            address = strchr(words.items[i], '=') + 1;
    if (address && !pool->tokens) pool->tokens = system_tokens_open(pool->arena, address);
    return pool->tokens != NULL;
}

int pool_start_threads(Pool *pool) {
    lock_take(&pool->lock);
    while (start_thread(pool)) continue;
    int count = 1;
    for (int i = 1; i < pool->started; i++) count += pool->seats[i].has_thread;
    lock_release(&pool->lock);
    return count;
}

int pool_size(const Pool *pool) { return pool->size; }

static int compare_tasks(const void *a, const void *b, const void *context) {
    (void)context;
    return ((const HeldMessage *)a)->task - ((const HeldMessage *)b)->task;
}

static void pass_on_messages(Pool *pool) {
    ArenaMark mark = arena_mark(pool->arena);
    ARRAY(HeldMessage) all = {0};
    for (Seat *seat = pool->seats; seat < pool->seats + pool->size; seat++) {
        for (int i = 0; i < seat->held.count; i++) ARRAY_PUSH(pool->arena, &all, seat->held.items[i]);
        memset(&seat->held, 0, sizeof seat->held);
    }
    array_sort(pool->arena, all.items, all.count, sizeof *all.items, compare_tasks, NULL);
    for (int i = 0; i < all.count; i++) diag_add(pool->diag, all.items[i].message);
    arena_rewind(pool->arena, mark);
}

static Batch **link_to(Pool *pool, const Batch *batch) {
    Batch **link = &pool->batches;
    while (*link != batch) link = &(*link)->later;
    return link;
}

static void post_batch(Pool *pool, Batch *batch) {
    lock_take(&pool->lock);
    *link_to(pool, NULL) = batch;
    call_helpers(pool, 1);
    lock_release(&pool->lock);
}

static void await_batch(Pool *pool, Seat *seat, const Batch *batch) {
    lock_take(&pool->lock);
    *link_to(pool, batch) = batch->later;
    while (batch->helpers) help(pool, seat, batch);
    lock_release(&pool->lock);
    if (pool->is_measured) meter_skip(&seat->meter);
}

/* Returns its longest chain. */
static double run_batch(Seat *seat, Batch *batch) {
    Pool *pool = seat->worker.pool;
    batch->outer = seat->batch;
    batch->poster = seat;
    bool is_shared = batch->count > 1 && pool->size > 1;
    if (is_shared) post_batch(pool, batch);
    if (pool->is_measured) meter_count(&seat->meter);
    double chain = run_tasks(seat, batch);
    if (is_shared) await_batch(pool, seat, batch);
    chain = fmax(chain, batch->longest_chain);
    seat->meter.chain += chain;
    return chain;
}

static Load whole_load(const Pool *pool) {
    Load load = {.chain = pool->seats->meter.chain};
    for (int i = 0; i < pool->size; i++) load.work += pool->seats[i].meter.work;
    return load;
}

static void note_load(Pool *pool, const char *label, int count, double chain) {
    Load before = pool->load.whole, after = whole_load(pool);
    double serial = after.chain - chain - before.chain;
    ARRAY_PUSH(pool->arena, &pool->load.batches,
               (BatchLoad){label ? text_copy(pool->arena, label, strlen(label)) : NULL,
                           count,
                           serial,
                           {after.work - before.work - serial, chain}});
    pool->load.whole = after;
}

void pool_measure(Pool *pool) { pool->is_measured = true; }

void pool_leave_out(Pool *pool, void (*step)(void *context), void *context) {
    Meter *meter = &pool->seats->meter;
    meter_count(meter);
    double start = meter->read_at;
    step(context);
    meter_skip(meter);
    pool->load.left_out += meter->read_at - start;
}

PoolLoad pool_load(Pool *pool) {
    meter_count(&pool->seats->meter);
    return (PoolLoad){whole_load(pool), pool->load.left_out, pool->load.batches};
}

static void run_outermost(Pool *pool, Batch *batch) {
    if (batch->count <= 0) return;
    if (!pool->diag->progress) batch->label = NULL;
    const char *label = batch->label;
    if (label) pool->diag->progress(pool->diag->owner, label, 0, batch->count);
    double chain = run_batch(pool->seats, batch);
    if (pool->is_measured) note_load(pool, label, batch->count, chain);
    if (label) pool->diag->progress(pool->diag->owner, label, batch->count, batch->count);
    pass_on_messages(pool);
    if (is_cancelled(pool)) longjmp(*pool->seats->on_cancel, 1);
}

static void run_inner(const Worker *worker, Batch *batch) {
    Seat *seat = &worker->pool->seats[worker->index];
    if (!seat->batch) {
        run_outermost(worker->pool, batch);
        return;
    }
    batch->outer_task = seat->task;
    run_batch(seat, batch);
    if (is_cancelled(worker->pool)) longjmp(*seat->on_cancel, 1);
}

Worker *pool_owner(Pool *pool) { return pool ? &pool->seats->worker : NULL; }

void pool_for(Pool *pool, const char *label, int count, PoolTask *task, void *context) {
    run_outermost(pool, &(Batch){.task = task, .context = context, .count = count, .label = label});
}

void worker_for(Worker *worker, int count, PoolTask *task, void *context) {
    run_inner(worker, &(Batch){.task = task, .context = context, .count = count});
}

void worker_for_ranges(Worker *worker, int count, int grain, PoolRange *range, void *context) {
    for (int first = 0; !worker && first < count; first += grain)
        range(context, first, count - first < grain ? count : first + grain, NULL);
    if (worker)
        run_inner(worker, &(Batch){.range = range,
                                   .context = context,
                                   .count = range_count(count, grain),
                                   .items = count,
                                   .grain = grain});
}

bool context_run(Arena *arena, const Context *context, bool (*steps)(void *job), void *job) {
    Pool *pool = context->pool;
    Diag *outer_diag = pool->diag;
    const atomic_bool *outer_cancelled = pool->cancelled;
    Worker *outer = ARENA_RAW(arena, Worker, pool->size);
    for (int i = 0; i < pool->size; i++) {
        outer[i] = pool->seats[i].worker;
        give_keep_and_diag(&pool->seats[i], arena);
    }
    pool->diag = context->diag;
    pool->cancelled = context->cancelled;

    bool succeeded = run_until_cancelled(pool->seats, steps, job) && !is_cancelled(pool);

    for (int i = 0; i < pool->size; i++) {
        pool->seats[i].worker.keep = outer[i].keep;
        pool->seats[i].worker.diag = outer[i].diag;
    }
    pool->diag = outer_diag;
    pool->cancelled = outer_cancelled;
    return succeeded;
}

Arena **pool_arenas(const Pool *pool, Arena *parent) {
    Arena **arenas = arena_alloc(parent, (size_t)pool->size, sizeof(Arena *));
    for (int i = 0; i < pool->size; i++) arenas[i] = arena_create_child(parent);
    return arenas;
}

typedef struct {
    PoolStep *step;
    void *context;
    Arena **arenas;
} Steps;

static void run_step(void *context, int index, Worker *worker) {
    const Steps *steps = context;
    steps->step(steps->context, index, steps->arenas[worker->index]);
}

void pool_steps(Arena *arena, Pool *pool, int count, PoolStep *step, void *context) {
    if (pool) pool_for(pool, NULL, count, run_step, &(Steps){step, context, pool_arenas(pool, arena)});
    for (int i = 0; i < count && !pool; i++) step(context, i, arena);
}

typedef struct {
    unsigned char *start;
    size_t size;
} Clearing;

static void clear_part(void *context, int index, Worker *worker) {
    const Clearing *whole = context;
    size_t first = (size_t)index * CLEARED_PER_TASK, left = whole->size - first;
    memset(whole->start + first, 0, left < CLEARED_PER_TASK ? left : CLEARED_PER_TASK);
    (void)worker;
}

void *pool_alloc_zeroed(Pool *pool, Arena *arena, size_t count, size_t item_size) {
    Clearing whole = {arena_alloc(arena, count, item_size), count * item_size};
    pool_for(pool, NULL, (int)((whole.size + CLEARED_PER_TASK - 1) / CLEARED_PER_TASK), clear_part, &whole);
    return whole.start;
}
