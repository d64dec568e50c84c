/* One batch at a time. Indexed tasks are claimed through an atomic counter; spawned ones wait on a stack. */
#include "mapcore/pool.h"
#include <pthread.h>
#include <stdatomic.h>

enum { STACK_BYTES = 16 << 20 };

typedef struct {
    PoolTask *task;
    void *context;
    int index;
} Job;

typedef struct {
    Message message;
    int task;
} HeldMessage;

typedef struct {
    Worker worker;
    pthread_t thread;
    int task;
    ARRAY(HeldMessage) held;
    unsigned char padding[64]; /* keeps `task` off the next thread's cache line */
} Seat;

struct Pool {
    Arena *arena;
    Diag *diag;
    Seat *seats;
    int size, started;
    pthread_mutex_t lock;
    pthread_cond_t changed;

    /* These change only under the lock, and the first three only while nobody is busy. */
    Job batch; /* its index is the number of tasks */
    const char *label;
    unsigned generation;
    ARRAY(Job) spawned;
    int busy;
    bool closing;

    atomic_int next, done;
};

static void hold_message(void *owner, const Message *message) {
    Seat *seat = owner;
    ARRAY_PUSH(seat->worker.diag->arena, &seat->held, (HeldMessage){*message, seat->task});
}

static void run_job(Seat *seat, Job job) {
    ArenaMark mark = arena_mark(seat->worker.scratch);
    seat->task = job.index;
    job.task(job.context, job.index, &seat->worker);
    arena_rewind(seat->worker.scratch, mark);
}

static void run_indexed(Pool *pool, Seat *seat) {
    Job job = pool->batch;
    int count = job.index;
    while ((job.index = atomic_fetch_add_explicit(&pool->next, 1, memory_order_relaxed)) < count) {
        run_job(seat, job);
        if (!pool->label) continue;
        int done = atomic_fetch_add_explicit(&pool->done, 1, memory_order_relaxed) + 1;
        if (seat == pool->seats && done < count)
            pool->diag->progress(pool->diag->owner, pool->label, done, count);
    }
}

/* Called and left with the lock held. Does one piece of work, or returns false if there is none. */
static bool work(Pool *pool, Seat *seat, unsigned *seen_generation) {
    bool fresh = *seen_generation != pool->generation;
    if (!fresh && !pool->spawned.count) return false;
    Job job = fresh ? (Job){0} : pool->spawned.items[--pool->spawned.count];
    *seen_generation = pool->generation;
    pool->busy++;
    pthread_mutex_unlock(&pool->lock);
    if (fresh)
        run_indexed(pool, seat);
    else
        run_job(seat, job);
    pthread_mutex_lock(&pool->lock);
    if (!--pool->busy) pthread_cond_broadcast(&pool->changed);
    return true;
}

static void *serve(void *argument) {
    Seat *seat = argument;
    Pool *pool = seat->worker.pool;
    unsigned seen_generation = 0;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing)
        if (!work(pool, seat, &seen_generation)) pthread_cond_wait(&pool->changed, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

/* With the lock held. If the system refuses a thread, those that exist do its share. */
static void start_threads(Pool *pool, int wanted) {
    if (pool->started >= wanted || pool->started >= pool->size) return;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    for (; pool->started < wanted && pool->started < pool->size; pool->started++) {
        Seat *seat = &pool->seats[pool->started];
        if (pthread_create(&seat->thread, &attributes, serve, seat)) break;
    }
    pthread_attr_destroy(&attributes);
}

Pool *pool_create(Arena *arena, int threads, Diag *diag) {
    arena = arena_create_child(arena);
    Pool *pool = ARENA_NEW(arena, Pool, 1);
    pool->arena = arena;
    pool->diag = diag;
    pool->size = threads;
    pool->started = 1;
    pool->seats = ARENA_NEW(arena, Seat, threads);
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->changed, NULL);
    for (int i = 0; i < threads; i++) {
        Worker *worker = &pool->seats[i].worker;
        *worker = (Worker){.pool = pool, .index = i};
        worker->keep = arena_create_child(arena);
        worker->scratch = arena_create_child(arena);
        worker->diag = diag_create(arena);
        worker->diag->sink = hold_message;
        worker->diag->owner = &pool->seats[i];
    }
    return pool;
}

void pool_destroy(Pool *pool) {
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
    for (int i = 1; i < pool->started; i++) pthread_join(pool->seats[i].thread, NULL);
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->lock);
    arena_destroy(pool->arena);
}

int pool_size(const Pool *pool) { return pool->size; }

static int compare_tasks(const void *a, const void *b, const void *context) {
    (void)context;
    return ((const HeldMessage *)a)->task - ((const HeldMessage *)b)->task;
}

static void pass_on_messages(Pool *pool) {
    ARRAY(HeldMessage) all = {0};
    for (Seat *seat = pool->seats; seat < pool->seats + pool->size; seat++) {
        for (int i = 0; i < seat->held.count; i++) ARRAY_PUSH(pool->arena, &all, seat->held.items[i]);
        seat->held.count = 0;
    }
    array_sort(pool->arena, all.items, all.count, sizeof *all.items, compare_tasks, NULL);
    for (int i = 0; i < all.count; i++) {
        Message message = all.items[i].message;
        message.text = text_copy(pool->diag->arena, message.text, strlen(message.text));
        diag_add(pool->diag, message);
    }
}

void pool_for(Pool *pool, const char *label, int count, PoolTask *task, void *context) {
    if (count <= 0) return;
    if (!pool->diag->progress) label = NULL;
    if (label) pool->diag->progress(pool->diag->owner, label, 0, count);
    pthread_mutex_lock(&pool->lock);
    /* A thread that woke too late for the last batch may still be looking at it. */
    while (pool->busy) pthread_cond_wait(&pool->changed, &pool->lock);
    pool->batch = (Job){task, context, count};
    pool->label = label;
    atomic_store(&pool->next, 0);
    atomic_store(&pool->done, 0);
    unsigned seen_generation = pool->generation++;
    start_threads(pool, count);
    if (count > 1) pthread_cond_broadcast(&pool->changed);
    for (;;) {
        if (work(pool, pool->seats, &seen_generation)) continue;
        if (!pool->busy) break;
        pthread_cond_wait(&pool->changed, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    if (label) pool->diag->progress(pool->diag->owner, label, count, count);
    pass_on_messages(pool);
}

void pool_spawn(Worker *worker, PoolTask *task, void *context, int index) {
    Pool *pool = worker->pool;
    pthread_mutex_lock(&pool->lock);
    ARRAY_PUSH(pool->arena, &pool->spawned, (Job){task, context, index});
    start_threads(pool, pool->busy + pool->spawned.count);
    pthread_cond_signal(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
}

bool pool_is_hungry(Pool *pool) {
    pthread_mutex_lock(&pool->lock);
    bool hungry = pool->spawned.count < pool->size - 1;
    pthread_mutex_unlock(&pool->lock);
    return hungry;
}

void pool_release(Pool *pool) {
    for (int i = 0; i < pool->size; i++) {
        arena_destroy(pool->seats[i].worker.keep);
        pool->seats[i].worker.keep = arena_create_child(pool->arena);
    }
}
